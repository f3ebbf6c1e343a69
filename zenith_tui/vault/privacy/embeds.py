"""Which notes use which attachments. It needs no search index, so that every process can ask."""

import contextlib
import os
import re
import stat
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

import msgspec

from zenith_tui import __version__, paths
from zenith_tui.errors import ZenithError
from zenith_tui.file_identity import stamp_of
from zenith_tui.storage import Record, load_record, write_atomically
from zenith_tui.vault import disk
from zenith_tui.vault.kinds import FileKind, holds_links, is_canvas, kind_of
from zenith_tui.vault.links import Resolver, link_key
from zenith_tui.vault.markdown.canvas import canvas_fields
from zenith_tui.vault.privacy.files import entries_below, is_walked, status
from zenith_tui.vault.privacy.tags import TagScanner
from zenith_tui.vault.privacy.verdict import Verdict
from zenith_tui.vault.text import decode

_HTML_SOURCE = re.compile(
    r"""\s(?:src|href|data|poster)\s*=\s*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'<>]+))""", re.IGNORECASE
)
_OTHER_EXTENSION = re.compile(r"\.(?!md\b)\w")
_PROPERTY_VALUE = re.compile(r"(?:^[ \t]*-|:)[ \t]+(.+)", re.MULTILINE)
_LIST_ITEM = re.compile(r"[^,\[\]{}]+")
_QUERY_OR_FRAGMENT = re.compile(r"[?#].*")
_HAS_EXTENSION = re.compile(r"\.\w+$")
_CLOCK_TICK_NS = 20_000_000
_REST_FACTOR = 20
"""Unasked, the vault is walked again only after this many times as long as that takes."""
_SAVE_AFTER_NOTES = 100

Targets = tuple[str, ...]


class ScannedNote(msgspec.Struct, array_like=True, frozen=True):
    stamp: int = 0
    targets: Targets = ()
    is_tagged: bool = False
    """Looked for only in a note that has targets."""


_UNSCANNED = ScannedNote()


class StoredEmbeds(Record):
    """A cache, which saves reading a note that has not changed."""

    rules: str = ""
    notes: dict[str, ScannedNote] = msgspec.field(default_factory=dict)


def is_attachment(path: str) -> bool:
    """Dotted files are programs' own, unless they lie in the trash."""
    return _may_be_attached(path) and not disk.is_off_limits(path.removeprefix(f"{disk.TRASH}/"))


def _may_be_attached(path: str) -> bool:
    """Obsidian takes a `.txt` file for an attachment too."""
    return kind_of(path) in (FileKind.ATTACHMENT, FileKind.TEXT)


def targets_in(path: str, data: bytes) -> Targets:
    """The attachments that a note names, in code and comments too."""
    from zenith_tui.vault.markdown.link_syntax import find_links  # slow to import

    texts, targets = [decode(data).text], []
    if is_canvas(path):
        fields = canvas_fields(texts[0])
        targets += [field.value for field in fields if field.is_path]
        texts = [field.value for field in fields if not field.is_path]
    for text in filter(_OTHER_EXTENSION.search, texts):
        parts = "\n\n".join(filter(_OTHER_EXTENSION.search, text.split("\n\n")))  # most links are to notes
        targets += (link.target for link in find_links(parts, parts, 0))
        targets += map(unquote, _named_without_links(text))
    readings = (reading for each in targets for reading in (each, _QUERY_OR_FRAGMENT.sub("", each)))
    return tuple(
        dict.fromkeys(
            each
            for each in readings
            if _HAS_EXTENSION.search(each) and _may_be_attached(each) and "://" not in each
        )
    )


def _named_without_links(text: str) -> Iterator[str]:
    """In HTML, and as a property's value or an item of one."""
    if "<" in text:
        yield from map("".join, _HTML_SOURCE.findall(text))
    if text.startswith("---"):
        for value in _PROPERTY_VALUE.findall(text, 0, text.find("\n---", 3)):
            yield from (each.strip("\"' \t") for each in (value, *_LIST_ITEM.findall(value)))


