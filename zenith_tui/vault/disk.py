"""Which files are the vault's. A path here is relative to its root, with `/`, spelled as on disk.

Like Obsidian, we leave out every name that starts with a dot. That covers `.obsidian` under any name,
`.git`, `.trash` and the agents' own folders, in any letter case.
"""

import contextlib
import os
import re
import stat
import sys
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from zenith_tui.errors import ZenithError
from zenith_tui.file_identity import birth_ns
from zenith_tui.windows_paths import is_real_folder, is_share_or_device

TRASH = ".trash"
MOST_TEXT_BYTES = 32_000_000
MOST_PATH_CHARACTERS = 2000
MOST_NAME_BYTES = 255

_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$')


class InvalidName(ZenithError):
    """No file can have it. It may still be a link, such as `[[Note|text]]` on Windows."""


class FileId(NamedTuple):
    """What stays the same when a file is edited or moved. Either is 0 where the disk does not say."""

    inode: int
    born: int

    def may_be(self, other: "FileId") -> bool:
        return self.inode == other.inode and (self.born == other.born or not self.born or not other.born)


def in_trash(path: str) -> bool:
    return path.startswith(f"{TRASH}/")


def fold(name: str) -> str:
    """Equal for names that Obsidian, macOS and Windows take for the same.

    They differ in case, in how accents are composed, or in no-break spaces for plain ones.
    """
    if name.isascii():
        return name.lower()
    if "\n" in name:  # a whole note: most lines are ASCII, and one long call would hold up every thread
        return "\n".join(map(fold, name.split("\n")))
    plain = unicodedata.normalize("NFC", name).casefold().replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", plain)  # folding takes some letters apart


def lineage(path: str) -> Iterator[str]:
    """`a/b/c`, `a/b`, `a`."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def folders_above(path: str) -> Iterator[str]:
    return lineage(path.rpartition("/")[0])


def is_off_limits(path: str) -> bool:
    if path.isascii():
        return path.startswith(".") or "/." in path
    return any(map(_is_dotted, path.split("/")))


def locate(root: Path, given: str) -> str:
    """Where a caller's path leads, whether or not a file is there; "" is the root."""
    if len(given) > MOST_PATH_CHARACTERS or _CONTROL.search(given):
        raise ZenithError(f"A path has at most {MOST_PATH_CHARACTERS} characters, and no control characters.")
    refuse_share_or_device(root, given)
    written = given.replace("\\", "/")
    if Path(written).is_absolute():
        written = _from_absolute(root, Path(written))
    names = [name for name in written.split("/") if name not in ("", ".")]
    if ".." in names or names[:1] == ["~"]:
        raise ZenithError(f"{given} is outside the vault. Give a path from the vault's root, without `..`.")
    for name in names:
        if len(name.encode()) > MOST_NAME_BYTES or (sys.platform == "win32" and _NOT_ON_WINDOWS.search(name)):
            raise InvalidName(f"{name[:80]} is not a valid file name here. Use a shorter, plainer one.")
    place = str(root)
    for name in names:
        if _is_dotted(name):
            raise _off_limits(given)
        place = os.path.join(place, _spelling(place, name))
    real = Path(os.path.realpath(place))
    if not real.is_relative_to(root):
        raise ZenithError(f"{given} leads outside the vault, where the vault tools do not go.")
    path = "/".join(real.relative_to(root).parts)
    if is_off_limits(path):
        raise _off_limits(given)
    return path


def refuse_share_or_device(root: Path, given: str) -> None:
    """Call it before anything looks at the disk."""
    if is_share_or_device(given, root):
        raise InvalidName(f"{given[:200]} names a network share or a device. Give a file in the vault.")


