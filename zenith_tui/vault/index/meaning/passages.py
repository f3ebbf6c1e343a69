"""The pieces of a note that each get a vector. One vector for a long text blurs what any part of it says."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from zenith_tui.vault.index.storage.extraction import cut_point
from zenith_tui.vault.index.storage.table_rows import Section
from zenith_tui.vault.markdown.body import body_start
from zenith_tui.vault.markdown.plain_text import plain_text

PASSAGE_CHARACTERS = 500
MOST_PASSAGES = 2000
"""Of one note. The rest of it is found by words."""

_LONGEST_TITLE = 150
_NOISE = re.compile(r"https?://\S+|[-=|:_*]{3,}")


class Passage(NamedTuple):
    section: int
    """Its place among the note's sections."""
    start: int
    """Where it begins in that section's text."""
    text: str
    """What the model reads."""

    @property
    def digest(self) -> bytes:
        return hashlib.blake2b(self.text.encode(), digest_size=8).digest()


def passages_of(names: list[str], sections: list[Section]) -> Iterator[Passage]:
    """The first is the note's names. In front of the others they would draw each away from what it says."""
    yield Passage(0, 0, ", ".join(names)[:_LONGEST_TITLE])
    for place, section in enumerate(sections):
        text = section.text
        start = body_start(text) if section.first_line == 1 else 0
        if start >= len(text):  # properties are read only if there is nothing else
            start = 0
        while start < len(text):
            end = cut_point(text, start, len(text), PASSAGE_CHARACTERS)
            if words := _NOISE.sub(" ", plain_text(text[start:end])).split():
                yield Passage(place, start, " ".join(words))
            start = end
