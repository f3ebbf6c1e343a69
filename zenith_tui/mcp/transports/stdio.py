"""`zenith-tui mcp`: MCP on stdin and stdout.

Each message goes to the vault's host if one runs, so that review applies, and is otherwise served here.
The core needs no handshake, so the client notices nothing when a host starts or stops.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import socket
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.mcp import jsonrpc, protocol_versions
from zenith_tui.mcp.jsonrpc import Message, RpcError
from zenith_tui.mcp.registry import tools_for
from zenith_tui.mcp.transports.framing import CHUNK_BYTES, lines
from zenith_tui.signals import in_background
from zenith_tui.workspace.clients.mcp_client import outside_client

if TYPE_CHECKING:
    from zenith_tui.mcp.transports.connection import Connection

OUTCOME_UNKNOWN = (
    "zenith-tui stopped during this call, so it may or may not have taken effect. Read the note to see."
)


class Relay:
    def __init__(self, config: Config, reach_host: Callable[[str], socket.socket | None]) -> None:
        """`reach_host` is given the client's name."""
        self._config = config
        self._reach_host = reach_host
        self._client = outside_client("stdio")
        self._host: asyncio.StreamWriter | None = None
        self._host_replies: asyncio.Task[None] | None = None
        self._awaited: dict[int | str | None, Message] = {}
        """Requests that the host has not answered yet."""
        self._local: Connection | None = None
        self._local_services = contextlib.AsyncExitStack()
        self._routing = asyncio.Lock()
        self._ending = False

    async def run(self) -> None:
        try:
            async for line in lines(_stdin_reader()):
                try:
                    await self._route(jsonrpc.decode(line))
                except RpcError as error:
                    _write(jsonrpc.encode(error.reply(jsonrpc.id_in(line))))
            self._ending = True
            if self._host:
                with contextlib.suppress(OSError):
                    self._host.write_eof()
            if self._host_replies:
                await self._host_replies
            if self._local:
                await self._local.finish()
        finally:
            await self._local_services.aclose()

    async def _route(self, incoming: Message | list[Message]) -> None:
        messages = jsonrpc.each_of(incoming)
        async with self._routing:
            if name := protocol_versions.client_name(messages[0]):
                self._client.introduce(name)
            if self._host is None and (connection := self._reach_host(self._client.actor.name)):
                await self._move_to_host(connection)
            if self._host is None:
                await self._serve_here(incoming)
                return
            for message in messages:
                if message.is_request:
                    self._awaited[message.id] = message
                elif message.method == "notifications/cancelled":
                    cancelled = message.param("requestId")
                    self._awaited = {k: v for k, v in self._awaited.items() if k != cancelled}
            self._host.write(jsonrpc.encode(incoming) + b"\n")

    async def _move_to_host(self, connection: socket.socket) -> None:
        reader, self._host = await asyncio.open_connection(sock=connection)
        self._host_replies = in_background(self._pass_replies(reader, self._host))
        if self._local:
            await self._local.finish()
            self._local = None
            await self._local_services.aclose()  # the host keeps the index from here on

    async def _pass_replies(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ConnectionError, RpcError):
            async for line in lines(reader.read, longest=sys.maxsize):
                for request_id in jsonrpc.ids_answered(line):  # raises for the half line of a killed host
                    self._awaited.pop(request_id, None)
                _write(line)
        self._host = None
        unanswered, self._awaited = self._awaited.values(), {}
        for message in unanswered:
            if _is_safe_to_repeat(message) and not self._ending:
                async with self._routing:  # here, or a host that keeps hanging up would be asked for ever
                    await self._serve_here(message)
            else:
                _write(jsonrpc.encode(RpcError(jsonrpc.INTERNAL_ERROR, OUTCOME_UNKNOWN).reply(message.id)))

    async def _serve_here(self, incoming: Message | list[Message]) -> None:
        self._config.refresh()  # before the index starts, which takes what is private from it
        try:
            (self._local or await self._start_local()).take(incoming)
        except (ZenithError, OSError) as error:
            await self._local_services.aclose()
            failure = RpcError(jsonrpc.INTERNAL_ERROR, f"The vault tools did not start: {error}")
            for message in jsonrpc.each_of(incoming):
                if message.is_request:
                    _write(jsonrpc.encode(failure.reply(message.id)))

    async def _start_local(self) -> Connection:
        # A relay that always finds a host has no need of these.
        from zenith_tui.vault.changes import VaultWatcher
        from zenith_tui.vault.index.index import Index

        changes = VaultWatcher(self._config.vault)
        index = Index(self._config, changes)
        self._local_services.push_async_callback(changes.close)
        self._local_services.push_async_callback(index.close)
        index.start()
        index.progressed.connect(changes.start)  # not sooner, or it would slow the first answer
        await asyncio.sleep(0)  # the worker starts on another core while the rest is imported

        from zenith_tui.mcp.calls import Services
        from zenith_tui.mcp.transports.connection import Connection
        from zenith_tui.vault.gate import Vault

        vault = Vault(self._config, index)
        self._local_services.push_async_callback(vault.close)
        await vault.start()
        self._local = Connection(Services(self._config, vault, index), self._client, _write)
        self._local_services.callback(self._local.close)
        return self._local


def _is_safe_to_repeat(message: Message) -> bool:
    tool = tools_for("shared").get(str(message.param("name")))
    return message.method != "tools/call" or (tool is not None and tool.read_only)


def _write(message: bytes) -> None:
    with contextlib.suppress(OSError):  # a client that has gone also closes our input, which ends us
        sys.stdout.buffer.write(message + b"\n")
        sys.stdout.buffer.flush()


def _stdin_reader() -> Callable[[int], Awaitable[bytes]]:
    """Reads in a thread: asyncio cannot watch a file, or Windows' stdin."""
    loop, chunks, room = asyncio.get_running_loop(), asyncio.Queue[bytes](), threading.Semaphore(4)

    def pump() -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            with contextlib.suppress(OSError):
                while room.acquire() and (chunk := os.read(sys.stdin.fileno(), CHUNK_BYTES)):
                    loop.call_soon_threadsafe(chunks.put_nowait, chunk)
            loop.call_soon_threadsafe(chunks.put_nowait, b"")

    async def read(_most: int) -> bytes:
        room.release()
        return await chunks.get()

    threading.Thread(target=pump, name="stdin", daemon=True).start()
    return read
