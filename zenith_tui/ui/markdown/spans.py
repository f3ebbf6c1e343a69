"""Styled text that remembers where it came from, and its wrapping into rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from zenith_tui.errors import printable
from zenith_tui.ui.markdown.styles import PLAIN

DECORATION = -1
"""The offset of text that is not in the source, such as a bullet."""
TAB_CELLS = 4


class Clickable(NamedTuple):
    """Something that can be followed or pressed. A note's target is as written between `[[` and `|`.

    A file's is its path. Kind `base` is a control of a base. Within a `LivePart`, `offset` is the part's id.
    """

    kind: Literal["note", "file", "url", "tag", "search", "task", "base"]
    target: str
    offset: int
    place: int = 0
    """Tells equal links apart within a part. In an embedded note, it is the offset there."""
    source: str = ""
    """The note that it is written in, if not the open one."""


class Span(NamedTuple):
    text: str
    style: Style = PLAIN
    offset: int = DECORATION
    link: Clickable | None = None

    def cut(self, start: int, end: int | None = None) -> "Span":
        offset = self.offset if self.offset == DECORATION else self.offset + start
        return Span(self.text[start:end], self.style, offset, self.link)


class Row:
    """One line on screen."""

    __slots__ = ("offset", "spans")

    def __init__(self, spans: Sequence[Span], fallback: int) -> None:
        """`fallback` is where in the source a row of nothing but decoration stands."""
        self.spans = spans
        self.offset = next((span.offset for span in spans if span.offset != DECORATION), fallback)

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    def strip(self) -> Strip:
        return Strip([Segment(span.text, span.style) for span in self.spans])

    def link_at(self, x: int) -> Clickable | None:
        for span in self.spans:
            if 0 <= x < (cells := cell_len(span.text)):
                return span.link
            x -= cells
        return None

    def offset_at(self, x: int) -> int:
        """The place in the source of the character in this column, or the nearest to it."""
        offset = self.offset
        for span in self.spans:
            cells = cell_len(span.text)
            if span.offset != DECORATION:
                offset = span.offset + (len(span.text) if x >= cells else _fitting(span.text, x))
            if x < cells:
                break
            x -= cells
        return offset

    def column_of(self, offset: int) -> int:
        x = 0
        for span in self.spans:
            if span.offset != DECORATION and offset < span.offset + len(span.text):
                return x + cell_len(span.text[: max(offset - span.offset, 0)])
            x += cell_len(span.text)
        return x

    def styled(self, start: int, end: int, style: Style) -> "Row":
        """With a style laid over a range of the source."""
        if start == end or end <= self.offset:
            return self
        spans: list[Span] = []
        for span in self.spans:
            left, right = max(start - span.offset, 0), min(end - span.offset, len(span.text))
            if span.offset == DECORATION or left >= right:
                spans.append(span)
            else:
                inside = span.cut(left, right)._replace(style=span.style + style)
                spans += [part for part in (span.cut(0, left), inside, span.cut(right)) if part.text]
        return Row(spans, self.offset)


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(span.text) for span in spans)


def shortened(spans: Sequence[Span], room: int) -> list[Span]:
    """With `…` in place of what does not fit."""
    if width_of(spans) <= room:
        return list(spans)
    kept: list[Span] = []
    for span in spans:
        if (cells := cell_len(span.text)) >= room:
            return [*kept, span._replace(text=set_cell_size(span.text, room - 1) + "…")]
        kept.append(span)
        room -= cells
    return kept


def showable(spans: Iterable[Span]) -> list[Span]:
    """Without tabs or control characters, and with every offset still true."""
    result: list[Span] = []
    for span in spans:
        if span.text.isprintable():
            result.append(span)
            continue
        span = span._replace(text=printable(span.text, keep="\t"))
        start = 0
        while (tab := span.text.find("\t", start)) >= 0:
            before = span.cut(start, tab)
            result += before._replace(text=before.text + " "), Span(" " * (TAB_CELLS - 1), span.style)
            start = tab + 1
        result.append(span.cut(start))
    return [span for span in result if span.text]


def wrap(spans: Iterable[Span], width: int) -> list[list[Span]]:
    """At least one line. No character is dropped, so a line may run one space over the width."""
    waiting = showable(spans)[::-1]
    lines, taken = [], 0
    for length in _line_lengths("".join(span.text for span in reversed(waiting)), max(width, 2)):
        line = []
        while length:
            line.append(piece := waiting[-1].cut(taken, taken + length))
            length, taken = length - len(piece.text), taken + len(piece.text)
            if taken == len(waiting[-1].text):
                waiting.pop()
                taken = 0
        lines.append(line)
    return lines or [[]]


def _line_lengths(text: str, width: int) -> Iterator[int]:
    start = 0
    while start < len(text):
        end = start + max(_fitting(text[start : start + 4 * width], width), 1)
        if end < len(text):
            end = _break_before(text, start, end)
        yield end - start
        start = end


def _break_before(text: str, start: int, end: int) -> int:
    """After the last space, or beside the last wide character: Chinese and Japanese have no spaces."""
    if text[end] == " ":
        return end + 1
    space = text.rfind(" ", start, end)
    if not text[max(space, start) : end + 1].isascii():
        for index in range(end, max(space, start), -1):
            if text[index].isalnum() and cell_len(text[index]) == 2:
                return index
    return space + 1 if text[start : max(space, start)].strip() else end


def _fitting(text: str, cells: int) -> int:
    """How many characters fit into so many cells."""
    if text.isascii() or cells <= 0:
        return max(min(len(text), cells), 0)
    head = text if cell_len(text) <= cells else chop_cells(text, cells)[0]
    return len(head) if cell_len(head) <= cells else 0
