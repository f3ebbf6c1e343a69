"""Turning changes into entries: our own as they are made, and other programs' against a baseline."""

import os
from collections.abc import Collection, Iterable, Sequence

from zenith_tui.config import Config
from zenith_tui.vault import disk
from zenith_tui.vault.changeset import Change, JobSummary
from zenith_tui.vault.history.baseline import Baseline, is_storable
from zenith_tui.vault.history.database import Database, digest
from zenith_tui.vault.history.entries import OUTSIDE, Attribution
from zenith_tui.vault.history.log import Log
from zenith_tui.vault.history.moves import MoveFinder, in_order
from zenith_tui.vault.kinds import is_note, is_pdf
from zenith_tui.vault.privacy import PrivacyPolicy, Verdict
from zenith_tui.windows_paths import is_link


class Recorder:
    """Call it in a transaction, under the vault's write lock, and while it is known what is private."""

    def __init__(self, config: Config, database: Database, log: Log) -> None:
        self._config, self._root = config, config.vault
        self._db, self._log = database, log
        self._baseline = Baseline(self._root, database)
        self._uncopied: dict[str, str] = {}
        """The stamps of files that were there before the first baseline, and are not in it yet."""

    def record(self, attribution: Attribution, changes: Sequence[Change], job: JobSummary) -> int | None:
        """Changes that we have just made; a mere rewrite may be yet to come.

        Gives their entry, unless they were all private.
        """
        privacy = PrivacyPolicy.of(self._config)
        kept = []
        for change in (change for change in changes if not change.is_folder):
            was_private = bool(change.old and privacy.hides(change.old, change.before or b""))
            is_private = bool(change.new and privacy.hides(change.new, change.after or b""))
            # An attachment's verdict needs the file, which is no longer at its old path.
            was_private |= is_private and change.is_rename and not is_note(change.path)
            if change.old and change.before is not None and not was_private:
                self._catch_up(change.old, change.before)
            if change.old and change.old != change.new:
                self._baseline.remove(change.old)
            if change.new and not disk.in_trash(change.new):
                self._uncopied.pop(change.new, None)
                # Another program may have written since. No stamp makes the next survey look.
                stamp, data = (
                    ("", change.after) if is_note(change.new) else (self._baseline.stamp(change.new), None)
                )
                self._baseline.put(change.new, stamp or "", data, private=is_private)
            if public := _public_part(change, was_private, is_private):
                kept.append(public)
        job = _public_job(job, privacy, kept)
        if not kept and (changes or not (job.made_folders or job.emptied_folders)):
            return None
        return self._log.add(attribution, kept, None if job == JobSummary() else job)

    def survey(self) -> list[str]:
        """The paths at which the disk may differ from the baseline."""
        settings = self._config.settings
        rule = repr((settings.private_tags, settings.private_folders))
        if self._db.fact("privacy") != rule:
            self._baseline.distrust_stamps()
            self._db.set_fact("privacy", rule)
        differing, unknown = self._baseline.compare()
        if not self._db.fact("complete"):
            self._uncopied |= unknown
        return [*differing, *unknown]

    def finish_survey(self) -> None:
        self._db.set_fact("complete", True)

    def expand(self, hints: Iterable[str]) -> tuple[list[str], list[str]]:
        """The files that a watcher's hints may concern: those to look at now, and the departed."""
        files: dict[str, None] = {}
        for path in sorted(hints):
            if not disk.is_off_limits(path) and is_storable(path):
                under, place = self._baseline.under(path), os.path.join(self._root, path)
                if os.path.isdir(place) and not is_link(place):
                    under += filter(is_storable, disk.walk(self._root, path))
                files |= dict.fromkeys([path, *under])
        departed = dict.fromkeys(filter(self._baseline.has_departed, files))
        return [path for path in files if path not in departed], list(departed)

    def follow_moves(self, paths: Collection[str], *, search: str | None = None) -> list[int]:
        """Record other programs' moves among these paths, or from them into the folder `search` or the trash.

        Gives their entries. Call it before the paths are observed or written, which forgets what was there.
        """
        if search is not None:
            departed = map(self._baseline.get, filter(self._baseline.has_departed, paths))
            inodes = {known.identity.inode for known in departed if known and known.identity}
            paths = [*paths, *filter(is_storable, disk.with_inodes(self._root, inodes, search))]
        moves = MoveFinder(self._root, self._db, self._baseline).among(dict.fromkeys(paths))
        privacy = PrivacyPolicy.of(self._config)
        for old, new in list(moves.items()):
            if disk.in_trash(new) or privacy.hides(new):
                self._record_departure(old, None)
                del moves[old]
        numbers = []
        for old, new in in_order(moves):
            self._record_departure(new, None)
            numbers.append(self._record_departure(old, new))
        return list(filter(None, numbers))

    def find_moved_notes(self) -> None:
        """Before an undo, since no host may have been watching: where have the notes in history gone?"""
        if departed := list(filter(self._baseline.has_departed, self._baseline.with_entries())):
            self.follow_moves([*departed, *filter(is_storable, disk.walk(self._root))], search=disk.TRASH)

    def observe(self, paths: Iterable[str], *, alone: Collection[str]) -> bool:
        """Record how files differ from the baseline. A change to one of `alone` joins no earlier entry."""
        privacy, has_recorded = PrivacyPolicy.of(self._config), False
        for path in paths:
            if (stamp := self._baseline.stamp(path)) is None:
                has_recorded |= bool(self._record_departure(path, None))
                continue
            data = disk.read_if_able(self._root, path) if is_note(path) else None
            if is_pdf(path):  # none of its text is kept here, and no write is to wait while it is parsed
                private = privacy.by_place(path) is not Verdict.PUBLIC
                private |= privacy.by_pdf_text(path) is Verdict.PRIVATE
            else:
                # An editor that saves in place empties a note first, tag and all.
                is_emptied = data == b"" and self._baseline.was_private(path)
                private = is_emptied or privacy.hides(path, data or b"")
            if data is not None and (change := self._difference(path, stamp, data, private)):
                self._log.add(Attribution(OUTSIDE), [change], alone=path in alone)
                has_recorded = True
            self._uncopied.pop(path, None)
            self._baseline.put(path, stamp, data, private=private)
        return has_recorded

    def _record_departure(self, old: str, new: str | None) -> int | None:
        """A move, or with no new path a deletion. An edit that came with it is left for `observe`."""
        known = self._baseline.get(old)
        data = self._db.contents(known.version) if known else None
        self._uncopied.pop(old, None)
        self._baseline.remove(old)
        if new:
            self._baseline.put(new, "", data)
        elif data is None:
            return None
        return self._log.add(Attribution(OUTSIDE), [Change(old, new, data, data if new else None)])

    def _difference(self, path: str, stamp: str, data: bytes, private: bool) -> Change | None:
        known = self._baseline.get(path)
        if known and known.version:
            if digest(data) == known.version:
                return None
            return Change(path, path, self._db.contents(known.version), None if private else data)
        earlier = known.stamp if known else self._uncopied.get(path)
        if private or earlier == stamp:
            return None
        is_new = earlier is None and not self._baseline.was_private(path)
        return Change(None if is_new else path, path, None, data)

    def _catch_up(self, path: str, before: bytes) -> None:
        """Somebody changed the note just before we did, and the watcher has not said so yet."""
        known = self._baseline.get(path)
        if known and known.version and known.version != digest(before):
            self._log.add(
                Attribution(OUTSIDE), [Change(path, path, self._db.contents(known.version), before)]
            )


def _public_job(job: JobSummary, privacy: PrivacyPolicy, kept: list[Change]) -> JobSummary:
    """Its title is the plan's to leave out, where it would name something private."""
    paths = {change.path for change in kept}
    return JobSummary(
        job.title,
        [folder for folder in job.made_folders if not privacy.hides(folder)],
        [folder for folder in job.emptied_folders if not privacy.hides(folder)],
        [move for move in job.moved_folders if not any(map(privacy.hides, move))],
        [path for path in job.renamed_headings if path in paths],
        job.renamed,
        {path: links for path, links in job.redirected.items() if path in paths},
    )


def _public_part(change: Change, was_private: bool, is_private: bool) -> Change | None:
    if not (was_private or is_private):
        return change
    if change.public:
        return Change(change.old, change.new, *change.public)
    if change.old and not was_private:
        return Change(change.old, change.old, change.before)
    if change.new and not is_private:
        return Change(change.new, change.new, None, change.after)
    return None
