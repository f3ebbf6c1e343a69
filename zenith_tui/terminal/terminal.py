"""One pane's terminal: feed it what the program writes, then read its rows, replies and events."""

from collections import deque
from collections.abc import Set
from itertools import chain
from typing import TypeVar
from weakref import WeakSet

from zenith_tui.terminal import modes
from zenith_tui.terminal.backlog import Backlog, undrawn_page
from zenith_tui.terminal.cell_styles import Style, Styles
from zenith_tui.terminal.events import Event
from zenith_tui.terminal.glyphs import Clusters, EmojiWidths
from zenith_tui.terminal.interpreter import Interpreter
from zenith_tui.terminal.redraws import Redraws
from zenith_tui.terminal.reporter import Reporter
from zenith_tui.terminal.rows import Row
from zenith_tui.terminal.screen import Frame, Screen
from zenith_tui.terminal.scrollback import Scrollback
from zenith_tui.terminal.tokenizer import Assembler

Item = TypeVar("Item")

FEWEST_COLUMNS = 2
"""A wide character must fit."""
TEXT_PAGE_LINES = 50
_SLICE = 1 << 16


class Terminal:
    def __init__(
        self, cols: int, rows: int, scrollback: int = 10_000, clusters: Clusters | None = None
    ) -> None:
        cols, rows = max(cols, FEWEST_COLUMNS), max(rows, 1)
        self.styles, self.clusters = Styles(), clusters or Clusters()
        self._screen = Screen(cols, rows, Scrollback(scrollback, cols), self.styles, self.clusters)
        self._reporter = Reporter(self._screen)
        self._interpreter = Interpreter(self._screen, self._reporter)
        self._redraws = Redraws(self._screen, Backlog(self._screen, self._interpreter))
        self._assembler = Assembler()
        self._copies: WeakSet[Scrollback] = WeakSet()

    def feed(self, data: bytes) -> None:
        """Afterwards, write `take_replies()` to the program and act on `take_events()`."""
        for start in range(0, len(data), _SLICE):
            self._redraws.feed(self._assembler.feed(data[start : start + _SLICE]))
            if self.styles.crowded:
                self._sweep_styles()

    def take_replies(self) -> bytes:
        return "".join(_emptied(self._reporter.replies)).encode()

    def take_titles(self) -> list[str]:
        """Those set since the last call, however briefly."""
        return _emptied(self._reporter.new_titles)

    def take_events(self) -> list[Event]:
        return _emptied(self._reporter.events)

    def resize(self, cols: int, rows: int) -> None:
        cols, rows = max(cols, FEWEST_COLUMNS), max(rows, 1)
        if (cols, rows) != (self.cols, self.rows):
            self.screen.resize(rows, cols)
            self._interpreter.forget()

    def set_colors(self, colors: dict[str, str]) -> None:
        """The outer terminal's colours by OSC slot (`10`, `11`, `4;N`). May leave a reply to take."""
        self._reporter.set_colors(colors)

    def set_emoji_widths(self, widths: EmojiWidths) -> None:
        self.screen.emoji_widths = widths

    def end_synchronized(self) -> None:
        """For a program that began a frame and did not end it in time."""
        self.screen.end_frame()

    @property
    def screen(self) -> Screen:
        """The screen, with all output drawn."""
        self._redraws.settle()
        return self._screen

    def copy_lines(self) -> Scrollback:
        """Scrollback and screen as they are now. The alternate screen has no scrollback."""
        screen = self.screen
        scrollback = Scrollback(0, self.cols) if screen.alternate else screen.scrollback
        copy = scrollback.followed_by(screen.frame().rows)
        self._copies.add(copy)
        return copy

    def with_text_above(self, copy: Scrollback, text: str) -> Scrollback:
        """A copy of the alternate screen, with plain text as its scrollback. It is drawn when reached."""
        lines, width = text.split("\n"), copy.width
        above = Scrollback(8 * len(text) + 1, width)  # a tab may take that many rows
        for start in range(0, len(lines), TEXT_PAGE_LINES):
            page = "".join(f"{line}\r\n" for line in lines[start : start + TEXT_PAGE_LINES])
            above.add_page(undrawn_page(page, Style(), width, self._screen))
        copy.reach(copy.limit)
        self._copies.add(joined := above.followed_by(copy.rows))
        return joined

    def text(self, scrollback: int = 0) -> list[str]:
        """A line for each row of the screen, after up to `scrollback` rows from above it."""
        screen = self.screen
        count = screen.scrollback.reach(scrollback)
        older = screen.scrollback.rows[-count:] if count > 0 else []
        return [self.row_text(row) for row in older + screen.rows]

    def row_text(self, row: Row) -> str:
        return self.clusters.text(row[0]).rstrip(" ")

    @property
    def cursor(self) -> tuple[int, int]:
        cursor = self.screen.cursor
        return min(cursor.x, self.cols - 1), cursor.y

    @property
    def cols(self) -> int:
        return self._screen.columns

    @property
    def rows(self) -> int:
        return self._screen.lines

    @property
    def title(self) -> str:
        return self._reporter.title

    @property
    def modes(self) -> Set[int]:
        return self.screen.mode

    @property
    def alternate(self) -> bool:
        return self._screen.alternate

    @property
    def synchronized(self) -> bool:
        """The program is in the middle of a frame, which should not be shown yet."""
        return modes.SYNCHRONIZED in self.screen.mode

    @property
    def held_frame(self) -> Frame | None:
        return self.screen.held_frame

    @property
    def wants_mouse(self) -> bool:
        return not modes.MOUSE_TRACKING.isdisjoint(self._screen.mode)

    @property
    def cursor_shape(self) -> int:
        """DECSCUSR's number; 0 is the user's own."""
        return self._screen.cursor_shape

    @property
    def keyboard_flags(self) -> int:
        return self._screen.keyboard_stack[-1]

    @property
    def modify_other_keys(self) -> int:
        return self._screen.modify_other_keys

    def _sweep_styles(self) -> None:
        screen = self._screen
        shown = [row[1] for row in screen.rows + screen.hidden_rows + screen.frame().rows]
        pens = [screen.pen, *(saved.pen for saved in screen.saved)]
        held = [*self._copies, screen.scrollback]
        self.styles.sweep(shown + pens, chain.from_iterable(lines.marks() for lines in held))
        self._interpreter.forget()


def _emptied(queue: deque[Item]) -> list[Item]:
    items = list(queue)
    queue.clear()
    return items
