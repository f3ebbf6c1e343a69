"""Where a note's name or alias stands in another note as plain text, and the link to put there."""

import re
from collections.abc import Iterator

from zenith_tui.errors import ZenithError
from zenith_tui.vault.markdown.note import TAG, Note, parse
from zenith_tui.vault.spans import Span, Spans

_NOT_FOR_LINKING = re.compile(
    r"\[\[[^\n]{0,500}?\]\]|\[[^\[\]\n]{0,500}\](?:\([^\n)]{0,2000}\)|\[[^\[\]\n]{0,500}\]|:.*)?"
    rf"|(?:://|\bwww\.|(?<=\w)@)\S+|(?<![\w-])[\w-]+::|(?<=\s)\^[\w-]+|{TAG.pattern}"
)
"""Links, addresses, footnotes, a callout's type, a field's name, a block's id and tags."""


def unlinked_spans(note: Note, pattern: re.Pattern[str]) -> Iterator[Span]:
    """The pattern's matches where a link may go. One in a heading would break the links to that heading."""
    taken: Spans | None = None
    for found in pattern.finditer(note.structure.prose, note.body_start):
        taken = taken or _taken(note)
        if not taken.overlap(*found.span()):
            yield found.span()


def with_link(text: str, line: int, column: int, written: str, target: str) -> str:
    """The text with the mention made a link, which reads as the mention did."""
    note = parse(text)
    start = sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1]) + column
    end = start + len(written)
    if (start, end) not in unlinked_spans(note, re.compile(re.escape(written))):
        raise ZenithError("That note has changed, so nothing was linked. Choose the mention again.")
    in_table = any(kind == "Table" and first <= start < last for kind, first, last in note.structure.blocks)
    separator = "\\|" if in_table else "|"
    link = f"[[{written}]]" if written == target else f"[[{target}{separator}{written}]]"
    escape = "\\" if text[:start].endswith("!") else ""  # or it would be an embed
    return f"{text[: start - len(escape)]}{escape and escape + '!'}{link}{text[end:]}"


def _taken(note: Note) -> Spans:
    spans = [found.span() for found in _NOT_FOR_LINKING.finditer(note.structure.prose)]
    spans += [(link.start, link.end) for link in note.links]
    spans += [(start, end) for _, start, end in note.structure.headings]
    return Spans(spans)
