"""A finder that shows the highlighted entry beside its list, with the matching words marked."""

import re
from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual import events
from textual.binding import Binding, BindingType

from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Row
from zenith_tui.ui.notes.reader import NoteReader
from zenith_tui.ui.tasks import start_work
from zenith_tui.ui.widgets.finder import Finder

T = TypeVar("T")


class Preview(NoteReader):
    DEFAULT_CSS = "Preview { width: 3fr; border-left: solid ansi_bright_black; }"

    def __init__(self) -> None:
        super().__init__()
        self._words: re.Pattern[str] | None = None

    def mark(self, words: Sequence[str]) -> None:
        self._words = re.compile("|".join(map(re.escape, words)), re.I) if words else None

    def lay_out(self, unit: int) -> list[Row]:
        return super().lay_out(unit) if self.buffer.text else [Row([], 0)]

    def decorate(self, row: Row) -> Row:
        end = row.offset_at(self.area.width)
        for found in self._words.finditer(self.document.text, row.offset, end) if self._words else ():
            row = row.styled(*found.span(), styles.HIGHLIGHT)
        return row

    def clicked(self, row: Row, x: int, event: events.MouseEvent) -> None:
        """Nothing here can be pressed: the text is a copy."""


class PreviewFinder(Finder[T]):
    DEFAULT_CSS = "PreviewFinder Box { width: 100%; max-width: 160; height: 100%; max-height: 50; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("shift+up", "scroll_preview(-5)"),
        Binding("shift+down", "scroll_preview(5)"),
    ]
    ROWS_EACH = 2

    def __init__(self, query: str = "") -> None:
        self.preview = Preview()
        super().__init__(query, self.preview)

    async def show_preview(self) -> None:
        raise NotImplementedError

    def on_virtual_list_highlighted(self) -> None:
        start_work(self, self.show_preview, replaces=True)

    def action_scroll_preview(self, rows: int) -> None:
        self.preview.scroll_rows(rows)
