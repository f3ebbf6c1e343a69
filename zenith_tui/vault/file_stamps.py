"""What every file of a vault looked like when last seen, from which follows what has changed since."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from zenith_tui.windows_paths import is_link_status

_FOLDER = 0
"""In place of a stamp: a folder's own times change with its contents, which are compared themselves."""


class FileStamps:
    def __init__(self, root: Path, before_listing: Callable[[str], None] = lambda _: None) -> None:
        self._root, self._before_listing = os.path.join(root, ""), before_listing
        self._folders: dict[str, dict[str, int]] = {}
        """The stamp of each name in each folder. A folder's key is empty or ends with `/`."""

    def scan(self, prefix: str = "") -> list[str]:
        """The paths under a folder that have changed, come or gone."""
        changed: list[str] = []
        waiting = [prefix]
        while waiting:
            prefix = waiting.pop()
            self._before_listing(prefix)
            try:
                now = self._list(prefix)
            except OSError:
                continue  # what cannot be listed for a moment is not gone
            before, self._folders[prefix] = self._folders.get(prefix, {}), now
            waiting += [f"{prefix}{name}/" for name, stamp in now.items() if stamp == _FOLDER]
            if now != before:
                for name in now.keys() | before.keys():
                    if now.get(name) != before.get(name):
                        changed += [prefix + name, *self._forget(f"{prefix}{name}/")]
        return changed

    def follow(self, path: str) -> list[str]:
        """The paths that an event at this one concerns."""
        folder, slash, name = path.rpartition("/")
        if ".git" in path.split("/"):
            return []
        if (siblings := self._folders.get(folder + slash)) is None:
            return self.follow(folder) if folder else []
        before = siblings.pop(name, None)
        try:
            siblings[name] = _stamp(os.lstat(self._root + path))
        except OSError:
            return [path, *self._forget(f"{path}/")]
        if siblings[name] != _FOLDER:
            return [path, *self._forget(f"{path}/")]  # even with the same stamp, which may be coarse
        return [*([] if before == _FOLDER else [path]), *self.scan(f"{path}/")]

    def _list(self, prefix: str) -> dict[str, int]:
        stamps = {}
        with os.scandir(self._root + prefix) as entries:
            for entry in entries:
                try:
                    # On Windows a listing's own `stat` lacks the inode, and may be out of date.
                    stamps[entry.name] = _stamp(os.lstat(entry.path))
                except FileNotFoundError:
                    continue
        stamps.pop(".git", None)
        return stamps

    def _forget(self, prefix: str) -> Iterator[str]:
        waiting = [prefix]
        while waiting:
            prefix = waiting.pop()
            for name, stamp in self._folders.pop(prefix, {}).items():
                yield prefix + name
                if stamp == _FOLDER:
                    waiting.append(f"{prefix}{name}/")


def _stamp(found: os.stat_result) -> int:
    if stat.S_ISDIR(found.st_mode) and not is_link_status(found):
        return _FOLDER
    return hash((found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino)) | 1
