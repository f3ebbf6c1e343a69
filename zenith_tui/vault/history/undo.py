"""Working out how to take entries back while keeping everything that was done since."""

import contextlib
from collections.abc import Sequence

from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.changeset import Change, Changeset
from zenith_tui.vault.edits.folder_moves import move_files
from zenith_tui.vault.edits.headings import follow_headings
from zenith_tui.vault.edits.private_links import restore_links
from zenith_tui.vault.edits.relink import Relinker
from zenith_tui.vault.edits.renames import RENAMERS
from zenith_tui.vault.history.log import Log
from zenith_tui.vault.merge import merge
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.vault.text import decode


def plan_undo(changeset: Changeset, log: Log, privacy: PrivacyPolicy, numbers: Sequence[int]) -> None:
    for number in sorted(numbers, reverse=True):
        if log.entry(number).undone:
            raise ZenithError(f"Change {number} is already undone. To bring it back, undo its undo.")
        _Undoing(changeset, log, number).run(privacy)
    if not (changeset.changes or _changes_folders(changeset)):
        raise ZenithError("There is nothing to undo: the notes no longer hold that change.")


def plan_repair(changeset: Changeset, log: Log, numbers: Sequence[int]) -> int:
    """Rewrite the links that moves by another program left behind. Gives how many."""
    moves = {}
    for number in numbers:
        if log.entry(number).kind != "move":
            raise ZenithError(f"Change {number} is not a move, so it has no links to repair.")
        old, new = log.entry(number).paths[:2]
        present = log.present_path(new, min(log.changes(number)))
        if present and changeset.exists(present) and not changeset.exists(old):
            moves[old] = present
    return sum(note.links for note in Relinker(changeset, moves).repair(follows_move=False)) if moves else 0


def _changes_folders(changeset: Changeset) -> bool:
    return any(wanted != (changeset.root / folder).is_dir() for folder, wanted in changeset.folders.items())


