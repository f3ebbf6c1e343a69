"""The mounts that hide things in the guard's namespace. Runs in the mask daemon.

A mask is a bind mount of an empty, read-only file or folder of mode 000. Reads and writes fail loudly,
so git cannot commit an emptied note, as it would through a readable mask or `/dev/null`. A mask follows
its file through a rename, and is lost when another file takes its name from outside.
"""

import contextlib
import os
import re
import stat
import sys
from collections.abc import Iterator

from zenith_tui.agents.guard import linux

assert sys.platform == "linux"

SOURCE = "zenith-guard"
ESCAPED = re.compile(rb"\\([0-7]{3})")
FILE, FOLDER, HISTORY = "file", "folder", "history"
WHY_NO_HISTORY = (
    "zenith-tui hides this repository from agents, because its history may hold private notes.\n"
    "The user can give it back with the setting guard_allow_git.\n"
)


def cover(folder: str, stubs: list[str], windows: dict[str, str]) -> None:
    """Show a folder as holding only empty `stubs`, and the files in `windows`, each from its source."""
    replace(folder)
    for stub in stubs:
        os.makedirs(stub, 0o700, exist_ok=True)
    for path, source in windows.items():
        if os.path.exists(source):
            os.mknod(path)
            linux.mount(source, path, linux.MS_BIND)
            _make_read_only(path)
    _make_read_only(folder)


def replace(folder: str) -> None:
    """Put a new, empty folder in its place."""
    linux.mount("tmpfs", folder, 0, "tmpfs", "mode=700,size=1m")


def freeze(path: str) -> None:
    linux.mount(path, path, linux.MS_BIND | linux.MS_REC)
    _make_read_only(path)


def pin(folder: str) -> None:
    """A mount point cannot be renamed, so what is protected beneath it cannot be moved off its path."""
    linux.mount(folder, folder, linux.MS_BIND | linux.MS_REC)


def make_masks(folder: str) -> None:
    """Fill `folder` with what masks are bound from."""
    linux.mount(SOURCE, folder, 0, "tmpfs", "mode=700,size=64k")
    os.mknod(f"{folder}/{FILE}", stat.S_IFREG)
    os.mkdir(f"{folder}/{FOLDER}", 0)
    os.mkdir(f"{folder}/{HISTORY}")
    with open(f"{folder}/{HISTORY}/WHY-IS-THIS-EMPTY", "w") as file:
        file.write(WHY_NO_HISTORY)
    _make_read_only(folder)


class Masks:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._device = os.stat(folder).st_dev

    def put(self, path: str, *, history: bool) -> None:
        """Does nothing where there is a mask already, or no file."""
        try:
            found = os.lstat(path)
            if found.st_dev != self._device and not stat.S_ISLNK(found.st_mode):
                kind = FILE if not stat.S_ISDIR(found.st_mode) else HISTORY if history else FOLDER
                linux.mount(f"{self._folder}/{kind}", path, linux.MS_BIND)
        except (FileNotFoundError, NotADirectoryError):
            if not self.covers(self._folder):
                raise OSError(
                    0, "zenith-tui's state folder was removed: stop it and start it again"
                ) from None

    def covers(self, path: str) -> bool:
        with contextlib.suppress(OSError):
            return os.lstat(path).st_dev == self._device
        return False

    def lift(self, path: str) -> None:
        with contextlib.suppress(OSError):
            while self.covers(path):
                linux.call("umount2", path, linux.MNT_DETACH)

    def in_place(self) -> Iterator[str]:
        """Where the masks are now, after any renames."""
        device = f"{os.major(self._device)}:{os.minor(self._device)}".encode()
        return (place for its_device, source, place in mounts() if its_device == device and source != b"/")


def mounts() -> Iterator[tuple[bytes, bytes, str]]:
    """The device, source and place of each."""
    with open("/proc/self/mountinfo", "rb") as table:
        for line in table:
            _, _, device, source, place, _ = line.split(b" ", 5)
            yield device, source, os.fsdecode(ESCAPED.sub(lambda code: bytes([int(code[1], 8)]), place))


def _make_read_only(path: str) -> None:
    # A namespace may not drop the flags that a mount came with, so they are repeated.
    inherited = os.statvfs(path).f_flag & (os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC)
    linux.mount(None, path, linux.MS_REMOUNT | linux.MS_BIND | linux.MS_RDONLY | inherited)
