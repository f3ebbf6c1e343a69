"""Changes that are worked out but not yet made: the vault as it would be, and the steps that lead there."""

import itertools
import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.catalog import Catalog, IndexedFacts
from zenith_tui.vault.kinds import is_note
from zenith_tui.vault.text import decode

MOST_BYTES = 1_000_000_000
"""Of the versions that one changeset holds, in memory and in its journal."""


class Change(Struct, frozen=True):
    """One step: a file is created (no `old`), removed (no `new`), rewritten (both alike) or renamed.

    Contents are None where they are not known or may not be kept: an attachment's, a private note's.
    """

    old: str | None
    new: str | None
    before: bytes | None = None
    after: bytes | None = None
    follows_move: bool = False
    """It only repairs links, for a rename among the same changes."""
    public: "tuple[bytes, bytes] | None" = None
    """What history keeps of a change to a private note: versions that it already holds."""
    is_folder: bool = False
    """A private folder is renamed as a whole, since privacy follows the folder itself."""

    @property
    def path(self) -> str:
        return self.new if self.new and not disk.in_trash(self.new) else self.old or ""

    @property
    def is_rename(self) -> bool:
        return bool(self.old and self.new and self.old != self.new)

    @property
    def is_move(self) -> bool:
        """A rename within the vault proper, which links must follow."""
        return self.is_rename and not any(disk.in_trash(path or "") for path in (self.old, self.new))


def paths_in(changes: Iterable[Change]) -> list[str]:
    """Each once, and none in the trash."""
    named = (path for change in changes for path in (change.old, change.new) if path)
    return list(dict.fromkeys(itertools.filterfalse(disk.in_trash, named)))


def net_changes(changes: Iterable[Change]) -> list[Change]:
    """One for each file, however many steps it goes through."""
    net: list[Change] = []
    place_of: dict[str | None, int] = {}
    for change in changes:
        if change.old and (place := place_of.pop(change.old, None)) is not None:
            net[place] = Change(net[place].old, change.new, net[place].before, change.after)
        else:
            place = len(net)
            net.append(change)
        place_of[change.new] = place
    return [change for change in net if (change.old, change.before) != (change.new, change.after)]


class RedirectedLink(Struct):
    """One in a private note, which a merge rewrote."""

    key: str
    """A digest of where it is."""
    leads_to: str
    target: str
    """With `subpath`, what it said before. Both name only what is public."""
    subpath: str


class JobSummary(Struct, omit_defaults=True):
    """What history keeps of a changeset besides its steps."""

    title: str = ""
    made_folders: list[str] = []
    emptied_folders: list[str] = []
    """Each is removed if nothing is left in it."""
    moved_folders: list[tuple[str, str]] = []
    """Those that the user moved, with private files that no step in history names."""
    renamed_headings: list[str] = []
    """The notes in which a heading changed, and took its links along."""
    renamed: list[tuple[Literal["tag", "property"], str, str]] = []
    """What the user renamed in private notes too, to a name that no note had."""
    redirected: dict[str, list[RedirectedLink]] = {}
    """By the note that was merged into another."""


