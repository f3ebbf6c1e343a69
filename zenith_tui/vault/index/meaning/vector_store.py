"""The vectors, in tables of the index file.

Triggers keep them in step with `files`, whichever process writes it. So a note that is deleted or turns
private loses its vectors in the same transaction as its words, and the same purge erases both.

A changed note is `unembedded` and has no `signs`. Its `vectors` stay meanwhile, so that only the passages
that differ are embedded again.
"""

from typing import NamedTuple

import msgspec

from zenith_tui.vault.index.storage.table_rows import FileStatus
from zenith_tui.vault.index.storage.tables import IndexTables, as_json

FORMAT = 2
"""Raise it when passages are cut or stored otherwise."""

_NOTE = int(FileStatus.NOTE)
_SCHEMA = (
    "TABLE IF NOT EXISTS vectors(note INTEGER PRIMARY KEY, digest INTEGER, places BLOB, vectors BLOB)",
    "TABLE IF NOT EXISTS signs(serial INTEGER PRIMARY KEY AUTOINCREMENT, note INTEGER UNIQUE, signs BLOB)",
    "TABLE IF NOT EXISTS unembedded(note INTEGER PRIMARY KEY, modified REAL)",
    "INDEX IF NOT EXISTS unembedded_by_age ON unembedded(modified)",
    f"""TRIGGER IF NOT EXISTS note_changed AFTER INSERT ON files WHEN NOT EXISTS (
        SELECT 1 FROM signs JOIN vectors USING (note) WHERE note = new.id AND digest = new.digest) BEGIN
        DELETE FROM signs WHERE note = new.id;
        DELETE FROM unembedded WHERE note = new.id;
        DELETE FROM vectors WHERE note = new.id AND new.kind != {_NOTE};
        INSERT INTO unembedded SELECT new.id, new.modified WHERE new.kind = {_NOTE};
    END""",
    """TRIGGER IF NOT EXISTS note_removed AFTER DELETE ON files BEGIN
        DELETE FROM signs WHERE note = old.id;
        DELETE FROM unembedded WHERE note = old.id;
        DELETE FROM vectors WHERE note = old.id;
    END""",
)


class PassagePlace(NamedTuple):
    """Of one passage."""

    section: int
    start: int
    digest: bytes


class NoteVersion(NamedTuple):
    note: int
    path: str
    digest: int


_decode_places = msgspec.msgpack.Decoder(list[PassagePlace]).decode


class VectorStore:
    def __init__(self, tables: IndexTables, model: str) -> None:
        """`model` tells one model's files from any other's."""
        self._tables, self._model, self._writes = tables, f"{FORMAT} {model}", 0

    def claim(self) -> bool:
        """Have the tables hold this model's vectors, and no other's. It cannot while an answer is read."""
        if not self.is_ours() and not self._tables.db.in_transaction:
            with self._tables.transaction():
                if not self.is_ours():
                    self._start_afresh()
        return self.is_ours()

    def is_ours(self) -> bool:
        """False once a process with another model has taken the tables."""
        return bool(self._tables.meta("model") == self._model)

    @property
    def version(self) -> tuple[int, int]:
        return self._tables.changes, self._writes

    def counts(self) -> tuple[int, int]:
        """The notes that are embedded, and those that wait."""
        value = self._tables.value
        return value("SELECT count(*) FROM signs"), value("SELECT count(*) FROM unembedded")

    def waiting(self, most: int) -> list[NoteVersion]:
        """The last changed first."""
        rows = self._tables.db.execute(
            "SELECT note, path, digest FROM unembedded CROSS JOIN files ON files.id = note"
            " ORDER BY unembedded.modified DESC LIMIT ?",
            (most,),
        )
        return [NoteVersion(*row) for row in rows]

    def vectors_by_digest(self, note: int, *, only_current: bool = False) -> dict[bytes, bytes]:
        """Of its passages, which may be those of an earlier text."""
        table = "vectors JOIN signs USING (note)" if only_current else "vectors"
        sql = f"SELECT places, vectors FROM {table} WHERE note = ? AND length(vectors)"
        if not (row := self._tables.db.execute(sql, (note,)).fetchone()):
            return {}
        places, vectors = _decode_places(row[0]), row[1]
        size = len(vectors) // len(places)
        return {place.digest: vectors[n * size : (n + 1) * size] for n, place in enumerate(places)}

    def put(self, version: NoteVersion, places: list[PassagePlace], vectors: bytes, signs: bytes) -> None:
        """Within a transaction. A note that has changed, gone or turned private meanwhile is passed over."""
        db, note = self._tables.db, version.note
        if self._tables.value("SELECT 1 FROM files WHERE id = ? AND path = ? AND digest = ?", *version):
            row = note, version.digest, msgspec.msgpack.encode(places), vectors
            db.execute("REPLACE INTO vectors VALUES (?, ?, ?, ?)", row)
            db.execute("REPLACE INTO signs VALUES (NULL, ?, ?)", (note, signs))
            db.execute("DELETE FROM unembedded WHERE note = ?", (note,))
            self._writes += 1

    def signs_after(self, serial: int) -> list[tuple[int, int, bytes]]:
        """Serial, note and signs, in the order of their writing."""
        return self._tables.db.execute("SELECT * FROM signs WHERE serial > ?", (serial,)).fetchall()

    def embedded_notes(self) -> list[int]:
        return self._tables.column("SELECT note FROM signs")

    def vectors_of(self, notes: list[int]) -> list[tuple[int, bytes]]:
        """For those of them that have vectors of their present text."""
        return self._tables.db.execute(
            "SELECT signs.note, vectors FROM json_each(?) CROSS JOIN signs ON signs.note = value"
            " CROSS JOIN vectors ON vectors.note = value WHERE length(vectors)",
            (as_json(notes),),
        ).fetchall()

    def place_of(self, note: int, passage: int) -> PassagePlace:
        return _decode_places(self._tables.value("SELECT places FROM vectors WHERE note = ?", note))[passage]

    def _start_afresh(self) -> None:
        db = self._tables.db
        for statement in _SCHEMA:
            db.execute(f"CREATE {statement}")
        for table in ("vectors", "signs", "unembedded"):
            db.execute(f"DELETE FROM {table}")
        db.execute("INSERT INTO unembedded SELECT id, modified FROM files WHERE kind = ?", (_NOTE,))
        self._tables.set_meta("model", self._model)
