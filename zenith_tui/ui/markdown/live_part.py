"""A part of a note that is filled from the vault: an embed, a base, a query's results, a canvas's card.

Nothing that a part shows has an offset in the note. So a selection, which is a range of the note's own
text, never holds any of it, and an embedded private note cannot reach an agent that way.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.blocks import DrawnBlock
from zenith_tui.ui.markdown.spans import Clickable, Span, wrap
from zenith_tui.vault.index.index_requests import ResolveLink
from zenith_tui.vault.links import split_link

if TYPE_CHECKING:
    from zenith_tui.vault.index.index import Index
    from zenith_tui.vault.user_access import UserAccess

LIVE_LANGUAGES = ("base", "query")
MOST_EMBEDDED_CHARACTERS = 100_000
_IDS = count(-2, -1)


class PartSpec(NamedTuple):
    """A part as it is written: an embed has a `target`, and a block a `language` and `text`."""

    target: str = ""
    label: str = ""
    size: tuple[int, int] | None = (0, 0)
    """A picture's width and height in pixels, each 0 if not given. None is as large as fits."""
    language: str = ""
    text: str = ""
    most_characters: int = MOST_EMBEDDED_CHARACTERS


@dataclass(frozen=True)
class PartSource:
    """The vault as the user has it."""

    index: "Index"
    files: "UserAccess"

    async def resolve(self, target: str, note: str) -> str | None:
        name = split_link(target).target
        return await self.index.ask(ResolveLink(name, note, for_user=True), wait=0) if name else note


class PartContext(NamedTuple):
    source: PartSource
    note: str
    """The one that the part is written in."""
    screen_rows: int
    above: tuple[tuple[str, str], ...]
    """The path and subpath of each note that the part lies within."""
    characters: int = MOST_EMBEDDED_CHARACTERS
    """How much it may show, with all that it embeds."""


class LivePart:
    def __init__(self, spec: PartSpec) -> None:
        self.spec = spec
        self.id = next(_IDS)
        """The `offset` of its links. It is negative, so that no edit moves it."""
        self.is_stale = True
        self.width = 0
        """The room that it was last given."""

    def mark_stale(self) -> None:
        for part in self.walk():
            part.is_stale = True

    def rewrite(self, spec: PartSpec) -> None:
        self.spec, self.is_stale = spec, True

    def fit(self, width: int) -> None:
        if width != self.width:
            self.width, self.is_stale = width, True

    async def freshen(self, context: PartContext) -> bool:
        """`fill`. What makes it stale meanwhile still counts."""
        self.is_stale = False
        return await self.fill(context)

    async def fill(self, context: PartContext) -> bool:
        """Whether its lines changed. It shows its own errors."""
        raise NotImplementedError

    def lines(self) -> list[list[Span]]:
        """Must be quick. They may be for an earlier width, until the next `fill`."""
        raise NotImplementedError

    def walk(self) -> Iterator["LivePart"]:
        """Itself, and the parts within it."""
        yield self

    def title(self) -> list[list[Span]]:
        """An embed's link."""
        link = Clickable("note", self.spec.target, self.id, place=-1)
        return wrap(
            [Span("▣ ", styles.DIM, link=link), Span(self.spec.label, styles.LINK, link=link)], self.width
        )

    def remark(self, text: str) -> list[list[Span]]:
        return wrap([Span(text, styles.REMARK)], self.width) if text else []


@dataclass(slots=True)
class LiveBlock(DrawnBlock):
    part: LivePart

    def lines(self, width: int) -> list[list[Span]]:
        self.part.fit(width)
        return self.part.lines() or [[]]
