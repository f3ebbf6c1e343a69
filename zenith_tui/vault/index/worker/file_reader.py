"""From a file on disk to what the index should hold of it."""

import logging
import os
import stat
import time
import zlib

from zenith_tui.vault import disk
from zenith_tui.vault.index.storage.analyzer import Analyzer
from zenith_tui.vault.index.storage.extraction import extract, extract_pdf, is_indexed, make_rows
from zenith_tui.vault.index.storage.scanner import FileScanner
from zenith_tui.vault.index.storage.table_rows import UNSURE, FileRecord, FileStatus
from zenith_tui.vault.kinds import is_pdf
from zenith_tui.vault.pdf.summaries import PdfChanged
from zenith_tui.vault.privacy import PrivacyPolicy, Verdict

log = logging.getLogger(__name__)

_CLOCK_TICK_NS = 20_000_000


class FileReader:
    def __init__(self, scanner: FileScanner, privacy: PrivacyPolicy, *, parses_pdfs: bool = False) -> None:
        self._scanner, self._privacy, self._parses_pdfs = scanner, privacy, parses_pdfs
        self._prefix = os.path.join(scanner.root, "")

    def read(self, path: str, known_digest: int | None, analyzer: Analyzer) -> FileRecord:
        try:
            found = os.lstat(self._prefix + path)
        except (FileNotFoundError, NotADirectoryError):
            return FileRecord(FileStatus.GONE)
        except OSError:
            return FileRecord(FileStatus.UNREADABLE)
        if not stat.S_ISREG(found.st_mode):
            return FileRecord(FileStatus.GONE)
        is_fresh = abs(time.time_ns() - max(found.st_mtime_ns, found.st_ctime_ns)) < _CLOCK_TICK_NS
        stamp, data = UNSURE if is_fresh else self._scanner.stamp(path, found), None
        if is_indexed(path):
            if found.st_size > disk.MOST_TEXT_BYTES:
                return FileRecord(FileStatus.UNREADABLE, stamp)
            if (data := disk.read_if_able(self._scanner.root, path)) is None:
                return FileRecord(FileStatus.UNREADABLE)
        match self._privacy.by_place(path) if is_pdf(path) else self._privacy.verdict(path, data):
            case Verdict.PRIVATE:
                return FileRecord(FileStatus.PRIVATE, stamp)
            case Verdict.UNKNOWN:
                return FileRecord(FileStatus.PRIVATE if self._privacy.problem() else FileStatus.UNREADABLE)
        if is_pdf(path):
            try:
                return self._read_pdf(path, stamp, found.st_mtime, known_digest, analyzer)
            except PdfChanged:
                return FileRecord(FileStatus.UNPARSED)
            except OSError:
                return FileRecord(FileStatus.UNREADABLE, stamp if self._parses_pdfs else UNSURE)
        if data is None:
            return FileRecord(FileStatus.ATTACHMENT, stamp, found.st_mtime)
        kind = FileStatus.EXCLUDED if self._scanner.is_excluded(path) else FileStatus.NOTE
        record = FileRecord(kind, stamp, found.st_mtime, hash((int(kind), len(data), zlib.crc32(data))))
        if record.digest != known_digest:
            try:
                extracted = extract(path, data)
            except Exception:  # one odd note must not cost the vault its index
                log.exception("%s is indexed by its name alone", path)
                extracted = extract(path, b"")
            record.rows = make_rows(extracted, analyzer, searchable=kind == FileStatus.NOTE)
        return record

    def _read_pdf(
        self, path: str, stamp: int, modified: float, known_digest: int | None, analyzer: Analyzer
    ) -> FileRecord:
        """One that has yet to be parsed for the index is `UNPARSED`, or if it is public an `ATTACHMENT`."""
        pdfs, place, pages = self._privacy.pdfs, self._prefix + path, None
        if not (summary := pdfs.known(place)):
            if not self._parses_pdfs:
                return FileRecord(FileStatus.UNPARSED, stamp)
            summary, parsed = pdfs.parse(place)
            pages = parsed.pages
        if (verdict := self._privacy.by_pdf_text(path)) is not Verdict.PUBLIC:
            return FileRecord(FileStatus.PRIVATE if verdict else FileStatus.UNPARSED, stamp)
        kind = FileStatus.EXCLUDED if self._scanner.is_excluded(path) else FileStatus.NOTE
        record = FileRecord(kind, stamp, modified, hash((int(kind), int(summary.digest, 16))))
        if record.digest == known_digest:
            return record
        if summary.problem or kind == FileStatus.EXCLUDED:
            pages = []
        elif not self._parses_pdfs:
            return FileRecord(FileStatus.ATTACHMENT, stamp, modified)
        elif pages is None:
            pages = pdfs.parse(place)[1].pages
        extracted = extract_pdf(path, [page.text for page in pages])
        record.rows = make_rows(extracted, analyzer, searchable=kind == FileStatus.NOTE)
        return record
