"""How long the host's loop pauses, as a pane's program feels it.

This file is also that program. In a tab that is not shown, it asks its terminal for its status every 2 ms,
which the host answers in the next turn of its loop, and keeps the longest wait.
"""

import json
import os
import select
import socket
import sys
import tempfile
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

INTERVAL = 0.002


class Pauses:
    def __init__(self, root: Path) -> None:
        """The host of this vault must run, with our HOME."""
        from zenith_tui import paths
        from zenith_tui.client import control

        self.longest: dict[str, float] = {}
        """In milliseconds, by name."""
        with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
            listener.bind(address := f"{folder}/orders")
            listener.listen()
            paths.user_profiles_dir().mkdir(parents=True, exist_ok=True)
            command = json.dumps([sys.executable, "-S", __file__, address])
            (paths.user_profiles_dir() / "probe.toml").write_text(f"command = {command}\n")
            control.call(root, "pane.new", profile="probe", tab="probe", focus=False)
            self._probe = listener.accept()[0]

    @contextmanager
    def during(self, name: str) -> Iterator[None]:
        self._probe.sendall(b">")
        yield
        self._probe.sendall(b".")
        self.longest[name] = max(self.longest.get(name, 0), float(self._probe.recv(64)))


def probe(address: str) -> None:
    orders = socket.socket(socket.AF_UNIX)
    orders.connect(address)
    tty.setraw(0)
    os.write(1, b"\x1b]7501;state=idle\x1b\\")  # or its queries would count as work, and show on its tab
    while orders.recv(1):
        longest = 0.0
        while not select.select([orders], [], [], INTERVAL)[0]:
            asked = time.perf_counter()
            os.write(1, b"\x1b[5n")
            os.read(0, 64)
            longest = max(longest, time.perf_counter() - asked)
        orders.recv(1)
        orders.sendall(b"%f" % (longest * 1000))


if __name__ == "__main__":
    probe(sys.argv[1])
