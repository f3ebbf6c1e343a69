"""The system calls that give an open file new contents, in an order that loses nothing.

1. A file that grows gets its room by one append, which cannot collide with another program's. A full disk
   strikes here, harmlessly.
2. The new contents are written over the old.
3. A file that shrinks is cut last, after one more look for appended text.

Spare room holds newlines, so between two steps the note is whole. A kill can also cut a step short, but only
where a page of the file ends. So a change that reaches past one is made by a process that outlives us: this
file, as a script, which is why it imports nothing of ours.
"""

import errno
import os
import socket
import struct
import sys
from io import FileIO
from subprocess import DEVNULL, Popen

if sys.platform != "win32":
    import fcntl

PAGE = 4096
"""The least that any system has."""

_REQUEST = struct.Struct("3Q")
"""Where the change starts, the file's size, and how many new bytes follow."""
_ERROR_NUMBER = struct.Struct("i")


def overwrite(file: FileIO, start: int, size: int, new: bytes) -> None:
    """Put `new` in place of the bytes from `start` to `size`. Any that were appended since come after it."""
    end = start + len(new)
    if start == size:
        _append(file, new)
    elif end >= size:
        room_at = _append(file, b"\n" * (end - size))
        _write_at(file, start, new + _read_from(file, size)[: max(room_at - size, 0)])
    else:
        _write_at(file, start, new.ljust(size - start, b"\n"))
        while appended := _read_from(file, size):
            _write_at(file, end, appended)
            size, end = size + len(appended), end + len(appended)
        file.truncate(end)


class OverwriteProcess:
    """It starts when first needed, and ends when we close its socket or die. For one thread.

    It shares our open file, and so holds the lock and the lease on it until it is done.
    """

    def __init__(self) -> None:
        self._child: tuple[Popen[bytes], socket.socket] | None = None

    def overwrite(self, file: FileIO, start: int, size: int, new: bytes) -> None:
        is_one_page = start // PAGE == (max(size, start + len(new)) - 1) // PAGE
        if is_one_page or not (channel := self._send(file, start, size, new)):
            overwrite(file, start, size, new)
        elif not (answer := channel.recv(_ERROR_NUMBER.size)):
            raise OSError(errno.EIO, "The process that wrote the note was killed")
        elif number := _ERROR_NUMBER.unpack(answer)[0]:
            raise OSError(number, os.strerror(number))

    def close(self) -> None:
        if self._child:
            (process, channel), self._child = self._child, None
            channel.close()
            process.wait()

    def _send(self, file: FileIO, start: int, size: int, new: bytes) -> socket.socket | None:
        """None where there can be no such process. One that has been killed is replaced."""
        if sys.platform != "win32":
            for _ in range(2):
                try:
                    _, channel = self._child = self._child or _spawn()
                    socket.send_fds(channel, [_REQUEST.pack(start, size, len(new))], [file.fileno()])
                    channel.sendall(new)
                except OSError:
                    self.close()
                else:
                    return channel
        return None


def _spawn() -> tuple[Popen[bytes], socket.socket]:
    ours, theirs = socket.socketpair()
    with theirs:
        command = [sys.executable, "-I", "-S", __file__]
        child = Popen(command, stdin=theirs.fileno(), stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
    return child, ours


def _append(file: FileIO, data: bytes) -> int:
    """Gives where the data begins."""
    size = file.seek(0, os.SEEK_END)
    if sys.platform != "win32":
        fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
    try:
        _write_at(file, size, data)
    except OSError:
        if file.tell() > size:
            file.truncate(size)
        raise
    finally:
        if sys.platform != "win32":
            fcntl.fcntl(file, fcntl.F_SETFL, 0)
    return file.tell() - len(data)


def _write_at(file: FileIO, offset: int, data: bytes) -> None:
    file.seek(offset)
    left = memoryview(data)
    while left:
        left = left[os.write(file.fileno(), left) :]


def _read_from(file: FileIO, offset: int) -> bytes:
    file.seek(offset)
    return file.readall()


def _serve(channel: socket.socket) -> None:
    if sys.platform == "win32":
        return
    while True:
        request, descriptors, *_ = socket.recv_fds(channel, _REQUEST.size, 1)
        if not descriptors:
            return
        (start, size, length), number = _REQUEST.unpack(request), 0
        with FileIO(descriptors[0], "r+") as file:
            if len(new := channel.makefile("rb").read(length)) < length:
                return  # the sender was killed before it had sent all
            try:
                overwrite(file, start, size, new)
            except OSError as error:
                number = error.errno or errno.EIO
        channel.sendall(_ERROR_NUMBER.pack(number))


if __name__ == "__main__":
    _serve(socket.socket(fileno=sys.stdin.fileno()))
