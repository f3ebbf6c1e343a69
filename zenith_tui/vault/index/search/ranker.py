"""The notes that best match a query: `candidates` and `by_meaning` find them, and `ranking` orders them."""

from zenith_tui.vault.index.search import expressions
from zenith_tui.vault.index.search.by_meaning import PendingVector, add_near_notes
from zenith_tui.vault.index.search.candidates import Candidates
from zenith_tui.vault.index.search.conditions import Conditions
from zenith_tui.vault.index.search.matched_lines import focus_on_matched_lines
from zenith_tui.vault.index.search.matches import Matcher, Term
from zenith_tui.vault.index.search.query import Query
from zenith_tui.vault.index.search.query_syntax import AllOf, AnyOf, Node, Word
from zenith_tui.vault.index.search.ranking import Ranked, Scorer
from zenith_tui.vault.index.search.vocabulary import MOST_TERMS_WITH_KIN, Vocabulary
from zenith_tui.vault.index.storage.tables import IndexTables


class Ranker:
    def __init__(self, tables: IndexTables) -> None:
        self._tables = tables
        self.vocabulary = Vocabulary(tables)

    def rank(self, query: Query, limit: int, vector: PendingVector | None = None) -> list[Ranked]:
        tables = self._tables
        terms = self.vocabulary.terms(query)
        kin = self._kin(terms)
        conditions = Conditions(tables, condition_of(query, terms))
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
        focus_on_matched_lines(tables, ranked, conditions.matched_lines, matcher)
        return ranked

    def _kin(self, terms: list[Term]) -> dict[str, tuple[int, float]]:
        return {
            other: (number, likeness)
            for number, term in enumerate(terms if len(terms) <= MOST_TERMS_WITH_KIN else ())
            if not term.is_prefix
            for other, likeness in self.vocabulary.kin(term).items()
        }


def condition_of(query: Query, terms: list[Term]) -> Node | None:
    """`organiz*` reaches the stem `organ`, but a note with only "organic" must not be a hit."""
    is_wide = all(term.is_prefix for term in terms) and any(" OR " in term.expression for term in terms)
    if not (is_wide and query.has_optional_words):
        return query.condition
    has_prefix = AnyOf(tuple(Word(f"{term.typed}*") for term in terms))
    return AllOf((query.condition, has_prefix)) if query.condition else has_prefix
