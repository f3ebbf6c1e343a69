"""Searches the vault as the user types, beside a preview of the highlighted hit."""

import asyncio
import contextlib
from collections.abc import Sequence
from functools import partial

from zenith_tui.errors import ZenithError
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Row, Span
from zenith_tui.ui.notes.preview_finder import PreviewFinder
from zenith_tui.ui.tasks import follow, start_work
from zenith_tui.ui.widgets.virtual_list import excerpt
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.index_requests import SearchNotes
from zenith_tui.vault.index.results import Hit
from zenith_tui.vault.kinds import note_name
from zenith_tui.vault.markdown.plain_text import as_markdown
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.open_note import OpenNote

FIRST_HITS = 23
"""They fill the tallest list, which would otherwise look complete. More are fetched as its end comes near."""
HITS_AHEAD = 10
PAUSE_BEFORE_COUNTING = 0.15
SNIPPET_CHARACTERS = 250


class SearchDialog(PreviewFinder[Hit]):
    DEFAULT_CSS = "SearchDialog VirtualList { width: 2fr; min-width: 36; }"
    HEADING = "Search the vault"
    KEYS = "Enter opens · Shift+↑↓ scrolls the preview · Esc closes"
    PLACEHOLDER = 'Words, "a phrase", -not, tag:name, path:folder'

    def __init__(self, index: Index, vault: Vault, open_note: OpenNote, query: str = "") -> None:
        super().__init__(query)
        self._index, self._vault, self._open_note = index, vault, open_note
        self._partial = False
        self._limit = FIRST_HITS
        self._has_more = False
        self._total: int | None = None

    def on_mount(self) -> None:
        follow(self, self._index.progressed, self._on_progress)
        self.watch(self.listing, "scroll_y", self._fetch_more_if_near_the_end, init=False)

    def _on_progress(self) -> None:
        if self._partial:
            self.ask_again()

    async def find(self, query: str) -> Sequence[Hit]:
        if not query.strip():
            return []
        self._partial = False  # or a failure would be asked about for ever
        if is_new := query != self.answered:
            self._limit, self._total = FIRST_HITS, None
        limit, self._has_more = self._limit, False
        results = await self._index.ask(SearchNotes(query, limit, SNIPPET_CHARACTERS, True), wait=0)
        self._partial, self._has_more = results.partial, len(results.hits) >= limit
        if self._has_more and (self._total is None or self._partial):
            start_work(self, partial(self._count, query), replaces=True)
        if is_new or limit == FIRST_HITS:
            return results.hits
        # A longer search may order its first hits otherwise, and rows must not move under the cursor.
        return list({hit.path: hit for hit in [*self.listing.entries, *results.hits]}.values())

    async def _count(self, query: str) -> None:
        """It can take longer than the search, so it waits for a pause in typing."""
        await asyncio.sleep(PAUSE_BEFORE_COUNTING)
        with contextlib.suppress(ZenithError):
            total = (
                await self._index.ask(SearchNotes(query, 1, as_you_type=True, counted=True), wait=0)
            ).total
            if query == self.answered == self.field.value:
                self._total = total
                self.show_hint(self.hint())

    def _fetch_more_if_near_the_end(self) -> None:
        listing = self.listing
        last_shown = (listing.scroll_y + listing.size.height) // self.ROWS_EACH
        if self._has_more and max(listing.index + HITS_AHEAD, last_shown) >= len(listing.entries):
            self._limit = 3 * len(listing.entries)
            self.ask_again()

    def hint(self) -> str:
        if not self.field.value.strip():
            return "Private notes are not searched; open them by name."
        shown = len(self.listing.entries)
        count = f"{max(self._total or 0, shown) if self._has_more else shown:,}"
        count += "+" if self._has_more and self._total is None else ""
        found = f"{count} result{'s' * (count != '1')}." if shown else ""
        return (
            f"{found} Still indexing: there may be more.".strip()
            if self._partial
            else found or super().hint()
        )

    def draw(self, entry: Hit) -> Sequence[Sequence[Span]]:
        title = [Span(note_name(entry.path), styles.BOLD)]
        if entry.page:
            title.append(Span(f" › page {entry.page}"))
        elif (heading := entry.heading.rpartition(" › ")[2]) not in ("", note_name(entry.path)):
            title.append(Span(f" › {heading}"))
        return [[*title, Span(f"  {entry.path.rpartition('/')[0]}", styles.DIM)], _excerpt(entry)]

    async def choose(self, entry: Hit) -> None:
        await self._open_note.open(entry.path, entry.line or None)

    def on_virtual_list_highlighted(self) -> None:
        if self.listing.index:  # typing alone never asks for more
            self._fetch_more_if_near_the_end()

    async def show_preview(self) -> None:
        hit, buffer = self.listing.highlighted, Buffer("", "")
        if hit and hit.first_line:  # an attachment has no lines
            try:
                text = await self._text_of(hit)
            except ZenithError as error:
                text = str(error)
            same = (hit.path, text) == (self.preview.buffer.path, self.preview.buffer.text)
            buffer = self.preview.buffer if same else Buffer(hit.path, text)
            line = hit.first_line if hit.line - hit.first_line < 3 else hit.line
            buffer.scroll_to(buffer.offset_of(_line_in_page(hit, text) if hit.page else line))
            # One snippet seldom holds every word that was looked for.
            marked = [hit, *self.listing.entries[:FIRST_HITS]]
            words = {each.snippet[start:end].lower() for each in marked for start, end in each.marks}
            self.preview.mark(sorted(words, key=len, reverse=True))
        self.preview.show(buffer)

    async def _text_of(self, hit: Hit) -> str:
        """As Markdown."""
        if not hit.page:
            return await self._vault.as_user().read(hit.path) or ""
        pdf = await self._vault.as_user().open_pdf(hit.path)
        return as_markdown(await asyncio.to_thread(pdf.text, hit.page))


def _line_in_page(hit: Hit, page: str) -> int:
    opening = as_markdown(hit.snippet.strip("…\n").partition("\n")[0])
    return page.count("\n", 0, max(page.find(opening), 0)) + 1


def _excerpt(hit: Hit) -> list[Span]:
    start, text = excerpt(hit.snippet, hit.marks[0][0] if hit.marks else 0)
    row = Row([Span("  "), Span(text, styles.DIM, start)], 0)
    for mark in hit.marks:
        row = row.styled(*mark, styles.MATCH)
    return list(row.spans)
