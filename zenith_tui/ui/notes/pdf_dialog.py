"""A PDF, a page at a time: its text, or its picture if it has none."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from zenith_tui.errors import ZenithError, printable
from zenith_tui.ui.markdown.half_blocks import picture_lines
from zenith_tui.ui.tasks import attempt, start_work
from zenith_tui.ui.widgets.dialogs import Box, Dialog, TextPrompt
from zenith_tui.vault.pdf.pdf_pages import PdfDocument
from zenith_tui.vault.user_access import UserAccess

_HINT = "←→ pages · g go to · p picture · c copy link · o desktop · Esc closes"
_MOST_SHOWN = 30_000
"""Characters of one page. A poster's text would hold up the panes while it is wrapped."""


class PdfDialog(Dialog[bool]):
    BINDINGS: ClassVar = [
        Binding("right,l,n", "turn(1)", priority=True),
        Binding("left,h", "turn(-1)", priority=True),
        Binding("space,pagedown", "read_on(1)", priority=True),
        Binding("pageup", "read_on(-1)", priority=True),
        Binding("g", "go_to"),
        Binding("p", "picture"),
        Binding("c", "copy_link"),
        Binding("o,O", "on_desktop"),
        Binding("q", "cancel"),
    ]
    AUTO_FOCUS = "VerticalScroll"
    DEFAULT_CSS = """
    PdfDialog Box { width: 100%; max-width: 124; height: 100%; }
    PdfDialog VerticalScroll { height: 1fr; scrollbar-gutter: stable; }
    """

    def __init__(
        self, path: str, page: int, vault: UserAccess, on_desktop: Callable[[], Awaitable[None]]
    ) -> None:
        self._path, self._page, self._vault, self._on_desktop = path, page, vault, on_desktop
        self._pdf: PdfDocument | None = None
        self._as_picture = False
        self._body = Static("Reading…", markup=False)
        self._scroll = VerticalScroll(self._body)
        super().__init__(Box(path, _HINT, self._scroll))

    def on_mount(self) -> None:
        self.call_after_refresh(self._show, self._page)

    def action_turn(self, step: int) -> None:
        if self._pdf and 1 <= self._page + step <= self._pdf.page_count:
            self._show(self._page + step)

    def action_read_on(self, step: int) -> None:
        """A screenful, and from a page's end to the next."""
        scroll = self._scroll
        if scroll.scroll_y == (scroll.max_scroll_y if step > 0 else 0):
            self.action_turn(step)
        else:
            scroll.scroll_relative(y=step * (scroll.size.height - 1), animate=False)

    def action_go_to(self) -> None:
        def go(typed: str | None) -> None:
            if typed and self._pdf:
                pdf = self._pdf
                attempt(self.app, lambda: self._show(pdf.numbers(typed)[0]))

        self.app.push_screen(TextPrompt("Go to page", ""), go)

    def action_picture(self) -> None:
        self._as_picture = not self._as_picture
        self._show(self._page)

    def action_copy_link(self) -> None:
        self.app.copy_to_clipboard(link := f"[[{self._path}#page={self._page}]]")
        self.notify(f"Copied {link}")

    def action_on_desktop(self) -> None:
        attempt(self.app, self._on_desktop)

    def _show(self, page: int) -> None:
        self._page = page
        start_work(self, partial(self._load, page), replaces=True)

    async def _load(self, page: int) -> None:
        try:
            pdf = self._pdf = self._pdf or await self._vault.open_pdf(self._path)
            page = self._page = min(max(page, 1), pdf.page_count)
            shown = await asyncio.to_thread(
                self._content, pdf, page, self._scroll.scrollable_content_region.width
            )
            self.box.border_title = Content(printable(f"{self._path} · page {page} of {pdf.page_count}"))
        except ZenithError as error:
            shown = Content(printable(str(error)))
        self._body.update(shown)
        self._scroll.scroll_home(animate=False)

    def _content(self, pdf: PdfDocument, page: int, columns: int) -> Content | Text:
        """It blocks."""
        text = "" if self._as_picture else pdf.text(page)
        if text:
            rest = "\n[The rest of this page is too long to show here.]" * (len(text) > _MOST_SHOWN)
            return Content(printable(text[:_MOST_SHOWN].expandtabs(), keep="\n") + rest)
        lines = picture_lines(pdf.jpeg(page), columns, 2 * columns, None)
        return Text("\n").join(Text.assemble(*((span.text, span.style) for span in line)) for line in lines)
