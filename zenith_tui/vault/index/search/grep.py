"""The lines of the notes' stored text that match a regular expression."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby

from zenith_tui.vault.index.results import MatchingLine, MatchingLines
from zenith_tui.vault.index.search.matches import shortened
from zenith_tui.vault.index.search.user_regex import Deadline, UserRegex
from zenith_tui.vault.index.storage.table_rows import Section
from zenith_tui.vault.index.storage.tables import IndexTables, as_json
from zenith_tui.vault.kinds import is_canvas, is_pdf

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
    pattern = UserRegex(source, Deadline())
    find = _line_by_line if _SEES_A_LINES_EDGE.search(source) else _in_whole_text
    texts = zip(notes, tables.texts(notes), strict=True)
    counts = {note: len(starts) for note, (text,) in texts if (starts := find(pattern, text))}
    read: dict[int, str] = {}
    for file, text in unindexed:
        if starts := find(pattern, text):
            counts[file], read[file] = len(starts), text
    sql = "SELECT id, path FROM files WHERE id IN (SELECT value FROM json_each(?)) ORDER BY path"
    paths = dict(tables.db.execute(sql, (as_json([*counts]),)))
    lines: list[MatchingLine] = []
    for note, path in paths.items():
        if offset < counts[note] and len(lines) < MOST_LINES:
            text = read.get(note) or tables.text(note)
            starts = find(pattern, text)[offset : offset + MOST_LINES - len(lines)]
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


def _in_whole_text(pattern: UserRegex, text: str) -> list[int]:
    """Where each line's first match starts. One search passes over many lines, and is far quicker."""
    starts: list[int] = []
    position, size = 0, len(text)
    while position < size and (match := pattern.search(text, position)):
        start, end = match.span()
        line_end = text.find("\n", start)
        if 0 <= line_end < end:
            return starts + _line_by_line(pattern, text, position)
        if start < size or text[-1] != "\n":
            starts.append(start)
        position = line_end + 1 or size
    return starts


def _line_by_line(pattern: UserRegex, text: str, position: int = 0) -> list[int]:
    starts = []
    for line in text[position:].removesuffix("\n").split("\n") if text else ():
        if match := pattern.search(line):
            starts.append(position + match.start())
        position += len(line) + 1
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
