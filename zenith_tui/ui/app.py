"""The app: builds the main screen's parts, and connects them to the workspace. Nothing below imports it."""

import asyncio
import os
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.notifications import SeverityLevel

from zenith_tui.errors import printable
from zenith_tui.signals import Throttle
from zenith_tui.ui import themes
from zenith_tui.ui.display import escapes
from zenith_tui.ui.display.display import Display
from zenith_tui.ui.keys.input_queue import InputQueue
from zenith_tui.ui.keys.keymap import Keymap
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.painter import Painter
from zenith_tui.ui.status_line import StatusLine
from zenith_tui.ui.tasks import follow
from zenith_tui.ui.textual_internals import EmbeddedApp
from zenith_tui.ui.tiles.tab_bar import TabBar
from zenith_tui.ui.tiles.tile_area import TileArea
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
        self._queue = InputQueue(self)
        self.runner = runner = ActionRunner(self, self._queue, Keymap(w.config.settings, ()))
        self._painter = Painter(self, runner, self._cursor)
        self.tile_area = area = TileArea(
            w.tiles,
            w.startup,
            self._painter,
            lambda tile: self._features.tile_frame(tile),
            lambda: self._features.profile_picker(),
        )
        self._tab_bar = TabBar(w.tabs, w.panes, runner, area.take_keyboard)
        self.status_line = StatusLine(
            w.root.name, w.tiles, w.panes, w.index, w.changes, runner, area.focus_tile
        )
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
        follow(area, workspace.clients.changed, Throttle(BUDGET_INTERVAL, area.decorate).request)
        follow(area, workspace.panes.copied, self.copy_to_clipboard)
        follow(area, self.terminals.received, self._queue.receive)
        follow(area, self.terminals.invalidated, self._repaint)
        self._tab_bar.follow_tabs()
        if workspace.is_complete:  # it takes over from one that crashed
            self.add_features()
        self.call_after_refresh(self.settled.set)

    def add_features(self) -> None:
        """The first frame has none, and no tile. What is typed meanwhile waits in the queue."""
        from zenith_tui.ui.notices import Notices
        from zenith_tui.ui.router import Router
        from zenith_tui.ui.wiring import Features

        w, area, runner = self.workspace, self.tile_area, self.runner
        self._features = Features(self, w, runner, area, self.status_line, self._painter)
        self._notices = Notices(self, w.notifier, self._queue)
        follow(area, w.changed, area.follow_tiles)
        follow(area, w.open_note.changed, area.show_focus)
        follow(area, w.notifier.posted, self._notices.deliver)
        self.screen_change_signal.subscribe(self, self._screen_changed)
        area.follow_tiles()
        self._features.start()
        self._notices.deliver()
        self._queue.open(Router(self, runner, self._queue, area, w.startup).route)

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

    def _cursor(self) -> tuple[int, int, int] | None:
        return view.cursor if (view := self.tile_area.keyboard_view) else None

    def _repaint(self) -> None:
        self._painter.start_over()
        self.tile_area.refresh_views()

    def _workspace_changed(self) -> None:
        self._tab_bar.follow_tabs()
        self.status_line.refresh()
        self.theme = themes.suiting(self.workspace.outer.colors).name
        self.terminals.set_title(self.status_line.window_title())

    def _screen_changed(self, _: object) -> None:
        self._queue.screen_changed()
        self._notices.deliver()
        self.tile_area.show_focus()
