"""The process at the other end of a loopback connection. These block, so call them in a thread."""

import contextlib
from collections.abc import Iterator
from typing import Any

import psutil


def peer_pid(peer_port: int, our_port: int) -> int | None:
    """None for a process of another user, or on another machine."""
    for pid, ends in _connections():
        if pid and ends.laddr and ends.raddr and (ends.laddr.port, ends.raddr.port) == (peer_port, our_port):
            return pid
    return None


def _connections() -> Iterator[tuple[int | None, Any]]:
    try:
        yield from ((each.pid, each) for each in psutil.net_connections("tcp"))
    except psutil.Error:  # macOS shows the whole table only to root, but each process's own to its user
        for pid in reversed(psutil.pids()):
            with contextlib.suppress(psutil.Error, OSError):
                yield from ((pid, each) for each in psutil.Process(pid).net_connections("tcp"))


def lineage(pid: int) -> list[int]:
    """The process and its ancestors."""
    try:
        return [pid, *(parent.pid for parent in psutil.Process(pid).parents())]
    except (psutil.Error, ValueError, OverflowError):
        return []
