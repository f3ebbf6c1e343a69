"""Reading Codex's `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl`."""

import contextlib
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from zenith_tui.agents.clis.codex import config_file
from zenith_tui.agents.conversations.past import OwnTools, PastConversation
from zenith_tui.agents.conversations.transcript_reader import (
    NOT_UNDERSTOOD,
    StoredConversation,
    TranscriptReader,
)
from zenith_tui.agents.headless.exchange import parsed

TOOLS = OwnTools(shells=("exec_command", "shell_command"), plain=("apply_patch", "update_plan", "view_image"))
_FILE_NAME = re.compile(r"rollout-(?:\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-)?(.+)\.jsonl")
_NOT_TYPED = re.compile(
    r"\s*(<(environment_context|user_instructions|turn_aborted|skill|subagent_notification|/?image)\b"
    r"|# AGENTS\.md)"
)
_SHELL_COMMAND = re.compile(r"<user_shell_command>\s*<command>\s*(.*)")


class _Text(Struct):
    text: str = ""


class _ParsedCommand(Struct):
    type: str = ""
    path: str | None = None


class _Item(Struct):
    type: str = ""
    status: str = ""
    server: str = ""
    tool: str = ""
    arguments: Any = None
    result: Raw = Raw()
    changes: dict[str, Raw] = {}
    parsed_cmd: list[_ParsedCommand] = []


class _Usage(Struct):
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0


class _TokenInfo(Struct):
    total_token_usage: _Usage


class _Parent(Struct):
    thread_id: str
    end_byte_offset: int


class _Origins(Struct):
    content_item_kinds: list[str] = []


class _Payload(Struct):
    type: str = ""
    role: str = ""
    name: str = ""
    namespace: str | None = None
    cwd: str = ""
    source: Any = None
    history_base: _Parent | None = None
    content: list[_Text] | None = None
    origins: _Origins | None = field(default=None, name="internal_chat_message_metadata_passthrough")
    item: _Item = field(default_factory=_Item)
    info: _TokenInfo | None = None
    arguments: Any = None
    input: Raw = Raw()
    output: Raw = Raw()


class _Line(Struct):
    type: str = ""
    timestamp: str = ""
    payload: _Payload = field(default_factory=_Payload)


class _Name(Struct):
    id: str
    thread_name: str


_decode = msgspec.json.Decoder(_Line).decode


class CodexReader(TranscriptReader):
    def id_of(self, path: str) -> str:
        return found[1] if (found := _FILE_NAME.fullmatch(Path(path).name)) else ""

    def stamp(self, conversation: str, path: str) -> str:
        return f"{super().stamp(conversation, path)} {self._names.get(conversation, '')}"

    def ancestors(self, stored: StoredConversation) -> Iterator[tuple[StoredConversation, int]]:
        with contextlib.suppress(OSError, *NOT_UNDERSTOOD):
            with open(stored.path, "rb") as file:
                base = _decode(file.readline()).payload.history_base
            if base and base.thread_id < stored.id and (parent := self.find(base.thread_id)):
                yield from ((parent, base.end_byte_offset), *self.ancestors(parent))

    def describe(self, stored: StoredConversation, past: PastConversation) -> None:
        past.given_title = self._names.get(stored.id, "")

    def take(self, line: bytes, past: PastConversation) -> None:
        record = _decode(line)
        payload = record.payload
        match record.type, payload.type:
            case "session_meta", _:
                past.cwd = past.cwd or payload.cwd
                past.is_subagent |= isinstance(payload.source, dict) and "subagent" in payload.source
                if payload.history_base:
                    self._take_parent(payload.history_base, past)
            case "response_item", "message" if payload.role == "assistant":
                past.answered("".join(part.text for part in payload.content or ()), record.timestamp)
            case "response_item", "message" if payload.role == "user" and (typed := _typed(payload)):
                past.prompted("\n\n".join(typed), record.timestamp)
                past.show(typed)
            case "response_item", "function_call" | "custom_tool_call" | "local_shell_call":
                _take_call(payload, past)
            case "response_item", _:
                past.show(payload.output)
            case "event_msg", "item_completed" if payload.item.status == "completed":
                _take_item(payload.item, past)
            case "event_msg", "token_count" if payload.info:
                total = payload.info.total_token_usage
                past.tokens = total.input_tokens - total.cached_input_tokens + total.output_tokens
            case "event_msg", "task_complete" | "turn_aborted":
                past.end_turn()

    def _take_parent(self, parent: _Parent, past: PastConversation) -> None:
        """A fork's file holds no earlier turns, only where they end in its parent's."""
        if not (stored := self.find(parent.thread_id)):
            past.is_partial = True
            return
        with open(stored.path, "rb") as file:
            is_older = parent.thread_id < past.id  # ids begin with the time, so this ends any circle
            while is_older and file.tell() < parent.end_byte_offset and (line := file.readline()):
                own, past.id = past.id, parent.thread_id
                self.take_line(line, past)
                past.id = own
        past.is_partial |= not is_older

    @cached_property
    def _names(self) -> dict[str, str]:
        """As they were when first asked for. A rename adds a line."""
        names = {}
        with contextlib.suppress(OSError):
            for line in config_file(self.env).with_name("session_index.jsonl").read_bytes().splitlines():
                with contextlib.suppress(*NOT_UNDERSTOOD):
                    entry = msgspec.json.decode(line, type=_Name)
                    names[entry.id] = entry.thread_name
        return names


def _typed(message: _Payload) -> list[str]:
    """Codex adds context of its own in the user's name. Older versions do not label it."""
    if message.content and (command := _SHELL_COMMAND.match(message.content[0].text)):
        return [f"!{command[1]}"]  # its output reaches the model, so it counts as a turn
    kinds = message.origins.content_item_kinds if message.origins else []
    if kinds and not any(kind.startswith("user.") or kind == "unknown" for kind in kinds):
        return []
    return [part.text for part in message.content or () if not _NOT_TYPED.match(part.text)]


def _take_call(call: _Payload, past: PastConversation) -> None:
    """What it touched follows as an item. Its arguments are JSON within the JSON."""
    arguments = parsed(call.arguments) if isinstance(call.arguments, str) else call.arguments
    past.called("call", f"{call.namespace}_{call.name}" if call.namespace else call.name, arguments, TOOLS)
    past.show(call.input)


def _take_item(item: _Item, past: PastConversation) -> None:
    if item.type == "McpToolCall":
        past.called("", f"{item.server}_{item.tool}", item.arguments, TOOLS)
        past.returned("", failed=False)
        past.show(item.result)
    elif item.changes or item.parsed_cmd:
        read = [past.absolute(each.path) for each in item.parsed_cmd if each.type == "read" and each.path]
        past.touched(read, [past.absolute(file) for file in item.changes])
