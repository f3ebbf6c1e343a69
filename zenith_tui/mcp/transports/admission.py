"""What every HTTP request must pass: its Host, its Origin, its token and its size."""

from aiohttp import web
from aiohttp.typedefs import Handler

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.mcp import jsonrpc
from zenith_tui.mcp.access import OutsideToken
from zenith_tui.mcp.jsonrpc import Message, RpcError
from zenith_tui.mcp.transports.origins import objection
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.clients.mcp_client import McpClient

NEEDS_TOKEN = (
    "This server needs its vault's token. In the vault, run `zenith-tui connect CLIENT` for a ready entry, "
    "or `zenith-tui token` and send that as `Authorization: Bearer TOKEN` or `?token=TOKEN`."
)


class Refusal(Exception):
    """Ends a request with this status, and a JSON-RPC error for its body."""

    def __init__(self, status: int, error: RpcError | str, request_id: int | str | None = None) -> None:
        error = RpcError(jsonrpc.INVALID_REQUEST, error) if isinstance(error, str) else error
        self.response = json_response(error.reply(request_id), status)


def json_response(body: object, status: int = 200) -> web.Response:
    return web.Response(body=jsonrpc.encode(body), status=status, content_type="application/json")


def token_of(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else request.query.get("token", "")


class Admission:
    def __init__(self, config: Config, clients: Clients) -> None:
        self._clients = clients
        self._bind = config.settings.bind
        self._outside = OutsideToken(config.vault)

    @web.middleware
    async def admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if reason := objection(request.headers.get("Host"), request.headers.get("Origin"), self._bind):
            return Refusal(403, reason).response
        try:
            return await handler(request)
        except Refusal as refusal:
            return refusal.response
        except ZenithError as error:
            return Refusal(500, str(error)).response

    def check_token(self, request: web.Request) -> McpClient | None:
        """The pane or chat that the token belongs to; None for the token of outside clients."""
        token = token_of(request)
        client = self._clients.of_token(token) if token and token.isascii() else None
        if client is None and not self._outside.matches(token):
            raise Refusal(403, NEEDS_TOKEN)  # a 401 would send mcp-remote into OAuth
        return client


async def read_body(request: web.Request) -> bytes:
    if (request.content_length or 0) > jsonrpc.MAX_MESSAGE_BYTES:
        raise Refusal(413, jsonrpc.TOO_LARGE)
    try:
        return await request.read()
    except web.HTTPRequestEntityTooLarge as error:
        raise Refusal(413, jsonrpc.TOO_LARGE) from error


async def read_message(request: web.Request) -> Message | list[Message]:
    body = await read_body(request)
    try:
        return jsonrpc.decode(body)
    except RpcError as error:
        raise Refusal(400, error, jsonrpc.id_in(body)) from error
