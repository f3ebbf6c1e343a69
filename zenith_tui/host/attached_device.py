"""A client's terminal, read and written by the host itself, which saves a key's echo two hops."""

import asyncio
import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import BinaryIO

import msgspec

READ_SIZE = 4096
"""As much as a terminal gives at once."""


class AttachedDevice:
    @classmethod
    async def open(cls, offer: bytes, client_pid: int) -> "AttachedDevice | None":
        """None if it is another user's, as after `su`, or if the path names another device here."""
        path, identity = msgspec.json.decode(offer, type=tuple[str, tuple[int, int]])
        with ExitStack() as opened:
            try:
                found = os.stat(path)
                client = opened.enter_context(open(f"/proc/{client_pid}/stat", "rb", buffering=0))  # noqa: ASYNC230
                if (found.st_dev, found.st_ino) != identity or not _is_in_foreground(client):
                    return None
                # Opened anew: a descriptor of the client's would share its blocking mode with the shell.
                file = open(path, "r+b", buffering=0, opener=_open_terminal)  # noqa: ASYNC230, SIM115
            except OSError:
                return None
            loop, protocol = asyncio.get_running_loop(), asyncio.StreamReaderProtocol(asyncio.StreamReader())
            transport, _ = await loop.connect_write_pipe(lambda: protocol, file)
            opened.pop_all()
        return cls(asyncio.StreamWriter(transport, protocol, None, loop), os.dup(file.fileno()), client)

    def __init__(self, writer: asyncio.StreamWriter, reading: int, client: BinaryIO) -> None:
        self.writer = writer
        self._reading: int | None = reading
        """A descriptor of its own, since the writer closes the other when a write fails."""
        self._client = client
        self._on_hang_up: Callable[[], None] = self.close
        self._loop = asyncio.get_running_loop()

    def listen(self, on_input: Callable[[bytes], None], on_hang_up: Callable[[], None]) -> None:
        def read(descriptor: int) -> None:
            try:
                typed = os.read(descriptor, READ_SIZE) if _is_in_foreground(self._client) else b""
            except BlockingIOError:
                return
            except OSError:
                typed = b""
            if typed:
                on_input(typed)
            else:
                on_hang_up()

        assert self._reading is not None
        self._on_hang_up = on_hang_up
        self._loop.add_reader(self._reading, read, self._reading)

    def to_write(self, output: bytes) -> bytes:
        """Nothing, once the terminal is the shell's again."""
        if _is_in_foreground(self._client):
            return output
        self._on_hang_up()
        return b""

    def close(self) -> None:
        """Nothing more is read or written, not even what is unsent: the shell is about to get it back."""
        if self._reading is not None:
            self._loop.remove_reader(self._reading)
            os.close(self._reading)
            self._reading = None
        self._client.close()
        if not self.writer.is_closing():
            self.writer.transport.abort()


def _is_in_foreground(process_stat: BinaryIO) -> bool:
    """The shell takes the terminal back from a client that is stopped or killed, which cannot tell us.

    Job control does not hold the host back, and `tcgetpgrp` answers only the terminal's own session.
    """
    try:
        process_stat.seek(0)
        fields = process_stat.read(READ_SIZE).rpartition(b")")[2]
    except OSError:  # it has gone
        return False
    state, _, group, _, _, foreground, _ = fields.split(maxsplit=6)
    return state != b"Z" and foreground == group


def _open_terminal(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOCTTY", 0))
