"""The listening end of the control socket, and who is at the other end of a connection."""

import asyncio
import os
import socket
import struct
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from zenith_tui import paths
from zenith_tui.signals import in_background, until_tick

if sys.platform == "win32":
    from zenith_tui.host import loopback_listener

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

RENEWAL_SECONDS = 1.0

_CREDENTIALS = struct.Struct("3i")
_SOL_LOCAL, _LOCAL_PEERPID = 0, 2  # macOS, <sys/un.h>


@asynccontextmanager
async def listen(vault: Path, handler: Handler, on_renewed: Callable[[], object]) -> AsyncIterator[None]:
    """Only the holder of the vault's host lock may call this: it replaces a dead host's socket."""
    address = paths.control_socket(vault)
    if sys.platform == "win32":
        async with loopback_listener.listen(address, handler):
            yield
        return
    listening = in_background(_keep_bound(await _bind(vault, handler), vault, handler, on_renewed))
    try:
        yield
    finally:
        listening.cancel()
        address.unlink(missing_ok=True)


async def _keep_bound(
    server: asyncio.Server, vault: Path, handler: Handler, on_renewed: Callable[[], object]
) -> None:
    """What cleans `/tmp` takes sockets and their folders too. Open connections outlive that."""
    address = paths.control_socket(vault)
    try:
        while True:
            await asyncio.sleep(until_tick(RENEWAL_SECONDS))
            if not os.access(address, os.F_OK):
                server.close()
                with suppress(OSError):  # tried again, and a caller meanwhile is told why
                    server = await _bind(vault, handler)
                    on_renewed()
    finally:
        server.close()


async def _bind(vault: Path, handler: Handler) -> asyncio.Server:
    if sys.platform == "win32":
        raise OSError("Python has no Unix sockets on Windows")
    address = paths.control_socket(vault)  # makes its folder
    server = await asyncio.start_unix_server(handler, address, backlog=256)
    address.chmod(0o600)
    return server


def peer_pid(writer: asyncio.StreamWriter) -> int:
    """The calling process as the kernel knows it, which no caller can choose."""
    if sys.platform == "win32":
        return loopback_listener.peer_pid(writer)
    connection = writer.get_extra_info("socket")
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        return int(_CREDENTIALS.unpack(credentials)[0])
    return int(connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID))
