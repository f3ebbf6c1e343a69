"""The entries of history: adding, finding and dropping them."""

import time
from collections.abc import Sequence
from typing import Any

from msgspec import json

from zenith_tui.config import Settings
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.changeset import Change, Changeset, JobSummary, paths_in
from zenith_tui.vault.diffs import common_ends
from zenith_tui.vault.history.database import Database, digest
from zenith_tui.vault.history.entries import OUTSIDE, USER, Attribution, HistoryEntry, Kind, TurnChanges

_TYPING_PAUSE = 60.0
_LONGEST_TYPING = 15 * 60.0
_MOST_BYTES_RETYPED = 80
"""A save that removes more than this, or half the note, is not typing: what it removed must be kept."""
_ROW_BYTES = 300
_TURN_GRACE = 2.0
"""The watcher reports an agent's last change a moment after the turn ends."""
_DAY = 24 * 60 * 60

_COLUMNS = "id, time, author, pane, kind, paths, undoes, job"


class _Trail:
    """One note's way through the changes that moved, removed, hid or made files."""

    def __init__(self, path: str) -> None:
        self.home = path
        """Its latest path outside the trash."""
        self.place: str | None = path
        self._last_version: bytes | None = None

    def follow(self, old: str | None, new: str | None, before: bytes | None, after: bytes | None) -> None:
        if old and old == self.place:
            self.place, self._last_version = new, before or self._last_version
            if new and not disk.in_trash(new):
                self.home = new
        elif old is None and new == self.home != self.place and after == self._last_version:
            self.place = new  # restored as it was
        elif new == self.place and old != new:
            self.place = None  # it had gone unseen, as a private note does


