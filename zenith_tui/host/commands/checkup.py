"""What only a running host can tell `status`, `config` and `doctor`."""

import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from zenith_tui import __version__
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.host.command_table import ControlRequest, command
from zenith_tui.ui.display.display import Display
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.index.index import Index
from zenith_tui.workspace.doctor.findings import Finding, bad_setting
from zenith_tui.workspace.endpoints import Endpoints
from zenith_tui.workspace.panes.pane_list import Panes


@dataclass
class Checkup:
    config: Config
    profiles: Profiles
    endpoints: Endpoints
    panes: Panes
    changes: VaultWatcher
    index: Index
    display: Display
    examine: Callable[[Mapping[str, str]], Awaitable[list[Finding]]]

    @command("status", guarded=True)
    async def status(self, request: ControlRequest) -> dict[str, Any]:
        found: dict[str, Any] = {
            "pid": os.getpid(),
            "vault": str(self.config.vault),
            "mcp_url": self.endpoints.mcp_url,
            "version": __version__,
        }
        if not request.caller:
            found |= {
                "attached": len(self.display.viewers),
                "panes": len(self.panes),
                "waiting": len(self.panes.waiting()),
                "present": self.changes.is_present,
                "watching": self.changes.is_watching,
                "indexing": self.index.progress,
            }
        return found

    @command("settings")
    async def settings(self, request: ControlRequest) -> dict[str, Any]:
        return self.config.summary()

    @command("doctor")
    async def doctor(self, request: ControlRequest) -> Any:
        from zenith_tui.ui.wiring import keymap_for  # Textual must not load before it is set up

        findings = await self.examine(request.env)
        keymap = keymap_for(self.config.settings, self.profiles.all.values())
        return msgspec.to_builtins([*findings, *map(bad_setting, keymap.problems)])
