"""How a wikilink is written, and which file a link means, by Obsidian's rules.

Names ignore case, and a note's `.md` may be left out. Where several files fit, the exact path in the vault
wins, then the linking note's folder, then the folders below that, then the shortest path. An alias is not a
link target.
"""

import posixpath
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from zenith_tui.vault.disk import fold
from zenith_tui.vault.kinds import note_name

# Single brackets may stand inside, as in `[[Plan [v2] x]]`. The group is atomic, since before Python 3.11.5 a
# possessive one such as `(?:a|b)++` can match wrongly.
_INSIDE = r"(?>(?:[^\[\]\n]++|\[(?!\[)|\](?!\]))+)"
WIKILINK = re.compile(rf"\[\[({_INSIDE})\]\]")
UNCLOSED_WIKILINK = re.compile(rf"\[\[({_INSIDE}?)\Z")
"""One that is being typed, in the text before the cursor."""
REST_OF_WIKILINK = re.compile(rf"{_INSIDE}?\]\]")
_BREAKS_LINKS = re.compile(r'[#|^\[\]:"]|%%')


class LinkParts(NamedTuple):
    target: str
    """The file as named; empty in a link within the same note."""
    subpath: str
    """What follows the first `#`: `Heading`, `H1#H2` or `^block`."""
    display: str | None


def split_link(inside: str) -> LinkParts:
    """From what stands between the brackets. In a table, the bar is escaped."""
    destination, bar, display = inside.partition("|")
    target, _, subpath = (destination.removesuffix("\\") if bar else destination).partition("#")
    return LinkParts(target.strip(), subpath.strip(), display if bar else None)


def parse_link(written: str) -> LinkParts:
    """From a link that a person or an agent gives, with or without its brackets."""
    link = WIKILINK.fullmatch(written.strip().removeprefix("!"))
    return split_link(link[1] if link else written)


def is_placeholder(link: str) -> bool:
    """Whether a template has yet to fill it in."""
    return "{{" in link or "<%" in link


def unlinkable_in(path: str) -> list[str]:
    """What in a path keeps a link from naming it."""
    return list(dict.fromkeys(_BREAKS_LINKS.findall(path)))


def link_key(target_or_path: str) -> str:
    """Equal for a file and every link that could mean it."""
    return fold(target_or_path.rpartition("/")[2]).removesuffix(".md")


class Resolver:
    """Paths are relative to the vault, with `/`."""

    def __init__(
        self, paths: Iterable[str] = (), elsewhere: Callable[[str], list[str]] | None = None
    ) -> None:
        """`elsewhere` gives more of a link's `namesakes`."""
        self._elsewhere = elsewhere
        self._by_key: dict[str, list[str]] = {}
        self.include(paths)

    def include(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._by_key.setdefault(link_key(path), []).append(path)

    def namesakes(self, target: str) -> list[str]:
        """The files that a link could mean."""
        own = self._by_key.get(link_key(target), [])
        return self._elsewhere(target) + own if self._elsewhere else own

    def resolve(self, target: str, source: str = "") -> str | None:
        """`target` is without `#heading` and `|text`; an empty one means `source` itself."""
        if not target:
            return source or None
        namesakes = self.namesakes(target)
        if len(namesakes) == 1 and note_name(namesakes[0]) == target:  # as most links are
            return namesakes[0]
        folder = posixpath.dirname(source)
        ranked = [(rank, path) for path in namesakes if (rank := _rank(target, folder, path))]
        return min(ranked)[1] if ranked else None

    def shortest_target(self, path: str) -> str:
        """What Obsidian would write in a new wikilink: the name if it is unique, else the path."""
        namesakes = self.namesakes(path)
        target = note_name(path) if len(namesakes) <= 1 else path.removesuffix(".md")
        return target if Resolver(namesakes).resolve(target) == path else path


def _rank(target: str, folder: str, path: str) -> tuple[int, bool, bool, int] | None:
    candidate = fold(path)
    if candidate.endswith(".md") and not fold(target).endswith(".md"):
        target += ".md"
    wanted = fold(target)
    if target.startswith(("./", "../")) or "/../" in target:
        place = 0 if candidate == posixpath.normpath(posixpath.join(fold(folder), wanted)) else None
    elif candidate == wanted.lstrip("/"):
        place = 0
    elif candidate == f"{fold(folder)}/{wanted}":
        place = 1
    elif candidate.endswith(f"/{wanted}"):
        place = 2 if candidate.startswith(f"{fold(folder)}/") else 3
    else:
        place = None
    if place is None:
        return None
    return place, not candidate.endswith(".md"), not path.endswith(target.lstrip("./")), len(path)
