"""Stretches of a text, each by its first offset and the one after its last."""

from bisect import bisect_left
from collections.abc import Iterable

Span = tuple[int, int]


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap made one."""
    found: list[Span] = []
    for start, end in sorted(set(spans)):
        if found and start < found[-1][1]:
            start, end = found[-1][0], max(end, found.pop()[1])
        found.append((start, end))
    return found


class Spans:
    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = merged(spans)

    def overlap(self, start: int, end: int) -> bool:
        place = bisect_left(self._spans, (end,)) - 1
        return place >= 0 and start < self._spans[place][1]

    def hold(self, offset: int) -> bool:
        """Strictly: an edge is outside."""
        return self.overlap(offset, offset)
