"""What the index keeps of one file. A kind of file is searched if `_EXTRACTORS` has a function for it."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from zenith_tui.vault.bases.metadata import NoteMetadata, canvas_metadata, note_metadata
from zenith_tui.vault.disk import fold
from zenith_tui.vault.index.storage.analyzer import Analyzer, words_of
from zenith_tui.vault.index.storage.table_rows import Section, TableRows, plain_name, section_terms
from zenith_tui.vault.kinds import FileKind, kind_of
from zenith_tui.vault.links import link_key
from zenith_tui.vault.markdown.base_blocks import base_blocks
from zenith_tui.vault.markdown.base_links import links_in_base_blocks
from zenith_tui.vault.markdown.canvas import canvas_fields
from zenith_tui.vault.markdown.front_matter import scalars
from zenith_tui.vault.markdown.note import Note, Task, parse
from zenith_tui.vault.markdown.task_fields import inline_fields
from zenith_tui.vault.text import decode

SECTION_CHARACTERS = 2000
MOST_SECTIONS = 1000
"""A huge note gets longer sections, and at most about four times this many."""
MOST_NAMES = 100
LONGEST_NAME = 250
TRAIL_SEPARATOR = " › "

_BLOB = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+|(?<=```compressed-json)[A-Za-z0-9+/=\n]+")


@dataclass(slots=True)
class Extract:
    titles: list[str] = field(default_factory=list)
    """The file's name first, then any title that the note gives itself."""
    aliases: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    links: dict[str, int] = field(default_factory=dict)
    """The first line of each target."""
    subpaths: dict[tuple[str, str], int] = field(default_factory=dict)
    """The first line of each link to a heading or block, by its target and subpath."""
    labels: list[tuple[str, str]] = field(default_factory=list)
    """The text shown for a link, and its target."""
    tags: list[str] = field(default_factory=list)
    properties: list[tuple[str, str | None]] = field(default_factory=list)
    """A list has one pair for each item."""
    fields: list[tuple[str, str | None]] = field(default_factory=list)
    """Dataview's `key:: value`."""
    tasks: list[Task] = field(default_factory=list)
    metadata: NoteMetadata = field(default_factory=NoteMetadata)


def is_indexed(path: str) -> bool:
    """Whether the index reads the file, and does not only list it."""
    return kind_of(path) in _EXTRACTORS


def extract(path: str, data: bytes) -> Extract:
    return _named(path, _EXTRACTORS[kind_of(path)](data))


