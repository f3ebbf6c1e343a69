"""A conversation as its CLI stored it, in the one form that every reader gives."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Raw, Struct, json

TITLE_LENGTH = 80
LATEST_TIME = 1e10
_VAULT_TOOL = re.compile(r"(?:mcp_+)?zenith[_-]+(\w+)")
_CHAT_CONTEXT = re.compile(
    r"\s*(?:(?:You are in a chat sidebar|The user has undone changes) [^\n]*"
    r"|<(current_note\w*|selection|mentioned_\w+|earlier_in_this_chat)\b.*?\n</\1>)",
    re.DOTALL,
)
"""What our chat puts before a message."""
_READING_TOOLS = frozenset({"read_note", "read_notes", "view"})
_WRITING_TOOLS = frozenset(
    {"create", "str_replace", "insert", "vault_write", "vault_edit", "move_note", "delete_note"}
    | {"vault_refactor"}
)


class OwnTools(NamedTuple):
    """A CLI's tools. Any other, such as a subagent or another server's, may read notes unseen."""

    reading: tuple[str, ...] = ()
    writing: tuple[str, ...] = ()
    shells: tuple[str, ...] = ()
    plain: tuple[str, ...] = ()
    """They show no file's text, or only beside its name."""


class PastTurn(Struct, omit_defaults=True):
    """A file is named by its absolute path, or else as it was given to a vault tool."""

    prompt: str
    time: float = 0.0
    """0 where the CLI does not say."""
    said: list[str] = []
    read: list[str] = []
    changed: list[str] = []
    ended: bool = False
    shown: list[str] = []
    """Tools' arguments and results, and what came with the prompt. See `keeps_shown`."""
    commands: list[str] = []
    """Those that a shell ran in the conversation's folder. Likewise."""
    has_unknown_reads: bool = False
    """Something ran that may have read any note, without its name appearing."""

    @property
    def answer(self) -> str:
        return "\n\n".join(self.said)


class PendingCall(Struct, array_like=True):
    """What a tool call will have touched, unless it fails."""

    read: list[str]
    changed: list[str]


