"""What a pane shows: the live screen, or a snapshot of it and its scrollback while the user reads or selects.

Output goes on into the terminal behind a snapshot, so nothing that a program does can move the view.
"""

from typing import Literal, NamedTuple

from zenith_tui.terminal import modes, rows
from zenith_tui.terminal.cell_styles import REVERSE, UNDERLINE_SHIFT, Style
from zenith_tui.terminal.glyphs import FILLER
from zenith_tui.terminal.rows import Row
from zenith_tui.terminal.screen import Frame
from zenith_tui.terminal.snapshot import Point, Snapshot
from zenith_tui.terminal.terminal import Terminal

Unit = Literal["cell", "word", "line", "block"]

SELECTED = Style(flags=REVERSE)
MATCHED = Style("30", "43", flags=1 << UNDERLINE_SHIFT)


class Selection(NamedTuple):
    anchor: Point
    head: Point
    unit: Unit = "cell"

    def corners(self, snapshot: Snapshot) -> tuple[Point, Point]:
        """The first and last cells selected."""
        start, end = sorted((self.anchor, self.head))
        if self.unit == "word":
            return snapshot.word_at(start)[0], snapshot.word_at(end)[1]
        if self.unit == "line":
            first, last = snapshot.line_at(start.line).first, snapshot.line_at(end.line).last
            return Point(first, 0), Point(last, snapshot.width - 1)
        if self.unit == "block":
            return Point(start.line, min(start.x, end.x)), Point(end.line, max(start.x, end.x))
        return start, end


class Viewport:
    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        self.selection: Selection | None = None
        self.caret: Point | None = None
        """Copy mode's cursor."""
        self._highlighted = ""
        self._snapshot: Snapshot | None = None
        self._top = 0

    @property
    def live(self) -> bool:
        return self._snapshot is None

    @property
    def lines_back(self) -> int:
        return 0 if self.live else max(-self.top - self.terminal.rows, 0)

    @property
    def snapshot(self) -> Snapshot:
        """Stills the view, if it is live."""
        if self._snapshot is None:
            self._snapshot, self._top = Snapshot(self.terminal), -self.terminal.rows
        elif self._snapshot.width != self.terminal.cols:
            top, caret = Point(self._top, 0), self.caret
            top, *moved = self._snapshot.rewrap(self.terminal.cols, [top, caret] if caret else [top])
            self._top, self.caret, self.selection = top.line, moved[0] if moved else None, None
        return self._snapshot

    @property
    def top(self) -> int:
        """The snapshot's line in the first row."""
        return self.snapshot.clamp(min(self._top, -self.terminal.rows))

    def frame(self) -> Frame:
        """Every row in view, and the cursor. A row equals its earlier self only if it looks the same."""
        frame = self.terminal.screen.frame() if self.live else self._snapshot_frame()
        if modes.REVERSE_VIDEO in self.terminal.modes:
            return Frame([self._reversed(row) for row in frame.rows], frame.cursor)
        return frame

    def _reversed(self, row: Row) -> Row:
        styles, cols = self.terminal.styles, self.terminal.cols
        marks = row[1].ljust(cols)
        opposites = {
            ord(mark): styles.mark(styles[mark]._replace(flags=styles[mark].flags ^ REVERSE))
            for mark in set(marks)
        }
        return row[0].ljust(cols), marks.translate(opposites), row[2]

    def _snapshot_frame(self) -> Frame:
        snapshot, top = self.snapshot, self.top
        shown = [snapshot.row(line) for line in range(top, top + self.terminal.rows)]
        if self._highlighted:
            for start, end in snapshot.matches(self._highlighted, top, top + len(shown) - 1):
                self._restyle(shown, start, end, MATCHED)
        if self.selection:
            self._restyle(shown, *self.selection.corners(snapshot), SELECTED, self.selection.unit == "block")
        caret = self.caret
        return Frame(
            shown, (caret.x, caret.line - top) if caret and 0 <= caret.line - top < len(shown) else None
        )

    def scroll(self, lines: int) -> None:
        """Negative is back in time. At the bottom, with nothing selected, the view is live again."""
        self._top = self.top + lines
        self._top = self.top  # as far as there are lines
        if self.caret:
            line = min(max(self.caret.line, self._top), self._top + self.terminal.rows - 1)
            self.caret = Point(self.snapshot.clamp(line), self.caret.x)
        self._resume_if_idle()

    def reveal(self, line: int, centered: bool = False) -> None:
        """Scroll to a line, if it is out of view."""
        top, height = self.top, self.terminal.rows
        if not top <= line < top + height:
            self._top = line - height // 2 if centered else min(max(top, line - height + 1), line)

    def to_bottom(self) -> None:
        self._snapshot = self.selection = self.caret = None
        self._highlighted = ""

    def point(self, x: int, y: int) -> Point:
        """The place in the snapshot of a cell in view, or the nearest to it."""
        line = self.top + min(max(y, 0), self.terminal.rows - 1)
        return Point(self.snapshot.clamp(line), min(max(x, 0), self.terminal.cols - 1))

    def select(self, x: int, y: int, unit: Unit = "cell") -> None:
        self.selection = Selection(self.point(x, y), self.point(x, y), unit)

    def extend_selection(self, x: int, y: int) -> None:
        point = self.point(x, y)
        if self.selection:
            self.selection = self.selection._replace(head=point)

    def place_caret(self, x: int, y: int) -> None:
        self.selection, self.caret = None, self.point(x, y)

    def move_caret(self, point: Point) -> None:
        """The view and the selection follow it."""
        self.caret = point
        self.reveal(point.line)
        if self.selection:
            self.selection = self.selection._replace(head=point)

    def toggle_selection(self, start: Point, unit: Unit) -> None:
        """Begin one, or else change its unit, or end it if that is its unit already."""
        if self.selection is None:
            self.selection = Selection(start, start, unit)
        else:
            self.selection = None if self.selection.unit == unit else self.selection._replace(unit=unit)

    def swap_ends(self) -> None:
        if selection := self.selection:
            self.selection = Selection(selection.head, selection.anchor, selection.unit)

    def highlight(self, query: str) -> None:
        self._highlighted = query

    def clear_selection(self) -> None:
        self.selection = None
        self._resume_if_idle()

    def selected_text(self) -> str:
        if self.live:
            return ""
        snapshot = self.snapshot  # at a new width, this drops the selection
        if self.selection is None:
            return ""
        extract = snapshot.block_text if self.selection.unit == "block" else snapshot.text
        return extract(*self.selection.corners(snapshot))

    def _resume_if_idle(self) -> None:
        if not (self.lines_back or self.selection or self.caret):
            self.to_bottom()

    def _restyle(self, shown: list[Row], start: Point, end: Point, style: Style, block: bool = False) -> None:
        top, mark = self.top, self.terminal.styles.mark(style)
        for line in range(max(start.line, top), min(end.line + 1, top + len(shown))):
            row = shown[line - top]
            cells = row[0].ljust(self.terminal.cols)
            first = start.x if block or line == start.line else 0
            stop = end.x + 1 if block or line == end.line else len(cells)
            first -= cells[first : first + 1] == FILLER
            stop += cells[stop : stop + 1] == FILLER
            shown[line - top] = rows.overwritten(row, first, cells[first:stop], mark * len(cells[first:stop]))
