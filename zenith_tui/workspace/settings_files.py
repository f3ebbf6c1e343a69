"""Following the user's own edits to their settings and profiles, and reporting what is wrong there."""

import asyncio
import os
from contextlib import suppress

from zenith_tui import paths
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.signals import until_tick
from zenith_tui.workspace.notifier import Notifier

INTERVAL = 1.0
"""A few `stat` calls a second cost less than a watcher's thread, and need no folder to exist."""


class SettingsFiles:
    def __init__(self, config: Config, profiles: Profiles, notifier: Notifier) -> None:
        self._config, self._profiles, self._notifier = config, profiles, notifier
        self._files = [config.file("user"), config.file("vault")]
        self._folder = paths.user_profiles_dir()
        self._versions: list[tuple[str, int, int]] | None = None
        self._reported: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None

    def follow(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(until_tick(INTERVAL), self.follow)
        self.reload()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()

    def reload(self) -> None:
        if (versions := self._look()) == self._versions:
            return
        self._versions = versions
        self._config.reload()
        self._profiles.reload()
        problems = [*self._config.problems, *self._profiles.problems]
        for problem in problems:
            if problem not in self._reported:
                self._notifier.notify(problem, "warning")
        self._reported = set(problems)

    def _look(self) -> list[tuple[str, int, int]]:
        names = [os.fspath(file) for file in self._files]
        with suppress(OSError), os.scandir(self._folder) as entries:
            names += sorted(entry.path for entry in entries)
        versions = []
        for name in names:
            with suppress(OSError):
                found = os.stat(name)
                versions.append((name, found.st_mtime_ns, found.st_size))
        return versions
