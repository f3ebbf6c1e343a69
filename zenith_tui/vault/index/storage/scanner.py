"""The vault's files as they are on disk, each with a stamp to compare with the index's."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from zenith_tui.config import Settings
from zenith_tui.vault import disk, obsidian
from zenith_tui.vault.index.storage.index_file import privacy_key
from zenith_tui.windows_paths import is_link, is_real_folder


@dataclass
class FolderScan:
    stamps: dict[str, int | None] = field(default_factory=dict)
    """None where the disk would not say."""
    symlinks: list[str] = field(default_factory=list)
    unlisted: dict[str, OSError] = field(default_factory=dict)
    """Folders."""


class FileScanner:
    def __init__(self, root: Path, settings: Settings) -> None:
        self.root, self.settings = root, settings
        self._prefix = os.path.join(root, "")
        self._salt = privacy_key(settings)
        self._exclusions = obsidian.exclusion_patterns(root)

    def is_excluded(self, path: str) -> bool:
        """By Obsidian's setting, as of the last `scan`."""
        return any(pattern.search(path) for pattern in self._exclusions)

    def stamp(self, path: str, found: os.stat_result) -> int:
        """Changes with the file, and with the settings that decide what is kept of it."""
        is_excluded = bool(self._exclusions) and self.is_excluded(path)
        return hash((found.st_mtime_ns, found.st_ctime_ns, found.st_size, is_excluded, self._salt))

    def stamp_now(self, path: str) -> int | None:
        try:
            return self.stamp(path, os.lstat(self._prefix + path))
        except OSError:
            return None

    def scan(self, prefix: str = "") -> FolderScan:
        """Below a folder, which ends in `/`. Unlike `disk.walk` it sorts nothing, being most of a start."""
        self._exclusions = obsidian.exclusion_patterns(self.root)
        scan, waiting = FolderScan(), [prefix]
        while waiting:
            prefix = waiting.pop()
            try:
                entries = list(os.scandir(self._prefix + prefix.removesuffix("/")))
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                scan.unlisted[prefix.removesuffix("/")] = error
                continue
            for entry in entries:
                name = entry.name
                if not name[0].isalnum() and disk.is_off_limits(name):
                    continue
                path = prefix + name
                try:
                    if entry.is_file(follow_symlinks=False):
                        scan.stamps[path] = self.stamp(path, entry.stat(follow_symlinks=False))
                    elif is_real_folder(entry):
                        waiting.append(f"{path}/")
                    elif is_link(entry.path):
                        scan.symlinks.append(path)
                except OSError:
                    scan.stamps[path] = None
        return scan
