"""The links that a set of changes breaks, or turns to another file.

The changed files come with the question, and hide what the index holds of them. So the answer is the same
before the changes are made and after.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from zenith_tui.vault.disk import fold
from zenith_tui.vault.index.results import ChangedFile, DamagedLink
from zenith_tui.vault.index.search.link_graph import LinkGraph
from zenith_tui.vault.kinds import FileKind, is_canvas, is_markdown, kind_of
from zenith_tui.vault.links import Resolver, is_placeholder, link_key
from zenith_tui.vault.markdown.base_links import BaseLink, links_in_base, links_in_base_blocks
from zenith_tui.vault.markdown.canvas import canvas_fields
from zenith_tui.vault.markdown.note import Note, parse

_Link = tuple[str, str, int]
"""Target, subpath and line."""


class _VaultState(Resolver):
    """The vault on one side of the changes."""

    def __init__(
        self, graph: LinkGraph, changed: set[str], texts: dict[str, str], note: Callable[[str], Note]
    ) -> None:
        super().__init__(texts, cache(lambda name: [*set(graph.namesakes(name)) - changed]))
        self.note = cache(lambda path: parse(texts[path]) if path in texts else note(path))

    def links(self, path: str) -> Iterator[_Link]:
        if is_markdown(path):
            yield from ((link.target, link.subpath, link.line) for link in self.note(path).links)
            yield from _file_links(self.note(path), links_in_base_blocks(self.note(path)))
        if kind_of(path) is FileKind.BASE:
            yield from _file_links(self.note(path), links_in_base(self.note(path).text))
        for card in canvas_fields(self.note(path).text) if is_canvas(path) else ():
            if card.is_path:
                yield card.value, "", card.line
            else:
                yield from ((link.target, link.subpath, card.line) for link in parse(card.value).links)

    def lacks(self, path: str, subpath: str) -> bool:
        return bool(subpath) and is_markdown(path) and not self.note(path).locate(subpath)


def damaged_links(
    graph: LinkGraph, files: list[ChangedFile], read: Callable[[str], str]
) -> list[DamagedLink]:
    """`read` gives the text of a file that is not among `files`."""
    changed = {path for file in files for path in (file.old, file.new) if path}
    note = cache(lambda path: parse(read(path)))
    before = _VaultState(graph, changed, {file.old: file.before for file in files if file.old}, note)
    after = _VaultState(graph, changed, {file.new: file.after for file in files if file.new}, note)
    origins = {file.new: file.old for file in files if file.new}
    others = {path for file in files for path in _exposed(graph, file, before, after)} - changed
    if any(file.new is None for file in files):
        others |= graph.holding_bases() - changed
    graph.consulted.update(others)
    sources = origins | {path: path for path in sorted(others)}
    return [link for new, old in sources.items() for link in _in_file(old, new, before, after, origins)]


def _exposed(graph: LinkGraph, file: ChangedFile, before: _VaultState, after: _VaultState) -> set[str]:
    """The files whose links this change could harm. Those of a move are repaired with it."""
    if file.new is None:
        return graph.mentioning(file.old or "")
    if file.old is None:
        return graph.mentioning(file.new) if before.namesakes(file.new) else set()
    if is_markdown(file.old) and _anchors(before.note(file.old)) - _anchors(after.note(file.new)):
        return {source for source, *_ in graph.mentions_of_parts(file.old)}
    return set()


def _in_file(
    old: str | None, new: str, before: _VaultState, after: _VaultState, origins: dict[str, str | None]
) -> Iterator[DamagedLink]:
    meant: dict[tuple[str, str], str | None] = {}
    was_broken = Counter[tuple[str, str]]()
    for target, subpath, _ in before.links(old) if old else ():
        path = meant[fold(target), subpath] = before.resolve(target, old or "")
        if path is None or before.lacks(path, subpath):
            was_broken[path or link_key(target), subpath] += 1
    for target, subpath, line in after.links(new):
        path, earlier = after.resolve(target, new), meant.get((fold(target), subpath))
        origin = origins.get(path, path) if path else None
        if is_placeholder(target + subpath):
            continue
        if path is None or after.lacks(path, subpath):
            # A missing heading stays old news when its note is moved, or comes to be.
            names = [(origin or "", subpath), (link_key(target), subpath)]
            if known := next((name for name in names if was_broken[name]), None):
                was_broken[known] -= 1
            else:
                yield DamagedLink(new, line, target, subpath, "broken" if earlier else "added", path)
        elif earlier and earlier not in (origin, path):
            yield DamagedLink(new, line, target, subpath, "diverted", path)


def _file_links(note: Note, links: Iterable[BaseLink]) -> Iterator[_Link]:
    return ((link.target, "", note.line_of(link.start)) for link in links if not link.is_folder)


def _anchors(note: Note) -> set[object]:
    return {*(heading.trail for heading in note.headings), *note.blocks}
