"""Who acts on the vault, and which version of each note they have read."""

import threading

from zenith_tui.vault.disk import FileId
from zenith_tui.vault.seen import Seen

_REPLY_MARGIN = 10.0
"""We stop waiting this long before a client would, so that it hears the outcome."""
_MOST_CHARACTERS = 16_000_000
"""Beyond this the notes read longest ago are forgotten, and must be read again to be replaced."""


class Actor:
    """What it has seen is kept by file, so it follows a move. `file` is None where that is not known."""

    def __init__(self, name: str, pane_id: int | None = None, *, patience: float = 50.0) -> None:
        self.name = name
        self.pane_id = pane_id
        self.patience = patience
        """Seconds that a review may wait. Most clients give up on a call after 60."""
        self.last_read: str | None = None
        self.last_changed: str | None = None
        self._seen: dict[FileId | str, Seen] = {}
        self._file_at: dict[str, FileId | str] = {}
        self._size = 0
        self._lock = threading.RLock()

    def rename(self, name: str) -> None:
        self.name = name

    def expect_timeout(self, seconds: float) -> None:
        """Its client gives up on a call after this long."""
        self.patience = max(seconds - _REPLY_MARGIN, 1)

    def copy(self) -> "Actor":
        """For a plan of several steps, each of which knows what the earlier ones wrote."""
        other = Actor(self.name, self.pane_id)
        with self._lock:
            other._seen, other._file_at, other._size = dict(self._seen), dict(self._file_at), self._size
        return other

    def seen(self, path: str, file: FileId | None = None) -> Seen | None:
        """Of this file, or else of the one that was at its path, which an editor's save may have replaced."""
        return self._seen.get(self._key(path, file))

    def earlier_file(self, path: str, file: FileId | None) -> FileId | None:
        """The file that `seen` speaks of, if it is not this one."""
        key = self._key(path, file)
        return key if isinstance(key, FileId) and key != file and key in self._seen else None

    def saw(
        self, path: str, text: str, excerpt: str | None = None, start: int = 0, file: FileId | None = None
    ) -> None:
        """Remember that this version was shown: whole, or only the excerpt that begins at `start`."""
        span = start, start + len(text if excerpt is None else excerpt)
        with self._lock:
            self._keep(path, file, (self.seen(path, file) or Seen(())).showing(text, span))
        self.last_read = path

    def wrote(self, path: str, file: FileId | None, before: str | None, after: str) -> None:
        """An actor that knew the note before its own change knows it after. Any other still does not."""
        with self._lock:
            if not before:
                self._keep(path, file, Seen.whole(after))
            elif earlier := self.seen(path, file):
                file = self.earlier_file(path, file) or file  # only a read shows that they are one note
                self._keep(path, file, earlier.with_own_change(before, after))

    def changed(self, path: str) -> None:
        self.last_changed = path

    def moved(self, old: str, new: str) -> None:
        with self._lock:
            if key := self._file_at.pop(old, None):
                self._file_at[new] = key

    def forget(self, path: str) -> None:
        self._file_at.pop(path, None)

    def _key(self, path: str, file: FileId | None) -> FileId | str:
        return file if file in self._seen and file else self._file_at.get(path, "")

    def _keep(self, path: str, file: FileId | None, seen: Seen) -> None:
        key = self._file_at[path] = file if file and file.inode else path
        if earlier := self._seen.pop(key, None):
            self._size -= earlier.size
        while self._seen and self._size + seen.size > _MOST_CHARACTERS:
            self._size -= self._seen.pop(next(iter(self._seen))).size
        self._seen[key] = seen
        self._size += seen.size
