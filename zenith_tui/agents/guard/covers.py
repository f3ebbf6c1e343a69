"""The guard's covers over zenith-tui's own folders and others' sockets. Runs in the mask daemon.

A cover is lost when a cleaner removes its folder, and is put back when that is made again.
"""

import contextlib
import os
import sys

from zenith_tui.agents.guard import masks

assert sys.platform == "linux"


class Covers:
    def __init__(self, plan: dict[str, list[str]]) -> None:
        """Make it before joining the namespace, from where the host's descriptors cannot be opened."""
        self._plan = plan
        self.folders = [*plan["cover"], *plan["replace"]]
        self.beneath = [os.open(path, os.O_PATH) for path in plan.get("beneath", ())]
        """The real folder of the host's socket, once that is covered. The host keeps it for a next daemon."""

    def put(self, covered: set[str]) -> None:
        """On each folder that exists and is not among `covered`."""
        for folder in self.folders:
            with contextlib.suppress(FileNotFoundError):
                if folder in covered:
                    continue
                if folder in self._plan["replace"]:
                    masks.replace(folder)
                    continue
                if self._below(folder, "windows"):
                    lost, self.beneath = self.beneath, [os.open(folder, os.O_PATH)]
                    for descriptor in lost:
                        os.close(descriptor)
                self._cover(folder)

    def restore(self) -> None:
        self.put({place for _, _, place in masks.mounts()})

    def show_new_socket(self) -> None:
        self.restore()
        for folder in self._plan["cover"]:
            if self._below(folder, "windows"):
                self._cover(folder)

    def _cover(self, folder: str) -> None:
        windows = {
            path: f"/proc/self/fd/{descriptor}{path.removeprefix(folder)}"
            for path in self._below(folder, "windows")
            for descriptor in self.beneath
        }
        masks.cover(folder, self._below(folder, "stubs"), windows)

    def _below(self, folder: str, key: str) -> list[str]:
        return [path for path in self._plan[key] if path.startswith(f"{folder}/")]
