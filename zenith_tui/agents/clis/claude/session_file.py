"""Reading Claude Code's `projects/FOLDER/ID.jsonl`."""

import contextlib
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from zenith_tui.agents.conversations.past import OwnTools, PastConversation
from zenith_tui.agents.conversations.transcript_reader import (
    NOT_UNDERSTOOD,
    StoredConversation,
    TranscriptReader,
    repaired,
)

TOOLS = OwnTools(
    reading=("Read",),
    writing=("Edit", "MultiEdit", "Write", "NotebookEdit"),
    shells=("Bash",),
    plain=("Glob", "Grep", "WebFetch", "WebSearch", "TodoWrite", "ToolSearch", "AskUserQuestion"),
)
_FILE_ATTACHMENTS = ("file", "selected_lines_in_ide", "edited_text_file", "nested_memory")
_PASTE_MARK = re.compile(r"</?pasted_content\b[^<>\n]*>\n?")
_TYPED_COMMAND = re.compile(r"<(command-name|command-args|bash-input)>([^<]*)")
_NOT_TYPED = ("<system-reminder>", "<local-command-", "<bash-std", "<ide_", "[Request interrupted")


class _Block(Struct):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = Raw()


class _Usage(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int | None = None
    output_tokens: int = 0


class _Message(Struct):
    id: str = ""
    content: str | list[_Block] = ""
    usage: Raw = Raw()

    @property
    def blocks(self) -> list[_Block]:
        return [_Block("text", self.content)] if isinstance(self.content, str) else self.content


class _Attachment(Struct):
    type: str = ""
    filename: str = ""
    path: str = ""
    prompt: str | list[_Block] = ""


class _Line(Struct, rename="camel"):
    type: str = ""
    subtype: str = ""
    timestamp: str = ""
    cwd: str = ""
    message: Raw = Raw()
    attachment: _Attachment = field(default_factory=_Attachment)
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    row_source: str = ""
    custom_title: str = ""
    ai_title: str = ""
    slug: str = ""
    """The name of its plan."""


_decode_line = msgspec.json.Decoder(_Line).decode
_decode_message = msgspec.json.Decoder(_Message).decode


class ClaudeReader(TranscriptReader):
    def plans(self, stored: StoredConversation) -> list[Path]:
        slugs = set()
        with open(stored.path, "rb") as file:
            for line in (line for line in file if b'"slug"' in line):
                with contextlib.suppress(*NOT_UNDERSTOOD):
                    slugs.add(_decode_line(repaired(line)).slug)
        return [Path("plans", f"{slug}.md") for slug in slugs if re.fullmatch(r"[\w-]+", slug)]

    def take(self, line: bytes, past: PastConversation) -> None:
        record = _decode_line(line)
        past.cwd = past.cwd or record.cwd
        if record.is_sidechain:
            return
        match record.type:
            case "user" if record.is_compact_summary:
                past.is_partial |= not past.turns
            case "user":
                _take_user(record, _decode_message(record.message), past)
            case "assistant" if record.is_api_error_message:
                past.end_turn()
            case "assistant":
                _take_assistant(record, _decode_message(record.message), past)
            case "attachment" if record.attachment.type in _FILE_ATTACHMENTS:
                past.show(record.attachment.filename or record.attachment.path)
            case "attachment" if record.attachment.type == "queued_command":  # typed while it worked
                _take_user(record, _Message(content=record.attachment.prompt), past)
            case "system" if record.subtype == "turn_duration":
                past.end_turn()
            case "custom-title":
                past.given_title = record.custom_title
            case "ai-title":
                past.made_title = record.ai_title


def _take_user(record: _Line, message: _Message, past: PastConversation) -> None:
    results = [block for block in message.blocks if block.type == "tool_result"]
    for block in results:
        past.returned(block.tool_use_id, failed=bool(block.is_error))
        past.show(block.content)
    texts = [block.text for block in message.blocks if block.type == "text"]
    typed = [text for text in texts if not text.startswith(_NOT_TYPED)]
    is_own_command = record.row_source == "local" and any(text.startswith("<command-") for text in typed)
    if (typed or not texts) and not (results or record.is_meta or is_own_command):
        past.prompted("\n\n".join(map(_as_typed, typed)), record.timestamp)
    past.show(texts)


def _as_typed(text: str) -> str:
    if text.startswith(("<command-", "<bash-input>")):
        return "!" * text.startswith("<bash") + " ".join(words for _, words in _TYPED_COMMAND.findall(text))
    return "" if text.startswith("<task-notification>") else _PASTE_MARK.sub("", text)


def _take_assistant(record: _Line, message: _Message, past: PastConversation) -> None:
    for block in message.blocks:
        if block.type == "text":
            past.answered(block.text, record.timestamp)
        elif block.type == "tool_use":
            past.called(block.id, block.name, block.input, TOOLS)
            past.worked_in(record.cwd)  # its shell stays where a `cd` left it
    with contextlib.suppress(msgspec.DecodeError):  # odd figures should not cost the words
        usage = msgspec.json.decode(message.usage, type=_Usage)
        tokens = usage.input_tokens + (usage.cache_creation_input_tokens or 0) + usage.output_tokens
        past.count(tokens, message.id)
