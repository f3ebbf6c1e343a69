"""Keeps a frame on screen for each tile of the workspace, and the keyboard with the focused one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from textual import events
from textual.widget import Widget

from zenith_tui.ui.painter import Painter
from zenith_tui.ui.tasks import attempt
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.layout.tiling import NOTE, TileId
from zenith_tui.workspace.startup import Startup

if TYPE_CHECKING:  # the first frame has no tile
    from zenith_tui.ui.panes.pane_view import PaneView
    from zenith_tui.ui.tiles.tile_frame import TileFrame


class TileArea(Widget):
    # Without a layout, an empty widget shows its class's name.
    DEFAULT_CSS = "TileArea { layout: vertical; width: 1fr; height: 100%; overflow: hidden hidden; }"

    def __init__(
        self,
        tiles: Tiles,
        startup: Startup,
        painter: Painter,
        make_frame: Callable[[TileId], TileFrame],
        make_picker: Callable[[], Widget],
    ) -> None:
        super().__init__()
        self._tiles, self._startup, self._painter = tiles, startup, painter
        self._make_frame, self._make_picker = make_frame, make_picker
        self._frames: dict[TileId, TileFrame] = {}
        self._picker: Widget | None = None
        self._focused: TileId | None = None
        self._tab = tiles.tabs.current

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", self._follow_keyboard)

    def on_resize(self, event: events.Resize) -> None:
        self._tiles.set_area(*event.size)

    @property
    def has_panes(self) -> bool:
        return any(tile != NOTE for tile in self._frames)

    def view_of(self, tile: TileId | None) -> PaneView | None:
        frame = self._frames.get(tile) if isinstance(tile, int) else None
        return cast("PaneView", frame.content) if frame else None

    def focused_view(self) -> PaneView | None:
        return self.view_of(self._tiles.focused)

    @property
    def keyboard_view(self) -> PaneView | None:
        """The pane that keys go to: the focused one, unless a dialog or a widget has them."""
        screens = self.app.screen_stack
        return self.focused_view() if len(screens) == 1 and screens[0].focused is None else None

    def focus_tile(self, tile: TileId) -> None:
        self._tiles.focus(tile)
        self.take_keyboard()

    def refresh_views(self) -> None:
        for frame in self._frames.values():
            frame.content.refresh()

    def take_keyboard(self) -> None:
        """A pane has the keyboard while no widget does."""
        holder = self._frames[NOTE].content if self._focused == NOTE else self._picker
        if holder is None:
            self.screen.set_focus(None)
        elif not holder.has_focus_within:
            holder.focus()

    def show_focus(self) -> None:
        self.decorate()
        self._painter.paint("")

    def decorate(self) -> None:
        if not self.is_attached:
            return
        keyboard_is_here = self.screen.focused is None or self in self.screen.focused.ancestors
        for tile, frame in self._frames.items():
            frame.decorate(has_keyboard=keyboard_is_here and tile == self._focused)

    def follow_tiles(self) -> None:
        tiles = self._tiles
        every_tile = [tile for tab in tiles.tabs for tile in tab.tiling.order]
        for tile in self._frames.keys() - set(every_tile):
            self._frames.pop(tile).remove()
        for tile in every_tile:
            if tile not in self._frames:
                self._frames[tile] = self._make_frame(tile)
                self._add(self._frames[tile])
            self._frames[tile].place(tiles.rects.get(tile))
            if view := self.view_of(tile):
                view.set_hidden(tile not in tiles.rects)
        if self._tab is not tiles.tabs.current:
            self._tab = tiles.tabs.current
            self._show_picker(False)  # it speaks of its tab
        self._show_picker(self._startup.has_begun and not tiles.tiling.order)
        if tiles.focused != self._focused:
            self._focused = tiles.focused
            self.take_keyboard()
        self.show_focus()

    def _follow_keyboard(self, widget: Widget | None) -> None:
        note = self._frames.get(NOTE)
        if note and widget and note in widget.ancestors:
            self._tiles.focus(NOTE)
        self.show_focus()

    def _show_picker(self, wanted: bool) -> None:
        if wanted and self._picker is None:
            self._picker = self._make_picker()
            self._add(self._picker)
        elif not wanted and self._picker is not None:
            self._picker.remove()
            self._picker = None

    def _add(self, widget: Widget) -> None:
        mounting = self.mount(widget)

        async def focus_when_mounted() -> None:
            await mounting
            if self.screen.focused is None:
                self.take_keyboard()

        attempt(self.app, focus_when_mounted)
