"""Capture, history and privacy. They act as the user, past review, so a guarded agent gets none of them."""

from typing import Any

from zenith_tui.host.command_table import ControlRequest, command
from zenith_tui.vault.history.requests import REQUESTS


@command("capture")
async def capture(request: ControlRequest, *, text: str) -> tuple[str, str]:
    return await request.workspace.vault.daily.capture(text)


@command("history")
async def history(request: ControlRequest, *, name: str, arguments: dict[str, Any]) -> Any:
    return await REQUESTS[name](request.workspace.vault.history, **arguments)


@command("privacy")
async def privacy(request: ControlRequest, *, name: str, arguments: dict[str, Any]) -> Any:
    return await request.workspace.privacy.request(name, **arguments)
