"""Walking the vault for privacy, where a folder that cannot be listed must not pass for an empty one."""

import os
import time
import zlib
from collections.abc import Iterator

from zenith_tui.file_identity import stamp_of
from zenith_tui.windows_paths import is_real_folder

_NEVER_NOTES = frozenset({".git", ".jj", ".hg", ".obsidian"})
COARSEST_CLOCK_NS = 2_000_000_000


def status(place: str) -> os.stat_result | None:
    """None only if nothing is there. Any other failure is raised."""
    try:
        return os.lstat(place)
    except (FileNotFoundError, NotADirectoryError):
        return None


def settled_stamp(place: str, found: os.stat_result) -> int | None:
    """It changes with the file. None for one so young that it could change without its times changing."""
    if time.time_ns() - max(found.st_mtime_ns, found.st_ctime_ns) <= COARSEST_CLOCK_NS:
        return None
    return hash((zlib.crc32(place.encode(errors="replace")), stamp_of(found)))


def entries_below(root: str, folder: str, unlisted: list[str]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Files and folders, dotted ones too, each folder before what it holds. `root` ends in a separator."""
    waiting = [folder]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(root + folder) as listing:
                entries = list(listing)
        except (FileNotFoundError, NotADirectoryError):
            if not folder:
                raise
            continue
        except OSError:
            unlisted.append(folder)
            continue
        prefix = f"{folder}/" if folder else ""
        for entry in entries:
            if entry.is_file(follow_symlinks=False):
                yield prefix + entry.name, entry
            elif is_real_folder(entry) and entry.name not in _NEVER_NOTES:
                waiting.append(prefix + entry.name)
                yield prefix + entry.name, entry


def is_walked(root: str, path: str) -> bool:
    """Whether `entries_below` would meet this path, were a file there."""
    place = root + path
    return _NEVER_NOTES.isdisjoint(path.split("/")) and os.path.realpath(place) == os.path.normpath(place)
