"""Serving one connection to the control socket."""

import asyncio
import importlib
import json
import logging
import pkgutil
from collections.abc import Awaitable
from contextlib import closing, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from zenith_tui import paths
from zenith_tui.client import wire
from zenith_tui.errors import GUARDED, ZenithError
from zenith_tui.host import commands, listener
from zenith_tui.host.command_table import COMMANDS, RESTART, Command, ControlRequest, read_frame

if TYPE_CHECKING:
    from zenith_tui.host.host import Host

log = logging.getLogger(__name__)


async def serve_connection(host: "Host", reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(EOFError, OSError):  # macOS cannot name a peer that has left
        # Asked first: a process that has handed its socket on and exited can no longer be placed.
        caller = host.workspace.protection.guarded_caller(listener.peer_pid(writer))
        payload = (await read_frame(reader))[1]
        try:
            asked = json.loads(payload)
            request = ControlRequest(host, asked["env"], caller)
            found = _find(asked["command"], request)
            arguments = found.checked(asked["arguments"])
            if found.streams:
                writer.write(wire.message({"result": None}))
                await found.run(request, reader, writer, **arguments)
            else:
                result = await _while_connected(found.run(request, **arguments), reader)
                writer.write(wire.message({"result": result}))
        except (EOFError, ConnectionError):
            raise
        except ZenithError as error:
            writer.write(wire.message({"error": str(error)}))
        except Exception as error:
            log.exception("A control command failed")
            writer.write(wire.message({"error": f"{error!r}. See {paths.log_file(host.workspace.root)}."}))


def _find(name: str, request: ControlRequest) -> Command:
    _import_commands()
    if not (found := COMMANDS.get(name)):
        raise ZenithError(f"The running host has no command {name!r}. {RESTART}")
    if request.caller and not found.guarded:
        raise ZenithError(GUARDED)
    return found


@cache
def _import_commands() -> None:
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name)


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
