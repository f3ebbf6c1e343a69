"""The line of tabs at the top, each with its most urgent state. It shows once there are two."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.widget import Widget

from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.widgets.state_labels import MUTED, sign
from zenith_tui.workspace.layout.folders import short_path
from zenith_tui.workspace.layout.tabs import Tab, Tabs
from zenith_tui.workspace.panes.pane_list import Panes

NAME_WIDTHS = (24, 16, 10)
RIGHT_BUTTON = 3


class BarItem(NamedTuple):
    label: Content
    tab: Tab | None = None
    """What a click shows; with none, it makes a tab."""


class TabBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "TabBar { display: none; height: 1; text-wrap: nowrap; text-overflow: clip; }"

    def __init__(
        self, tabs: Tabs, panes: Panes, runner: ActionRunner, focus_tiles: Callable[[], None]
    ) -> None:
        super().__init__()
        self._tabs, self._panes, self._runner, self._focus_tiles = tabs, panes, runner, focus_tiles
        self._items: list[BarItem] = []
        self._dragged: Tab | None = None
        self._pressed_at = 0

    def follow_tabs(self) -> None:
        self.display = len(self._tabs) > 1
        if self.display:
            self.refresh()

    def render(self) -> Content:
        self._items = self._fitted()
        bar = Content.assemble(*(item.label for item in self._items))
        folder = Content.styled(f"{short_path(self._tabs.current.folder)} ", MUTED)
        gap = self.size.width - bar.cell_length - folder.cell_length
        return Content.assemble(bar, " " * gap, folder) if gap > 0 else bar

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if not (item := self._item_at(event.x)):
            return
        if not item.tab:
            self._runner.run("new_tab")
            return
        self._tabs.select(item.tab)
        self._focus_tiles()
        if event.button == RIGHT_BUTTON:
            self._runner.run("tab_menu")
        else:
            self._dragged = item.tab
            self._pressed_at = event.x
            self.capture_mouse()

    def on_mouse_up(self, event: events.MouseUp) -> None:
        dragged, self._dragged = self._dragged, None
        self.release_mouse()
        if dragged and event.x != self._pressed_at and (item := self._item_at(event.x)):
            tabs, onto = self._tabs, item.tab
            if dragged in tabs and (onto is None or onto in tabs):
                tabs.move(dragged, tabs.position(onto) if onto else len(tabs))

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and (item := self._item_at(event.x)) and item.tab is self._tabs.current:
            self._runner.run("rename_tab")

    def _item_at(self, x: int) -> BarItem | None:
        for item in self._items:
            if (x := x - item.label.cell_length) < 0:
                return item
        return None

    def _fitted(self) -> list[BarItem]:
        """Short of room, names are cut, and then the tabs furthest from this one fold into arrows."""
        tabs, width = list(self._tabs), self.size.width
        for name_width in NAME_WIDTHS:
            named = [self._item(tab, name_width) for tab in tabs]
            if _width(items := [*named, BarItem(Content.styled(" + ", MUTED))]) <= width:
                return items
        current, start, end = tabs.index(self._tabs.current), 0, len(tabs)
        while _width(items) > width and end - start > 1:
            if current - start >= end - current:
                start += 1
            else:
                end -= 1
            items = [*self._arrow("‹", tabs[:start][::-1]), *named[start:end], *self._arrow("›", tabs[end:])]
        return items

    def _item(self, tab: Tab, name_width: int) -> BarItem:
        is_current = tab is self._tabs.current
        name = Content(tab.name).truncate(NAME_WIDTHS[0] if is_current else name_width, ellipsis=True).plain
        urgent = self._panes.most_urgent(tab)
        label = Content.assemble(f" {name} ", sign(urgent) + " " if urgent else "")
        return BarItem(
            (Content.styled(label.plain, "bold reverse ansi_blue") if is_current else label) + " ", tab
        )

    def _arrow(self, arrow: str, folded: Sequence[Tab]) -> list[BarItem]:
        """It leads to the nearest tab that needs the user, or else the nearest."""
        for tab in folded:
            if (urgent := self._panes.most_urgent(tab)) and urgent.needs_user:
                return [BarItem(Content.assemble(f" {arrow}", sign(urgent), " "), tab)]
        return [BarItem(Content(f" {arrow} "), tab) for tab in folded[:1]]


def _width(items: Sequence[BarItem]) -> int:
    return sum(item.label.cell_length for item in items)
