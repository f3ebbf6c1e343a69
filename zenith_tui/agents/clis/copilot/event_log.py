"""Reading Copilot CLI's `session-state/ID/events.jsonl`, and the `workspace.yaml` beside it."""

import contextlib
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec import Raw, Struct, field

from zenith_tui.agents.conversations.past import OwnTools, PastConversation
from zenith_tui.agents.conversations.transcript_reader import (
    NOT_UNDERSTOOD,
    StoredConversation,
    TranscriptReader,
)

TOOLS = OwnTools(
    reading=("view",), writing=("create", "edit"), shells=("bash",), plain=("glob", "grep", "web_fetch")
)


class _Usage(Struct, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0


class _Context(Struct):
    cwd: str = ""


class _Data(Struct, rename="camel"):
    context: _Context = field(default_factory=_Context)
    content: str = ""
    transformed_content: str = ""
    attachments: Raw = Raw()
    tool_requests: list[Raw] = []
    parent_tool_call_id: str | None = None
    tool_call_id: str = ""
    tool_name: str = ""
    arguments: Any = None
    success: bool = True
    result: Raw = Raw()
    usage: _Usage = field(default_factory=_Usage)


class _Event(Struct, rename="camel"):
    type: str = ""
    timestamp: str = ""
    agent_id: str | None = None
    data: _Data = field(default_factory=_Data)


class _Workspace(Struct):
    name: str = ""
    user_named: bool = False


_decode = msgspec.json.Decoder(_Event).decode


class CopilotReader(TranscriptReader):
    side_file = "workspace.yaml"

    def describe(self, stored: StoredConversation, past: PastConversation) -> None:
        with contextlib.suppress(OSError, yaml.YAMLError, *NOT_UNDERSTOOD):
            about = msgspec.yaml.decode(
                Path(stored.path).with_name(self.side_file).read_bytes(), type=_Workspace
            )
            past.made_title, past.given_title = about.name, about.name if about.user_named else ""

    def take(self, line: bytes, past: PastConversation) -> None:
        event = _decode(line)
        data = event.data
        is_subagents = event.agent_id or data.parent_tool_call_id
        match event.type:
            case "session.start":
                past.cwd = data.context.cwd
            case "user.message" if not is_subagents:
                past.prompted(data.content, event.timestamp)
                past.show(data.transformed_content)
                past.show(data.attachments)
            case "assistant.message" if not is_subagents:
                past.answered(data.content, event.timestamp)
                if not data.tool_requests:
                    past.end_turn()
            case "tool.execution_start":
                past.called(data.tool_call_id, data.tool_name, data.arguments, TOOLS)
            case "tool.execution_complete":
                past.returned(data.tool_call_id, failed=not data.success)
                past.show(data.result)
            case "session.usage_record":
                past.count(data.usage.input_tokens - data.usage.cache_read_tokens + data.usage.output_tokens)
            case "abort" | "session.error" | "session.task_complete":
                past.end_turn()
