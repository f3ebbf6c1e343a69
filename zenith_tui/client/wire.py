"""The control socket's frames: a kind, a length and a payload.

A connection starts with one request and one reply, both JSON. An attached terminal then sends
input and sizes, and receives output and, last, a goodbye. Its first frame may offer its device: a host
that takes it reads and writes there itself, and sends no output. Requests and replies keep their shape
from version to version, so that any client can ask any host for its status, and stop it.
"""

import json
import socket
import struct
from typing import Any

HEADER = struct.Struct("!cI")
SIZE = struct.Struct("!HH")
MAX_PAYLOAD = 64 * 1024 * 1024

MESSAGE, DEVICE, INPUT, RESIZE, OUTPUT, GOODBYE = b"m", b"d", b"i", b"r", b"o", b"x"


def frame(kind: bytes, payload: bytes) -> bytes:
    return HEADER.pack(kind, len(payload)) + payload


def message(value: object) -> bytes:
    return frame(MESSAGE, json.dumps(value).encode())


def receive(connection: socket.socket) -> tuple[bytes, bytes]:
    """The next frame, and not a byte more. Raises EOFError when the other side has gone."""
    kind, length = HEADER.unpack(_exactly(connection, HEADER.size))
    return kind, _exactly(connection, length)


def receive_message(connection: socket.socket) -> Any:
    return json.loads(receive(connection)[1])


def _exactly(connection: socket.socket, count: int) -> bytes:
    parts = []
    while count:
        if not (part := connection.recv(count)):
            raise EOFError
        parts.append(part)
        count -= len(part)
    return b"".join(parts)
