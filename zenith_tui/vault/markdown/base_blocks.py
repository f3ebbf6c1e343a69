"""The bases that a note shows: `![[Books.base#View]]`, and `base` code blocks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from zenith_tui.vault.kinds import FileKind, kind_of
from zenith_tui.vault.markdown.note import Note

_FENCE = re.compile(r"(?<![`~])(`{3,}|~{3,})[ \t]*base[ \t]*\n", re.I)


class BaseBlock(NamedTuple):
    start: int
    body_start: int
    written: str
    margin: int
    """The width of the marks of the quotes and lists that it is in."""

    @property
    def source(self) -> str:
        return re.sub(self._marks, "", self.written)

    @property
    def aligned_source(self) -> str:
        """With blanks for the marks, so that its offsets count from `body_start`."""
        return re.sub(self._marks, lambda marks: " " * len(marks[0]), self.written)

    @property
    def _marks(self) -> str:
        return rf"(?m)^[> \t]{{0,{self.margin}}}"


def base_blocks(note: Note) -> Iterator[BaseBlock]:
    text = note.text
    if not (("```" in text or "~~~" in text) and _FENCE.search(text)):  # far quicker than parsing
        return
    for kind, start, end in note.structure.blocks:
        if kind == "CodeBlock" and (fence := _FENCE.match(text, start, end)):
            written = text[fence.end() : end].rstrip().rstrip(fence[1][0])
            yield BaseBlock(start, fence.end(), written, start - text.rfind("\n", 0, start) - 1)


class EmbeddedBase(NamedTuple):
    offset: int
    target: str = ""
    view: str = ""
    text: str | None = None
    """Of a code block, which has no target."""


def embedded_bases(note: Note) -> list[EmbeddedBase]:
    if "base" not in note.text.lower():
        return []
    found = [
        EmbeddedBase(link.start, link.target, link.subpath)
        for link in note.links
        if link.embed and kind_of(link.target) is FileKind.BASE
    ]
    found += (EmbeddedBase(block.start, text=block.source) for block in base_blocks(note))
    return sorted(found, key=lambda base: base.offset)
