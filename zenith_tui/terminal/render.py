"""Rows as output for the outer terminal. It is built from cells and styles alone: nothing is relayed."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Literal

from zenith_tui.terminal import rows
from zenith_tui.terminal.cell_styles import Style
from zenith_tui.terminal.glyphs import FILLER
from zenith_tui.terminal.palette import XTERM, nearest_of_256, nearest_of_sixteen
from zenith_tui.terminal.rows import Row
from zenith_tui.terminal.terminal import Terminal

ColorDepth = Literal["none", "16", "256", "true"]

_MOST_SELECTORS = 2048
_END_LINK = "\x1b]8;;\x1b\\"
_RUN = re.compile(r"((.)(?>\2*))", re.DOTALL)
_AGREED = (
    r"\x00-\xac\xae-\u058a\u2010-\u2027\u2190-\u22ff\u2500-\u259f"
    r"\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60"
)
"""Alphabets, punctuation, box drawing and CJK: the characters on whose width all terminals agree."""
_DISPUTED_CELL = re.compile(f"([^{_AGREED}]{FILLER}?)")
_SGR = re.compile(r"\x1b\[([0-9;:]+)m")
_COLOR = re.compile(
    r"(?<![^;])(?:([345]8)[;:](?:5[;:](\d+)|2[;:]+(\d+)[;:](\d+)[;:](\d+))|(?:[349]|10)[0-7](?![^;]))"
)


def row_runs(terminal: Terminal, row: Row, width: int) -> Iterator[tuple[str, int, Style]]:
    """The text, width and style of each run of like cells. The widths add up to `width`."""
    cells, marks, _ = rows.cut(row, width)
    cells = cells.ljust(width)
    for run in _RUN.finditer(marks.ljust(width)):
        start, end = run.span()
        yield terminal.clusters.text(cells[start:end]), end - start, terminal.styles[run[2]]


def row_ansi(terminal: Terminal, row: Row, width: int, left: int = 0) -> str:
    """Draws exactly `width` cells, with the cursor at the first of them, in column `left` counted from 0."""
    cells, marks, _ = rows.cut(row, width)
    cells = cells.ljust(width)
    selectors = terminal.styles.selectors
    is_disputed = not cells.isascii() and _DISPUTED_CELL.search(cells)
    parts, end = [], 0
    for run, mark in _RUN.findall(marks.ljust(width)):
        start, end = end, end + len(run)
        selector = selectors.get(mark) or _selector(terminal, mark)
        parts.append(selector)
        parts.append(_pinned(terminal, cells[start:end], left + start) if is_disputed else cells[start:end])
        if selector[-1] != "m":
            parts.append(_END_LINK)
    parts.append("\x1b[0m")
    return "".join(parts).replace(FILLER, "")


def _selector(terminal: Terminal, mark: str) -> str:
    style = foreground, background, underline_color, flags, link = terminal.styles[mark]
    if foreground and not (underline_color or flags or link):  # As in every cell of a picture.
        selector = f"\x1b[0;{foreground};{background}m" if background else f"\x1b[0;{foreground}m"
    else:
        selector = f"\x1b[{style.parameters}m" + (link and f"\x1b]8;{link}\x1b\\")
    if len(terminal.styles.selectors) >= _MOST_SELECTORS:
        terminal.styles.selectors.clear()
    terminal.styles.selectors[mark] = selector
    return selector


def _pinned(terminal: Terminal, cells: str, left: int) -> str:
    """With the cursor set after each disputed cell, so that a terminal that disagrees shifts nothing else."""
    parts = _DISPUTED_CELL.split(cells)
    for index, part in enumerate(parts):
        left += len(part)
        if index % 2:
            erase = "\x1b[2X" if len(part) == 2 else ""
            parts[index] = f"{erase}{terminal.clusters.text(part)}\x1b[{left + 1}G"
    return "".join(parts)


def reduce_colors(ansi: str, depth: ColorDepth) -> str:
    """Output for a terminal with fewer colours."""
    if depth == "true":
        return ansi
    return _SGR.sub(lambda found: _reduce_sgr(found[1], depth), ansi)


@lru_cache(maxsize=2048)
def _reduce_sgr(parameters: str, depth: ColorDepth) -> str:
    return f"\x1b[{_COLOR.sub(partial(_reduce_color, depth), parameters)}m"


def _reduce_color(depth: ColorDepth, found: re.Match[str]) -> str:
    layer, index, red, green, blue = found.groups()
    if depth == "none" or (layer == "58" and depth == "16"):
        return "59" if layer == "58" else "49" if found[0][0] in "41" else "39"
    if not layer or (index and depth == "256"):
        return found[0]
    color = XTERM[int(index) % 256] if index else (int(red) % 256, int(green) % 256, int(blue) % 256)
    if depth == "256":
        return (":" if layer == "58" else ";").join((layer, "5", str(nearest_of_256(color))))
    number = int(index) if index and int(index) < 16 else nearest_of_sixteen(color)
    return str(int(layer) - 8 + number % 8 + (60 if number > 7 else 0))
