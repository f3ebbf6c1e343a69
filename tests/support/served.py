"""A workspace and its MCP server in this process, with no interface, and plain clients for them."""

import asyncio
import itertools
import json
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
from websockets.asyncio.client import ClientConnection, connect

from tests.conftest import OUTSIDE_PREFIXES
from tests.support.waiting import PATIENCE
from zenith_tui.config import Config
from zenith_tui.mcp.access import OutsideToken
from zenith_tui.mcp.wiring import server_for
from zenith_tui.workspace.workspace import Workspace

_ids = itertools.count(1)


def request(method: str, **params: object) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": next(_ids), "method": method, "params": params}


def hello(name: str = "test", revision: str = "2025-06-18") -> dict[str, Any]:
    info = {"name": name, "version": "1"}
    return request("initialize", protocolVersion=revision, capabilities={}, clientInfo=info)


def tool_call(tool: str, /, **arguments: object) -> dict[str, Any]:
    return request("tools/call", name=tool, arguments=arguments)


def text_of(reply: dict[str, Any]) -> str:
    """A tool's text, after `error: ` if it failed."""
    result = reply["result"]
    return "error: " * result["isError"] + "\n".join(item["text"] for item in result["content"])


@dataclass
class HttpClient:
    http: aiohttp.ClientSession
    url: str
    headers: dict[str, str]

    async def send(self, message: object) -> Any:
        async with self.http.post(self.url, json=message, headers=self.headers) as response:
            if session := response.headers.get("Mcp-Session-Id"):
                self.headers["Mcp-Session-Id"] = session
            return await response.json() if response.status != 202 else None

    async def call(self, tool: str, /, **arguments: object) -> str:
        return text_of(await self.send(tool_call(tool, **arguments)))


def read_lock(port: int | None) -> dict[str, Any]:
    return json.loads((Path.home() / ".claude/ide" / f"{port}.lock").read_text())


def open_ide(port: int | None, token: str | None = None, **options: Any) -> connect:
    headers = {"X-Claude-Code-Ide-Authorization": token or read_lock(port)["authToken"]}
    url = f"ws://127.0.0.1:{port}"
    return connect(url, subprotocols=["mcp"], additional_headers=headers, proxy=None, **options)


class IdeClient:
    def __init__(self, socket: ClientConnection, patience: float = PATIENCE) -> None:
        self.socket = socket
        self.patience = patience
        self.received: list[dict[str, Any]] = []

    async def start(self, tool: str, /, **arguments: object) -> int:
        await self.socket.send(json.dumps(message := tool_call(tool, **arguments)))
        return message["id"]

    async def receive(self, **wanted: object) -> dict[str, Any]:
        async with asyncio.timeout(self.patience):
            while not (found := [each for each in self.received if wanted.items() <= each.items()]):
                self.received.append(json.loads(await self.socket.recv()))
        self.received.remove(found[0])
        return found[0]

    async def call(self, tool: str, /, **arguments: object) -> str:
        return text_of(await self.receive(id=await self.start(tool, **arguments)))


@dataclass
class Served:
    workspace: Workspace
    http: aiohttp.ClientSession
    token: str
    stack: AsyncExitStack

    @property
    def url(self) -> str:
        assert self.workspace.endpoints.mcp_url
        return self.workspace.endpoints.mcp_url

    @property
    def authorization(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    @property
    def lock(self) -> dict[str, Any]:
        return read_lock(self.workspace.endpoints.ide_port)

    async def client(self, name: str = "test", token: str | None = None) -> HttpClient:
        client = HttpClient(self.http, self.url, {"Authorization": f"Bearer {token or self.token}"})
        await client.send(hello(name))
        return client

    async def ide(self, token: str | None = None, **options: Any) -> IdeClient:
        opening = open_ide(self.workspace.endpoints.ide_port, token, **options)
        return IdeClient(await self.stack.enter_async_context(opening))


@asynccontextmanager
async def serving(root: Path, **settings: object) -> AsyncIterator[Served]:
    workspace = Workspace(Config(root, {"port": 0} | settings))
    server = server_for(workspace)
    async with AsyncExitStack() as stack:
        server.bind()
        stack.push_async_callback(server.close)
        stack.push_async_callback(workspace.close)
        await workspace.start()
        await server.start()
        http = await stack.enter_async_context(aiohttp.ClientSession())
        yield Served(workspace, http, OutsideToken(root).get(), stack)


def use_home(home: Path) -> None:
    """For a script: keep the caller's settings and agents out of everything that it starts."""
    for name in [name for name in os.environ if name.startswith(OUTSIDE_PREFIXES)]:
        del os.environ[name]
    os.environ["HOME"] = str(home)