class _Undoing:
    def __init__(self, changeset: Changeset, log: Log, number: int) -> None:
        self._changeset, self._log, self._number = changeset, log, number
        self._restored: dict[str, tuple[bytes, bytes]] = {}
        """Notes whose links were rewritten for a move, and that nobody has touched since."""
        self._moves: dict[str, str] = {}
        """Where each file came from, in a run of moves whose links are repaired together."""
        self._unedited: set[str] = set()
        self._job = log.job(number)

    def run(self, privacy: PrivacyPolicy) -> None:
        changeset, job = self._changeset, self._job
        changeset.remove_if_empty(job.made_folders)
        for folder in job.emptied_folders:
            changeset.make_folder(folder)
        for step, change in reversed(self._log.changes(self._number).items()):
            if not change.is_move:
                self._follow_moves()
            if change.new is None:
                self._recreate(change.path, change.before)
            elif disk.in_trash(change.new):
                self._take_from_trash(change.path, change.new, change.before)
            else:
                path = self._log.present_path(change.new, step, changeset)
                self._take_back(change, path if path and changeset.exists(path) else None)
            comes_or_goes = change.old != change.new and not change.is_move
            if comes_or_goes and (links := job.redirected.pop(change.path, None)):
                restore_links(changeset, change.path, links)
        for old, new in reversed(job.moved_folders):
            moves = move_files(changeset, new, old, privacy.hides, privacy.hides)
            self._moves |= {target: source for source, target in moves.items()}
            changeset.job.moved_folders.append((new, old))
        self._follow_moves()
        self._rename_back(privacy)

    def _rename_back(self, privacy: PrivacyPolicy) -> None:
        """In the private notes, which no step names. Each must stay private."""
        changeset = self._changeset
        for kind, old, new in reversed(self._job.renamed):
            for path in changeset.catalog.having(kind, new):
                with contextlib.suppress(ZenithError):  # unreadable, or it has both names by now
                    if (data := changeset.read(path)) and privacy.hides(path, data):
                        note = decode(data)
                        after = note.encode(RENAMERS[kind](path, note.text, new, old))
                        if privacy.hides(path, after):
                            changeset.write(path, data, after)
            changeset.job.renamed.append((kind, new, old))

    def _take_back(self, change: Change, path: str | None) -> None:
        """`path` is where the note is now, if it is anywhere."""
        if change.old == change.new:
            self._unedit(change, path)
        elif change.old and change.is_move:
            if not path:
                raise self._gone(change)
            self._move_back(change.old, path)
        elif path and change.old:  # it was taken from the trash
            self._changeset.trash(path, unread=change.before is None)
        elif path and (current := self._changeset.read(path)) is not None:
            if current != change.after:
                raise self._conflict(f"{path} has been edited since it was created")
            self._changeset.remove(path, current)

    def _recreate(self, path: str, data: bytes | None) -> None:
        if data is None:
            raise self._conflict(f"{path} is no longer in the trash")
        if self._changeset.read(path) != data:
            self._require_free(path)
            self._changeset.write(path, None, data)

    def _move_back(self, old: str, new: str) -> None:
        if new == old:
            return
        if disk.fold(old) != disk.fold(new):
            self._require_free(old)
        self._changeset.rename(new, old)
        self._moves[old] = self._moves.pop(new, new)

    def _follow_moves(self) -> None:
        if not self._moves:
            return
        moves = {source: target for target, source in self._moves.items()}
        restored = {moves.get(path, path): versions for path, versions in self._restored.items()}
        self._moves, self._restored = {}, {}
        for path, (current, earlier) in restored.items():
            self._changeset.write(path, current, earlier, follows_move=True)
        # The others have been edited since, or link to it only now, or are private.
        Relinker(self._changeset, moves).repair(leave=restored)

    def _take_from_trash(self, old: str, new: str, data: bytes | None) -> None:
        if self._changeset.exists(new) and (data is None or data == self._changeset.read(new)):
            self._require_free(old)
            self._changeset.rename(new, old, unread=data is None)
        else:
            self._recreate(old, data)

    def _unedit(self, change: Change, present: str | None) -> None:
        before, after, path = change.before, change.after, present or change.path
        current = self._changeset.read(path) if present else None
        if before is None:
            raise ZenithError(f"Change {self._number} cannot be undone: history has no earlier {path}.")
        if after is None:
            # The note turned private, so nothing can be merged. What it holds now goes to the trash.
            if current is not None:
                self._changeset.trash(path, unread=True)
            self._require_free(path)
            self._changeset.write(path, None, before)
        elif change.follows_move:
            if current == after:
                self._restored[path] = after, before
        elif current is None:
            raise self._gone(change)
        else:
            self._rewrite(change.path, path, current, (after, before))

    def _rewrite(self, then: str, path: str, current: bytes, versions: tuple[bytes, bytes]) -> None:
        after, earlier = versions
        if current != after:
            note = decode(current)
            merged = merge(decode(after).text, decode(earlier).text, note.text)
            if merged is None:
                raise self._conflict(f"the same words of {path} have been changed again")
            earlier = note.encode(merged)
        self._changeset.write(path, current, earlier, public=versions)
        if current == after:
            self._unedited.add(path)
        if then in self._job.renamed_headings:  # for the links that are newer, or private
            follow_headings(self._changeset, path, decode(current).text, leave=self._unedited)

    def _gone(self, change: Change) -> ZenithError:
        return self._conflict(f"the note that was {change.path} then is no longer there")

    def _require_free(self, path: str) -> None:
        if self._changeset.exists(path):
            raise self._conflict(f"there is another file at {path} now")

    def _conflict(self, reason: str) -> ZenithError:
        return ZenithError(
            f"Change {self._number} conflicts with a later one, so nothing was undone: {reason}. Undo the "
            f"later change first, or copy the old text from `zenith-tui history {self._number}`."
        )
