"""Making, showing, ordering and closing tabs."""

from textual.content import Content

from zenith_tui.errors import ZenithError
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.tasks import attempt
from zenith_tui.ui.tiles.actions import is_in_use
from zenith_tui.ui.widgets.dialogs import confirm, pick, prompt
from zenith_tui.ui.widgets.state_labels import MUTED
from zenith_tui.workspace.layout.folders import short_path
from zenith_tui.workspace.layout.tabs import Tab, Tabs
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.panes.pane_list import Panes

TAB_MENU = ("rename_tab", "tab_left", "tab_right", "new_tab", "close_tab")


class TabActions(Feature):
    GROUP = "Tabs"

    tabs: Tabs
    tiles: Tiles
    panes: Panes

    @action("new_tab", "New tab in a folder", "t", hint="New…")
    async def new_tab(self) -> None:
        from zenith_tui.ui.tiles.folder_dialog import choose_folder

        if folder := await choose_folder(self.app, "New tab in", self.tabs):
            self._show(self.tabs.add(None, folder))

    @action("previous_tab", "Previous tab", "(", hint="Switch")
    def previous_tab(self) -> None:
        self._show(self.tabs.after(-1))

    @action("next_tab", "Next tab", ")", hint="Switch")
    def next_tab(self) -> None:
        self._show(self.tabs.after(1))

    @action("last_tab", "The tab shown before", "^", hint="Last")
    def last_tab(self) -> None:
        self._show(self.tabs.previous)

    @action("choose_tab", "Go to a tab by name", "'", hint="Go to…")
    async def choose_tab(self) -> None:
        if tab := await pick(self.app, "Go to tab", [(_label(tab), tab) for tab in self.tabs]):
            self._show(tab)

    @action("tab_left", "Move this tab left", "<", hint="Reorder")
    def tab_left(self) -> None:
        self.tabs.move(self.tabs.current, self.tabs.position(self.tabs.current) - 1)

    @action("tab_right", "Move this tab right", ">", hint="Reorder")
    def tab_right(self) -> None:
        self.tabs.move(self.tabs.current, self.tabs.position(self.tabs.current) + 1)

    @action("move_to_tab", "Move this pane to a tab", "@", hint="Move pane to…")
    async def move_to_tab(self) -> None:
        tile, pane, tabs = self.tiles.focused, self.panes.focused, self.tabs
        if tile is None:
            raise ZenithError("This tab has no pane to move.")
        places: list[tuple[Content, Tab | str]] = [
            (_label(tab), tab) for tab in tabs if tab is not tabs.current
        ]
        if chosen := await pick(self.app, "Move to tab", [*places, (Content("A new tab"), "new")]):
            tab = chosen if isinstance(chosen, Tab) else tabs.add(None, pane.folder if pane else None)
            if pane:
                self.panes.move(pane, tab, focus=True)
            elif tabs.holding(tile) and tab in tabs:
                self.tiles.add(tile, focus=True, tab=tab)

    @action("rename_tab", "Rename this tab", "$", hint="Rename")
    async def rename_tab(self) -> None:
        tab = self.tabs.current
        if (name := await prompt(self.app, "Rename the tab", tab.name)) is not None:
            self.tabs.rename(tab, name)

    @action("close_tab", "Close this tab", "&", hint="Close")
    async def close_tab(self) -> None:
        tab = self.tabs.current
        busy = [f"{pane.id} {pane.name}" for pane in self.panes.in_tab(tab) if is_in_use(pane)]
        if busy and len(self.tabs) > 1:
            body = f"This ends {', '.join(busy)}, and everything started there."
            if not await confirm(self.app, f"Close the tab {tab.name}?", body, "Close"):
                return
        attempt(self.app, lambda: self.panes.close_tab(tab))

    @action("tab_menu", "This tab's menu", hint="")
    async def tab_menu(self) -> None:
        await self.runner.menu(self.tabs.current.name, TAB_MENU)

    def _show(self, tab: Tab) -> None:
        self.tabs.select(tab)
        self.focus_tiles()


def _label(tab: Tab) -> Content:
    return Content.assemble((tab.name.ljust(20), "bold"), "  ", (short_path(tab.folder), MUTED))
