"""Keeps input in order, so that fast typing lands where a slow typist's would.

Actions and widgets answer a key a moment later, and may move the focus. What follows that key, as
it does in one read over ssh, is held until they have.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.widget import Widget

from zenith_tui.signals import in_background
from zenith_tui.terminal.inputs import Input, Key, Paste

PATIENCE = 2.0
"""For an action or a widget that waits on something slow. Nothing else depends on the clock."""
RETRY = 0.02
LAPS = 3
"""One for the key, one for the message that its widget posts, and one for the screen that opens then."""


class InputQueue:
    def __init__(self, app: App[Any]) -> None:
        self.last_typed = 0.0
        self._app = app
        self._route: Callable[[Input], None] | None = None
        self._held: deque[Input] = deque()
        self._hold: asyncio.Task[None] | None = None
        self._actions: dict[asyncio.Task[None], int] = {}
        """Those that input waits for, each with the number of screens at its start."""

    def open(self, route: Callable[[Input], None]) -> None:
        """Until now, all input was held."""
        self._route = route
        self._release()

    def receive(self, event: Input) -> None:
        if isinstance(event, Key | Paste):
            self.last_typed = time.monotonic()
        self._held.append(event)
        self._release()

    def put_back(self, event: Input) -> None:
        self._held.appendleft(event)
        self.hold_for(in_background(asyncio.sleep(RETRY)))

    def hold_for(self, action: asyncio.Task[None]) -> None:
        """Until it has finished, except while it shows a dialog."""
        self._actions[action] = len(self._app.screen_stack)
        action.add_done_callback(lambda _: self._actions.pop(action, None))
        self.hold_for_widgets()

    def hold_for_widgets(self) -> None:
        if self._hold:
            self._hold.cancel()
        self._hold = in_background(self._wait())

    def screen_changed(self) -> None:
        """The dialog that input was held for may have opened."""
        if self._hold:
            self.hold_for_widgets()

    async def _wait(self) -> None:
        try:
            async with asyncio.timeout(PATIENCE):
                while True:
                    if busy := self._busy_actions():
                        await asyncio.wait(busy)
                    for _ in range(LAPS):
                        await self._lap()
                    if not self._busy_actions():
                        break
        except TimeoutError:
            self._actions.clear()
        self._hold = None
        self._release()

    def _busy_actions(self) -> list[asyncio.Task[None]]:
        screens = len(self._app.screen_stack)
        return [action for action, at_start in self._actions.items() if screens <= at_start]

    async def _lap(self) -> None:
        """Go the way of a key, from the app to the focused widget and back, behind all that is under way."""
        await _caught_up(self._app)
        for screen in self._app.screen_stack[-1:]:
            for node in (screen.focused or screen).ancestors_with_self:
                await _caught_up(node)

    def _release(self) -> None:
        while self._route and self._held and not self._hold and self._app.screen_stack:
            self._route(self._held.popleft())


async def _caught_up(node: DOMNode) -> None:
    """Return once it has handled the messages that it has now, or has closed."""
    reached: asyncio.Future[None] = asyncio.Future()
    if node.call_later(reached.set_result, None):
        closed = [node.task] if isinstance(node, Widget) else []
        await asyncio.wait([reached, *closed], return_when=asyncio.FIRST_COMPLETED)
