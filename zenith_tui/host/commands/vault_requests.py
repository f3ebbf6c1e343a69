"""Capture, history and privacy. They act as the user, past review, so a guarded agent gets none of them."""

from dataclasses import dataclass
from typing import Any

from zenith_tui.host.command_table import ControlRequest, command
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.history.requests import REQUESTS
from zenith_tui.workspace.protection.privacy_monitor import PrivacyMonitor


@dataclass
class VaultCommands:
    vault: Vault
    monitor: PrivacyMonitor

    @command("capture")
    async def capture(self, request: ControlRequest, *, text: str) -> tuple[str, str]:
        return await self.vault.daily.capture(text)

    @command("history")
    async def history(self, request: ControlRequest, *, name: str, arguments: dict[str, Any]) -> Any:
        return await REQUESTS[name](self.vault.history, **arguments)

    @command("privacy")
    async def privacy(self, request: ControlRequest, *, name: str, arguments: dict[str, Any]) -> Any:
        return await self.monitor.request(name, **arguments)
