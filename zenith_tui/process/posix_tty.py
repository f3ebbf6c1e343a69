"""What the kernel knows of a program's terminal: how it takes input, and which job has it."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from zenith_tui.process.child import InputMode
from zenith_tui.signals import Signal

assert sys.platform != "win32"

import termios  # noqa: E402

LOCAL_FLAGS = 3
MOST_PROCESSES = 50
READ_SIZE = 1 << 14


class PosixTty:
    def __init__(self, master: int, root: int) -> None:
        self.stopped: Signal[()] = Signal()
        self._master, self._root = master, root

    @property
    def input_mode(self) -> InputMode:
        try:
            flags = termios.tcgetattr(self._master)[LOCAL_FLAGS]
        except termios.error:
            return "keys"
        if not flags & termios.ICANON:
            return "keys"
        return "lines" if flags & termios.ECHO else "hidden lines"

    @property
    def job(self) -> int | None:
        with contextlib.suppress(OSError):
            if (group := os.tcgetpgrp(self._master)) not in (0, self._root):
                return group
        return None

    def read_more(self) -> bytes:
        try:
            return os.read(self._master, READ_SIZE)
        except OSError:  # nothing is ready, or the other side has closed, which the loop's reader will see
            return b""

    def has_stopped_child(self) -> bool:
        """Only Linux tells this without a walk through every process of the system."""
        for pid in _descendants(self._root):
            with contextlib.suppress(OSError):
                state, _, group, *_ = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
                if state == b"T" and int(group) == self._root:
                    return True
        return False

    def continue_program(self) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self._root, signal.SIGCONT)


def _descendants(root: int) -> Iterator[int]:
    found = [root]
    for pid in found:  # grows as it goes
        with contextlib.suppress(OSError):
            children = [*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_bytes().split())]
            children = children[: MOST_PROCESSES - len(found)]
            found += children
            yield from children
