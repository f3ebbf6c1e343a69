"""Making a changeset's changes on disk: all of them or none, whatever fails and whenever we are killed.

1. A journal of the changes, with each note's old contents, is flushed to a file outside the vault.
2. Each change is made, unless its file is no longer as the changeset found it. A note is rewritten in
   place. A new one is written under a hidden name first, so that it appears whole.
3. The notes are flushed, and history's record of the changes is committed. From here on they stand.
4. The journal is removed.

Whoever next finds a journal takes back its changes, unless history has them. The caller holds the lock.

The disk shows whether a step was made only if no other step uses its paths: after a swap, it looks as it
did before. So the steps go in rounds, in which no path is used twice, and the size of a file beside the
journal says which round is under way.
"""

import contextlib
import os
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import msgspec

from zenith_tui.errors import ZenithError
from zenith_tui.storage import TEMPORARY_SUFFIX, Record
from zenith_tui.vault import bookmarks, disk, in_place
from zenith_tui.vault.changeset import Change, Changeset
from zenith_tui.vault.in_place import Overtaken
from zenith_tui.vault.overwrite import OverwriteProcess
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.windows_paths import is_link

_PAUSES_WHILE_OPEN = (0.01, 0.05, 0.2, 1.0) if sys.platform == "win32" else ()
"""Windows moves no file that is open, as it briefly is in the index, Obsidian or a virus scanner."""
_FLUSHES_AT_ONCE = 8
"""A disk flushes several files in about the time of one."""

Recording = Callable[[str], contextlib.AbstractContextManager[None]]
"""Given the key by which `recover` will ask. History has the changes once it ends without an error."""


class Shield(Protocol):
    def cover(self, file: Path) -> None:
        """Keep running agents from a file that is about to hold private text. It blocks."""


class _Journal(Record):
    key: str = ""
    changes: list[Change] = msgspec.field(default_factory=list)
    new_folders: list[str] = msgspec.field(default_factory=list)
    old_folders: list[str] = msgspec.field(default_factory=list)
    """Removed at the end, if they are empty."""
    rounds: list[int] = msgspec.field(default_factory=list)
    """The first step of each round after the first."""


