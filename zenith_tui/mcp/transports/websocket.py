"""Claude Code's IDE protocol: MCP on a WebSocket, with the token of our lock files in a header."""

import asyncio
import contextlib
import functools
import logging
import socket
from collections.abc import AsyncIterator

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.typing import Subprotocol

from zenith_tui.mcp import jsonrpc
from zenith_tui.mcp.access import same_secret
from zenith_tui.mcp.calls import Services
from zenith_tui.mcp.jsonrpc import Message
from zenith_tui.mcp.transports.connection import Connection, Outbox
from zenith_tui.mcp.transports.origins import objection
from zenith_tui.mcp.transports.peers import lineage, peer_pid
from zenith_tui.signals import in_background
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.clients.mcp_client import McpClient, outside_client

log = logging.getLogger(__name__)
log.setLevel(logging.WARNING)  # below that, websockets logs headers

TOKEN_HEADER = "X-Claude-Code-Ide-Authorization"
NEEDS_TOKEN = f"Send the lock file's authToken as {TOKEN_HEADER}. In Claude Code, run `/ide`."
TRACING_TRIES = 3
MCP = Subprotocol("mcp")


@contextlib.asynccontextmanager
async def serving_ide(
    services: Services, clients: Clients, listener: socket.socket, token: str
) -> AsyncIterator[None]:
    async with serve(
        functools.partial(_converse, services, clients),
        sock=listener,
        process_request=functools.partial(_admit, token),
        select_subprotocol=lambda _, offered: MCP if MCP in offered else None,
        compression=None,
        max_size=jsonrpc.MAX_MESSAGE_BYTES,
        ping_interval=None,  # a suspended Claude must keep its connection
        close_timeout=0.2,
        open_timeout=3,
        logger=log,
    ):
        yield


def _admit(token: str, peer: ServerConnection, request: Request) -> Response | None:
    host, origin, offered = (
        ", ".join(request.headers.get_all(name)) or None for name in ("Host", "Origin", TOKEN_HEADER)
    )
    reason = objection(host, origin, "127.0.0.1") or (
        None if same_secret(offered or "", token) else NEEDS_TOKEN
    )
    return peer.respond(403, reason) if reason else None


async def _converse(services: Services, clients: Clients, peer: ServerConnection) -> None:
    outbox = Outbox()
    client = outside_client("ide", "ide", push=lambda notification: outbox.put(jsonrpc.encode(notification)))
    connection = Connection(services, client, outbox.put)
    sender = in_background(_send_all(peer, outbox))
    try:
        with contextlib.suppress(ConnectionClosed):
            async for data in peer:
                message = connection.receive(data)
                if isinstance(message, Message) and message.method == "ide_connected":
                    await _join_pane(clients, client, peer, message.param("pid"))
    finally:
        sender.cancel()
        connection.close()


async def _send_all(peer: ServerConnection, outbox: Outbox) -> None:
    with contextlib.suppress(ConnectionClosed):
        async for message in outbox:
            await peer.send(message, text=True)
        await peer.close(1008, "Too far behind in reading.")


async def _join_pane(clients: Clients, client: McpClient, peer: ServerConnection, claimed: object) -> None:
    ports = peer.remote_address[1], peer.local_address[1]

    def ancestry() -> list[int]:
        # A child holds its sockets between fork and exec, and may be gone before it is traced.
        for _ in range(TRACING_TRIES):
            pid = peer_pid(*ports) or claimed  # its own word counts only where the system will not say
            if found := lineage(pid) if isinstance(pid, int) else []:
                return found
        return []

    clients.identify_ide(client, await asyncio.to_thread(ancestry))
