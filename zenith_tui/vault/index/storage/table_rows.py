"""What the index holds of a file, as the rows of the index's tables, each still without its note's id."""

from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct

from zenith_tui.vault.index.storage.analyzer import Analyzer, fold_word, words_of

UNSURE = 0
"""The stamp of a file so fresh that another write could leave its times as they are, or that
could not be judged. It equals no stamp on disk, so the file is read again."""

NO_PDF = "path NOT LIKE '%.pdf'"
"""For the SQL that lists or counts notes."""

NameRow = tuple[str, bool, str, int, str]
"""Text, whether it is an alias, `plain_name`, how many terms a query for it has, and its terms."""


class Section(NamedTuple):
    trail: str
    first_line: int
    last_line: int
    text: str


class TableRows(Struct, array_like=True):
    names: list[NameRow]
    sections: list[Section]
    section_terms: list[tuple[str, str, str]]
    links: list[tuple[str, str, int]]
    subpaths: list[tuple[str, str, str, int]]
    labels: list[tuple[str, str]]
    tags: list[tuple[str, str]]
    properties: list[tuple[int, str, str | None]]
    fields: list[tuple[int, str, str | None]]
    tasks: list[tuple[int, str, str]]
    metadata: list[tuple[bytes, bytes, bytes]]


class FileStatus(IntEnum):
    ATTACHMENT = 0
    NOTE = 1
    """Or a PDF, once its text is indexed."""
    EXCLUDED = 2
    """A note among Obsidian's excluded files: it can be opened and linked, but is not searched."""
    # The rest are never stored.
    PRIVATE = 3
    UNREADABLE = 4
    GONE = 5
    UNPARSED = 6
    """A PDF that may have a private tag, for all that is known yet."""


class FileRecord(Struct, array_like=True):
    kind: FileStatus
    stamp: int = UNSURE
    modified: float = 0.0
    digest: int = 0
    """Of its kind and contents."""
    rows: TableRows | None = None
    """None for an attachment, and where the digest was known already."""


def section_terms(
    analyzer: Analyzer, names: list[NameRow], sections: list[Section]
) -> list[tuple[str, str, str]]:
    """For each section, the terms of the note's names, of its headings and of its text."""
    name = " ".join(dict.fromkeys(" ".join(row[-1] for row in names).split()))
    return [(name, analyzer.terms(trail), analyzer.terms(text)) for trail, _, _, text in sections]


def plain_name(text: str) -> str:
    """Equal for names that differ only in case, accents or punctuation."""
    return " ".join(words_of(text)) or fold_word(text.strip())
