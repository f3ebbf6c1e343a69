"""The index file: its tables, and every change to them.

Several workers may have it open. SQLite's write lock lets one at a time change it, and each change first
checks whether another has made it already. A section's id holds its note's id, so a note is one range of ids.
"""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from zenith_tui.errors import ZenithError
from zenith_tui.vault.index.storage import analyzer, languages
from zenith_tui.vault.index.storage.analyzer import Analyzer
from zenith_tui.vault.index.storage.table_rows import FileRecord, Section, TableRows, section_terms
from zenith_tui.vault.links import link_key

FORMAT = 12
NOTE_SHIFT = 13

_LOCK_PATIENCE = 60
_SETTINGS = (
    "synchronous = NORMAL",
    "secure_delete = ON",
    "temp_store = MEMORY",
    "cache_size = -8000",
    "wal_autocheckpoint = 8000",
    "journal_size_limit = 4000000",
)
_SCHEMA = """
CREATE TABLE meta(key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE files(
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, key TEXT, kind INTEGER,
    stamp INTEGER, digest INTEGER, modified REAL);
CREATE INDEX files_by_key ON files(key);
CREATE TABLE sections(id INTEGER PRIMARY KEY, trail TEXT, first_line INTEGER, last_line INTEGER, text TEXT);
CREATE TABLE names(id INTEGER PRIMARY KEY, text TEXT, is_alias INTEGER, plain TEXT, size INTEGER, terms TEXT);
CREATE INDEX names_by_plain ON names(plain);
CREATE TABLE labels(note INTEGER, label TEXT, target TEXT, PRIMARY KEY(note, label, target)) WITHOUT ROWID;
CREATE INDEX labels_by_label ON labels(label);
CREATE TABLE links(
    note INTEGER, target TEXT, key TEXT, line INTEGER, PRIMARY KEY(note, target)) WITHOUT ROWID;
CREATE INDEX links_by_key ON links(key);
CREATE TABLE subpaths(
    note INTEGER, target TEXT, subpath TEXT, key TEXT, line INTEGER,
    PRIMARY KEY(note, target, subpath)) WITHOUT ROWID;
CREATE INDEX subpaths_by_key ON subpaths(key);
CREATE TABLE tags(note INTEGER, tag TEXT, spelled TEXT, PRIMARY KEY(note, tag)) WITHOUT ROWID;
CREATE INDEX tags_by_tag ON tags(tag);
CREATE TABLE properties(
    note INTEGER, place INTEGER, key TEXT, value TEXT, PRIMARY KEY(note, place)) WITHOUT ROWID;
CREATE INDEX properties_by_key ON properties(key);
CREATE TABLE fields(
    note INTEGER, place INTEGER, key TEXT, value TEXT, PRIMARY KEY(note, place)) WITHOUT ROWID;
CREATE INDEX fields_by_key ON fields(key);
CREATE VIEW properties_and_fields AS SELECT * FROM properties UNION ALL SELECT * FROM fields;
CREATE TABLE tasks(note INTEGER, line INTEGER, status TEXT, text TEXT, PRIMARY KEY(note, line)) WITHOUT ROWID;
CREATE TABLE metadata(note INTEGER PRIMARY KEY, properties BLOB, tags BLOB, links BLOB);
CREATE VIRTUAL TABLE section_terms USING fts5(name, trail, body, content='', tokenize='ascii');
CREATE VIRTUAL TABLE name_terms USING fts5(name, content='', tokenize='ascii');
CREATE VIRTUAL TABLE name_vocabulary USING fts5vocab(name_terms, 'row')
"""
_NOTE_TABLES = ("metadata", "links", "subpaths", "labels", "tags", "properties", "fields", "tasks")
_TEXT_TABLES = ("section_terms", "name_terms")


class StoredFile(NamedTuple):
    id: int
    kind: int
    stamp: int
    digest: int


class Outdated(sqlite3.DatabaseError):
    """The file was made by another version."""


def ids_of(note: int) -> tuple[int, int]:
    """The first and last id that a note's sections and names may have."""
    return note << NOTE_SHIFT, ((note + 1) << NOTE_SHIFT) - 1


def as_json(values: list[int] | list[str]) -> str:
    """For `json_each`, which passes a list to one prepared statement."""
    return msgspec.json.encode(values).decode()


