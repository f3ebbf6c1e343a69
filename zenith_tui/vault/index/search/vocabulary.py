"""A query's terms, weighed by how rare they are in the vault."""

import math
from bisect import bisect_left

from zenith_tui.vault.index.search import expressions
from zenith_tui.vault.index.search.matches import Term
from zenith_tui.vault.index.search.query import Query
from zenith_tui.vault.index.storage.analyzer import is_unspaced, shared_start, words_of
from zenith_tui.vault.index.storage.tables import IndexTables

MOST_TERMS = 48
"""Of a longer query, only the rarest count."""
MOST_TERMS_WITH_KIN = 4

_KIN_START = 4
_KIN_LIKENESS = 0.5
_MOST_COMPARED = 40
_SECTIONS_PER_RECOUNT = 1000
_CACHED = 20_000


class Vocabulary:
    def __init__(self, tables: IndexTables) -> None:
        self.sections = 0
        self._tables = tables
        self._counted_at = self._sized_at = -1
        self._names_listed_at = -1
        self._name_terms: dict[str, list[str]] = {}
        self._counts: dict[str, int] = {}

    def terms(self, query: Query) -> list[Term]:
        return self.all_terms(query)[:MOST_TERMS]

    def all_terms(self, query: Query) -> list[Term]:
        """Those that some note has, rarest first. A word that none has gives way to a name's word like it."""
        if self._counted_at != self._tables.changes or len(self._counts) > _CACHED:
            self._counted_at = self._tables.changes
            self._counts.clear()
            # Counting them is slow in a large vault, where a few changes hardly matter.
            if self._tables.changes - self._sized_at >= self.sections // _SECTIONS_PER_RECOUNT:
                self._sized_at = self._tables.changes
                self.sections = self._tables.value("SELECT count(*) FROM section_terms_docsize")
        analyzer, words = self._tables.analyzer, words_of(query.text)
        if query.prefixes or query.initials:
            words = [word for word in words if word not in analyzer.stop_words]
        typed = analyzer.query_terms(words)
        terms = {}
        for stem, word in typed.items():
            term = self._term(stem, word, expressions.for_term(stem))
            if not term.sections and len(typed) <= MOST_TERMS_WITH_KIN and (kin := self.kin(term)):
                stem = max(kin, key=kin.__getitem__)
                term = self._term(stem, stem, expressions.for_term(stem))
            terms[stem] = term
        for prefix in query.prefixes[:MOST_TERMS]:
            terms[f"{prefix}*"] = self._term(
                prefix, prefix, expressions.for_prefix(analyzer, prefix), is_prefix=True
            )
        return sorted((term for term in terms.values() if term.sections), key=lambda term: term.sections)

    def known_share(self, query: Query, terms: list[Term]) -> float:
        """The part of the query's weight that its `terms` have. The rest is in words that no note has."""
        typed = self._tables.analyzer.query_terms(words_of(query.text))
        unknown = max(0, min(len(typed), MOST_TERMS) - len(terms))
        known = sum(term.weight for term in terms)
        return known / (known + unknown * math.log(self.sections + 2)) if terms else 0.0

    def kin(self, term: Term) -> dict[str, float]:
        """Terms of notes' names that begin as this one does, with how alike they are, from 0 to 1.

        No stemmer joins "materialist" to "Materialism", or "SVMs" to "SVM".
        """
        word = term.typed
        if len(word) < _KIN_START or not word.isalpha() or is_unspaced(word):
            return {}
        start = word[: max(_KIN_START - (len(word) == _KIN_START), len(word) // 2)]
        name_terms = self._name_terms_from(start[0])
        first = bisect_left(name_terms, start)
        alike = {}
        for other in name_terms[first : first + _MOST_COMPARED]:
            if not other.startswith(start):
                break
            shared = shared_start(word, other)
            likeness = shared / max(len(word), len(other))
            is_form = (
                shared >= min(len(word), len(other)) - 2 if shared >= _KIN_START else word == f"{other}s"
            )
            if is_form and likeness >= _KIN_LIKENESS and other != term.stem and other.isalpha():
                alike[other] = likeness
        return alike

    def _name_terms_from(self, letter: str) -> list[str]:
        """A letter at a time, since each new note makes the list stale."""
        if self._names_listed_at != self._tables.names_version:
            self._names_listed_at, self._name_terms = self._tables.names_version, {}
        if letter not in self._name_terms:
            sql = "SELECT term FROM name_vocabulary WHERE term >= ? AND term <= ?"
            self._name_terms[letter] = self._tables.column(sql, letter, chr(ord(letter) + 1))
        return self._name_terms[letter]

    def _term(self, stem: str, typed: str, expression: str, *, is_prefix: bool = False) -> Term:
        if (count := self._counts.get(expression)) is None:
            sql = "SELECT count(*) FROM section_terms WHERE section_terms MATCH ?"
            count = self._counts[expression] = self._tables.value(sql, expression)
        weight = math.log(1 + (self.sections + 1) / (count + 0.5))
        return Term(stem, typed, expression, count, weight, is_prefix)
