"""What differs between two texts, by lines or by words, in close to linear time."""

import bisect
import difflib
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import AnyStr, NamedTuple

# Scripts written without spaces are compared by character.
_WORD = re.compile(r"[^\W\u2e80-\ud7ff]+|[ \t]+|.", re.DOTALL)
_MOST_PAIRS = 250_000
"""difflib is quadratic. A larger stretch with no unique item in common counts as replaced."""
_MOST_ANCHOR_ROUNDS = 8


class Hunk(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """The stretches that differ, in order: a patience diff."""
    return list(_hunks(old, new, Hunk(0, len(old), 0, len(new)), _MOST_ANCHOR_ROUNDS))


def changed_spans(old: str, new: str) -> list[Hunk]:
    """The words that differ, as offsets in characters."""
    return [
        Hunk(start + word.start, start + word.end, new_start + word.new_start, new_start + word.new_end)
        for start, end, new_start, new_end in _spans(old.splitlines(True), new.splitlines(True))
        for word in _spans(words(old[start:end]), words(new[new_start:new_end]))
    ]


def common_ends(old: AnyStr, new: AnyStr) -> tuple[int, int]:
    """For how long the two are alike from the start, and what is left of them from the end."""
    most = min(len(old), len(new))
    head = _longest(most, lambda start, end: old[start:end] == new[start:end])
    tail = _longest(most - head, lambda start, end: old[-end : -start or None] == new[-end : -start or None])
    return head, tail


def in_context(found: Sequence[Hunk], context: int) -> list[list[Hunk]]:
    """Hunks grouped so that the lines shown around one group do not reach the next."""
    groups: list[list[Hunk]] = []
    for hunk in found:
        if groups and hunk.start - groups[-1][-1].end <= 2 * context:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups


def unified(old: str, new: str, context: int = 2) -> str:
    """Changed lines marked - and +, each group under the number of its first line in `new`."""
    before, after = lines_of(old), lines_of(new)
    shown: list[str] = []
    for group in in_context(hunks(before, after), context):
        position = max(group[0].new_start - context, 0)
        shown.append(f"@@ line {position + 1}")
        for hunk in group:
            shown += (f" {line}" for line in after[position : hunk.new_start])
            shown += (f"-{line}" for line in before[hunk.start : hunk.end])
            shown += (f"+{line}" for line in after[hunk.new_start : hunk.new_end])
            position = hunk.new_end
        shown += (f" {line}" for line in after[position : position + context])
    return "\n".join(shown)


def abridged(diff: str, most: int) -> str:
    return diff if len(diff) <= most else f"{diff[:most]}\n[more changes not shown]"


def lines_of(text: str) -> list[str]:
    """Lines as an editor numbers them: `str.splitlines` also splits at form feeds and U+2028."""
    return text.removesuffix("\n").split("\n") if text else []


def _longest(most: int, is_alike: Callable[[int, int], bool]) -> int:
    """By halving, and no stretch is compared again once it is known to be alike."""
    known = 0
    while known < most:
        middle = (known + most + 1) // 2
        known, most = (middle, most) if is_alike(known, middle) else (known, middle - 1)
    return known


def _spans(old: list[str], new: list[str]) -> Iterator[Hunk]:
    at, new_at = ([0, *itertools.accumulate(map(len, parts))] for parts in (old, new))
    for hunk in hunks(old, new):
        yield Hunk(at[hunk.start], at[hunk.end], new_at[hunk.new_start], new_at[hunk.new_end])


def _hunks(old: Sequence[str], new: Sequence[str], within: Hunk, rounds: int) -> Iterator[Hunk]:
    start, end, new_start, new_end = within
    while start < end and new_start < new_end and old[start] == new[new_start]:
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    if start == end or new_start == new_end:
        if start < end or new_start < new_end:
            yield Hunk(start, end, new_start, new_end)
        return
    left, right = old[start:end], new[new_start:new_end]
    if rounds and (anchors := _anchors(left, right)):
        at, new_at = start, new_start
        for i, j in [*anchors, (len(left), len(right))]:
            if start + i > at or new_start + j > new_at:
                yield from _hunks(old, new, Hunk(at, start + i, new_at, new_start + j), rounds - 1)
            at, new_at = start + i + 1, new_start + j + 1
    elif len(left) * len(right) <= _MOST_PAIRS:
        for kind, i, i_end, j, j_end in difflib.SequenceMatcher(None, left, right).get_opcodes():
            if kind != "equal":
                yield Hunk(start + i, start + i_end, new_start + j, new_start + j_end)
    else:
        yield Hunk(start, end, new_start, new_end)


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run, in the same order on both sides, of items that each side holds once."""
    in_old, in_new = Counter(old), Counter(new)
    place = {item: j for j, item in enumerate(new) if in_new[item] == 1 and in_old[item] == 1}
    pairs = [(i, place[item]) for i, item in enumerate(old) if item in place]
    tails: list[int] = []
    previous: dict[int, int | None] = {}
    for _, j in pairs:
        length = bisect.bisect(tails, j)
        previous[j] = tails[length - 1] if length else None
        tails[length : length + 1] = [j]
    kept, last = set(), tails[-1] if tails else None
    while last is not None:
        kept.add(last)
        last = previous[last]
    return [pair for pair in pairs if pair[1] in kept]
