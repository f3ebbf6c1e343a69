"""Following the user's own edits to their settings and profiles, and reporting what is wrong there."""

import os
from contextlib import suppress

from zenith_tui import paths
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.config.store import stamp
from zenith_tui.signals import Timer, until_tick
from zenith_tui.workspace.notifier import Notifier

INTERVAL = 1.0
"""A few `stat` calls a second cost less than a watcher's thread, and need no folder to exist."""


class SettingsFiles:
    def __init__(self, config: Config, profiles: Profiles, notifier: Notifier) -> None:
        self._config, self._profiles, self._notifier = config, profiles, notifier
        self._folder = paths.user_profiles_dir()
        self._versions: dict[str, tuple[int, ...]] | None = None
        self._reported: set[str] = set()
        self._timer = Timer()

    def follow(self) -> None:
        self._timer.start(until_tick(INTERVAL), self.follow)
        self.reload()

    def close(self) -> None:
        self._timer.cancel()

    def reload(self) -> None:
        self._config.refresh()
        if (versions := self._profile_versions()) != self._versions:
            self._versions = versions
            self._profiles.reload()
        problems = [*self._config.problems, *self._profiles.problems]
        for problem in problems:
            if problem not in self._reported:
                self._notifier.notify(problem, "warning")
        self._reported = set(problems)

    def _profile_versions(self) -> dict[str, tuple[int, ...]]:
        with suppress(OSError), os.scandir(self._folder) as entries:
            return {entry.name: stamp(entry.path) for entry in entries}
        return {}
