"""The mouse in a pane: the program's if it asked for it, and otherwise ours to scroll, select and open."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from zenith_tui.signals import Timer
from zenith_tui.terminal.encoder import WHEEL_LINES
from zenith_tui.terminal.inputs import ALT, CTRL, LEFT, RIGHT, SHIFT, WHEEL_DOWN, WHEEL_UP, Mouse
from zenith_tui.terminal.viewport import Unit
from zenith_tui.ui.panes.clicked_text import ClickedText, text_at

if TYPE_CHECKING:
    from zenith_tui.ui.panes.pane_view import PaneView

OpenText = Callable[[ClickedText, bool], object]
"""Its second argument is whether the click was deliberate: with Ctrl or Alt."""

MULTI_CLICK = 0.35
"""Seconds. A copied selection stays lit this long, and a click waits this long before it opens a note."""
EDGE_SCROLL_INTERVAL = 0.04
_UNITS: tuple[Unit, ...] = ("cell", "word", "line")


class Pointer:
    def __init__(self, view: "PaneView", show_menu: Callable[[], None], open_text: OpenText) -> None:
        self._view, self._viewport, self._pane = view, view.viewport, view.pane
        self._show_menu, self._open = show_menu, open_text
        self._press: Mouse | None = None
        """Where the left button went down, while the drag is ours."""
        self._last_click = (-1, -1, 0.0)
        self._clicks = 0
        self.timer = Timer()

    def take(self, mouse: Mouse) -> None:
        terminal = self._pane.terminal
        is_click = mouse.action == "press" and mouse.button == LEFT
        if self._press and not is_click and not mouse.is_wheel:
            self._drag(self._press, mouse)
        elif self._is_for_program(mouse) and not (is_click and self._is_opening(mouse)):
            self._press = None
            x, y = min(mouse.x, terminal.cols - 1), min(mouse.y, terminal.rows - 1)
            self._view.send(replace(mouse, x=x, y=y))
        elif is_click:
            self._begin(mouse)
        elif mouse.button in (WHEEL_UP, WHEEL_DOWN):
            self._viewport.scroll(-WHEEL_LINES if mouse.button == WHEEL_UP else WHEEL_LINES)
            self._view.show()
        elif mouse.action == "press" and mouse.button == RIGHT:
            self._show_menu()

    def _is_for_program(self, mouse: Mouse) -> bool:
        terminal = self._pane.terminal
        wanted = terminal.wants_mouse or (mouse.is_wheel and terminal.alternate)
        return wanted and self._viewport.live and self._pane.running and not mouse.modifiers & SHIFT

    def _is_opening(self, mouse: Mouse) -> bool:
        return bool(mouse.modifiers & (CTRL | ALT))

    def _begin(self, mouse: Mouse) -> None:
        self.timer.cancel()
        x, y, then = self._last_click
        again = (x, y) == (mouse.x, mouse.y) and time.monotonic() - then < MULTI_CLICK
        self._clicks = self._clicks % len(_UNITS) + 1 if again else 1
        self._last_click, self._press = (mouse.x, mouse.y, time.monotonic()), mouse
        if self._clicks > 1:
            self._viewport.select(mouse.x, mouse.y, _UNITS[self._clicks - 1])
        elif self._view.is_copying:
            self._viewport.place_caret(mouse.x, mouse.y)
        else:
            self._viewport.clear_selection()
        self._view.show()

    def _drag(self, press: Mouse, mouse: Mouse) -> None:
        viewport = self._viewport
        self.timer.cancel()
        if viewport.selection is None and (mouse.x, mouse.y) != (press.x, press.y):
            viewport.select(press.x, press.y, "block" if press.modifiers & ALT else "cell")
        if mouse.action == "move" and mouse.button == LEFT:
            self._extend(mouse)
            return
        self._press = None
        if viewport.selection:
            if mouse.action == "release":
                viewport.extend_selection(mouse.x, mouse.y)
            self._view.copy(viewport.selected_text())
            self.timer.start(MULTI_CLICK, self._unselect)
        elif not self._view.is_copying:
            reference = text_at(viewport, press.x, press.y)
            deliberate = self._is_opening(press)
            self.timer.start(0 if deliberate else MULTI_CLICK, partial(self._open, reference, deliberate))
        self._view.show()

    def _extend(self, mouse: Mouse) -> None:
        """Past the top or bottom, it goes on scrolling for as long as the pointer stays there."""
        viewport = self._viewport
        if viewport.selection is None:
            return
        if beyond := min(mouse.y, 0) or max(mouse.y - viewport.terminal.rows + 1, 0):
            before = viewport.top
            viewport.scroll(beyond)
            if viewport.top != before:
                self.timer.start(EDGE_SCROLL_INTERVAL, partial(self._extend, mouse))
        viewport.extend_selection(mouse.x, mouse.y)
        self._view.show()

    def _unselect(self) -> None:
        self._viewport.clear_selection()
        self._view.show()
