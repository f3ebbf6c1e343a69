"""The order of a search's candidates.

BM25 alone cannot tell that a query names a note, or that its words stand together in one sentence. A note's
score adds up its best section, its best name and what other notes say of it. A "share" is a part of the
query's weight, from 0 to 1, in which rare terms weigh more.

How far the words can be trusted depends on the query. If some section has all of them, the user knows the
vault's own words, and names and links decide. If none has most of them, the question is in other words: a
name that shares one is chance, and the whole note's words and its closeness in meaning decide. `certainty`
moves between the two.
"""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from zenith_tui.vault.disk import fold
from zenith_tui.vault.index.search.candidates import Candidate
from zenith_tui.vault.index.search.conditions import Phrase
from zenith_tui.vault.index.search.coverage import TermCounts, note_coverage, section_coverage
from zenith_tui.vault.index.search.matches import Match, Matcher
from zenith_tui.vault.index.search.query import Query
from zenith_tui.vault.index.storage.analyzer import fold_word
from zenith_tui.vault.index.storage.table_rows import Section, plain_name
from zenith_tui.vault.index.storage.tables import NOTE_SHIFT, IndexTables, as_json


class SectionWeights(NamedTuple):
    bm25: float
    """As a part of the best candidate's."""
    has_all: float
    """Every term is in it, or in the note's name."""
    together: float
    """The share within one window, squared."""
    all_together: float
    exact: float
    """The share that has the endings typed, squared."""
    quoted: float
    """It holds a phrase that the query quotes."""


class NameWeights(NamedTuple):
    equal: float
    """But for case, accents and punctuation."""
    spelled: float
    """Equal but for case, as `C++` is not `C#`."""
    inside: float
    """The root of its share, if the query holds the name whole."""
    covered: float
    """The part of the name's words that the query has, squared."""
    share: float


class Sliding(NamedTuple):
    """A weight that depends on the query's certainty."""

    in_doubt: float
    if_certain: float

    def at(self, certainty: float) -> float:
        return self.in_doubt + certainty * (self.if_certain - self.in_doubt)


SECTION_WEIGHTS = SectionWeights(bm25=4, has_all=3, together=1, all_together=3, exact=2, quoted=10)
SECTION_WEIGHTS_WITH_MEANING = SECTION_WEIGHTS._replace(bm25=0.5, together=3.5)
NAME_WEIGHTS = NameWeights(equal=8, spelled=1, inside=4, covered=4, share=3.5)
BACKLINKS_WEIGHT = 0.5
"""For the logarithm of their number."""
SO_CALLED_WEIGHT = 9
TAGGED_WEIGHT = 10
"""For a tag that the query writes with `#`."""
COVERAGE_WEIGHT = Sliding(13, 0)
COVERAGE_WEIGHT_WITH_MEANING = Sliding(6, 2.5)
CLOSENESS_WEIGHT = Sliding(22, 10)
CERTAINTY_POWER = 4
"""Certainty is the largest share that one section has, to this power."""

_CERTAIN = 0.99
_BACKLINKS_OF_SUBJECT = 3
_SHARE_WORTH_SHOWING = 0.5
"""A section with less of the query gives way to the passage that is closest in meaning."""

_NOTES = f"""
SELECT files.id, files.path,
    (SELECT count(*) FROM (SELECT 1 FROM links WHERE key = files.key LIMIT 20)),
    text, plain, terms, size
FROM json_each(?) CROSS JOIN files ON files.id = value
    CROSS JOIN names ON names.id BETWEEN value << {NOTE_SHIFT} AND ((value + 1) << {NOTE_SHIFT}) - 1"""
_SECTIONS = "SELECT sections.* FROM json_each(?) CROSS JOIN sections ON sections.id = value"


@dataclass(slots=True)
class Ranked:
    note: int
    path: str
    note_score: float
    backlinks: int
    in_name: set[int]
    """The numbers of the terms that its names have."""
    matches: list[Match]
    name_score: float = 0.0
    section_score: float = -1.0
    share: float = 0.0
    """The largest that one of its sections has, with its names."""
    is_name_meant: bool = False
    """Whether the query holds a whole name that is hardly chance: of several words, its rarest word, or
    a subject of the vault that is no commoner than the query's average word."""
    is_named: bool = False
    section: Section = Section("", 1, 1, "")  # noqa: RUF009 - a tuple
    focus: tuple[int, int] = (0, 0)


