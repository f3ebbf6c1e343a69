"""The one watcher of a vault. History, the guard, the open note, the tree and the index subscribe to it.

A path is relative to the vault, private or not, and only a hint: look at the disk for what happened.
The watching is done by `watch_process`, since setting a watch holds the GIL while it walks the vault.
"""

import asyncio
import contextlib
import json
import logging
import sys
from pathlib import Path

from zenith_tui.signals import Signal, in_background
from zenith_tui.vault.presence import Presence, VaultGone

log = logging.getLogger(__name__)

_RESTART_DELAYS = (0.0, 0.1, 1.0, 5.0)
_SILENCE_SECONDS = 10.0
"""After so long without a line it has hung. Each start that fails gets twice as long, for a slow disk."""
_LONGEST_LINE = 1 << 24


class VaultWatcher:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files_changed: Signal[list[str]] = Signal()
        """Files that changed, came or went, and folders that came or went, with all that is in them."""
        self.dot_files_changed: Signal[list[str]] = Signal()
        """The same for paths with a name that starts with a dot. Nothing inside a `.git` is reported."""
        self.restarted: Signal[()] = Signal()
        """The watch has begun, or begun again. What changed before is not reported: check everything."""
        self.state_changed: Signal[()] = Signal()
        self.is_watching = False
        self.is_present = True
        """False from when the vault goes or is replaced until one is there and no longer being filled."""
        self._failure: str | None = None
        """Why changes are not being reported. The watch is tried again until it works."""
        self.is_polling = False
        """The system refused a watch, so changes are found by scanning alone, and later."""
        self.pid: int | None = None
        self._presence = Presence(root)
        self._task: asyncio.Task[None] | None = None

    @property
    def problem(self) -> str | None:
        """For the user, if the vault is gone or not watched."""
        if not self.is_present:
            return str(VaultGone(self.root))
        return self._failure and f"Changes to the vault are not being noticed: {self._failure}."

    def start(self) -> None:
        """Returns at once. `restarted` follows."""
        self._task = self._task or in_background(self._keep_running())

    async def close(self) -> None:
        task, self._task = self._task, None
        if task:
            task.cancel()
            await asyncio.wait([task])

    async def _keep_running(self) -> None:
        failures = 0
        while True:
            async with contextlib.AsyncExitStack() as cleanup:
                try:
                    process = await self._start_process()
                    cleanup.push_async_callback(self._end_process, process)
                    reason = await self._listen(process, _SILENCE_SECONDS * 2**failures)
                except OSError as error:
                    reason = f"the watcher could not start ({error})"
                # Said before the process is awaited, as one that hangs on the disk may take long to die.
                log.warning("Watching %s failed: %s", self.root, reason)
                failures = 0 if self.is_watching else min(failures + 1, len(_RESTART_DELAYS) - 1)
                self.is_watching, self._failure = False, reason
                self.state_changed.emit()
            await asyncio.sleep(_RESTART_DELAYS[failures])

    async def _start_process(self) -> asyncio.subprocess.Process:
        opened = json.dumps([self._presence.key, self._presence.opened])
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.watch_process", self.root, opened),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            cwd=self.root.anchor,
            limit=_LONGEST_LINE,
        )
        self.pid = process.pid
        return process

    async def _listen(self, process: asyncio.subprocess.Process, patience: float) -> str:
        """Says why it ended."""
        assert process.stdout
        try:
            while True:
                async with asyncio.timeout(patience):
                    if not (line := await process.stdout.readline()).endswith(b"\n"):
                        return f"the watcher ended with status {await process.wait()}"
                self._receive(*json.loads(line))
                await asyncio.sleep(0)  # a large change comes as many lines, and the panes go between
        except TimeoutError:
            return f"the watcher has not answered for {patience:g} seconds"

    async def _end_process(self, process: asyncio.subprocess.Process) -> None:
        self.pid = None
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.communicate(b"")

    def _receive(self, event: str, paths: list[str]) -> None:
        if event == "files":
            self.files_changed.emit(paths)
        elif event == "dot_files":
            self.dot_files_changed.emit(paths)
        elif event != "alive":
            self.is_present = self.is_watching = event != "gone"
            self.is_polling, self._failure = event == "polling", None
            if self.is_watching:
                self.restarted.emit()
            self.state_changed.emit()
