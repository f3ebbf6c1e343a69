"""What only a running host can tell `doctor` and `config`."""

from typing import Any

import msgspec

from zenith_tui.host.command_table import ControlRequest, command
from zenith_tui.ui.wiring import keymap_for
from zenith_tui.workspace.doctor.findings import bad_setting


@command("settings")
async def settings(request: ControlRequest) -> dict[str, Any]:
    request.workspace.settings_files.reload()
    return request.workspace.config.summary()


@command("doctor")
async def doctor(request: ControlRequest) -> Any:
    workspace = request.workspace
    findings = await workspace.examine(request.env)
    keymap = keymap_for(workspace.config.settings, workspace.profiles.all.values())
    return msgspec.to_builtins([*findings, *map(bad_setting, keymap.problems)])