def children(root: Path, folder: str) -> tuple[list[str], list[str]]:
    """The files and the folders directly in one folder, sorted. Symlinks and junctions are not followed."""
    files, folders = [], []
    prefix = f"{folder}/" if folder else ""
    try:
        with os.scandir(root / folder) as entries:
            for entry in entries:
                if _is_dotted(entry.name):
                    continue
                if entry.is_file(follow_symlinks=False):
                    files.append(prefix + entry.name)
                elif is_real_folder(entry):
                    folders.append(prefix + entry.name)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        pass
    return sorted(files, key=str.casefold), sorted(folders, key=str.casefold)


def walk(root: Path, folder: str = "") -> Iterator[str]:
    """Every file under a folder, private or not: its own files first, then each subfolder's."""
    waiting = [folder]
    while waiting:
        files, folders = children(root, waiting.pop())
        yield from files
        waiting += reversed(folders)


def identity(root: Path, path: str) -> FileId | None:
    """None if no ordinary file is there."""
    place = os.path.join(root, path)
    try:
        found = os.lstat(place)
    except OSError:
        return None
    return FileId(found.st_ino, birth_ns(place)) if stat.S_ISREG(found.st_mode) else None


def with_inodes(root: Path, inodes: Collection[int], folder: str = "") -> Iterator[str]:
    """The files under a folder, or in the trash, that have one of these. A listing says, without a `stat`."""
    waiting = list({folder, TRASH}) if inodes else []
    while waiting:
        folder = waiting.pop()
        with contextlib.suppress(OSError), os.scandir(root / folder) as entries:
            for entry in entries:
                is_folder = is_real_folder(entry)
                if (is_folder or entry.inode() in inodes) and not _is_dotted(entry.name):
                    path = f"{folder}/{entry.name}".lstrip("/")
                    if is_folder:
                        waiting.append(path)
                    else:
                        yield path


def read_bytes(root: Path | str, path: str, most: int = MOST_TEXT_BYTES) -> bytes | None:
    """A file's contents, or None if no ordinary file is there."""
    place = os.path.join(root, path)
    try:
        found = os.lstat(place)
        if not stat.S_ISREG(found.st_mode):
            return None
        if found.st_size > most:
            raise ZenithError(f"{path} is over {most // 1_000_000} MB, more than the vault tools open.")
        with open(place, "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ZenithError(f"{path} cannot be read: {error.strerror}.") from error


def read_if_able(root: Path, path: str) -> bytes | None:
    """`read_bytes` for a sweep of many files, which one that is huge or unreadable must not stop."""
    try:
        return read_bytes(root, path)
    except ZenithError:
        return None


def _from_absolute(root: Path, place: Path) -> str:
    # The vault's own path may be reached through a symlink, as /tmp is on macOS.
    for above in (*reversed(place.parents), place):
        if Path(os.path.realpath(above)) == root:
            return place.relative_to(above).as_posix()
    # `/Folder/Note.md` starts at the vault's root, but `/tmp/draft.md` was never meant for the vault.
    top = Path(*place.parts[:2])
    if len(place.parts) > 2 and top.is_dir() and not (root / top.name).is_dir():
        raise ZenithError(
            f"{place} is outside the vault. Give a path from the vault's root, without `/` first."
        )
    return place.as_posix()


def _spelling(folder: str, name: str) -> str:
    """The name in this folder that differs from `name` at most in case, Unicode form or kind of space."""
    other = name.swapcase() if name.isascii() else unicodedata.normalize("NFD", name.swapcase())
    if os.path.lexists(os.path.join(folder, name)) and not os.path.lexists(os.path.join(folder, other)):
        return name  # it is there, on a disk that tells spellings apart
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    wanted = fold(name)
    return name if name in names else min((each for each in names if fold(each) == wanted), default=name)


def _is_dotted(name: str) -> bool:
    if name[:1].isascii():
        return name.startswith(".")
    # HFS+ ignores invisible characters, so one before `.git` still names `.git`.
    return next((char for char in name if unicodedata.category(char) != "Cf"), "") == "."


def _off_limits(given: str) -> ZenithError:
    return ZenithError(f"{given} is off limits: the vault tools leave out names that start with a dot.")
