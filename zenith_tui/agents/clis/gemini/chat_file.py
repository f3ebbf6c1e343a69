"""Reading Gemini CLI's `tmp/PROJECT/chats/session-TIME-ID.jsonl`. A message is written anew as it grows."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from zenith_tui.agents.conversations.past import OwnTools, PastConversation
from zenith_tui.agents.conversations.transcript_reader import (
    LONGEST_RECORD,
    NOT_UNDERSTOOD,
    StoredConversation,
    TranscriptReader,
    repaired,
)

TOOLS = OwnTools(
    reading=("read_file",),
    writing=("replace", "write_file"),
    shells=("run_shell_command",),
    plain=("glob", "grep_search", "list_directory", "web_fetch", "google_web_search", "write_todos"),
)
ID_IN_NAME = 8
_NO_PROMPTS = ("/", "?", "<session_context>", "<hook_context>")
"""Gemini does not count these, and refuses to resume a session that has nothing else."""


class _Part(Struct):
    text: str = ""
    thought: bool = False


class _Call(Struct):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    result: Raw = Raw()


class _Tokens(Struct):
    total: int = 0
    cached: int = 0


class _Changes(Struct):
    summary: str | None = None


class _Line(Struct, rename="camel"):
    session_id: str = ""
    id: str = ""
    type: str = ""
    timestamp: str = ""
    content: str | list[_Part] = ""
    display_content: str | list[_Part] | None = None
    """The prompt as it was typed, where `content` has the files that it names too."""
    tool_calls: list[_Call] = []
    tokens: _Tokens | None = None
    changes: _Changes = field(default_factory=_Changes, name="$set")

    @property
    def prompt(self) -> str:
        text = _text(self.display_content or self.content).strip() if self.type == "user" else ""
        return "" if text.startswith(_NO_PROMPTS) else text


_decode = msgspec.json.Decoder(_Line).decode


class GeminiReader(TranscriptReader):
    def stored(self, conversation: str = "*") -> Iterator[StoredConversation]:
        for each in super().stored(conversation[:ID_IN_NAME]):
            if (whole_id := self.id_of(each.path)) and conversation in ("*", whole_id):
                yield each._replace(id=whole_id)

    def id_of(self, path: str) -> str:
        try:
            return _id_once_prompted(path)
        except (OSError, LookupError):
            return ""

    def describe(self, stored: StoredConversation, past: PastConversation) -> None:
        with contextlib.suppress(OSError, ValueError):
            past.cwd = (Path(stored.path).parents[1] / ".project_root").read_text("utf-8").strip()

    def take(self, line: bytes, past: PastConversation) -> None:
        record = _decode(line)
        past.made_title = record.changes.summary or past.made_title
        if record.prompt:
            past.prompted(record.prompt, record.timestamp)
            past.show(_text(record.content))
        elif record.type == "gemini":
            self._take_answer(record, past)
        elif record.type == "error":
            past.end_turn()

    def _take_answer(self, record: _Line, past: PastConversation) -> None:
        if record.id != past.counted[0]:
            past.answered(_text(record.content), record.timestamp)
        past.count(record.tokens.total - record.tokens.cached if record.tokens else 0, record.id)
        past.turn.ended = not record.tool_calls
        for call in record.tool_calls:
            past.called(call.id, call.name, call.args, TOOLS)
            past.returned(call.id, failed=call.status != "success")
            past.show(call.result)


@functools.cache
def _id_once_prompted(path: str) -> str:
    """Raises `LookupError` until then, so that only a final answer is cached."""
    found = ""
    with open(path, "rb") as file:
        while line := file.readline(LONGEST_RECORD):
            with contextlib.suppress(*NOT_UNDERSTOOD):
                record = _decode(repaired(line))
                found = found or record.session_id
                if found and record.prompt:
                    return found
    raise LookupError(path)


def _text(content: str | list[_Part]) -> str:
    return content if isinstance(content, str) else "".join(part.text for part in content if not part.thought)
