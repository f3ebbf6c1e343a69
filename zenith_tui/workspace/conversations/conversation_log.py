"""What we know of conversations that their transcripts do not say. It holds none of their text.

Its calls block, and any thread may make them.
It is not in WAL mode, where even a read needs room on the disk.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Set
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from zenith_tui import paths
from zenith_tui.errors import ZenithError
from zenith_tui.vault.disk import FileId

FORMAT = 2
_TABLES = f"""
CREATE TABLE IF NOT EXISTS conversations (id TEXT PRIMARY KEY, facts BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS guarded_turns (key TEXT PRIMARY KEY, facts BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS saved_in_public (id TEXT PRIMARY KEY, facts BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS in_reach (path BLOB, file BLOB, since INTEGER, until INTEGER, was_private INTEGER);
CREATE INDEX IF NOT EXISTS in_reach_by_path ON in_reach (path);
CREATE INDEX IF NOT EXISTS in_reach_by_file ON in_reach (file);
CREATE INDEX IF NOT EXISTS once_private ON in_reach (since) WHERE was_private;
PRAGMA user_version = {FORMAT};
"""


class ConversationFacts(Struct, omit_defaults=True):
    profile: str = ""
    cwd: str = ""
    account: dict[str, str | None] = {}
    behind_chat: bool = False
    """It is the CLI's copy of a chat, which is listed in its place."""
    earlier: dict[str, str] = {}
    """By profile, the conversations that its pane had before it was switched."""
    tokens: int = 0
    """Of a chat, whose own copy does not count them."""
    note: str = ""
    saved_messages: int = 0


class GuardedTurn(Struct):
    """A turn that we saw made where private notes were out of reach."""

    said: int
    """How many of its messages that holds for."""
    notes: dict[str, FileId]
    """Those that it saw, which may have become private since."""


class SavedInPublic(Struct):
    """A conversation that has notes with no private tag."""

    files: list[FileId]
    """Its notes, which may lose their properties."""
    seen: dict[str, FileId]
    """The notes that it had seen by then."""


Facts = TypeVar("Facts")


class ConversationLog:
    def __init__(self, vault: Path) -> None:
        self._vault = vault

    @property
    def _file(self) -> Path:
        return paths.state_dir(self._vault) / "conversations.db"

    def all(self) -> dict[str, ConversationFacts]:
        return self._whole("conversations", ConversationFacts)

    def facts(self, conversation: str) -> ConversationFacts:
        with self._open() as db:
            return _facts(db, conversation)

    def update(self, conversation: str, **changes: object) -> None:
        with self._open() as db:
            db.execute("BEGIN IMMEDIATE")
            facts = msgspec.json.encode(msgspec.structs.replace(_facts(db, conversation), **changes))
            db.execute("REPLACE INTO conversations VALUES (?, ?)", (conversation, facts))

    def guarded(self, keys: Iterable[str]) -> dict[str, GuardedTurn]:
        with self._open() as db:
            query = "SELECT key, facts FROM guarded_turns WHERE key = ?"
            rows = [row for key in keys for row in db.execute(query, (key,))]
        return {key: msgspec.json.decode(facts, type=GuardedTurn) for key, facts in rows}

    def set_guarded(self, key: str, turn: GuardedTurn | None) -> None:
        with self._open() as db:
            if turn:
                db.execute("REPLACE INTO guarded_turns VALUES (?, ?)", (key, msgspec.json.encode(turn)))
            else:
                db.execute("DELETE FROM guarded_turns WHERE key = ?", (key,))

    def saved_in_public(self) -> dict[str, SavedInPublic]:
        return self._whole("saved_in_public", SavedInPublic)

    def add_saved_in_public(self, conversation: str, saved: SavedInPublic) -> None:
        with self._open() as db:
            for (facts,) in db.execute("SELECT facts FROM saved_in_public WHERE id = ?", (conversation,)):
                earlier = msgspec.json.decode(facts, type=SavedInPublic)
                saved = SavedInPublic(list({*earlier.files, *saved.files}), earlier.seen | saved.seen)
            db.execute(
                "REPLACE INTO saved_in_public VALUES (?, ?)", (conversation, msgspec.json.encode(saved))
            )

    def forget_saved_in_public(self, conversation: str) -> None:
        with self._open() as db:
            db.execute("DELETE FROM saved_in_public WHERE id = ?", (conversation,))

    def add_listing(self, files: Set[tuple[str, FileId]]) -> int:
        """Of all the files that a program could read. Gives its number. Only what differs is stored."""
        rows = set(map(_row, files))
        with self._open() as db:
            db.execute("BEGIN IMMEDIATE")
            before = set(db.execute("SELECT path, file FROM in_reach WHERE until IS NULL"))
            (latest,) = db.execute("SELECT max(coalesce(until, since)) FROM in_reach").fetchone()
            number: int = (latest or 0) + (rows != before)
            db.executemany(
                "UPDATE in_reach SET until = ? WHERE path = ? AND file = ? AND until IS NULL",
                ((number, *row) for row in before - rows),
            )
            db.executemany(
                "INSERT INTO in_reach VALUES (?, ?, ?, NULL, FALSE)",
                ((*row, number) for row in rows - before),
            )
        return number

    def has_listings(self) -> bool:
        if not self._file.exists():
            return False
        with self._open() as db:
            return bool(db.execute("SELECT 1 FROM in_reach").fetchone())

    def mark_private(self, files: Iterable[tuple[str, FileId]]) -> None:
        """In every listing, by either: a file may be moved, and an editor may replace it."""
        with self._open() as db:
            db.executemany(
                "UPDATE in_reach SET was_private = TRUE WHERE (path = ? OR file = ?) AND NOT was_private",
                map(_row, files),
            )

    def marked_in(self, listing: int) -> list[tuple[str, FileId]]:
        with self._open() as db:
            rows = db.execute(
                "SELECT path, file FROM in_reach WHERE was_private AND since <= :listing "
                "AND (until IS NULL OR until > :listing)",
                {"listing": listing},
            ).fetchall()
        return [(os.fsdecode(path), msgspec.json.decode(file, type=FileId)) for path, file in rows]

    def _whole(self, table: str, kind: type[Facts]) -> dict[str, Facts]:
        if not self._file.exists():  # every start asks, and most have nothing to record
            return {}
        with self._open() as db:
            rows = db.execute(f"SELECT id, facts FROM {table}").fetchall()
        return {key: msgspec.json.decode(facts, type=kind) for key, facts in rows}

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        file = self._file
        try:
            with closing(sqlite3.connect(file, timeout=10)) as db, db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise ZenithError(f"{file} was written by a newer zenith-tui. Upgrade, or move it away.")
                if version < FORMAT:
                    db.executescript(_TABLES)
                db.execute("PRAGMA synchronous = NORMAL")
                yield db
        except sqlite3.Error as error:
            way_out = "Make room on its disk, or if it is damaged, move it away."
            raise ZenithError(f"{file} cannot be used ({error}). {way_out}") from error


def _row(listed: tuple[str, FileId]) -> tuple[bytes, bytes]:
    """As bytes, since a name may not be UTF-8, and an inode number may not fit SQLite's integers."""
    path, file = listed
    return os.fsencode(path), msgspec.json.encode(file)


def _facts(db: sqlite3.Connection, conversation: str) -> ConversationFacts:
    row = db.execute("SELECT facts FROM conversations WHERE id = ?", (conversation,)).fetchone()
    return msgspec.json.decode(row[0], type=ConversationFacts) if row else ConversationFacts()
