"""When a file was created. With its inode number, which is soon used again, that tells it from all others."""

import functools
import os
import struct
import sys
from collections.abc import Callable

# From statx(2).
_AT_FDCWD = -100
_AT_SYMLINK_NOFOLLOW = 0x100
_STATX_BTIME = 0x800
_STATX = struct.Struct("=I76xqI164x")  # stx_mask, and the seconds and nanoseconds of stx_btime


def stamp_of(found: os.stat_result) -> int:
    """It changes when the file does, unless that is within one tick of the file system's clock."""
    return hash((found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))


def birth_ns(path: str | os.PathLike[str]) -> int:
    """0 if the file is not there, or its file system does not say. A symlink is not followed."""
    if sys.platform == "linux":
        return _statx_birth(os.fsencode(path))
    try:
        found = os.lstat(path)
    except OSError:
        return 0
    if sys.platform == "win32":
        return int(getattr(found, "st_birthtime_ns", found.st_ctime_ns))
    return int(getattr(found, "st_birthtime", 0) * 1e9)


def _statx_birth(path: bytes) -> int:
    import ctypes  # slow to import

    statx, result = _statx(), ctypes.create_string_buffer(_STATX.size)
    if not statx or statx(_AT_FDCWD, path, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, result):
        return 0
    mask, seconds, nanoseconds = _STATX.unpack(result.raw)
    return int(seconds * 10**9 + nanoseconds) if mask & _STATX_BTIME else 0


@functools.cache
def _statx() -> Callable[..., int] | None:
    import ctypes

    return getattr(ctypes.CDLL(None), "statx", None)
