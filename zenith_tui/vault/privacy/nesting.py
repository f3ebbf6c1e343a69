"""Vaults inside this one and around it. What either makes private is private in both."""

import os
from pathlib import Path

from zenith_tui import paths
from zenith_tui.config import Config
from zenith_tui.vault.disk import lineage
from zenith_tui.vault.privacy.files import status


class Nesting:
    def __init__(self, root: Path) -> None:
        self._root, self._prefix = root, os.path.join(root, "")
        self._settings_folder = str(paths.vault_settings_file(root).parent)
        self._known = paths.known_vaults()
        self._stamp: int | None = -1
        self._has_settings: dict[str, bool] = {}
        self._outer: list[tuple[str, Config]] = []
        self.inner: dict[str, Config] = {}
        """By folder, those that have been met. It is replaced, never changed."""

    def refresh(self) -> None:
        found = status(self._settings_folder)
        if (stamp := found and found.st_mtime_ns) != self._stamp:
            self._known, self._has_settings = paths.known_vaults(), {}
            self._outer = [
                (self._root.relative_to(folder).as_posix(), Config(folder, env={}))
                for folder in self._root.parents
                if self._is_vault(str(folder))
            ]
            self._stamp = stamp
        for config in self.configs():
            config.refresh()

    def configs(self) -> list[Config]:
        return [*self.outer(), *self.inner.values()]

    def outer(self) -> list[Config]:
        return [config for _, config in self._outer]

    def add_inner(self, folder: str) -> None:
        if folder not in self.inner:
            self.inner = self.inner | {folder: Config(self._root / folder, env={})}

    def holding(self, path: str) -> list[tuple[Config, str]]:
        """Each other vault that holds this path, with the path in it."""
        found = [(config, f"{folder}/{path}") for folder, config in self._outer]
        for folder in lineage(path.rpartition("/")[0]):
            if folder in self.inner or self._is_vault(self._prefix + folder):
                self.add_inner(folder)
                found.append((self.inner[folder], path[len(folder) + 1 :]))
        return found

    def _is_vault(self, place: str) -> bool:
        if os.access(f"{place}/.obsidian", os.F_OK):
            return True
        if (known := self._has_settings.get(place)) is None:
            known = self._has_settings[place] = self._known.has_settings(Path(place))
        return known
