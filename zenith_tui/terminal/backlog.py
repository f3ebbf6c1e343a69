"""Lines that would scroll away before anyone sees them are not drawn.

Logs, listings and builds write line after line and never leave the line they are on. Such output
waits here until somebody looks at the screen or other output follows. Then only the last screenful
is drawn; the rest enters scrollback as text, and is drawn if the user ever scrolls back to it.
"""

import re

from pyte.modes import DECAWM, LNM

from zenith_tui.terminal import modes
from zenith_tui.terminal.cell_styles import Style, parse_sgr
from zenith_tui.terminal.grid import SKIPPED
from zenith_tui.terminal.interpreter import Interpreter
from zenith_tui.terminal.rows import Row
from zenith_tui.terminal.screen import Screen
from zenith_tui.terminal.scrollback import Scrollback, ScrollbackPage

SHORTEST = 256
"""Less than this, such as the echo of a key, is quicker to draw than to examine."""
BATCH = 1 << 16
"""Characters that gather before what has scrolled away is moved to scrollback."""
LONGEST = 1 << 19
"""If the last screenful is longer than this, it is drawn after all."""
PAGE_CHARACTERS = 1 << 14
COMPRESS_ABOVE = 600
"""Bytes a line. Only output with a colour for every cell gets there."""

_LEAVES_THE_LINE = re.compile(r"\x1b(?!\[[0-9;:]{0,256}+[mKGCX]|\(B)")
_SGR = re.compile(r"\x1b\[[0-9;:]*+m")
_RESETS = ("\x1b[0m", "\x1b[m", "\x1b[0;", "\x1b[00m")


class Backlog:
    def __init__(self, screen: Screen, interpreter: Interpreter) -> None:
        self._screen, self._interpreter = screen, interpreter
        self._waiting: list[str] = []
        self._length = 0
        self._unfinished = ""
        """What the interpreter left of the last read."""

    def feed(self, text: str) -> None:
        text, self._unfinished = self._unfinished + text, ""
        may_wait = self._waiting or len(text) >= SHORTEST
        if (
            may_wait
            and not holds_more(text, _LEAVES_THE_LINE)
            and (self._waiting or self._screen_is_ordinary())
        ):
            self._waiting.append(text)
            self._length += len(text)
            if self._length > BATCH:
                rest = self._skip("".join(self._waiting))
                self._waiting, self._length = [rest], 0
                if len(rest) > LONGEST or rest.rfind("\r\n") < len(rest) - BATCH:
                    self.settle()
        else:
            self.settle()
            self._unfinished = self._interpreter.run_most(text)

    def settle(self) -> None:
        """Bring the screen up to date."""
        if self._waiting:
            text = "".join(self._waiting)
            self._waiting, self._length = [], 0
            self._interpreter.run(self._skip(text))
        elif self._unfinished:
            text, self._unfinished = self._unfinished, ""
            self._interpreter.run(text)

    def _screen_is_ordinary(self) -> bool:
        """Whether lines come out here as they would on a new screen."""
        screen = self._screen
        return (
            screen.draws_simply
            and not screen.sides
            and (screen.top, screen.bottom) == (0, screen.lines - 1)
            and DECAWM in screen.mode
            and screen.mode.isdisjoint((LNM, modes.REVERSE_WRAP, modes.GRAPHEME_CLUSTERS))
            and not any(screen.charsets)
            and screen.tabstops == set(range(8, screen.columns, 8))
        )

    def _skip(self, text: str) -> str:
        """Move all lines but the last screenful to scrollback, and return what is left to draw."""
        screen = self._screen
        end = len(text)
        for _ in range(screen.lines):
            end = max(text.rfind("\r\n", 0, end), 0)
        start = 0
        if screen.rows[0] is not SKIPPED:
            # Draw until the cursor is on a new row at the bottom, where nothing older shows through.
            for _ in range(screen.lines - screen.cursor.y):
                start = text.find("\r\n", start, end) + 2
                if start == 1:
                    return text
            self._interpreter.run(text[:start])
            if not screen.alternate:
                screen.scrollback.rows += screen.rows[:-1]
            screen.rows[:-1] = [SKIPPED] * (screen.lines - 1)
        elif end == 0:
            return text
        end += 2
        style = screen.styles[screen.pen]
        while start < end:
            stop = text.find("\r\n", min(start + PAGE_CHARACTERS, end - 2)) + 2
            lines = text[start:stop]
            if not screen.alternate:
                screen.scrollback.add_page(undrawn_page(lines, style, screen.columns, screen))
            style, start = _style_after(lines, style), stop
        screen.pen = screen.styles.mark(style)
        screen.rows[-1] = screen.blank_row()
        self._interpreter.run("\r")
        return text[end:]


def undrawn_page(lines: str, style: Style, width: int, screen: Screen) -> ScrollbackPage:
    """Whole lines of output, the first begun in `style`, to be drawn when somebody reaches them."""
    count, data = lines.count("\n"), lines.encode(errors="replace")
    if compressed := len(data) > count * COMPRESS_ABOVE:
        import zstandard  # Most hosts never get here, and are spared its memory.

        data = bytes(memoryview(zstandard.compress(data, 1)))  # Its own bytes keep room for the worst case.
    widths, styles, clusters = screen.emoji_widths, screen.styles, screen.clusters

    def draw() -> list[Row]:
        text = (zstandard.decompress(data) if compressed else data).decode()
        scrollback = Scrollback(2 * len(text), width)
        one_row = Screen(width, 1, scrollback, styles, clusters)
        one_row.emoji_widths, one_row.pen = widths, styles.mark(style)
        one_row.clear_row()
        Interpreter(one_row).run(text)
        return scrollback.rows

    return ScrollbackPage(width, count, size=len(data), draw=draw)


def holds_more(text: str, other_escape: re.Pattern[str]) -> bool:
    """Whether it has such an escape sequence, a bell or a change of charset, none of which may be skipped."""
    return "\x07" in text or "\x0e" in text or "\x0f" in text or bool(other_escape.search(text))


def last_uses(sequences: list[str]) -> list[str]:
    """For sequences that overwrite what they did before, the only uses that count."""
    return [*reversed(dict.fromkeys(reversed(sequences)))]


def styling(text: str) -> list[str]:
    """Few sequences that leave the pen as the whole text does."""
    if "\x1b" not in text:
        return []
    reset = 0
    for sequence in _RESETS:
        found = text.rfind(sequence, reset)
        reset = found if found >= 0 and _SGR.match(text, found) else reset
    return last_uses(_SGR.findall(text, reset))


def _style_after(text: str, style: Style) -> Style:
    for sequence in styling(text):
        style = parse_sgr(sequence[2:-1]).applied(style)
    return style
