"""Which notes a job may concern, found without reading them all.

The search index answers for each file that is still exactly as it was indexed. Every other file is read:
those that are private, changed a moment ago, or changed by the job itself. With no index, that is all.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol
from urllib.parse import unquote

from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.disk import fold
from zenith_tui.vault.kinds import is_markdown, names_files
from zenith_tui.vault.links import link_key

Feature = Literal["link", "tag", "property", "base"]

_LETTERS = re.compile(r"[^\W_]+")
_FROM_A_LINK_ON = re.compile(r"(?:\[\[|\][(:][\s>]*).*")
_BASE_BLOCK = re.compile(r"(?:```|~~~)[ \t]*base", re.I)


class IndexUnreadable(Exception):
    pass


class IndexedFacts(Protocol):
    def compare(self) -> dict[str, bool]:
        """Every file of the vault, and whether the index has it as it is now."""

    def find(self, feature: Feature, name: str) -> list[tuple[str, str]]:
        """Each note with that link key, tag or property, and how it writes it. A `base` has no name."""


class Catalog:
    """For one changeset, which tells it of each step. It looks at the disk when first asked."""

    def __init__(self, root: Path, read: Callable[[str], str], index: IndexedFacts | None) -> None:
        self._root, self._read, self._index = root, read, index
        self._planned: list[tuple[str, bool]] = []
        self._by_key: dict[str, tuple[str, ...]] = defaultdict(tuple)
        """Tuples, since a list for each file would make the garbage collector pause the host."""
        self._unindexed: set[str] = set()
        self._unscanned: set[str] = set()
        self._by_word: dict[str, set[str]] = defaultdict(set)
        """The unindexed notes that have, or had, a word in a link. The empty word is in all."""
        self._always: set[str] = set()
        """Canvases, bases and notes with a base in them, which name files in ways of their own."""

    def follow(self, path: str, *, exists: bool) -> None:
        if not disk.in_trash(path):
            self._planned.append((path, exists))

    def paths(self) -> list[str]:
        return list(self._files())

    def namesakes(self, target: str) -> list[str]:
        self._files()
        return list(self._by_key.get(link_key(target), ()))

    def having(self, feature: Feature, name: str) -> list[str]:
        """Every note that has this tag or property, or a base block, and every base, among some others."""
        rows = self._indexed(feature, [fold(name)]) + self._indexed("base", [""])
        return sorted({path for path, _ in rows} | self._unindexed)

    def linking_to(self, keys: Collection[str], matters: Callable[[str, str], bool]) -> set[str]:
        """Every note with a link of one of these keys, among some without.

        `matters` is given an indexed link's target and note, and spares reading the note.
        """
        found = {path for path, target in self._indexed("link", keys) if matters(target, path)}
        found |= {path for path, _ in self._indexed("link", [""])}  # a base block that names something
        while self._unscanned:
            self._scan(self._unscanned.pop())
        for key in keys:
            # However a link is escaped, the runs of its letters stay as they are.
            notes = sorted((self._by_word[word] for word in _LETTERS.findall(key) or [""]), key=len)
            found |= set.intersection(*notes)
        files = self._files()
        return {path for path in found | self._always if path in files}

    def _indexed(self, feature: Feature, names: Iterable[str]) -> list[tuple[str, str]]:
        files = self._files()
        try:
            rows = [row for name in names for row in self._index.find(feature, name)] if self._index else []
        except IndexUnreadable:
            self._index, rows = None, []
            for path in files:
                self._distrust(path)
        return [row for row in rows if files.get(row[0])]

    def _files(self) -> dict[str, bool]:
        files = self._surveyed
        for path, exists in self._planned:
            if exists and path not in files:
                self._by_key[link_key(path)] += (path,)
            elif not exists and path in files:
                key = link_key(path)
                self._by_key[key] = tuple(each for each in self._by_key[key] if each != path)
            if exists:
                files[path] = False
                self._distrust(path)
            else:
                files.pop(path, None)
                self._unindexed.discard(path)
        self._planned.clear()
        return files

    @cached_property
    def _surveyed(self) -> dict[str, bool]:
        files = self._index.compare() if self._index else dict.fromkeys(disk.walk(self._root), False)
        for path, is_indexed in files.items():
            self._by_key[link_key(path)] += (path,)
            if not (is_indexed and path.endswith(".md")):
                self._distrust(path)
        return files

    def _distrust(self, path: str) -> None:
        if names_files(path):
            self._unindexed.add(path)
            (self._unscanned if is_markdown(path) else self._always).add(path)

    def _scan(self, path: str) -> None:
        """A quick look, since parsing every note would take ten times as long."""
        try:
            text = self._read(path)
        except ZenithError:
            return
        if ("```" in text or "~~~" in text) and _BASE_BLOCK.search(text):
            self._always.add(path)
        links = "\n".join(_FROM_A_LINK_ON.findall(text))
        # As a wikilink would read it, and as a Markdown link would.
        for word in {"", *_LETTERS.findall(fold(f"{links}\n{unquote(links)}" if "%" in links else links))}:
            self._by_word[word].add(path)
