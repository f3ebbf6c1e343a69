"""Whether a file or folder is private, public or unknown. These calls block, and any thread may make them."""

import contextlib
import functools
import os
import stat
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from zenith_tui import paths
from zenith_tui.config import Config, Settings
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.kinds import holds_links, is_pdf
from zenith_tui.vault.pdf.summaries import PdfSummaries
from zenith_tui.vault.privacy.attachment_privacy import AttachmentPrivacy
from zenith_tui.vault.privacy.embeds import is_attachment, targets_in
from zenith_tui.vault.privacy.files import entries_below, status
from zenith_tui.vault.privacy.ledger import FOLDER, Ledger
from zenith_tui.vault.privacy.listed_folders import ListedFolders
from zenith_tui.vault.privacy.move_tracker import MoveTracker
from zenith_tui.vault.privacy.nesting import Nesting
from zenith_tui.vault.privacy.tags import TagScanner, takes_tags
from zenith_tui.vault.privacy.verdict import Verdict

_FAILURES = (OSError, ZenithError)


class PrivacyPolicy:
    """Paths are from the vault's root, with `/`."""

    def __init__(self, root: Path, settings: Settings, fault: str | None = None) -> None:
        self.root, self._fault = root, fault
        self._tags = TagScanner(settings.private_tags)
        self.listed = ListedFolders(root, settings.private_folders)
        self.ledger = Ledger(paths.state_dir(root))
        self.moves = MoveTracker(root, self.ledger, self.listed)
        self.attachments = AttachmentPrivacy(root, self.ledger, self._tags, self._by_folders)
        self.pdfs = PdfSummaries(root)
        self._nesting = Nesting(root)
        self._has_begun = self._is_surveyed = False
        self._reported = _Reported()

    @staticmethod
    def of(config: Config) -> "PrivacyPolicy":
        """The policy under the settings in force now. It is cheap, so ask at each use."""
        tags, folders = config.settings.private_tags, config.settings.private_folders
        return _shared(config.vault, tuple(tags), tuple(folders), config.privacy_problem)

    def problem(self) -> str | None:
        """Why agents get no notes at all just now, and what the user can do about it."""
        try:
            self._follow_nesting()
        except _FAILURES as error:
            return f"It is unknown what is private: {error}"
        outer = (PrivacyPolicy.of(config)._own_problem() for config in self._nesting.outer())
        return self._own_problem() or next(filter(None, outer), None)

    def require_known(self) -> None:
        if problem := self.problem():
            raise ZenithError(
                f"No note is served until the user has seen to zenith-tui's settings. {problem}"
            )

    def verdict(self, path: str, data: bytes | str | None = None) -> Verdict:
        """`data` is what was just read from the file or is about to be written; without it, it is read."""
        found = self.by_place(path, data)
        return self.by_content(path, data) if found is Verdict.PUBLIC else found

    def hides(self, path: str, data: bytes | str | None = None) -> bool:
        return self.verdict(path, data) is not Verdict.PUBLIC

    def exposes(self, path: str, before: bytes, after: bytes) -> bool:
        """Whether a note would lose its private tag."""
        was, now = (self.by_content(path, data) for data in (before, after))
        return was is not Verdict.PUBLIC and now is Verdict.PUBLIC

    def by_place(self, path: str, data: bytes | str | None = None) -> Verdict:
        """The half of a verdict that can change while the file does not, so it must not be cached."""
        return Verdict.UNKNOWN if self.problem() else self._by_place(path, data)

    def hidden_by_place(self, paths: Iterable[str]) -> set[str]:
        """Those that `by_place` does not call public. It is quicker, as it judges each folder once."""
        if self.problem():
            return set(paths)

        @functools.cache
        def is_ordinary(folder: str) -> bool:
            return not (self._nesting.holding(f"{folder}/") or self.moves.holds(folder))

        def is_public(path: str) -> bool:
            with contextlib.suppress(*_FAILURES):
                is_plain_note = holds_links(path) and is_ordinary(path.rpartition("/")[0])
                if is_plain_note and self.listed.entry_for(path) is None and not self.moves.may_be(path):
                    return True
            return self._by_place(path) is Verdict.PUBLIC

        return {path for path in paths if not is_public(path)}

    def for_sweep(self) -> Callable[[str], Verdict]:
        """A quicker `by_place` for all files just after `notice(None)`. It is blind to later changes."""
        if not self._is_surveyed or self.problem() or self._nesting.configs():
            return self.by_place
        moved, attachments = self.moves.moved(), self._reported.public_attachments

        def by_place(path: str) -> Verdict:
            if not (holds_links(path) or path in attachments) or "/." in f"/{path}":
                return self.by_place(path)
            is_private = path in moved or self.listed.entry_for(path) is not None
            return Verdict.PRIVATE if is_private else Verdict.PUBLIC

        return by_place

    def by_content(self, path: str, data: bytes | str | None = None) -> Verdict:
        """The half that holds while the file and `private_tags` stay the same. `path` may be absolute."""
        if is_pdf(path):
            return self.by_pdf_text(path, parse=True) or Verdict.UNKNOWN
        if not takes_tags(path):
            return Verdict.PUBLIC
        try:
            if data is None:
                is_tagged = self._tags.finds_in_file(os.path.join(self.root, path))
            else:
                is_tagged = self._tags.finds(path, data)
        except OSError:
            return Verdict.UNKNOWN
        return Verdict.PRIVATE if is_tagged else Verdict.PUBLIC

    def by_pdf_text(self, path: str, *, parse: bool = False) -> Verdict | None:
        """`by_content` for a PDF, as it is on disk. Unless it may `parse`, None for one that nobody has read.

        Of one that could not be read, the tools give only the name, and the guard masks the rest.
        """
        try:
            found = status(place := os.path.join(self.root, path))
            if not found or not stat.S_ISREG(found.st_mode):
                return Verdict.PUBLIC
            if not (summary := self.pdfs.of(place) if parse else self.pdfs.known(place)):
                return None
        except OSError:
            return Verdict.UNKNOWN
        return Verdict.PRIVATE if self._tags.finds_in_plain(summary.hashtags) else Verdict.PUBLIC

    def take_in(self, changed: Iterable[str] | None = None) -> None:
        """Note changes to these paths, or to any. One that cannot be noted shows in its own verdict."""
        with contextlib.suppress(*_FAILURES):
            self._follow_nesting()
            if changed is None:
                self._is_surveyed = False
                self.attachments.embeds.walk()
                for folder in self.attachments.embeds.folders:
                    self._nesting.holding(f"{folder}/")
                self._follow_nesting()
                self.moves.survey()
                self._is_surveyed = True
            else:
                changed = list(changed)
                self.moves.notice(changed)
                self.attachments.embeds.notice(changed)

    def has_news(self) -> bool:
        """Whether `notice` may have something to give from another process, with nothing new taken in."""
        try:
            return self.ledger.read() is not self._reported.entries
        except _FAILURES:
            return False

    def notice(self, changed: Iterable[str] | None = None) -> set[str]:
        """`take_in`, then give the files whose `by_place` may have changed since the last call.

        The first call gives all that it hides, but for those in the vault's own listed folders.
        """
        self.take_in(changed)
        reported, found = self._reported, set[str]()
        with reported.lock, contextlib.suppress(*_FAILURES):
            reported.public_attachments = set()
            reported.entries = self.ledger.read()
            moved = {path for path, each in self.moves.moved().items() if each.size != FOLDER}
            found, reported.moved = moved ^ reported.moved, moved
            nested = [config.settings for config in self._nesting.configs()]
            if changed is None or nested != reported.nested:
                found |= self._files_of_other_vaults()
                reported.nested = nested
            remembered = set(self.ledger.read().attachments)
            embeds = self.attachments.embeds
            doubted = embeds.take_touched() | embeds.used_by(found) | (remembered ^ reported.attachments)
            if changed is None:
                doubted |= embeds.attachments()
            verdicts = self.attachments.verdicts(doubted)
            hidden = {path for path in doubted if verdicts[path] is not Verdict.PUBLIC}
            found |= hidden ^ (reported.attachments & doubted)
            reported.attachments = (reported.attachments - doubted) | hidden
            reported.public_attachments = doubted - hidden
        return found

    def before_write(self, files: Sequence[tuple[str, bytes | None]], *, by_agent: bool) -> None:
        """Call before writing, moving or deleting files, so that this exposes nothing.

        Each path comes with what is to be written there, or None if its file goes.
        """
        absent = {path for path, _ in files if not os.path.lexists(os.path.join(self.root, path))}
        self.take_in({path for path, _ in files} - absent)
        for path in absent:  # beside a namesake that is there, it would look like a move that was missed
            self.take_in([path])
        attachments = self.attachments
        for path, data in files:
            if not holds_links(path):
                if by_agent and data is None:
                    attachments.pin_namesakes(path)
            elif data is None:
                with contextlib.suppress(*_FAILURES):  # so that its attachments are remembered as private
                    if self.hides(path):
                        attachments.embeds.keep_up()
                        attachments.verdicts(attachments.embeds.used_by([path]))
            elif by_agent and (targets := targets_in(path, data)) and not self.hides(path, data):
                attachments.pin(targets)

    def private_files(self) -> list[str]:
        """Every hidden file, those in the trash included. This reads the whole vault."""
        self.take_in()
        return [
            path for folder in ("", disk.TRASH) for path in disk.walk(self.root, folder) if self.hides(path)
        ]

    def nested_settings(self) -> list[tuple[Settings, str | None]]:
        """It changes when the settings of a vault inside or around this one do."""
        self._follow_nesting()
        return [(config.settings, config.privacy_problem) for config in self._nesting.configs()]

    def _own_problem(self) -> str | None:
        if self._fault:
            return self._fault
        try:
            self.moves.keep_up()
            vanished = sorted({each.path for each in self.moves.vanished()})
        except _FAILURES as error:
            return f"It is unknown what is private: {error}"
        if not vanished:
            return None
        return (
            f"The private folder {', '.join(vanished)} is gone from {self.root}. If it has a new name, add "
            "that to private_folders. Then run `zenith-tui privacy confirm` in that vault."
        )

    def _follow_nesting(self) -> None:
        if not self._has_begun:
            for folder in self.moves.inner_vaults():
                self._nesting.add_inner(folder)
            self._has_begun = True
        self._nesting.refresh()
        for folder, config in self._nesting.inner.items():
            self.listed.set_inner(folder, config.settings.private_folders)

    def _by_place(self, path: str, data: bytes | str | None = None) -> Verdict:
        try:
            found = self._by_folders(path, data)
            return self._as_attachment(path) if found is Verdict.PUBLIC else found
        except _FAILURES:
            return Verdict.UNKNOWN

    def _by_folders(self, path: str, data: bytes | str | None = None) -> Verdict:
        if self._lists_or_holds(path, data):
            return Verdict.PRIVATE
        for config, there in self._nesting.holding(path):
            other = PrivacyPolicy.of(config)
            if other._fault:
                return Verdict.UNKNOWN
            if other._lists_or_holds(there, data):
                return Verdict.PRIVATE
            if (
                other._tags.exact - self._tags.exact
                and (found := other.by_content(there, data)) is not Verdict.PUBLIC
            ):
                return found
        return Verdict.PUBLIC

    def _as_attachment(self, path: str) -> Verdict:
        """A vault around this one sees the notes of both. A home folder is too large to be read for that."""
        found = self.attachments.verdict(path)
        for config in self._nesting.outer():
            if found is Verdict.PUBLIC and is_attachment(path) and config.vault != Path.home():
                there = (self.root / path).relative_to(config.vault).as_posix()
                found = PrivacyPolicy.of(config).attachments.verdict(there)
        return found

    def _lists_or_holds(self, path: str, data: bytes | str | None) -> bool:
        if self.listed.entry_for(path) is not None or self.moves.holds(path):
            return True
        return isinstance(data, bytes) and self.moves.holds_contents(data)

    def _files_of_other_vaults(self) -> set[str]:
        folders = [""] if self._nesting.outer() else list(self._nesting.inner)
        root = os.path.join(self.root, "")
        return {path for each in folders for path, entry in entries_below(root, each, []) if entry.is_file()}


class _Reported:
    """What `notice` has told its caller."""

    def __init__(self) -> None:
        self.entries: object = None
        self.moved: set[str] = set()
        self.attachments: set[str] = set()
        self.public_attachments: set[str] = set()
        """Of those that the last call judged."""
        self.nested: list[Settings] = []
        self.lock = threading.Lock()


@functools.lru_cache(maxsize=8)
def _shared(root: Path, tags: tuple[str, ...], folders: tuple[str, ...], fault: str | None) -> PrivacyPolicy:
    return PrivacyPolicy(root, Settings(private_tags=list(tags), private_folders=list(folders)), fault)
