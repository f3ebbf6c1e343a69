"""The vault as one caller may see it. For an agent, a private note is not there. These calls block."""

import itertools
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.changeset import Changeset
from zenith_tui.vault.kinds import is_note, is_pdf, with_extension, with_extension_of
from zenith_tui.vault.links import unlinkable_in
from zenith_tui.vault.pdf.pdf_pages import PdfDocument
from zenith_tui.vault.privacy import PrivacyPolicy, Verdict
from zenith_tui.vault.refusals import CannotWrite, NoSuchNote
from zenith_tui.vault.text import NoteText, decode

_LISTING_SECONDS = 3.0
_LISTED_AT_ONCE = 50
_WRITING_SECONDS = 5.0
"""What a write waits for one PDF to be parsed. Every other write waits behind it."""
_NEEDS_A_FILE = "Give the path of a file, such as Folder/Note.md."


@dataclass(frozen=True, slots=True)
class Reading:
    path: str
    note: NoteText
    file: disk.FileId | None

    @property
    def text(self) -> str:
        return self.note.text

    @property
    def warning(self) -> str:
        """A line to put before the text, or nothing."""
        if not self.note.has_stray_bytes:
            return ""
        return (
            f"[This note is not valid {self.note.encoding[:6].upper()}. Each stray byte shows as a "
            "private-use character; an edit keeps those that it leaves in the text.]\n"
        )


