"""Keeping a Textual app running. Any exception in a widget ends an app, so a new one takes over."""

import asyncio
import logging
import os
import time
from typing import TYPE_CHECKING

from zenith_tui import paths
from zenith_tui.errors import ZenithError
from zenith_tui.signals import in_background
from zenith_tui.ui.display.display import Display
from zenith_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from zenith_tui.ui.app import ZenithApp

log = logging.getLogger(__name__)

# Textual reads these once, when it is imported. At its 60 frames a second, each key waits 10 ms.
TEXTUAL_SETTINGS = {"TEXTUAL_FPS": "1000", "TEXTUAL_COLOR_SYSTEM": "truecolor", "TEXTUAL_ANIMATIONS": "none"}
SHORT_LIFE = 2.0
LONGEST_PAUSE = 10.0


class Interface:
    def __init__(self, workspace: Workspace, display: Display) -> None:
        self.app: ZenithApp | None = None
        self._workspace, self._display = workspace, display
        self._running: asyncio.Task[None] | None = None
        self._closing = False

    async def start(self) -> None:
        app, running = await self._start_app()
        if running.done():
            raise ZenithError(f"the interface failed: {app.failure!r}")

    def complete(self) -> None:
        """Once the workspace is."""
        from zenith_tui.ui.textual_internals import as_active

        assert self._running
        if self.app and not self._running.done():
            with as_active(self.app):
                self.app.add_features()
        in_background(self._keep_running(self._running))

    async def close(self) -> None:
        self._closing = True
        if self.app and self._running:
            self.app.exit()
            await asyncio.wait([self._running], timeout=SHORT_LIFE)

    async def _start_app(self) -> tuple["ZenithApp", asyncio.Task[None]]:
        os.environ.update(TEXTUAL_SETTINGS)
        from zenith_tui.ui.app import ZenithApp

        for name in TEXTUAL_SETTINGS:
            del os.environ[name]
        app = self.app = ZenithApp(self._workspace, self._display)
        running = self._running = in_background(app.run_async())
        running.add_done_callback(lambda _: app.settled.set())
        await app.settled.wait()
        return app, running

    async def _keep_running(self, running: asyncio.Task[None]) -> None:
        pause = 0.0
        while True:
            started = time.monotonic()
            await asyncio.wait([running])
            pause = min(pause * 2 + 0.05, LONGEST_PAUSE) if time.monotonic() - started < SHORT_LIFE else 0.0
            await asyncio.sleep(pause)
            if self._closing:
                return
            where = paths.log_file(self._workspace.root)
            self._workspace.notifier.notify(
                f"The interface restarted; no pane was harmed. See {where}.", "warning"
            )
            _, running = await self._start_app()
