"""One worker process at a time, started when needed and again when it dies."""

import asyncio
import contextlib
import itertools
import logging

import msgspec

from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal, in_background
from zenith_tui.vault.index import messages
from zenith_tui.vault.index.meaning_status import MeaningStatus

log = logging.getLogger(__name__)

_RESTART_DELAYS = (0.0, 0.1, 1.0, 5.0, 30.0)
_EXIT_PATIENCE = 2.0
_decode = msgspec.msgpack.Decoder(messages.FromWorker).decode


class Interrupted(Exception):
    """The worker died or began again before it answered. Asking again is safe."""


class WorkerSupervisor:
    """The half of `Index` that knows the process, and what it has reported."""

    def __init__(self) -> None:
        self.progress: tuple[int, int] | None = None
        """Files done and in all, while there is indexing to wait for."""
        self.is_ready = False
        """Whether a worker runs and has indexed everything."""
        self._problem: str | None = None
        """Why there is no use in waiting for that."""
        self.meaning: MeaningStatus | None = None
        """Known once the words are indexed."""
        self.pdfs_waiting = 0
        """Those whose text is not indexed yet. The index is ready without them."""
        self._pdfs_began = 0.0
        """When work on them began, by the loop's clock."""
        self.progressed: Signal[()] = Signal()
        self._changed: Signal[()] = Signal()
        """As `progressed`, and also when a process starts."""
        self.progressed.connect(self._changed.emit)
        self._setup: messages.WorkerSetup | None = None
        self._process: asyncio.subprocess.Process | None = None
        self._task: asyncio.Task[None] | None = None
        self._wanted = asyncio.Event()
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[msgspec.Raw]] = {}

    def _open(self, setup: messages.WorkerSetup) -> None:
        """Have a worker with this setup. One with another answers nothing more."""
        if setup != self._setup:
            previous, self._setup, self._problem = self._task, setup, None
            self._let_go()
            if previous:
                previous.cancel()
            self._task = in_background(self._keep_running(setup, previous))

    async def close(self) -> None:
        task, self._task, self._setup, self._problem = self._task, None, None, "The index has been closed."
        self._let_go()
        if task:
            task.cancel()
            await asyncio.wait([task])

    def _retry(self) -> None:
        """The cause of a problem, such as a full disk, may be gone: find out now."""
        if self._problem and self._setup:
            self._problem = None
            self._wanted.set()
            self._start_over()

    def _start_over(self) -> None:
        """Have the whole vault compared with the index, which is not ready until then."""
        self.is_ready = False
        self._send(messages.Rescan(report=True))

    async def _exchange(self, request: bytes) -> msgspec.Raw:
        if not self._process:
            await self._changed.until(lambda: self._process or self._problem)
        if not self._process:
            raise ZenithError(self._problem) if self._problem else Interrupted
        number = next(self._numbers)
        self._send(messages.Ask(number, msgspec.Raw(request)))
        self._waiting[number] = answer = asyncio.Future[msgspec.Raw]()
        try:
            return await answer
        except asyncio.CancelledError:
            self._send(messages.Withdraw(number))
            raise
        finally:
            del self._waiting[number]

    def _send(self, message: messages.ToWorker | messages.WorkerSetup) -> None:
        """With no worker it is dropped, since a new one looks at the whole vault."""
        if self._process and (stdin := self._process.stdin) and not stdin.is_closing():
            stdin.write(messages.frame(message))

    def _let_go(self) -> None:
        self._process, self.is_ready, self.progress = None, False, None
        self.meaning, self.pdfs_waiting = None, 0
        self._interrupt()
        self.progressed.emit()

    def _interrupt(self) -> None:
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(Interrupted())

    async def _keep_running(self, setup: messages.WorkerSetup, previous: asyncio.Task[None] | None) -> None:
        if previous:
            await asyncio.wait([previous])
        failures = 0
        while True:
            self._wanted.clear()
            try:
                failures = 0 if await self._run_worker(setup) else min(failures + 1, len(_RESTART_DELAYS) - 1)
            except OSError as error:
                failures = len(_RESTART_DELAYS) - 1
                self._problem = f"The index worker could not start: {error}."
            if failures > 2 and not self._wanted.is_set():
                self._problem = (
                    self._problem or "The index worker keeps stopping. `zenith-tui doctor` names the log."
                )
            log.warning("The index worker stopped, and will be started again")
            self._let_go()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), _RESTART_DELAYS[failures])

    async def _run_worker(self, setup: messages.WorkerSetup) -> bool:
        """Whether it got as far as a whole index."""
        process = await asyncio.create_subprocess_exec(
            *messages.command(f"{__package__}.worker"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            cwd=setup.vault.anchor,
            limit=1 << 20,
        )
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            self._process = process
            self._send(setup)
            self._changed.emit()
            while True:
                size = int.from_bytes(await process.stdout.readexactly(messages.LENGTH_BYTES), "big")
                self._receive(_decode(await process.stdout.readexactly(size)))
        except (asyncio.IncompleteReadError, msgspec.DecodeError):
            return self.is_ready
        finally:
            process.stdin.close()
            try:
                await asyncio.wait_for(process.communicate(), _EXIT_PATIENCE)
            except (TimeoutError, asyncio.CancelledError):
                with contextlib.suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError from None

    def _receive(self, message: object) -> None:
        match message:
            case messages.Answered(number, value):
                if (answer := self._waiting.get(number)) and not answer.done():
                    answer.set_result(value)
            case messages.NotAnswered(number, reason, retry):
                if (answer := self._waiting.get(number)) and not answer.done():
                    answer.set_exception(Interrupted() if retry else ZenithError(reason))
            case messages.IndexProgress(done, total, is_restart):
                if is_restart:
                    self._interrupt()
                self._pdfs_began = asyncio.get_running_loop().time()  # they are read after the notes
                self.is_ready, self._problem = done == total, None
                self.progress = None if self.is_ready else (done, total)
                self.meaning = self.meaning if self.is_ready else None
                self.progressed.emit()
            case messages.PdfProgress(waiting):
                if not self.pdfs_waiting:
                    self._pdfs_began = asyncio.get_running_loop().time()
                elif not waiting:
                    self.meaning = None  # what was said of it left out the last PDF
                self.pdfs_waiting = waiting
                self.progressed.emit()
            case MeaningStatus():
                self.meaning = message
                self.progressed.emit()
            case messages.Stalled(reason):
                self.is_ready, self._problem, self.progress = False, reason, None
                self.progressed.emit()
