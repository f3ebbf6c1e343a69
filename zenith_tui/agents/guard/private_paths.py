"""Finding everything on disk that holds a private note's words. It all blocks: run it in a thread.

What is private is `vault.privacy`'s to say. This asks it about the places where the vault tools never go
too: dot folders, and folders linked into the vault. It adds the `copies` that other programs keep.
A "path" is from the vault's root, and a "place" is absolute and free of symlinks.
"""

import contextlib
import os
import stat
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from zenith_tui.agents.guard import copies
from zenith_tui.agents.guard.tag_cache import TagCache
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.kinds import is_pdf
from zenith_tui.vault.pdf.summaries import PdfChanged
from zenith_tui.vault.privacy import PrivacyPolicy, Verdict
from zenith_tui.windows_paths import is_link, is_link_status

PACKAGE_FOLDERS = ("node_modules", "site-packages")
"""Beneath a dot folder these are passed over: they are huge, and nobody's notes."""


@dataclass(frozen=True)
class PrivatePaths:
    names: tuple[str, ...] = ()
    """The private notes and folders, as the user knows them. A folder ends in `/`. Dot folders are last."""
    files: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()
    histories: frozenset[str] = frozenset()
    unknown: frozenset[str] = frozenset()
    """Those of `files` and `folders` that could not be judged."""
    public_folders: frozenset[str] = field(default=frozenset(), compare=False)
    unparsed: frozenset[str] = field(default=frozenset(), compare=False)
    """PDFs that nobody has read yet. New ones are not among `files`, as few will turn out to be private."""

    def __bool__(self) -> bool:
        return bool(self.files or self.folders)

    @cached_property
    def everything(self) -> frozenset[str]:
        return self.files | self.folders | self.histories


