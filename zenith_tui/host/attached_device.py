"""A client's terminal, read and written by the host itself, which saves a key's echo two hops."""

import asyncio
import os
from collections.abc import Callable

import msgspec

READ_SIZE = 4096
"""As much as a terminal gives at once."""


class AttachedDevice:
    @classmethod
    async def open(cls, offer: bytes) -> "AttachedDevice | None":
        """None if it is another user's, as after `su`, or if the path names another device here."""
        path, identity = msgspec.json.decode(offer, type=tuple[str, tuple[int, int]])
        try:
            found = os.stat(path)
            if (found.st_dev, found.st_ino) != identity:
                return None
            # Opened anew: a descriptor of the client's would share its blocking mode with the user's shell.
            file = open(path, "r+b", buffering=0, opener=_open_terminal)  # noqa: ASYNC230, SIM115
        except OSError:
            return None
        loop, protocol = asyncio.get_running_loop(), asyncio.StreamReaderProtocol(asyncio.StreamReader())
        transport, _ = await loop.connect_write_pipe(lambda: protocol, file)
        return cls(asyncio.StreamWriter(transport, protocol, None, loop), os.dup(file.fileno()))

    def __init__(self, writer: asyncio.StreamWriter, reading: int) -> None:
        self.writer = writer
        self._reading: int | None = reading
        """A descriptor of its own, since the writer closes the other when a write fails."""
        self._loop = asyncio.get_running_loop()

    def listen(self, on_input: Callable[[bytes], None], on_hang_up: Callable[[], None]) -> None:
        def read(descriptor: int) -> None:
            try:
                typed = os.read(descriptor, READ_SIZE)
            except BlockingIOError:
                return
            except OSError:
                typed = b""
            if typed:
                on_input(typed)
            else:
                on_hang_up()

        assert self._reading is not None
        self._loop.add_reader(self._reading, read, self._reading)

    def close(self) -> None:
        """Nothing more is read or written, not even what is unsent: the shell is about to get it back."""
        if self._reading is not None:
            self._loop.remove_reader(self._reading)
            os.close(self._reading)
            self._reading = None
        if not self.writer.is_closing():
            self.writer.transport.abort()


def _open_terminal(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOCTTY", 0))
