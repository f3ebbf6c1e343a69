"""The folders that settings list as private, as paths in one vault."""

import re
from collections.abc import Iterable
from pathlib import Path

from zenith_tui.config.privacy_entries import folder_paths
from zenith_tui.vault import disk

# The trash, `.stversions`, `.sync/Archive` and their like repeat the vault's own folders.
_COPY_FOLDER = re.compile(r"(?:^|(?<=/))(?:\.sync/archive|\.[^/]+)/")
_SEPARATOR = "\0"


class ListedFolders:
    def __init__(self, root: Path, entries: Iterable[str]) -> None:
        self.paths: dict[str, list[str]] = {}
        """The readings of each entry. It is replaced, never changed."""
        self._root = root
        self._by_vault = {"": list(entries)}
        self._read_entries()

    def set_inner(self, vault: str, entries: list[str]) -> None:
        """Take in the folders that a vault within this one lists."""
        if self._by_vault.get(vault) != entries:
            self._by_vault = self._by_vault | {vault: entries}
            self._read_entries()

    def _read_entries(self) -> None:
        paths = {
            f"{vault}{_SEPARATOR}{entry}" if vault else entry: [
                f"{vault}/{path}".strip("/") for path in folder_paths(entry, self._root / vault)
            ]
            for vault, entries in self._by_vault.items()
            for entry in entries
        }
        self._entries = {_key(path): entry for entry, readings in paths.items() for path in readings}
        self.paths, self._prefixes = paths, tuple(self._entries)

    def entry_for(self, path: str) -> str | None:
        """The entry that makes this file or folder private, if any does."""
        if not self._prefixes:
            return None
        key = _key(path)
        if not key.startswith(self._prefixes) and "/." in key:
            key = "/" + _COPY_FOLDER.sub("", key[1:])
        if not key.startswith(self._prefixes):
            return None
        return next(entry for prefix, entry in self._entries.items() if key.startswith(prefix))


def inner_vault_of(entry: str) -> str:
    """Empty for an entry of the vault's own settings."""
    return entry.rpartition(_SEPARATOR)[0]


def _key(path: str) -> str:
    return f"/{disk.fold(path)}/" if path else "/"
