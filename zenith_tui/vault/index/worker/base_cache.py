"""The index's files as bases see them, kept in memory and brought up to date before each run."""

import os

from zenith_tui.file_identity import birth_ns
from zenith_tui.vault import disk
from zenith_tui.vault.bases.base_files import File, FileSet, FileStat
from zenith_tui.vault.bases.metadata import NoteMetadata, canvas_metadata, note_metadata
from zenith_tui.vault.index.storage.table_rows import UNSURE
from zenith_tui.vault.index.storage.tables import as_json
from zenith_tui.vault.index.worker.indexer import Indexer
from zenith_tui.vault.kinds import is_canvas, is_markdown
from zenith_tui.vault.markdown.note import parse
from zenith_tui.vault.text import decode

_SELECT = "SELECT path, modified, properties, tags, links FROM files LEFT JOIN metadata ON note = files.id"


class BaseFileCache:
    def __init__(self, indexer: Indexer, *, with_private: bool) -> None:
        """Private notes are not in the index, so the user's are read from the disk."""
        self._indexer, self._with_private = indexer, with_private
        self._files = FileSet(self._stat)
        self._stamps: dict[str, int] = {}
        self._version: object = None

    def current(self) -> FileSet:
        indexer, tables = self._indexer, self._indexer.tables
        private = dict(indexer.hidden) if self._with_private else {}
        version = tables.version, private
        if version == self._version and UNSURE not in private.values():
            return self._files
        stamps = dict(tables.stamps("")) | private
        stale = [path for path, stamp in stamps.items() if stamp == UNSURE or self._stamps.get(path) != stamp]
        if len(stale) == len(stamps):
            rows = tables.db.execute(_SELECT)
        else:
            sql = f"{_SELECT} WHERE path IN (SELECT value FROM json_each(?))"
            rows = tables.db.execute(sql, (as_json(stale),))
        changed = [self._file(path, modified, NoteMetadata(*parts)) for path, modified, *parts in rows]
        changed += [self._read(path) for path in stale if path in private]
        self._files.update(changed, self._files.by_path.keys() - stamps.keys())
        self._stamps, self._version = stamps, version
        return self._files

    def _file(self, path: str, modified: float, metadata: NoteMetadata) -> File:
        return File(self._files, path, modified, metadata, excluded=self._indexer.scanner.is_excluded(path))

    def _read(self, path: str) -> File:
        data = disk.read_if_able(self._indexer.root, path) if is_markdown(path) or is_canvas(path) else None
        text, found = decode(data or b"").text, self._lstat(path)
        metadata = canvas_metadata(text) if is_canvas(path) else note_metadata(parse(text))
        return self._file(path, found.st_mtime if found else 0, metadata)

    def _stat(self, path: str) -> FileStat:
        if (found := self._lstat(path)) is None:
            return FileStat(0, 0)
        return FileStat(
            found.st_size, birth_ns(os.path.join(self._indexer.root, path)) / 1e9 or found.st_mtime
        )

    def _lstat(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(os.path.join(self._indexer.root, path))
        except OSError:
            return None
