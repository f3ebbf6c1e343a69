"""BM25 on a scale of its own, on which a text that has each term once scores 1.

FTS5's scores can only be compared with each other, but the best of poor matches is still poor. And FTS5
scores sections, while the words of a question may be spread over a whole note.
"""

from collections import Counter
from typing import NamedTuple

from zenith_tui.vault.index.search.matches import Matcher
from zenith_tui.vault.index.storage.tables import NOTE_SHIFT, IndexTables, as_json

_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
"""BM25's k1 and b."""
_USUAL_SECTION = 1000
_MOST_SECTIONS_MEASURED = 100
_MOST_SECTIONS_OF_TERM = 3000
"""A commoner term weighs too little to be looked for in the rest of a note."""

_LENGTHS = f"""
SELECT value, (SELECT sum(length(text)) FROM sections
    WHERE sections.id BETWEEN value << {NOTE_SHIFT} AND (value << {NOTE_SHIFT}) + {_MOST_SECTIONS_MEASURED})
FROM json_each(?)"""
_NOTE_OF_EACH_SECTION = f"""
SELECT rowid >> {NOTE_SHIFT} FROM section_terms
WHERE section_terms MATCH ? AND rowid >> {NOTE_SHIFT} IN (SELECT value FROM json_each(?))"""


class TermCounts(NamedTuple):
    """Of a note's best section."""

    counts: Counter[int]
    """By the term's number."""
    characters: int


def section_coverage(matcher: Matcher, sections: dict[int, TermCounts]) -> dict[int, float]:
    return {
        note: _bm25(matcher, counts, characters / _USUAL_SECTION)
        for note, (counts, characters) in sections.items()
    }


def note_coverage(tables: IndexTables, matcher: Matcher, sections: dict[int, TermCounts]) -> dict[int, float]:
    """Each other section that has a term counts once, which spares reading it."""
    notes = as_json([*sections])
    totals = {note: section.counts.copy() for note, section in sections.items()}
    for number, term in enumerate(matcher.terms):
        if term.sections <= _MOST_SECTIONS_OF_TERM:
            for note, count in Counter(tables.column(_NOTE_OF_EACH_SECTION, term.expression, notes)).items():
                totals[note][number] += count - (number in totals[note])
    lengths = {note: length or 1 for note, length in tables.db.execute(_LENGTHS, (notes,))}
    # The lower quartile, as long notes are the likelier to be candidates. Stubs must not make the rest long.
    usual = max(sorted(lengths.values())[len(lengths) // 4], _USUAL_SECTION // 2)
    return {note: _bm25(matcher, counts, lengths[note] / usual) for note, counts in totals.items()}


def _bm25(matcher: Matcher, counts: Counter[int], relative_length: float) -> float:
    half = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_length)
    return sum(matcher.shares[term] * n * (_SATURATION + 1) / (n + half) for term, n in counts.items())
