"""When a pane is painted: an echo at once, and a stream no more often than is useful or affordable."""

import time
from collections.abc import Callable

from zenith_tui.signals import Timer

FOCUSED_INTERVAL = 1 / 60
BACKGROUND_INTERVAL = 1 / 24
LONGEST_INTERVAL = 0.25
PAINT_SHARE = 0.08
"""Of the time, the most that one pane may spend on being painted."""
PAUSE = 0.002
PAUSED_INTERVAL = 1 / 120
PAUSED_SHARE = 0.3
"""Once output pauses, the focused pane has a picture worth seeing, and so gets it sooner."""
ECHO_PAINTS = 3
"""A program may answer a key in several writes."""


class Pacer:
    def __init__(self, paint: Callable[[], None], is_focused: Callable[[], bool]) -> None:
        self._paint, self._is_focused = paint, is_focused
        self.timer = Timer()
        self._due = self._due_if_paused = 0.0
        self._has_paused = False
        self._free_paints = 0

    def expect_echo(self) -> None:
        self._free_paints = ECHO_PAINTS
        self._due = min(self._due, time.monotonic() + FOCUSED_INTERVAL)

    def request(self) -> None:
        """Paint now if it is time, and otherwise when it is."""
        self._has_paused = False
        if self._free_paints:
            self._free_paints -= 1
            self._paint()
            self._rest(0)
        elif not self.timer.pending:
            self._paint_if_due()

    def _rest(self, cost: float) -> None:
        self.timer.cancel()
        now, is_focused = time.monotonic(), self._is_focused()
        affordable = min(cost / PAINT_SHARE, LONGEST_INTERVAL)
        self._due = self._due_if_paused = now + max(
            affordable, FOCUSED_INTERVAL if is_focused else BACKGROUND_INTERVAL
        )
        if is_focused:
            self._due_if_paused = now + max(cost / PAUSED_SHARE, PAUSED_INTERVAL)

    def _paint_if_due(self) -> None:
        now = time.monotonic()
        if now >= self._due or (self._has_paused and now >= self._due_if_paused):
            started = time.thread_time()
            self._paint()
            self._rest(time.thread_time() - started)
        else:
            look_again = min(max(self._due_if_paused, now + PAUSE), self._due)
            self.timer.start(look_again - now, self._paint_if_due)
            self._has_paused = True  # until a request says otherwise
