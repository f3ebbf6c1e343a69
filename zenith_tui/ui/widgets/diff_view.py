"""A scrolling word-level diff, of any size: it is laid out in a thread, and only what shows is drawn."""

import asyncio
from collections.abc import Sequence

from rich.style import Style
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from zenith_tui.ui.markdown.spans import Row
from zenith_tui.ui.tasks import start_work
from zenith_tui.ui.widgets.diff_rows import diff_rows
from zenith_tui.vault.approval import Difference


class DiffView(ScrollView, can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = "DiffView { height: 1fr; overflow: hidden auto; scrollbar-gutter: stable; }"

    def __init__(self) -> None:
        super().__init__()
        self.is_ready = False
        """Whether what it was last given is on screen."""
        self._differences: Sequence[Difference] = ()
        self._named = False
        self._rows: list[Row] = []
        self._width = 0

    def show(self, differences: Sequence[Difference], *, named: bool) -> None:
        self._differences, self._named, self._rows, self.is_ready = differences, named, [], False
        self.scroll_home(animate=False, immediate=True)
        self._lay_out()

    def on_resize(self) -> None:
        if self._width != self.scrollable_content_region.width:
            self._lay_out()

    def render_line(self, y: int) -> Strip:
        width, number = self.scrollable_content_region.width, y + self.scroll_offset.y
        strip = self._rows[number].strip() if number < len(self._rows) else Strip([])
        return strip.adjust_cell_length(width, Style()).apply_style(self.rich_style)

    def _lay_out(self) -> None:
        self._width = self.scrollable_content_region.width
        self.refresh()
        if self._width:
            start_work(self, self._fill, replaces=True)

    async def _fill(self) -> None:
        self._rows = await asyncio.to_thread(diff_rows, self._differences, self._width, named=self._named)
        self.virtual_size, self.is_ready = Size(0, len(self._rows)), True
        self.refresh()
