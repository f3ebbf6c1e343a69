"""Where a host listens: a socket in a folder that only the user can enter, or `loopback` on Windows."""

import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

from zenith_tui import host_files, paths
from zenith_tui.errors import ZenithError

RENEWAL_PATIENCE = 5.0


def connect_to_host(vault: Path) -> socket.socket | None:
    """None if no host runs. One that does is found even if the vault was renamed or the socket removed."""
    with suppress(OSError):
        return connect(paths.control_socket(vault))
    if not any(paths.state_root().glob(f"*/{host_files.RECORD_FILE}")):
        return None
    from zenith_tui.running_host import socket_of_host  # slow to import, as is recognizing the vault

    if not vault.is_dir() or not (key := paths.known_vaults().find(vault)):
        return None
    deadline = time.monotonic() + RENEWAL_PATIENCE
    while address := socket_of_host(paths.state_root() / key):
        with suppress(OSError):
            return connect(address)
        if time.monotonic() > deadline:
            raise ZenithError(
                f"The host runs, but does not answer at {address}. See {paths.log_file(vault)}."
            )
        time.sleep(0.05)
    return None


def connect(where: Path) -> socket.socket:
    """Raises OSError if nobody listens there."""
    if sys.platform == "win32":
        from zenith_tui.client import loopback

        return loopback.connect(where)
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(str(where))
    except OSError:
        connection.close()
        raise
    return connection
