"""The widget that shows a pane.

Textual's compositor costs milliseconds a frame, so changed rows are written straight to the terminal
whenever nothing lies over the pane. Textual is always served the rows last painted, so the two ways
never disagree about what is on screen.
"""

import asyncio
from collections.abc import Callable
from functools import partial

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from zenith_tui.signals import Timer
from zenith_tui.terminal.copy_mode import CopyMode
from zenith_tui.terminal.inputs import Input, Key, Paste
from zenith_tui.terminal.render import row_ansi
from zenith_tui.terminal.rows import EMPTY, Row
from zenith_tui.terminal.screen import Frame
from zenith_tui.terminal.viewport import Viewport
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.painter import Painter
from zenith_tui.ui.panes.pacing import Pacer
from zenith_tui.ui.panes.pointer import OpenText, Pointer
from zenith_tui.ui.panes.row_strip import RowStrip
from zenith_tui.ui.tasks import attempt, follow
from zenith_tui.ui.widgets.caption import Caption
from zenith_tui.wording import counted
from zenith_tui.workspace.conversations.pane_history import put_conversation_above
from zenith_tui.workspace.panes.pane import Pane

FRAME_PATIENCE = 1.0
"""Seconds that a program may take over one synchronized frame."""
COPIED_TIME = 1.5


