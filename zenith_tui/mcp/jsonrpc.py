"""JSON-RPC 2.0 messages, with no I/O."""

from typing import Any, Literal

import msgspec

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
CANCELLED = -32800
RESOURCE_NOT_FOUND = -32002
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022

MAX_MESSAGE_BYTES = 8 * 1024 * 1024
MAX_BATCH = 100
TOO_LARGE = f"The message is over {MAX_MESSAGE_BYTES >> 20} MiB. Send a large note in several edits."

Json = dict[str, Any]


class RpcError(Exception):
    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data

    def reply(self, request_id: int | str | None = None) -> Json:
        error = {"code": self.code, "message": str(self)} | ({"data": self.data} if self.data else {})
        return {"jsonrpc": "2.0", "id": request_id, "error": error}


class Message(msgspec.Struct, omit_defaults=True):
    """A request, a notification (no `id`), or a client's reply (no `method`)."""

    jsonrpc: Literal["2.0"]
    id: int | str | None = None
    method: str | None = None
    params: Json | None = None
    result: Any = msgspec.UNSET
    error: Any = msgspec.UNSET

    def __post_init__(self) -> None:
        if self.method is None and self.result is msgspec.UNSET and self.error is msgspec.UNSET:
            raise ValueError("Object missing required field `method`")

    @property
    def is_request(self) -> bool:
        return self.id is not None and self.method is not None

    def param(self, *keys: str) -> Any:
        """The value at this path in `params`, or None."""
        value: Any = self.params
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value


class _Identified(msgspec.Struct):
    id: int | str | None = None


_decode_message = msgspec.json.Decoder(Message | list[Message]).decode
_decode_reply = msgspec.json.Decoder(_Identified | list[_Identified]).decode
encode = msgspec.json.encode


def decode(data: bytes | str) -> Message | list[Message]:
    if len(data) > MAX_MESSAGE_BYTES:
        raise RpcError(INVALID_REQUEST, TOO_LARGE)
    try:
        decoded: Message | list[Message] = _decode_message(data)
    except msgspec.ValidationError as error:
        raise RpcError(INVALID_REQUEST, f"Not a JSON-RPC 2.0 message: {str(error)[:200]}.") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise RpcError(PARSE_ERROR, f"Not valid JSON in UTF-8: {error}.") from error
    except RecursionError as error:
        raise RpcError(PARSE_ERROR, "The message is nested too deeply.") from error
    if isinstance(decoded, list) and not 0 < len(decoded) <= MAX_BATCH:
        raise RpcError(INVALID_REQUEST, f"A batch holds 1 to {MAX_BATCH} messages.")
    return decoded


def each_of(incoming: Message | list[Message]) -> list[Message]:
    return incoming if isinstance(incoming, list) else [incoming]


def id_in(data: bytes | str) -> int | str | None:
    """The id of a message that `decode` refused, if it has one: its sender is waiting on it."""
    try:
        return msgspec.json.decode(data, type=_Identified).id
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def ids_answered(reply: bytes) -> list[int | str | None]:
    """The ids in one of our own replies, or batch of them."""
    try:
        found = _decode_reply(reply)
    except msgspec.DecodeError as error:
        raise RpcError(PARSE_ERROR, "The reply is cut off.") from error
    return [each.id for each in found] if isinstance(found, list) else [found.id]
