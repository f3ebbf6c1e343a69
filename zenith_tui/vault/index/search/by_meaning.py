"""The notes that are near a query in meaning, as candidates for `ranking`."""

import re
from collections.abc import Callable

from zenith_tui.vault.index.meaning.meanings import QueryVector
from zenith_tui.vault.index.search.candidates import SPARE, Candidate, Candidates, Closeness
from zenith_tui.vault.index.search.query import Query
from zenith_tui.vault.index.storage.tables import NOTE_SHIFT

LEAST_CLOSENESS = 0.27
"""Some note is always the nearest. Below this, it is no hit unless it has one of the words."""
LEAST_CLOSENESS_TO_ONE_WORD = 0.42
"""A word that the model does not know is close to any name that is spelled a little like it.

It holds too for several words that neither the vault nor the model knows, of which some passage always has
scraps. A higher bar for those would refuse jargon, such as `SSRI dosage`, which the model also spells out.
"""
_SHORTEST_TYPED = 4
_IDENTIFIER = re.compile(r"\S*[\d_./\\]\S*")

PendingVector = Callable[[], QueryVector | None]


def meant_text(query: Query, as_you_type: bool) -> str:
    """What the model is to read. Empty if the very letters are meant, as in `organiz*` or `E1102`."""
    unfinished = [word for word in query.prefixes if as_you_type and len(word) >= _SHORTEST_TYPED]
    text = " ".join([query.text, *unfinished]).strip()
    return "" if _IDENTIFIER.fullmatch(text) or not any(map(str.isalpha, text)) else text


def add_near_notes(candidates: Candidates, meant: QueryVector, query: Query, limit: int) -> None:
    """Also says how close the earlier candidates are, if they have vectors."""
    near = meant.similarity.near(meant.vector, limit, candidates.accepts, [*candidates.found])
    is_gibberish = meant.is_gibberish and not candidates.found
    is_one_word = len(query.text.split()) + len(query.prefixes) == 1
    for rank, note in enumerate(sorted(near, key=lambda note: -near[note].overall)):
        best, _, passage = near[note]
        score = meant.scaled(near[note].overall)
        if is_gibberish or is_one_word:
            is_close = score >= LEAST_CLOSENESS_TO_ONE_WORD
        else:
            is_close = meant.scaled(best) >= LEAST_CLOSENESS
        if rank < limit + SPARE and is_close:
            candidates.found.setdefault(note, Candidate(note))
        if candidate := candidates.found.get(note):
            section, start, _ = meant.similarity.place_of(note, passage)
            candidate.closeness = Closeness(score, (note << NOTE_SHIFT) + section, start)