class Log:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self,
        attribution: Attribution,
        changes: Sequence[Change],
        job: JobSummary | None = None,
        *,
        alone: bool = False,
    ) -> int:
        """Unless `alone`, a save that carries on the same person's typing joins its entry."""
        typing = (
            not (alone or job)
            and attribution.author in (OUTSIDE, USER)
            and not attribution.kind
            and _is_typing(changes)
        )
        number = self._extend(attribution, changes[0]) if typing else None
        if number is None:
            number = self._insert(attribution, changes, job, typing)
        self._db.execute(
            """UPDATE entries SET bytes = (
                SELECT total(:row + ifnull(length(old.data), 0) + ifnull(length(new.data), 0)) FROM changes
                LEFT JOIN versions old ON old.digest = before LEFT JOIN versions new ON new.digest = after
                WHERE entry = :id
            ) WHERE id = :id""",
            {"id": number, "row": _ROW_BYTES},
        )
        return number

    def entries(
        self, *, pane: str | None = None, note: str | None = None, limit: int = -1
    ) -> list[HistoryEntry]:
        """Newest first. `pane` is a pane's id or an author's name; `note` is part of a path."""
        rows = self._db.execute(
            f"""SELECT {_COLUMNS} FROM entries WHERE :pane IS NULL OR CAST(pane AS TEXT) = :pane
            OR (:pane GLOB '*[^0-9]*' AND instr(lower(author), lower(:pane))) ORDER BY id DESC""",
            {"pane": pane},
        )
        wanted, undone = disk.fold(note or ""), self._undone()
        found: list[HistoryEntry] = []
        for row in rows:
            if len(found) == limit:
                break
            if not wanted or any(wanted in disk.fold(path) for path in json.decode(row[5])):
                found.append(_entry(row, undone))
        rows.close()
        return found

    def entry(self, number: int) -> HistoryEntry:
        found = self._where("id = ?", number) if 0 < number < 2**63 else []
        if not found:
            raise ZenithError(f"History has no change {number}. `zenith-tui history` lists those it has.")
        return found[0]

    def changes(self, number: int) -> dict[int, Change]:
        """By their steps, which number all changes in order."""
        query = (
            "SELECT rowid, old, new, before, after, follows_move FROM changes WHERE entry = ? ORDER BY rowid"
        )
        return {
            step: Change(old, new, self._db.contents(before), self._db.contents(after), bool(follows_move))
            for step, old, new, before, after, follows_move in self._db.execute(query, (number,)).fetchall()
        }

    def job(self, number: int) -> JobSummary:
        return _job(self._db.value("SELECT job FROM entries WHERE id = ?", number))

    def present_path(self, path: str, step: int, planned: Changeset | None = None) -> str | None:
        """Where the note that was at `path` after a step is now, or will be after the planned changes.

        None if it has been deleted: a file that has its name since is another note.
        """
        trail = _Trail(path)
        query = """SELECT rowid, old, new, before, after FROM changes WHERE +rowid > :step
            AND (old IN (:home, :place) OR new IN (:home, :place)) AND (old IS NOT new OR after IS NULL)
            ORDER BY +rowid LIMIT 1"""
        while row := self._db.execute(
            query, {"step": step, "home": trail.home, "place": trail.place}
        ).fetchone():
            step = row[0]
            trail.follow(*row[1:])
        followed = -1
        while planned and (found := planned.next_relocation((trail.home, trail.place), followed)) is not None:
            followed, change = found, planned.changes[found]
            versions = (None if data is None else digest(data) for data in (change.before, change.after))
            trail.follow(change.old, change.new, *versions)
        return trail.home if trail.place == trail.home else None

    def attribute(self, attribution: Attribution, path: str, since: float) -> None:
        """Name the author of the last outside change to a file, if it began after `since`."""
        self._db.execute(
            """UPDATE entries SET author = ?, pane = ?, typing = 0 WHERE author = ? AND began >= ?
            AND id = (SELECT max(entry) FROM changes WHERE new = ?)""",
            (attribution.author, attribution.pane, OUTSIDE, since, path),
        )

    def begin_turn(self, attribution: Attribution, now: float) -> None:
        self._db.execute("DELETE FROM turns WHERE pane = ? OR began < ?", (attribution.pane, now - 30 * _DAY))
        self._db.execute(
            "REPLACE INTO turns VALUES (?, ?, ?, NULL)", (attribution.author, attribution.pane, now)
        )

    def end_turn(self, attribution: Attribution, now: float) -> None:
        query = "UPDATE turns SET ended = ? WHERE ended IS NULL AND (pane = ? OR author = ?)"
        self._db.execute(query, (now + _TURN_GRACE, attribution.pane, attribution.author))

    def last_turn(self, who: str) -> TurnChanges:
        """`who` is a pane's id, or an author's name."""
        query = """SELECT author, pane, began, ifnull(ended, 9e99) FROM turns
            WHERE CAST(pane AS TEXT) = :who OR lower(author) = lower(:who) ORDER BY began DESC"""
        if not (row := self._db.execute(query, {"who": who}).fetchone()):
            raise ZenithError(f"No turn of {who} is known. Undo its changes by their ids in history.")
        author, pane, began, ended = row
        own = self._where("time >= ? AND (pane = ? OR author = ?)", began, pane, author)
        outside = self._where("began BETWEEN ? AND ? AND author = ?", began, ended, OUTSIDE)
        return TurnChanges(
            author, *([entry for entry in found if not entry.undone] for found in (own, outside))
        )

    def prune(self, settings: Settings) -> bool:
        """Drop what is too old, then, while too much is left, the oldest outside edits first.

        A move or deletion never goes before an older entry, whose undo finds its note by it.
        """
        oldest = time.time() - settings.history_days * _DAY
        doomed = self._db.column("SELECT id FROM entries WHERE time < ?", oldest)
        held = self._db.value("SELECT total(bytes) FROM entries WHERE time >= ?", oldest)
        most = settings.history_megabytes * 1_000_000
        if held > most:
            query = """SELECT id, bytes FROM entries WHERE time >= ? AND id < (SELECT max(id) FROM entries)
                ORDER BY author = ? AND kind = 'edit' DESC, id"""
            for number, size in self._db.execute(query, (oldest, OUTSIDE)).fetchall():
                if held > most * 0.9:  # some slack, or every later write would have to prune
                    doomed.append(number)
                    held -= size
        for number in doomed:
            for row in self._db.execute("SELECT before, after FROM changes WHERE entry = ?", (number,)):
                self._db.release(*row)
            self._db.execute("DELETE FROM entries WHERE id = ?", (number,))
        return bool(doomed)

    def _insert(
        self, attribution: Attribution, changes: Sequence[Change], job: JobSummary | None, typing: bool
    ) -> int:
        paths, now = paths_in(changes), time.time()
        if job and not changes:  # only folders came or went
            paths = [*job.emptied_folders[:1], *job.made_folders[-1:]]
        kind = attribution.kind or (_kind(changes[0]) if changes else "move" if paths[1:] else "delete")
        number: int = self._db.value(
            """INSERT INTO entries (began, time, author, pane, kind, paths, undoes, typing, job)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
            *(now, now, attribution.author, attribution.pane, kind),
            *(json.encode(paths), json.encode(attribution.undoes), typing, job and json.encode(job)),
        )
        for change in changes:
            versions = self._db.keep(change.before), self._db.keep(change.after)
            row = number, change.old, change.new, *versions, change.follows_move
            self._db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", row)
        for undone in attribution.undoes:
            self._db.execute("UPDATE entries SET undone_by = ? WHERE id = ?", (number, undone))
        return number

    def _extend(self, attribution: Attribution, change: Change) -> int | None:
        now, previous = time.time(), digest(change.before or b"")
        number: int | None = self._db.value(
            """SELECT id FROM entries JOIN changes ON entry = id
            WHERE id = (SELECT max(entry) FROM changes WHERE new = ?) AND typing AND author = ?
            AND after = ? AND time > ? AND began > ?
            AND NOT EXISTS (SELECT 1 FROM turns WHERE turns.began > entries.began
                OR turns.ended BETWEEN entries.began AND ?)""",
            *(change.new, attribution.author, previous, now - _TYPING_PAUSE, now - _LONGEST_TYPING, now),
        )
        if number is not None:
            self._db.execute(
                "UPDATE changes SET after = ? WHERE entry = ?", (self._db.keep(change.after), number)
            )
            self._db.execute("UPDATE entries SET time = ? WHERE id = ?", (now, number))
            self._db.release(previous)
        return number

    def _where(self, condition: str, *parameters: object) -> list[HistoryEntry]:
        query, undone = f"SELECT {_COLUMNS} FROM entries WHERE {condition} ORDER BY id DESC", self._undone()
        return [_entry(row, undone) for row in self._db.execute(query, parameters)]

    def _undone(self) -> set[int]:
        """An entry is undone while its undo is not."""
        undone: set[int] = set()
        query = "SELECT id, undone_by FROM entries WHERE undone_by IS NOT NULL ORDER BY undone_by DESC"
        for number, by in self._db.execute(query):
            if by not in undone:
                undone.add(number)
        return undone


def _entry(row: tuple[Any, ...], undone: set[int]) -> HistoryEntry:
    number, when, author, pane, kind, paths, undoes, job = row
    paths, undoes = json.decode(paths), json.decode(undoes)
    return HistoryEntry(number, when, author, pane, kind, paths, undoes, number in undone, _job(job).title)


def _job(stored: bytes | None) -> JobSummary:
    return json.decode(stored, type=JobSummary) if stored else JobSummary()


def _kind(change: Change) -> Kind:
    if change.is_move:
        return "move"
    if change.old is None:
        return "create"
    if change.new != change.old:
        return "delete"
    return "hide" if change.after is None else "edit"


def _is_typing(changes: Sequence[Change]) -> bool:
    before, after = changes[0].before, changes[0].after
    if len(changes) > 1 or changes[0].is_rename or before is None or after is None:
        return False
    # Typing leaves all but a little of the old text in place, at the start and the end of the new.
    return len(before) - sum(common_ends(before, after)) <= min(_MOST_BYTES_RETYPED, len(before) // 2)
