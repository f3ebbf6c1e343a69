"""Keeping links pointed at the same files when files move, each in the style it was written in."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote

from zenith_tui.errors import ZenithError
from zenith_tui.vault.changeset import Changeset
from zenith_tui.vault.disk import fold
from zenith_tui.vault.edits.folder_moves import folder_after
from zenith_tui.vault.edits.splices import Splice, in_markdown_of, spliced, with_value
from zenith_tui.vault.kinds import FileKind, is_canvas, is_markdown, kind_of
from zenith_tui.vault.links import Resolver, link_key
from zenith_tui.vault.markdown.base_links import BaseLink, links_in_base, links_in_base_blocks
from zenith_tui.vault.markdown.canvas import canvas_fields
from zenith_tui.vault.markdown.link_syntax import WrittenLink
from zenith_tui.vault.markdown.note import parse
from zenith_tui.vault.text import decode

_IN_SINGLE_QUOTES = re.compile(r"(?:^|[:\[,-])[ \t]*'(?:[^']|'')*$")
_BREAKS_A_DESTINATION = re.compile(r"[\s()%#<>\\]")
_BREAKS_ANGLES = re.compile(r"[%<>\\]")
_ENCODED_LETTER = re.compile(r"%[89A-F][0-9A-F]", re.IGNORECASE)


class Relinked(NamedTuple):
    path: str
    before: str
    after: str
    links: int


def rewrite_notes(
    changeset: Changeset,
    paths: Iterable[str],
    find: Callable[[str, str], Iterable[Splice]],
    *,
    follows_move: bool = False,
) -> list[Relinked]:
    """A link stays broken if repairing it would make its note public, as a new name with a backtick can."""
    relinked = []
    for path in sorted(paths):
        try:
            note = decode(data := changeset.read(path) or b"")
        except ZenithError:
            continue
        if splices := list(find(path, note.text)):
            after = note.encode(text := spliced(note.text, splices))
            if not changeset.exposes(path, data, after):
                changeset.write(path, data, after, follows_move=follows_move)
                relinked.append(Relinked(path, note.text, text, len(splices)))
    return relinked


class Relinker:
    def __init__(self, changeset: Changeset, moves: Mapping[str, str], *, merges: bool = False) -> None:
        """With `merges`, each new path was there before, and the old file has gone."""
        self._changeset, self._moves = changeset, moves
        self._origins = {} if merges else {new: old for old, new in moves.items()}
        namesakes = changeset.catalog.namesakes
        self._before = Resolver(
            moves, lambda name: [each for each in namesakes(name) if each not in self._origins]
        )
        self._after = Resolver(elsewhere=namesakes)
        # A link to a new name matters too: the newcomer may take it from a namesake.
        self._keys = {link_key(path) for path in (*moves, *self._origins)}

    def repair(self, *, leave: Collection[str] = (), follows_move: bool = True) -> list[Relinked]:
        """Rewrite the links that the moves, which are in the changeset already, have broken."""
        paths = self._changeset.catalog.linking_to(
            self._keys, lambda target, source: self._new_target(target, source, source) != target
        )
        paths = paths.union(filter(is_markdown, self._origins)).difference(leave)
        return rewrite_notes(self._changeset, paths, self.splices, follows_move=follows_move)

    def splices(self, path: str, text: str, origin: str = "") -> list[Splice]:
        """`origin` is where the text was, if not in the file that is now at `path`."""
        origin = origin or self._origins.get(path, path)
        if kind_of(path) is FileKind.BASE:
            return list(self._in_base(path, origin, links_in_base(text)))
        found = in_markdown_of(path, text, lambda markdown: self._in_markdown(path, origin, markdown))
        return [*found, *self._in_file_cards(text)] if is_canvas(path) else found

    def _in_markdown(self, path: str, origin: str, text: str) -> Iterator[Splice]:
        note = parse(text)
        yield from self._in_base(path, origin, links_in_base_blocks(note))
        for link in note.links:
            if link.target and (target := self._new_target(link.target, path, origin)) != link.target:
                yield link.target_start, link.target_end, as_written(target, link, text)

    def _in_base(self, path: str, origin: str, links: Iterable[BaseLink]) -> Iterator[Splice]:
        for link in links:
            target = (
                folder_after(self._changeset, link.target, self._moves)
                if link.is_folder
                else self._new_target(link.target, path, origin)
            )
            if target != link.target:
                yield link.start, link.end, link.written(target)

    def _in_file_cards(self, text: str) -> Iterator[Splice]:
        for field in canvas_fields(text):
            if field.is_path and (new := self._moves.get(self._before.resolve(field.value) or "")):
                yield with_value(text, field, new)

    def _new_target(self, target: str, source: str, origin: str) -> str:
        if origin == source and link_key(target) not in self._keys:
            return target
        meant = self._before.resolve(target, origin)
        if meant is None:
            return target
        wanted = self._moves.get(meant, meant)
        same_name = "/" not in target and posixpath.basename(wanted) == posixpath.basename(meant)
        if (wanted == meant or same_name) and self._after.resolve(target, source) == wanted:
            return target
        extension = "" if target.lower().endswith(".md") else ".md"
        forms = (form.removesuffix(extension) for form in _forms(target, meant, origin, wanted, source))
        return next((form for form in forms if self._after.resolve(form, source) == wanted), wanted)


def _forms(target: str, meant: str, origin: str, wanted: str, source: str) -> Iterator[str]:
    """Ways to name `wanted`, the one most like `target` first."""
    relative = posixpath.relpath(f"/{wanted}", f"/{posixpath.dirname(source)}")
    folder = posixpath.dirname(origin)
    if target.startswith("/"):
        yield f"/{wanted}"
    elif target.startswith(("./", "../")):
        yield relative if relative.startswith("../") else f"./{relative}"
    elif "/" not in target:
        yield posixpath.basename(wanted)
    elif folder and fold(posixpath.dirname(f"{folder}/{target}")) == fold(posixpath.dirname(meant)):
        yield relative
    yield wanted


def as_written(target: str, link: WrittenLink, text: str) -> str:
    """A part of a link, escaped for its style and place."""
    if link.style == "markdown":
        if _ENCODED_LETTER.search(text, link.target_start, link.target_end):
            return quote(target)
        target = _BREAKS_A_DESTINATION.sub(lambda char: quote(char[0]), target)
    elif link.style == "angle":
        target = _BREAKS_ANGLES.sub(lambda char: quote(char[0]), target)
    line = text[text.rfind("\n", 0, link.start) + 1 : link.start] if link.in_properties else ""
    if _IN_SINGLE_QUOTES.search(line):
        return target.replace("'", "''")
    return target.replace('"', '\\"') if '"' in line else target
