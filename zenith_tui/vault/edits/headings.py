"""Renaming a heading, and keeping the links to a note's headings pointed at them."""

import functools
import json
import re
from collections.abc import Callable, Collection, Iterator
from urllib.parse import unquote

from zenith_tui.errors import ZenithError
from zenith_tui.vault.changeset import Changeset
from zenith_tui.vault.edits.relink import Relinked, as_written, rewrite_notes
from zenith_tui.vault.edits.sections import find_part
from zenith_tui.vault.edits.splices import Splice, in_markdown_of
from zenith_tui.vault.kinds import holds_links, is_canvas
from zenith_tui.vault.links import Resolver, link_key
from zenith_tui.vault.markdown.link_syntax import WrittenLink
from zenith_tui.vault.markdown.note import BLOCK_ID, Heading, Note, parse

_MARKS = re.compile(r" {0,3}#{1,6}[ \t]+")
_NOT_IN_A_LINK = re.compile(r"[#|^:\\\[\]`$<>]|%%")
_CARD = re.compile(r'\{(?>(?:[^{}"]++|"(?>(?:[^"\\]++|\\.)*)")*)\}')
_CARD_SUBPATH = re.compile(r'"subpath"\s*:\s*("(?>(?:[^"\\]++|\\.)*)")')


def rename_heading(text: str, old: str, new: str) -> str:
    note, new = parse(text), _MARKS.sub("", new.strip(), 1) if _MARKS.match(new.strip()) else new.strip()
    heading = find_part(note, old)
    if not isinstance(heading, Heading):
        raise ZenithError(f"{old} is a block, not a heading.")
    if (block_id := BLOCK_ID.search(heading.text)) and not BLOCK_ID.search(new):
        new += f" {block_id[0]}"
    if marks := _MARKS.match(text, heading.start):
        start, end = marks.end(), marks.end() + len(heading.text)
    else:  # it is underlined
        start, end = heading.start, text.rindex("\n", heading.start, heading.body_start - 1)
    renamed = parse(text[:start] + new + text[end:])
    wanted = [new if each is heading else each.text for each in note.headings]
    if not _link_text(new) or [each.text for each in renamed.headings] != wanted:
        raise ZenithError("Give the new heading as one line of text.")
    if any(each is not heading and _link_text(each.text) == _link_text(new) for each in note.headings):
        raise ZenithError(f"The note already has a heading {new}, and links could not tell them apart.")
    return renamed.text


def follow_headings(
    changeset: Changeset, path: str, before: str, *, leave: Collection[str] = ()
) -> list[Relinked]:
    """Rewrite the links to each heading that has been reworded since the note's text was `before`."""
    old, new = parse(before), parse(changeset.text(path))
    if len(old.headings) != len(new.headings) or all(
        one.text == other.text for one, other in zip(old.headings, new.headings, strict=True)
    ):
        return []
    changeset.job.renamed_headings.append(path)
    return repoint(changeset, path, functools.partial(subpath_in, old, new, 0), leave=leave)


def subpath_in(old: Note, new: Note, skipped: int, subpath: str) -> str:
    """What a link must say in `new`, whose headings after the first `skipped` are those of `old`."""

    def successor(reference: str) -> tuple[Heading, Heading] | None:
        found = old.locate(reference)
        return (
            (found, new.headings[skipped + old.headings.index(found)]) if isinstance(found, Heading) else None
        )

    if not (meant := successor(subpath)):
        return subpath
    parts = subpath.split("#")
    pairs = [successor("#".join(parts[: depth + 1])) for depth in range(len(parts))]
    reworded = [
        _link_text(pair[1].text) if pair and pair[0].text != pair[1].text else part
        for part, pair in zip(parts, pairs, strict=True)
    ]
    trail = list(map(_link_text, meant[1].trail))
    forms = ["#".join(form) for form in (reworded, *(trail[-depth - 1 :] for depth in range(len(trail))))]
    return next((form for form in forms if new.locate(form) is meant[1]), forms[0])


def repoint(
    changeset: Changeset, path: str, reword: Callable[[str], str], *, leave: Collection[str] = ()
) -> list[Relinked]:
    """Pass what follows the `#` of each link to one note through `reword`."""
    resolver, reword = Resolver(elsewhere=changeset.catalog.namesakes), functools.cache(reword)

    def leads_here(target: str, source: str) -> bool:
        return resolver.resolve(target, source) == path

    def in_links(source: str, text: str) -> Iterator[Splice]:
        for link in parse(text).links if "#" in text else ():
            if link.subpath and leads_here(link.target, source) and reword(link.subpath) != link.subpath:
                yield subpath_splice(link, text, reword(link.subpath))

    def in_cards(source: str, text: str) -> Iterator[Splice]:
        for card in _CARD.finditer(text):
            if field := _CARD_SUBPATH.search(text, *card.span()):
                try:
                    node = json.loads(card[0], strict=False)
                except ValueError:
                    continue
                subpath = str(node.get("subpath")).removeprefix("#")
                if leads_here(str(node.get("file")), source) and reword(subpath) != subpath:
                    yield *field.span(1), json.dumps(f"#{reword(subpath)}", ensure_ascii=False)

    def splices(source: str, text: str) -> list[Splice]:
        found = in_markdown_of(source, text, functools.partial(in_links, source))
        return [*found, *in_cards(source, text)] if is_canvas(source) else found

    sources = ({path} | changeset.catalog.linking_to([link_key(path)], leads_here)).difference(leave)
    notes = (source for source in sources if holds_links(source))
    return rewrite_notes(changeset, notes, splices)


def _link_text(heading: str) -> str:
    """Obsidian too links to a heading without what would end the link or mean something else in it."""
    return " ".join(_NOT_IN_A_LINK.sub(" ", heading).split())


def subpath_splice(link: WrittenLink, text: str, subpath: str) -> Splice:
    return *_subpath_span(link, text), "#".join(as_written(part, link, text) for part in subpath.split("#"))


def _subpath_span(link: WrittenLink, text: str) -> tuple[int, int]:
    start = text.index("#", link.target_end) + 1
    if link.style == "wiki":
        start = text.index(link.subpath, start)
        return start, start + len(link.subpath)
    ends = range(start + len(link.subpath), link.end + 1)
    return start, next((end for end in ends if unquote(text[start:end]) == link.subpath), ends[0])
