"""The host's door for `zenith-tui mcp`."""

from dataclasses import dataclass

from zenith_tui.host.command_table import ControlRequest, command
from zenith_tui.mcp.server import Server
from zenith_tui.vault.actor import Actor
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.clients.mcp_client import McpClient


@dataclass
class RelayCommands:
    server: Server
    clients: Clients

    @command("mcp", guarded=True, streams=True, waits=True)
    async def mcp(
        self,
        request: ControlRequest,
        *,
        name: str,
        session_budget: int | None,
        rate_limit: int | None,
        private_tags: list[str],
    ) -> None:
        """A pane's relay acts as that pane. Any other is an outside client, with its own limits."""
        token = request.caller.token if request.caller else request.env.get("ZENITH_TOKEN")
        client = self.clients.of_token(token) if token else None
        if client:
            client.use_transport("stdio")
        elif request.caller:
            return
        else:
            given = {"session_budget": session_budget, "rate_limit": rate_limit}
            limits = {key: value for key, value in given.items() if value}
            client = McpClient(Actor(name), "shared", "stdio", limits, private_tags)
        await self.server.relay(client, request.reader, request.writer)
