"""How the interface listens to the workspace, and runs what the user asked for."""

import asyncio
import contextvars
import inspect
import logging
from collections.abc import Callable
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

    async def run() -> None:
        try:
            if inspect.isawaitable(outcome := work()):
                await outcome
        except (ZenithError, OSError) as error:
            app.notify(str(error), severity="error")
        except Exception as error:
            log.exception("An action failed")
            app.notify(f"That failed: {error!r}. The log has more.", severity="error")

    with as_active(app):
        return in_background(run())
