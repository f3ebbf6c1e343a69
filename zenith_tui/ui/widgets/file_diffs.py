"""The diffs of one change. Many files are listed beside the diffs from the chosen one on."""

import asyncio
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Row, Span
from zenith_tui.ui.tasks import start_work
from zenith_tui.ui.widgets.diff_rows import diff_rows
from zenith_tui.ui.widgets.virtual_list import VirtualList
from zenith_tui.vault.approval import Difference
from zenith_tui.wording import counted

MOST_UNLISTED = 3
SHOWN_TOGETHER = 10
"""The chosen file and those after it, so that a job's many small changes can be read at a glance."""
SHORTEST_NAME, SHORTEST_FOLDER = 9, 6


class DiffView(ScrollView, can_focus=True):
    """A word-level diff of any size: it is laid out in a thread, and only what shows is drawn."""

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


class FileDiffs(Horizontal):
    DEFAULT_CSS = """
    FileDiffs { height: 1fr; }
    FileDiffs > VirtualList {
        width: 30%; height: 100%; display: none; margin-right: 1;
        border: round ansi_bright_black; border-title-color: ansi_default;
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.diff = DiffView()
        self._files = VirtualList(self._row, can_focus=False)

    @property
    def is_listing(self) -> bool:
        return bool(self._files.entries)

    @property
    def chosen(self) -> str | None:
        """The listed file's path, after any move."""
        return _path(self._files.highlighted) if self._files.highlighted else None

    def compose(self) -> ComposeResult:
        yield self._files
        yield self.diff

    def show(self, differences: Sequence[Difference], *, named: bool) -> None:
        self._files.display = is_many = len(differences) > MOST_UNLISTED
        self._files.show(differences if is_many else [])
        self.diff.show(self._from_chosen_on() if is_many else differences, named=named)

    def move(self, files: int) -> None:
        self._files.action_move(files)

    def on_virtual_list_highlighted(self, event: VirtualList.Highlighted) -> None:
        event.stop()
        files = self._files
        if files.entries:
            files.border_title = Content(f"{files.index + 1:,} of {len(files.entries):,} files")
            self.diff.show(self._from_chosen_on(), named=True)

    def _from_chosen_on(self) -> list[Difference]:
        first, files = self._files.index, self._files.entries
        shown = list(files[first : first + SHOWN_TOGETHER])
        if left := len(files) - first - len(shown):
            shown.append(Difference(f"… and {counted(left, 'more file')}", None, None))
        return shown

    def _row(self, file: Difference) -> list[list[Span]]:
        """The name first, since a narrow list cuts the rest."""
        folder, _, name = _path(file).rpartition("/")
        sign = (
            "→" if " → " in file.name else "-" if file.after is None else "+" if file.before is None else " "
        )
        room = max(self._files.row_width - 2, SHORTEST_NAME)
        name = _shortened(name.removesuffix(".md"), room)
        place = f"  {folder}" if cell_len(name) + SHORTEST_FOLDER <= room else ""
        return [[Span(f"{sign} {name}"), Span(place, styles.DIM)]]


def _path(file: Difference) -> str:
    return file.name.rpartition(" → ")[2]


def _shortened(name: str, width: int) -> str:
    """In the middle: the names in a series differ at their ends."""
    if cell_len(name) <= width:
        return name
    end = name[-(width // 2) :]
    while cell_len(end) > width // 2:
        end = end[1:]
    return f"{set_cell_size(name, width - 1 - cell_len(end))}…{end}"
