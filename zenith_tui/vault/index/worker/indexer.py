"""Keeps the index equal to the vault, less its private notes, which are known only in memory."""

import os
import re
import time
from collections import deque
from collections.abc import Callable, Collection, Container, Generator, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from zenith_tui.config import Settings
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.index.storage import languages
from zenith_tui.vault.index.storage.analyzer import fold_word
from zenith_tui.vault.index.storage.scanner import FileScanner, FolderScan
from zenith_tui.vault.index.storage.table_rows import NO_PDF, UNSURE, FileRecord, FileStatus
from zenith_tui.vault.index.storage.tables import IndexTables, StoredFile
from zenith_tui.vault.index.worker.pdf_backlog import PdfBacklog
from zenith_tui.vault.index.worker.read_ahead import WORTH_PROCESSES, read_ahead
from zenith_tui.vault.kinds import is_markdown, is_pdf
from zenith_tui.vault.privacy import PrivacyPolicy, Verdict
from zenith_tui.vault.text import decode
from zenith_tui.windows_paths import is_link

if TYPE_CHECKING:
    from zenith_tui.vault.index.worker.file_reader import FileReader

SAMPLED_NOTES = 60
MANY_TO_CONFIRM = 1000
SLICE_SECONDS = 1.0
"""Between commits, unless a question waits. Each commit writes again the pages that notes share."""
PURGE_SECONDS = 0.25
"""How long an answer waits for a private note's words to leave the file. The rest is done after it."""

_UNUSABLE_NAME = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")


