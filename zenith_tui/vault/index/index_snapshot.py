"""The index's file, read at one moment by a write that is being planned.

Such a write holds the vault's lock, so it waits for no worker: what the index lacks, it reads for itself.
"""

import contextlib
import sqlite3
from functools import cached_property

from zenith_tui.config import Config
from zenith_tui.vault.catalog import Feature, IndexUnreadable

_FROM = "SELECT path, {} FROM {} AS each JOIN files ON files.id = note WHERE {}"
_QUERIES = {
    "link": _FROM.format("target", "links", "each.key = ? AND line > 0"),
    "base": _FROM.format("target", "links", "each.key = ?"),
    "tag": _FROM.format("spelled", "tags", "tag = ?1 OR (tag > ?1 || '/' AND tag < ?1 || '0')"),
    "property": _FROM.format("each.key", "properties_and_fields", "each.key = ?"),
}


class IndexSnapshot:
    def __init__(self, config: Config) -> None:
        self._root, self._settings = config.vault, config.settings
        self._db: sqlite3.Connection | None = None

    def compare(self) -> dict[str, bool]:
        from zenith_tui.vault.index.storage.scanner import FileScanner  # slow to import

        known, scan = self._stamps, FileScanner(self._root, self._settings).scan()
        for error in scan.unlisted.values():
            if not isinstance(error, PermissionError):
                raise error
        return {path: path in known and known[path] == stamp for path, stamp in scan.stamps.items()}

    def find(self, feature: Feature, name: str) -> list[tuple[str, str]]:
        if not self._stamps or not self._db:
            return []
        try:
            return self._db.execute(_QUERIES[feature], (name,)).fetchall()
        except (sqlite3.Error, UnicodeError) as error:
            raise IndexUnreadable from error

    def __enter__(self) -> "IndexSnapshot":
        return self

    def __exit__(self, *_: object) -> None:
        if self._db:
            self._db.close()

    @cached_property
    def _stamps(self) -> dict[str, int]:
        from zenith_tui.vault.index.storage.index_file import index_path
        from zenith_tui.vault.index.storage.tables import FORMAT

        with contextlib.suppress(sqlite3.Error, OSError):
            address = f"{index_path(self._root, self._settings).as_uri()}?mode=ro"
            self._db = sqlite3.connect(address, uri=True, timeout=0.1, isolation_level=None)
            self._db.execute("BEGIN")
            if self._db.execute("PRAGMA user_version").fetchone() == (FORMAT,):
                return dict(self._db.execute("SELECT path, stamp FROM files"))
        return {}
