"""Starting, attaching, asking after and stopping."""

import asyncio
import os
from functools import partial
from typing import Any

from zenith_tui import __version__
from zenith_tui.client import wire
from zenith_tui.errors import ZenithError
from zenith_tui.host.attached_device import AttachedDevice
from zenith_tui.host.command_table import ControlRequest, command, read_frame
from zenith_tui.host.listener import peer_pid
from zenith_tui.signals import in_background
from zenith_tui.ui.display.viewer import Viewer


@command("status", guarded=True)
async def status(request: ControlRequest) -> dict[str, Any]:
    workspace = request.workspace
    found: dict[str, Any] = {
        "pid": os.getpid(),
        "vault": str(workspace.root),
        "mcp_url": workspace.endpoints.mcp_url,
        "version": __version__,
    }
    if not request.caller:
        found |= {
            "attached": len(request.host.display.viewers),
            "panes": len(workspace.panes),
            "waiting": len(workspace.panes.waiting()),
            "present": workspace.changes.is_present,
            "watching": workspace.changes.is_watching,
            "indexing": workspace.index.progress,
        }
    return found


@command("prepare")
async def prepare(request: ControlRequest, *, flags: dict[str, Any], profiles: list[str]) -> None:
    """Take a start's options, and refuse a bad one while the terminal can still show why."""
    workspace = request.workspace
    workspace.settings_files.reload()
    workspace.config.override(flags)
    for name in profiles:
        workspace.profiles.get(name)


@command("begin")
async def begin(
    request: ControlRequest, *, profiles: list[str] | None, fresh: bool, cwd: str | None = None
) -> list[str]:
    """Start with no terminal, and no panes if `profiles` is None. Returns what a screen would say."""
    await request.host.services_started()
    await request.workspace.vault.history.first_copies_made()  # a script may change notes at once
    if profiles is not None:
        await asyncio.shield(request.workspace.begin(profiles, fresh, request.env, cwd))
    return [notice.text for notice in request.workspace.notifier.unread_notices]


@command("attach", streams=True)
async def attach(
    request: ControlRequest,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    *,
    cols: int,
    rows: int,
    profiles: list[str],
    fresh: bool,
    cwd: str | None = None,
) -> None:
    host = request.host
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
        device.listen(partial(host.display.feed, viewer), partial(dismiss, "Detached."))
    else:
        output = partial(wire.frame, wire.OUTPUT)
        viewer = Viewer(writer, (cols, rows), request.env, output=output, dismiss=dismiss)
    host.display.add(viewer)
    in_background(_begin_on_screen(request, profiles, fresh, cwd))
    try:
        while True:
            if kind == wire.INPUT:
                host.display.feed(viewer, payload)
            elif kind == wire.RESIZE:
                host.display.resize(viewer, wire.SIZE.unpack(payload))
            kind, payload = await read_frame(reader)
    finally:
        if device:
            device.close()
        host.display.remove(viewer)
        if host.disposable and not host.display.viewers:
            host.workspace.stopping.set()


async def _begin_on_screen(
    request: ControlRequest, profiles: list[str], fresh: bool, cwd: str | None
) -> None:
    await request.host.workspace_started.wait()
    workspace = request.workspace
    try:
        if request.host.disposable:
            await workspace.demo.begin()
        elif workspace.startup.is_first and not profiles:
            workspace.startup.needs_welcome.emit()
        await workspace.begin(profiles, fresh, request.env, cwd)
    except ZenithError as error:
        workspace.notifier.notify(str(error), "error")


@command("stop", streams=True)
async def stop(
    request: ControlRequest,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    *,
    force: bool = False,
) -> None:
    if not force and (unsaved := await request.workspace.save_all()):
        way_out = "Mend that and try again, or give the text up with `zenith-tui stop --force`."
        raise ZenithError("\n".join(["Not stopped, since this would be lost:", *unsaved, way_out]))
    request.workspace.stopping.set()
    await reader.read()  # held open, so that the caller sees our exit
