"""The PDFs whose text the index lacks. Other processes read them, so that no answer waits for one."""

import contextlib
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from zenith_tui.vault.index.storage.analyzer import Analyzer
from zenith_tui.vault.index.storage.scanner import FileScanner
from zenith_tui.vault.index.storage.table_rows import UNSURE, FileRecord, FileStatus
from zenith_tui.vault.index.worker.read_ahead import Job, read_ahead
from zenith_tui.vault.pdf.parser import after

_SLOW_SECONDS = 1.0
"""After so long on one PDF, another reader takes over those behind it."""
_MOST_READERS = 3
_MOST_HELD = 4
"""Records that wait to be written. A book's takes megabytes."""


class PdfBacklog:
    def __init__(self, scanner: FileScanner) -> None:
        self.waiting: set[str] = set()
        """Those that are being read included."""
        self._scanner = scanner
        self._begun: set[str] = set()
        self._finished: SimpleQueue[tuple[str, FileRecord, Analyzer]] = SimpleQueue()
        self._readers, self._room = threading.Semaphore(_MOST_READERS), threading.Semaphore(_MOST_HELD)

    def start(self, analyzer: Analyzer, wake: Callable[[], None]) -> None:
        """On those that nobody reads yet. `wake` is called, in another thread, when there is more to do."""
        if (new := self.waiting - self._begun) and self._readers.acquire(blocking=False):
            self._begun |= new
            threading.Thread(target=self._read, args=([*new], analyzer, wake), daemon=True).start()

    def take_finished(self) -> Iterator[tuple[str, FileRecord, Analyzer]]:
        """Each with the analyzer that made its terms."""
        while not self._finished.empty():
            finished = self._finished.get()
            self._room.release()
            self._begun.discard(finished[0])
            if finished[0] in self.waiting:
                yield finished

    def _read(self, paths: list[str], analyzer: Analyzer, wake: Callable[[], None]) -> None:
        """In a thread that holds one of `_readers`."""
        left, lock = deque(sorted(paths, key=self._size)), threading.Lock()
        jobs: list[Job] = [(path, None) for path in left]

        def take_next() -> str | None:
            with lock:
                return left.popleft() if left else None

        def take_over() -> None:
            with lock:
                if not (left and self._readers.acquire(blocking=False)):
                    return
                rest = [*left]
                left.clear()
            self._read(rest, analyzer, wake)

        with contextlib.closing(read_ahead(self._scanner, analyzer, jobs, of_pdfs=True)) as records:
            while path := take_next():
                timer = after(_SLOW_SECONDS, take_over)
                record = next(records, None)
                timer.cancel()
                if record is None:  # it is tried again when it changes, and at the next start
                    record = FileRecord(FileStatus.UNREADABLE, self._scanner.stamp_now(path) or UNSURE)
                self._room.acquire()
                self._finished.put((path, record, analyzer))
                wake()
        self._readers.release()
        wake()

    def _size(self, path: str) -> int:
        with contextlib.suppress(OSError):
            return os.path.getsize(self._scanner.root / path)
        return 0