class IndexTables:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.names_version = 0
        """Rises whenever an indexed file or an alias may have come or gone."""
        self.changes = 0
        self.analyzer = Analyzer(languages.DEFAULT)
        self._data_version = None
        self._stored_endings = 0
        self.db = sqlite3.connect(path, timeout=_LOCK_PATIENCE, isolation_level=None)
        self._inode = path.stat().st_ino
        try:
            self._prepare()
        except BaseException:
            self.db.close()
            raise

    @property
    def version(self) -> tuple[int, int]:
        """Differs after any write of ours, and after another process's once `catch_up` has noticed it."""
        return self.changes, self.db.total_changes

    def is_still_in_place(self) -> bool:
        """False once another process has replaced the file."""
        return self.path.exists() and self.path.stat().st_ino == self._inode

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.db.execute(sql, parameters).fetchone()
        return row and row[0]

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.db.execute(sql, parameters)]

    def meta(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def set_meta(self, key: str, value: object) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))

    def catch_up(self) -> None:
        """Notice what other processes have written."""
        if (version := self.value("PRAGMA data_version")) != self._data_version:
            self._data_version = version
            self.names_version += 1
            self.changes += 1
            if (language := self.meta("language") or languages.DEFAULT) != self.analyzer.language:
                self.analyzer = Analyzer(language)
            stored = set((self.meta("endings") or "").split())
            self.analyzer.endings.update(stored)
            self._stored_endings = len(stored)

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        self.db.execute(f"BEGIN {mode}")
        with self.db:
            self.catch_up()
            yield
            if mode == "IMMEDIATE" and len(endings := self.analyzer.endings) != self._stored_endings:
                self.set_meta("endings", " ".join(endings))
                self._stored_endings = len(endings)

    def file(self, path: str) -> StoredFile | None:
        row = self.db.execute("SELECT id, kind, stamp, digest FROM files WHERE path = ?", (path,)).fetchone()
        return row and StoredFile(*row)

    def text(self, note: int) -> str:
        """A note's sections, joined, are its text, less any pasted images. A canvas's are its cards."""
        return "".join(self.column("SELECT text FROM sections WHERE id BETWEEN ? AND ?", *ids_of(note)))

    def sections(self, note: int, *, most: int = -1, holding: str = "") -> list[Section]:
        sql = "SELECT * FROM sections WHERE id BETWEEN ? AND ? AND instr(text, ?) LIMIT ?"
        return [Section(*row[1:]) for row in self.db.execute(sql, (*ids_of(note), holding, most))]

    def names(self, note: int) -> list[str]:
        return self.column("SELECT text FROM names WHERE id BETWEEN ? AND ?", *ids_of(note))

    def path_of(self, note: int) -> str:
        return str(self.value("SELECT path FROM files WHERE id = ?", note))

    def notes_matching(self, expression: str) -> list[int]:
        """Those with a section that meets this FTS5 expression."""
        sql = f"SELECT DISTINCT rowid >> {NOTE_SHIFT} FROM section_terms WHERE section_terms MATCH ?"
        return self.column(sql, expression)

    def texts(self, notes: list[int]) -> Iterator[tuple[str]]:
        """Each one's `text`, in order. One statement is quicker than many."""
        ids = f"value << {NOTE_SHIFT} AND ((value + 1) << {NOTE_SHIFT}) - 1"
        joined = f"SELECT group_concat(text, '') FROM sections WHERE sections.id BETWEEN {ids}"
        return self.db.execute(f"SELECT coalesce(({joined}), '') FROM json_each(?)", (as_json(notes),))

    def stamps(self, prefix: str) -> Iterable[tuple[str, int]]:
        sql = "SELECT path, stamp FROM files"
        if not prefix:
            return self.db.execute(sql)
        return self.db.execute(f"{sql} WHERE path > ?1 AND path < ?1 || char(1114111)", (prefix,))

    def stamps_of(self, paths: Iterable[str]) -> list[tuple[str, int | None]]:
        sql = "SELECT value, (SELECT stamp FROM files WHERE files.path = value) FROM json_each(?)"
        return self.db.execute(sql, (as_json([*paths]),)).fetchall()

    def put(self, path: str, old: StoredFile | None, record: FileRecord) -> None:
        is_changed = not old or old.digest != record.digest
        old_aliases = self._clear(old) if old and is_changed else None
        state = int(record.kind), record.stamp, record.digest, record.modified
        row = old and old.id, path, link_key(path), *state
        note = self.db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        assert note is not None
        if is_changed:
            if rows := record.rows:
                self._add(note, rows)
            self.names_version += old_aliases != [name[0] for name in (rows.names if rows else ()) if name[1]]
            self.changes += 1

    def remove(self, file: StoredFile) -> None:
        self._clear(file)
        self.db.execute("DELETE FROM files WHERE id = ?", (file.id,))
        self.names_version += 1
        self.changes += 1

    def restart_in(self, language: str) -> None:
        """Forget everything, since terms in one language are of no use in another."""
        for table in _TEXT_TABLES:
            self.db.execute(f"INSERT INTO {table}({table}) VALUES ('delete-all')")
        for table in ("files", "sections", "names", *_NOTE_TABLES):
            self.db.execute(f"DELETE FROM {table}")
        self.set_meta("language", language)
        self.analyzer = Analyzer(language)
        self.names_version += 1

    def merge_some(self) -> bool:
        """A step towards one segment a table, which is quicker and holds no deleted word. False when done."""
        before = self.db.total_changes
        for table in _TEXT_TABLES:
            self.db.execute(f"INSERT INTO {table}({table}, rank) VALUES ('merge', -64)")
        # FTS5's manual: a merge that found nothing to do changes fewer than two rows.
        return self.db.total_changes - before > len(_TEXT_TABLES)

    def rewrite(self) -> None:
        """Even with `secure_delete`, pieces of deleted rows stay in the gaps of pages, and in the log."""
        # The copy is made on disk, since it is as large as the index.
        self.db.executescript(
            "PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY; PRAGMA wal_checkpoint(TRUNCATE)"
        )

    def _prepare(self) -> None:
        if not self.value("SELECT sqlite_compileoption_used('ENABLE_FTS5')"):
            raise ZenithError(
                "Search needs SQLite's FTS5, which this Python lacks. Use one from python.org or uv."
            )
        self._use_log()
        for setting in _SETTINGS:
            self.db.execute(f"PRAGMA {setting}").fetchall()
        if not self.value("PRAGMA user_version"):
            self.db.execute("BEGIN IMMEDIATE")
            with self.db:
                if not self.value("PRAGMA user_version"):
                    for statement in _SCHEMA.split(";"):
                        self.db.execute(statement)
                    self.set_meta("terms", analyzer.VERSION)
                    self.db.execute(f"PRAGMA user_version = {FORMAT}")
        if self.value("PRAGMA user_version") != FORMAT or self.meta("terms") != analyzer.VERSION:
            raise Outdated("made by another version")
        self.catch_up()

    def _use_log(self) -> None:
        """SQLite does not wait for a lock when it changes mode, and two workers may start together."""
        for attempts_left in reversed(range(100)):
            try:
                self.db.execute("PRAGMA journal_mode = WAL").fetchall()
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not attempts_left:
                    raise
                time.sleep(0.05)

    def _add(self, note: int, rows: TableRows) -> None:
        first = note << NOTE_SHIFT
        for table, numbered in (("names", rows.names), ("sections", rows.sections)):
            self._insert(table, [(place, *row) for place, row in enumerate(numbered, first)])
        for table in _NOTE_TABLES:
            self._insert(table, [(note, *row) for row in getattr(rows, table)])
        if rows.sections:
            self._write_terms(None, first, [name[-1] for name in rows.names], rows.section_terms)

    def _insert(self, table: str, rows: list[tuple[Any, ...]]) -> None:
        if rows:
            self.db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)

    def _clear(self, file: StoredFile) -> list[str]:
        """Delete all but the file's own row. Returns the aliases that it had."""
        ids = ids_of(file.id)
        names = [row[1:] for row in self.db.execute("SELECT * FROM names WHERE id BETWEEN ? AND ?", ids)]
        if sections := self.sections(file.id):
            terms = section_terms(self.analyzer, names, sections)
            self._write_terms("delete", ids[0], [name[-1] for name in names], terms)
        for table in ("names", "sections"):
            self.db.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", ids)
        for table in _NOTE_TABLES:
            self.db.execute(f"DELETE FROM {table} WHERE note = ?", (file.id,))
        return [text for text, is_alias, *_ in names if is_alias]

    def _write_terms(
        self, command: str | None, first: int, names: list[str], sections: list[tuple[str, str, str]]
    ) -> None:
        """These tables keep no text, so a deletion must give the same terms as the insertion did."""
        self.db.executemany(
            "INSERT INTO name_terms(name_terms, rowid, name) VALUES (?, ?, ?)",
            [(command, place, terms) for place, terms in enumerate(names, first)],
        )
        self.db.executemany(
            "INSERT INTO section_terms(section_terms, rowid, name, trail, body) VALUES (?, ?, ?, ?, ?)",
            [(command, place, *terms) for place, terms in enumerate(sections, first)],
        )
