"""Streamable HTTP. Every reply is plain JSON: we never speak first, so there is no stream to offer."""

import asyncio
import base64
import re

from aiohttp import web

from zenith_tui.mcp import jsonrpc, protocol_versions
from zenith_tui.mcp.calls import Services
from zenith_tui.mcp.core import answer
from zenith_tui.mcp.jsonrpc import Json, Message, RpcError
from zenith_tui.mcp.transports.admission import Admission, Refusal, json_response, read_message
from zenith_tui.mcp.transports.sessions import Sessions
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.clients.mcp_client import McpClient

SESSION_HEADER = "Mcp-Session-Id"
REVISION_HEADER = "MCP-Protocol-Version"
UNKNOWN_SESSION = "That session has ended. Send `initialize` again."

_NAMED_BY = {"tools/call": "name", "resources/read": "uri"}
_BASE64_HEADER = re.compile(r"=\?base64\?(.*)\?=")
_STATELESS_STATUS = {
    jsonrpc.METHOD_NOT_FOUND: 404,
    jsonrpc.INVALID_REQUEST: 400,
    jsonrpc.INVALID_PARAMS: 400,
    jsonrpc.UNSUPPORTED_VERSION: 400,
}


class StreamableHttp:
    def __init__(self, services: Services, clients: Clients, admission: Admission) -> None:
        self._clients = clients
        self._services = services
        self._admission = admission
        self._sessions = Sessions()

    async def handle(self, request: web.Request) -> web.Response:
        client = self._admission.check_token(request)
        session_id = request.headers.get(SESSION_HEADER)
        if request.method == "DELETE" and session_id and client is None:
            if (ended := self._sessions.end(session_id)) is None:
                raise Refusal(404, UNKNOWN_SESSION)
            self._clients.leave(ended.client)
            return web.Response(status=204)
        if request.method != "POST":
            return web.Response(status=405, headers={"Allow": "POST"})

        incoming = await read_message(request)
        first = jsonrpc.each_of(incoming)[0]
        stateless = first.is_request and protocol_versions.is_stateless(first)
        _check_headers(request, first, stateless)
        session = None
        if client is None:
            if session_id and first.method != "initialize":
                session = self._sessions.get(session_id)
            else:
                session = await self._sessions.identify(request, first)
            if session is None:
                raise Refusal(404, UNKNOWN_SESSION, first.id)
            client = session.client

        reply = await self._answer(client, incoming)
        if reply is None:
            return web.Response(status=202)
        error = reply.get("error") if stateless and isinstance(reply, dict) else None
        response = json_response(reply, _STATELESS_STATUS.get(error["code"], 200) if error else 200)
        if session and first.method == "initialize":
            response.headers[SESSION_HEADER] = session.id
        return response

    async def _answer(self, client: McpClient, incoming: Message | list[Message]) -> Json | list[Json] | None:
        """A request that its client cancels still needs a response, or the connection would be lost."""
        answering = asyncio.create_task(answer(self._services, client, incoming))
        try:
            await asyncio.wait([answering])
        finally:
            answering.cancel()  # the client hung up
        if answering.cancelled():
            request_id = incoming.id if isinstance(incoming, Message) else None
            return RpcError(jsonrpc.CANCELLED, "The request was cancelled.").reply(request_id)
        return answering.result()


def _check_headers(request: web.Request, message: Message, stateless: bool) -> None:
    revision = request.headers.get(REVISION_HEADER)
    if not stateless:
        if revision not in (None, *protocol_versions.SUPPORTED) and message.method != "initialize":
            raise Refusal(400, protocol_versions.unsupported(ascii(revision)[1:-1]), message.id)
        return
    # From 2026-07-28, headers repeat the body for the sake of proxies, and the two must agree.
    expected = {REVISION_HEADER: protocol_versions.stated_revision(message), "Mcp-Method": message.method}
    if message.method in _NAMED_BY:
        expected["Mcp-Name"] = message.param(_NAMED_BY[message.method])
    for header, value in expected.items():
        if value is not None and _header_text(request.headers.get(header, "")) != value:
            error = RpcError(jsonrpc.HEADER_MISMATCH, f"The {header} header does not match the body.")
            raise Refusal(400, error, message.id)


def _header_text(value: str) -> str | None:
    encoded = _BASE64_HEADER.fullmatch(value)
    try:
        return base64.b64decode(encoded[1], validate=True).decode() if encoded else value
    except ValueError:
        return None
