"""The rest of xterm's screen: erasing, margins, modes, charsets, the alternate screen and resizing.

It departs from xterm where a pane must: a program cannot change the size, and text is reflowed.
While left and right margins are set, `side_margins.py` takes over the events that they bear on.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from pyte import charsets
from pyte.modes import DECAWM, DECCOLM, DECOM, DECTCEM, IRM

from zenith_tui.terminal import modes, rows
from zenith_tui.terminal.cell_styles import PLAIN, PROTECTED
from zenith_tui.terminal.grid import Grid
from zenith_tui.terminal.resizing import cropped, refitted
from zenith_tui.terminal.rows import EMPTY, Row

# pyte's table is the Linux console's, which also replaces `+,-.0` and lacks the NL symbol.
_LINE_DRAWING = charsets.LAT1_MAP[:0x5F] + charsets.VT100_MAP[0x5F:0x7F].replace("░", "␤")
_CHARSETS = {"0": _LINE_DRAWING, "A": charsets.LAT1_MAP.replace("#", "£")}
_KEYBOARD_STACK = 16


class SavedCursor(NamedTuple):
    x: int = 0
    y: int = 0
    pen: str = PLAIN
    origin: bool = False
    charsets: tuple[str | None, ...] = (None,) * 4
    charset: int = 0


class Frame(NamedTuple):
    rows: list[Row]
    cursor: tuple[int, int] | None
    """None if it is hidden."""


class Screen(Grid):
    def reset(self) -> None:
        super().reset()
        self.held_frame: Frame | None = None
        """The last whole frame, while the program draws the next with synchronized output."""
        self.hidden_rows: list[Row] = [EMPTY] * self.lines
        """The main screen while the alternate one shows, and the other way round."""
        self.saved = [SavedCursor(), SavedCursor()]
        self._keyboard_stacks = ([0], [0])
        """Like `saved`: the main screen's, then the alternate one's."""
        self.modify_other_keys = 0
        self.cursor_shape = 0
        self._saved_modes: dict[int, bool] = {}
        self._use_charsets((None,) * 4, 0)

    def soft_reset(self) -> None:
        self.mode -= {IRM, DECOM, modes.APPLICATION_CURSOR, modes.REVERSE_WRAP}
        self.mode -= {modes.APPLICATION_KEYPAD, modes.SIDE_MARGINS}
        self.sides = None
        self.mode |= {DECAWM, DECTCEM}
        self.top, self.bottom, self.pen = 0, self.lines - 1, PLAIN
        self.saved[self.alternate] = SavedCursor()
        self._use_charsets((None,) * 4, 0)

    def frame(self) -> Frame:
        """What should be shown now."""
        x, y = self.cursor.x, self.cursor.y
        cursor = (x - (x == self.columns), y) if DECTCEM in self.mode else None
        return self.held_frame or tuple.__new__(Frame, (self.rows.copy(), cursor))  # Twice as quick.

    # Erasing and shifting

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        if how > 2:
            return
        cursor, columns = self.cursor, self.columns
        if cursor.x == columns:
            cursor.x -= 1
        start, end = 0 if how else cursor.x, cursor.x + 1 if how == 1 else columns
        if private:
            self._erase_unprotected(cursor.y, start, end)
        elif start == 0 and end == columns:
            self.clear_row()
        elif end == columns and self.pen == PLAIN:  # The usual case, without its three calls.
            cells, marks, _ = self.rows[cursor.y]
            self.rows[cursor.y] = rows.parted(cells, start)[:start], marks[:start], False
        else:
            self.rows[cursor.y] = rows.erased(self.rows[cursor.y], start, end, self.eraser, columns)

    def erase_in_display(self, how: int = 0, *args: Any, private: bool = False, **kwargs: Any) -> None:
        if how == 3 and not self.alternate:
            self.scrollback.clear()
        if how > 2:
            return
        start, end = ((self.cursor.y + 1, self.lines), (0, self.cursor.y), (0, self.lines))[how]
        self.erase_in_line(how, private)
        if private:
            for y in range(start, end):
                self._erase_unprotected(y, 0, self.columns)
        else:
            self.rows[start:end] = [self.blank_row()] * (end - start)

    def _erase_unprotected(self, y: int, start: int, end: int) -> None:
        marks = self.rows[y][1]
        kept = [x for x in range(start, min(end, len(marks))) if self.styles[marks[x]].flags & PROTECTED]
        for stop in (*kept, end):
            if start < stop:
                self.rows[y] = rows.erased(self.rows[y], start, stop, self.eraser, self.columns)
            start = stop + 1

    def erase_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        x, y = self.cursor.x, self.cursor.y
        self.rows[y] = rows.erased(self.rows[y], x, x + (count or 1), self.eraser, self.columns)

    def insert_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        self._shift(rows.opened, self.cursor.x, count, self.cursor.y, self.cursor.y)

    def delete_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        self._shift(rows.closed, self.cursor.x, count, self.cursor.y, self.cursor.y)

    def insert_columns(self, count: int = 0) -> None:
        self._shift_region(rows.opened, min(self.cursor.x, self.columns - 1), count)

    def delete_columns(self, count: int = 0) -> None:
        self._shift_region(rows.closed, min(self.cursor.x, self.columns - 1), count)

    def scroll_left(self, count: int = 0) -> None:
        self._shift_region(rows.closed, 0, count)

    def scroll_right(self, count: int = 0) -> None:
        self._shift_region(rows.opened, 0, count)

    def _shift_region(self, shift: Callable[..., Row], x: int, count: int) -> None:
        if self.top <= self.cursor.y <= self.bottom:
            self._shift(shift, x, count, self.top, self.bottom)

    def _shift(self, shift: Callable[..., Row], x: int, count: int | None, first: int, last: int) -> None:
        eraser = self.eraser
        for y in range(first, last + 1):
            self.rows[y] = shift(self.rows[y], x, count or 1, eraser, self.columns)

    def alignment_display(self) -> None:
        self.rows[:] = [("E" * self.columns, PLAIN * self.columns, False)] * self.lines
        self.mode.discard(DECOM)
        self.sides = None
        self.set_margins()

    # Margins, tabs and charsets

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        top, bottom = top or 1, bottom if bottom and bottom < self.lines else self.lines
        if top < bottom:
            self.top, self.bottom = top - 1, bottom - 1
            self.cursor.x, self.cursor.y = 0, self.top if DECOM in self.mode else 0

    def set_sides_or_save_cursor(self, left: int = 0, right: int = 0) -> None:
        """`CSI s` is DECSLRM only while the program has enabled that."""
        left, right = (left or 1) - 1, min(right or self.columns, self.columns)
        if modes.SIDE_MARGINS not in self.mode:
            self.save_cursor()
        elif left + 1 < right:
            self.sides = (left, right) if right - left < self.columns else None
            self.cursor_position(1, left + 1 if DECOM in self.mode else 1)

    def set_tab_stop(self) -> None:
        self.tabstops.add(min(self.cursor.x, self.columns - 1))

    def define_charset(self, code: str, mode: str) -> None:
        slot, charset, old = "()*+".index(mode), _CHARSETS.get(code), self.charsets
        if old[slot] is not charset:  # terminfo's reset of the style selects ASCII every time
            self._use_charsets((*old[:slot], charset, *old[slot + 1 :]), self.charset)

    def invoke_charset(self, number: int) -> None:
        self._use_charsets(self.charsets, number)

    def shift_in(self) -> None:
        self.invoke_charset(0)

    def shift_out(self) -> None:
        self.invoke_charset(1)

    def _use_charsets(self, designated: tuple[str | None, ...], active: int) -> None:
        self.charsets, self.charset, self.translation = designated, active, designated[active]
        self.draws_simply = not self.translation and IRM not in self.mode

    def save_cursor(self) -> None:
        self.saved[self.alternate] = SavedCursor(
            self.cursor.x, self.cursor.y, self.pen, DECOM in self.mode, self.charsets, self.charset
        )

    def restore_cursor(self) -> None:
        saved = self.saved[self.alternate]
        (self.mode.add if saved.origin else self.mode.discard)(DECOM)
        self.pen = saved.pen
        self._use_charsets(saved.charsets, saved.charset)
        self.cursor_position(max(saved.y - (self.top if saved.origin else 0), 0) + 1, saved.x + 1)
        if saved.x == self.columns == len(self.rows[self.cursor.y][0]):
            self.cursor.x = saved.x  # The wrap is still due, as long as the row is still full.

    # Modes

    def set_mode(self, *numbers: int, **kwargs: Any) -> None:
        for number in numbers:
            self.switch_mode(modes.numbered(number, kwargs.get("private", False)), True)

    def reset_mode(self, *numbers: int, **kwargs: Any) -> None:
        for number in numbers:
            self.switch_mode(modes.numbered(number, kwargs.get("private", False)), False)

    def save_modes(self, *numbers: int) -> None:
        for mode in modes.KNOWN.intersection(modes.numbered(number, True) for number in numbers):
            self._saved_modes[mode] = mode in self.mode

    def restore_modes(self, *numbers: int) -> None:
        for mode in (modes.numbered(number, True) for number in numbers):
            if mode in self._saved_modes:
                self.switch_mode(mode, self._saved_modes[mode])

    def begin_frame(self) -> None:
        self.held_frame = self.frame()
        self.mode.add(modes.SYNCHRONIZED)

    def end_frame(self) -> None:
        self.held_frame = None
        self.mode.discard(modes.SYNCHRONIZED)

    def show_cursor(self) -> None:
        self.mode.add(DECTCEM)

    def hide_cursor(self) -> None:
        self.mode.discard(DECTCEM)

    def switch_mode(self, mode: int, on: bool) -> None:
        if mode == modes.SYNCHRONIZED:
            (self.begin_frame if on else self.end_frame)()
        elif mode in modes.MOUSE_TRACKING:
            self.mode -= modes.MOUSE_TRACKING
        elif mode in modes.MOUSE_ENCODINGS and on:
            self.mode -= modes.MOUSE_ENCODINGS
        elif mode in modes.ALTERNATES:
            self._switch_screen(mode, on)
        if mode in modes.KNOWN:
            (self.mode.add if on else self.mode.discard)(mode)
        if mode == IRM:
            self.invoke_charset(self.charset)
        elif mode == DECOM:
            self.cursor_position(1, self.sides[0] + 1 if on and self.sides else 1)
        elif mode == modes.SIDE_MARGINS and not on:
            self.sides = None
        elif mode == modes.SAVE_CURSOR:
            (self.save_cursor if on else self.restore_cursor)()
        elif mode == DECCOLM and modes.ALLOW_132_COLUMNS in self.mode:
            self.sides = None
            self.set_margins()
            self.erase_in_display(2)

    def _switch_screen(self, mode: int, on: bool) -> None:
        self.mode -= modes.ALTERNATES
        if mode == modes.ALTERNATE and on:
            self.save_cursor()
        if mode == modes.CLEARING_ALTERNATE and self.alternate and not on:
            self.erase_in_display(2)
        if on != self.alternate:
            self.rows, self.hidden_rows, self.alternate = self.hidden_rows, self.rows, on
        if mode == modes.ALTERNATE and on:
            self.erase_in_display(2)
        elif mode == modes.ALTERNATE:
            self.restore_cursor()

    # Keyboard protocols

    @property
    def keyboard_stack(self) -> list[int]:
        return self._keyboard_stacks[self.alternate]

    def push_keyboard(self, flags: int = 0) -> None:
        self.keyboard_stack[:] = [*self.keyboard_stack[-_KEYBOARD_STACK:], flags & 31]

    def pop_keyboard(self, count: int = 0) -> None:
        self.keyboard_stack[:] = self.keyboard_stack[: -(count or 1)] or [0]

    def set_keyboard(self, flags: int = 0, how: int = 1) -> None:
        old = self.keyboard_stack[-1]
        self.keyboard_stack[-1] = {2: old | flags, 3: old & ~flags}.get(how, flags) & 31

    def set_key_modifier_option(self, option: int = 4, level: int = 0) -> None:
        if option == 4:
            self.modify_other_keys = min(level, 2)

    def set_cursor_shape(self, shape: int = 0) -> None:
        if shape <= 6:
            self.cursor_shape = shape

    # Resizing

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        lines, columns = lines or self.lines, columns or self.columns
        cursor, saved = self.cursor, self.saved[0]
        self.end_frame()
        self.sides = None
        if self.alternate:
            self.hidden_rows, x, y = refitted(
                self.scrollback, self.hidden_rows, saved.x, saved.y, lines, columns
            )
            self.saved[0] = saved._replace(x=x, y=y)
            first = max(cursor.y + 1 - lines, 0)
            self.rows = cropped(self.rows[first:], lines, columns)
            cursor.x, cursor.y = min(cursor.x, columns - 1), cursor.y - first
        else:
            self.rows, cursor.x, cursor.y = refitted(
                self.scrollback, self.rows, cursor.x, cursor.y, lines, columns
            )
            self.hidden_rows = cropped(self.hidden_rows, lines, columns)
        kept = {stop for stop in self.tabstops if stop < columns}
        self.tabstops = kept | {stop for stop in range(8, columns, 8) if stop >= self.columns}
        self.lines, self.columns, self.top, self.bottom = lines, columns, 0, lines - 1
