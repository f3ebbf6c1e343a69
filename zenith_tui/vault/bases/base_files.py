"""The files that a base runs over, and the links between them. No other file exists for its formulas."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct, msgpack

from zenith_tui.vault.bases.dates import parse_date
from zenith_tui.vault.bases.metadata import NoteMetadata
from zenith_tui.vault.disk import fold
from zenith_tui.vault.kinds import note_name
from zenith_tui.vault.links import WIKILINK, Resolver, split_link

URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{1,30}://.+|mailto:\S+")

_DIGITS = re.compile(r"\d+")
_ACCENTS = re.compile("[\u0300-\u036f]")


class Link(Struct, frozen=True, gc=False):
    destination: str
    """As written, with any `#subpath`."""
    display: str | None
    path: str | None
    """The file that it leads to."""

    def __str__(self) -> str:
        if self.path is None and URL.fullmatch(self.destination):
            return self.destination if self.display is None else f"[{self.display}]({self.destination})"
        return f"[[{self.destination}]]" if self.display is None else f"[[{self.destination}|{self.display}]]"


class Tag(str):
    """Equal to text with or without `#`, in any letter case."""

    __slots__ = ()


class FileStat(NamedTuple):
    size: int
    created: float


class File:
    def __init__(
        self, vault: "FileSet", path: str, modified: float, metadata: NoteMetadata, *, excluded: bool = False
    ) -> None:
        self.vault, self.path, self.modified, self._metadata = vault, path, modified, metadata
        self.excluded = excluded
        """Among Obsidian's excluded files: links lead to it, but it is no row."""
        self.folder, self.name = path.rpartition("/")[0], note_name(path)
        self.sort_key = natural_key(self.name)
        self._stored: dict[str, Any] | None = None
        self._links: list[Link] | None = None

    def __str__(self) -> str:
        return self.path

    @cached_property
    def stat(self) -> FileStat:
        return self.vault.stat(self.path)

    @property
    def stored(self) -> dict[str, Any]:
        """The properties, with dates and links still as text."""
        if self._stored is None:
            self._stored = msgpack.decode(self._metadata.properties) if self._metadata.properties else {}
        return self._stored

    @property
    def tags(self) -> list[str]:
        return msgpack.decode(self._metadata.tags) if self._metadata.tags else []

    @property
    def links(self) -> list[Link]:
        if self._links is None:
            resolve = self.vault.resolve
            self._links = [Link(to, shown, resolve(to, self)) for to, shown, _ in self._written_links()]
        return self._links

    @property
    def embeds(self) -> list[Link]:
        return [
            self._link(destination, shown) for destination, shown, embed in self._written_links() if embed
        ]

    def forget_links(self) -> None:
        self._links = None

    def key_of(self, name: str) -> str | None:
        """A property's name as this note spells it."""
        if name in (stored := self.stored):
            return name
        name = fold(name)
        for key in stored:
            if fold(key) == name:
                return key
        return None

    def value_of(self, name: str) -> Any:
        if (key := self.key_of(name)) is None:
            return None
        stored = self.stored[key]
        if key.lower() == "tags" and stored:
            items = stored if isinstance(stored, list) else [stored]
            return [Tag(item) if isinstance(item, str) else self._value(item) for item in items]
        return self._value(stored)

    def properties(self) -> dict[str, Any]:
        return {key: self.value_of(key) for key in self.stored}

    def link_to(self, written: str) -> Link:
        """From a link's text as it would stand in this note, with or without brackets."""
        if URL.fullmatch(written):
            return Link(written, None, None)
        inside = found[1] if (found := WIKILINK.fullmatch(written.removeprefix("!"))) else written
        target, subpath, display = split_link(inside)
        return self._link(f"{target}#{subpath}" if subpath else target, display and display.strip())

    def _link(self, destination: str, display: str | None) -> Link:
        return Link(destination, display, self.vault.resolve(destination, self))

    def _written_links(self) -> list[tuple[str, str, bool]]:
        return msgpack.decode(self._metadata.links) if self._metadata.links else []

    def _value(self, stored: Any) -> Any:
        kind = type(stored)
        if kind is str:
            if stored[:2] == "[[" and WIKILINK.fullmatch(stored):
                return self.link_to(stored)
            return (stored[4:5] == "-" and parse_date(stored)) or stored
        if kind is list:
            return [self._value(item) for item in stored]
        if kind is dict:
            return {key: self._value(item) for key, item in stored.items()}
        return stored


class FileSet:
    """Lasts from one run to the next, so that only what has changed is worked out again."""

    def __init__(self, stat: Callable[[str], FileStat]) -> None:
        self.stat = stat
        self.by_path: dict[str, File] = {}
        self.rows: list[File] = []
        """In order of name."""
        self._resolver: Resolver | None = None
        self._resolved: dict[str | tuple[str, str], str | None] = {}
        self._backlinks: dict[str, list[Link]] | None = None

    def update(self, changed: list[File], gone: Iterable[str] = ()) -> None:
        renamed = [file.path for file in changed if file.path not in self.by_path]
        renamed += [self.by_path.pop(path).path for path in gone]
        if not (changed or renamed):
            return
        self.by_path.update((file.path, file) for file in changed)
        if renamed:
            self._resolver, self._resolved = None, {}
            in_order = sorted(self.by_path.values(), key=lambda file: f"{file.sort_key}\0{file.path}")
            self.by_path = {file.path: file for file in in_order}
            for file in in_order:
                file.forget_links()
        self.rows = [file for file in self.by_path.values() if not file.excluded]
        self._backlinks = None

    def find(self, target: str, source: File | None) -> str | None:
        return self._names().resolve(target, source.path if source else "") if target else None

    def resolve(self, destination: str, source: File) -> str | None:
        resolved = self._resolved
        if destination in resolved:
            return resolved[destination]
        if (question := (destination, source.folder)) in resolved:
            return resolved[question]
        if not (target := destination.partition("#")[0]):
            return source.path if destination else None
        path = self.find(target, source)
        if len(resolved) > 20 * len(self.by_path):  # formulas can make up names without end
            resolved.clear()
        same_everywhere = "/" not in target and len(self._names().namesakes(target)) < 2
        resolved[destination if same_everywhere else question] = path
        return path

    def backlinks(self, file: File) -> list[Link]:
        """One for each other file that links to it."""
        if self._backlinks is None:
            self._backlinks = {}
            for source in self.by_path.values():
                back = Link(source.path, source.name, source.path)
                for path in {link.path for link in source.links}:
                    if path and path != source.path:
                        self._backlinks.setdefault(path, []).append(back)
        return self._backlinks.get(file.path, [])

    def _names(self) -> Resolver:
        """Many bases follow no link."""
        self._resolver = self._resolver or Resolver(self.by_path)
        return self._resolver


def natural_key(text: str) -> str:
    """Sorts without regard to case or accents, and `2` before `10`."""
    plain = text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", fold(text)))
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), plain)
