"""The process behind `changes.VaultWatcher`. It prints `[event, paths]` lines until its input ends.

The system's events say where to look. They get dropped, so the whole vault is also scanned now and then.
"""

import json
import os
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from zenith_tui import paths
from zenith_tui.vault import disk
from zenith_tui.vault.file_stamps import FileStamps
from zenith_tui.vault.inotify import Inotify
from zenith_tui.vault.presence import Presence

RESCAN_SECONDS, RESCAN_CPU_SHARE = 5.0, 0.0004
"""A scan follows the last after this long, or later if it would take more than this share of a core."""
POLL_SECONDS, POLL_CPU_SHARE = 1.0, 0.02
"""The same where there are no events."""
SETTLE_SECONDS = 0.5
"""A folder that takes the vault's place may be a copy under way. It counts once no file comes this long."""

HEARTBEAT_SECONDS = 3.0
"""The host takes a long silence for a hang."""

_USES_INOTIFY = sys.platform == "linux" and "microsoft" not in os.uname().release.lower()
"""Under WSL no event tells what Windows has written, so watchfiles polls there."""
_GATHERING_MS = 65
"""The steps of a save, and the two ends of a move, are reported as one."""
_PRESENCE_MS = 1000
_ANY_PATH = ""
_MAY_HAVE_OVERFLOWED = 4000
_PATHS_PER_LINE = 500


class FolderWatch:
    """Follows the folder that is at the vault's path, for as long as it is there."""

    def __init__(self, root: Path, presence: Presence) -> None:
        self._root, self._presence = root, presence
        self._folder = presence.folder()
        self._stamps = FileStamps(root, self._before_listing)
        self._inotify: Inotify | None = None
        self._heartbeat_at = time.monotonic()
        self._scanned_at = self._scan_cost = 0.0
        self._changed_at: float | None = 0.0

    def settle(self) -> bool:
        """Wait until no more files arrive. False if the folder is not there by then."""
        arrived: set[str] = set()
        while self._is_in_place() and (new := set(self._stamps.scan()) - arrived):
            arrived |= new
            time.sleep(SETTLE_SECONDS)
        return self._is_in_place()

    def run(self) -> None:
        while self._is_in_place():
            scanned_at = self._scanned_at
            try:
                with closing(
                    self._inotify_events() if _USES_INOTIFY else self._watchfiles_events()
                ) as events:
                    self._follow(events, "watching", RESCAN_SECONDS, RESCAN_CPU_SHARE)
            except (OSError, RuntimeError) as error:
                print(f"Watching {self._root} failed: {error}", file=sys.stderr)
                # A name that is not UTF-8 ends a watch that worked. A system out of watches refuses any.
                if isinstance(error, OSError) or self._scanned_at == scanned_at:
                    self._follow(_no_events(), "polling", POLL_SECONDS, POLL_CPU_SHARE)

    def _follow(self, batches: Iterator[set[str]], state: str, seconds: float, cpu_share: float) -> None:
        for number, hints in enumerate(batches):
            if number == 0:  # only now is the watch known to be set
                self._scan()
            changed = [path for hint in sorted(hints - {_ANY_PATH}) for path in self._stamps.follow(hint)]
            is_due = time.monotonic() - self._scanned_at > max(seconds, self._scan_cost / cpu_share)
            if is_due or _ANY_PATH in hints:
                changed += self._scan()
            if not self._is_in_place():  # asked last, or a vault that left would look like deleted notes
                return
            if number == 0:
                _send(state)
            _send_changes(changed)
            self._keep_known(has_changed=bool(changed))
            self._send_heartbeat()

    def _before_listing(self, prefix: str) -> None:
        self._send_heartbeat()  # a scan of a slow disk is no hang
        if self._inotify:
            self._inotify.add(prefix)

    def _send_heartbeat(self) -> None:
        if time.monotonic() - self._heartbeat_at >= HEARTBEAT_SECONDS:
            self._heartbeat_at = time.monotonic()
            _send("alive")

    def _keep_known(self, *, has_changed: bool) -> None:
        """A copy or a backup is recognized by the vault's files, so the record of them must be recent."""
        if has_changed:
            self._changed_at = time.monotonic()
        elif self._changed_at is not None and time.monotonic() - self._changed_at > SETTLE_SECONDS:
            self._changed_at = None
            with suppress(OSError):
                paths.known_vaults().update(self._presence.key, self._root)

    def _inotify_events(self) -> Generator[set[str], None, None]:
        inotify = self._inotify = Inotify(str(self._root))
        try:
            yield set()  # the first scan sets the watches
            while True:
                hints = inotify.wait(_PRESENCE_MS / 1000, _GATHERING_MS / 1000)
                if inotify.has_ended:
                    self._folder = None  # even if a new folder got the same inode
                yield hints
        finally:
            self._inotify = None
            inotify.close()

    def _watchfiles_events(self) -> Generator[set[str], None, None]:
        import watchfiles  # slow to import

        start = len(os.path.join(self._root, ""))
        for events in watchfiles.watch(
            self._root,
            watch_filter=None,
            debounce=_GATHERING_MS - 1,  # so it reports at its second look
            step=_GATHERING_MS,
            rust_timeout=_PRESENCE_MS,
            yield_on_timeout=True,
            poll_delay_ms=int(POLL_SECONDS * 1000),
            ignore_permission_denied=True,
        ):
            if (watchfiles.Change.deleted, str(self._root)) in events:
                self._folder = None  # the watch has ended, even if a new folder got the same inode
            hints = {place[start:].replace(os.sep, "/") for _, place in events} - {""}
            yield hints | {_ANY_PATH} if len(hints) > _MAY_HAVE_OVERFLOWED else hints

    def _scan(self) -> list[str]:
        began = time.process_time()
        changed = self._stamps.scan()
        self._scanned_at, self._scan_cost = time.monotonic(), time.process_time() - began
        return changed

    def _is_in_place(self) -> bool:
        return self._folder is not None and self._presence.folder() == self._folder


def _no_events() -> Iterator[set[str]]:
    while True:
        yield set()
        time.sleep(_PRESENCE_MS / 1000)


def _send_changes(changed: Iterable[str]) -> None:
    by_event: dict[str, list[str]] = {}
    for path in dict.fromkeys(changed):
        by_event.setdefault("dot_files" if disk.is_off_limits(path) else "files", []).append(path)
    for event, group in sorted(by_event.items()):
        for start in range(0, len(group), _PATHS_PER_LINE):
            _send(event, group[start : start + _PATHS_PER_LINE])


def _send(event: str, changed: Iterable[str] = ()) -> None:
    try:
        print(json.dumps([event, list(changed)]), flush=True)
    except OSError:
        os._exit(0)


def _end_with_input() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    threading.Thread(target=_end_with_input, daemon=True).start()
    root = Path(sys.argv[1])
    key, opened = json.loads(sys.argv[2])
    presence = Presence(root, key, opened and tuple(opened))
    watch = FolderWatch(root, presence)
    while True:
        watch.run()
        _send("gone")
        while not (watch := FolderWatch(root, presence)).settle():
            _send("alive")
            time.sleep(SETTLE_SECONDS)


if __name__ == "__main__":
    main()
