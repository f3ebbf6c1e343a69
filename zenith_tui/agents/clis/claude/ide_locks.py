"""The lock files by which Claude Code finds an IDE, and learns its token."""

import contextlib
import logging
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec

from zenith_tui import paths
from zenith_tui.agents.clis.claude import config_folder
from zenith_tui.storage import write_atomically
from zenith_tui.windows_paths import on_mapped_drives

log = logging.getLogger(__name__)

IDE_NAME = "zenith-tui"


class Lock(msgspec.Struct, rename="camel"):
    """Claude Code defines this format."""

    pid: int
    workspace_folders: list[str]
    ide_name: str
    transport: str
    auth_token: str


def lock_folders(env: Mapping[str, str]) -> list[Path]:
    configs = [config_folder(env), Path.home() / ".claude", Path.home() / ".config" / "claude"]
    return [config / "ide" for config in dict.fromkeys(configs)]


class Locks:
    def __init__(self, vault: Path, port: int, token: str) -> None:
        self._lock = Lock(os.getpid(), [str(vault), *on_mapped_drives(str(vault))], IDE_NAME, "ws", token)
        self._name = f"{port}.lock"
        self._folders: set[Path] = set()

    def write(self, env: Mapping[str, str]) -> None:
        """Put the lock wherever a Claude with this environment looks, unless it is there already."""
        for folder in set(lock_folders(env)) - self._folders:
            self._folders.add(folder)
            try:
                crashed = [
                    file for file, is_alive in our_locks(paths.private_dir(folder)).items() if not is_alive
                ]
                for file in (*crashed, folder / self._name):  # ours would take the mode of one of its name
                    file.unlink(missing_ok=True)
                write_atomically(folder / self._name, msgspec.json.encode(self._lock))
            except OSError as error:
                log.warning("No IDE lock file in %s: %s", folder, error)

    def remove(self) -> None:
        for folder in self._folders:
            with contextlib.suppress(OSError):
                (folder / self._name).unlink()


def our_locks(folder: Path) -> dict[Path, bool]:
    """Each with whether its host still runs. Other editors' locks are theirs."""
    found = {}
    for file in folder.glob("*.lock"):
        with contextlib.suppress(OSError, msgspec.DecodeError):
            lock = msgspec.json.decode(file.read_bytes(), type=Lock)
            if lock.ide_name == IDE_NAME:
                found[file] = _is_alive(lock.pid)
    return found


def _is_alive(pid: int) -> bool:
    import psutil  # slow to import, and only needed when a lock is there

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
