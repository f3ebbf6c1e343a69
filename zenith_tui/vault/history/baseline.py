"""Each file as history last saw it, against which other programs' changes show.

It holds a copy of each public note, and of an attachment only what tells it from other files. Of a private
file it holds only a digest of the path, so that one which turns public is not taken for new: undoing its
"creation" would delete it.
"""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from zenith_tui.vault import disk
from zenith_tui.vault.history.database import Database, digest

_PRIVATE = "/"
"""Starts the key of a private file, as no path does."""


class KnownFile(NamedTuple):
    stamp: str
    """Empty where the next survey must look at the file."""
    version: bytes | None
    identity: disk.FileId | None


class Baseline:
    def __init__(self, root: Path, database: Database) -> None:
        self._root, self._db = root, database

    def get(self, path: str) -> KnownFile | None:
        query = "SELECT stamp, version, inode, born FROM baseline WHERE path = ?"
        if not (row := self._db.execute(query, (path,)).fetchone()):
            return None
        stamp, version, inode, born = row
        return KnownFile(stamp, version, disk.FileId(int(inode), born) if inode else None)

    def was_private(self, path: str) -> bool:
        return bool(self.get(_private_key(path)))

    def has_departed(self, path: str) -> bool:
        """Whether the file that we knew here is gone, or another has taken its place."""
        if not (known := self.get(path)):
            return False
        now = disk.identity(self._root, path)
        return not now or bool(known.identity and not known.identity.may_be(now))

    def under(self, folder: str) -> list[str]:
        return self._db.column(
            "SELECT path FROM baseline WHERE path > ? AND path < ?", f"{folder}/", f"{folder}0"
        )

    def with_inode(self, inode: int) -> list[str]:
        return self._db.column("SELECT path FROM baseline WHERE inode = ?", str(inode))

    def with_entries(self) -> list[str]:
        return self._db.column("SELECT path FROM baseline WHERE path IN (SELECT new FROM changes)")

    def put(self, path: str, stamp: str, data: bytes | None, *, private: bool = False) -> None:
        self.remove(path)
        if private:
            self._db.execute("INSERT INTO baseline (path, stamp) VALUES (?, ?)", (_private_key(path), stamp))
        else:
            inode, born = disk.identity(self._root, path) or (0, 0)
            row = path, stamp, self._db.keep(data), str(inode) if inode else None, born
            self._db.execute("INSERT INTO baseline VALUES (?, ?, ?, ?, ?)", row)

    def remove(self, path: str) -> None:
        query = "DELETE FROM baseline WHERE path IN (?, ?) RETURNING version"
        self._db.release(*self._db.column(query, path, _private_key(path)))

    def distrust_stamps(self) -> None:
        self._db.execute("UPDATE baseline SET stamp = '' WHERE version IS NOT NULL OR path LIKE '/%'")

    def compare(self) -> tuple[list[str], dict[str, str]]:
        """The known paths that are gone or have another stamp, and the stamps of the files at other paths."""
        known = dict(self._db.execute("SELECT path, stamp FROM baseline"))
        differing, unknown = [], {}
        for path in filter(is_storable, disk.walk(self._root)):
            earlier = known.pop(path) if path in known else known.pop(_private_key(path), None)
            if (stamp := self.stamp(path)) and earlier is None:
                unknown[path] = stamp
            elif stamp != earlier:
                differing.append(path)
        for key in [key for key in known if key.startswith(_PRIVATE)]:
            self._db.execute("DELETE FROM baseline WHERE path = ?", (key,))
            del known[key]
        return [*known, *differing], unknown

    def stamp(self, path: str) -> str | None:
        """Of the file that is there now."""
        try:
            found = os.lstat(os.path.join(self._root, path))
        except OSError:
            return None
        return f"{found.st_size} {found.st_mtime_ns} {found.st_ino}" if stat.S_ISREG(found.st_mode) else None


def is_storable(path: str) -> bool:
    """SQLite holds no name that is not valid Unicode, and no tool can be given one."""
    return path.isascii() or not any("\ud800" <= char <= "\udfff" for char in path)


def _private_key(path: str) -> str:
    return _PRIVATE + digest(path.encode()).hex()
