"""Finding text that we sent in a program's input, on its screen.

Programs wrap and frame their input as they like, so rows are compared without spaces and borders.
Backslashes go too: Enter after one turns it into a line break.
"""

import re
from typing import NamedTuple

from pyte.modes import DECTCEM

from zenith_tui.terminal.terminal import Terminal

RECOGNISED = 16
DISTINCTIVE = 8
"""A shorter text may stand on a screen by chance, as a menu's digit does."""
WRAPPED_ROWS = 3

_LAYOUT = re.compile(r"[\s\\\x00-\x1f\x7f\u200b-\u200f\u2500-\u259f\ufe0f]+")
_MARKS = re.compile(r"\W+")
_FOLDED = re.compile(r"\[(?:paste|image)[^][]*\]", re.IGNORECASE)
"""What the CLIs show for a long paste or a picture's path, such as `[Pasted text #1 +31 lines]`."""


class _InputView(NamedTuple):
    rows: list[str]
    line: str
    """The cursor's row, up to the cursor."""
    behind: str
    """The same, after the rows from which it may have wrapped."""
    column: int


class SentText:
    def __init__(self, text: str, terminal: Terminal, *, strict: bool) -> None:
        """Make it before the text is sent. Unless `strict`, a shell may draw its prompt meanwhile."""
        last_line = text.rstrip()[-1000:].replace("\r", "\n").rpartition("\n")[2]
        self._tail = _bare(last_line).lstrip("!")[-RECOGNISED:] or _bare(text[-1000:])[-RECOGNISED:]
        self._is_short = len(_bare(text[:1000])) < DISTINCTIVE
        self._words = _words(text[:1000])
        self._terminal, self._strict = terminal, strict
        self._before = _look(terminal)
        self._painted_at: tuple[int, str, int] | None = None

    @property
    def can_show(self) -> bool:
        return bool(self._tail)

    def has_arrived(self) -> bool:
        now = _look(self._terminal)
        if self._is_at_cursor(now):
            return True
        if DECTCEM not in self._terminal.modes and self._is_on_screen(now):
            self._painted_at = self._place(now)
            return True
        return False

    def is_in_input(self) -> bool:
        """After Enter: the text still stands there, or what a completion has made of it."""
        now, prompt = _look(self._terminal), self._before.line
        has_grown = bool(prompt) and now.line.startswith(prompt) and now.line != prompt
        return (now.column > 0 and has_grown) or self.is_unsent()

    def is_unsent(self) -> bool:
        """It stands at the cursor or, where that is hidden, just where it arrived."""
        now = _look(self._terminal)
        has_stayed = self._painted_at is not None and self._painted_at == self._place(now)
        return has_stayed or (now.column > 0 and self._is_at_cursor(now))

    def _place(self, look: _InputView) -> tuple[int, str, int] | None:
        """The last row that shows it, and how many follow: once submitted, it moves or gets an answer."""
        for y, row in reversed([*enumerate(look.rows)]):
            is_ours = self._tail in row and (not self._is_short or _words(row) == self._words)
            if is_ours or _FOLDED.search(row):
                return y, row, sum(map(bool, look.rows[y:]))
        return None

    def _is_at_cursor(self, now: _InputView) -> bool:
        if (now.behind, now.column) == (self._before.behind, self._before.column):
            return False
        if any(now.behind.endswith(fold) for fold in _FOLDED.findall(now.behind)):
            return True
        if self._is_short and self._strict:
            grown = _words(self._before.line) + self._words
            if _words(now.line) not in (grown, self._words) and not _words(now.behind).endswith(grown or " "):
                return False
        return now.behind.endswith(self._tail)

    def _is_on_screen(self, now: _InputView) -> bool:
        """For a program that paints a cursor of its own."""

        def count(look: _InputView) -> int:
            whole = "".join(look.rows)
            if self._is_short:
                return sum(self._tail in row and _words(row) == self._words for row in look.rows)
            return whole.count(self._tail) + len(_FOLDED.findall(whole))

        return count(now) > count(self._before)


def _look(terminal: Terminal) -> _InputView:
    screen = terminal.screen
    rows = [_bare(row) for row in terminal.text()]
    x, y = screen.cursor.x, screen.cursor.y
    line = _bare(terminal.clusters.text(screen.rows[y][0][:x]))
    return _InputView(rows, line, "".join(rows[max(y - WRAPPED_ROWS, 0) : y]) + line, x)


def _bare(text: str) -> str:
    return _LAYOUT.sub("", text)


def _words(text: str) -> str:
    return _MARKS.sub("", text)
