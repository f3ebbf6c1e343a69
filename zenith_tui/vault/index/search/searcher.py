"""From the text of a query to hits: `candidates` and `by_meaning` find notes, and `ranking` orders them."""

from collections.abc import Sequence
from dataclasses import replace

from zenith_tui.vault.disk import fold
from zenith_tui.vault.index.meaning.meanings import Meanings
from zenith_tui.vault.index.results import Hit
from zenith_tui.vault.index.search import expressions
from zenith_tui.vault.index.search.by_meaning import PendingVector, add_near_notes, meant_text
from zenith_tui.vault.index.search.candidates import Candidates
from zenith_tui.vault.index.search.conditions import Conditions
from zenith_tui.vault.index.search.matches import Matcher, Term
from zenith_tui.vault.index.search.query import Query, parse_query
from zenith_tui.vault.index.search.query_syntax import AllOf, AnyOf, Node, QuotedPhrase, Word, joined
from zenith_tui.vault.index.search.ranking import Ranked, Scorer
from zenith_tui.vault.index.search.snippets import hit_of
from zenith_tui.vault.index.search.vocabulary import MOST_TERMS_WITH_KIN, Vocabulary
from zenith_tui.vault.index.storage.table_rows import FileStatus
from zenith_tui.vault.index.storage.tables import IndexTables

_RANK_OFFSET = 3
"""Of reciprocal rank fusion. It is small, so that one wording's best hit beats what all find mediocre."""


class Searcher:
    def __init__(self, tables: IndexTables, meanings: Meanings) -> None:
        self._tables, self._meanings = tables, meanings
        self.vocabulary = Vocabulary(tables)

    def search(self, source: str, also: Sequence[str], limit: int, size: int, as_you_type: bool) -> list[Hit]:
        query = self.parse(source, as_you_type)
        if as_you_type:
            self._meanings.load()  # while the first letters go by words
        queries = [query, *(_filtered_as(query, self.parse(other, False)) for other in also)]
        # The model works on these while the words are looked up.
        vectors = [self._meanings.encode(meant_text(each, as_you_type)) for each in queries]
        rankings = [self.rank(each, limit, vector) for each, vector in zip(queries, vectors, strict=True)]
        return [hit_of(ranked, size) for ranked in (_fused(rankings)[:limit] if also else rankings[0])]

    def parse(self, source: str, as_you_type: bool) -> Query:
        stop_words = self._tables.analyzer.stop_words
        return parse_query(source, self._is_property, as_you_type=as_you_type, stop_words=stop_words)

    def count(self, query: Query) -> int:
        """The notes that meet the condition, and have one of the optional words if there are any."""
        tables, terms, notes = self._tables, self.vocabulary.terms(query), []
        if query.has_optional_words and terms:
            notes = tables.notes_matching(" OR ".join(term.expression for term in terms))
        elif query.condition and not query.has_optional_words:
            notes = tables.column("SELECT id FROM files WHERE kind = ?", FileStatus.NOTE)
        return sum(map(Conditions(tables, _condition_of(query, terms)).accepts, notes))

    def rank(self, query: Query, limit: int, vector: PendingVector | None = None) -> list[Ranked]:
        tables = self._tables
        terms = self.vocabulary.terms(query)
        kin = self._kin(terms)
        conditions = Conditions(tables, _condition_of(query, terms))
        candidates = Candidates(tables, conditions, limit)
        if terms:
            candidates.by_sections(terms, self.vocabulary.sections)
            candidates.by_names([*(term.expression for term in terms), *map(expressions.for_term, kin)])
            candidates.by_link_text(query.text)
        elif query.initials:
            candidates.by_names([f'"{tables.analyzer.terms(query.text)} {query.initials}"*'])
        if query.condition and not query.has_optional_words and len(candidates.found) < limit:
            candidates.newest()
        candidates.by_whole_name(query.text)
        if vector and (meant := vector()):
            add_near_notes(candidates, meant, query, limit)
        matcher = Matcher(tables.analyzer, terms)
        scorer = Scorer(tables, query, matcher, kin, conditions.phrases)
        ranked = scorer.rank(candidates.found.values(), self.vocabulary.known_share(query, terms), limit)
        for hit in ranked if conditions.matched_lines else ():
            self._focus_on_matched_line(hit, conditions, matcher)
        return ranked

    def _kin(self, terms: list[Term]) -> dict[str, tuple[int, float]]:
        return {
            other: (number, likeness)
            for number, term in enumerate(terms if len(terms) <= MOST_TERMS_WITH_KIN else ())
            if not term.is_prefix
            for other, likeness in self.vocabulary.kin(term).items()
        }

    def _focus_on_matched_line(self, hit: Ranked, conditions: Conditions, matcher: Matcher) -> None:
        """On the one that met the condition, which the words that rank the hit may know nothing of."""
        matched = conditions.matched_lines.get(hit.note)
        if matched and (found := self._tables.sections(hit.note, most=1, holding=matched.line)):
            hit.section, hit.is_named, hit.matches = found[0], False, matcher.find(found[0].text)
            line = hit.section.text.find(matched.line)
            hit.focus = line + matched.start, line + matched.end
            if matched.end > matched.start:
                hit.matches = sorted([*hit.matches, (*hit.focus, -1, True)])

    def _is_property(self, key: str) -> bool:
        return bool(self._tables.value("SELECT 1 FROM properties_and_fields WHERE key = ?", fold(key)))


def _condition_of(query: Query, terms: list[Term]) -> Node | None:
    """`organiz*` reaches the stem `organ`, but a note with only "organic" must not be a hit."""
    is_wide = all(term.is_prefix for term in terms) and any(" OR " in term.expression for term in terms)
    if not (is_wide and query.has_optional_words):
        return query.condition
    has_prefix = AnyOf(tuple(Word(f"{term.typed}*") for term in terms))
    return AllOf((query.condition, has_prefix)) if query.condition else has_prefix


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
