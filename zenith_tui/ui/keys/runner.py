"""Runs actions by name, and knows whether the prefix waits for its key."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.app import App
from textual.content import Content
from textual.geometry import Offset

from zenith_tui.agents.executables import NotInstalled
from zenith_tui.signals import Signal, Timer
from zenith_tui.ui.keys.hints import Hints
from zenith_tui.ui.keys.input_queue import InputQueue
from zenith_tui.ui.keys.keymap import Action, Keymap
from zenith_tui.ui.tasks import attempt
from zenith_tui.ui.widgets.dialogs import close_dialogs, pick

if TYPE_CHECKING:
    from zenith_tui.ui.widgets.context_menu import Item

HINT_DELAY = 0.25
NEXT_KEY_PATIENCE = 0.6
TITLE_WIDTH = 48


class ActionRunner:
    def __init__(self, app: App[Any], queue: InputQueue, keymap: Keymap) -> None:
        self.keymap = keymap
        self.armed = False
        """The prefix has been pressed."""
        self.armed_changed: Signal[()] = Signal()
        self.clicked_at: Offset | None = None
        """Where the mouse was pressed, unless a key has been since."""
        self._next_key: Callable[[str], bool] | None = None
        self._app, self._queue = app, queue
        self._work: dict[str, Callable[[], object]] = {}
        self._hint_timer, self._next_key_timer = Timer(), Timer()

    @property
    def last_typed(self) -> float:
        return self._queue.last_typed

    def bind(self, actions: Iterable[Action], feature: object) -> None:
        self._work |= {action.name: partial(action.run, feature) for action in actions}

    def set_keymap(self, keymap: Keymap) -> None:
        self.keymap = keymap

    def note_click(self, at: Offset | None) -> None:
        self.clicked_at = at

    def run(self, name: str) -> None:
        self.disarm()
        self.start(partial(self._run, name))

    def run_for_key(self, name: str) -> None:
        """As its key after the prefix does, which also works over a dialog."""
        self.disarm()
        if not self.keymap.actions[name].keeps_dialog:
            close_dialogs(self._app)
        self.run(name)

    def offer_next_key(self, take: Callable[[str], bool]) -> None:
        """`take` gets the name of the next key, or "" if none comes soon, and says whether it used it."""
        self._next_key = take
        self._next_key_timer.start(NEXT_KEY_PATIENCE, partial(self.takes_key, ""))

    def takes_key(self, name: str) -> bool:
        take, self._next_key = self._next_key, None
        return bool(take and take(name))

    def start(self, work: Callable[[], object]) -> None:
        """Keys typed ahead wait for it, since it may open a dialog or move the focus."""
        self._queue.hold_for(attempt(self._app, work))

    async def run_one_of(self, title: str, names: Iterable[str]) -> None:
        """Let the user choose an action by its title."""
        items = []
        for name in names:
            label, keys = self.keymap.actions[name].title, self.keymap.describe(name, "")
            items.append((Content.assemble(label.ljust(TITLE_WIDTH), (keys, "dim")), name))
        if chosen := await pick(self._app, title, items):
            self.run(chosen)

    async def menu(self, title: str, names: Iterable[str]) -> None:
        """At the click that asked for it; asked for by key, it is a list to filter."""
        from zenith_tui.ui.widgets.context_menu import Item

        if self.clicked_at is None:
            await self.run_one_of(title, names)
            return
        actions, keys_of = self.keymap.actions, self.keymap.keys_of
        items = [Item(actions[n].title, "".join(keys_of(n)[:1]), partial(self.run, n)) for n in names]
        self.show_menu(self.clicked_at, items)

    def show_menu(self, at: Offset, items: Sequence["Item"]) -> None:
        from zenith_tui.ui.widgets.context_menu import Menu

        self._app.push_screen(Menu(at, items), lambda item: self.start(item.run) if item else None)

    def arm(self, hint_delay: float = HINT_DELAY) -> None:
        self.armed = True
        self._hint_timer.start(hint_delay, self._show_hints)
        self.armed_changed.emit()

    def disarm(self) -> None:
        self._hint_timer.cancel()
        if self.armed:
            self.armed = False
            self._show_hints()
            self.armed_changed.emit()

    def _show_hints(self) -> None:
        for screen in self._app.screen_stack:
            screen.query(Hints).remove()
        if self.armed and self._app.screen_stack:
            self._app.screen.mount(Hints(self.keymap, self.run_for_key))

    async def _run(self, name: str) -> None:
        try:
            if inspect.isawaitable(outcome := self._work[name]()):
                await outcome
        except NotInstalled as error:
            self._app.notify(str(error), severity="warning")
            self.run("new_pane")