class PastConversation(Struct, omit_defaults=True):
    """A reader adds to it, and can go on later from where it stopped."""

    id: str
    cwd: str = ""
    profile: str = ""
    """Where the store itself says whose it is."""
    given_title: str = ""
    """By the user."""
    made_title: str = ""
    """By the CLI."""
    opening: str = ""
    """The start of the first prompt."""
    time: float = 0.0
    """Of the latest prompt or answer."""
    tokens: int = 0
    """Read and written by the model, without those read again from its cache."""
    turns: list[PastTurn] = []
    dropped: int = 0
    """How many turns came before `turns`."""
    is_subagent: bool = False
    is_partial: bool = False
    """It goes on from turns that cannot be read."""
    keeps_shown: bool = False
    offset: int = 0
    check: str = ""
    """With `offset`, the reader's own bookmark."""
    counted: tuple[str, int] = ("", 0)
    pending: dict[str, PendingCall] = {}

    @property
    def title(self) -> str:
        """A CLI may make one by running the first prompt's lines together. The first line is better."""
        title, opening = (" ".join(t.split()) for t in (self.given_title or self.made_title, self.opening))
        is_run_on = title.startswith(opening) and (title.endswith("…") or len(title) > TITLE_LENGTH)
        return (opening if is_run_on and opening else title or opening)[:TITLE_LENGTH]

    @property
    def turn(self) -> PastTurn:
        """The one in progress."""
        if not self.turns:
            self.turns.append(PastTurn(""))
        return self.turns[-1]

    def start_over(self) -> None:
        fresh = PastConversation(self.id, keeps_shown=self.keeps_shown)
        for name in self.__struct_fields__:
            setattr(self, name, getattr(fresh, name))

    def drop_all_but_last(self) -> None:
        self.dropped += len(self.turns[:-1])
        del self.turns[:-1]

    def prompted(self, text: str, time: float | str = 0.0) -> None:
        self.turns.append(PastTurn(text := _without_chat_context(text).strip(), seconds(time)))
        self.time = self.turn.time or self.time
        self.pending.clear()
        if text.startswith("!"):
            self.ran(text[1:])
        elif not text or text.startswith("/"):  # a subagent's report, or a command with snippets of shell
            self.ran_unknown()
        if not self.opening or self.opening.startswith("/"):
            self.opening = text.partition("\n")[0][:TITLE_LENGTH] or self.opening

    def answered(self, text: str, time: float | str = 0.0) -> None:
        if text.strip():
            self.turn.said.append(text)
            self.turn.ended = False
            self.time = seconds(time) or self.time

    def end_turn(self) -> None:
        if self.turns:
            self.turn.ended = True

    def count(self, tokens: int, message: str = "") -> None:
        """Several records in a row may give the figures of one `message`. The last holds."""
        if message and message == self.counted[0]:
            self.tokens -= self.counted[1]
        self.tokens += tokens
        self.counted = message, tokens

    def show(self, value: object) -> None:
        """Tools' results are most of a transcript, so a `Raw` one is decoded only for whoever wants it."""
        if self.keeps_shown and self.turns and value:
            self.turn.shown.extend(strings_in(json.decode(value) if isinstance(value, Raw) else value))

    def ran(self, command: str) -> None:
        if self.keeps_shown and self.turns:
            self.turn.commands.append(command)

    def ran_unknown(self) -> None:
        if self.turns:
            self.turn.has_unknown_reads = True

    def called(self, call: str, tool: str, arguments: object, own: OwnTools) -> None:
        self.show(arguments)
        given = arguments if isinstance(arguments, dict) else {}
        if vault_tool := _VAULT_TOOL.fullmatch(tool):
            self.pending[call] = _touched_by(vault_tool[1], given)
            if vault_tool[1].endswith("_pane"):  # another agent answers, from whatever it has read
                self.ran_unknown()
        elif tool in own.reading or tool in own.writing:
            named = _named(given, "file_path", "filePath", "notebook_path", "path")
            files = [self.absolute(file) for file in named]
            self.pending[call] = PendingCall([], files) if tool in own.writing else PendingCall(files, [])
        elif tool in own.shells and isinstance(command := given.get("command") or given.get("cmd"), str):
            self.ran(command)
            self.worked_in(*_named(given, "workdir", "dir_path", "cwd"))
        elif tool not in own.plain:
            self.ran_unknown()

    def worked_in(self, *folders: str) -> None:
        """In any but its own, a relative name is not known to be a note's."""
        if any(self.absolute(folder) != self.absolute("") for folder in folders):
            self.ran_unknown()

    def returned(self, call: str, *, failed: bool) -> None:
        if (touched := self.pending.pop(call, None)) and not failed:
            self.touched(touched.read, touched.changed)

    def touched(self, read: list[str], changed: list[str]) -> None:
        turn = self.turn
        turn.read = list(dict.fromkeys([*turn.read, *read]))
        turn.changed = list(dict.fromkeys([*turn.changed, *changed]))

    def absolute(self, file: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, file))


def seconds(time: float | str) -> float:
    """Text is in ISO's form. A time that no calendar could show counts as unknown."""
    try:
        number = datetime.fromisoformat(time).timestamp() if isinstance(time, str) else time
    except (ValueError, OverflowError, OSError):
        return 0.0
    return number if 0 < number < LATEST_TIME else 0.0


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def _without_chat_context(prompt: str) -> str:
    start = 0
    while context := _CHAT_CONTEXT.match(prompt, start):
        start = context.end()
    return prompt[start:]


def _touched_by(tool: str, arguments: dict[str, Any]) -> PendingCall:
    notes = _named(arguments, "path", "paths", "new_path")
    if tool in _READING_TOOLS:
        return PendingCall(notes, [])
    if tool == "vault_batch" and isinstance(steps := arguments.get("changes"), list):
        each = (_touched_by(str(step.get("tool")), step) for step in steps if isinstance(step, dict))
        notes = [note for step in each for note in step.changed]
    elif tool not in _WRITING_TOOLS:
        notes = []
    return PendingCall([], [] if arguments.get("dry_run") else notes)


def _named(arguments: dict[str, Any], *keys: str) -> list[str]:
    return [name for key in keys for name in strings_in(arguments.get(key)) if name]
