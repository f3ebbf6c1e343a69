"""What has been private, stored so that it stays so wherever it goes. Every process shares the one file."""

import contextlib
import copy
import hashlib
import json
import logging
import os
import stat
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from zenith_tui.errors import ZenithError
from zenith_tui.file_identity import birth_ns, stamp_of
from zenith_tui.storage import Record, write_atomically

if TYPE_CHECKING:
    from filelock import BaseFileLock

log = logging.getLogger(__name__)

FOLDER = -1
"""A folder's size."""
_DIGESTED_BYTES = 256_000
_LOCK_PATIENCE = 60.0


class Identity(msgspec.Struct, array_like=True, frozen=True):
    """It has no device number, as that changes between boots."""

    inode: int
    birth: int

    @classmethod
    def of(cls, place: str, found: os.stat_result) -> "Identity":
        return cls(found.st_ino, birth_ns(place))


class TrackedFile(msgspec.Struct, array_like=True, frozen=True):
    """A private file or folder, as it was last seen. Times are in nanoseconds."""

    path: str
    origin: str
    """Its path when it was last in a listed folder."""
    entry: str
    """The entry of `private_folders` that listed it. It is private only while that stands."""
    identity: Identity
    size: int
    digest: str
    changed: int
    """Its ctime."""
    since: int
    """The ctime at which it first had these contents."""
    seen: int
    """When it was last known to be there. It is kept up only once the file has gone."""
    gone: int = 0
    """When it was found gone from `path`, or changed."""
    is_lost: bool = False
    """It went, and has been found nowhere else."""


class Attachment(msgspec.Struct, array_like=True, frozen=True):
    identity: Identity
    is_pinned: bool = False
    """An agent may have named it in a public note, which must not be what makes it public."""
    users: tuple[str, ...] = ()
    """The private notes that use it."""
    unshared: int = 0
    """When it lost its last public user, if it was shared."""


class Entries(Record):
    current: dict[str, TrackedFile] = msgspec.field(default_factory=dict)
    former: list[TrackedFile] = msgspec.field(default_factory=list)
    """Earlier versions, and what has left its path. The oldest is first."""
    vanished: list[TrackedFile] = msgspec.field(default_factory=list)
    """Listed folders that were lost while no host ran, until the user has answered."""
    public_copies: dict[str, tuple[str, Identity]] = msgspec.field(default_factory=dict)
    """By digest, a public file with the same contents as a private one: a template, say."""
    attachments: dict[str, Attachment] = msgspec.field(default_factory=dict)
    """Those that only private notes used, when last any note did."""
    shared_attachments: frozenset[str] = frozenset()
    """Those that both private and public notes use."""
    has_agents: bool = False
    """A host has started a guarded agent, whose own edits cannot be told from the user's."""
    surveyed: int = 0
    """When all of `current` was last known to be there."""


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "privacy.json"
        self._entries = Entries()
        self._stamp: int | None = None
        self._is_unsaved = False
        self._threads = threading.RLock()

    def read(self) -> Entries:
        """Not to be changed. It is the same object until its contents change."""
        if self._stamp_now() != self._stamp:
            with self._threads:
                stamp = self._stamp_now()
                self._entries = self._load()
                self._stamp = stamp
        return self._entries

    @contextlib.contextmanager
    def changing(self, *, must_save: bool = False) -> Iterator[Entries]:
        """Gives a copy to change. On a full disk it holds in this process, and is saved with the next."""
        with self._threads, self._lock("private").acquire(_LOCK_PATIENCE, poll_interval=0.002):
            before = self.read()
            fields = msgspec.structs.asdict(before)
            after = Entries(**{name: copy.copy(value) for name, value in fields.items()})
            yield after
            if after == before and not self._is_unsaved:
                return
            try:
                write_atomically(self._file, json.dumps(msgspec.to_builtins(after)).encode())
                self._stamp, self._is_unsaved = self._stamp_now(), False
            except OSError as error:
                if must_save:
                    raise ZenithError(f"Not saved: {self._file}: {error.strerror}.") from error
                log.warning("%s was not saved: %s", self._file, error)
                self._is_unsaved = True
            self._entries = after

    def claim_watch(self) -> "BaseFileLock":
        """A host holds this while it tells the ledger of every change."""
        lock = self._lock("private-watch")
        lock.acquire(_LOCK_PATIENCE)
        return lock

    def is_watched(self) -> bool:
        try:
            with self._lock("private-watch").acquire(0):
                return False
        except TimeoutError:
            return True

    def _lock(self, name: str) -> "BaseFileLock":
        from filelock import FileLock  # slow to import

        return FileLock(self._file.with_name(f"{name}.lock"), thread_local=False)

    def _load(self) -> Entries:
        """Through the standard library, since a file's name need not be valid Unicode."""
        try:
            stored = json.loads(self._file.read_bytes())
            if msgspec.convert(stored, Record).format > Entries().format:
                raise ZenithError(f"{self._file} was written by a newer zenith-tui. Upgrade it.")
            return msgspec.convert(stored, Entries)
        except FileNotFoundError:
            return Entries()
        except (ValueError, msgspec.ValidationError) as error:
            raise ZenithError(
                f"{self._file} is damaged ({error}). Remove it to go on; notes that were moved out of "
                "private folders then become public."
            ) from error

    def _stamp_now(self) -> int | None:
        try:
            return stamp_of(os.stat(self._file))
        except FileNotFoundError:
            return None


def size_of(found: os.stat_result) -> int:
    return FOLDER if stat.S_ISDIR(found.st_mode) else found.st_size


def digest_of(place: str, size: int) -> str:
    """Of its size and its start, so that a folder of films is quick to take in."""
    with open(place, "rb") as file:
        return digest_of_bytes(file.read(_DIGESTED_BYTES), size)


def digest_of_bytes(data: bytes, size: int) -> str:
    return hashlib.sha256(b"%d " % size + data[:_DIGESTED_BYTES]).hexdigest()[:32]
