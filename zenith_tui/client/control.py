"""Calls to a vault's host. Blocking, and light on imports, because every command starts here."""

import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from zenith_tui import paths
from zenith_tui.client import endpoint, wire
from zenith_tui.errors import ZenithError


class NoHost(ZenithError):
    def __init__(self, vault: Path) -> None:
        super().__init__(f"zenith-tui is not running in {vault}. Start it there with `zenith-tui`.")


def call(vault: Path, command: str, /, **arguments: object) -> Any:
    with _connect(vault) as connection:
        return _ask(connection, vault, command, arguments)


def open_stream(vault: Path, command: str, /, **arguments: object) -> socket.socket:
    """A connection that the command keeps using after its reply."""
    connection = _connect(vault)
    try:
        _ask(connection, vault, command, arguments)
    except BaseException:
        connection.close()
        raise
    return connection


def stop(vault: Path, *, force: bool = False) -> None:
    """Returns once the host has ended its panes and exited, which closes the connection.

    Unless forced, it refuses while the host holds text that it cannot save.
    """
    arguments = {"force": True} if force else {}  # a host of any version takes a stop with none
    with open_stream(vault, "stop", **arguments) as connection, suppress(OSError, EOFError):
        raise ZenithError(wire.receive_message(connection)["error"])


def running_hosts() -> list[dict[str, Any]]:
    """The status of every host of this user."""
    found = []
    for address in sorted(paths.runtime_dir().glob("*.sock")):  # a killed host leaves its own
        with suppress(OSError, EOFError), endpoint.connect(address) as connection:
            if "result" in (reply := _exchange(connection, "status", {})):
                found.append(reply["result"])
    return found


def _connect(vault: Path) -> socket.socket:
    if (connection := endpoint.connect_to_host(vault)) is None:
        raise NoHost(vault)
    return connection


def _ask(connection: socket.socket, vault: Path, command: str, arguments: dict[str, object]) -> Any:
    try:
        reply = _exchange(connection, command, arguments)
    except (EOFError, OSError):
        raise ZenithError(f"The host stopped before it answered. See {paths.log_file(vault)}.") from None
    if "error" in reply:
        raise ZenithError(reply["error"])
    return reply["result"]


def _exchange(connection: socket.socket, command: str, arguments: dict[str, object]) -> Any:
    request = wire.message({"command": command, "arguments": arguments, "env": dict(os.environ)})
    if len(request) > wire.MAX_PAYLOAD:
        raise ZenithError(f"That is over {wire.MAX_PAYLOAD >> 20} MB. Put it in a file, and send its name.")
    connection.sendall(request)
    return wire.receive_message(connection)
