"""Reading OpenCode's `opencode.db`, whose rows change in place until their turn is over."""

import contextlib
import glob
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from zenith_tui.agents.conversations import transcripts
from zenith_tui.agents.conversations.past import OwnTools, PastConversation
from zenith_tui.agents.conversations.transcript_reader import (
    NOT_UNDERSTOOD,
    StoredConversation,
    TranscriptReader,
    repaired,
)

TOOLS = OwnTools(
    reading=("read",),
    writing=("edit", "write"),
    shells=("bash",),
    plain=("glob", "grep", "webfetch", "todowrite"),
)
UNNAMED = "New session - "

_SESSIONS = "SELECT id, time_updated FROM session"
_PLAN = "SELECT time_created, slug FROM session WHERE id = ?"
_PARTS_NAMING = "SELECT data FROM part WHERE session_id = ? AND instr(data, ?)"
_LAST_CHANGE = """SELECT max(time_updated) FROM (SELECT time_updated FROM message WHERE session_id = :id
    UNION ALL SELECT time_updated FROM part WHERE session_id = :id)"""
_ABOUT = """SELECT directory, title, parent_id, tokens_input + tokens_output + tokens_reasoning
    + tokens_cache_write FROM session WHERE id = ?"""
_MESSAGES = """SELECT id, time_created, data FROM message WHERE session_id = ? AND time_created >= ?
    ORDER BY time_created, id"""


class _Message(Struct):
    role: str = ""
    finish: str | None = None
    error: Raw = Raw()
    summary: Any = None
    """True for what it writes when it compacts the conversation."""


class _CallState(Struct):
    status: str = ""
    input: Any = None
    output: Raw = Raw()


class _Part(Struct):
    type: str = ""
    text: str = ""
    synthetic: bool = False
    tool: str = ""
    state: _CallState = field(default_factory=_CallState)


class OpenCodeReader(TranscriptReader):
    def stored(self, conversation: str = "*") -> Iterator[StoredConversation]:
        for path in glob.glob(transcripts.file_pattern(self.recipe.transcripts, self.env)):
            with contextlib.suppress(OSError), _opened(path) as db:
                only = ("", ()) if conversation == "*" else (" WHERE id = ?", (conversation,))
                for session, updated in db.execute(_SESSIONS + only[0], only[1]).fetchall():
                    if transcripts.ID.fullmatch(session):
                        yield StoredConversation(session, path, f"{updated * 1_000_000:020}")

    def plans(self, stored: StoredConversation) -> list[Path]:
        with _opened(stored.path) as db:
            return [Path("plans", f"{made}-{slug}.md") for made, slug in db.execute(_PLAN, (stored.id,))]

    def records_naming(self, stored: StoredConversation, name: str) -> bytes:
        with _opened(stored.path) as db:
            return "\n".join(data for (data,) in db.execute(_PARTS_NAMING, (stored.id, name))).encode()

    def written(self, stored: StoredConversation) -> float:
        with _opened(stored.path) as db:
            return float(db.execute(_LAST_CHANGE, {"id": stored.id}).fetchone()[0] or 0) / 1000

    def read_on(self, stored: StoredConversation, past: PastConversation, *, to_cwd: bool = False) -> None:
        """The last turn is read again: `offset` is when its prompt was made."""
        with _opened(stored.path) as db:
            if not (about := db.execute(_ABOUT, (stored.id,)).fetchone()):
                return
            messages = [] if to_cwd else db.execute(_MESSAGES, (stored.id, past.offset)).fetchall()
            if not to_cwd and past.offset and (not messages or messages[0][1] != past.offset):
                past.start_over()  # that turn was undone
                messages = db.execute(_MESSAGES, (stored.id, 0)).fetchall()
            elif messages and past.offset:
                del past.turns[-1:]
            past.cwd, title, parent, past.tokens = about
            past.made_title, past.is_subagent = "" if title.startswith(UNNAMED) else title, bool(parent)
            for message, created, data in messages:
                with contextlib.suppress(*NOT_UNDERSTOOD):
                    record = msgspec.json.decode(repaired(data.encode()), type=_Message)
                    _take(record, _parts(db, message), created, past)
            if not to_cwd:
                past.check = str(db.execute(_LAST_CHANGE, {"id": stored.id}).fetchone()[0])


def _take(message: _Message, parts: list[_Part], created: int, past: PastConversation) -> None:
    texts = [part.text for part in parts if part.type == "text" and not part.synthetic]
    if message.role == "user":
        if texts:
            past.prompted("\n\n".join(texts), created / 1000)
            past.offset = created
        past.show([part.text for part in parts])
    elif past.turns and message.summary is not True:
        for text in texts:
            past.answered(text, created / 1000)
        for call in (part for part in parts if part.type == "tool"):
            past.called("", call.tool, call.state.input, TOOLS)
            past.returned("", failed=call.state.status != "completed")
            past.show(call.state.output)
        past.turn.ended = bool(message.error) or message.finish not in (None, "tool-calls")


def _parts(db: sqlite3.Connection, message: str) -> list[_Part]:
    parts = []
    for (data,) in db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (message,)):
        with contextlib.suppress(*NOT_UNDERSTOOD):
            parts.append(msgspec.json.decode(repaired(data.encode()), type=_Part))
    return parts


@contextlib.contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    """A database that cannot be read fails as any other transcript does."""
    try:
        with contextlib.closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("BEGIN")  # one snapshot for all of the queries
            yield db
    except sqlite3.Error as error:
        raise OSError(f"{path}: {error}") from error
