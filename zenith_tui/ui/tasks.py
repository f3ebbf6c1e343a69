"""How the interface listens to the workspace, and runs what the user asked for."""

import asyncio
import contextvars
import inspect
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVarTuple, cast

from textual.app import App
from textual.widget import Widget

from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal, in_background
from zenith_tui.ui.textual_internals import EmbeddedApp, as_active

log = logging.getLogger(__name__)

Args = TypeVarTuple("Args")


def follow(owner: Widget, signal: Signal[*Args], listener: Callable[[*Args], object]) -> None:
    """Listen for as long as the owner is mounted."""
    app = cast(EmbeddedApp, owner.app)
    with as_active(app):
        context = contextvars.copy_context()

    def forward(*arguments: *Args) -> None:
        if app.is_showing(owner):
            context.copy().run(listener, *arguments)

    disconnect = signal.connect(forward)
    owner.task.add_done_callback(lambda _: disconnect())


def attempt(app: App[Any], work: Callable[[], object]) -> asyncio.Task[None]:
    """Start something that the user asked for, which may be a coroutine, and tell them if it fails."""
    with as_active(app):
        return in_background(_reporting(app, work))


async def _reporting(app: App[Any], work: Callable[[], object]) -> None:
    try:
        if inspect.isawaitable(outcome := work()):
            await outcome
    except (ZenithError, OSError) as error:
        app.notify(str(error), severity="error")
    except Exception as error:
        log.exception("An action failed")
        app.notify(f"That failed: {error!r}. The log has more.", severity="error")


def start_work(owner: Widget, work: Callable[[], Awaitable[None]], *, replaces: bool = False) -> None:
    """It ends with its owner. With `replaces`, it also ends when the same work is started again."""
    function = work.func if isinstance(work, partial) else work
    owner.run_worker(cast(Any, work), group=function.__name__, exclusive=replaces)


class Reload:
    """Runs one load at a time, while its owner is mounted. Any number of requests meanwhile make one more."""

    def __init__(self, owner: Widget, load: Callable[[], Awaitable[None]]) -> None:
        self._owner, self._load = owner, load
        self._is_wanted = self._is_running = False

    def request(self) -> None:
        self._is_wanted = True
        if not self._is_running:
            self._is_running = True
            start_work(self._owner, self._run)

    async def _run(self) -> None:
        try:
            while self._is_wanted:
                self._is_wanted = False
                await _reporting(self._owner.app, self._load)
        finally:
            self._is_running = False
