"""The names offered after `[[`, the headings after `[[Name#`, and the tags after `#`."""

import asyncio
import re
from collections.abc import Callable
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.geometry import Offset, Region
from textual.strip import Strip

from zenith_tui.errors import printable
from zenith_tui.signals import in_background
from zenith_tui.ui.markdown import styles
from zenith_tui.vault.disk import fold
from zenith_tui.vault.links import REST_OF_WIKILINK, UNCLOSED_WIKILINK, split_link
from zenith_tui.vault.markdown.note import TAG
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.open_note import OpenNote

MOST_OFFERS = 7
LONGEST_QUERY = 120


class Offer(NamedTuple):
    label: str
    target: str


class EditorCompletion:
    def __init__(self, open_note: OpenNote, repaint: Callable[[], None]) -> None:
        self._open_note, self._repaint = open_note, repaint
        self.offers: list[Offer] = []
        self._chosen = 0
        self._query: str | None = None
        self._is_tag = False
        self._asking: asyncio.Task[None] | None = None
        self._shown = Region()

    def update(self, buffer: Buffer, *, typed: bool) -> None:
        """Only typing opens the list: the cursor may pass through a link in peace."""
        found = _open_link(buffer) or _open_tag(buffer)
        if not (found and typed):
            self.close()
        elif found[1] != self._query:
            self._stop_asking()
            self._query, self._is_tag = found[1], found.re is TAG
            self._asking = in_background(self._ask(found[1], buffer))

    def close(self) -> None:
        self._stop_asking()
        self.offers, self._query, self._asking = [], None, None
        self._repaint()

    async def handle(self, key: str, buffer: Buffer) -> bool:
        """Whether the key was for the list. A quick typist's Enter waits for the offers to catch up."""
        if self._asking and (key == "tab" or (key == "enter" and (self.offers or not self._is_tag))):
            await asyncio.wait([self._asking], timeout=1)
        if not self.offers:
            return False
        if (
            self._is_tag
            and key == "enter"
            and fold(self.offers[self._chosen].target) == fold(self._query or "")
        ):
            return False  # the tag is whole, so Enter is a new line
        if key in ("up", "down"):
            self._chosen = (self._chosen + (1 if key == "down" else -1)) % len(self.offers)
            self._repaint()
        elif key in ("enter", "tab"):
            self._accept(buffer)
        elif key == "escape":
            self.close()
        return key in ("up", "down", "enter", "tab", "escape")

    def choose_at(self, at: Offset, buffer: Buffer) -> bool:
        if not (self.offers and self._shown.contains_point(at)):
            return False
        self._chosen = min(at.y - self._shown.y, len(self.offers) - 1)
        self._accept(buffer)
        return True

    def paint(self, strips: list[Strip], cursor: Offset, width: int) -> None:
        """Draws the list over the rows, under the cursor if there is room."""
        below = len(strips) - cursor.y - 1
        labels = [printable(offer.label) for offer in self.offers[: max(below, cursor.y)]]
        if not labels:
            return
        box = min(max(map(cell_len, labels)) + 4, width)
        left = max(min(cursor.x - cell_len(self._query or "") - 2, width - box), 0)
        top = cursor.y + 1 if len(labels) <= below else cursor.y - len(labels)
        self._shown = Region(left, top, box, len(labels))
        for number, label in enumerate(labels):
            style = styles.SELECTED if number == self._chosen else styles.PLAIN
            bar, under = (
                Segment("│", styles.BULLET),
                strips[top + number].adjust_cell_length(width, styles.PLAIN),
            )
            entry = Segment(set_cell_size(f" {label}", box - 2), style)
            strips[top + number] = Strip([*under.crop(0, left), bar, entry, bar, *under.crop(left + box)])

    def _stop_asking(self) -> None:
        if self._asking:
            self._asking.cancel()

    async def _ask(self, query: str, buffer: Buffer) -> None:
        name, wanted, _ = split_link(query)
        if self._is_tag:
            offers = [Offer(f"#{tag}", tag) for tag in await self._open_note.tags(query, MOST_OFFERS)]
        elif "#" in query:
            titles = dict.fromkeys(
                heading.text for heading in await self._open_note.headings_of(name, buffer)
            )
            offers = [Offer(title, f"{name}#{title}") for title in titles if wanted.lower() in title.lower()]
        else:
            offers = [
                Offer(f"{n.alias}  → {n.target}", f"{n.target}|{n.alias}")
                if n.alias
                else Offer(n.target, n.target)
                for n in await self._open_note.names(query, MOST_OFFERS)
            ]
        self.offers, self._chosen = offers[:MOST_OFFERS], 0
        self._repaint()

    def _accept(self, buffer: Buffer) -> None:
        if found := _open_link(buffer):
            rest = REST_OF_WIKILINK.match(buffer.text, buffer.cursor)
            end = rest.end() if rest else buffer.cursor
            buffer.type(f"{self.offers[self._chosen].target}]]", over=(found.start(1), end))
        elif found := _open_tag(buffer):
            whole = TAG.match(buffer.text, found.start()) or found
            buffer.type(self.offers[self._chosen].target, over=whole.span(1))
        self.close()


def _open_link(buffer: Buffer) -> re.Match[str] | None:
    found = UNCLOSED_WIKILINK.search(buffer.text, max(buffer.cursor - LONGEST_QUERY, 0), buffer.cursor)
    return found if found and split_link(found[1]).display is None else None


def _open_tag(buffer: Buffer) -> re.Match[str] | None:
    """One that ends at the cursor, outside code."""
    text, cursor = buffer.text, buffer.cursor
    found = next(
        (tag for tag in TAG.finditer(text, max(cursor - LONGEST_QUERY, 0), cursor) if tag.end() == cursor),
        None,
    )
    if not found or found[1].isdigit():
        return None
    fences = text.count("\n```", 0, cursor) + text.startswith("```")
    return None if fences % 2 or text.count("`", buffer.line_start(cursor), cursor) % 2 else found
