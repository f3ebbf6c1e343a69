"""The notes worth ranking, as FTS5's BM25 finds them.

Scoring a matching section costs twenty times as much as passing over it, so the plan scores as few as it can:
those with every term, then those with a rare one, and the rest only if that gave too little.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from zenith_tui.vault.index.search.conditions import Conditions
from zenith_tui.vault.index.search.link_graph import LinkGraph
from zenith_tui.vault.index.search.matches import Term
from zenith_tui.vault.index.storage.table_rows import FileStatus, plain_name
from zenith_tui.vault.index.storage.tables import NOTE_SHIFT, IndexTables
from zenith_tui.vault.links import link_key

SPARE = 4
"""Candidates beyond the hits asked for."""

_FEWEST_SCORED = 700
_SCORED_PER_TERM = 150
_SHARE_SCORED = 1 / 40
_SECTIONS = (
    "SELECT rowid, -bm25(section_terms, 4, 2, 1) FROM section_terms WHERE section_terms MATCH ?"
    " ORDER BY 2 DESC LIMIT ?"
)
_NAMES = "SELECT rowid, -bm25(name_terms) FROM name_terms WHERE name_terms MATCH ? ORDER BY 2 DESC LIMIT ?"


class Closeness(NamedTuple):
    """Of a note to the query, in meaning."""

    score: float
    """From about 0 for a note on another subject to 1."""
    section: int
    start: int
    """With the section's id, where its closest passage begins."""


@dataclass(slots=True)
class Candidate:
    note: int
    sections: dict[int, float] = field(default_factory=dict)
    """BM25 scores by section id; empty if it was found otherwise."""
    is_so_called: bool = False
    """Whether other notes link to it with the query's words."""
    closeness: Closeness | None = None


class Candidates:
    def __init__(self, tables: IndexTables, conditions: Conditions, limit: int) -> None:
        self.found: dict[int, Candidate] = {}
        self._tables, self._conditions, self._limit = tables, conditions, limit
        self.accepts = conditions.accepts

    def by_sections(self, terms: list[Term], sections: int) -> None:
        budget, wanted = max(_FEWEST_SCORED, int(sections * _SHARE_SCORED)), self._limit + SPARE
        every = [term.expression for term in terms]
        for phrase in self._conditions.phrases:
            self._gather(_SECTIONS, phrase.expression, wanted)
        if terms[0].sections > 4 * budget:  # even the rarest is everywhere, so a heading must have it
            self._gather(_SECTIONS, " AND ".join([f"{{name trail}}: {every[0]}", *every[1:]]), wanted)
        if len(self.found) < wanted and len(terms) > 1:
            self._gather(_SECTIONS, " AND ".join(every), wanted)
        if len(self.found) < wanted:
            rare = _affordable(terms, max(budget, _SCORED_PER_TERM * len(terms)))
            self._gather(_SECTIONS, " OR ".join(every[:rare]), wanted)
            while len(self.found) < self._limit and rare < len(terms):
                self._gather(_SECTIONS, every[rare], wanted)
                rare += 1

    def by_names(self, expressions: list[str]) -> None:
        self._gather(_NAMES, " OR ".join(expressions), self._limit // 2 + 2 + len(expressions) // 4)

    def by_whole_name(self, text: str) -> None:
        for note in self._tables.column(
            f"SELECT files.id FROM names JOIN files ON files.id = names.id >> {NOTE_SHIFT}"
            " WHERE plain = ? AND plain != '' AND kind = ? LIMIT 50",
            plain_name(text),
            FileStatus.NOTE,
        ):
            self._add(note)

    def by_link_text(self, text: str) -> None:
        """Words that two notes or more use for a third are as good as an alias of it."""
        tables = self._tables
        sql = (
            "SELECT target, path FROM labels JOIN files ON id = note WHERE label = ? AND label != '' LIMIT 50"
        )
        sources: dict[str, set[str]] = {}
        for target, source in tables.db.execute(sql, (tables.analyzer.terms(text),)).fetchall():
            others = sources.setdefault(link_key(target), set())
            is_second = len(others) == 1 and source not in others
            others.add(source)
            path = LinkGraph(tables).resolve(target, source) if is_second else None
            file = tables.file(path) if path else None
            if file and file.kind == FileStatus.NOTE and (candidate := self._add(file.id)):
                candidate.is_so_called = True

    def newest(self) -> None:
        for note in self._tables.column(
            "SELECT id FROM files WHERE kind = ? ORDER BY modified DESC", FileStatus.NOTE
        ):
            if self._add(note) and len(self.found) >= self._limit:
                return

    def _add(self, note: int) -> Candidate | None:
        if not (candidate := self.found.get(note)) and self.accepts(note):
            candidate = self.found[note] = Candidate(note)
        return candidate

    def _gather(self, sql: str, expression: str, count: int) -> None:
        """The best row of each of the best notes."""
        seen = set()
        # One long note may hold most of the best rows, and conditions may turn most of them down.
        for most_rows in (-1,) if self._conditions else (count * 8, -1):
            rows = 0
            for row, score in self._tables.db.execute(sql, (expression, most_rows)):
                rows += 1
                if (note := row >> NOTE_SHIFT) not in seen and (candidate := self._add(note)):
                    seen.add(note)
                    if sql is _SECTIONS:
                        candidate.sections[row] = max(score, candidate.sections.get(row, 0.0))
                    if len(seen) == count:
                        return
            if rows != most_rows:
                return


def _affordable(rarest_first: list[Term], budget: int) -> int:
    rows = 0
    for count, term in enumerate(rarest_first):
        rows += term.sections
        if count and rows > budget:
            return count
    return len(rarest_first)
