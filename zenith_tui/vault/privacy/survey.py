"""Bringing the ledger up to date with the disk."""

import contextlib
import os
import posixpath
import stat
import time
from collections import Counter
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from zenith_tui.vault import disk
from zenith_tui.vault.disk import lineage
from zenith_tui.vault.privacy.files import entries_below, status
from zenith_tui.vault.privacy.ledger import FOLDER, Entries, Identity, TrackedFile, digest_of, size_of
from zenith_tui.vault.privacy.listed_folders import ListedFolders
from zenith_tui.vault.privacy.signs import MOVE_NS, Signs

MOST_FORMER = 50_000
MOST_VERSIONS = 20
_RECENT_VERSIONS = 3
_LASTING_NS = 600 * 10**9
"""A version that stood this long may be in a backup. Those between autosaves are soon dropped."""

OnDisk = dict[str, os.stat_result]


class Survey:
    def __init__(self, root: str, entries: Entries, listed: ListedFolders, *, is_watched: bool) -> None:
        self._root, self._entries, self._listed, self._is_watched = root, entries, listed, is_watched
        self._now = time.time_ns()

    def of_private(self, paths: Iterable[str]) -> bool:
        """Look again at these private paths. False if that shows a need to survey the whole vault."""
        on_disk = {path: status(self._root + path) for path in paths}
        for path, found in on_disk.items():
            if not (known := self._entries.current.get(path)):
                continue
            if not found or (
                known.size == FOLDER and known.identity != Identity.of(self._root + path, found)
            ):
                return False
        for path, found in on_disk.items():
            if found and (stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode)):
                self._note_if_placed(path, found)
        self._forget_oldest()
        return True

    def of_moves(self, origins: dict[str, str]) -> None:
        """Note that these files came from those paths in listed folders."""
        for path, origin in origins.items():
            if (entry := self._listed.entry_for(origin)) is not None and (found := status(self._root + path)):
                self._note(path, found, origin, entry)

    def of_vault(self) -> None:
        entries, unlisted = self._entries, list[str]()
        on_disk: OnDisk = {}
        for path, entry in entries_below(self._root, "", unlisted):
            try:
                on_disk[path] = os.lstat(entry.path)  # on Windows, an entry's own `stat` has no inode
            except FileNotFoundError:
                continue
            except OSError:
                unlisted.append(path)
        if "" in unlisted:
            raise PermissionError("The vault's folder cannot be listed")
        self._follow_respelled_entries(on_disk)
        before = self._signs()
        for each in before.current.values():
            if each.path not in on_disk and not set(lineage(each.path)) & set(unlisted):
                self._retire(each, is_lost=True)
        others = {path: found for path, found in on_disk.items() if not self._note_if_placed(path, found)}
        others = self._adopt(others, self._signs().same_file)
        known_entries = {each.entry for each in (*before.current.values(), *before.former)}
        others = self._adopt_by_contents(others, known_entries)
        self._adopt_copied_folders(self._adopt_by_name(others))
        self._settle_vanished(before)
        self._forget_oldest()
        entries.surveyed = self._now

    def _signs(self) -> Signs:
        return Signs(self._root, self._entries, self._listed)

    def _follow_respelled_entries(self, on_disk: OnDisk) -> None:
        """When the setting follows a folder to its new name, what left the folder earlier stays private."""
        entries = self._entries
        unlisted = {
            each.identity: each.entry
            for each in (*entries.former, *entries.current.values())
            if each.size == FOLDER and each.entry not in self._listed.paths
        }
        renamed = {
            unlisted[identity]: entry
            for path, found in (on_disk.items() if unlisted else ())
            if size_of(found) == FOLDER and (entry := self._listed.entry_for(path)) is not None
            if (identity := Identity.of(self._root + path, found)) in unlisted
        }

        def moved(each: TrackedFile) -> TrackedFile:
            return replace(each, entry=renamed[each.entry]) if each.entry in renamed else each

        entries.current = {path: moved(each) for path, each in entries.current.items()}
        entries.former = list(map(moved, entries.former))

    def _note_if_placed(self, path: str, found: os.stat_result) -> bool:
        """If it is private by its path alone: listed, known, or in a folder that is."""
        if (entry := self._listed.entry_for(path)) is not None:
            self._note(path, found, path, entry)
            return True
        for above in lineage(path):
            if (known := self._entries.current.get(above)) and known.entry in self._listed.paths:
                self._note(path, found, known.origin + path.removeprefix(above), known.entry)
                return True
        return False

    def _note(self, path: str, found: os.stat_result, origin: str, entry: str) -> None:
        known, size = self._entries.current.get(path), size_of(found)
        changed = found.st_ctime_ns
        stamp = found.st_ino, size, changed, origin, entry
        if known and stamp == (known.identity.inode, known.size, known.changed, known.origin, known.entry):
            return
        digest = ""
        try:
            if stat.S_ISREG(found.st_mode):
                digest = digest_of(self._root + path, size)
        except OSError:
            changed = 0  # so it is read again next time
        identity = Identity.of(self._root + path, found)
        since = known.since if known and known.digest == digest else found.st_ctime_ns
        if known and (known.identity, known.digest) != (identity, digest):
            self._retire(known, is_lost=False)
        self._entries.current[path] = TrackedFile(
            path, origin, entry, identity, size, digest, changed, since, self._now
        )
        if (copy := self._entries.public_copies.get(digest)) and copy[1] == identity:
            del self._entries.public_copies[digest]

    def _retire(self, each: TrackedFile, *, is_lost: bool) -> None:
        seen = max(each.seen, self._entries.surveyed, self._now - MOVE_NS if self._is_watched else 0)
        self._entries.former.append(replace(each, seen=seen, gone=self._now, is_lost=is_lost))
        del self._entries.current[each.path]

    def _adopt_by_contents(self, others: OnDisk, known_entries: set[str]) -> OnDisk:
        """A file that had the contents first is no copy. At a folder's first survey, none is."""
        signs, earlier = self._signs(), self._entries.public_copies
        sources = {}
        for path, found in others.items():
            with contextlib.suppress(OSError):  # its own verdict fails in the same way
                if source := signs.same_contents(path, found):
                    sources[path] = source
        copies = self._entries.public_copies = {}
        for path, source in sources.items():
            identity = Identity.of(self._root + path, others[path])
            was_public = not {path, identity}.isdisjoint(earlier.get(source.digest, ()))
            is_older = others[path].st_ctime_ns <= source.since or source.entry not in known_entries
            if was_public or (is_older and not disk.is_off_limits(path)):
                copies[source.digest] = path, identity
        copied = {path: source for path, source in sources.items() if source.digest not in copies}
        return self._adopt(others, lambda path, _: copied.get(path))

    def _adopt_by_name(self, others: OnDisk) -> OnDisk:
        self._mark_found()
        others = self._adopt(others, self._signs().same_name)
        self._mark_found()
        return others

    def _adopt_copied_folders(self, others: OnDisk) -> None:
        """A folder that holds most files of a lost one, and little else, is a copy of it."""
        signs = self._signs()
        present = {each.identity for each in signs.current.values()}
        files = [each for each in (*signs.former, *signs.current.values()) if each.size != FOLDER]
        last_seen = {each.path: each.seen for each in sorted(files, key=lambda each: each.seen)}
        restored_in_place = {
            (above, each.gone)
            for each in files
            if each.gone and last_seen[each.path] >= each.gone
            for above in lineage(each.path)
        }
        lost = {
            each.origin: each
            for each in signs.former
            if each.size == FOLDER
            and each.identity not in present
            and (each.path, each.gone) not in restored_in_place
        }
        if not lost:
            return
        origins = {each.origin for each in files}
        held = Counter(above for origin in origins for above in lineage(origin))
        sources, votes = {}, Counter[str]()
        for each in signs.moved.values():
            for here, there in zip(lineage(each.path), lineage(each.origin), strict=False):
                if each.size != FOLDER and there in lost and here in others:
                    sources[here] = lost[there]
                    votes[here] += 1
                if posixpath.basename(here) != posixpath.basename(there):
                    break
        strangers = Counter(
            above for path in others if size_of(others[path]) != FOLDER for above in lineage(path)
        )
        copies = {
            path: source
            for path, source in sources.items()
            if votes[path] > strangers[path] and 2 * votes[path] > held[source.origin] and path != disk.TRASH
        }
        self._adopt(others, lambda path, _: copies.get(path))

    def _adopt(
        self, others: OnDisk, source_of: Callable[[str, os.stat_result], TrackedFile | None]
    ) -> OnDisk:
        """Gives those that are still not known to be private."""
        left, has_folder = {}, False
        for path, found in others.items():
            if has_folder and self._note_if_placed(path, found):
                continue
            if source := source_of(path, found):
                self._note(path, found, source.origin, source.entry)
                has_folder |= source.size == FOLDER
            else:
                left[path] = found
        return left

    def _mark_found(self) -> None:
        """An editor's backup, such as `Note.md~`, is not where the note went."""

        def marks(each: TrackedFile) -> set[object]:
            suffix = "" if each.size == FOLDER else posixpath.splitext(each.path)[1]
            return {(each.identity, suffix), (each.digest or each.identity, suffix)}

        present = {mark for each in self._entries.current.values() for mark in marks(each)}
        self._entries.former = [
            replace(each, is_lost=False) if each.is_lost and marks(each) & present else each
            for each in self._entries.former
        ]

    def _settle_vanished(self, before: Signs) -> None:
        """A listed folder has vanished unless it is found again, or some of its files are back in place."""
        entries = self._entries
        present = {each.identity for each in entries.current.values()}
        unwatched = () if self._is_watched else before.current.values()
        tops = [replace(each, gone=self._now) for each in unwatched if self._is_top(each)]

        def has_vanished(top: TrackedFile) -> bool:
            if top.identity in present:
                return False
            held = [
                each.path
                for each in entries.former
                if each.size != FOLDER and each.gone == top.gone and top.path in lineage(each.path)
            ]
            return not any(path in entries.current for path in held or [top.path])

        entries.vanished = list(filter(has_vanished, [*entries.vanished, *tops]))

    def _is_top(self, each: TrackedFile) -> bool:
        is_listed = disk.fold(each.origin) in map(disk.fold, self._listed.paths.get(each.entry, ()))
        return each.size == FOLDER and is_listed and not disk.is_off_limits(each.path)

    def _forget_oldest(self) -> None:
        kept, versions = [], Counter[str]()
        for each in reversed(self._entries.former[-MOST_FORMER:]):
            most = MOST_VERSIONS if each.gone - each.since > _LASTING_NS else _RECENT_VERSIONS
            if each.is_lost or versions[each.path] < most:
                versions[each.path] += 1
                kept.append(each)
        self._entries.former = kept[::-1]
