"""A list that draws only the entries on screen, however many it holds."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Row, Span, showable
from zenith_tui.vault.kinds import note_name

T = TypeVar("T")

LEAD_CHARACTERS = 16
SHOWN_CHARACTERS = 160


class VirtualList(ScrollView, Generic[T], can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = "VirtualList { height: 1fr; overflow-x: hidden; scrollbar-size-vertical: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("pageup", "move(-10)"),
        Binding("pagedown", "move(10)"),
        Binding("home", "edge(-1)"),
        Binding("end", "edge(1)"),
        Binding("enter", "choose"),
    ]

    class Highlighted(Message):
        pass

    class Chosen(Message):
        pass

    def __init__(
        self, draw: Callable[[T], Sequence[Sequence[Span]]], rows_each: int = 1, *, can_focus: bool = True
    ) -> None:
        super().__init__()
        self.can_focus = can_focus
        self.entries: Sequence[T] = []
        self.index = 0
        self._draw, self._rows_each = draw, rows_each

    @property
    def highlighted(self) -> T | None:
        return self.entries[self.index] if self.entries else None

    @property
    def row_width(self) -> int:
        """What is left beside the mark of the chosen entry, and the scrollbar."""
        return self.size.width - self.scrollbar_size_vertical - 1

    def show(self, entries: Sequence[T], index: int = 0) -> None:
        self.replace(entries)
        self.highlight(index)

    def replace(self, entries: Sequence[T]) -> None:
        """Without scrolling. The caller keeps `index` within them."""
        self.entries = entries
        self.virtual_size = Size(0, len(entries) * self._rows_each)
        self.refresh()

    def highlight(self, index: int) -> None:
        self.index = max(min(index, len(self.entries) - 1), 0)
        entry = Region(0, self.index * self._rows_each, 1, self._rows_each)
        self.scroll_to_region(entry, animate=False, force=True, immediate=True)
        self.refresh()
        self.post_message(self.Highlighted())

    def action_move(self, by: int) -> None:
        self.highlight(self.index + by)

    def action_edge(self, direction: int) -> None:
        self.action_move(direction * len(self.entries))

    def action_choose(self) -> None:
        if self.entries:
            self.post_message(self.Chosen())

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is not None and (index := (at.y + self.scroll_offset.y) // self._rows_each) < len(self.entries):
            self.highlight(index)
            if event.button == 1:
                self.action_choose()

    def render_line(self, y: int) -> Strip:
        index, row = divmod(y + self.scroll_offset.y, self._rows_each)
        spans = self._draw(self.entries[index])[row] if index < len(self.entries) else []
        style, width = styles.PLAIN, self.row_width + 1
        if chosen := bool(self.entries) and index == self.index and row == 0:
            spans = [Span(span.text, span.style.without_color) for span in spans]
            style += styles.SELECTED if self.has_focus or not self.can_focus else styles.BOLD
        strip = Row(showable([Span("›" if chosen else " "), *spans]), 0).strip()
        if strip.cell_length > width > 0:
            strip = Strip([*strip.crop(0, width - 1), Segment("…", styles.DIM)])
        strip = strip.adjust_cell_length(width, styles.PLAIN)
        return strip.apply_style(style) if chosen else strip


def excerpt(text: str, match: int) -> tuple[int, str]:
    """Where a row's worth of text starts, a word or two before a match, and that text."""
    start = text.rfind("\n", 0, match) + 1
    if match - start > LEAD_CHARACTERS:
        start = text.find(" ", match - LEAD_CHARACTERS, match) + 1 or match - LEAD_CHARACTERS // 2
    return start, text[start : start + SHOWN_CHARACTERS].replace("\n", " ")


def name_and_folder(path: str) -> list[Span]:
    return [Span(note_name(path), styles.BOLD), Span(f"  {path.rpartition('/')[0]}", styles.DIM)]
