"""The lines of the notes' stored text that match a regular expression."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, groupby
from typing import TYPE_CHECKING

from zenith_tui.vault.index.results import MatchingLine, MatchingLines
from zenith_tui.vault.index.search.matches import shortened
from zenith_tui.vault.index.search.required_text import required_text
from zenith_tui.vault.index.search.user_regex import Deadline, UserRegex, compiled
from zenith_tui.vault.index.storage.table_rows import Section
from zenith_tui.vault.index.storage.tables import IndexTables, as_json
from zenith_tui.vault.kinds import is_canvas, is_pdf

if TYPE_CHECKING:
    import regex

MOST_LINES = 500
LONGEST_LINE = 300

_SEES_A_LINES_EDGE = re.compile(r"\(\?<?!|\\[AZz]")


def grep(
    tables: IndexTables,
    notes: list[int],
    unindexed: Iterable[tuple[int, str]],
    source: str,
    context: int,
    offset: int,
) -> MatchingLines:
    """It counts in every note, and then reads again the few that the page shows.

    `unindexed` are more files, with their text.
    """
    find = _line_finder(source)
    texts = zip(notes, tables.texts(notes), strict=True)
    counts = {note: len(starts) for note, (text,) in texts if (starts := find(text))}
    read: dict[int, str] = {}
    for file, text in unindexed:
        if starts := find(text):
            counts[file], read[file] = len(starts), text
    sql = "SELECT id, path FROM files WHERE id IN (SELECT value FROM json_each(?)) ORDER BY path"
    paths = dict(tables.db.execute(sql, (as_json([*counts]),)))
    lines: list[MatchingLine] = []
    for note, path in paths.items():
        if offset < counts[note] and len(lines) < MOST_LINES:
            text = read.get(note) or tables.text(note)
            starts = find(text)[offset : offset + MOST_LINES - len(lines)]
            if is_canvas(path):
                lines += _of_cards(tables.sections(note), path, text, starts)
            elif is_pdf(path):
                lines += _of_pages(tables.sections(note), path, starts, context)
            else:
                lines += _described(path, text, starts, context)
        offset = max(offset - counts[note], 0)
    return MatchingLines(lines, sum(counts.values()), [*paths.values()])


def _of_cards(cards: list[Section], path: str, text: str, starts: list[int]) -> Iterator[MatchingLine]:
    """A card's text is on one line of the canvas's JSON."""
    ends = list(accumulate(len(card.text) for card in cards))
    for start, match in zip(starts, _described(path, text, starts, 0), strict=True):
        yield MatchingLine(path, cards[bisect_right(ends, start)].first_line, match.text, [])


def _of_pages(sections: list[Section], path: str, starts: list[int], context: int) -> Iterator[MatchingLine]:
    """Each page is named as a link names it, and its lines are counted from its top."""
    top = 0
    for number, parts in groupby(sections, key=lambda section: section.first_line):
        page = "".join(part.text for part in parts)
        if within := [start - top for start in starts if top <= start < top + len(page)]:
            yield from _described(f"{path}#page={number}", page, within, context)
        top += len(page)


def _line_finder(source: str) -> Callable[[str], list[int]]:
    """The function gives where each line's first match starts."""
    pattern = UserRegex(source, Deadline())
    required = required_text(source)
    if required and not source.startswith(required):  # else the search looks for that first by itself
        return partial(_on_lines_with, compiled(required), pattern)
    if _SEES_A_LINES_EDGE.search(source):
        return partial(_on_lines_with, None, pattern)
    return partial(_in_whole_text, pattern)


def _on_lines_with(
    clue: "regex.Pattern[str] | None", pattern: UserRegex, text: str, position: int = 0
) -> list[int]:
    starts = []
    while position < len(text):
        if clue:
            pattern.deadline.left()
            if not (found := clue.search(text, position, concurrent=False)):
                break
            position = text.rfind("\n", 0, found.start()) + 1
        next_line = text.find("\n", position) + 1 or len(text) + 1
        if match := pattern.search(text[position : next_line - 1]):
            starts.append(position + match.start())
        position = next_line
    return starts


def _in_whole_text(pattern: UserRegex, text: str) -> list[int]:
    """One search passes over many lines, which is far quicker than one for each."""
    starts: list[int] = []
    position, size = 0, len(text)
    while position < size and (match := pattern.search(text, position)):
        start, end = match.span()
        line_end = text.find("\n", start)
        if 0 <= line_end < end:
            return starts + _on_lines_with(None, pattern, text, position)
        if start < size or text[-1] != "\n":
            starts.append(start)
        position = line_end + 1 or size
    return starts


def _described(path: str, text: str, starts: list[int], context: int) -> Iterator[MatchingLine]:
    lines, row, position = text.removesuffix("\n").split("\n"), 0, 0
    for start in starts:
        row, position = row + text.count("\n", position, start), start
        near = range(max(row - context, 0), min(row + context + 1, len(lines)))
        around = [(other + 1, shortened(lines[other], 0, LONGEST_LINE)) for other in near if other != row]
        column = start - text.rfind("\n", 0, start) - 1
        yield MatchingLine(
            path, row + 1, shortened(lines[row], column - LONGEST_LINE // 3, LONGEST_LINE), around
        )
