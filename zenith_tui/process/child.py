"""What every back end offers a pane."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Protocol, Self, TypeVar

from zenith_tui.process.command import ResolvedCommand
from zenith_tui.signals import Signal

OnOutput = Callable[[bytes], None]
OnExit = Callable[[int], None]
"""Given the exit status, which is minus the signal's number if a signal ended the program."""
InputMode = Literal["keys", "lines", "hidden lines"]
"""Raw, or canonical with or without echo."""


class NoTerminal(Exception):
    """The system cannot give this back end a terminal; another back end may still work."""


@dataclass(frozen=True)
class SpawnRequest:
    command: ResolvedCommand
    cols: int
    rows: int
    on_output: OnOutput
    on_exit: OnExit

    def silenced(self) -> Self:
        return replace(self, on_output=lambda _: None, on_exit=lambda _: None)


class Tty(Protocol):
    """The kernel's side of a running program's terminal."""

    stopped: Signal[()]
    """A signal has stopped the program."""

    @property
    def input_mode(self) -> InputMode: ...

    @property
    def job(self) -> int | None:
        """The process group to which the program, a shell, has given the terminal."""

    def read_more(self) -> bytes:
        """Output that is ready, which then bypasses `on_output`. It never blocks."""

    def has_stopped_child(self) -> bool: ...

    def continue_program(self) -> None: ...


class Child(Protocol):
    """A running program. Use it from the event loop that spawned it; the callbacks run there too."""

    pid: int
    backend: str
    lacks: str | None
    """What this back end cannot do, in a sentence for the user."""
    tty: Tty | None

    @property
    def unsent(self) -> int:
        """About how many bytes of input the program has yet to take."""

    def write(self, data: bytes) -> None:
        """Queue input. It never blocks, and is dropped once the program has ended."""

    def resize(self, cols: int, rows: int) -> None: ...

    def pause(self) -> None:
        """Stop reading output, which in time blocks the program."""

    def resume(self) -> None: ...

    async def close(self) -> None:
        """End the program and all that it started. No callback follows. Call it after an exit too."""


Handle = TypeVar("Handle")
Started = TypeVar("Started", bound=Child)


async def start_in_thread(make: Callable[[], Handle], wrap: Callable[[Handle], Started]) -> Started:
    """A thread cannot be cancelled, so a cancelled start waits for its program and then ends it."""
    making = asyncio.ensure_future(asyncio.to_thread(make))
    try:
        return wrap(await asyncio.shield(making))
    except asyncio.CancelledError:
        await wrap(await making).close()
        raise


def call_from_thread(loop: asyncio.AbstractEventLoop, callback: Callable[..., None], *args: object) -> None:
    with contextlib.suppress(RuntimeError):  # the loop has closed
        loop.call_soon_threadsafe(callback, *args)