class Committer:
    def __init__(self, root: Path, journal: Path, shield: Shield | None) -> None:
        self._root, self._journal, self._shield = root, journal, shield
        self._round = journal.with_suffix(".round")
        self._process = OverwriteProcess()

    @property
    def is_unfinished(self) -> bool:
        return self._journal.exists()

    def commit(self, changeset: Changeset, privacy: PrivacyPolicy, recording: Recording) -> None:
        journal, begun = _journal_of(changeset), 0
        rounds = {step: number for number, step in enumerate(journal.rounds, 1)}
        try:
            if rounds:
                self._enter_round(0)
            _write(self._journal, msgspec.msgpack.encode(journal), 0o600)
            with recording(journal.key):
                self._make_folders(journal.new_folders)
                for step, change in enumerate(journal.changes):
                    if step in rounds:
                        self._enter_round(rounds[step])
                    begun += 1
                    self._apply(change, self._staged(journal, step), self._shield_for(change, privacy))
                self._flush(journal.changes)
        except Exception as error:
            with contextlib.suppress(OSError):  # the journal stays then, and `recover` tries again
                # What overtook a step may look just like it, and is not ours to take back.
                self._take_back(journal, begun - 1 if isinstance(error, Overtaken) else begun)
            raise
        with contextlib.suppress(OSError):
            self._finish(journal.old_folders)

    def recover(self, is_recorded: Callable[[str], bool]) -> None:
        """Clear up after a commit that did not reach its end."""
        try:
            journal = msgspec.msgpack.decode(self._journal.read_bytes(), type=_Journal)
        except FileNotFoundError:
            return
        except msgspec.DecodeError:
            journal = _Journal()  # cut short while being written, before any note was touched
        if journal.format > _Journal().format:
            raise ZenithError(f"{self._journal} was written by a newer zenith-tui. Upgrade, then try again.")
        if is_recorded(journal.key):
            self._finish(journal.old_folders)
        else:
            reached = self._round.stat().st_size if journal.rounds and self._round.exists() else 0
            self._take_back(journal, [*journal.rounds, len(journal.changes)][reached])

    def close(self) -> None:
        self._process.close()

    def _make_folders(self, folders: list[str]) -> None:
        for folder in folders:
            if self._is_through_symlink(folder):
                raise Overtaken
            (self._root / folder).mkdir(exist_ok=True)

    def _enter_round(self, number: int) -> None:
        """A size takes no room, so this works on a full disk."""
        with open(self._round, "ab") as file:
            file.truncate(number)
            os.fsync(file.fileno())

    def _flush(self, changes: Iterable[Change]) -> None:
        rewritten: set[str | None] = set()
        for change in changes:
            if change.old == change.new or change.old in rewritten:
                rewritten.discard(change.old)
                rewritten.add(change.new)
        places = [self._root / path for path in rewritten if path]
        shares = [places[start::_FLUSHES_AT_ONCE] for start in range(min(len(places), _FLUSHES_AT_ONCE))]
        with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as pool:
            list((pool.map if len(shares) > 1 else map)(lambda some: list(map(in_place.flush, some)), shares))

    def _shield_for(self, change: Change, privacy: PrivacyPolicy) -> Shield | None:
        """A note that was private before keeps the mask that it has."""
        if not self._shield or change.after is None or not privacy.hides(change.path, change.after):
            return None
        return (
            None if change.before is not None and privacy.hides(change.path, change.before) else self._shield
        )

    def _apply(self, change: Change, staged: Path, shield: Shield | None) -> None:
        for pause in _PAUSES_WHILE_OPEN:
            with contextlib.suppress(PermissionError):
                return self._apply_now(change, staged, shield)
            time.sleep(pause)
        return self._apply_now(change, staged, shield)

    def _apply_now(self, change: Change, staged: Path, shield: Shield | None) -> None:
        if any(self._is_through_symlink(path) for path in {change.old, change.new} if path):
            raise Overtaken
        if change.old is None:
            _create(self._root / change.path, change.after or b"", staged, shield)
        elif change.new is None:
            if disk.read_if_able(self._root, change.old) != change.before:
                raise Overtaken
            (self._root / change.old).unlink()
        elif change.is_rename:
            self._rename(change.old, change.new, change.before, is_folder=change.is_folder)
        else:
            if shield:
                shield.cover(self._root / change.old)
            in_place.rewrite(
                self._root / change.old, change.before or b"", change.after or b"", self._process
            )

    def _rename(self, old: str, new: str, known: bytes | None, *, is_folder: bool) -> None:
        source, target = self._root / old, self._root / new
        if known is not None and not (disk.read_if_able(self._root, old) or b"").startswith(known):
            raise Overtaken
        only_case = disk.fold(old) == disk.fold(new)
        is_there = source.is_dir() if is_folder else source.is_file()
        if not is_there or (os.path.lexists(target) and not (only_case and target.samefile(source))):
            raise Overtaken
        os.replace(source, target)

    def _is_through_symlink(self, path: str) -> bool:
        """The plan followed symlinks, so one that is on the way now was put there since."""
        return any(is_link(f"{self._root}/{folder}") for folder in disk.folders_above(path))

    def _take_back(self, journal: _Journal, count: int) -> None:
        for number in range(len(journal.changes)):
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                self._staged(journal, number).unlink()
        rounds = {step: number for number, step in enumerate(journal.rounds)}
        for step in reversed(range(count)):
            if step + 1 in rounds:
                self._enter_round(rounds[step + 1])
            self._revert(journal.changes[step], self._staged(journal, step))
        self._finish(journal.new_folders)

    def _finish(self, unwanted_folders: list[str]) -> None:
        for folder in reversed(unwanted_folders):
            with contextlib.suppress(OSError):  # not empty
                if not self._is_through_symlink(folder) and not is_link(self._root / folder):
                    _remove_folder(self._root / folder)
        self._remove_journal()
        self._round.unlink(missing_ok=True)

    def _revert(self, change: Change, staged: Path) -> None:
        """Leaves alone a step that was never made, and a note that somebody has changed since."""
        if change.old != change.new:
            known = None if change.is_rename else change.after
            inverse = Change(change.new, change.old, known, change.before, is_folder=change.is_folder)
            with contextlib.suppress(Overtaken):
                self._apply(inverse, staged, None)
        elif not self._is_through_symlink(change.path):
            in_place.restore(
                self._root / change.path, change.before or b"", change.after or b"", self._process
            )
            in_place.flush(self._root / change.path)

    def _remove_journal(self) -> None:
        """For good: one that came back after a power cut would take back a write that was reported."""
        self._journal.unlink(missing_ok=True)
        if sys.platform != "win32":
            folder = os.open(self._journal.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def _staged(self, journal: _Journal, number: int) -> Path:
        folder = os.path.dirname(journal.changes[number].path)
        return self._root / folder / f".{journal.key}-{number}{TEMPORARY_SUFFIX}"


def _journal_of(changeset: Changeset) -> _Journal:
    changes, unwanted = changeset.changes + bookmarks.following_moves(changeset), changeset.settle_folders()
    return _Journal(
        key=uuid.uuid4().hex,
        changes=changes,
        new_folders=changeset.job.made_folders,
        old_folders=unwanted,
        rounds=_rounds(changes),
    )


def _rounds(changes: Sequence[Change]) -> list[int]:
    starts, used = [], set[str | None]()
    for step, change in enumerate(changes):
        paths = {change.old, change.new} - {None}
        if not used.isdisjoint(paths):
            starts.append(step)
            used.clear()
        used |= paths
    return starts


def _remove_folder(place: Path) -> None:
    if os.listdir(place) == [".DS_Store"]:  # Finder's record of a folder's window
        (place / ".DS_Store").unlink()
    place.rmdir()


def _create(place: Path, data: bytes, staged: Path, shield: Shield | None) -> None:
    try:
        # A private one has no permissions meanwhile: a file that was opened before its cover stays readable.
        _write(staged, data, 0 if shield else 0o666, shield)
        if shield:
            staged.chmod(0o600)
        else:
            # A link replaces no file. But it takes no mask along, and some disks have none.
            with contextlib.suppress(OSError):
                return os.link(staged, place)
        if os.path.lexists(place):
            raise Overtaken
        return os.replace(staged, place)
    finally:
        staged.unlink(missing_ok=True)


def _write(place: Path, data: bytes, mode: int, shield: Shield | None = None) -> None:
    with open(place, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        if shield:
            shield.cover(place)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
