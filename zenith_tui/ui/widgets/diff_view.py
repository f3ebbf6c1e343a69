"""A scrolling word-level diff, of any size: it is laid out in a thread, and only what shows is drawn."""

import asyncio
from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from zenith_tui.ui.tasks import start_work
from zenith_tui.ui.widgets.diff_rows import GUTTER, DiffRow, diff_rows
from zenith_tui.vault.approval import Difference

_DIM = Style(dim=True)
_STYLES = {
    "name": Style(bold=True),
    "gap": _DIM,
    " ": Style(),
    "-": Style(color="red"),
    "+": Style(color="green"),
}
_CHANGED_WORDS = Style(reverse=True)


class DiffView(ScrollView, can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = "DiffView { height: 1fr; overflow: hidden auto; scrollbar-gutter: stable; }"

    def __init__(self) -> None:
        super().__init__()
        self.is_ready = False
        """Whether what it was last given is on screen."""
        self._differences: Sequence[Difference] = ()
        self._named = False
        self._rows: list[DiffRow] = []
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
        segments = _segments(self._rows[number]) if number < len(self._rows) else []
        return Strip(segments).adjust_cell_length(width, Style()).apply_style(self.rich_style)

    def _lay_out(self) -> None:
        self._width = self.scrollable_content_region.width
        self.refresh()
        if self._width:
            start_work(self, self._fill, replaces=True)

    async def _fill(self) -> None:
        self._rows = await asyncio.to_thread(diff_rows, self._differences, self._width, named=self._named)
        self.virtual_size, self.is_ready = Size(0, len(self._rows)), True
        self.refresh()


def _segments(row: DiffRow) -> list[Segment]:
    style = _STYLES[row.kind]
    if row.kind == "name":
        return [Segment(row.text, style)]
    sign = row.kind if row.kind in "+-" else " "
    segments = [Segment(f"{row.number or '':>{GUTTER - 3}} ", _DIM), Segment(f"{sign} ", style)]
    position = 0
    for start, end in row.marks:
        segments += (
            Segment(row.text[position:start], style),
            Segment(row.text[start:end], style + _CHANGED_WORDS),
        )
        position = end
    return [*segments, Segment(row.text[position:], style)]