class EmbedTable:
    def __init__(self, root: Path, tags: TagScanner) -> None:
        self._vault, self._root, self._tags = root, os.path.join(root, ""), tags
        self._notes: dict[str, ScannedNote] = {}
        self._users: dict[str, set[str]] = defaultdict(set)
        self._attachments: dict[str, set[str]] = defaultdict(set)
        """Like `_users`, by link key."""
        self._unread: set[str] = set()
        self._touched: set[str] = set()
        """The link keys of attachments that may have gained or lost a user."""
        self.folders: list[str] = []
        """As of the last walk."""
        self._next_walk = 0.0
        self._lock = threading.RLock()

    @property
    def is_complete(self) -> bool:
        """False while a note or folder cannot be read, since it may use anything."""
        return not self._unread

    def attachments(self, targets: Iterable[str] | None = None) -> set[str]:
        """All of them, or those that these targets could mean."""
        with self._lock:
            keys = list(self._attachments) if targets is None else map(link_key, targets)
            return {path for key in keys for path in self._attachments.get(key, ())}

    def users(self, attachment: str) -> list[str]:
        """A link that leads nowhere counts for each file of its name, as after a move to the trash."""
        key = link_key(attachment)
        with self._lock:
            if attachment not in self._attachments.get(key, ()):
                if not is_walked(self._root, attachment):
                    return []
                self.walk()
            self.keep_up()
            namesakes = Resolver(path for path in self._attachments[key] if not disk.in_trash(path))
            return [
                note
                for note in self._users.get(key, ())
                if any(
                    disk.in_trash(attachment) or namesakes.resolve(target, note) in (attachment, None)
                    for target in self._notes[note].targets
                    if link_key(target) == key
                )
            ]

    def keep_up(self) -> None:
        """For a process that no watcher tells of changes."""
        if time.monotonic() >= self._next_walk:
            self.walk()

    def by_tag(self, note: str) -> Verdict:
        """For one of `users`, as it is now."""
        with self._lock:
            self._read(note)
            if note in self._unread:
                return Verdict.UNKNOWN
            return Verdict.PRIVATE if self._notes.get(note, _UNSCANNED).is_tagged else Verdict.PUBLIC

    def notice(self, changed: Iterable[str]) -> None:
        with self._lock:
            for path in changed:
                if os.path.isdir(self._root + path):
                    self.notice(
                        below for below, entry in entries_below(self._root, path, []) if entry.is_file()
                    )
                elif holds_links(path) and _may_use_attachments(path) and self._attachments:
                    self._read(path)
                elif is_attachment(path):
                    self._touched.add(link_key(path))
                    if not os.path.isfile(self._root + path):
                        self._attachments.get(link_key(path), set()).discard(path)
                    elif self._attachments:
                        self._attachments[link_key(path)].add(path)
                    else:
                        self.walk()

    def used_by(self, notes: Iterable[str]) -> set[str]:
        return self.attachments(each for note in notes for each in self._notes.get(note, _UNSCANNED).targets)

    def take_touched(self) -> set[str]:
        """The attachments that changes bore on since the last call."""
        with self._lock:
            keys, self._touched = self._touched, set()
            return self.attachments(keys)

    def walk(self) -> None:
        """With no attachment in the vault, it reads no note."""
        with self._lock:
            began, unlisted, notes = time.monotonic(), list[str](), set[str]()
            attachments, folders = defaultdict(set), []
            for path, entry in entries_below(self._root, "", unlisted):
                if entry.is_dir():
                    folders.append(path)
                elif holds_links(path):
                    if _may_use_attachments(path):
                        notes.add(path)
                elif is_attachment(path):
                    attachments[link_key(path)].add(path)
            self._attachments, self._unread = attachments, set(filter(_may_use_attachments, unlisted))
            self.folders = folders
            listing_seconds = time.monotonic() - began
            if attachments:
                self._read_all(notes)
            usual_seconds = min(time.monotonic() - began, listing_seconds * 5)  # it seldom has to read
            self._next_walk = time.monotonic() + usual_seconds * _REST_FACTOR

    def _read_all(self, notes: set[str]) -> None:
        file = paths.cache_dir(self._vault) / "embeds.json"
        rules = ascii([__version__, *sorted(self._tags.exact)])
        with contextlib.suppress(ZenithError, OSError):
            if not self._notes and (stored := load_record(file, StoredEmbeds)).rules == rules:
                for path, known in stored.notes.items():
                    self._set(path, known)
        for path in self._notes.keys() - notes:
            self._set(path, None)
        if sum(map(self._read, notes)) >= _SAVE_AFTER_NOTES:
            with contextlib.suppress(OSError, UnicodeError):
                write_atomically(file, msgspec.json.encode(StoredEmbeds(rules=rules, notes=self._notes)))

    def _read(self, path: str) -> bool:
        """Whether it had changed."""
        self._unread.discard(path)
        try:
            if not (found := status(self._root + path)) or not stat.S_ISREG(found.st_mode):
                self._set(path, None)
                return True
            is_fresh = abs(time.time_ns() - found.st_ctime_ns) < _CLOCK_TICK_NS
            stamp = 0 if is_fresh else stamp_of(found)
            if stamp and stamp == self._notes.get(path, _UNSCANNED).stamp:
                return False
            with open(self._root + path, "rb") as file:
                data = file.read(min(found.st_size + 1, disk.MOST_TEXT_BYTES))
        except OSError:
            self._unread.add(path)
            return False
        targets = targets_in(path, data)
        self._set(path, ScannedNote(stamp, targets, bool(targets) and self._tags.finds(path, data)))
        return True

    def _set(self, path: str, known: ScannedNote | None) -> None:
        for target in self._notes.pop(path, _UNSCANNED).targets:
            self._users[link_key(target)].discard(path)
            self._touched.add(link_key(target))
        if known:
            self._notes[path] = known
            for target in known.targets:
                self._users[link_key(target)].add(path)
                self._touched.add(link_key(target))


def _may_use_attachments(path: str) -> bool:
    return ("/." not in path and path[0] != ".") or disk.in_trash(path)
