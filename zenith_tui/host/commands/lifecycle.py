"""Starting, attaching and stopping."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from zenith_tui.agents.profiles import Profiles
from zenith_tui.client import wire
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.host.attached_device import AttachedDevice
from zenith_tui.host.command_table import ControlRequest, command, read_frame
from zenith_tui.host.listener import peer_pid
from zenith_tui.signals import in_background
from zenith_tui.ui.display.display import Display
from zenith_tui.ui.display.viewer import Viewer
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.startup import Startup

if TYPE_CHECKING:
    from zenith_tui.vault.history.history import History

OpenPanes = Callable[[list[str], bool, dict[str, str], str | None], Awaitable[None]]


@dataclass
class Lifecycle:
    history: "History"
    open_panes: OpenPanes
    notifier: Notifier
    save_all: Callable[[], Awaitable[list[str]]]
    stopping: asyncio.Event

    @command("begin", waits=True)
    async def begin(
        self, request: ControlRequest, *, profiles: list[str] | None, fresh: bool, cwd: str | None = None
    ) -> list[str]:
        """Start with no terminal, and no panes if `profiles` is None. Returns what a screen would say."""
        await self.history.first_copies_made()  # a script may change notes at once
        if profiles is not None:
            await asyncio.shield(self.open_panes(profiles, fresh, request.env, cwd))
        return [notice.text for notice in self.notifier.unread_notices]

    @command("stop", streams=True)
    async def stop(self, request: ControlRequest, *, force: bool = False) -> None:
        if not force and (unsaved := await self.save_all()):
            way_out = "Mend that and try again, or give the text up with `zenith-tui stop --force`."
            raise ZenithError("\n".join(["Not stopped, since this would be lost:", *unsaved, way_out]))
        self.stopping.set()
        await request.reader.read()  # held open, so that the caller sees our exit


@dataclass
class Attaching:
    config: Config
    profiles: Profiles
    display: Display
    workspace_started: asyncio.Event
    startup: Startup
    open_panes: OpenPanes
    notifier: Notifier
    begin_demo: Callable[[], Awaitable[None]] | None
    """Only for a demo, which stops when its last terminal leaves."""
    stopping: asyncio.Event

    @command("prepare")
    async def prepare(self, request: ControlRequest, *, flags: dict[str, Any], profiles: list[str]) -> None:
        """Take a start's options, and refuse a bad one while the terminal can still show why."""
        self.config.override(flags)
        for name in profiles:
            self.profiles.get(name)

    @command("attach", streams=True)
    async def attach(
        self,
        request: ControlRequest,
        *,
        cols: int,
        rows: int,
        profiles: list[str],
        fresh: bool,
        cwd: str | None = None,
    ) -> None:
        reader, writer = request.reader, request.writer
        kind, payload = await read_frame(reader)
        device = await AttachedDevice.open(payload, peer_pid(writer)) if kind == wire.DEVICE else None

        def dismiss(reason: str) -> None:
            if device:
                device.close()
            if not writer.is_closing():
                writer.write(wire.frame(wire.GOODBYE, reason.encode()))
                writer.close()

        if device:
            viewer = Viewer(device.writer, (cols, rows), request.env, output=device.to_write, dismiss=dismiss)
            device.listen(partial(self.display.feed, viewer), partial(dismiss, "Detached."))
        else:
            output = partial(wire.frame, wire.OUTPUT)
            viewer = Viewer(writer, (cols, rows), request.env, output=output, dismiss=dismiss)
        self.display.add(viewer)
        in_background(self._begin_on_screen(profiles, fresh, request.env, cwd))
        try:
            while True:
                if kind == wire.INPUT:
                    self.display.feed(viewer, payload)
                elif kind == wire.RESIZE:
                    self.display.resize(viewer, wire.SIZE.unpack(payload))
                kind, payload = await read_frame(reader)
        finally:
            if device:
                device.close()
            self.display.remove(viewer)
            if self.begin_demo and not self.display.viewers:
                self.stopping.set()

    async def _begin_on_screen(
        self, profiles: list[str], fresh: bool, env: dict[str, str], cwd: str | None
    ) -> None:
        await self.workspace_started.wait()
        try:
            if self.begin_demo:
                await self.begin_demo()
            elif self.startup.is_first and not profiles:
                self.startup.needs_welcome.emit()
            await self.open_panes(profiles, fresh, env, cwd)
        except ZenithError as error:
            self.notifier.notify(str(error), "error")