class View:
    def __init__(self, config: Config, changeset: Changeset | None = None, *, as_user: bool = False) -> None:
        """With a changeset, it shows the vault as that would leave it."""
        self.root, self.as_user = config.vault, as_user
        self.changeset = changeset or Changeset(self.root)
        self.has_skipped_pdfs = False
        self._is_for_write = changeset is not None
        self._privacy = PrivacyPolicy.of(config)
        if not as_user:
            self._privacy.require_known()

    def hides(self, path: str) -> bool:
        return not self.as_user and self.is_private(path)

    def hides_bytes(self, path: str, data: bytes | str) -> bool:
        return not self.as_user and self._privacy.hides(path, data)

    def is_private(self, path: str) -> bool:
        if (planned := self.changeset.planned(path)) is not None:
            return self._privacy.hides(path, planned)
        on_disk = self.changeset.origin(path) or path
        if self._is_for_write and not self._is_parsed_within(on_disk, _WRITING_SECONDS):
            raise ZenithError("Nothing was written: a new PDF is still being read. Try again shortly.")
        return self._privacy.hides(on_disk)

    def is_private_tag(self, name: str) -> bool:
        return self._privacy.by_content("Note.md", f"#{name}") is not Verdict.PUBLIC

    def visible(self, paths: Iterable[str]) -> Iterator[str]:
        return (path for path in paths if self.changeset.is_file(path) and not self.hides(path))

    def listed(self, paths: Iterable[str]) -> Iterator[str]:
        """`visible` for an agent's long listing. After a few seconds it leaves out unparsed PDFs."""
        deadline = time.monotonic() + _LISTING_SECONDS
        waiting, privacy = iter(paths), self._privacy
        while some := list(itertools.islice(waiting, _LISTED_AT_ONCE)):
            hidden = privacy.hidden_by_place(some)
            for path in itertools.filterfalse(hidden.__contains__, some):
                if not self._is_parsed_within(path, deadline - time.monotonic()):
                    self.has_skipped_pdfs = True
                elif privacy.by_content(path) is Verdict.PUBLIC and self.changeset.is_file(path):
                    yield path

    def find(self, given: str) -> str:
        """The file at a path, which may leave out `.md`."""
        if not given.strip("/\\. "):
            raise ZenithError(_NEEDS_A_FILE)
        for name in (given, f"{given}.md"):
            if path := next(self.visible([self.changeset.locate(name)]), None):
                return path
        raise NoSuchNote(given)

    def read_bytes(self, given: str, most: int = disk.MOST_TEXT_BYTES) -> tuple[str, bytes]:
        path = self.find(given)
        return path, self._bytes_of(path, given, most)

    def read(self, given: str) -> Reading:
        return self.read_found(self.find(given), given)

    def read_found(self, path: str, given: str = "") -> Reading:
        """For a path that is spelled as on disk."""
        if is_pdf(path) and not self.hides(path):
            raise ZenithError(f"{path} is a PDF and not text, so it cannot be edited. read_note reads it.")
        note = decode(data := self._bytes_of(path, given or path))
        if note.binary and not is_note(path):
            raise ZenithError(
                f"{path} is not text ({len(data):,} bytes), so it cannot be read or edited here."
            )
        return Reading(path, note, self.changeset.identity(path))

    def open_pdf(self, path: str) -> PdfDocument:
        """For a path that `find` gave."""

        def confirm() -> None:
            if self.hides(path):
                raise NoSuchNote(path)

        return PdfDocument(self.root, path, self._privacy.pdfs, confirm)

    def folder(self, given: str) -> str | None:
        folder = self.changeset.locate(given)
        return folder if not folder or self._has_folder(folder) else None

    def shows_folder(self, folder: str) -> bool:
        """A folder is there if it has something to show, or nothing to hide."""
        if not self.as_user and self._privacy.by_place(folder) is not Verdict.PUBLIC:
            return False
        return any(self.visible(self.changeset.walk(folder))) or not any(self.changeset.walk(folder))

    def destination(self, given: str, *, as_given: bool = False) -> str:
        """A path to write to. A visible file may be there; nothing else may."""
        if not given.strip("/\\. ") or given.endswith(("/", "\\")):
            raise ZenithError(_NEEDS_A_FILE)
        path = self.changeset.locate(given)
        if not as_given and not any(self.visible([path])):
            path = self.changeset.locate(with_extension(given))
            # `node.js` is the note of that name, where there is one.
            if not is_note(path) and len(os.path.basename(path).encode()) + 3 <= disk.MOST_NAME_BYTES:
                path = next(self.visible([self.changeset.locate(f"{given}.md")]), path)
        is_taken = self.changeset.exists(path) or self.changeset.is_folder(path)
        is_no_file = is_taken and not self.changeset.is_file(path)
        if is_no_file or self._is_below_a_file(path) or self.hides(path):
            raise CannotWrite(given)
        return path

    def new_name(self, path: str, given: str) -> str:
        """Where a move to `given` takes a file: into it if it is a folder, and keeping the extension."""
        name = os.path.basename(path)
        if given.endswith(("/", "\\")) or self.folder(given) is not None:
            given = f"{given}/{name}"
        else:
            given = with_extension_of(path, given)
        new = self.destination(given, as_given=True)
        if new == path:  # found under its present spelling: only the letter case is to change
            new = path.removesuffix(name) + given.replace("\\", "/").rpartition("/")[2]
            if new == path:
                raise ZenithError(f"{path} is already there.")
        elif self.changeset.exists(new):
            raise ZenithError(f"{new} already exists. Choose another name, or delete that first.")
        _require_linkable(path, new)
        return new

    def new_folder_name(self, folder: str, given: str, *, into: bool) -> str:
        """Where a move to `given` takes a folder: into it if it is a folder already, or if `into`."""
        new, name = self.changeset.locate(given), os.path.basename(folder)
        if new == folder and not into:  # only the letter case is to change
            new = folder.removesuffix(name) + given.replace("\\", "/").rstrip("/").rpartition("/")[2]
            if new != folder and (self.root / new).exists():
                raise ZenithError(
                    "This disk ignores letter case. Move the folder to another name, then back."
                )
        elif into or self.folder(given) is not None:
            new = self.changeset.locate(f"{new}/{name}".lstrip("/"))
        if new == folder:
            raise ZenithError(f"{folder} is already there.")
        if folder in disk.folders_above(new):
            raise ZenithError(f"{folder} cannot be moved into itself.")
        if self._has_folder(new):
            raise ZenithError(f"{new} already exists. Choose another name, or move the notes one by one.")
        if self._is_below_a_file(f"{new}/.") or self.hides(new):
            raise CannotWrite(given)
        _require_linkable(folder, new)
        return new

    def _has_folder(self, folder: str) -> bool:
        return self.changeset.is_folder(folder) and self.shows_folder(folder)

    def _is_parsed_within(self, path: str, seconds: float) -> bool:
        """False only for a PDF whose privacy still hangs on text that nobody has read."""
        privacy = self._privacy
        if not is_pdf(path) or privacy.by_pdf_text(path) is not None:
            return True
        if privacy.by_place(path) is not Verdict.PUBLIC:
            return True
        return privacy.pdfs.is_done_within(os.path.join(self.root, path), seconds)

    def _bytes_of(self, path: str, given: str, most: int = disk.MOST_TEXT_BYTES) -> bytes:
        data = self.changeset.read(path, most)
        if data is None or self.hides_bytes(path, data):  # it has changed this very moment
            raise NoSuchNote(given)
        return data

    def _is_below_a_file(self, path: str) -> bool:
        """Even one that is to move away, since folders are made first."""
        return any(
            self.changeset.is_file(each) or (self.root / each).is_file() for each in disk.folders_above(path)
        )


def _require_linkable(old: str, new: str) -> None:
    if any(unlinkable_in(part) for part in set(new.split("/")) - set(old.split("/"))):
        raise ZenithError('No link can name a path with # | ^ [ ] : " or %%. Choose another name.')
