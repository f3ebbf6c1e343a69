"""The host's door for `zenith-tui mcp`."""

import asyncio

from zenith_tui.host.command_table import ControlRequest, command
from zenith_tui.vault.actor import Actor
from zenith_tui.workspace.clients.mcp_client import McpClient


@command("mcp", guarded=True, streams=True)
async def mcp(
    request: ControlRequest,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    *,
    name: str,
    session_budget: int | None,
    rate_limit: int | None,
    private_tags: list[str],
) -> None:
    """A pane's relay acts as that pane. Any other is an outside client, with the limits that it brings."""
    await request.host.services_started()
    from zenith_tui.mcp.calls import Services  # not needed for the first frame
    from zenith_tui.mcp.transports.relayed import serve_relay

    token = request.caller.token if request.caller else request.env.get("ZENITH_TOKEN")
    client = request.workspace.clients.of_token(token) if token else None
    if client:
        client.use_transport("stdio")
    elif request.caller:
        return
    else:
        given = {"session_budget": session_budget, "rate_limit": rate_limit}
        limits = {key: value for key, value in given.items() if value}
        client = McpClient(Actor(name), "shared", "stdio", limits, private_tags)
    await serve_relay(Services.of(request.workspace), request.workspace.clients, client, reader, writer)
