"""Telling the user that a pane needs them, and noticing when they have looked."""

import asyncio
import subprocess

from zenith_tui.config import Config
from zenith_tui.errors import printable
from zenith_tui.signals import Signal, Throttle, in_background
from zenith_tui.terminal.inputs import Focus
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes
from zenith_tui.workspace.panes.status import State

ALERT_INTERVAL = 1.0
COMMAND_TIMEOUT = 10.0
MESSAGE_LENGTH = 200
HEADLINES: dict[State, str] = {
    "blocked": "needs your answer",
    "done": "is done",
    "error": "hit an error",
    "exited": "has exited",
}


class Attention:
    def __init__(self, config: Config, panes: Panes, outer: OuterTerminal, notifier: Notifier) -> None:
        self.raised: Signal[str, str] = Signal()
        """A title and a message, for the outer terminal to show."""
        self._config, self._panes, self._outer, self._notifier = config, panes, outer, notifier
        self._watched: Pane | None = None
        self._states: dict[int, State] = {}
        self._alerts: dict[int, Throttle] = {}
        panes.changed.connect(self._follow_focus)
        outer.changed.connect(self._follow_focus)
        panes.pane_changed.connect(self._follow_state)
        panes.closed.connect(self._forget)

    def _follow_focus(self) -> None:
        pane = self._panes.focused if self._outer.attached and self._outer.focused else None
        if pane is self._watched:
            return
        left, self._watched = self._watched, pane
        if left:
            left.enter(Focus(gained=False))
        if pane:
            pane.enter(Focus(gained=True))
            pane.set_unseen(False)
            pane.status.seen()

    def _follow_state(self, pane: Pane) -> None:
        if self._states.get(pane.id) == pane.state:
            return
        self._states[pane.id] = pane.state
        headline = None if pane is self._watched else HEADLINES.get(pane.state)
        if pane.state == "exited" and not pane.exit_status:
            headline = None
        pane.set_unseen(bool(headline))
        if headline:
            self._alerts.setdefault(pane.id, Throttle(ALERT_INTERVAL, lambda: self._raise(pane))).request()

    def _forget(self, pane: Pane) -> None:
        self._states.pop(pane.id, None)
        self._alerts.pop(pane.id, None)
        pane.set_unseen(False)

    def _raise(self, pane: Pane) -> None:
        settings = self._config.settings
        if not (pane.unseen and settings.notifications):
            return
        title = f"{pane.name} {HEADLINES[pane.state]}"
        # The program chose these words, which must not read as an option to the user's command.
        said = printable(pane.status.message[:MESSAGE_LENGTH]).lstrip("- ")
        message = said or f"In {self._config.vault.name}"
        if settings.notify_command:
            in_background(self._run([*settings.notify_command, title, message]))
        else:
            self.raised.emit(title, message)

    async def _run(self, argv: list[str]) -> None:
        try:
            await asyncio.to_thread(
                subprocess.run,
                argv,
                env=self._outer.env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                timeout=COMMAND_TIMEOUT,
                check=True,
            )
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            self._notifier.notify(f"notify_command failed: {error}", "warning")
