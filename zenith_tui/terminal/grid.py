"""The rows, the cursor and drawing: the part of the screen that every byte of output passes through.

This is `pyte.Screen` with its event names, modes, tab stops and charsets, but other storage, since
pyte builds an object for every cell. As in pyte, `cursor.x == columns` means that the last column
was just written and the next character wraps.
"""

import pyte
from pyte.modes import DECAWM, DECOM, IRM, LNM

from zenith_tui.terminal import modes, rows
from zenith_tui.terminal.cell_styles import PLAIN, Styles
from zenith_tui.terminal.glyphs import FILLER, JOINER, Clusters, EmojiWidths, alone, to_cells
from zenith_tui.terminal.rows import EMPTY, Row
from zenith_tui.terminal.scrollback import Scrollback

SKIPPED: Row = ("", " ", False)
"""Holds the place of a row that is already in scrollback, until output scrolls it away."""


class Grid(pyte.Screen):
    def __init__(
        self, columns: int, lines: int, scrollback: Scrollback, styles: Styles, clusters: Clusters
    ) -> None:
        self.scrollback, self.styles, self.clusters = scrollback, styles, clusters
        self.emoji_widths = EmojiWidths()
        self.wrap_count = 0
        self.after_text = False
        """The output so far ends with text, which REP may repeat."""
        super().__init__(columns, lines)
        self.mode = set(modes.DEFAULTS)

    def reset(self) -> None:
        self.top, self.bottom = 0, self.lines - 1
        super().reset()
        self.mode = set(modes.DEFAULTS)
        self.rows: list[Row] = [EMPTY] * self.lines
        self.sides: tuple[int, int] | None = None
        """The left margin's column and the one past the right margin, unless they are the screen's edges."""
        self.alternate = False
        self.pen = PLAIN
        self.translation: str | None = None
        """The active charset, unless it is ASCII."""
        self.draws_simply = True
        """Neither a charset nor insert mode is on."""

    @property
    def eraser(self) -> str:
        return self.styles.erasers[self.pen]

    def blank_row(self) -> Row:
        return EMPTY if self.pen == PLAIN else rows.blank(self.columns, self.styles.erasers[self.pen])

    def clear_row(self) -> None:
        self.rows[self.cursor.y] = EMPTY if self.pen == PLAIN else self.blank_row()

    # Drawing

    def draw(self, data: str) -> None:
        """`data` holds no control characters. The interpreter draws what is simple by itself."""
        cells, cursor = to_cells(data), self.cursor
        if JOINER not in cells:
            self._draw_cells(cells)
            return
        widths = EmojiWidths(True, True) if modes.GRAPHEME_CLUSTERS in self.mode else self.emoji_widths
        if cells[0] == JOINER and self._join(cells[1], widths):
            self._draw_clusters(cells[2:], widths)
        elif cursor.x + len(cells) > self.columns or not self.draws_simply:
            self._draw_clusters(cells, widths)
        elif cells := self.clusters.joined(cells, widths):
            self.rows[cursor.y] = rows.overwritten(
                self.rows[cursor.y], cursor.x, cells, self.pen * len(cells)
            )
            cursor.x += len(cells)

    def draw_in_colors(self, cells: str, marks: str) -> None:
        """Narrow cells, each with its own mark. The pen is left at the last."""
        cursor, start = self.cursor, 0
        while start < len(cells):
            if cursor.x < self.columns and self.draws_simply:
                end = min(start + self.columns - cursor.x, len(cells))
                row = self.rows[cursor.y]
                self.rows[cursor.y] = rows.overwritten(row, cursor.x, cells[start:end], marks[start:end])
                cursor.x += end - start
            else:
                self.pen, end = marks[start], start + 1
                self._draw_cells(cells[start])
            start = end
        self.pen = marks[-1]

    def _draw_cells(self, cells: str) -> None:
        cursor, columns = self.cursor, self.columns
        if self.translation:
            cells = cells.translate(self.translation)
        start = 0
        while start < len(cells):
            needed = 2 if cells[start + 1 : start + 2] == FILLER else 1
            if cursor.x + needed > columns:
                if DECAWM in self.mode:
                    self._wrap()
                elif needed == 2:
                    start += 2
                    continue
                else:
                    cursor.x = columns - 1
            end = start + columns - cursor.x
            piece = cells[start : end - (cells[end : end + 1] == FILLER)]
            row = self.rows[cursor.y]
            if IRM in self.mode:
                row = rows.opened(row, cursor.x, len(piece), PLAIN, columns)
            self.rows[cursor.y] = rows.overwritten(row, cursor.x, piece, self.pen * len(piece))
            cursor.x += len(piece)
            start += len(piece)

    def _wrap(self) -> None:
        x, y = self.cursor.x, self.cursor.y
        cells, marks, _ = rows.cut(self.rows[y], x)
        self.rows[y] = cells.ljust(x), marks.ljust(x), True
        self.wrap_count += 1
        self.new_line()

    def _draw_clusters(self, cells: str, widths: EmojiWidths) -> None:
        first, *runs = cells.split(JOINER)
        self._draw_cells(first)
        for run in runs:
            self._draw_cells(run[1:] if self._join(run[0], widths) else alone(run[0]) + run[1:])

    def _join(self, character: str, widths: EmojiWidths) -> bool:
        """Add the character to the cluster before the cursor, if it belongs there."""
        end, y = self.cursor.x, self.cursor.y
        cells, marks, wraps = self.rows[y]
        if not 0 < end <= len(cells):
            return False
        x = end - 1 - (cells[end - 1] == FILLER)
        old = cells[x : x + 2] if cells[x + 1 : x + 2] == FILLER else cells[x]
        grown = self.clusters.grown(old, character, widths)
        if len(grown) == len(old):
            self.rows[y] = cells[:x] + grown + cells[x + len(old) :], marks, wraps
        elif grown:
            self.cursor.x = x
            self._draw_cells(grown)
        return bool(grown)

    def repeat(self, count: int = 0) -> None:
        """REP: draw the character before the cursor again."""
        end, cells = self.cursor.x, self.rows[self.cursor.y][0]
        if 0 < end <= len(cells):
            last = cells[end - 1 - (cells[end - 1] == FILLER) : end]
            # Whole rows beyond a screenful would only scroll away.
            self._draw_cells(last * min(count or 1, self.columns * self.lines + count % self.columns))

    # Scrolling

    def index(self) -> None:
        cursor = self.cursor
        if cursor.x == self.columns:
            cursor.x -= 1
        if cursor.y == self.bottom:
            gone = self.rows.pop(self.top)
            self.rows.insert(self.bottom, EMPTY if self.pen == PLAIN else self.blank_row())
            if self.top == 0 and not self.alternate and gone is not SKIPPED:
                self.scrollback.rows.append(gone)
        elif cursor.y < self.lines - 1:
            cursor.y += 1

    def new_line(self) -> None:
        self.cursor.x = 0
        self.index()

    def linefeed(self) -> None:
        if LNM in self.mode:
            self.cursor.x = 0
        self.index()

    def reverse_index(self) -> None:
        self.ensure_hbounds()
        if self.cursor.y == self.top:
            self.scroll_down()
        elif self.cursor.y > 0:
            self.cursor.y -= 1

    def scroll_up(self, count: int = 0) -> None:
        gone = self._delete_rows(self.top, count or 1)
        if self.top == 0 and not self.alternate:
            self.scrollback.rows += gone

    def scroll_down(self, count: int = 0) -> None:
        self._insert_rows(self.top, count or 1)

    def insert_lines(self, count: int | None = None) -> None:
        if self.top <= self.cursor.y <= self.bottom:
            self._insert_rows(self.cursor.y, count or 1)
            self.cursor.x = 0

    def delete_lines(self, count: int | None = None) -> None:
        if self.top <= self.cursor.y <= self.bottom:
            self._delete_rows(self.cursor.y, count or 1)
            self.cursor.x = 0

    def _insert_rows(self, y: int, count: int) -> None:
        end = self.bottom + 1
        count = min(count, end - y)
        self.rows[y:end] = [self.blank_row()] * count + self.rows[y : end - count]

    def _delete_rows(self, y: int, count: int) -> list[Row]:
        end = self.bottom + 1
        gone = self.rows[y : min(y + count, end)]
        self.rows[y:end] = self.rows[y + len(gone) : end] + [self.blank_row()] * len(gone)
        return gone

    # Moving the cursor. These compare instead of calling min and max, which would double their cost.

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        x, y, last = column - 1 if column else 0, line - 1 if line else 0, self.lines - 1
        if self.top or self.bottom != last:
            y, last = (y + self.top, self.bottom) if DECOM in self.mode else (y, last)
        self.cursor.x = x if x < self.columns else self.columns - 1
        self.cursor.y = y if y < last else last

    def cursor_to_column(self, column: int | None = None) -> None:
        x = column - 1 if column else 0
        self.cursor.x = x if x < self.columns else self.columns - 1

    def cursor_to_line(self, line: int | None = None) -> None:
        self.cursor_position(line, self.cursor.x + 1)

    def cursor_forward(self, count: int | None = None) -> None:
        x = self.cursor.x + (count or 1)
        self.cursor.x = x if x < self.columns else self.columns - 1

    def cursor_up(self, count: int | None = None) -> None:
        cursor = self.cursor
        y, first = cursor.y - (count or 1), self.top if cursor.y >= self.top else 0
        cursor.y = y if y > first else first
        if cursor.x == self.columns:
            cursor.x -= 1

    def cursor_down(self, count: int | None = None) -> None:
        cursor = self.cursor
        y, last = cursor.y + (count or 1), self.bottom if cursor.y <= self.bottom else self.lines - 1
        cursor.y = y if y < last else last
        if cursor.x == self.columns:
            cursor.x -= 1

    def cursor_back(self, count: int | None = None) -> None:
        cursor, columns = self.cursor, self.columns
        if modes.REVERSE_WRAP in self.mode and DECAWM in self.mode:
            place = cursor.y * columns + cursor.x - (count or 1)
            cursor.y, cursor.x = divmod(place % (self.lines * columns), columns)
        else:
            cursor.x = max(min(cursor.x, columns - 1) - (count or 1), 0)

    def line_position_forward(self, count: int = 0) -> None:
        """VPR, which unlike CUD passes the bottom margin."""
        self.cursor_to_line(self.cursor.y + 1 + (count or 1) - (self.top if DECOM in self.mode else 0))

    def tab(self, count: int = 0) -> None:
        if self.cursor.x < self.columns:
            ahead = sorted(stop for stop in self.tabstops if self.cursor.x < stop < self.columns)
            self.cursor.x = ahead[(count or 1) - 1] if (count or 1) <= len(ahead) else self.columns - 1

    def back_tab(self, count: int = 0) -> None:
        if self.cursor.x < self.columns:  # In xterm no tab, either way, calls off a wrap.
            behind = sorted(stop for stop in self.tabstops if stop < self.cursor.x)
            self.cursor.x = behind[-(count or 1)] if (count or 1) <= len(behind) else 0
