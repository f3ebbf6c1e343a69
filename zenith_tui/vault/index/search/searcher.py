"""Search, from the text of a query to hits with snippets."""

from collections.abc import Sequence
from dataclasses import replace

from zenith_tui.vault.disk import fold
from zenith_tui.vault.index.meaning.meanings import Meanings
from zenith_tui.vault.index.results import Hit
from zenith_tui.vault.index.search.by_meaning import meant_text
from zenith_tui.vault.index.search.query import Query, parse_query
from zenith_tui.vault.index.search.query_syntax import AllOf, QuotedPhrase, joined
from zenith_tui.vault.index.search.ranker import Ranker
from zenith_tui.vault.index.search.ranking import Ranked
from zenith_tui.vault.index.search.snippets import hit_of
from zenith_tui.vault.index.storage.tables import IndexTables

_RANK_OFFSET = 3
"""Of reciprocal rank fusion. It is small, so that one wording's best hit beats what all find mediocre."""


class Searcher:
    def __init__(self, tables: IndexTables, meanings: Meanings) -> None:
        self._tables, self._meanings = tables, meanings
        self.ranker = Ranker(tables)

    def search(self, source: str, also: Sequence[str], limit: int, size: int, as_you_type: bool) -> list[Hit]:
        query = self.parse(source, as_you_type)
        if as_you_type:
            self._meanings.load()  # while the first letters go by words
        queries = [query, *(_filtered_as(query, self.parse(other, False)) for other in also)]
        # The model works on these while the words are looked up.
        vectors = [self._meanings.encode(meant_text(each, as_you_type)) for each in queries]
        rankings = [
            self.ranker.rank(each, limit, vector) for each, vector in zip(queries, vectors, strict=True)
        ]
        return [hit_of(ranked, size) for ranked in (_fused(rankings)[:limit] if also else rankings[0])]

    def parse(self, source: str, as_you_type: bool) -> Query:
        stop_words = self._tables.analyzer.stop_words
        return parse_query(source, self._is_property, as_you_type=as_you_type, stop_words=stop_words)

    def _is_property(self, key: str) -> bool:
        return bool(self._tables.value("SELECT 1 FROM properties_and_fields WHERE key = ?", fold(key)))


def _filtered_as(query: Query, wording: Query) -> Query:
    """The query's operators hold for its other wordings. Its phrases do not, being a wording themselves."""
    parts = query.condition.terms if isinstance(query.condition, AllOf) else (query.condition,)
    filters = [part for part in parts if part and not isinstance(part, QuotedPhrase)]
    return replace(wording, condition=joined(AllOf, [*filters, *filter(None, [wording.condition])]))


def _fused(rankings: list[list[Ranked]]) -> list[Ranked]:
    """Each note is shown as the wording that ranks it highest found it."""
    scores: dict[str, float] = {}
    shown: dict[str, Ranked] = {}
    places = [place for ranking in rankings for place in enumerate(ranking)]
    for rank, ranked in sorted(places, key=lambda place: place[0]):
        shown.setdefault(ranked.path, ranked)
        scores[ranked.path] = scores.get(ranked.path, 0.0) + 1 / (_RANK_OFFSET + rank)
    return sorted(shown.values(), key=lambda ranked: -scores[ranked.path])
