"""Asking the parser's process for a PDF's text or a picture of a page. These calls block."""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from zenith_tui.vault.pdf import protocol
from zenith_tui.vault.pdf.protocol import Done, Drawn, DrawPage, Opened, PdfPage, ReadPages

MOST_SECONDS = 120
"""By the clock, for a parser that is stuck without working."""

_IDLE_SECONDS = 10
_MOST_PROCESSES = 3
_STOPPED_FROM_OUTSIDE = (0, -1, -9, -15)
_decode = msgspec.json.Decoder(protocol.Reply).decode


@dataclass
class ParsedPdf:
    """With a `problem`, it holds what was read before that."""

    page_count: int = 0
    pages: list[PdfPage] = field(default_factory=list)
    hashtags: set[str] = field(default_factory=set)
    jpeg: bytes = b""
    problem: str = ""


def read_pages(place: str, numbers: list[int] | None = None, enough: int | None = None) -> ParsedPdf:
    """Raises `OSError` for a failure that is not the file's, and so may pass."""
    return _ask(ReadPages(os.fsencode(place), protocol.MOST_CPU_SECONDS, numbers, enough))


def draw_page(place: str, number: int) -> ParsedPdf:
    return _ask(DrawPage(os.fsencode(place), protocol.MOST_CPU_SECONDS, number))


class _ParserProcess:
    def __init__(self) -> None:
        # With -P, a Python file in the vault, which may be the current folder, is never imported.
        command, pipe = [sys.executable, "-P", "-m", __package__], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._has_timed_out = False
        if not self._exchange(b"", ParsedPdf()):
            raise OSError(0, "the PDF parser does not start; reinstall pypdfium2")

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: ReadPages | DrawPage) -> ParsedPdf:
        parsed = ParsedPdf()
        if not self._exchange(msgspec.json.encode(request) + b"\n", parsed):
            parsed.problem = self._why_it_ended()
        return parsed

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(OSError), self._process:
            pass

    def _exchange(self, request: bytes, parsed: ParsedPdf) -> bool:
        """False if the process ended instead."""
        sink, source = self._process.stdin, self._process.stdout
        assert sink is not None
        assert source is not None
        timer = after(MOST_SECONDS, self._time_out)
        try:
            with contextlib.suppress(OSError, msgspec.DecodeError):
                sink.write(request)
                sink.flush()
                for reply in map(_decode, source):
                    match reply:
                        case Opened(count, hashtags):
                            parsed.page_count, parsed.hashtags = count, set(hashtags)
                        case PdfPage():
                            parsed.pages.append(reply)
                            parsed.hashtags.update(reply.hashtags)
                        case Drawn(jpeg):
                            parsed.jpeg = jpeg
                        case Done(problem):
                            parsed.problem = problem
                            return True
            with contextlib.suppress(OSError), self._process:
                pass  # its pipes are closed, and its status awaited
            return False
        finally:
            timer.cancel()

    def _time_out(self) -> None:
        self._has_timed_out = True
        self._process.kill()

    def _why_it_ended(self) -> str:
        status = self._process.wait()
        if status == protocol.OUT_OF_TIME or self._has_timed_out:
            return f"takes over {protocol.MOST_CPU_SECONDS} seconds to read. Split it, or export it again."
        if status == protocol.OUT_OF_MEMORY:
            return (
                f"takes over {protocol.MOST_MEMORY_BYTES // 10**6:,} MB of memory to read. Export it again."
            )
        if status in _STOPPED_FROM_OUTSIDE:
            raise OSError(0, "the PDF parser was stopped")
        return "is damaged: it crashed the PDF parser. Fetch or export it again."


_slots = threading.Semaphore(_MOST_PROCESSES)
_lock = threading.Lock()
_idle: dict[_ParserProcess, threading.Timer] = {}
"""Starting one takes longer than reading most files."""


def _ask(request: ReadPages | DrawPage) -> ParsedPdf:
    if os.path.getsize(request.file) > protocol.MOST_BYTES:
        problem = f"is over {protocol.MOST_BYTES // 10**6} MB, more than is read of a PDF. Split it."
        return ParsedPdf(problem=problem)
    with _slots:
        process = _take_idle() or _ParserProcess()
        parsed = process.ask(request)
        with _lock:
            _idle[process] = after(_IDLE_SECONDS, lambda: _retire(process))
        return parsed


def _take_idle() -> _ParserProcess | None:
    with _lock:
        while _idle:
            process, timer = _idle.popitem()
            timer.cancel()
            if process.is_alive:
                return process
            process.close()
    return None


def _retire(process: _ParserProcess) -> None:
    with _lock:
        if _idle.pop(process, None):
            process.close()


def after(seconds: float, action: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()
    return timer
