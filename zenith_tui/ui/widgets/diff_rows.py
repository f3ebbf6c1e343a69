"""Differences as rows of a given width, with the words that changed marked."""

import bisect
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rich.cells import cell_len, chop_cells

from zenith_tui.errors import printable
from zenith_tui.vault.approval import Difference
from zenith_tui.vault.diffs import Hunk, changed_spans, hunks, in_context, lines_of

RowKind = Literal["name", "gap", " ", "-", "+"]
Marks = Sequence[tuple[int, int]]

GUTTER = 7
_CONTEXT = 2


class DiffRow(NamedTuple):
    kind: RowKind
    number: int | None
    """The line's number, on the first of its rows."""
    text: str
    marks: Marks = ()


def diff_rows(differences: Sequence[Difference], width: int, *, named: bool) -> list[DiffRow]:
    rows: list[DiffRow] = []
    for each in differences:
        lines = list(_lines(each.before or "", each.after or ""))
        if named:
            lines.insert(0, DiffRow("name", None, each.name))
            rows += [DiffRow("gap", None, "")] if rows and lines[1:] else []
        elif not lines:
            lines = [DiffRow("gap", None, "No words differ.")]
        for line in lines:
            rows += _wrapped(line, max(width if line.kind == "name" else width - GUTTER, 10))
    return rows


def _lines(before: str, after: str) -> Iterator[DiffRow]:
    old, new = lines_of(before), lines_of(after)
    for place, group in enumerate(in_context(hunks(old, new), _CONTEXT)):
        if place:
            yield DiffRow("gap", None, "⋯")
        position = max(group[0].new_start - _CONTEXT, 0)
        for hunk in group:
            yield from (DiffRow(" ", n + 1, new[n]) for n in range(position, hunk.new_start))
            yield from _changed(old, new, hunk)
            position = hunk.new_end
        yield from (DiffRow(" ", n + 1, new[n]) for n in range(position, min(position + _CONTEXT, len(new))))


def _changed(old: list[str], new: list[str], hunk: Hunk) -> Iterator[DiffRow]:
    removed, added = old[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end]
    spans = changed_spans("\n".join(removed), "\n".join(added)) if removed and added else []
    sides: list[tuple[RowKind, int, list[str], Marks]] = [
        ("-", hunk.start, removed, [(span.start, span.end) for span in spans]),
        ("+", hunk.new_start, added, [(span.new_start, span.new_end) for span in spans]),
    ]
    for kind, first, lines, marks in sides:
        offset = 0
        for number, line in enumerate(lines, first + 1):
            yield DiffRow(kind, number, line, _within(marks, offset, offset + len(line)))
            offset += len(line) + 1


def _wrapped(line: DiffRow, width: int) -> Iterator[DiffRow]:
    # One character for one, so that the marks stay in place.
    text, start = printable(line.text.replace("\t", " ")), 0
    while True:
        piece = text[start : start + width]
        if cell_len(piece) > width:
            piece = chop_cells(piece, width)[0]
        if start + len(piece) < len(text):
            piece = piece[: piece.rfind(" ", len(piece) // 2) + 1] or piece
        end = start + len(piece)
        yield DiffRow(line.kind, None if start else line.number, piece, _within(line.marks, start, end))
        if (start := end) >= len(text):
            return


def _within(marks: Marks, start: int, end: int) -> Marks:
    first = bisect.bisect(marks, start, key=lambda mark: mark[1])
    last = bisect.bisect_left(marks, end, key=lambda mark: mark[0])
    return [(max(left, start) - start, min(right, end) - start) for left, right in marks[first:last]]
