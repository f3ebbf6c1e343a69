"""A parsed note. Each part is worked out when first asked for."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from zenith_tui.vault.markdown.body import body_start
from zenith_tui.vault.markdown.front_matter import FrontMatter, Value, read_front_matter
from zenith_tui.vault.markdown.link_syntax import WrittenLink, find_links
from zenith_tui.vault.markdown.structure import Structure, read_structure

_ATX = re.compile(r"#{1,6}(?:[ \t]+|$)(.*)")
TAG = re.compile(
    r"#(?<![^\s*_~=>|]#)([^\s\0!-,.:-@\[-^`{-~\u2000-\u200c\u200e-\u206f\u3001-\u3003\u3008-\u301f，：；！？（）]+)"
)
BLOCK_ID = re.compile(r"\^(?<![^\s\]]\^)([A-Za-z0-9-]+)[ \t]*$", re.M)
_TASK = re.compile(r"(?:[-*+]|\d+[.)])[ \t]+\[(.)\](?:[ \t]+(.*)|$)", re.M)
_HTML_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


@dataclass(slots=True)
class Heading:
    """A heading, and the section under it."""

    text: str
    level: int
    line: int
    start: int
    body_start: int
    """Just after the heading's own line or lines."""
    end: int
    """The end of its section, subsections included."""
    trail: tuple[str, ...]
    """The headings above it, then its own text."""


@dataclass(slots=True)
class Block:
    id: str
    line: int
    start: int
    end: int
    """Before the final newline. The id is within the block, or on its own line after it."""
    id_start: int
    """Where the `^` is."""
    id_end: int


@dataclass(slots=True)
class Task:
    status: str
    """The character between the brackets; a space while the task is open."""
    text: str
    line: int


