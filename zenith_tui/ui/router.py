"""Who gets each input: an action, a pane, or Textual's widgets.

Textual's key events lose too much to drive a terminal, so a pane's input never passes through it.
"""

import time
from dataclasses import replace

from textual.errors import NoWidget
from textual.geometry import Offset

from zenith_tui.terminal.inputs import NO_BUTTON, Input, Key, Mouse, Paste, parse_key
from zenith_tui.ui.keys.input_queue import InputQueue
from zenith_tui.ui.keys.keymap import Action
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.panes.pane_view import PaneView
from zenith_tui.ui.textual_internals import EmbeddedApp
from zenith_tui.ui.tiles.tile_area import TileArea
from zenith_tui.ui.widgets.dialogs import has_dialog
from zenith_tui.workspace.startup import Startup

REPEAT_TIME = 0.6


class Router:
    def __init__(
        self, app: EmbeddedApp, runner: ActionRunner, queue: InputQueue, area: TileArea, startup: Startup
    ) -> None:
        self._app, self._runner, self._queue, self._area, self._startup = app, runner, queue, area, startup
        self._repeat_until = 0.0
        self._dragging: PaneView | None = None
        self._hovering_widget = False

    def route(self, event: Input) -> None:
        if isinstance(event, Key) and event.modifiers and not event.released:
            prefixes = self._runner.keymap.prefixes
            event = next((parse_key(name) for name in event.other_names if name in prefixes), event)
        if isinstance(event, Mouse):
            self._mouse(event)
        elif isinstance(event, Paste) or (isinstance(event, Key) and not self._is_ours(event)):
            self._type(event)

    def _is_ours(self, key: Key) -> bool:
        keymap, name = self._runner.keymap, key.name
        if key.released:
            return False
        self._runner.note_click(None)
        if self._runner.takes_key(name):
            return True
        if self._runner.armed:
            self._runner.disarm()
            if name in keymap.prefixes:
                return False
            if action := keymap.after_prefix.get(name) or keymap.after_prefix.get(
                replace(key, code=key.shortcut_code).name
            ):
                self._run(action)
            return True
        if name in keymap.prefixes:
            self._runner.arm()
            return True
        action = keymap.direct.get(name)
        if not action and time.monotonic() < self._repeat_until:
            again = keymap.after_prefix.get(name)
            action, self._repeat_until = again if again and again.repeats else None, 0.0
        if action:
            self._run(action)
        return action is not None

    def _run(self, action: Action) -> None:
        self._repeat_until = time.monotonic() + REPEAT_TIME if action.repeats else 0.0
        self._runner.run_for_key(action.name)

    def _type(self, event: Key | Paste) -> None:
        if isinstance(event, Paste):
            self._runner.takes_key("")
        if view := self._area.keyboard_view:
            view.take(event)
            return
        if not (self._startup.has_begun or self._area.has_panes or has_dialog(self._app)):
            self._queue.put_back(event)  # typed ahead, for the pane that is about to open
            return
        self._app.driver.give(event)
        letters_are_commands = getattr(self._app.focused, "letters_are_commands", False)
        if isinstance(event, Key) and (letters_are_commands or not event.text):
            self._queue.hold_for_widgets()

    def _mouse(self, mouse: Mouse) -> None:
        is_click = mouse.action == "press" and not mouse.is_wheel
        if is_click:
            self._dragging = None
            self._runner.note_click(Offset(mouse.x, mouse.y))
        view = self._dragging or self._view_at(mouse)
        if view is None:
            self._hovering_widget = True
            self._app.driver.give(mouse)
            if mouse.action != "move" and not mouse.is_wheel:
                self._queue.hold_for_widgets()
            return
        if self._hovering_widget and mouse.button == NO_BUTTON:  # so that the widget left loses its hover
            self._hovering_widget = False
            self._app.driver.give(mouse)
        if is_click:
            self._runner.disarm()
            self._dragging = view
            self._area.focus_tile(view.pane.id)
        elif mouse.action == "release":
            self._dragging = None
        origin = view.region
        view.pointer.take(replace(mouse, x=mouse.x - origin.x, y=mouse.y - origin.y))

    def _view_at(self, mouse: Mouse) -> PaneView | None:
        if self._app.mouse_captured:
            return None
        try:
            widget, _ = self._app.get_widget_at(mouse.x, mouse.y)
        except NoWidget:
            return None
        return widget if isinstance(widget, PaneView) else None
