"""`/hook`: Claude Code's hooks, which say when its own editor changes a file."""

import msgspec
from aiohttp import web

from zenith_tui.mcp.transports.admission import Admission, Refusal, json_response, read_body
from zenith_tui.vault.gate import Vault

EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit")


class _ToolInput(msgspec.Struct):
    file_path: str = ""
    notebook_path: str = ""


class _HookReport(msgspec.Struct):
    hook_event_name: str = ""
    tool_name: str = ""
    tool_input: _ToolInput = msgspec.field(default_factory=_ToolInput)


async def take_hook(vault: Vault, admission: Admission, request: web.Request) -> web.Response:
    if (client := admission.check_token(request)) is None:
        raise Refusal(403, "Only a pane's token may report hooks.")
    try:
        report = msgspec.json.decode(await read_body(request), type=_HookReport)
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"Not a hook's report: {error}.") from error
    file = report.tool_input.file_path or report.tool_input.notebook_path
    if file and report.tool_name in EDITORS and report.hook_event_name in ("PreToolUse", "PostToolUse"):
        await vault.as_agent(client.actor).attribute(file, done=report.hook_event_name == "PostToolUse")
    return json_response({})