class Note:
    def __init__(self, text: str) -> None:
        self.text = text
        self.body_start = body_start(text)

    @cached_property
    def front_matter(self) -> FrontMatter:
        return read_front_matter(self.text)

    @cached_property
    def structure(self) -> Structure:
        return read_structure(self.text, self.body_start)

    @property
    def properties(self) -> dict[str, Value]:
        return self.front_matter.values

    @cached_property
    def aliases(self) -> list[str]:
        written = self.front_matter.texts("aliases") + self.front_matter.texts("alias")
        return list(dict.fromkeys(filter(None, map(str.strip, written))))

    @cached_property
    def tags(self) -> list[str]:
        """From the properties and the body, without `#`, each once and as first spelled."""
        listed = self.front_matter.texts("tags") + self.front_matter.texts("tag")
        names = " ".join(listed).replace(",", " ").replace("#", " ").split()
        if found := list(TAG.finditer(self.structure.prose, self.body_start)):
            starts = [link.start for link in self.links]
            for tag in found:
                before = bisect_right(starts, tag.start()) - 1
                if before < 0 or self.links[before].end <= tag.start():
                    names.append(tag[1])
        spellings: dict[str, str] = {}
        for name in (name.strip("/") for name in names):
            if name and not name.isdigit():
                spellings.setdefault(name.casefold(), name)
        return list(spellings.values())

    @cached_property
    def links(self) -> list[WrittenLink]:
        """Links and embeds, in order: none in code, and none to the web."""
        return find_links(self.text, self.structure.prose, self.body_start)

    @cached_property
    def headings(self) -> list[Heading]:
        """Those that divide the note: not one inside a quote, a callout or a list."""
        text, line, position = self.text, 1, 0
        headings: list[Heading] = []
        above: list[Heading] = []
        outermost = {start for _, start, _ in self._outermost_blocks}
        for level, start, end in (each for each in self.structure.headings if each[1] in outermost):
            title = _heading_text(text[start:end])
            start = text.rfind("\n", 0, start) + 1
            line, position = line + text.count("\n", position, start), start
            while above and above[-1].level >= level:
                above.pop().end = start
            trail = (*above[-1].trail, title) if above else (title,)
            headings.append(Heading(title, level, line, start, end, len(text), trail))
            above.append(headings[-1])
        return headings

    @cached_property
    def blocks(self) -> dict[str, Block]:
        """By id in lower case, without `^`."""
        blocks: dict[str, Block] = {}
        for mark in BLOCK_ID.finditer(self.structure.prose, self.body_start):
            if span := self._block_marked_at(mark.start(), mark.end()):
                start = self.text.rfind("\n", 0, span[0]) + 1
                block = Block(mark[1], self.line_of(start), start, span[1], mark.start(), mark.end(1))
                blocks.setdefault(mark[1].lower(), block)
        return blocks

    @cached_property
    def tasks(self) -> list[Task]:
        items = (start for kind, start, _ in self.structure.blocks if kind == "Item")
        found = (_TASK.match(self.text, _after_indent(self.text, start)) for start in items)
        return [Task(task[1], (task[2] or "").strip(), self.line_of(task.start())) for task in found if task]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def find_headings(self, reference: str) -> list[Heading]:
        """The headings that `Title`, `## Title`, `Parent#Title` or `Parent › Title` may mean.

        An exact spelling wins over one that differs in case, punctuation, emoji or markup.
        """
        reference = reference.strip()
        marked = _ATX.fullmatch(reference)
        level = len(reference) - len(reference.lstrip("#")) if marked else None
        whole = [marked[1] if marked else reference]
        nested = [part.strip() for part in re.split(r"#| › | > |::", reference) if part.strip()]
        for spell in (str, str.casefold, _bare_words):
            for parts in (whole, nested):
                wanted = [spell(part) for part in parts]
                if found := [h for h in self.headings if _ends_trail(wanted, list(map(spell, h.trail)))]:
                    return [heading for heading in found if heading.level == level] or found
        return []

    def locate(self, subpath: str) -> Heading | Block | None:
        """What a link's `#Heading` or `#^id` leads to."""
        if subpath.startswith("^"):
            return self.blocks.get(subpath[1:].lower())
        return next(iter(self.find_headings(subpath)), None)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    @cached_property
    def _outermost_blocks(self) -> list[tuple[str, int, int]]:
        outermost, reached = [], 0
        for block in self.structure.blocks:
            if block[2] > reached:
                outermost.append(block)
                reached = block[2]
        return outermost

    def _block_marked_at(self, mark: int, mark_end: int) -> tuple[int, int] | None:
        blocks, outermost = self.structure.blocks, self._outermost_blocks
        place = bisect_right(outermost, mark, key=lambda block: block[1]) - 1
        if place < 0:
            return None
        kind, start, end = outermost[place]
        if start == mark:  # on a line of its own, it names the block before
            _, start, end = outermost[max(place - 1, 0)]
            return start, start + len(self.text[start:end].rstrip())
        if kind == "List":
            inner = bisect_right(blocks, mark, key=lambda block: block[1]) - 1
            while blocks[inner][1] > start and (blocks[inner][0] != "Item" or blocks[inner][2] <= mark):
                inner -= 1
            return _after_indent(self.text, blocks[inner][1]), mark_end
        return start, mark_end


def parse(text: str) -> Note:
    """`text` has LF line endings and no BOM, as `vault.text.decode` gives it."""
    return Note(text)


def _heading_text(source: str) -> str:
    source = source.strip()
    if not (marked := _ATX.fullmatch(source)):
        return " ".join(source.rpartition("\n")[0].split())
    unclosed = marked[1].rstrip("#")
    return (unclosed if unclosed[-1:] in ("", " ", "\t") else marked[1]).strip()


def _bare_words(text: str) -> str:
    text = unicodedata.normalize("NFKC", _HTML_TAG.sub("", text)).casefold()
    return "".join(filter(str.isalnum, text)) or text


def _ends_trail(wanted: list[str], trail: list[str]) -> bool:
    """Whether `wanted` ends as `trail` does, and names some of the headings above, in order."""
    above = iter(trail[:-1])
    return wanted[-1:] == trail[-1:] and all(part in above for part in wanted[:-1])


def _after_indent(text: str, position: int) -> int:
    while text[position : position + 1] in (" ", "\t", "\n", ">"):
        position += 1
    return position
