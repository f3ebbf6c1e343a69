"""Serving one connection to the control socket."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from zenith_tui import paths
from zenith_tui.client import wire
from zenith_tui.errors import GUARDED, ZenithError
from zenith_tui.host import listener
from zenith_tui.host.command_table import RESTART, Command, ControlRequest, read_frame
from zenith_tui.workspace.protection.protection import Protection
from zenith_tui.workspace.settings_files import SettingsFiles

log = logging.getLogger(__name__)


@dataclass
class ControlServer:
    first_commands: Mapping[str, Command]
    """Those that lead to the first frame."""
    later_commands: Awaitable[Mapping[str, Command]]
    root: Path
    protection: Protection
    settings_files: SettingsFiles
    services_started: Callable[[], Awaitable[None]]

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(EOFError, OSError):  # macOS cannot name a peer that has left
            # Asked first: a process that has handed its socket on and exited can no longer be placed.
            caller = self.protection.guarded_caller(listener.peer_pid(writer))
            payload = (await read_frame(reader))[1]
            try:
                asked = json.loads(payload)
                name = asked["command"]
                found = self.first_commands.get(name) or (await asyncio.shield(self.later_commands)).get(name)
                if not found:
                    raise ZenithError(f"The running host has no command {name!r}. {RESTART}")
                if caller and not found.guarded:
                    raise ZenithError(GUARDED)
                request = ControlRequest(asked["env"], caller, reader, writer)
                run = partial(self._run, found, request, found.checked(asked["arguments"]))
                if found.streams:
                    writer.write(wire.message({"result": None}))
                    await run()
                else:
                    writer.write(wire.message({"result": await _while_connected(run(), reader)}))
            except (EOFError, ConnectionError):
                raise
            except ZenithError as error:
                writer.write(wire.message({"error": str(error)}))
            except Exception as error:
                log.exception("A control command failed")
                writer.write(wire.message({"error": f"{error!r}. See {paths.log_file(self.root)}."}))

    async def _run(self, command: Command, request: ControlRequest, arguments: dict[str, Any]) -> Any:
        if command.waits:
            await self.services_started()
        if not command.streams:
            self.settings_files.reload()  # a script may have just written a setting or a profile
        return await command.run(request, **arguments)


async def _while_connected(work: Awaitable[Any], reader: asyncio.StreamReader) -> Any:
    """Give the work up if its caller does, as after Ctrl+C on `pane wait`."""
    working, hung_up = asyncio.ensure_future(work), asyncio.ensure_future(reader.read(1))
    try:
        await asyncio.wait([working, hung_up], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise EOFError
        return working.result()
    finally:
        working.cancel()
        hung_up.cancel()
