"""Rewriting a file where it is, beside other programs that may be writing it too.

Only the same file keeps its creation time, hard links, attributes and the guard's masks, and only there
do the writes of a program that has it open arrive. After a power cut it may hold a mixture of both
versions, which `restore` recognises.
"""

import contextlib
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from io import FileIO
from pathlib import Path

from zenith_tui.vault.diffs import common_ends
from zenith_tui.vault.overwrite import PAGE, OverwriteProcess, overwrite

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl
    import signal

_LOCK_PATIENCE = 10.0
_LEASE_PATIENCE = 0.01
_LOCKED_BYTE = 2**30
"""Windows' locks keep readers out too, so ours is on a byte that no note reaches."""


class Overtaken(Exception):
    """Another program changed a file after we read it."""


def rewrite(place: Path, before: bytes, after: bytes, process: OverwriteProcess | None = None) -> None:
    """Lines that were appended since `before` stay, after the new contents. Call `flush` afterwards."""
    with _held(place) as file:
        current = file.readall()
        if (appended := _appended_since(before, current, after)) is not None:
            _overwrite(file, current, after + appended, process)
        elif current != after or os.fstat(file.fileno()).st_nlink == 1:  # or done under its other name
            raise Overtaken


def restore(place: Path, before: bytes, after: bytes, process: OverwriteProcess | None = None) -> None:
    """Take back as much of a `rewrite` as was made. A file that somebody has edited since is left alone."""
    with contextlib.suppress(Overtaken), _held(place) as file:
        current, longest = file.readall(), max(len(before), len(after))
        if _is_mixture(current[:longest], before, after):
            _overwrite(file, current, before + current[longest:], process)
        elif not before.startswith(after) and (appended := _appended_since(after, current, before)):
            _overwrite(file, current, before + appended, process)


def flush(place: Path) -> None:
    with contextlib.suppress(Overtaken), _open(place) as file:
        os.fsync(file.fileno())


def _appended_since(known: bytes, current: bytes, new: bytes) -> bytes | None:
    """What follows `known` in `current`, if it is nothing, or whole lines that can as well follow `new`."""
    if current == known:
        return b""
    if not (known and current.startswith(known)):  # an empty note may be one that an editor is saving
        return None
    rest = current[len(known) :]
    is_apart = rest.startswith((b"\n", b"\r")) or (known.endswith(b"\n") and new[-1:] in b"\n")
    return rest if is_apart else None


def _overwrite(file: FileIO, old: bytes, new: bytes, process: OverwriteProcess | None) -> None:
    start = common_ends(old, new)[0]
    (process.overwrite if process else overwrite)(file, start, len(old), new[start:])


def _is_mixture(current: bytes, one: bytes, other: bytes) -> bool:
    """Whether each byte is one version's or the other's, or spare room, which a power cut leaves as NUL."""
    shortest = min(len(one), len(other))
    for start in range(0, len(current), PAGE):
        block = current[start : start + PAGE]
        ones, others = (each[start : start + len(block)].ljust(len(block), b"\n") for each in (one, other))
        if block not in (ones, others) and not all(
            byte in (ones[at], others[at]) or (byte == 0 and start + at >= shortest)
            for at, byte in enumerate(block)
        ):
            return False
    return len(current) >= shortest


def _open(place: Path) -> FileIO:
    """A note that is marked read-only opens too, since its links are still repaired."""
    try:
        found = place.lstat()
        if not stat.S_ISREG(found.st_mode):
            raise Overtaken
        with contextlib.ExitStack() as opening:
            if not found.st_mode & stat.S_IWUSR and not os.access(place, os.W_OK):
                place.chmod(found.st_mode | stat.S_IWUSR)
                opening.callback(place.chmod, found.st_mode)
            file = FileIO(place, "r+")
    except (FileNotFoundError, NotADirectoryError):
        raise Overtaken from None
    if not os.path.samestat(found, os.fstat(file.fileno())):
        file.close()
        raise Overtaken
    return file


@contextlib.contextmanager
def _held(place: Path) -> Iterator[FileIO]:
    """The lock is on the file itself, so it holds whichever vault or name another host knows it by."""
    with _open(place) as file, contextlib.ExitStack() as locks:
        if sys.platform == "win32":

            def lock(mode: int = msvcrt.LK_NBLCK) -> None:
                file.seek(_LOCKED_BYTE)
                msvcrt.locking(file.fileno(), mode, 1)
                file.seek(0)

            if _acquire(lock, _LOCK_PATIENCE, must=True):
                locks.callback(lock, msvcrt.LK_UNLCK)
        elif _acquire(lambda: fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB), _LOCK_PATIENCE, must=True):
            locks.callback(fcntl.flock, file, fcntl.LOCK_UN)
        if sys.platform == "linux":
            # Under a lease, every program that opens the file waits for us. We are told by a signal, and
            # the usual one would kill us. There is no lease while another program has the file open.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            if _acquire(lambda: fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK), _LEASE_PATIENCE):
                locks.callback(_acquire, lambda: fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK), 0)
        yield file


def _acquire(attempt: Callable[[], object], patience: float, *, must: bool = False) -> bool:
    """False on a disk that has no such lock, or if it stays taken and we can do without."""
    taken = PermissionError if sys.platform == "win32" else BlockingIOError
    deadline = time.monotonic() + patience
    while True:
        try:
            attempt()
        except OSError as error:
            if isinstance(error, taken) and time.monotonic() < deadline:
                time.sleep(0.001)
                continue
            if isinstance(error, taken) and must:
                raise TimeoutError from error
            return False
        return True
