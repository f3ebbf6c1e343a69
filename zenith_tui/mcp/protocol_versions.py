"""The revisions of MCP that we speak, and what differs between them.

Up to 2025-11-25 a client opens with `initialize`. From 2026-07-28 there is no handshake: each request
names its revision and its client in `_meta`.
"""

from zenith_tui import __version__
from zenith_tui.errors import printable
from zenith_tui.mcp.jsonrpc import INVALID_PARAMS, UNSUPPORTED_VERSION, Json, Message, RpcError

WITH_HANDSHAKE = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
STATELESS = ("2026-07-28",)
SUPPORTED = (*STATELESS, *WITH_HANDSHAKE)
SERVER_INFO = {"name": "zenith", "title": "zenith-tui", "version": __version__}

_META = "io.modelcontextprotocol/"
_CACHEABLE = {"server/discover", "tools/list", "resources/list", "resources/templates/list", "resources/read"}


def stated_revision(message: Message) -> object:
    """None for a request of the revisions that have a handshake."""
    return message.param("_meta", _META + "protocolVersion")


def is_stateless(message: Message) -> bool:
    return stated_revision(message) is not None or message.method == "server/discover"


def check_envelope(message: Message) -> None:
    revision = stated_revision(message)
    if isinstance(revision, str) and revision not in STATELESS:
        raise unsupported(revision)
    if not isinstance(revision, str) or message.param("_meta", _META + "clientCapabilities") is None:
        raise RpcError(
            INVALID_PARAMS, f"params._meta needs {_META}protocolVersion and {_META}clientCapabilities."
        )


def unsupported(revision: str) -> RpcError:
    data = {"supported": list(SUPPORTED), "requested": revision[:40]}
    return RpcError(UNSUPPORTED_VERSION, "Unsupported protocol version.", data)


def as_stateless(method: str, result: Json) -> Json:
    # Nothing may be cached: a note can turn private at any moment.
    caching = {"ttlMs": 0, "cacheScope": "private"} if method in _CACHEABLE else {}
    return result | caching | {"resultType": "complete", "_meta": {_META + "serverInfo": SERVER_INFO}}


def client_name(message: Message) -> str | None:
    """What the client calls itself, fit to show."""
    name = message.param("clientInfo", "name") or message.param("_meta", _META + "clientInfo", "name")
    return printable(name[:40]) if isinstance(name, str) and name else None
