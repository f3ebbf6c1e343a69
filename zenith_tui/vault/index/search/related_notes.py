"""The notes that are about the same as one note: by meaning, or else by its most telling words."""

import math
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from itertools import islice

from zenith_tui.vault.index.meaning.meanings import QueryVector
from zenith_tui.vault.index.search.by_meaning import LEAST_CLOSENESS, LEAST_CLOSENESS_TO_ONE_WORD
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
_FEWEST_WORDS = 6
_LONGEST_STUB = 1000


def related_by_meaning(
    tables: IndexTables, note: int, meant: QueryVector, limit: int, accepts: Callable[[int], bool]
) -> list[int]:
    is_stub = cache(partial(_is_stub, tables))

    def may_relate(other: int) -> bool:
        return other != note and accepts(other) and not (is_stub(note) and is_stub(other))

    def is_close(other: int) -> bool:
        """A stub's vector is little more than its name's."""
        least = LEAST_CLOSENESS_TO_ONE_WORD if is_stub(note) or is_stub(other) else LEAST_CLOSENESS
        return meant.scaled(near[other].whole) >= least

    near = meant.similarity.near(meant.vector, limit, may_relate, [])
    return list(islice(filter(is_close, sorted(near, key=lambda other: -near[other].whole)), limit))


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
    found = [ranked.note for ranked in searcher.rank(telling, limit + 1) if ranked.note != note]
    return [other for other in found if not (_is_stub(tables, note) and _is_stub(tables, other))][:limit]


def _is_stub(tables: IndexTables, note: int) -> bool:
    """Whether it says next to nothing beyond its name. Two such notes are alike only in that."""
    text = "".join(section.text for section in tables.sections(note, most=_FEWEST_WORDS))
    if len(text) > _LONGEST_STUB:
        return False
    said, named = (set(tables.analyzer.terms(each).split()) for each in (text, tables.names(note)[0]))
    return sum(not term.isdigit() for term in said - named) < _FEWEST_WORDS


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
