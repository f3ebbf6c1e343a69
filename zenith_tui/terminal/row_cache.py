"""A row that is redrawn just as another was a moment ago is looked up, not drawn.

The agents scroll by redrawing every row. As a line of text moves up the screen, the same output thus meets
the same old row once in each frame, only at another height.
"""

import re
from collections.abc import Callable, Iterator

from pyte.modes import DECAWM, DECOM

from zenith_tui.terminal import modes
from zenith_tui.terminal.rows import EMPTY, Row
from zenith_tui.terminal.screen import Screen
from zenith_tui.terminal.tokenizer import unfinished_at

SHORTEST = 256
"""Less than this, such as the echo of a key, is no redraw."""
MOST_ROWS = 512
LONGEST_REDRAW = 2048
TRIAL = 1 << 13
"""Looking in vain costs half of what finding saves. A loss of this many characters ends it for a while."""
SHORTEST_REST, LONGEST_REST = 1 << 15, 1 << 19

_TEXT = r"[^\x00-\x1f]*+"
_ALONG = rf"\[[0-9;:]*+[mGKC]|\]8;{_TEXT}\x07|\(B"
"""After ESC: what stays in the row, and changes nothing else but the pen."""
# The line's number is taken out of the key, so only a move may begin with it.
_BY_LINE = (
    r"\x1b\[(?P<line>[0-9]{1,4}+);(?:1H(?P<erases>\x1b\[2K)|[0-9]{1,4}+H)"
    rf"{_TEXT}(?>(?:\x1b(?:\[(?P=line);[0-9]++H|(?!\[(?P=line);)(?:{_ALONG})){_TEXT})*)"
)
_DOWN = r"\r(?:\x1b\[[0-9]{1,4}+C|)\x1b\[(?P<down>[1-9][0-9]{0,3}+)B"
_REDRAW = re.compile(rf"({_BY_LINE}|{_DOWN}[^\r]*+)")
"""After a move down it takes all up to the next CR, which is far quicker than to check it. That is left
until it is not found."""
_STAYS_DOWN = re.compile(rf"{_DOWN}{_TEXT}(?>(?:\x1b(?:{_ALONG}){_TEXT})*)")
_PARTS = _REDRAW.groups + 1
"""Of a split, for each redraw: its groups, and the other output after it."""


class RowCache:
    def __init__(self, screen: Screen, draw: Callable[[str], None]) -> None:
        self._screen, self._draw = screen, draw
        self._results: dict[tuple[str, str, Row], tuple[Row, int, str, bool]] = {}
        """From a redraw, the pen and the old row, to the new row and the screen's state after it."""
        self._setting: object = None
        self._cut_short = ""
        """Other output that ends inside a sequence, to which the CR of the next redraw may belong."""
        self._credit = TRIAL
        self._rest, self._rest_left = SHORTEST_REST, 0

    def clear(self) -> None:
        self._results.clear()

    def run(self, text: str) -> str:
        """Returns a redraw at the end, which has not been run, since the next read may go on with it."""
        # A program that sends line feeds lets the terminal scroll, and so draws no row twice.
        if self._rest_left > 0 or len(text) <= SHORTEST or "\n" in text:
            self._rest_left -= len(text)
            self._draw(text)
            return ""
        parts, unfinished = _REDRAW.split(text), ""
        if not parts[-1] and _is_one_row(parts[-_PARTS]):
            unfinished, parts[-_PARTS:] = parts[-_PARTS], []
        found = self._run_rows(iter(parts))
        if self._cut_short:
            ending, self._cut_short, unfinished = self._cut_short + unfinished, "", ""
            self._draw(ending)
        self._credit += found - (len(text) - found) // 2
        if self._credit > 4 * TRIAL:
            self._credit, self._rest = 4 * TRIAL, SHORTEST_REST
        elif self._credit < 0:
            self._credit, self._rest_left = TRIAL, self._rest
            self._rest = min(4 * self._rest, LONGEST_REST)
            self.clear()
        return unfinished

    def _run_rows(self, parts: Iterator[str]) -> int:
        """Returns how many characters did not have to be drawn."""
        screen, known, found = self._screen, self._results.get, 0
        applies = self._run_other(next(parts))
        for redraw, line, erases, down, other in zip(parts, parts, parts, parts, parts, strict=True):
            cursor = screen.cursor
            y = int(line) - 1 if line else cursor.y + int(down)
            if not (applies and 0 <= y <= screen.bottom):
                applies = self._run_other(redraw + other)
                continue
            at_any_height = redraw.replace(f"\x1b[{line};", "\n") if line else redraw
            key = at_any_height, screen.pen, EMPTY if erases else screen.rows[y]
            if result := known(key):
                screen.rows[y], cursor.x, screen.pen, screen.after_text = result
                cursor.y = y
                found += len(redraw)
            elif _is_one_row(redraw):
                wraps = screen.wrap_count
                self._draw(redraw)
                if screen.wrap_count == wraps:
                    if len(self._results) >= MOST_ROWS:
                        self.clear()
                    self._results[key] = screen.rows[y], cursor.x, screen.pen, screen.after_text
            else:
                other = redraw + other
            if other:
                applies = self._run_other(other)
        return found

    def _run_other(self, text: str) -> bool:
        """Returns whether results apply afterwards."""
        screen = self._screen
        text, self._cut_short = self._cut_short + text, ""
        if unfinished_at(text) < len(text):
            self._cut_short = text
            return False
        self._draw(text)
        setting = DECAWM in screen.mode, modes.GRAPHEME_CLUSTERS in screen.mode, screen.emoji_widths
        if setting != self._setting:
            self._setting = setting
            self.clear()
        return screen.draws_simply and not (screen.sides or screen.charsets[0] or DECOM in screen.mode)


def _is_one_row(redraw: str) -> bool:
    return len(redraw) <= LONGEST_REDRAW and (redraw[0] != "\r" or bool(_STAYS_DOWN.fullmatch(redraw)))
