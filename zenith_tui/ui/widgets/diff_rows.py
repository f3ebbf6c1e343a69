"""Differences as rows of a given width, with the words that changed marked."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.style import Style

from zenith_tui.ui.markdown.spans import DECORATION, Row, Span, wrap
from zenith_tui.ui.markdown.styles import BOLD, DIM, PLAIN
from zenith_tui.vault.approval import Difference
from zenith_tui.vault.diffs import changed_spans, hunks, in_context, lines_of

GUTTER = 7
SIGN_STYLES = {"-": Style(color="red"), "+": Style(color="green")}
_CHANGED_WORDS = Style(reverse=True)
_CONTEXT = 2
_NARROWEST = 10


class DiffLine(NamedTuple):
    spans: list[Span]
    sign: str = " "
    number: int | None = None


def diff_rows(differences: Sequence[Difference], width: int, *, named: bool) -> list[Row]:
    rows: list[list[Span]] = []
    for each in differences:
        lines = list(_lines(each.before or "", each.after or ""))
        if named:
            rows += [[]] if rows and lines else []
            rows += _wrapped([Span(each.name, BOLD)], width)
        elif not lines:
            lines = [DiffLine([Span("No words differ.", DIM)])]
        for spans, sign, number in lines:
            for more, part in enumerate(_wrapped(spans, width - GUTTER)):
                gutter = Span(f"{'' if more else number or '':>{GUTTER - 3}} ", DIM)
                rows.append([gutter, Span(f"{sign} ", SIGN_STYLES.get(sign, PLAIN)), *part])
    return [Row(spans, DECORATION) for spans in rows]


def changed_lines(
    removed: Sequence[str], added: Sequence[str], start: int = 0, new_start: int = 0
) -> Iterator[DiffLine]:
    """Those that one hunk removes, and then those that it adds."""
    old, new = "\n".join(removed), "\n".join(added)
    words = changed_spans(old, new) if removed and added else []
    if removed:
        yield from _marked(old, [end for word in words for end in (word.start, word.end)], "-", start)
    if added:
        yield from _marked(
            new, [end for word in words for end in (word.new_start, word.new_end)], "+", new_start
        )


def _marked(text: str, cuts: list[int], sign: str, first: int) -> Iterator[DiffLine]:
    """Between the cuts, the text is in turn kept and changed."""
    looks = SIGN_STYLES[sign], SIGN_STYLES[sign] + _CHANGED_WORDS
    lines: list[list[Span]] = [[]]
    for place, (start, end) in enumerate(pairwise([0, *cuts, len(text)])):
        head, *rest = (Span(piece, looks[place % 2]) for piece in text[start:end].split("\n"))
        lines[-1].append(head)
        lines += ([span] for span in rest)
    return (DiffLine(spans, sign, number) for number, spans in enumerate(lines, first + 1))


def _lines(before: str, after: str) -> Iterator[DiffLine]:
    old, new = lines_of(before), lines_of(after)

    def kept(start: int, end: int) -> Iterator[DiffLine]:
        return (DiffLine([Span(line)], number=n) for n, line in enumerate(new[start:end], start + 1))

    for place, group in enumerate(in_context(hunks(old, new), _CONTEXT)):
        if place:
            yield DiffLine([Span("⋯", DIM)])
        position = max(group[0].new_start - _CONTEXT, 0)
        for start, end, new_start, new_end in group:
            yield from kept(position, new_start)
            yield from changed_lines(old[start:end], new[new_start:new_end], start, new_start)
            position = new_end
        yield from kept(position, position + _CONTEXT)


def _wrapped(spans: list[Span], width: int) -> list[list[Span]]:
    """With room for the space that may end a row, since it may be what changed."""
    return wrap(spans, max(width, _NARROWEST) - 1)
