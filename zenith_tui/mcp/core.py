"""The one core behind every transport: a client's message goes in, and its reply comes out."""

import asyncio
import logging

from zenith_tui.mcp import jsonrpc, protocol_versions, resources
from zenith_tui.mcp.calls import Services, call_tool
from zenith_tui.mcp.jsonrpc import Json, Message, RpcError
from zenith_tui.mcp.registry import tools_for
from zenith_tui.workspace.clients.mcp_client import McpClient

log = logging.getLogger(__name__)

MAX_RUNNING = 256
CAPABILITIES: Json = {"tools": {}, "resources": {}}
INSTRUCTIONS = (
    "Tools for the user's Obsidian vault. Paths are relative to the vault. To find notes on a subject: "
    "search_vault. Every line with some text or pattern: grep_vault. Notes by tag, property or date, tasks, "
    "backlinks: obsidian_api. To read one: read_note; several: read_notes. Read a note before you replace "
    "any of it. One edit, or the same edit to every note of a query: vault_edit. To rename a tag, heading "
    "or property, merge notes or replace text everywhere: vault_refactor. Several different changes: one "
    "vault_batch, which counts as one call and is undone as one. Prefer these tools to the shell: they keep "
    "links working and never overwrite newer work."
)


async def answer(
    services: Services, client: McpClient, incoming: Message | list[Message]
) -> Json | list[Json] | None:
    """The reply, if one is due. Run it in a task of its own: the client can cancel it."""
    services.config.refresh()  # a new private folder, or review, holds from the very next call
    if isinstance(incoming, Message):
        return await _answer_one(services, client, incoming)
    replies = await asyncio.gather(
        *(_answer_one(services, client, message) for message in incoming), return_exceptions=True
    )
    return [reply for reply in replies if isinstance(reply, dict)] or None


async def _answer_one(services: Services, client: McpClient, message: Message) -> Json | None:
    if services.clients:
        services.clients.arrive(client)
    if message.id is None or message.method is None:
        if message.method == "notifications/cancelled":
            client.cancel(message.param("requestId"))
        return None
    try:
        if len(client.running) >= MAX_RUNNING:
            raise RpcError(jsonrpc.INVALID_REQUEST, f"{MAX_RUNNING} requests are running. Wait for a reply.")
        with client.serving(message.id):
            result = await _result(services, client, message.method, message)
    except RpcError as error:
        return error.reply(message.id)
    except Exception:
        log.exception("%s failed", message.method)
        return RpcError(jsonrpc.INTERNAL_ERROR, "zenith-tui failed. Its log has the cause.").reply(message.id)
    return {"jsonrpc": "2.0", "id": message.id, "result": result}


async def _result(services: Services, client: McpClient, method: str, message: Message) -> Json:
    if stateless := protocol_versions.is_stateless(message):
        protocol_versions.check_envelope(message)
    if name := protocol_versions.client_name(message):
        client.introduce(name)
    match method:
        case "initialize":
            wanted, known = message.param("protocolVersion"), protocol_versions.WITH_HANDSHAKE
            agreed = wanted if wanted in known else known[0]
            result = {"protocolVersion": agreed, "serverInfo": protocol_versions.SERVER_INFO} | _offer(client)
        case "server/discover":
            result = {"supportedVersions": list(protocol_versions.SUPPORTED)} | _offer(client)
        case "ping":
            result = {}
        case "tools/list":
            result = {"tools": [each.listing for each in tools_for(client.audience).values()]}
        case "tools/call":
            result = await call_tool(services, client, message)
        case "resources/list":
            result = await resources.list_resources(services, client, message)
        case "resources/templates/list":
            result = {"resourceTemplates": [resources.TEMPLATE]}
        case "resources/read":
            result = await resources.read_resource(services, client, message)
        case _:
            raise RpcError(jsonrpc.METHOD_NOT_FOUND, f"Unknown method: {method[:80]}")
    return protocol_versions.as_stateless(method, result) if stateless else result


def _offer(client: McpClient) -> Json:
    # Claude hides the IDE socket's tools from its model, so advice on them would mislead it.
    if client.audience == "ide":
        return {"capabilities": {"tools": {}}}
    return {"capabilities": CAPABILITIES, "instructions": INSTRUCTIONS}
