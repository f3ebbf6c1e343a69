"""File events on Linux. It sleeps until there is one, where watchfiles would look many times a second."""

import ctypes
import errno
import os
import select
import struct
import time
from collections.abc import Iterator

# From inotify(7).
_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVED_FROM, _MOVED_TO = 0x2, 0x4, 0x8, 0x40, 0x80
_CREATE, _DELETE, _MOVE_SELF, _Q_OVERFLOW, _IGNORED = 0x100, 0x200, 0x800, 0x4000, 0x8000
_ONLYDIR, _DONT_FOLLOW, _ISDIR = 0x100_0000, 0x200_0000, 0x4000_0000
_CHANGES = _MODIFY | _ATTRIB | _CLOSE_WRITE | _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE | _MOVE_SELF
_EVENT = struct.Struct("iIII")  # wd, mask, cookie, and the length of the name that follows
_READ_BYTES = 1 << 20


class Inotify:
    """Raises `OSError` where the system has no more to give."""

    def __init__(self, root: str) -> None:
        self.has_ended = False
        """The root was deleted or unmounted."""
        self._root, self._libc = root, ctypes.CDLL(None, use_errno=True)
        self._prefixes: dict[int, str] = {}
        """By watch."""
        self._descriptor: int = self._libc.inotify_init1(0)
        if self._descriptor < 0:
            raise _last_error()

    def close(self) -> None:
        os.close(self._descriptor)

    def add(self, prefix: str) -> None:
        """Watch one folder, whose path from the root is empty or ends in `/`. Do so before listing it."""
        place = os.fsencode(os.path.normpath(os.path.join(self._root, prefix)))
        watch = self._libc.inotify_add_watch(self._descriptor, place, _CHANGES | _ONLYDIR | _DONT_FOLLOW)
        if watch >= 0:
            self._prefixes[watch] = prefix
        elif (error := _last_error()).errno in (errno.ENOSPC, errno.ENOMEM):  # else it is gone or locked
            raise error

    def wait(self, seconds: float, gathering: float) -> set[str]:
        """The paths of the first event and of those in the `gathering` seconds after. "" is any path."""
        if not select.select([self._descriptor], [], [], seconds)[0]:
            return set()
        time.sleep(gathering)
        paths = set()
        for watch, kind, name in _events_in(os.read(self._descriptor, _READ_BYTES)):
            if kind & _Q_OVERFLOW:
                paths.add("")
            elif kind & _IGNORED:
                self.has_ended |= self._prefixes.pop(watch, None) == ""
            elif name and watch in self._prefixes:
                paths.add(path := self._prefixes[watch] + name)
                if kind & _MOVED_FROM and kind & _ISDIR:
                    self._remove(f"{path}/")
        return paths

    def _remove(self, top: str) -> None:
        """A watch follows its folder, even out of the vault."""
        for watch in [watch for watch, prefix in self._prefixes.items() if prefix.startswith(top)]:
            self._libc.inotify_rm_watch(self._descriptor, watch)
            del self._prefixes[watch]


def _events_in(data: bytes) -> Iterator[tuple[int, int, str]]:
    end = 0
    while end < len(data):
        watch, kind, _, length = _EVENT.unpack_from(data, end)
        end += _EVENT.size + length
        yield watch, kind, os.fsdecode(data[end - length : end].rstrip(b"\0"))


def _last_error() -> OSError:
    return OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
