"""Replacing text wherever a note has it as prose."""

import re
from collections.abc import Iterator

from zenith_tui.errors import ZenithError
from zenith_tui.vault.edits.splices import Splice, in_markdown_of, spliced, urls_in
from zenith_tui.vault.markdown.front_matter import read_front_matter
from zenith_tui.vault.markdown.note import BLOCK_ID, TAG, Note, parse
from zenith_tui.vault.markdown.structure import BLANK
from zenith_tui.vault.spans import Span, Spans

_NOT_PROSE = re.compile(f"{BLANK}+")
_MARKUP = re.compile(r"\[[!^][^\s\[\]]+\]")
"""A callout's type, or a footnote's label."""
_TEMPLATER = re.compile(r"<%(?:(?!<%).)*?%>", re.S)


class Replacement:
    """Code, math, a URL, a tag, a block's id and where a link leads change only if `old` holds all of one."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = re.compile(re.escape(old)), new
        self.passed_over = 0

    def __call__(self, path: str, text: str) -> str:
        replaced = spliced(text, in_markdown_of(path, text, self._splices))
        if replaced != text:
            before, after = read_front_matter(text), read_front_matter(replaced)
            if not before.problem and (after.problem or bool(before.end) != bool(after.end)):
                raise ZenithError("Its properties would not be valid YAML. Leave it out of the query.")
        return replaced

    def _splices(self, text: str) -> Iterator[Splice]:
        if not self._old.search(text):
            return
        kept = Spans(_not_prose(parse(text)))
        for found in self._old.finditer(text):
            if kept.hold(found.start()) or kept.hold(found.end()):
                self.passed_over += 1
            else:
                yield *found.span(), self._new


def _not_prose(note: Note) -> Iterator[Span]:
    text, prose = note.text, note.structure.prose
    for marks in (_NOT_PROSE, TAG, BLOCK_ID, _MARKUP):
        yield from (found.span() for found in marks.finditer(prose, note.body_start))
    yield from urls_in(text)
    yield from (found.span() for found in _TEMPLATER.finditer(text))
    for link in note.links:
        if link.style != "wiki":
            yield link.target_start - 1, link.end
        else:
            yield link.start, link.end if link.display is None else link.end - 2 - len(link.display)
    for key in note.front_matter.values:
        if found := re.compile(rf"^{re.escape(key)}:", re.M).search(text, 0, note.body_start):
            yield found.span()