class Scorer:
    def __init__(
        self,
        tables: IndexTables,
        query: Query,
        matcher: Matcher,
        kin: dict[str, tuple[int, float]],
        phrases: list[Phrase],
    ) -> None:
        """`kin` gives, for a name's term that is like one of the query's, that one's number and likeness."""
        self._tables, self._query, self._matcher, self._phrases = tables, query, matcher, phrases
        self._plain, self._spelled = plain_name(query.text), query.text.casefold()
        self._stems = f" {tables.analyzer.terms(query.text)} "
        self._credit = kin | {term.stem: (number, 1.0) for number, term in enumerate(matcher.terms)}
        self._prefixes = [(number, term.typed) for number, term in enumerate(matcher.terms) if term.is_prefix]
        self._sections: dict[int, Section] = {}

    def rank(self, candidates: Collection[Candidate], known_share: float, limit: int) -> list[Ranked]:
        by_note = {candidate.note: candidate for candidate in candidates}
        ranked = self._weigh_notes(by_note)
        closest = max((each.closeness.score for each in candidates if each.closeness), default=None)
        self._weigh_sections(
            ranked, candidates, SECTION_WEIGHTS if closest is None else SECTION_WEIGHTS_WITH_MEANING
        )
        if not self._matcher.terms and closest is None:
            return list(ranked.values())[:limit]
        certainty = (
            known_share * max((each.share for each in ranked.values()), default=0)
        ) ** CERTAINTY_POWER
        if closest is None and not self._is_in_english():
            certainty = 1.0  # doubting names has a price, and its gain is measured only in English
        coverage_weight = (COVERAGE_WEIGHT if closest is None else COVERAGE_WEIGHT_WITH_MEANING).at(certainty)
        coverage = self._coverage(ranked, certainty) if ranked and coverage_weight > 1 - _CERTAIN else {}
        closeness_weight = CLOSENESS_WEIGHT.at(certainty)
        tagged = self._tagged_notes()

        def order(note: int) -> tuple[float, int]:
            each, closeness = ranked[note], by_note[note].closeness
            score = each.section_score + TAGGED_WEIGHT * (note in tagged) + certainty * each.note_score
            score += each.name_score * (1 if each.is_name_meant else certainty)
            score += coverage_weight * coverage.get(note, 0)
            # A note with no vector, being new or in another language, is as close as its words suggest.
            score += closeness_weight * (closeness.score if closeness else (closest or 0) * each.share)
            return -score, len(each.path)

        return [self._shown(ranked[note], by_note[note]) for note in sorted(ranked, key=order)[:limit]]

    def _is_in_english(self) -> bool:
        return self._tables.analyzer.language == "english" and all(
            term.stem.isascii() for term in self._matcher.terms
        )

    def _weigh_notes(self, candidates: dict[int, Candidate]) -> dict[int, Ranked]:
        ranked: dict[int, Ranked] = {}
        rows = self._tables.db.execute(_NOTES, (as_json([*candidates]),))
        for note, path, backlinks, text, plain, terms, size in rows:
            if note not in ranked:
                score = (
                    BACKLINKS_WEIGHT * math.log(backlinks or 1)
                    + SO_CALLED_WEIGHT * candidates[note].is_so_called
                )
                ranked[note] = Ranked(note, path, score, backlinks, set(), [])
            if not self._credit.keys().isdisjoint(terms.split()) or self._prefixes or plain == self._plain:
                self._weigh_name(ranked[note], text, plain, terms, size)
        return ranked

    def _weigh_sections(
        self, ranked: dict[int, Ranked], candidates: Collection[Candidate], weights: SectionWeights
    ) -> None:
        scores: dict[int, float] = {}
        for candidate in candidates:
            if candidate.closeness:
                scores[candidate.closeness.section] = 0.0
            elif not candidate.sections:
                scores[candidate.note << NOTE_SHIFT] = 0.0
            scores |= candidate.sections
        best = max(scores.values(), default=0.0) or 1.0
        for row in self._tables.db.execute(_SECTIONS, (as_json([*scores]),)):
            section = self._sections[row[0]] = Section._make(row[1:])
            self._weigh_section(ranked[row[0] >> NOTE_SHIFT], section, scores[row[0]] / best, weights)

    def _coverage(self, ranked: dict[int, Ranked], certainty: float) -> dict[int, float]:
        sections = {note: self._term_counts(each) for note, each in ranked.items()}
        if certainty > _CERTAIN:
            return section_coverage(self._matcher, sections)
        return note_coverage(self._tables, self._matcher, sections)

    def _term_counts(self, ranked: Ranked) -> TermCounts:
        """A term counts twice in a name or heading."""
        section = ranked.section
        in_headings = self._matcher.find(section.trail) if section.trail else []
        found = [match[2] for match in (*ranked.matches, *in_headings, *in_headings)] + 2 * [*ranked.in_name]
        return TermCounts(Counter(found), len(section.text))

    def _shown(self, ranked: Ranked, candidate: Candidate) -> Ranked:
        if candidate.closeness and ranked.share < _SHARE_WORTH_SHOWING and not self._phrases:
            _, section, start = candidate.closeness
            ranked.section, ranked.focus = self._sections[section], (start, start)
            ranked.matches = self._matcher.find(ranked.section.text)
        return ranked

    def _tagged_notes(self) -> set[int]:
        sql = "SELECT note FROM tags WHERE tag = ?"
        return {note for tag in self._query.hashtags for note in self._tables.column(sql, fold(tag))}

    def _weigh_name(self, ranked: Ranked, text: str, plain: str, terms: str, size: int) -> None:
        found = dict(sorted(map(self._credit.__getitem__, self._credit.keys() & terms.split())))
        found |= {number: 0.8 for number, prefix in self._prefixes if f" {prefix}" in f" {plain}"}
        equal = plain == self._plain and not self._prefixes
        if not found and not equal:
            return
        ranked.in_name.update(found)
        share = sum(self._matcher.shares[number] * credit for number, credit in found.items())
        inside = f" {terms} " in self._stems or (not plain.isascii() and plain in self._plain)
        covered = min(1.0, sum(found.values()) / size)
        weights = NAME_WEIGHTS
        score = (
            weights.equal * equal
            + weights.spelled * (equal and text.casefold() == self._spelled)
            + weights.inside * inside * share**0.5
            + weights.covered * covered**2
            + weights.share * share
        )
        ranked.name_score = max(ranked.name_score, score)
        ranked.is_named |= equal
        is_subject = ranked.backlinks >= _BACKLINKS_OF_SUBJECT and share * len(self._matcher.terms) > 0.999
        ranked.is_name_meant |= equal or (inside and (size > 1 or 0 in found or is_subject))

    def _weigh_section(self, ranked: Ranked, section: Section, bm25: float, weights: SectionWeights) -> None:
        matcher, count = self._matcher, len(self._matcher.terms)
        matches = matcher.find(section.text)
        together, start, end = matcher.densest(matches)
        quoted = False
        if self._phrases:
            folded = fold_word(section.text)
            if found := next(filter(None, (phrase.pattern.search(folded) for phrase in self._phrases)), None):
                quoted = True
                if len(folded) == len(section.text):
                    start, end = found.span()
        present, exact, share_of = {*ranked.in_name}, set(), matcher.shares.__getitem__
        for _, _, term, has_typed_ending in matches:
            present.add(term)
            if has_typed_ending:
                exact.add(term)
        ranked.share = max(ranked.share, sum(map(share_of, present)))
        score = (
            weights.bm25 * bm25
            + weights.has_all * (count > 1 and len(present) == count)
            + weights.together * together**2
            + weights.all_together * (count > 2 and together > 0.999)
            + weights.exact * sum(map(share_of, exact)) ** 2
            + weights.quoted * quoted
        )
        if score > ranked.section_score:
            ranked.section_score, ranked.section = score, section
            ranked.matches, ranked.focus = matches, (start, end)
