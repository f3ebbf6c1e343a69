"""History's SQLite file: its tables, and the compressed versions that they all point to."""

import contextlib
import hashlib
import logging
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zenith_tui.errors import ZenithError

log = logging.getLogger(__name__)

_FORMAT_1 = """
PRAGMA auto_vacuum = INCREMENTAL;
BEGIN;
CREATE TABLE versions (digest BLOB PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE baseline (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, version BLOB) WITHOUT ROWID;
CREATE INDEX baseline_version ON baseline (version);
CREATE INDEX baseline_stamp ON baseline (stamp);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, began REAL NOT NULL, time REAL NOT NULL, author TEXT NOT NULL,
    pane INTEGER, kind TEXT NOT NULL, paths BLOB NOT NULL, undoes BLOB NOT NULL, undone_by INTEGER,
    typing INTEGER NOT NULL, bytes INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX entries_undone ON entries (undone_by) WHERE undone_by IS NOT NULL;
CREATE TABLE changes (
    entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE, old TEXT, new TEXT, before BLOB, after BLOB,
    follows_move INTEGER NOT NULL
);
CREATE INDEX changes_entry ON changes (entry);
CREATE INDEX changes_old ON changes (old);
CREATE INDEX changes_new ON changes (new);
CREATE INDEX changes_before ON changes (before);
CREATE INDEX changes_after ON changes (after);
CREATE TABLE turns (author TEXT NOT NULL PRIMARY KEY, pane INTEGER, began REAL NOT NULL, ended REAL);
CREATE TABLE facts (name TEXT PRIMARY KEY, value);
PRAGMA user_version = 1;
COMMIT;
"""
# A stamp is "size time inode". Windows' inodes do not fit SQLite's integers.
_FORMAT_2 = """
BEGIN;
ALTER TABLE baseline ADD COLUMN inode TEXT;
ALTER TABLE baseline ADD COLUMN born INTEGER NOT NULL DEFAULT 0;
UPDATE baseline SET inode = nullif(substr(stamp, length(rtrim(stamp, '0123456789')) + 1), '0')
WHERE stamp != '' AND path NOT LIKE '/%';
DROP INDEX baseline_stamp;
CREATE INDEX baseline_inode ON baseline (inode);
PRAGMA user_version = 2;
COMMIT;
"""
_FORMAT_3 = """
BEGIN;
ALTER TABLE entries ADD COLUMN job BLOB;
PRAGMA user_version = 3;
COMMIT;
"""
_MIGRATIONS = (_FORMAT_1, _FORMAT_2, _FORMAT_3)

_RELEASE = """
DELETE FROM versions WHERE digest = :digest
AND NOT EXISTS (SELECT 1 FROM baseline WHERE version = :digest)
AND NOT EXISTS (SELECT 1 FROM changes WHERE before = :digest)
AND NOT EXISTS (SELECT 1 FROM changes WHERE after = :digest)
"""


def digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


def set_aside_if_damaged(file: Path, error: sqlite3.Error) -> bool:
    """Damaged history must not stop all writing. Close the database first."""
    if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
        return False
    log.error("%s is damaged (%s). It is set aside, and history starts afresh.", file, error)
    file.replace(file.with_suffix(".damaged"))
    for suffix in ("-wal", "-shm"):
        file.with_name(file.name + suffix).unlink(missing_ok=True)
    return True


class Database:
    """For one thread. Open it while holding the vault's write lock."""

    def __init__(self, file: Path) -> None:
        self._connection = _open(file)
        self.execute = self._connection.execute
        self._released: set[bytes | None] = set()

    def close(self) -> None:
        self._connection.close()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        with self._connection:
            self.execute("BEGIN IMMEDIATE")
            yield
            self._connection.executemany(_RELEASE, ({"digest": each} for each in self._released if each))
            self._released.clear()

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, if there is one."""
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.execute(query, parameters)]

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))

    def keep(self, data: bytes | None) -> bytes | None:
        """Store a version, once however often it occurs, and give its digest."""
        if data is None:
            return None
        key = digest(data)
        if not self.value("SELECT 1 FROM versions WHERE digest = ?", key):
            self.execute("INSERT INTO versions VALUES (?, ?)", (key, zlib.compress(data, 3)))
        return key

    def contents(self, key: bytes | None) -> bytes | None:
        packed = key and self.value("SELECT data FROM versions WHERE digest = ?", key)
        return zlib.decompress(packed) if packed else None

    def release(self, *keys: bytes | None) -> None:
        """Drop these versions when the transaction ends, unless something still points to them."""
        self._released.update(keys)

    def size(self) -> int:
        pages: int = self.value("PRAGMA page_count") - self.value("PRAGMA freelist_count")
        return pages * int(self.value("PRAGMA page_size"))

    def shrink(self) -> None:
        self._connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")


def _open(file: Path) -> sqlite3.Connection:
    file.touch(0o600)
    connection = sqlite3.connect(file, isolation_level=None, timeout=10)
    try:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(_MIGRATIONS):
            raise ZenithError(f"{file} was written by a newer zenith-tui. Upgrade, or move the file away.")
        for migration in _MIGRATIONS[version:]:
            connection.executescript(migration)
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            "PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 1000000; PRAGMA wal_autocheckpoint = 250;"
        )
    except BaseException:
        connection.close()
        raise
    return connection
