"""The host's MCP server. Its sockets open before the first frame; what serves them loads after it."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import logging
import secrets
import socket
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from zenith_tui.agents.clis.claude.ide_locks import Locks
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.mcp import access
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.clients.mcp_client import McpClient
from zenith_tui.workspace.endpoints import Endpoints
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.outer_terminal import OuterTerminal

if TYPE_CHECKING:
    from zenith_tui.mcp.calls import Services

log = logging.getLogger(__name__)

PORTS_TO_TRY = 200
BACKLOG = 512


class Server:
    def __init__(
        self,
        config: Config,
        endpoints: Endpoints,
        outer: OuterTerminal,
        notifier: Notifier,
        clients: Clients,
        load_services: Callable[[], Services],
    ) -> None:
        """`load_services` imports the tools, so it is called in a thread."""
        self._config, self._endpoints, self._outer = config, endpoints, outer
        self._notifier, self._clients, self._load_services = notifier, clients, load_services
        self._http_socket: socket.socket | None = None
        self._ide_socket: socket.socket | None = None
        self._ide_token = secrets.token_hex(24)
        self._open = contextlib.AsyncExitStack()

    def bind(self) -> None:
        """Listen. An agent that connects before `start` has finished waits in the backlog."""
        settings = self._config.settings
        if settings.http:
            try:
                self._http_socket = self._open.enter_context(self._listen_for_http())
                port = self._http_socket.getsockname()[1]
                self._endpoints.announce_http(access.mcp_url(settings.bind, port))
            except (OSError, ZenithError) as error:
                where = f"{settings.bind}:{settings.port}"
                self._notifier.notify(
                    f"No MCP on {where}: {error}. Check the settings bind and port.", "error"
                )
        if settings.ide_websocket:
            self._ide_socket = self._open.enter_context(socket.create_server(("127.0.0.1", 0)))
            # asyncio does this only for sockets that it made. Without it, a second message waits 40 ms.
            self._ide_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            port = self._ide_socket.getsockname()[1]
            self._endpoints.announce_ide(port)
            locks = Locks(self._config.vault, port, self._ide_token)
            locks.write(self._outer.env)
            self._open.callback(locks.remove)
            # A client that attaches later may bring another CLAUDE_CONFIG_DIR for its panes.
            self._open.callback(self._outer.env_changed.connect(locks.write))

    async def start(self) -> None:
        for serving in await asyncio.to_thread(self._load):
            await self._open.enter_async_context(serving)

    async def relay(
        self, client: McpClient, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        """Serve a `zenith-tui mcp`, once started."""
        from zenith_tui.mcp.transports.relayed import serve_relay

        await serve_relay(self._services, self._clients, client, reader, writer)

    async def close(self) -> None:
        await self._open.aclose()

    def _load(self) -> Sequence[contextlib.AbstractAsyncContextManager[None]]:
        self._services, servers = self._load_services(), []
        if self._http_socket:
            from zenith_tui.mcp.transports.http import serving_http

            servers.append(serving_http(self._services, self._clients, self._http_socket, BACKLOG))
        if self._ide_socket:
            from zenith_tui.mcp.transports.websocket import serving_ide

            servers.append(serving_ide(self._services, self._clients, self._ide_socket, self._ide_token))
        return servers

    def _listen_for_http(self) -> socket.socket:
        vault, settings = self._config.vault, self._config.settings
        family = socket.AF_INET6 if ":" in settings.bind else socket.AF_INET
        usual = access.usual_port(vault, settings)
        for port in (usual, *range(settings.port, min(settings.port + PORTS_TO_TRY, 65536))):
            try:
                listener = socket.create_server((settings.bind, port), family=family, backlog=BACKLOG)
            except OSError as error:
                if error.errno in (errno.EADDRINUSE, errno.EACCES):  # the latter: reserved, on Windows
                    continue
                raise
            if port != usual:
                with contextlib.suppress(OSError):  # a full disk must not cost the server
                    access.remember_port(vault, settings, port)
                self._notifier.notify(
                    f"Port {usual} is taken. This vault's MCP server is now on port {port}."
                )
            return listener
        raise ZenithError(f"it and the next {PORTS_TO_TRY} ports are taken")
