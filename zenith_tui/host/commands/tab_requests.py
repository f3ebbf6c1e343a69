"""Scripting the tabs. A tab is named by its name."""

import asyncio
from dataclasses import dataclass
from typing import Any

from zenith_tui.host.command_table import ControlRequest, command
from zenith_tui.workspace.layout.folders import existing_folder
from zenith_tui.workspace.layout.tabs import Tabs
from zenith_tui.workspace.panes.pane_list import Panes


@dataclass
class TabCommands:
    tabs: Tabs
    panes: Panes

    @command("tab.list")
    async def list_tabs(self, request: ControlRequest) -> list[dict[str, Any]]:
        return [
            {
                "name": tab.name,
                "cwd": str(tab.folder),
                "current": tab is self.tabs.current,
                "panes": tab.pane_ids,
                "state": urgent.state if (urgent := self.panes.most_urgent(tab)) else None,
            }
            for tab in self.tabs
        ]

    @command("tab.new")
    async def new(self, request: ControlRequest, *, name: str, cwd: str | None, focus: bool) -> None:
        tab = self.tabs.add(name, existing_folder(cwd or "", self.tabs.vault))
        if focus:
            self.tabs.select(tab)

    @command("tab.rename")
    async def rename(self, request: ControlRequest, *, tab: str, name: str) -> None:
        self.tabs.rename(self.tabs.find(tab), name)

    @command("tab.select")
    async def select(self, request: ControlRequest, *, tab: str) -> None:
        self.tabs.select(self.tabs.find(tab))

    @command("tab.move")
    async def move(self, request: ControlRequest, *, tab: str, position: int) -> None:
        self.tabs.move(self.tabs.find(tab), min(position, len(self.tabs)) - 1)

    @command("tab.close")
    async def close(self, request: ControlRequest, *, tab: str) -> None:
        await asyncio.shield(self.panes.close_tab(self.tabs.find(tab)))

    @command("pane.move")
    async def move_pane(self, request: ControlRequest, *, pane: str, tab: str) -> None:
        moving = self.panes.find(pane)
        self.panes.move(moving, self.tabs.named(tab) or self.tabs.add(tab, moving.folder))
