"""An agent in a new worktree, and what has changed in a pane's repository."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from textual.content import Content

from zenith_tui.errors import ZenithError, printable
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.widgets.dialogs import choose, pick, prompt
from zenith_tui.workspace.layout.tabs import Tabs
from zenith_tui.workspace.panes.pane_list import Panes
from zenith_tui.workspace.repositories.git import Repository
from zenith_tui.workspace.repositories.worktree_panes import WorktreePanes
from zenith_tui.workspace.repositories.worktrees import HoldsIgnoredFiles


class RepositoryActions(Feature):
    GROUP = "Agents"

    panes: Panes
    tabs: Tabs
    worktrees: WorktreePanes
    profile_choices: Callable[[], Awaitable[Sequence[tuple[Content, str]]]]

    async def _folder(self) -> Path:
        return ((pane := self.panes.focused) and await pane.working_folder()) or self.tabs.current.folder

    @action("changes", "Changes in this pane's repository", "g", hint="Changes")
    async def show_changes(self) -> None:
        from zenith_tui.ui.repositories.changes_screen import ChangesScreen

        repository = await asyncio.to_thread(Repository, await self._folder())
        if not isinstance(self.app.screen, ChangesScreen):
            self.app.push_screen(ChangesScreen(repository))

    @action("new_worktree", "New agent in a git worktree", "G", hint="Worktree…")
    async def new_worktree(self, folder: Path | None = None) -> None:
        folder = folder or await self._folder()
        name = (await asyncio.to_thread(Repository, folder)).top.name
        branch = (await prompt(self.app, f"Branch for a worktree of {name}") or "").strip()
        if branch and (profile := await pick(self.app, f"On {branch}", await self.profile_choices())):
            await self.worktrees.open(folder, branch, lambda cwd: self.panes.open(profile, cwd=cwd))

    @action("remove_worktree", "Remove a git worktree", hint="")
    async def remove_worktree(self) -> None:
        folder = await self._folder()
        linked = [each for each in await self.worktrees.linked(folder) if each.branch]
        if not linked:
            raise ZenithError(f"The repository of {folder} has no worktree.")
        choices = [(Content(printable(f"{each.branch}  {each.folder}")), each.branch) for each in linked]
        if not (branch := await pick(self.app, "Remove the worktree of", choices)):
            return
        try:
            await self.worktrees.remove(folder, branch)
        except HoldsIgnoredFiles as error:
            if await choose(self.app, "Delete these too?", str(error), ["Cancel", "Delete"]) != "Delete":
                return
            await self.worktrees.remove(folder, branch, with_ignored=True)
        self.app.notify(f"Removed the worktree. The branch {branch} stays.")
