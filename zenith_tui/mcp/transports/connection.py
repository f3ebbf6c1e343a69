"""A client on a transport that stays open, where replies go back whenever they are ready."""

import asyncio
from collections.abc import Callable

from zenith_tui.mcp import jsonrpc
from zenith_tui.mcp.calls import Services
from zenith_tui.mcp.core import answer
from zenith_tui.mcp.jsonrpc import Message, RpcError
from zenith_tui.signals import in_background
from zenith_tui.workspace.clients.mcp_client import McpClient

MAX_WAITING_BYTES = 64 * 1024 * 1024


class Connection:
    def __init__(self, services: Services, client: McpClient, send: Callable[[bytes], object]) -> None:
        self.client = client
        self._services = services
        self._send = send
        self._tasks: set[asyncio.Task[None]] = set()
        if services.clients:
            services.clients.arrive(client)

    def receive(self, data: bytes | str) -> Message | list[Message] | None:
        """Start on a message, and return it if it was well formed."""
        try:
            incoming = jsonrpc.decode(data)
        except RpcError as error:
            self._send(jsonrpc.encode(error.reply(jsonrpc.id_in(data))))
            return None
        self.take(incoming)
        return incoming

    def take(self, incoming: Message | list[Message]) -> None:
        task = in_background(self._answer(incoming))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def finish(self) -> None:
        """Wait for the replies that are still due."""
        while self._tasks:
            await asyncio.wait(self._tasks)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        # A pane or the chat is one client, however many connections it opens.
        if self._services.clients and (self.client.is_outside or self.client.audience == "ide"):
            self._services.clients.leave(self.client)

    async def _answer(self, incoming: Message | list[Message]) -> None:
        if (reply := await answer(self._services, self.client, incoming)) is not None:
            self._send(jsonrpc.encode(reply))


class Outbox:
    """Messages that wait for a slow reader. It ends if they fall too far behind, and should be dropped."""

    def __init__(self) -> None:
        self._queue: asyncio.Queue[bytes] = asyncio.Queue()
        self._waiting = 0
        self._overflowed = False

    def put(self, message: bytes) -> None:
        self._overflowed |= self._waiting > MAX_WAITING_BYTES
        if not self._overflowed:
            self._waiting += len(message)
            self._queue.put_nowait(message)

    def __aiter__(self) -> "Outbox":
        return self

    async def __anext__(self) -> bytes:
        if self._overflowed:
            raise StopAsyncIteration
        message = await self._queue.get()
        self._waiting -= len(message)
        return message