def extract_pdf(path: str, pages: list[str]) -> Extract:
    """No section crosses pages, and its lines are its page's number."""
    longest = max(SECTION_CHARACTERS, sum(map(len, pages)) // MOST_SECTIONS)
    sections = []
    for number, page in enumerate(pages, 1):
        start, text = 0, f"{page}\n" if page else ""
        while start < len(text):
            cut = cut_point(text, start, len(text), longest)
            sections.append(Section("", number, number, text[start:cut]))
            start = cut
    return _named(path, Extract(sections=sections))


def make_rows(extracted: Extract, analyzer: Analyzer, *, searchable: bool) -> TableRows:
    names = [
        (name, place >= len(extracted.titles), plain_name(name), _size(name, analyzer), analyzer.terms(name))
        for place, name in enumerate(extracted.titles + extracted.aliases)
    ]
    sections = extracted.sections if searchable else []
    return TableRows(
        names=names,
        sections=sections,
        section_terms=section_terms(analyzer, names, sections),
        links=[(target, link_key(target), line) for target, line in extracted.links.items()],
        subpaths=[(*link, link_key(link[0]), line) for link, line in extracted.subpaths.items()],
        labels=[(analyzer.terms(label), target) for label, target in extracted.labels],
        tags=[(fold(tag), tag) for tag in extracted.tags],
        properties=[(place, fold(key), value) for place, (key, value) in enumerate(extracted.properties)],
        fields=[(place, fold(key), value) for place, (key, value) in enumerate(extracted.fields)],
        tasks=[(task.line, task.status, task.text) for task in extracted.tasks],
        metadata=[extracted.metadata] if any(extracted.metadata) else [],
    )


def _size(name: str, analyzer: Analyzer) -> int:
    return len(analyzer.query_terms(words_of(name))) or 1


def _named(path: str, extracted: Extract) -> Extract:
    name = posixpath.basename(path).rpartition(".")[0]
    titles = {title.casefold(): title for title in extracted.titles if len(title) <= LONGEST_NAME}
    titles.pop(name.casefold(), None)
    extracted.titles = [name, *titles.values()]
    extracted.sections = extracted.sections or [Section("", 1, 1, "")]
    return extracted


def _text(data: bytes) -> str:
    decoded = decode(data)
    text = "" if decoded.binary else decoded.text
    if ";base64," in text or "```compressed-json" in text:  # pasted images, Excalidraw's drawings
        return _BLOB.sub(lambda blob: "\n" * blob[0].count("\n"), text)
    return text


def _from_markdown(data: bytes) -> Extract:
    note = parse(_text(data))
    opening = [heading.text for heading in note.headings[:1] if heading.level == 1]
    extracted = Extract(
        titles=note.front_matter.texts("title")[:1] + opening,
        aliases=[alias for alias in note.aliases[:MOST_NAMES] if len(alias) <= LONGEST_NAME],
        sections=list(_sections(note)),
        tags=note.tags,
        metadata=note_metadata(note),
        properties=[
            (key, item)
            for key, value in note.properties.items()
            for item in ((None,) if value is None else [*scalars(value)] or [""])
        ],
        fields=[(each.key, each.value) for each in inline_fields(note)],
        tasks=note.tasks,
    )
    _add_links(extracted, note)
    if in_base := next(links_in_base_blocks(note), None):
        extracted.links[""] = note.line_of(in_base.start)  # no link, but a move must look at this note
    elif any(base_blocks(note)):
        extracted.links[""] = 0  # on no line: only the rename of a tag or property must look
    return extracted


def _add_links(extracted: Extract, note: Note, line: int | None = None) -> None:
    for link in note.links:
        if link.subpath:
            extracted.subpaths.setdefault((link.target, link.subpath), line or link.line)
        if link.target:
            extracted.links.setdefault(link.target, line or link.line)
            if link.display and not link.embed and len(link.display) <= LONGEST_NAME:
                extracted.labels.append((link.display, link.target))


def _from_canvas(data: bytes) -> Extract:
    """Each card is a section. Its lines are the one line of JSON that holds it."""
    extracted = Extract(metadata=canvas_metadata(text := _text(data)))
    for card in canvas_fields(text):
        if card.is_path:
            extracted.links.setdefault(card.value, card.line)
            continue
        note = parse(f"{card.value}\n\n")
        _add_links(extracted, note, card.line)
        extracted.tags += note.tags
        extracted.sections += (Section("", card.line, card.line, part.text) for part in _sections(note))
    if len(parts := extracted.sections) > MOST_SECTIONS:
        size = len(parts) // MOST_SECTIONS + 1
        groups = (parts[start : start + size] for start in range(0, len(parts), size))
        extracted.sections = [
            Section("", group[0].first_line, group[-1].last_line, "".join(part.text for part in group))
            for group in groups
        ]
    return extracted


_EXTRACTORS: dict[FileKind, Callable[[bytes], Extract]] = {
    FileKind.MARKDOWN: _from_markdown,
    FileKind.CANVAS: _from_canvas,
}


def _sections(note: Note) -> Iterator[Section]:
    text, line = note.text, 1
    longest = max(SECTION_CHARACTERS, len(text) // MOST_SECTIONS)
    for trail, start, end in _divisions(note):
        while start < end:
            cut = cut_point(text, start, end, longest)
            piece = text[start:cut]
            yield Section(trail, line, line + piece.rstrip().count("\n"), piece)
            line += text.count("\n", start, cut)
            start = cut


def _divisions(note: Note) -> Iterator[tuple[str, int, int]]:
    """One for each heading. Properties, or a heading with nothing under it, join what follows."""
    text, trail, start, content = note.text, "", 0, note.body_start
    shortest = len(text) // MOST_SECTIONS if len(note.headings) > MOST_SECTIONS else 0
    for heading in note.headings:
        if text[content : heading.start].strip() and heading.start - start > shortest:
            yield trail, start, heading.start
            start = heading.start
        trail = TRAIL_SEPARATOR.join(title[:LONGEST_NAME] for title in heading.trail if title)
        content = heading.body_start
    yield trail, start, len(text)


def cut_point(text: str, start: int, end: int, longest: int) -> int:
    """Where a section that is too long breaks: between paragraphs if possible, never leaving a scrap."""
    if end - start <= longest * 5 // 4:
        return end
    for gap in ("\n\n", "\n", ". ", "。", " "):
        if (found := text.rfind(gap, start + longest // 2, start + longest)) >= 0:
            return found + len(gap)
    return start + longest
