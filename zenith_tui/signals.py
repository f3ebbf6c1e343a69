"""How a lower layer tells the layers above it that something happened.

Settings have a signal, and many short processes read them with no loop, so the slow asyncio is imported late.
"""

from __future__ import annotations

import contextlib
import logging
import time
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, Generic, TypeVarTuple

if TYPE_CHECKING:
    import asyncio

log = logging.getLogger(__name__)

Args = TypeVarTuple("Args")


class Signal(Generic[*Args]):
    """Listeners run at once, in order. One that raises is logged and harms no other."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[*Args], object]] = []

    def connect(self, listener: Callable[[*Args], object]) -> Callable[[], None]:
        """Returns the function that disconnects the listener."""
        self._listeners.append(listener)

        def disconnect() -> None:
            if listener in self._listeners:
                self._listeners.remove(listener)

        return disconnect

    def emit(self, *args: *Args) -> None:
        for listener in tuple(self._listeners):
            try:
                listener(*args)
            except Exception:
                log.exception("A listener failed")

    async def until(self, condition: Callable[[], object]) -> None:
        """Return once the condition holds, checking it now and at each emission."""
        import asyncio

        met = asyncio.Event()
        disconnect = self.connect(lambda *_: met.set() if condition() else None)
        try:
            if not condition():
                await met.wait()
        finally:
            disconnect()


async def until_next(*signals: Signal[()]) -> None:
    import asyncio

    emitted = asyncio.Event()
    with contextlib.ExitStack() as connections:
        for signal in signals:
            connections.callback(signal.connect(emitted.set))
        await emitted.wait()


class Throttle:
    """Calls at once, and then at most once in each interval. The last request is never lost."""

    def __init__(self, interval: float, call: Callable[[], object]) -> None:
        self._interval, self._call = interval, call
        self._resting = self._wanted = False

    def request(self) -> None:
        import asyncio

        if self._resting:
            self._wanted = True
            return
        self._resting, self._wanted = True, False
        asyncio.get_running_loop().call_later(self._interval, self._wake)
        self._call()

    def _wake(self) -> None:
        self._resting = False
        if self._wanted:
            self.request()


class Timer:
    """One call that waits for its time. Starting again replaces it."""

    def __init__(self) -> None:
        self.pending: asyncio.TimerHandle | None = None

    def start(self, delay: float, call: Callable[[], object]) -> None:
        import asyncio

        self.cancel()
        self.pending = asyncio.get_running_loop().call_later(delay, self._ring, call)

    def cancel(self) -> None:
        if self.pending:
            self.pending.cancel()
            self.pending = None

    def _ring(self, call: Callable[[], object]) -> None:
        self.pending = None
        call()


def until_tick(interval: float) -> float:
    """The seconds to the next multiple of `interval`. Polls that keep to it share one waking of the loop."""
    return interval - time.monotonic() % interval


_running: set[asyncio.Task[Any]] = set()


def in_background(work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
    """Start a task that nobody awaits: asyncio would hold it weakly and report its failure late."""
    import asyncio

    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_finished)
    return task


def _finished(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        log.error("A background task failed", exc_info=error)
