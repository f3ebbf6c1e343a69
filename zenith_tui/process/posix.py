"""A program on a POSIX pseudo-terminal."""

import asyncio
import os
import signal
import sys
import threading
from typing import Self

from zenith_tui.process.child import NoTerminal, SpawnRequest, Tty, call_from_thread, start_in_thread
from zenith_tui.process.tree import ProcessTree

assert sys.platform != "win32"

import termios  # noqa: E402

from ptyprocess import PtyProcess  # noqa: E402

from zenith_tui.process.posix_tty import PosixTty  # noqa: E402

BATCH = 4096
"""Output is handed over once there is this much. The pane reads the rest as it goes."""
LONGEST_WRITE = 64 * 1024
SHORT_READ = 512
"""A read this short emptied the terminal: an echo should not wait for another system call."""
LAST_BATCHES = 128
"""More than a terminal holds, yet an end to the output of a descendant that floods on."""
IUTF8 = 0x4000  # the same on Linux and macOS; `termios` names it from Python 3.13


class PosixChild:
    backend = "posix"
    lacks: str | None = None

    @classmethod
    async def start(cls, request: SpawnRequest) -> Self:
        tree = ProcessTree()
        return await start_in_thread(lambda: _fork(request, tree), lambda made: cls(made, tree, request))

    def __init__(self, process: PtyProcess, tree: ProcessTree, request: SpawnRequest) -> None:
        self.pid: int = process.pid
        self._process, self._tree, self._request = process, tree, request
        self._fd: int = process.fd
        self.tty: Tty | None = PosixTty(self._fd, self.pid)
        self._loop = asyncio.get_running_loop()
        self._unsent = bytearray()
        self._open = True
        self._reaped = asyncio.Event()
        os.set_blocking(self._fd, False)
        os.set_inheritable(self._fd, False)
        self.resume()
        threading.Thread(target=self._wait, name=f"wait-{self.pid}", daemon=True).start()

    @property
    def unsent(self) -> int:
        return len(self._unsent)

    def write(self, data: bytes) -> None:
        if not self._open:
            return
        waiting = bool(self._unsent)
        self._unsent += data
        if not waiting:
            self._send()
            if self._unsent:
                self._loop.add_writer(self._fd, self._send_more)

    def resize(self, cols: int, rows: int) -> None:
        if self._open:
            self._process.setwinsize(max(rows, 1), max(cols, 1))

    def pause(self) -> None:
        if self._open:
            self._loop.remove_reader(self._fd)

    def resume(self) -> None:
        if self._open:
            self._loop.add_reader(self._fd, self._read)

    async def close(self) -> None:
        # The terminal stays open and read meanwhile, so that a program can say goodbye without blocking.
        self._request = self._request.silenced()
        self.resume()
        await self._tree.end()
        await self._reaped.wait()

    def _read(self) -> bool:
        """Hand over one batch; False if there was none."""
        chunks, size = [], 0
        try:
            while size < BATCH:
                chunk = os.read(self._fd, BATCH)
                if not chunk:  # how macOS says that the other side has closed
                    self.pause()
                    break
                chunks.append(chunk)
                size += len(chunk)
                if size < SHORT_READ:
                    break
        except BlockingIOError:
            pass
        except OSError:  # how Linux says it
            self.pause()
        if chunks:
            self._request.on_output(b"".join(chunks))
        return bool(chunks)

    def _send(self) -> None:
        try:
            del self._unsent[: os.write(self._fd, self._unsent[:LONGEST_WRITE])]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()

    def _send_more(self) -> None:
        self._send()
        if not self._unsent:
            self._loop.remove_writer(self._fd)

    def _wait(self) -> None:
        while os.WIFSTOPPED(reported := os.waitpid(self.pid, os.WUNTRACED)[1]):
            call_from_thread(self._loop, self._stopped)
        self._tree.root_ended()
        call_from_thread(self._loop, self._exited, os.waitstatus_to_exitcode(reported))

    def _stopped(self) -> None:
        if self.tty:
            self.tty.stopped.emit()

    def _exited(self, status: int) -> None:
        try:
            for _ in range(LAST_BATCHES):
                if not self._read():
                    break
        finally:
            self._loop.remove_reader(self._fd)
            self._loop.remove_writer(self._fd)
            self._open, self.tty = False, None
            self._unsent.clear()
            # ptyprocess's own `close` sleeps, then waits for a process that we have already reaped.
            self._process.fileobj.close()
            self._process.closed = True
            self._reaped.set()
            self._request.on_exit(status)


def _fork(request: SpawnRequest, tree: ProcessTree) -> PtyProcess:
    command = request.command
    try:
        for descriptor in os.openpty():
            os.close(descriptor)
    except OSError as error:
        raise NoTerminal(error) from error

    def prepare_child() -> None:
        # An ignored signal stays ignored across exec; Python ignores some, and a background host others.
        for number in signal.valid_signals():
            if signal.getsignal(number) is signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        modes = termios.tcgetattr(0)
        modes[0] |= IUTF8
        termios.tcsetattr(0, termios.TCSANOW, modes)
        os.chdir(command.cwd)  # here, since ptyprocess reports a failure of this function and not of its own

    process = PtyProcess.spawn(
        command.argv,
        env=tree.mark(command.env),
        dimensions=(request.rows, request.cols),
        preexec_fn=prepare_child,
    )
    tree.adopt(process.pid)
    return process