class Changeset:
    def __init__(
        self,
        root: Path,
        index: IndexedFacts | None = None,
        exposes: Callable[[str, bytes, bytes], bool] = lambda *_: False,
    ) -> None:
        """`exposes` says whether a note is private with the first contents, and public with the second."""
        self.root, self.exposes = root, exposes
        self.changes: list[Change] = []
        self.job = JobSummary()
        self.folders: dict[str, bool] = {}
        """True for one that is to be there even if empty, False for one that is to go if empty."""
        self.catalog = Catalog(root, self.text, index)
        self._files: dict[str, bytes | Path | None] = {}
        """What differs from the disk: new contents, a file that is elsewhere so far, or nothing."""
        self._bytes = 0
        self._origins: dict[str, str | None] = {}
        self._below: dict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}
        self._relocations: dict[str | None, list[int]] = defaultdict(list)

    @property
    def is_empty(self) -> bool:
        return not self.changes and not self.folders

    def locate(self, given: str) -> str:
        """`disk.locate`, which also knows how the names that are only planned are spelled."""
        path = disk.locate(self.root, given)
        for part in disk.lineage(path) if self._spellings and not self.exists(path) else ():
            spelled = self._spellings.get(disk.fold(part))
            if spelled and (self.exists(spelled) or self.is_folder(spelled)):
                return spelled + path[len(part) :]
        return path

    def read(self, path: str, most: int = disk.MOST_TEXT_BYTES) -> bytes | None:
        if path not in self._files:
            return disk.read_bytes(self.root, path, most)
        held = self._files[path]
        return disk.read_bytes(self.root, str(held), most) if isinstance(held, Path) else held

    def text(self, path: str) -> str:
        """Empty if no file is there."""
        return decode(self.read(path) or b"").text

    def exists(self, path: str) -> bool:
        return self._files[path] is not None if path in self._files else os.path.lexists(self.root / path)

    def is_file(self, path: str) -> bool:
        if path in self._files:
            return self._files[path] is not None
        return os.path.isfile(os.path.join(self.root, path))

    def is_folder(self, path: str) -> bool:
        if self.folders.get(path) is False:
            return any(self.walk(path))
        return path in self.folders or bool(self._below.get(path)) or (self.root / path).is_dir()

    def planned(self, path: str) -> bytes | None:
        """The contents of a file that has been written here."""
        held = self._files.get(path)
        return held if isinstance(held, bytes) else None

    def origin(self, path: str) -> str | None:
        """Where on disk the file is so far. None if it is new."""
        return self._origins.get(path, path)

    def identity(self, path: str) -> disk.FileId | None:
        return disk.identity(self.root, origin) if (origin := self.origin(path)) else None

    def walk(self, folder: str) -> Iterator[str]:
        yield from sorted(self._below.get(folder, ()))
        yield from (path for path in disk.walk(self.root, folder) if path not in self._files)

    def subfolders(self, folder: str) -> list[str]:
        planned = (each for each in (*self.folders, *self._below) if posixpath.dirname(each) == folder)
        return sorted(filter(self.is_folder, {*disk.children(self.root, folder)[1], *planned}))

    def next_relocation(self, paths: Iterable[str | None], after: int) -> int | None:
        """The first later step that makes, moves or removes a file at one of these paths."""
        steps = (step for path in paths if path for step in self._relocations.get(path, ()))
        return min((step for step in steps if step > after), default=None)

    def write(
        self,
        path: str,
        before: bytes | None,
        after: bytes,
        *,
        follows_move: bool = False,
        public: tuple[bytes, bytes] | None = None,
    ) -> None:
        """`before` is what `after` was worked out from. The commit insists that it is still there."""
        if after != before:
            old = None if before is None else path
            self._add(Change(old, path, before, after, follows_move, public))
            self._hold(path, after, self.origin(path) if old else None)

    def remove(self, path: str, before: bytes) -> None:
        self._add(Change(path, None, before))
        self._hold(path, None, None)

    def rename(self, old: str, new: str, *, unread: bool = False) -> None:
        data = self.read(old) if is_note(old) and not unread else None
        self._add(Change(old, new, data, data))
        self._carry(old, new)

    def rename_folder(self, old: str, new: str) -> dict[str, str]:
        """In one step. Gives the new path of each file."""
        moves = {path: new + path[len(old) :] for path in self.walk(old)}
        self._add(Change(old, new, is_folder=True))
        for move in moves.items():
            self._carry(*move)
        return moves

    def make_folder(self, folder: str) -> None:
        for each in disk.lineage(folder):
            self.folders[each] = True
            self._spellings[disk.fold(each)] = each

    def remove_if_empty(self, folders: Iterable[str]) -> None:
        self.folders |= dict.fromkeys(folders, False)

    def settle_folders(self) -> list[str]:
        """Note in the job which folders come and go. Gives those to remove at the end, if they are empty."""
        wanted = {folder for folder, is_wanted in self.folders.items() if is_wanted}
        arrivals = (change.new for change in self.changes if change.new and change.new != change.old)
        needed = wanted.union(*map(disk.folders_above, arrivals))
        made = sorted(folder for folder in needed if not (self.root / folder).exists())
        emptied = sorted(folder for folder in self.folders.keys() - wanted if (self.root / folder).is_dir())
        self.job.made_folders, self.job.emptied_folders = made, emptied
        return sorted({*emptied, *made} - wanted)

    def trash(self, path: str, *, unread: bool = False) -> None:
        """Folders are kept in the trash, so that what was in a private one stays private."""
        stem, suffix = posixpath.splitext(f"{disk.TRASH}/{path}")
        names = (f"{stem} {number}{suffix}" if number else stem + suffix for number in itertools.count())
        free = next(name for name in names if not self.exists(name))
        if Path(os.path.realpath(self.root / free)) != self.root / free:
            raise ZenithError(f"Nothing was deleted: {disk.TRASH} holds a symlink, or is one. Remove it.")
        self.rename(path, free, unread=unread)

    def _add(self, change: Change) -> None:
        self._bytes += len(change.before or b"") + len(change.after or b"")
        if self._bytes > MOST_BYTES:
            raise ZenithError(
                "Nothing was written: one change rewrites at most 500 MB of text. Split the job."
            )
        if change.old != change.new:
            for path in (change.old, change.new):
                self._relocations[path].append(len(self.changes))
        self.changes.append(change)

    def _carry(self, old: str, new: str) -> None:
        held, origin = self._files.get(old, Path(old)), self.origin(old)
        self._hold(old, None, None)
        self._hold(new, held, origin)

    def _hold(self, path: str, held: bytes | Path | None, origin: str | None) -> None:
        self._files[path], self._origins[path] = held, origin
        self.catalog.follow(path, exists=held is not None)
        for folder in disk.folders_above(path):
            (self._below[folder].discard if held is None else self._below[folder].add)(path)
        if held is not None and origin != path:
            self._spellings.update((disk.fold(each), each) for each in disk.lineage(path))
