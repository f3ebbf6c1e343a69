"""What reading each PDF showed, kept between runs and shared by all processes. These calls block.

Of the text only the hashtags are kept. They settle privacy under any settings, and a private PDF's other
words are then in no cache. A PDF is known by its contents, so a move or a copy is not parsed again.
"""

import contextlib
import hashlib
import os
import threading
import time
from pathlib import Path

import msgspec

from zenith_tui import paths
from zenith_tui.errors import ZenithError
from zenith_tui.file_identity import stamp_of
from zenith_tui.storage import Record, load_record, write_atomically
from zenith_tui.vault.pdf import parser, protocol
from zenith_tui.vault.pdf.parser import ParsedPdf

_COARSEST_CLOCK_NS = 2_000_000_000
"""A file this young could change again without its times changing."""
_MOST_OF_ONE_SIZE = 1000


class PdfSummary(msgspec.Struct, frozen=True):
    digest: str
    page_count: int
    hashtags: str
    problem: str
    """Why it cannot be read, as it follows the file's name. It is not tried again, and may have any tag."""


class _OfOneSize(Record):
    """Filed by size, so that a PDF that was never seen is known for one without being read."""

    by_digest: dict[str, PdfSummary] = msgspec.field(default_factory=dict)
    digests: dict[int, str] = msgspec.field(default_factory=dict)
    """By stamp."""


class PdfSummaries:
    """A place is an absolute path. Each call raises `OSError` if the file cannot be opened."""

    def __init__(self, vault: Path) -> None:
        self._vault = vault
        self._unsaved: dict[int, _OfOneSize] = {}
        """What a full disk had no room for."""
        self._by_stamp: dict[int, PdfSummary] = {}
        self._locks: dict[str, threading.Lock] = {}
        """By place. Those who ask for one slow PDF would otherwise take up every parser."""

    def known(self, place: str) -> PdfSummary | None:
        """It never parses."""
        found = os.stat(place)
        if summary := self._by_stamp.get(stamp := stamp_of(found)):
            return summary
        stored = self._load(found.st_size)
        if summary := stored.by_digest.get(stored.digests.get(stamp, "")):
            self._by_stamp[stamp] = summary
        elif not stored.by_digest:
            open(place, "rb").close()
        elif (summary := stored.by_digest.get(_digest(place))) and _is_settled(found):
            self._store(found, summary)
        return summary

    def of(self, place: str) -> PdfSummary:
        with self._locks.setdefault(place, threading.Lock()):
            return self.known(place) or self.parse(place)[0]

    def is_done_within(self, place: str, seconds: float) -> bool:
        """Whether `of` ends in time, well or not. If it does not, it goes on. This raises nothing."""

        def learn() -> None:
            with contextlib.suppress(OSError):
                self.of(place)

        if seconds <= 0:
            return False
        thread = threading.Thread(target=learn, daemon=True)
        thread.start()
        thread.join(seconds)
        return not thread.is_alive()

    def parse(self, place: str) -> tuple[PdfSummary, ParsedPdf]:
        """With all its pages."""
        found, digest = os.stat(place), _digest(place)
        is_settled = _is_settled(found)
        parsed = parser.read_pages(place)
        if stamp_of(os.stat(place)) != stamp_of(found) or not (is_settled or _digest(place) == digest):
            raise PdfChanged(0, "it changed while it was read")
        hashtags = " ".join(sorted(parsed.hashtags))
        summary = PdfSummary(digest, parsed.page_count, hashtags, parsed.problem)
        self._store(found, summary, by_stamp=is_settled)
        return summary, parsed

    def _file(self, size: int) -> Path:
        return paths.cache_dir(self._vault) / "pdf" / f"{size}.json"

    def _load(self, size: int) -> _OfOneSize:
        with contextlib.suppress(ZenithError, OSError):
            return self._unsaved.get(size) or load_record(self._file(size), _OfOneSize)
        return _OfOneSize()

    def _store(self, found: os.stat_result, summary: PdfSummary, *, by_stamp: bool = True) -> None:
        """If two processes write at once, one's PDF is merely parsed again."""
        before = self._load(found.st_size)
        summaries = [*before.by_digest.items(), (summary.digest, summary)]
        digests = [*before.digests.items(), *([(stamp_of(found), summary.digest)] if by_stamp else [])]
        stored = _OfOneSize(dict(summaries[-_MOST_OF_ONE_SIZE:]), dict(digests[-_MOST_OF_ONE_SIZE:]))
        try:
            write_atomically(self._file(found.st_size), msgspec.json.encode(stored))
            self._unsaved.pop(found.st_size, None)
        except (ZenithError, OSError):
            self._unsaved[found.st_size] = stored


class PdfChanged(OSError):
    """It is still being written."""


def _is_settled(found: os.stat_result) -> bool:
    return abs(time.time_ns() - found.st_ctime_ns) > _COARSEST_CLOCK_NS


def _digest(place: str) -> str:
    with open(place, "rb") as file:
        if os.fstat(file.fileno()).st_size > protocol.MOST_BYTES:
            return "0"  # all such files fare alike
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
