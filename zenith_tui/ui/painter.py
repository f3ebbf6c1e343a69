"""Sends frames to the display, from Textual or straight from a pane, and places the hardware cursor."""

from collections.abc import Callable

from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.textual_internals import EmbeddedApp
from zenith_tui.ui.widgets.dialogs import has_dialog

BEGIN_FRAME, END_FRAME = "\x1b[?2026h\x1b[?25l", "\x1b[?2026l"


class Painter:
    def __init__(
        self, app: EmbeddedApp, runner: ActionRunner, cursor: Callable[[], tuple[int, int, int] | None]
    ) -> None:
        """`cursor` gives the cell of the screen where the user types into a pane, and the cursor's shape."""
        self._app, self._display, self._runner, self._cursor = app, app.terminals, runner, cursor
        self._cursor_shape = 0
        app.drew.connect(self.paint)

    @property
    def is_watched(self) -> bool:
        return bool(self._display.viewers)

    @property
    def is_overlaid(self) -> bool:
        """Something may lie over the panes, so they must be painted through Textual."""
        return has_dialog(self._app) or self._runner.armed or self._app.has_toasts

    @property
    def layout_version(self) -> int:
        return self._app.repaints

    def paint(self, frame: str) -> None:
        """Show a frame in one piece, and leave the hardware cursor where the user types."""
        if not self.is_watched or self._app.screen.outer_size != self._display.size:
            return  # a frame laid out for another size would leave scraps, and a new one follows
        cursor = ""
        if not self._runner.armed and (place := self._cursor()):
            x, y, shape = place
            cursor = f"\x1b[{y + 1};{x + 1}H\x1b[?25h"
            if shape != self._cursor_shape:
                self._cursor_shape = shape
                cursor += f"\x1b[{shape} q"
        self._display.show(f"{BEGIN_FRAME}{frame}{cursor}{END_FRAME}")

    def start_over(self) -> None:
        """A terminal has attached, changed its size or missed frames."""
        self._cursor_shape = -1
        self._app.driver.announce_size()
        self._app.screen.refresh(layout=True)
