"""A program on a Windows pseudo-console.

Its pipes block, so each pane has a thread that reads, one that writes and one that waits.
"""

import asyncio
import contextlib
import logging
import os
import queue
import sys
import threading
import time
from typing import NamedTuple, Self

from zenith_tui.process.child import NoTerminal, SpawnRequest, Tty, call_from_thread, start_in_thread
from zenith_tui.process.tree import ProcessTree

assert sys.platform == "win32"

import _winapi  # noqa: E402

from zenith_tui.process.pseudo_console import PseudoConsole  # noqa: E402

log = logging.getLogger(__name__)

QUIET = 0.3
"""A pseudo-console never ends its output, so after the exit this much silence stands for the end."""
LINGER = 3.0
"""The end comes this long after the exit even if a descendant goes on printing."""
CHUNK_BYTES = 65536


class ConsoleProgram(NamedTuple):
    console: PseudoConsole
    pid: int
    handle: int


class ConptyChild:
    backend = "conpty"
    lacks: str | None = None
    tty: Tty | None = None

    @classmethod
    async def start(cls, request: SpawnRequest) -> Self:
        tree = ProcessTree()
        return await start_in_thread(lambda: _open(request, tree), lambda made: cls(made, tree, request))

    def __init__(self, program: ConsoleProgram, tree: ProcessTree, request: SpawnRequest) -> None:
        self._console, self.pid, self._process = program
        self._tree, self._request = tree, request
        self._loop = asyncio.get_running_loop()
        self._unsent: queue.SimpleQueue[bytes | tuple[int, int] | None] = queue.SimpleQueue()
        """Input, and new sizes: setting one can block too."""
        self._queued = self._sent = 0
        self._paused = self._finished = False
        self._may_read = threading.Event()
        """Cleared until the loop has taken the last chunk, so that a flood blocks its program."""
        self._may_read.set()
        self._heard = threading.Event()
        self._exited = asyncio.Event()
        for work in (self._read, self._send, self._wait):
            threading.Thread(target=work, name=f"pane-{self.pid}", daemon=True).start()

    @property
    def unsent(self) -> int:
        return self._queued - self._sent

    def write(self, data: bytes) -> None:
        if not self._finished:
            self._queued += len(data)
            self._unsent.put(data)

    def resize(self, cols: int, rows: int) -> None:
        if not self._finished:
            self._unsent.put((max(cols, 1), max(rows, 1)))

    def pause(self) -> None:
        self._paused = not self._exited.is_set()

    def resume(self) -> None:
        self._paused = False
        self._may_read.set()

    async def close(self) -> None:
        self._request = self._request.silenced()
        self.resume()
        await self._tree.end()
        await self._exited.wait()

    def _read(self) -> None:
        with contextlib.suppress(OSError), open(self._console.output, "rb", buffering=0) as output:
            while self._may_read.wait() and (data := output.read(CHUNK_BYTES)):
                self._may_read.clear()
                self._heard.set()
                call_from_thread(self._loop, self._deliver, data)

    def _deliver(self, data: bytes) -> None:
        try:
            if not self._finished:
                self._request.on_output(data)
        finally:
            if not self._paused:
                self._may_read.set()

    def _send(self) -> None:
        with contextlib.suppress(OSError), open(self._console.input, "wb") as pipe:
            while (item := self._unsent.get()) is not None:
                if isinstance(item, bytes):
                    pipe.write(item)
                    pipe.flush()
                    self._sent += len(item)
                else:
                    self._set_size(*item)

    def _set_size(self, cols: int, rows: int) -> None:
        try:
            self._console.resize(cols, rows)
        except OSError as error:
            log.warning("The console was not resized: %s", error)

    def _wait(self) -> None:
        _winapi.WaitForSingleObject(self._process, _winapi.INFINITE)
        status = _winapi.GetExitCodeProcess(self._process)
        _winapi.CloseHandle(self._process)
        call_from_thread(self._loop, self._drain)
        deadline = time.monotonic() + LINGER
        while (self._heard.wait(QUIET) or not self._may_read.is_set()) and time.monotonic() < deadline:
            self._heard.clear()
        call_from_thread(self._loop, self._finish, status)
        self._console.close()

    def _drain(self) -> None:
        self._exited.set()
        self.resume()

    def _finish(self, status: int) -> None:
        self._finished = True
        self._unsent.put(None)
        self._request.on_exit(status)


def _open(request: SpawnRequest, tree: ProcessTree) -> ConsoleProgram:
    try:
        console = PseudoConsole(request.cols, request.rows)
    except (OSError, AttributeError) as error:  # before Windows 10 1809 there is no such call
        raise NoTerminal(error) from error
    try:
        pid, handle = console.start(request.command, tree)
    except OSError:
        os.close(console.input)
        os.close(console.output)
        console.close()
        raise
    return ConsoleProgram(console, pid, handle)
