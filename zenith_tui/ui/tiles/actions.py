"""Opening, closing and finding panes."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from zenith_tui.agents.profile import Profile
from zenith_tui.config.store import Config
from zenith_tui.errors import ZenithError
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.keys.keymap import Action
from zenith_tui.ui.tasks import attempt
from zenith_tui.ui.tiles.profile_picker import NewPaneDialog, ProfileChoices
from zenith_tui.ui.widgets.dialogs import choose, confirm, pick, prompt, show
from zenith_tui.workspace.conversations.handover import Handover
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.layout.tiling import NOTE
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

PANE_MENU = (
    "zoom",
    "swap_forward",
    "move_to_tab",
    "rename_pane",
    "copy_mode",
    "answer_menu",
    "switch_profile",
    "restart_pane",
    "close_pane",
)
NOTE_MENU = ("zoom", "swap_forward", "move_to_tab", "close_pane")


class TileActions(Feature):
    GROUP = "Panes"

    config: Config
    tiles: Tiles
    panes: Panes
    open_note: OpenNote
    choices: ProfileChoices
    toggle_agent_sidebar: Callable[[], Awaitable[None]]
    new_worktree: Callable[[Path], Awaitable[None]]
    handover: Handover

    def focused_pane(self) -> Pane:
        if not (pane := self.panes.focused):
            raise ZenithError("Focus a terminal pane first.")
        return pane

    @action("new_default", "New default pane", "c", hint="New default")
    async def new_default(self) -> None:
        self.choices.settings_files.reload()
        await self.panes.open(self.config.settings.default_profile)

    @action("new_pane", "New pane from a profile", "n", hint="New…")
    async def new_pane(self) -> None:
        from zenith_tui.ui.tiles.folder_dialog import choose_folder

        tabs, profiles, cwd = self.tiles.tabs, await self.choices.labelled(), None
        while name := await show(self.app, NewPaneDialog(cwd or tabs.current.folder, profiles)):
            if name == NewPaneDialog.WORKTREE:
                await self.new_worktree(cwd or tabs.current.folder)
                return
            if name != NewPaneDialog.OTHER_FOLDER:
                await self.panes.open(name, cwd=cwd)
                return
            cwd = await choose_folder(self.app, "New pane in", tabs) or cwd

    @action("focus_default", "Open or focus the default pane", direct_keys=("ctrl+`",))
    async def open_or_focus(self, profile: str = "") -> None:
        await self.panes.open_or_focus(profile or self.config.settings.default_profile)
        self.focus_tiles()

    @action("switch_profile", "Switch this pane's profile", "p", hint="Switch profile")
    async def switch_profile(self) -> None:
        pane = self.focused_pane()
        name = await pick(self.app, f"Switch {pane.name} to", await self.choices.labelled())
        if not name:
            return
        if not self.handover.can_carry(pane, name):
            if await self._may_end(pane, "Switch"):
                await self.handover.switch(pane, name, carry=False)
            return
        if self.handover.earlier(pane, name):
            body = "The other agent goes back to its own conversation, and can be told what happened since."
        else:
            body = "The next agent can be given the conversation so far, and the notes and files touched."
        body = f"This ends {pane.name}, which you can switch back to. {body}"
        choices = ["Carry the work along", "Only switch", "Cancel"]
        if (choice := await choose(self.app, f"Switch {pane.name}?", body, choices)) in choices[:2]:
            await self.handover.switch(pane, name, carry=choice == choices[0])

    @action("close_pane", "Close this pane", "x", hint="Close")
    async def close_pane(self) -> None:
        if self.tiles.focused == NOTE:
            self.open_note.put_away()
        elif await self._may_end(pane := self.focused_pane(), "Close"):
            attempt(self.app, lambda: self.panes.close(pane))

    @action("restart_pane", "Restart this pane", "enter", hint="Restart")
    async def restart_pane(self) -> None:
        pane = self.focused_pane()
        loses_nothing = pane.conversation and pane.state not in ("working", "blocked")
        if loses_nothing or await self._may_end(pane, "Restart"):
            await self.panes.restart(pane)

    @action("rename_pane", "Rename this pane", ",", hint="Rename")
    async def rename_pane(self) -> None:
        pane = self.focused_pane()
        if (name := await prompt(self.app, "Rename the pane", pane.name)) is not None:
            self.panes.rename(pane, name)

    @action("pane_menu", "This pane's menu", hint="")
    async def pane_menu(self) -> None:
        pane = self.panes.focused
        await self.runner.menu(pane.name if pane else "Note", PANE_MENU if pane else NOTE_MENU)

    @action("waiting", "Go to the waiting agent", "!", group="Agents", hint="Who is waiting")
    def go_to_waiting(self) -> None:
        if not (waiting := self.panes.waiting()):
            self.app.notify("No pane is waiting for you.")
            return
        others = [pane for pane in waiting if pane is not self.panes.focused]
        self.focus_tile((others or waiting)[0].id)

    @action("overview", "Agent sidebar", "w", group="Agents", hint="Sidebar")
    async def overview(self) -> None:
        await self.toggle_agent_sidebar()

    @action("prompt_all", "Prompt every agent in this tab", "b", group="Agents", hint="Prompt all here")
    async def prompt_all(self) -> None:
        from zenith_tui.workspace.panes.scripting import running_agents, send_to_each

        agents = running_agents(self.panes.in_tab())
        if text := await prompt(self.app, "Prompt " + ", ".join(pane.name for pane in agents)):
            await send_to_each(agents, text)

    async def _may_end(self, pane: Pane, verb: str) -> bool:
        if not is_in_use(pane):
            return True
        body = f"{pane.name} is still running. This ends it, and everything that it started."
        return await confirm(self.app, f"{verb} {pane.name}?", body, verb)


def is_in_use(pane: Pane) -> bool:
    """Whether to end it could lose work. A shell at its prompt has none."""
    return pane.running and (not pane.profile.shell or pane.runs_a_job())


def profile_actions(profiles: Iterable[Profile]) -> Iterator[Action]:
    for profile in profiles:
        title, keys = f"Open or focus {profile.title}", (profile.key,) if profile.key else ()
        run = partial(TileActions.open_or_focus, profile=profile.name)
        yield Action(f"open:{profile.name}", title, keys, run, "Agents", hint=profile.title)