class Indexer:
    def __init__(self, root: Path, tables: IndexTables, settings: Settings) -> None:
        self.root, self.tables = root, tables
        self.scanner, self.privacy = FileScanner(root, settings), PrivacyPolicy(root, settings)
        self.hidden: dict[str, int] = {}
        """The stamp of each file that is private, or that cannot be read and so may be."""
        self.hidden_version = 0
        """Rises when one of those comes or goes, unless it does so in the index too."""
        self.unreadable: set[str] = set()
        self.symlinks: set[str] = set()
        """All that were seen. Some may have gone."""
        self.pending: deque[str] = deque()
        """Files that have changed or are new, and that wait for `index_some`."""
        self.total = 0
        """How many were pending at first."""
        self.pdfs = PdfBacklog(self.scanner)
        self._unknown: set[str] = set()
        """Files that could not be judged and folders that could not be listed, which may pass."""
        self._rejudged: set[str] = set()
        """Unchanged files that may have become private or public. They stay here if a write fails."""
        self._ahead: Generator[FileRecord | None, None, None] | None = None
        self._has_deleted = False
        self._merged_at: tuple[int, int] | None = None

    @cached_property
    def _reader(self) -> "FileReader":
        from zenith_tui.vault.index.worker.file_reader import FileReader  # most starts parse nothing

        return FileReader(self.scanner, self.privacy)

    def scan(self, folder: str = "") -> list[str]:
        """The files under a folder that are not as they were last seen, those now gone included."""
        prefix = f"{folder}/" if folder else ""
        known = {path: stamp for path, stamp in self.hidden.items() if path.startswith(prefix)}
        known.update(self.tables.stamps(prefix))
        found = self.scanner.scan(prefix) if self.is_own(folder) else FolderScan()
        self.symlinks.update(filter(_is_usable, found.symlinks))
        self._unknown.update(found.unlisted)
        stale = [path for path, stamp in found.stamps.items() if known.pop(path, UNSURE) != stamp]
        return [*known, *filter(_is_usable, stale)]

    def catch_up(self) -> None:
        """Queue all that has changed."""
        self.stop_reading()
        self._notice(None)
        self._apply([])
        stale = self.scan()
        if stale and self._choose_language(stale):
            stale = self.scan()
        self.pending, self.total = deque(stale), len(stale)
        without_text = f"SELECT path FROM files WHERE kind = ? AND NOT {NO_PDF}"
        self.pdfs.waiting.update(self.tables.column(without_text, FileStatus.ATTACHMENT))
        if len(stale) >= WORTH_PROCESSES:
            digests = dict(self.tables.db.execute("SELECT path, digest FROM files"))
            self._ahead = read_ahead(
                self.scanner, self.tables.analyzer, [(path, digests.get(path)) for path in stale]
            )

    def index_some(self, is_wanted_elsewhere: Callable[[], bool]) -> None:
        """After a failure, `catch_up` must come first."""
        deadline, language = time.monotonic() + SLICE_SECONDS, self.tables.analyzer.language
        with self.tables.transaction():
            if self.tables.analyzer.language != language:
                self.stop_reading()
            while self.pending:
                path, record = self.pending.popleft(), self._ahead and next(self._ahead, None)
                known, stamp = self.tables.file(path), self.scanner.stamp_now(path)
                if not known or known.stamp != stamp:  # else another process has been quicker
                    self._index(path, known, record if record and record.stamp == stamp else None)
                if is_wanted_elsewhere() or time.monotonic() > deadline:
                    break
            if not self.pending and self.total >= WORTH_PROCESSES:
                self.tables.set_meta("merge", True)
        if not self.pending:
            self.stop_reading()

    def index_pdfs(self, is_wanted_elsewhere: Callable[[], bool]) -> None:
        """Those that have been read. Each of them has woken the worker."""
        for path, record, analyzer in self.pdfs.take_finished():
            with self.tables.transaction():
                is_current = (
                    record.stamp == self.scanner.stamp_now(path)
                    and analyzer.language == self.tables.analyzer.language
                    and self.privacy.by_place(path) is Verdict.PUBLIC
                )
                self._index(path, self.tables.file(path), record if is_current else None)
            if is_wanted_elsewhere():
                break

    def stop_reading(self) -> None:
        if self._ahead:
            self._ahead.close()
            self._ahead = None

    def sweep(self, folder: str = "") -> None:
        """Be exact now, for an answer such as a count, whose sources cannot be checked one by one."""
        stale = self.scan(folder)
        self._notice(stale)
        self._apply([path for path in stale if self.tables.file(path)] if self.pending else stale)

    def confirm(self, paths: Collection[str]) -> bool:
        """Whether the index was right about these files. It is afterwards."""
        before = self.tables.changes
        if len(paths) > MANY_TO_CONFIRM and 2 * len(paths) > self.tables.value("SELECT count(*) FROM files"):
            self.sweep()  # for each file it takes half as long
            return self.tables.changes == before
        stamps = self.tables.stamps_of(paths)
        stale = {path for path, stamp in stamps if stamp is None or stamp != self.scanner.stamp_now(path)}
        self.update(stale | self.privacy.hidden_by_place(paths))
        return self.tables.changes == before

    def retry_unknown(self) -> None:
        if self.privacy.has_news():  # such as a release from the command line
            self._notice([])
            self._apply([])
        if self._unknown and not self.pending and not self.privacy.problem():
            # Those that stay locked, such as `lost+found`, must cost an answer next to nothing.
            unlocked = {path for path in self._unknown if os.access(self.root / path, os.R_OK)}
            self._unknown -= unlocked
            self.update(unlocked)

    def update(self, hints: Iterable[str]) -> None:
        """Read these files again, whatever their stamps say, and what has changed in these folders."""
        paths: dict[str, None] = {}
        for hint in filter(_is_usable, hints):
            if is_link(self.root / hint):
                self.symlinks.add(hint)
            is_folder = os.path.isdir(self.root / hint)
            is_file = os.path.isfile(self.root / hint) or self.tables.file(hint)
            if is_folder or not is_file:
                paths |= dict.fromkeys(self.scan(hint))
            if is_file or not is_folder:
                paths[hint] = None
        if paths:
            foreign = {path for path in paths if os.path.lexists(self.root / path) and not self.is_own(path)}
            self._notice(paths)
            self._apply(list(paths), foreign)

    def is_own(self, path: str) -> bool:
        """Not reached through a symlink, nor by a spelling that only a case-blind disk accepts."""
        try:
            return disk.locate(self.root, path) == path
        except ZenithError:
            return False

    def needs_merge(self) -> bool:
        """It is asked after every answer, so it looks only if something has been written."""
        if (version := self.tables.version) != self._merged_at and not (
            self.tables.meta("merge") or self.tables.meta("purge")
        ):
            self._merged_at = version
        return version != self._merged_at

    def merge_some(self) -> None:
        with self.tables.transaction():
            finished = not self.tables.merge_some()
            self.tables.set_meta("merge", not finished)
        if finished and self.tables.meta("purge"):
            self.tables.rewrite()
            self.tables.set_meta("purge", False)

    def _notice(self, changed: Iterable[str] | None) -> None:
        if others := self.privacy.notice(changed):
            self.stop_reading()  # what was read ahead was judged too early
            self._rejudged.update(path for path in others if path in self.hidden or self.tables.file(path))

    def _apply(self, paths: list[str], foreign: Container[str] = ()) -> None:
        paths = [*paths, *self._rejudged]
        if not paths:
            return
        private = len(self.hidden)
        with self.tables.transaction():
            for path in paths:
                record = FileRecord(FileStatus.GONE) if path in foreign else None
                self._index(path, self.tables.file(path), record)
        self._rejudged.clear()
        deadline = time.monotonic() + PURGE_SECONDS
        while len(self.hidden) > private and self.needs_merge() and time.monotonic() < deadline:
            self.merge_some()

    def _index(self, path: str, known: StoredFile | None, record: FileRecord | None) -> None:
        tables, digest = self.tables, known and known.digest
        if record is None or (record.rows is None and record.digest not in (0, digest)):
            record = self._reader.read(path, digest, tables.analyzer)
        was_hidden = self.hidden.pop(path, None) is not None
        was_unparsed = path in self.pdfs.waiting
        if is_pdf(path) and record.kind in (FileStatus.UNPARSED, FileStatus.ATTACHMENT):
            self.pdfs.waiting.add(path)
        else:
            self.pdfs.waiting.discard(path)
        self.unreadable.discard(path)
        self._unknown.discard(path)
        if record.kind < FileStatus.PRIVATE:
            tables.put(path, known, record)
            return
        if known:
            tables.remove(known)
            self._has_deleted = True
        if record.kind != FileStatus.GONE:
            self.hidden[path] = record.stamp
            if record.stamp == UNSURE:
                self._unknown.add(path)
            # Deleted words stay in the file until a purge. A new private note may be a public one, renamed.
            is_newly_hidden = known or was_unparsed or not was_hidden
            if self._has_deleted and is_newly_hidden and record.kind != FileStatus.UNPARSED:
                tables.set_meta("purge", True)
        if record.kind == FileStatus.UNREADABLE:
            self.unreadable.add(path)
        self.hidden_version += was_hidden != (path in self.hidden)

    def _choose_language(self, stale: list[str]) -> bool:
        """Decided again each time the vault has doubled. True if the index had to be emptied."""
        tables = self.tables
        sampled = tables.meta("sampled") or 0
        if tables.value("SELECT count(*) FROM files") + len(stale) < 2 * sampled:
            return False
        files = {*stale, *tables.column("SELECT path FROM files")}
        if len(files) < 2 * sampled:
            return False
        notes = sorted(path for path in files if is_markdown(path))
        words: list[str] = []
        for path in notes[:: len(notes) // SAMPLED_NOTES + 1]:
            data = disk.read_if_able(self.root, path) or b""
            if not self.privacy.hides(path, data):
                words += fold_word(decode(data).text[:4000]).split()
        language = languages.detect(words)
        with tables.transaction():
            tables.set_meta("sampled", len(files))
            if changed := language != tables.analyzer.language:
                tables.restart_in(language)
        return changed


def _is_usable(path: str) -> bool:
    """Whether the tools could name it."""
    return not disk.is_off_limits(path) and not _UNUSABLE_NAME.search(path)
