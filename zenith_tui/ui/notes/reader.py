"""A note as it reads. Only the part around the screen is parsed."""

import asyncio
from bisect import bisect_right
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial

from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.document import Document
from zenith_tui.ui.markdown.file_documents import begin_document
from zenith_tui.ui.markdown.live_base import LiveBase
from zenith_tui.ui.markdown.live_note import LiveNote, PartMaker
from zenith_tui.ui.markdown.live_part import LiveBlock, LivePart, PartContext, PartSource
from zenith_tui.ui.markdown.loading import TimeSlices, load_lexers
from zenith_tui.ui.markdown.spans import Clickable, Row, Span
from zenith_tui.ui.notes.link_checker import LinkChecker
from zenith_tui.ui.notes.note_view import NoteView, Place
from zenith_tui.ui.tasks import start_work
from zenith_tui.workspace.notes import markdown_editing
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.undo_stack import Edit

SPARE_BLOCKS = 150
"""Parsed on each side of the top of the screen: a screenful, and a page to turn to."""
NOTES_WITH_PARTS_KEPT = 10
SKIP_BEYOND = 40_000
BEYOND_ANY_END = 1_000_000
FRAME_DELAY = 0.04


class NoteReader(NoteView):
    @dataclass
    class ActionWanted(Message):
        run: Callable[[], Awaitable[None]]

    def __init__(self, source: PartSource | None = None) -> None:
        """Without a `source`, embeds are links and no link is checked."""
        super().__init__()
        self.document = Document("")
        self._link: Clickable | None = None
        self._loading = False
        self._source = source
        self._filling = False
        self._earlier_parts: dict[str, list[LivePart]] = {}
        """By note, so that the way back leads to the same view of a base, and an edit blanks nothing."""
        self._links = LinkChecker(self, source)

    @property
    def ready(self) -> bool:
        """Whether the text on screen is the buffer's, and parsed far enough."""
        document = self.document
        return (
            document.text is self.buffer.text
            and self._reaches_ahead(document)
            and self._reaches_back(document)
        )

    def show(self, buffer: Buffer) -> None:
        if buffer is not self.buffer:
            self.document, self._link = Document(""), None
            self._links = LinkChecker(self, self._source)
        super().show(buffer)

    def repaint(self) -> None:
        if self.display and not (self._loading or self.ready):
            self._loading = True
            start_work(self, self._load)
        super().repaint()

    def text_changed(self, edit: Edit) -> None:
        if self._link and not edit.start <= self._link.offset < edit.end:
            self._link = self._link._replace(offset=edit.moves(self._link.offset))
        super().text_changed(edit)

    async def _load(self) -> None:
        """The old text stays on screen until the new one can take its place."""
        try:
            while self.display and not self.ready:
                await self._catch_up(self.buffer)
        finally:
            self._loading = False

    async def _catch_up(self, buffer: Buffer) -> None:
        document, text, top = self.document, buffer.text, buffer.top
        if document.text is not text or top < document.start or top > _reached(document) + 2 * SKIP_BEYOND:
            document = await self._begin(text, top - SKIP_BEYOND)
        elif self._reaches_ahead(document) and not self._reaches_back(document):
            document = await self._begin(text, 2 * document.start - top - SKIP_BEYOND)
        slices = TimeSlices()
        while buffer is self.buffer and not self._reaches_ahead(document):
            document.read_more()
            await slices.pause()
        await load_lexers(document.languages)
        if buffer is self.buffer:
            self._keep_parts(document)
            self.document = document
            self._rows.clear()
            self.repaint()

    async def _begin(self, text: str, skip: int) -> Document:
        path = self.buffer.path
        make_part = PartMaker(self._earlier_parts.get(path, ())) if self._source else None
        return await begin_document(path, text, skip, make_part)

    def _reaches_ahead(self, document: Document) -> bool:
        blocks = document.blocks
        return document.complete or (
            len(blocks) > SPARE_BLOCKS and blocks[-SPARE_BLOCKS].offset > self.buffer.top
        )

    def _reaches_back(self, document: Document) -> bool:
        before = bisect_right(document.blocks, self.buffer.top, key=lambda block: block.offset)
        return document.start == 0 or before > SPARE_BLOCKS

    def unit_at(self, offset: int) -> int:
        return max(bisect_right(self.document.blocks, offset, key=lambda block: block.offset) - 1, 0)

    def place_of(self, offset: int) -> Place:
        """Never the blank row above a block."""
        unit, row = super().place_of(offset)
        return Place(unit, row or int(unit > 0 and self.document.blocks[unit].gap is not None))

    def neighbour(self, unit: int, direction: int) -> int | None:
        return unit + direction if 0 <= unit + direction < len(self.document.blocks) else None

    def lay_out(self, unit: int) -> list[Row]:
        if self.document.blocks:
            return self.document.blocks[unit].rows(self.text_width)
        return [Row([Span("Nothing to show. Press e to write.", styles.DIM)] if self.ready else [], 0)]

    def progress_at(self, place: Place) -> int:
        """A part's rows share one offset, so they are spread over the text up to the next block."""
        blocks, offset = self.document.blocks[place.unit : place.unit + 2], super().progress_at(place)
        if not (blocks and isinstance(blocks[0], LiveBlock)):
            return offset
        end = blocks[1].offset if len(blocks) > 1 else len(self.document.text)
        return offset + (end - offset) * place.row // len(self.rows_of(place.unit))

    def fit(self, area: Size) -> None:
        if area and area.height != self.area.height:  # pictures are no taller than the screen
            self._mark_parts_stale()
        super().fit(area)

    def follow_vault(self) -> None:
        """Notes may have changed, come or gone."""
        self._mark_parts_stale()
        self._links.check_again()
        self.repaint()

    def _mark_parts_stale(self) -> None:
        for part in self.document.parts:
            part.mark_stale()

    def _keep_parts(self, document: Document) -> None:
        earlier = self._earlier_parts
        earlier.pop(self.buffer.path, None)
        if document.parts:
            earlier[self.buffer.path] = document.parts
        if len(earlier) > NOTES_WITH_PARTS_KEPT:
            del earlier[next(iter(earlier))]

    def _parts_near(self) -> Iterator[tuple[int, LivePart]]:
        """Each with its unit: those on screen, then a screen ahead and behind, so that paging never jumps."""
        if not self.document.parts:
            return
        top, height = self.top, self.area.height
        below, above = self.step(top, 2 * height).unit, self.step(top, -height).unit
        for unit in (*range(top.unit, below + 1), *reversed(range(above, top.unit))):
            if isinstance(block := self.document.blocks[unit], LiveBlock):
                yield unit, block.part

    def _stale_part(self) -> tuple[int, LivePart] | None:
        return next(((unit, part) for unit, part in self._parts_near() if part.is_stale), None)

    async def _fill_parts(self, source: PartSource) -> None:
        """One at a time, from the top. A frame costs more than a short embed, so several share one."""
        frame: asyncio.TimerHandle | None = None
        loop, on_screen = asyncio.get_running_loop(), False
        try:
            while self.display and (stale := self._stale_part()):
                (unit, part), document, path = stale, self.document, self.buffer.path
                was_on_screen, on_screen = on_screen, unit <= self.step(self.top, self.area.height).unit
                if was_on_screen and not on_screen:
                    self.repaint()
                if await part.freshen(PartContext(source, path, self.area.height, ((path, ""),))):
                    if document is not self.document:
                        self._rows.clear()
                    self._rows.pop(unit, None)
                    if not frame or frame.when() < loop.time():
                        frame = loop.call_later(FRAME_DELAY, self.repaint)
        finally:
            self._filling = False
            if frame:
                frame.cancel()
                self.repaint()

    def _part_with(self, link: Clickable) -> tuple[int, LivePart, LivePart] | None:
        """The unit, the part that is its block, and the part within that has the link."""
        for unit, outermost in self._parts_near():
            for part in outermost.walk():
                if part.id == link.offset:
                    return unit, outermost, part
        return None

    def _control_base(self, link: Clickable, change: Callable[[LiveBase], None]) -> None:
        match self._part_with(link):
            case unit, outermost, LiveBase() as base:
                if self.top.unit == unit and base is outermost:  # what comes may be shorter
                    self.move_top(Place(unit, 0))
                change(base)
                for part in outermost.walk():
                    if isinstance(part, LiveNote):
                        part.lay_out_again()
                self._rows.clear()
                self.repaint()

    def _first_base_link(self) -> Clickable | None:
        """Of the first base on screen, whose controls may be scrolled away."""
        parts = (part for _, outermost in self._parts_near() for part in outermost.walk())
        bases = {part.id for part in parts if isinstance(part, LiveBase)}
        return next((link for link in self._visible_links() if link.offset in bases), None)

    def decorate(self, row: Row) -> Row:
        spans = list(row.spans)
        for number, span in enumerate(spans):
            if link := span.link:
                style = styles.UNRESOLVED if self._links.is_broken(link) else span.style
                spans[number] = span._replace(style=style + styles.SELECTED if link == self._link else style)
        return super().decorate(Row(spans, row.offset))

    def paint(self, places: list[Place]) -> list[Strip]:
        document, top = self.document, self.buffer.top
        if document.start <= top <= _reached(document):
            self._links.check(self._visible_links())
            if self._source and not self._filling and self._stale_part():
                self._filling = True
                start_work(self, partial(self._fill_parts, self._source))
            return super().paint(places)
        return [Row([Span("Loading…", styles.DIM)], 0).strip()] if self.document.blocks else []

    def clicked(self, row: Row, x: int, event: events.MouseEvent) -> None:
        if link := row.link_at(x):
            self._press(link)

    def handle(self, key: str) -> bool:
        """Whether the key was the reader's."""
        match key:
            case "up" | "k" | "down" | "j":
                self.scroll_rows(-1 if key in ("up", "k") else 1)
            case "pageup" | "ctrl+u":
                self._page(-1)
            case "pagedown" | "space" | "ctrl+d":
                self._page(1)
            case "home" | "g":
                self.jump(0)
            case "end" | "G":
                self.jump(len(self.buffer.text), skew=BEYOND_ANY_END)
            case "tab" | "shift+tab":
                self._next_link(1 if key == "tab" else -1)
            case "enter" if self._link and self._link in self._visible_links():
                self._press(self._link)
            case "v" | "V" if link := self._first_base_link():
                self._control_base(link, lambda base: base.turn_view(1 if key == "v" else -1))
            case "escape":
                self._link = None
                self.buffer.select(self.buffer.cursor)
            case _:
                return False
        return True

    def _page(self, direction: int) -> None:
        self.scroll_rows(direction * max(self.area.height - 2, 1))

    def _next_link(self, direction: int) -> None:
        """Past the last link on screen, a press turns the page."""
        links = self._visible_links()[::direction]
        if self._link in links:
            links = links[links.index(self._link) + 1 :]
        if not links:
            seen, before = self._visible_links(), self.top
            self._page(direction)
            links = [link for link in self._visible_links()[::direction] if link not in seen]
            links = seen[::direction] if self.top == before else links
        self._link = links[0] if links else None
        self.repaint()

    def _visible_links(self) -> list[Clickable]:
        spans = (span for place in self.visible_places() for span in self.row(place).spans)
        return list(dict.fromkeys(span.link for span in spans if span.link))

    def _press(self, link: Clickable) -> None:
        if link.kind == "base":
            self._control_base(link, lambda base: base.press(link.target))
        elif link.kind == "task" and link.source:
            match self._part_with(link):
                case _, _, LiveNote() as note if self._source:
                    self.post_message(self.ActionWanted(partial(note.toggle_task, self._source, link)))
        else:
            if link.kind == "task" and self.document.text is self.buffer.text:
                markdown_editing.toggle_box(self.buffer, link.offset)
            self.post_message(self.LinkChosen(link))


def _reached(document: Document) -> int:
    return len(document.text) if document.complete else document.blocks[-1].offset if document.blocks else -1
