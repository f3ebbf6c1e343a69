"""Claude Code's hook command: posts the report on its input to the URL that it is given.

Claude sends its own HTTP hooks through its sandbox's proxy, which asks the user, and a yes would open
loopback to its shell too. A command runs outside the sandbox. This one runs twice for each edit, so it
does without `http.client`, which takes longer to import than all the rest.
"""

import os
import socket
import sys
from urllib.parse import urlsplit

PATIENCE = 30.0


def relay(url: str, token: str, report: bytes) -> bytes:
    """The status line of the answer."""
    to = urlsplit(url)
    head = (
        f"POST {to.path} HTTP/1.0\r\nHost: {to.netloc}\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(report)}\r\n\r\n"
    )
    with socket.create_connection((to.hostname, to.port or 80), PATIENCE) as host:
        host.sendall(head.encode() + report)
        with host.makefile("rb") as answer:
            return answer.readline()


if __name__ == "__main__":
    try:
        status = relay(sys.argv[1], os.environ.get("ZENITH_TOKEN", ""), sys.stdin.buffer.read()).decode()
    except OSError as error:
        status = str(error)
    if status.split()[1:2] != ["200"]:
        sys.exit(f"zenith-tui's history was not told of this edit: {status.strip()}")
