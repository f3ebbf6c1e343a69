"""The welcome, help, the palette, and leaving."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from zenith_tui.signals import until_next
from zenith_tui.ui.display.display import Display
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.keys.help_screen import Help
from zenith_tui.ui.keys.keymap import pretty
from zenith_tui.ui.tasks import attempt, follow
from zenith_tui.ui.widgets.dialogs import choose, confirm, show
from zenith_tui.workspace.demo import Demo
from zenith_tui.workspace.panes.pane_list import Panes
from zenith_tui.workspace.startup import Startup

DETACHED = "Detached. Your panes keep running; `zenith-tui` brings you back."
WELCOME_SECONDS = 30


class SessionActions(Feature):
    display: Display
    save_all: Callable[[], Awaitable[list[str]]]
    stopping: asyncio.Event
    startup: Startup
    panes: Panes
    demo: Demo

    @action("help", "Help", "?")
    async def show_help(self) -> None:
        if name := await show(self.app, Help(self.runner.keymap)):
            self.runner.run(name)

    @action("palette", "Command palette", ":", hint="Commands")
    async def palette(self) -> None:
        await self.runner.run_one_of(
            "Commands", [name for name in self.runner.keymap.actions if name != "palette"]
        )

    @action("detach", "Detach", "d", keeps_dialog=True)
    async def detach(self) -> None:
        if self.demo.has_begun and self.panes and len(self.display.viewers) == 1:
            await self._end_demo()
        elif self.display.active:
            self.display.dismiss(self.display.active, DETACHED)

    @action("detach_others", "Detach the other terminals")
    def detach_others(self) -> None:
        for viewer in [viewer for viewer in self.display.viewers if viewer is not self.display.active]:
            self.display.dismiss(viewer, "Detached from another terminal.")

    @action("stop", "Stop zenith-tui", "Q", hint="Stop")
    async def stop(self) -> None:
        if self.demo.has_begun:
            await self._end_demo()
            return
        body = "This ends every pane. The next start brings them back, and agents resume their conversations."
        if not await confirm(self.app, "Stop zenith-tui?", body, "Stop"):
            return
        if unsaved := await self.save_all():
            choices = ["Cancel", "Stop anyway"]
            if await choose(self.app, "This would be lost", "\n".join(unsaved), choices) != "Stop anyway":
                return
        self.stopping.set()

    def watch(self) -> None:
        """A forgotten terminal can keep the screen small, so the status line owns up to it."""
        self.keep_status("terminals", self.display.invalidated, self._terminals, "detach_others")
        self.keep_status("demo", self.demo.begun, self._demo_warning, "stop")
        follow(self.status, self.startup.needs_welcome, lambda: attempt(self.app, self._welcome))

    async def _welcome(self) -> None:
        """A notice, since the pane may be asking something. With no pane, the picker shows the way."""
        await self.startup.begun.until(lambda: self.startup.has_begun)  # the default pane may yet fail
        await self.panes.changed.until(lambda: self.panes)
        keymap = self.runner.keymap
        lines = [
            "Agents here can search, read and edit your notes.",
            f"Press {' or '.join(map(pretty, keymap.prefixes))} and wait for the menu.",
            "All other keys go to the pane.",
            f"{keymap.describe('detach')} leaves, and the panes keep running.",
            "Run zenith-tui again to come back.",
        ]
        self.app.notify("\n".join(lines), title="Welcome to zenith-tui", timeout=WELCOME_SECONDS)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(until_next(self.runner.armed_changed), WELCOME_SECONDS)
            self.app.clear_notifications()

    async def _end_demo(self) -> None:
        body = (
            "This closes its panes and deletes the sample vault. "
            "In a vault of your own, detaching leaves the panes running."
        )
        if await choose(self.app, "End the demo?", body, ["End it", "Stay"]) == "End it":
            self.stopping.set()

    def _demo_warning(self) -> str:
        return "demo: deleted when you leave" if self.demo.has_begun else ""

    def _terminals(self) -> str:
        count = len(self.display.viewers)
        return f"{count} terminals" if count > 1 else ""
