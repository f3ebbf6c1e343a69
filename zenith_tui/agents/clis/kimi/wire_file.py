"""Reading Kimi Code's `sessions/FOLDER/ID/agents/main/wire.jsonl`, and the `state.json` of that session."""

import contextlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from zenith_tui.agents.conversations.past import OwnTools, PastConversation
from zenith_tui.agents.conversations.transcript_reader import (
    NOT_UNDERSTOOD,
    StoredConversation,
    TranscriptReader,
)

TOOLS = OwnTools(
    reading=("Read", "ReadMediaFile"),
    writing=("Edit", "Write"),
    shells=("Bash",),
    plain=("Glob", "Grep", "FetchURL", "WebSearch", "TodoList", "AskUserQuestion"),
)


class _Part(Struct):
    type: str = ""
    text: str = ""


class _Result(Struct, rename="camel"):
    output: Raw = Raw()
    is_error: bool = False


class _Event(Struct, rename="camel"):
    type: str = ""
    part: _Part = field(default_factory=_Part)
    tool_call_id: str = ""
    name: str = ""
    args: Any = None
    result: _Result = field(default_factory=_Result)


class _Usage(Struct, rename="camel"):
    input_other: int = 0
    input_cache_creation: int = 0
    output: int = 0


class _Origin(Struct):
    kind: str = "user"
    phase: str = ""


class _Message(Struct):
    content: list[_Part] = []
    origin: _Origin = field(default_factory=_Origin)


class _Line(Struct):
    type: str = ""
    time: float = 0
    input: list[_Part] = []
    message: Raw = Raw()
    origin: _Origin = field(default_factory=_Origin)
    event: _Event = field(default_factory=_Event)
    usage: _Usage = field(default_factory=_Usage)


class _SessionState(Struct):
    cwd: str = ""
    title: str | None = None


_decode = msgspec.json.Decoder(_Line).decode


class KimiReader(TranscriptReader):
    side_file = "../../state.json"

    def describe(self, stored: StoredConversation, past: PastConversation) -> None:
        with contextlib.suppress(OSError, *NOT_UNDERSTOOD):
            state = msgspec.json.decode(
                (Path(stored.path).parent / self.side_file).read_bytes(), type=_SessionState
            )
            past.cwd, past.given_title = state.cwd, state.title or ""

    def take(self, line: bytes, past: PastConversation) -> None:
        record = _decode(line)
        event, time = record.event, record.time / 1000
        match event.type or record.type:
            case "turn.prompt" | "turn.steer":
                text = "\n\n".join(part.text for part in record.input if part.text)
                past.prompted(text if record.origin.kind == "user" else "", time)
                past.show(text)
            case "context.append_message":
                _take_shell_command(msgspec.json.decode(record.message, type=_Message), time, past)
            case "content.part" if event.part.type == "text":
                past.answered(event.part.text, time)
            case "tool.call":
                past.called(event.tool_call_id, event.name, event.args, TOOLS)
            case "tool.result":
                past.returned(event.tool_call_id, failed=event.result.is_error)
                past.show(event.result.output)
            case "usage.record":
                past.count(record.usage.input_other + record.usage.input_cache_creation + record.usage.output)
            case "turn.ended":
                past.end_turn()


def _take_shell_command(message: _Message, time: float, past: PastConversation) -> None:
    """One that the user typed. Its output reaches the model, so it counts as a turn."""
    if message.origin.kind == "shell_command":
        text = "".join(part.text for part in message.content)
        if message.origin.phase == "input":
            past.prompted("!" + text.removeprefix("<bash-input>").removesuffix("</bash-input>").strip(), time)
        past.show(text)
        past.end_turn()
