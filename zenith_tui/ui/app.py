"""The app: builds the main screen's parts, and connects them to the workspace. Nothing below imports it."""

import asyncio
import os
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.notifications import SeverityLevel
from textual.widget import Widget

from zenith_tui.errors import printable
from zenith_tui.signals import Throttle
from zenith_tui.ui import themes
from zenith_tui.ui.display import escapes
from zenith_tui.ui.display.display import Display
from zenith_tui.ui.keys.input_queue import InputQueue
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.notices import Notices
from zenith_tui.ui.painter import Painter
from zenith_tui.ui.panes.clicked_text import ClickedText, open_reference
from zenith_tui.ui.panes.pane_view import PaneView
from zenith_tui.ui.router import Router
from zenith_tui.ui.status_line import StatusLine
from zenith_tui.ui.tasks import attempt, follow
from zenith_tui.ui.textual_internals import EmbeddedApp
from zenith_tui.ui.tiles.profile_picker import ProfilePicker
from zenith_tui.ui.tiles.tab_bar import TabBar
from zenith_tui.ui.tiles.tile_area import TileArea
from zenith_tui.ui.tiles.tile_frame import TileFrame, TileLabels
from zenith_tui.ui.wiring import Features, keymap_for
from zenith_tui.workspace.layout.tiling import TileId
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.workspace import Workspace

BUDGET_INTERVAL = 0.25


class ZenithApp(EmbeddedApp, inherit_bindings=False):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = True
    BINDINGS: ClassVar = []

    def __init__(self, workspace: Workspace, display: Display) -> None:
        os.environ.pop("NO_COLOR", None)  # each terminal gets its own colour depth
        super().__init__(display)
        self.workspace = w = workspace
        self.settled = asyncio.Event()
        self._queue: InputQueue = InputQueue(self, lambda event: self._router.route(event))
        self.runner = runner = ActionRunner(
            self, self._queue, keymap_for(w.config.settings, w.profiles.all.values())
        )
        self._painter = Painter(self, runner, self._cursor)
        self._labels = TileLabels(w.config, w.panes, w.open_note, w.clients, runner)
        self.tile_area = area = TileArea(w.tiles, w.startup, self._painter, self._tile_frame, self._picker)
        self._tab_bar = TabBar(w.tabs, w.panes, runner, area.take_keyboard)
        self.status_line = StatusLine(
            w.root.name, w.tiles, w.panes, w.index, w.changes, runner, area.focus_tile
        )
        self._notices = Notices(self, w.notifier, self._queue)
        self._router = Router(self, runner, self._queue, area, w.startup)
        self._features = Features(self, workspace, runner, area, self.status_line)
        for theme in (themes.DARK, themes.LIGHT):
            self.register_theme(theme)
        self.theme = themes.suiting(w.outer.colors).name

    def compose(self) -> ComposeResult:
        yield self._tab_bar
        yield Horizontal(self.tile_area, id="body")
        yield self.status_line

    def on_mount(self) -> None:
        workspace, area = self.workspace, self.tile_area
        self.screen.AUTO_FOCUS = ""  # type: ignore[misc]
        follow(area, workspace.changed, self._workspace_changed)
        follow(area, workspace.open_note.changed, area.show_focus)
        follow(area, workspace.clients.changed, Throttle(BUDGET_INTERVAL, area.decorate).request)
        follow(area, workspace.panes.copied, self.copy_to_clipboard)
        follow(area, workspace.notifier.posted, self._notices.deliver)
        follow(area, self.terminals.received, self._queue.receive)
        follow(area, self.terminals.invalidated, self._repaint)
        self.screen_change_signal.subscribe(self, self._screen_changed)
        area.follow_tiles()
        self._tab_bar.follow_tabs()
        self._features.start()
        self._notices.deliver()
        self.call_after_refresh(self.settled.set)

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Never as markup, which a widget's own `notify` asks for."""
        timeout = timeout or 3 + len(message) / 20
        message = printable(message, keep="\n")
        super().notify(message, title=title, severity=severity, timeout=timeout, markup=False)

    def bell(self) -> None:
        self.terminals.send(escapes.BELL)

    def _tile_frame(self, tile: TileId) -> TileFrame:
        tiles, panes = self.workspace.tiles, self.workspace.panes
        if isinstance(tile, int):
            open_text = partial(self._open_text, panes[tile])
            content: Widget = PaneView(
                panes[tile], self._painter, self.runner, lambda: tiles.focused == tile, open_text
            )
        else:
            content = self._features.note_tile()
        return TileFrame(tile, content, tiles, self._labels, self.runner, self.tile_area.take_keyboard)

    def _picker(self) -> Widget:
        return ProfilePicker(self._features.profile_choices, self.workspace.tabs)

    def _open_text(self, pane: Pane, text: ClickedText, deliberate: bool) -> None:
        w = self.workspace
        attempt(self, partial(open_reference, w.open_note, w.outer, pane, text, deliberate))

    def _cursor(self) -> tuple[int, int, int] | None:
        return view.cursor if (view := self.tile_area.keyboard_view) else None

    def _repaint(self) -> None:
        self._painter.start_over()
        self.tile_area.refresh_views()

    def _workspace_changed(self) -> None:
        self.tile_area.follow_tiles()
        self._tab_bar.follow_tabs()
        self.status_line.refresh()
        self.theme = themes.suiting(self.workspace.outer.colors).name
        self.terminals.set_title(self.status_line.window_title())

    def _screen_changed(self, _: object) -> None:
        self._queue.screen_changed()
        self._notices.deliver()
        self.tile_area.show_focus()
