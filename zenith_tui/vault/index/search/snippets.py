"""From a ranked note to a hit: the part of its section to show, as plain text."""

from zenith_tui.vault.index.results import Hit
from zenith_tui.vault.index.search.matches import Match, excerpt, marks_within
from zenith_tui.vault.index.search.ranking import Ranked
from zenith_tui.vault.kinds import is_canvas, is_pdf
from zenith_tui.vault.markdown.body import body_start
from zenith_tui.vault.markdown.plain_text import markup_spans, without
from zenith_tui.vault.spans import Span

_ELLIPSIS = "…"
_SHORTEST_SNIPPET = 40
_REST_OF_TITLE = 34
"""A hit's number, line numbers and ellipses."""


def hit_of(ranked: Ranked, size: int) -> Hit:
    (trail, first_line, last_line, text), focus = ranked.section, ranked.focus
    text = text.rstrip()
    if len(trail) > size // 4:
        trail = _ELLIPSIS + trail[-(size // 4) :]
    size = max(_SHORTEST_SNIPPET, size - len(ranked.path) - len(trail) - _REST_OF_TITLE)
    earliest = body_start(text) if first_line == 1 else 0
    in_body = [match for match in ranked.matches if match[0] >= earliest] if earliest else ranked.matches
    if earliest >= len(text) or (len(in_body) < len(ranked.matches) and _has_more_terms(ranked, in_body)):
        earliest = 0  # the properties are shown only if they alone have a term, or there is nothing else
    elif ranked.is_named:
        focus = earliest, earliest
    elif focus[0] < earliest:
        focus = in_body[0][:2] if in_body else (earliest, earliest)
    start, end = excerpt(text, earliest, focus, size)
    lead = _ELLIPSIS if text[earliest:start].strip() else ""
    marks = marks_within(ranked.matches, start, end)
    has_pages = is_pdf(ranked.path)
    markup = [] if has_pages else _markup(text, start, end)
    moved = _moved(marks, markup, len(lead) - start)
    if marks and not moved:  # it was found by a link's address, say, which must then be seen
        markup, moved = [], _moved(marks, [], len(lead) - start)
    shown = without(text, markup, start, end).rstrip("\n")
    snippet = lead + shown + (_ELLIPSIS if end < len(text) else "")
    line = first_line + (0 if has_pages or is_canvas(ranked.path) else text.count("\n", 0, focus[0]))
    return Hit(ranked.path, trail, first_line, last_line, line, snippet, moved)


def _has_more_terms(ranked: Ranked, in_body: list[Match]) -> bool:
    return not ranked.in_name.union([match[2] for match in in_body]).issuperset(
        [match[2] for match in ranked.matches]
    )


def _markup(text: str, start: int, end: int) -> list[Span]:
    """It is read in whole lines, and from the section's start if a block of code may be open."""
    first = 0 if "```" in text[:start] else text.rfind("\n", 0, start) + 1
    last = text.find("\n", end) + 1 or len(text)
    return [(max(a, start), min(b, end)) for a, b in markup_spans(text, first, last) if b > start and a < end]


def _moved(marks: list[Span], removed: list[Span], shift: int) -> list[Span]:
    """Where the marks are once the spans are removed. One that overlaps a span is dropped."""
    moved, passed = [], 0
    for start, end in marks:
        while passed < len(removed) and removed[passed][1] <= start:
            shift -= removed[passed][1] - removed[passed][0]
            passed += 1
        if passed == len(removed) or removed[passed][0] >= end:
            moved.append((start + shift, end + shift))
    return moved
