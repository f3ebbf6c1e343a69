"""What is private because it was in a listed folder. See `signs` for how it is recognised."""

import contextlib
import os
import posixpath
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.disk import lineage
from zenith_tui.vault.privacy.files import entries_below, is_walked, status
from zenith_tui.vault.privacy.ledger import FOLDER, Ledger, TrackedFile, digest_of_bytes
from zenith_tui.vault.privacy.listed_folders import ListedFolders, inner_vault_of
from zenith_tui.vault.privacy.signs import Signs
from zenith_tui.vault.privacy.survey import Survey

_REST_FACTOR = 20
"""Unasked, the private folders are looked at again only after this many times as long as that takes."""


class MoveTracker:
    def __init__(self, root: Path, ledger: Ledger, listed: ListedFolders) -> None:
        self._vault, self._root = root, os.path.join(root, "")
        self._ledger, self._listed = ledger, listed
        self._cached: tuple[object, Signs] | None = None
        self._next_look = 0.0

    def holds(self, path: str) -> bool:
        if not self._listed.paths or not (signs := self._signs()):
            return False
        if not signs.current.keys().isdisjoint(lineage(path)):
            return True
        if not any(map(signs.suggest, lineage(path))):
            return False
        self.survey()
        # The signs remain if the survey could not get there.
        return self._is_known(path) or any(map(self._signs().suggest, lineage(path)))

    def may_be(self, path: str) -> bool:
        """Whether it might itself have left a listed folder. Unlike `holds`, it passes over those above."""
        if not self._listed.paths or not (signs := self._signs()):
            return False
        return path in signs.current or signs.suggest(path)

    def holds_contents(self, data: bytes) -> bool:
        """For bytes that were just read, from a file that may have been replaced since."""
        signs = self._signs()
        if len(data) not in signs.sizes:
            return False
        digest = digest_of_bytes(data, len(data))
        return digest in signs.by_digest and not signs.has_public_copy(digest)

    def moved(self) -> dict[str, TrackedFile]:
        """Each file and folder that is private though no listed folder holds it."""
        return self._signs().moved

    def has_met(self, entry: str) -> bool:
        """Whether this entry of `private_folders` hides anything, where it points or elsewhere."""
        is_there = any(status(self._root + path) for path in self._listed.paths[entry])
        return is_there or any(each.entry == entry for each in self._signs().current.values())

    def inner_vaults(self) -> set[str]:
        """Those whose private folders the ledger has met."""
        entries = self._ledger.read()
        return {inner_vault_of(each.entry) for each in (*entries.current.values(), *entries.former)} - {""}

    def vanished(self) -> list[TrackedFile]:
        return [each for each in self._ledger.read().vanished if each.entry in self._listed.paths]

    def keep_up(self) -> None:
        """For a process that no watcher tells of changes."""
        if self._listed.paths and (began := time.monotonic()) >= self._next_look:
            self.look_again()
            self._next_look = time.monotonic() + (time.monotonic() - began) * _REST_FACTOR

    def look_again(self) -> None:
        """At all that is known to be private, which is quicker than a survey of the vault."""
        known = self._signs().current
        tops = {path for paths in self._listed.paths.values() for path in paths}
        found = set(known)
        for top in {
            *map(self._spelled, tops),
            *(path for path, each in self.moved().items() if each.size == FOLDER),
        }:
            if is_walked(self._root, top) and status(self._root + top):
                found |= {top, *(path for path, _ in entries_below(self._root, top, []))}
        self._look_at(sorted(found - {""}))

    def notice(self, changed: Iterable[str]) -> None:
        if not self._listed.paths:
            return
        named = {above for path in changed for above in lineage(path)}
        placed = sorted(filter(self._is_placed, named))
        self._adopt_unseen(placed, named.difference(placed))
        self._look_at(placed)
        for path in named:
            with contextlib.suppress(OSError):  # its own verdict fails in the same way
                self.holds(path)

    def survey(self) -> None:
        if self._listed.paths:
            with self._surveying() as survey:
                survey.of_vault()

    def sign_off(self) -> None:
        """Look a last time, and note that all was in its place until now."""
        if self._listed.paths:
            began = time.time_ns()
            self.look_again()
            with self._ledger.changing() as entries:
                entries.surveyed = began

    def release(self, path: str) -> None:
        """Forget a moved file or folder, and all that would give it away again."""
        moved = self.moved()
        released = [each for each in moved.values() if path in lineage(each.path)]
        identities, origins = {each.identity for each in released}, {each.origin for each in released}
        with self._ledger.changing(must_save=True) as entries:
            for each in released:
                entries.current.pop(each.path, None)
                if each.size != FOLDER:
                    entries.public_copies[each.digest] = each.path, each.identity
            entries.former = [
                each
                for each in entries.former
                if each.identity not in identities and not (each.is_lost and each.origin in origins)
            ]

    def accept_vanished(self) -> None:
        with self._ledger.changing(must_save=True) as entries:
            entries.vanished = []

    def _signs(self) -> Signs:
        entries, listed, cached = self._ledger.read(), self._listed.paths, self._cached
        if not cached or cached[0] is not listed or cached[1].entries is not entries:
            cached = self._cached = listed, Signs(self._root, entries, self._listed)
        return cached[1]

    def _is_known(self, path: str) -> bool:
        return not self._signs().current.keys().isdisjoint(lineage(path))

    def _is_placed(self, path: str) -> bool:
        return self._listed.entry_for(path) is not None or self._is_known(path)

    def _adopt_unseen(self, placed: list[str], others: set[str]) -> None:
        """A file that was made and moved out before anyone looked shows only as two paths of one name."""
        known, names = self._signs().current, {posixpath.basename(path): path for path in others}
        moves = {
            names[name]: path
            for path in placed
            if (name := posixpath.basename(path)) in names and path not in known
            if not status(self._root + path) and os.path.isfile(self._root + names[name])
        }
        if moves:
            with self._surveying() as survey:
                survey.of_moves(moves)

    def _spelled(self, path: str) -> str:
        try:
            return disk.locate(self._vault, path)
        except ZenithError:  # dotted, or a link that leads out
            return path

    def _look_at(self, paths: list[str]) -> None:
        signs = self._signs()
        changed = [path for path in paths if not self._is_unchanged(path, signs.current.get(path))]
        changed = [path for path in changed if path in signs.current or is_walked(self._root, path)]
        if not changed:
            return
        known_entries = {None, *(each.entry for each in signs.current.values())}
        with self._surveying() as survey:
            if not (
                known_entries.issuperset(map(self._listed.entry_for, changed)) and survey.of_private(changed)
            ):
                survey.of_vault()

    def _is_unchanged(self, path: str, known: TrackedFile | None) -> bool:
        try:
            found = status(self._root + path)
        except OSError:
            return True
        if not (known and found):
            return not (known or found)
        return (known.identity.inode, known.changed) == (found.st_ino, found.st_ctime_ns)

    @contextlib.contextmanager
    def _surveying(self) -> Iterator[Survey]:
        with self._ledger.changing() as entries:
            yield Survey(self._root, entries, self._listed, is_watched=self._ledger.is_watched())
