"""The tiling of the tab that shows: what the user does to it, and the sizes that it gives the panes."""

from zenith_tui.signals import Signal, Timer
from zenith_tui.workspace.layout.tabs import Tab, Tabs
from zenith_tui.workspace.layout.tiling import NOTE, Rect, Side, TileId, Tiling

FRAME = 2
SETTLE = 0.05
"""An agent redraws everything at each new size, so sizes that change quickly are not passed on."""
UNATTACHED_AREA = 160, 47
STEP: dict[Side, int] = {"left": -4, "right": 4, "up": -2, "down": 2}


class Tiles:
    def __init__(self, tabs: Tabs) -> None:
        self.tabs = tabs
        self.area = self._screen = UNATTACHED_AREA
        self.rects: dict[TileId, Rect] = {}
        self.changed: Signal[()] = Signal()
        self.pane_sized: Signal[int, int, int] = Signal()
        """A pane's id, and the columns and rows inside its frame."""
        self._settling = Timer()
        tabs.changed.connect(self.settle)

    @property
    def tiling(self) -> Tiling:
        return self.tabs.current.tiling

    @property
    def focused(self) -> TileId | None:
        return self.tiling.focused

    def add(self, tile: TileId, *, focus: bool, tab: Tab | None = None) -> None:
        """To that tab, or the one that shows. A tile that is in another is moved."""
        tab = tab or self.tabs.current
        if (old := self.tabs.holding(tile)) and old is not tab:
            old.tiling.remove(tile)
        if tile not in tab.tiling.order and (focus or tile == NOTE):
            tab.tiling.zoom(False)
        tab.tiling.add(tile)
        if focus:
            tab.tiling.focus(tile)
            self.tabs.select(tab)
        self._size_panes(tab)
        self.settle()

    def replace(self, old: TileId, new: TileId) -> None:
        if tab := self.tabs.holding(old):
            tab.tiling.replace(old, new)
        self.add(new, focus=True, tab=tab)

    def remove(self, tile: TileId) -> None:
        if tab := self.tabs.holding(tile):
            tab.tiling.remove(tile)
            self._size_panes(tab)
        self.settle()

    def adopt(self, tab: Tab, saved: Tiling) -> None:
        tab.tiling.adopt(saved)
        self._size_panes(tab)
        self.settle()

    def set_screen(self, width: int, height: int) -> None:
        """Ahead of the interface's own layout. The tab bar and the sidebars keep the room that they had."""
        (old_width, old_height), self._screen = self._screen, (width, height)
        self.set_area(max(self.area[0] + width - old_width, 0), max(self.area[1] + height - old_height, 0))

    def set_area(self, width: int, height: int) -> None:
        if (width, height) == self.area:
            return
        self.area = width, height
        self._arrange()
        self._settling.start(SETTLE, self.settle)

    def focus(self, tile: TileId) -> None:
        """In whichever tab it is."""
        if tile != self.focused and (tab := self.tabs.holding(tile)):
            tab.tiling.focus(tile)
            if tab is self.tabs.current:
                self.settle()
            self.tabs.select(tab)

    def focus_towards(self, side: Side) -> None:
        if self.focused is not None and (found := self.tiling.neighbour(self.focused, side, *self.area)):
            self.focus(found)

    def focus_next(self) -> None:
        if self.focused is not None:
            self.focus(self.tiling.after(self.focused, 1))

    def focus_last(self) -> None:
        if len(self.tiling.recent) > 1:
            self.focus(self.tiling.recent[-2])

    def swap(self, steps: int) -> None:
        if self.focused is not None:
            self.tiling.swap(self.focused, self.tiling.after(self.focused, steps))
            self.settle()

    def toggle_zoom(self) -> None:
        self.tiling.zoom(not self.tiling.zoomed)
        self.settle()

    def next_layout(self) -> None:
        self.tiling.next_layout()
        self.settle()

    def equalize(self) -> None:
        self.tiling.weights.clear()
        self.settle()

    def push_edge(self, direction: Side) -> None:
        """Move the focused tile's right or bottom edge that way; at the end of the area, its other one."""
        edges: tuple[Side, Side] = ("right", "left") if direction in ("left", "right") else ("down", "up")
        for edge in edges:
            if self.focused is None or self.tiling.move_edge(self.focused, edge, STEP[direction], *self.area):
                break
        self.settle()

    def drag_edge(self, tile: TileId, edge: Side, cells: int) -> None:
        """The panes keep their sizes until `settle`, which the end of the drag calls."""
        if cells and tile in self.tiling.order and self.tiling.move_edge(tile, edge, cells, *self.area):
            self._arrange()

    def settle(self) -> None:
        self._size_panes(self.tabs.current)
        self._arrange()

    def _size_panes(self, tab: Tab) -> None:
        """A hidden tab follows the screen's size only once it changes or shows, to spare its agents."""
        for tile, rect in tab.tiling.arrange(*self.area).items():
            # A folded pane keeps its size, so that its program need not lay itself out in no room.
            if isinstance(tile, int) and rect.width > FRAME and rect.height > FRAME:
                self.pane_sized.emit(tile, max(rect.width - FRAME, 2), rect.height - FRAME)

    def _arrange(self) -> None:
        self.rects = self.tiling.arrange(*self.area)
        self.changed.emit()