class PrivatePathFinder:
    def __init__(self, config: Config) -> None:
        self._config, self._root = config, str(config.vault)
        self._policy = PrivacyPolicy.of(config)
        self._tags = TagCache(config.vault)
        self._failed_pdfs: set[str] = set()
        """The parser failed on these through no fault of theirs. They stay unknown till read."""
        self._tagged_pdfs: set[str] = set()
        """As last read. One that has changed stays private until it is read again."""
        self._outside: set[str] = set()
        """Every link's target and repository that was met."""
        # These are by path, and all but the last give the place.
        self._private_files: dict[str, str] = {}
        self._private_folders: dict[str, str] = {}
        self._public_folders: dict[str, str] = {}
        self._unknown: dict[str, str] = {}
        self._editor_copies: dict[str, str] = {}
        self._suspects: dict[str, str] = {}  # tagged temporary files, and PDFs that could not be read
        self._unparsed: dict[str, str] = {}
        self._records: dict[str, copies.ObsidianRecord] = {}

    @property
    def size(self) -> int:
        """About how many files the last scan met."""
        return len(self._tags)

    def scan(self, on_first_note: Callable[[], None] = lambda: None, *, whole: bool = True) -> PrivatePaths:
        """Look at all the vault. While it is not `whole`, the policy must not take it for the new state."""
        self._policy = PrivacyPolicy.of(self._config)
        if whole:
            self._policy.notice(None)
        self._tags.begin_scan(self._config.settings.private_tags)
        self._forget({""})
        self._walk(
            "", self._root, self._policy.for_sweep() if whole else self._policy.by_place, on_first_note
        )
        self._tags.end_scan()
        return self._private_paths()

    def update(self, changed: Iterable[str]) -> PrivatePaths:
        """Look again at these places, and at all beneath them. Needs an earlier `scan`."""
        visits = self._paths_of(changed)
        if visits:
            others = self._policy.notice(visits)
            visits |= self._paths_of(os.path.normpath(os.path.join(self._root, path)) for path in others)
        self._forget(set(visits))
        for path, place in visits.items():
            real = os.path.join(os.path.realpath(os.path.dirname(place)), os.path.basename(place))
            self._walk(path, real, self._policy.by_place)
        return self._private_paths()

    def public_among(self, places: Iterable[str]) -> list[str]:
        """Of what was hidden under another name or verdict. A present name is no guide to what it holds."""
        known = {place: path for path, place in self._public_folders.items()}

        def is_public(place: str) -> bool:
            if (folder := known.get(os.path.dirname(place))) is not None:
                if self._policy.by_place(_join(folder, os.path.basename(place))) is not Verdict.PUBLIC:
                    return False
            elif place not in self._outside:  # moved out of the vault, or along with it
                return not os.path.lexists(place)
            if is_pdf(place):
                return self._policy.by_pdf_text(place) is Verdict.PUBLIC
            return self._as_note(place) is Verdict.PUBLIC

        return list(filter(is_public, places))

    def _paths_of(self, places: Iterable[str]) -> dict[str, str]:
        known = {place: path for path, place in self._public_folders.items()}
        visits = {}
        for place in places:
            while place not in known and (above := os.path.dirname(place)) not in known and above != place:
                place = above  # the change is inside a folder that is new, private or not ours
            if place in known:
                visits[known[place]] = os.path.join(self._root, known[place]).rstrip(os.sep)
            elif (folder := known.get(os.path.dirname(place))) is not None:
                visits[_join(folder, os.path.basename(place))] = place
        return visits

    def _forget(self, changed: set[str]) -> None:
        folders = tuple(_join(path, "") for path in changed if not path or path in self._public_folders)
        judged = (self._private_files, self._private_folders, self._public_folders, self._unknown)
        for found in (*judged, self._editor_copies, self._suspects, self._records, self._unparsed):
            for path in [path for path in found if path in changed or path.startswith(folders)]:
                del found[path]

    def _walk(
        self,
        path: str,
        place: str,
        by_place: Callable[[str], Verdict],
        on_first_note: Callable[[], None] = lambda: None,
    ) -> None:
        waiting, followed = [(path, place, disk.is_off_limits(path))], set[str]()
        while waiting:
            path, place, dotted = waiting.pop()
            name = path.rpartition("/")[2]
            dotted = dotted or (not name[:1].isalnum() and disk.is_off_limits(name))
            if dotted and name in (*copies.HISTORY_FOLDERS, *PACKAGE_FOLDERS):
                continue
            try:
                found = os.lstat(place)
                if is_link_status(found):
                    target = os.path.realpath(place)
                    if target != place and (target in followed or not self._may_follow(path, target)):
                        continue
                    followed.add(target)
                    place, found = target, os.stat(target)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                if not is_link(place):  # or it leads in a circle, or where we may not go
                    self._private_files[path] = self._unknown[path] = place
                continue
            if stat.S_ISDIR(found.st_mode):
                above, folder = _join(path, ""), place + os.sep
                waiting += [
                    (above + each, folder + each, dotted) for each in self._enter(path, place, dotted)
                ]
            elif stat.S_ISREG(found.st_mode):
                is_first = not self._private_files
                self._judge_file(path, place, found, dotted, by_place(path))
                if is_first and self._private_files:
                    on_first_note()
        self._outside |= followed

    def _may_follow(self, path: str, target: str) -> bool:
        """A link within the vault leads to what the walk meets anyway, and one above it leads in a circle."""
        if Path(self._root).is_relative_to(target) or disk.is_off_limits(path.rpartition("/")[0]):
            return False  # links in dot folders lead to programs
        return self._policy.by_place(path) is Verdict.PRIVATE or not Path(target).is_relative_to(self._root)

    def _enter(self, path: str, place: str, dotted: bool) -> list[str]:
        """The names in a folder, if it is public."""
        verdict = self._policy.by_place(path) if path else Verdict.PUBLIC
        if dotted and Verdict.PRIVATE in map(self._policy.by_place, copies.archived_from(path)):
            verdict = Verdict.PRIVATE
        if verdict is Verdict.PUBLIC:
            try:
                names = os.listdir(place)
            except OSError:
                if _is_closed_to_agents(place):
                    return []
                verdict = Verdict.UNKNOWN
            else:
                self._public_folders[path] = place
                return names
        self._private_folders[path] = place
        if verdict is Verdict.UNKNOWN:
            self._unknown[path] = place
        return []

    def _judge_file(
        self, path: str, place: str, found: os.stat_result, dotted: bool, verdict: Verdict
    ) -> None:
        if verdict is Verdict.PUBLIC and is_pdf(place):
            verdict = self._judge_pdf(path, place)
        elif verdict is Verdict.PUBLIC:
            verdict = self._tags.verdict(place, found, self._policy.by_content)
        if verdict is not Verdict.PUBLIC:
            self._private_files[path] = place
            if verdict is Verdict.UNKNOWN:
                self._unknown[path] = place
        elif copies.original_of(path):
            self._editor_copies[path] = place
        elif dotted and (record := copies.ObsidianRecord.at(path, place)):
            self._records[path] = record
        elif copies.may_be_a_note(path, dotted=dotted):
            as_note = self._tags.verdict(f"{place}/", found, lambda _: self._as_note(place))
            if as_note is not Verdict.PUBLIC:
                self._suspects[path] = place

    def _judge_pdf(self, path: str, place: str) -> Verdict:
        """It parses nothing, since the masks of notes would wait meanwhile."""
        if (verdict := self._policy.by_pdf_text(place)) is None:
            if place in self._failed_pdfs:
                return Verdict.UNKNOWN
            self._unparsed[path] = place
            return Verdict.PRIVATE if place in self._tagged_pdfs else Verdict.PUBLIC
        if verdict is Verdict.PRIVATE:
            self._tagged_pdfs.add(place)
        elif verdict is Verdict.PUBLIC:
            self._tagged_pdfs.discard(place)
            with contextlib.suppress(OSError):
                if (summary := self._policy.pdfs.known(place)) and summary.problem and os.path.getsize(place):
                    self._suspects[path] = place
        return verdict

    def parse_pdf(self, place: str) -> None:
        """Unlike the rest, it may run beside a scan."""
        try:
            self._policy.pdfs.of(place)
        except (PdfChanged, FileNotFoundError):
            pass
        except OSError:
            self._failed_pdfs.add(place)

    def _as_note(self, place: str) -> Verdict:
        try:
            return self._policy.by_content("note.md", disk.read_bytes("", place) or b"")
        except ZenithError:
            is_huge = os.path.isfile(place) and os.path.getsize(place) > disk.MOST_TEXT_BYTES
            return self._policy.by_content(place) if is_huge else Verdict.UNKNOWN

    def _private_paths(self) -> PrivatePaths:
        notes, inside = self._private_files, tuple(f"{path}/" for path in self._private_folders)
        files, folders = {*notes.values()}, {*self._private_folders.values()}
        histories = copies.histories({os.path.dirname(place) for place in files} | folders) - folders
        checkouts = copies.other_checkouts(histories, self._root)
        # Whole, for a note under an earlier name; and one by one, for an agent that is already in there.
        histories |= {copy for _, copy in checkouts}
        copied_files, copied_folders = (copies.copies_of(each, checkouts) for each in (files, folders))
        files, folders = files | copied_files, folders | copied_folders
        self._outside |= histories | copied_files | copied_folders
        if files or folders:  # a guess at a copy is no reason to guard a vault, nor to take its git
            files.update(self._suspects.values())
            files.update(each.place for each in self._records.values() if each.may_name(notes, inside))
            files.update(
                place for path, place in self._editor_copies.items() if copies.original_of(path) in notes
            )
        names = (name for name in (*notes, *inside) if name.rstrip("/") not in self._unknown)
        return PrivatePaths(
            names=tuple(sorted(names, key=lambda name: (name.startswith("."), name))),
            files=frozenset(files),
            folders=frozenset(folders),
            histories=frozenset(() if self._config.settings.guard_allow_git else histories),
            unknown=frozenset(self._unknown.values()),
            public_folders=frozenset(self._public_folders.values()),
            unparsed=frozenset(self._unparsed.values()),
        )


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _is_closed_to_agents(folder: str) -> bool:
    """It is gone, or is another user's and cannot be entered, as `lost+found`. Ours could be opened up."""
    try:
        owner = os.lstat(folder).st_uid
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return sys.platform != "win32" and owner != os.getuid() and not os.access(folder, os.X_OK)