class PaneView(Widget):
    DEFAULT_CSS = "PaneView { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(
        self,
        pane: Pane,
        painter: Painter,
        runner: ActionRunner,
        is_focused: Callable[[], bool],
        open_text: OpenText,
    ) -> None:
        super().__init__()
        self._painter, self._runner, self._is_focused = painter, runner, is_focused
        self.pane = pane
        self.viewport = Viewport(pane.terminal)
        self.copy_mode = CopyMode(self.viewport)
        self.pointer = Pointer(self, partial(runner.run, "pane_menu"), open_text)
        self._pacer = Pacer(self._paint, is_focused)
        self._shown: Frame | None = None
        """None while the pane cannot be seen, and so is not kept up to date."""
        self._shown_in = Region()
        self._placed_at = -1
        """The layout in which it was last found there."""
        self._is_hidden = False
        self._strips: dict[Row, Strip] = {}
        self._typed_ahead: list[Key | Paste] = []
        """Copy mode's input while it waits for the scrollback to load."""
        self._note = self._copied_note = ""
        self._frame_timer, self._copied_timer = Timer(), Timer()

    def on_mount(self) -> None:
        follow(self, self.pane.drawn, self.show)

    def on_unmount(self) -> None:
        self._typed_ahead.clear()
        self._pacer.timer.cancel()
        self.pointer.timer.cancel()
        self._frame_timer.cancel()

    @property
    def is_copying(self) -> bool:
        return self.copy_mode.active

    @property
    def cursor(self) -> tuple[int, int, int] | None:
        """Its cell on the screen, and its shape."""
        if self._shown is None or self._shown.cursor is None or not (self.is_copying or self.pane.running):
            return None
        (x, y), (left, top, width, height) = self._shown.cursor, self._shown_in
        shape = 0 if self.is_copying else self.pane.terminal.cursor_shape
        return (left + x, top + y, shape) if x < width and y < height else None

    # Input

    def take(self, event: Key | Paste) -> None:
        if isinstance(event, Key) and event.released and not self.viewport.live:
            return
        if self.pane.state == "exited" and not self.is_copying and event == Key("enter"):
            self._runner.run("restart_pane")
            return
        if not self.is_copying:
            self.send(event)
            if not self.viewport.live:
                self.viewport.to_bottom()
                self.show()
            return
        if self._typed_ahead and isinstance(event, Key) and event.name in ("escape", "ctrl+c"):
            self._typed_ahead.clear()
            self.copy_mode.leave()
        elif self._typed_ahead:
            self._typed_ahead.append(event)
        elif isinstance(event, Paste):
            self.copy_mode.paste(event.text)
        elif self.copy_mode.reaches_far(event) and self.viewport.snapshot.load_more():
            self._typed_ahead = [event]
            attempt(self.app, self._load_scrollback)
        else:
            self.copy(self.copy_mode.press(event))
        self.show()

    def enter_copy_mode(self) -> None:
        """A full-screen agent has no scrollback, so its conversation is put there. Keys wait for that."""
        self.copy_mode.enter()
        if self.pane.conversation and self.pane.terminal.alternate:
            self._typed_ahead = [Paste("")]
            attempt(self.app, self._load_conversation)

    async def _load_conversation(self) -> None:
        waiting, snapshot = self._typed_ahead, self.viewport.snapshot
        try:
            await put_conversation_above(snapshot, self.pane)
        finally:
            self._take_waiting(waiting)

    async def _load_scrollback(self) -> None:
        """In steps, so that the other panes and the server go on."""
        waiting = self._typed_ahead
        while waiting and self.viewport.snapshot.load_more():  # noqa: ASYNC110
            await asyncio.sleep(0)
        self._take_waiting(waiting)

    def _take_waiting(self, waiting: list[Key | Paste]) -> None:
        if waiting:
            self._typed_ahead = []
            for event in waiting:
                self.take(event)

    def send(self, event: Input) -> None:
        """Give the program an input."""
        self.pane.enter(event)
        self._pacer.expect_echo()

    def copy(self, text: str) -> None:
        if text.strip():
            self.app.copy_to_clipboard(text)
            self._copied_note = f"copied {counted(len(text), 'character')}"
            self._copied_timer.start(COPIED_TIME, self._forget_copy)

    def _forget_copy(self) -> None:
        self._copied_note = ""
        self.show()

    # Painting

    def show(self) -> None:
        """The viewport has changed."""
        if not self._is_hidden:
            self._pacer.request()

    def set_hidden(self, is_hidden: bool) -> None:
        """In another tab, or behind a zoom, its output costs no painting at all."""
        if is_hidden != self._is_hidden:
            self._is_hidden, self._shown = is_hidden, None
            if not is_hidden and self.is_mounted:
                self._limit_held_frame()
                self._update_note()
                self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        region = self.region
        if self._shown is None or region != self._shown_in:
            self._shown, self._shown_in = self._frame(region), region
            self._strips.clear()
        known, terminal = self._strips, self.pane.terminal
        self._strips = {
            row: known.get(row) or RowStrip(terminal, row, region.width, region.x)
            for row in set(self._shown.rows)
        }
        rows = self._shown.rows[crop.y : crop.bottom]
        return [self._strips[row].crop(crop.x, crop.right) for row in rows]

    def _frame(self, region: Region) -> Frame:
        rows, cursor = frame = self.viewport.frame()
        if len(rows) == region.height:
            return frame
        return Frame(rows[: region.height] + [EMPTY] * (region.height - len(rows)), cursor)

    def _paint(self) -> None:
        if self.parent is None or self._is_hidden:
            return
        self._paint_changed_rows()
        self._limit_held_frame()
        self._update_note()

    def _has_moved(self) -> bool:
        """Asking Textual where a widget is takes long, so an echo does not unless the layout may differ."""
        if self._placed_at != self._painter.layout_version:
            if self.region != self._shown_in:
                return True
            self._placed_at = self._painter.layout_version
        return False

    def _paint_changed_rows(self) -> None:
        painter, before, region = self._painter, self._shown, self._shown_in
        if before is None or not painter.is_watched or self._has_moved():
            self._shown = None
            if painter.is_watched and self.region:
                self.refresh()
            return
        now = self._shown = self._frame(region)
        changed = [y for y, row in enumerate(now.rows) if row != before.rows[y]]
        if changed and painter.is_overlaid:
            self.refresh(*(Region(0, y, region.width, 1) for y in changed))
        elif changed or self._is_focused():
            terminal, (left, top, width, _) = self.pane.terminal, region
            rows = [
                f"\x1b[{top + y + 1};{left + 1}H{row_ansi(terminal, now.rows[y], width, left)}"
                for y in changed
            ]
            painter.paint("".join(rows))

    def _limit_held_frame(self) -> None:
        if (held := self.pane.terminal.held_frame) and not self._frame_timer.pending:
            self._frame_timer.start(FRAME_PATIENCE, partial(self._give_up_on, held))

    def _give_up_on(self, held: Frame) -> None:
        if self.pane.terminal.held_frame is held:
            self.pane.terminal.end_synchronized()
        self.show()

    def _update_note(self) -> None:
        if (note := self._copied_note or self._position_note()) != self._note:
            self._note = note
            self.post_message(Caption(note))

    def _position_note(self) -> str:
        if self.viewport.live:
            return ""
        back = f"↑{self.viewport.lines_back:,}" if self.viewport.lines_back else ""
        if not self.is_copying:
            return back
        if self._typed_ahead:
            return "reading history… · Esc leave"
        if search := self.copy_mode.search:
            sign = "?" if self.copy_mode.backwards else "/"
            return sign + search.query + ("" if search.found else " (not found)")
        keys = "y copy · Esc unselect" if self.viewport.selection else "v select · ? find · q leave"
        return f"copy mode {back}".rstrip() + f" · {keys}"
