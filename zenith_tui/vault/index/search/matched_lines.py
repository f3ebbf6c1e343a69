"""Points a hit at the line that met its condition, which the words that rank it may know nothing of."""

from zenith_tui.vault.index.search.conditions import MatchedLine
from zenith_tui.vault.index.search.matches import Matcher
from zenith_tui.vault.index.search.ranking import Ranked
from zenith_tui.vault.index.storage.table_rows import Section
from zenith_tui.vault.index.storage.tables import IndexTables, ids_of

_SECTION = (
    "SELECT trail, first_line, last_line, text FROM sections WHERE id BETWEEN ? AND ? AND instr(text, ?)"
)


def focus_on_matched_lines(
    tables: IndexTables, hits: list[Ranked], matched_lines: dict[int, MatchedLine], matcher: Matcher
) -> None:
    for hit in hits if matched_lines else ():
        file = tables.file(hit.path)
        if not file or not (matched := matched_lines.get(file.id)):
            continue
        if row := tables.db.execute(_SECTION, (*ids_of(file.id), matched.line)).fetchone():
            hit.section, hit.is_named = Section(*row), False
            line = hit.section.text.find(matched.line)
            hit.focus = line + matched.start, line + matched.end
            hit.matches = matcher.find(hit.section.text)
            if matched.end > matched.start:
                hit.matches = sorted([*hit.matches, (*hit.focus, -1, True)])
