"""The notes that are about the same as one note: by meaning, or else by its most telling words."""

import math
from collections import Counter
from collections.abc import Callable

from zenith_tui.vault.index.meaning.meanings import QueryVector
from zenith_tui.vault.index.search.by_meaning import LEAST_CLOSENESS
from zenith_tui.vault.index.search.query import Query
from zenith_tui.vault.index.search.query_syntax import Node
from zenith_tui.vault.index.search.searcher import Searcher
from zenith_tui.vault.index.search.vocabulary import MOST_TERMS
from zenith_tui.vault.index.storage.analyzer import is_unspaced, pairs, words_of
from zenith_tui.vault.index.storage.table_rows import plain_name
from zenith_tui.vault.index.storage.tables import IndexTables
from zenith_tui.vault.markdown.body import body_start
from zenith_tui.vault.markdown.plain_text import plain_text
from zenith_tui.wording import cut_to

OPENING_CHARACTERS = 120

_TELLING_WORDS = 12
_SECTIONS_READ = 20
_SECTIONS_IN_OPENING = 3


def related_by_meaning(
    note: int, meant: QueryVector, limit: int, accepts: Callable[[int], bool]
) -> list[int]:
    near = meant.similarity.near(meant.vector, limit, lambda other: other != note and accepts(other), [])
    close = [other for other in near if meant.scaled(near[other].whole) >= LEAST_CLOSENESS]
    return sorted(close, key=lambda other: -near[other].whole)[:limit]


def related_by_words(
    tables: IndexTables, note: int, searcher: Searcher, limit: int, condition: Node | None
) -> list[int]:
    """Searches for the words that are frequent in the note and rare in the vault."""
    words = words_of(" ".join([*tables.names(note), _prose(tables, note, _SECTIONS_READ)]))
    counts = Counter(
        term
        for word in words
        if word not in tables.analyzer.stop_words and len(word) > 1 and not word.isdigit()
        for term in (pairs(word) if is_unspaced(word) else [word])
    )
    frequent = Query(" ".join(word for word, _ in counts.most_common(2 * MOST_TERMS)))
    shared = [term for term in searcher.vocabulary.all_terms(frequent) if term.sections > 1]
    shared.sort(key=lambda term: -term.weight * math.log(1 + counts[term.typed]))
    telling = Query(
        " ".join(term.typed for term in shared[:_TELLING_WORDS]), condition=condition, has_optional_words=True
    )
    return [ranked.note for ranked in searcher.rank(telling, limit + 1) if ranked.note != note][:limit]


def opening(tables: IndexTables, note: int) -> str:
    """It is shown after the note's path, so a first line that only repeats the name is left out."""
    prose = _prose(tables, note, _SECTIONS_IN_OPENING)
    first_line, _, rest = prose.lstrip().partition("\n")
    is_name = plain_name(first_line) == plain_name(tables.names(note)[0])
    return cut_to(" ".join((rest if is_name else prose).split()), OPENING_CHARACTERS)


def _prose(tables: IndexTables, note: int, sections: int) -> str:
    return "\n".join(
        plain_text(text[body_start(text) :]) for *_, text in tables.sections(note, most=sections)
    )
