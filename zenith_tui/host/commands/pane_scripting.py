"""Scripting the panes and their worktrees. A pane is named by its id or its name."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.host.command_table import ControlRequest, command
from zenith_tui.workspace.conversations.pane_history import read_with_history
from zenith_tui.workspace.layout.tabs import Tabs
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.panes import scripting
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes
from zenith_tui.workspace.panes.status import State
from zenith_tui.workspace.repositories.worktree_panes import WorktreePanes
from zenith_tui.workspace.repositories.worktrees import HoldsIgnoredFiles


def describe(pane: Pane, panes: Panes) -> dict[str, Any]:
    return {
        "id": pane.id,
        "profile": pane.profile.name,
        "name": pane.name,
        "cwd": str(pane.folder),
        "tab": panes.tab_of(pane).name,
        "state": pane.state,
        "pid": pane.pid,
        "cols": pane.terminal.cols,
        "rows": pane.terminal.rows,
        "exit_status": pane.exit_status,
        "conversation": pane.conversation,
        "queued": len(pane.queued),
        "prompted_by": pane.prompted_by,
        "protection": pane.protection.label if pane.protection else "",
    }


@dataclass
class PaneCommands:
    config: Config
    profiles: Profiles
    panes: Panes
    tabs: Tabs
    worktrees: WorktreePanes
    notifier: Notifier

    @command("pane.list")
    async def list_panes(self, request: ControlRequest) -> list[dict[str, Any]]:
        return [describe(pane, self.panes) for pane in self.panes.values() if pane.pid]

    @command("pane.new", waits=True)
    async def new(
        self,
        request: ControlRequest,
        *,
        profile: str | None,
        cwd: str | None = None,
        tab: str | None = None,
        name: str | None = None,
        focus: bool = True,
        worktree: str | None = None,
    ) -> dict[str, Any]:
        panes = self.panes
        if tab is None and (caller := panes.by_token(request.env.get("ZENITH_TOKEN", ""))):
            tab = panes.tab_of(caller).name
        profile = profile or self.config.settings.default_profile

        def open_in(folder: Path | None) -> Awaitable[Pane]:
            return panes.open(profile, request.env, name=name, focus=focus, cwd=folder, tab=tab)

        if worktree is None:
            opening = open_in(Path(cwd) if cwd else None)
        else:
            self.profiles.get(profile)  # before anything is made
            place = (tab and self.tabs.named(tab)) or self.tabs.current
            opening = self.worktrees.open(Path(cwd) if cwd else place.folder, worktree, open_in)
        return describe(await asyncio.shield(opening), panes)

    @command("pane.close")
    async def close(self, request: ControlRequest, *, pane: str) -> None:
        await asyncio.shield(self.panes.close(self.panes.find(pane)))

    @command("pane.send")
    async def send(
        self, request: ControlRequest, *, panes: list[str], text: str, when_idle: bool = False
    ) -> None:
        chosen = _chosen(self.panes, panes)
        queue = partial(scripting.send_when_idle, notifier=self.notifier)
        await asyncio.shield(
            scripting.send_to_each(chosen, text, queue if when_idle else scripting.send_prompt)
        )

    @command("pane.keys")
    async def keys(self, request: ControlRequest, *, pane: str, names: list[str]) -> None:
        await scripting.press_keys(self.panes.find(pane), names)

    @command("pane.read")
    async def read(self, request: ControlRequest, *, pane: str, history: int) -> list[str]:
        return await read_with_history(self.panes.find(pane), history)

    @command("pane.wait")
    async def wait(
        self, request: ControlRequest, *, pane: str, states: list[State], timeout: float | None
    ) -> str:
        """For one pane its state, and for a list or `all` a line each, with the id first."""
        panes, wanted = self.panes, states or scripting.AT_REST
        names = [pane] if any(each.name == pane for each in panes.values()) else pane.split(",")
        closed = [
            name for name in names if "exited" in wanted and name.isdecimal() and panes.once_had(int(name))
        ]
        chosen = _chosen(panes, [name for name in names if name not in closed])
        reached = await scripting.wait_for_each(chosen, wanted, timeout)
        reached |= dict.fromkeys(map(int, closed), "exited")
        if len(names) == 1 and pane != "all":
            return "".join(reached.values())
        return "\n".join(f"{pane_id} {state}" for pane_id, state in sorted(reached.items()))

    @command("worktree.list")
    async def list_worktrees(self, request: ControlRequest, *, cwd: str) -> list[dict[str, str]]:
        linked = await self.worktrees.linked(Path(cwd))
        return [{"branch": each.branch, "folder": str(each.folder)} for each in linked]

    @command("worktree.remove")
    async def remove_worktree(
        self, request: ControlRequest, *, cwd: str, branch: str, with_ignored: bool
    ) -> None:
        try:
            await asyncio.shield(self.worktrees.remove(Path(cwd), branch, with_ignored=with_ignored))
        except HoldsIgnoredFiles as error:
            raise ZenithError(f"{error} To delete them too, add --ignored.") from None


def _chosen(panes: Panes, names: list[str]) -> list[Pane]:
    chosen = [panes.find(name) for name in names if name != "all"]
    if "all" in names:
        chosen += scripting.running_agents(panes.values())
    return list(dict.fromkeys(chosen))
