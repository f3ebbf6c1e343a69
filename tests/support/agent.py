"""A vault's tools, called as a client calls them but with no transport, and the files under them."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call, Image, tools_for
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.approval import Approver, unattended
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.history.history import History
from zenith_tui.vault.index.index import Index
from zenith_tui.workspace.clients.mcp_client import McpClient


def put(root: Path, files: Mapping[str, str | bytes]) -> None:
    for path, contents in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(contents.encode() if isinstance(contents, str) else contents)


def contents(root: Path) -> dict[str, bytes]:
    """Every file, hidden ones too."""
    return {
        each.relative_to(root).as_posix(): each.read_bytes() for each in root.rglob("*") if each.is_file()
    }


async def surveyed(history: History) -> None:
    """Return once history has compared the whole vault with its baseline."""
    if history._surveyor:
        await asyncio.wait([history._surveyor])


@dataclass
class Agent:
    config: Config
    vault: Vault
    index: Index
    client: McpClient

    @property
    def actor(self) -> Actor:
        return self.client.actor

    def another(self, name: str, pane: int | None = None) -> "Agent":
        return Agent(self.config, self.vault, self.index, McpClient(Actor(name, pane), "shared", "test"))

    async def __call__(self, tool: str, /, **arguments: object) -> str:
        result = await self.result(tool, **arguments)
        assert isinstance(result, str)
        return result

    async def result(self, tool: str, /, **arguments: object) -> str | Image | list[str]:
        settings, found = self.config.settings, tools_for("shared")[tool]
        room = settings.read_characters
        vault = self.vault.as_agent(self.actor)
        call = Call(vault, self.index, None, self.client, settings, room, found.read_only)
        return await found.run(call, **found.arguments.check(arguments))

    async def refused(self, tool: str, /, **arguments: object) -> str:
        """The error of a call that must fail, and leave every file as it was."""
        before = contents(self.config.vault)
        try:
            result = await self.result(tool, **arguments)
        except ZenithError as error:
            assert contents(self.config.vault) == before
            return str(error)
        raise AssertionError(f"{tool} was not refused: {result}")

    def text(self, path: str) -> str:
        return (self.config.vault / path).read_bytes().decode()

    async def outside(self, files: Mapping[str, str | bytes | None]) -> None:
        """Another program changes or removes files, and history is told as the watcher would tell it."""
        await surveyed(self.vault.history)
        for path, data in files.items():
            if data is None:
                (self.config.vault / path).unlink()
            else:
                put(self.config.vault, {path: data})
        self.vault.history.notice(files)
        await self.vault.history.settled()


@asynccontextmanager
async def agent_in(
    root: Path, *, recording: bool = False, approver: Approver = unattended, **settings: object
) -> AsyncIterator[Agent]:
    config = Config(root, settings)
    index = Index(config)
    vault = Vault(config, index, approver)
    await vault.start(VaultWatcher(root) if recording else None)
    await surveyed(vault.history)
    try:
        yield Agent(config, vault, index, McpClient(Actor("Claude", 1), "shared", "test"))
    finally:
        await vault.close()
        await index.close()
