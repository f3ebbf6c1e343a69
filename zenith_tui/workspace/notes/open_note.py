"""The note that the user has open, and the way there and back."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from zenith_tui import paths
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal, in_background
from zenith_tui.storage import Record, load_record, save_record
from zenith_tui.vault import disk, obsidian
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.changeset import Change
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.index_requests import FindNames, FindTags, ResolveLink
from zenith_tui.vault.kinds import is_note, is_pdf
from zenith_tui.vault.links import parse_link
from zenith_tui.vault.pdf.pdf_pages import linked_page
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.windows_paths import is_share_or_device
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.layout.tiling import NOTE
from zenith_tui.workspace.notes import sharing
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.buffer_cache import BufferCache
from zenith_tui.workspace.notes.references import parse_reference, references_at
from zenith_tui.workspace.notes.undo_stack import Edit
from zenith_tui.workspace.notifier import Notifier

if TYPE_CHECKING:
    from zenith_tui.vault.index.results import NameMatch
    from zenith_tui.vault.markdown.note import Heading, Note

MOST_RECENT = 50
UNLINKABLE = '#|^[]:*?"<>\\'


class SavedOpenNote(Record):
    current: str | None = None
    recent: list[str] = []  # noqa: RUF012 (msgspec copies it)


class OpenNote:
    def __init__(self, config: Config, vault: Vault, index: Index, tiles: Tiles, notifier: Notifier) -> None:
        self.buffer: Buffer | None = None
        self.recent: list[str] = []
        """Newest first."""
        self.back: list[tuple[Buffer, int]] = []
        self.forward: list[tuple[Buffer, int]] = []
        """Notes, each with where it was scrolled to."""
        self.changed: Signal[()] = Signal()
        """Another note is open, or this one was saved, moved, or turned from reading to editing."""
        self.selection_changed: Signal[()] = Signal()
        self.edited: Signal[Edit] = Signal()
        self.jumped: Signal[()] = Signal()
        """`buffer.top` was set."""
        self.pdf_requested: Signal[str, int] = Signal()
        """With the page. A PDF is shown over the tiles, and never becomes the open note."""
        self._config, self._vault, self._index = config, vault, index
        self._tiles, self._notifier = tiles, notifier
        self._buffers = BufferCache(config, vault, notifier, self.changed.emit)
        self._buffers.moved.connect(self._on_moved)
        self._following = contextlib.ExitStack()
        self._record_lock = asyncio.Lock()

    @property
    def current(self) -> str | None:
        return self.buffer.path if self.buffer else None

    @property
    def _file(self) -> Path:
        return paths.state_dir(self._config.vault) / "desk.json"  # as the first release named it

    async def start(self, changes: VaultWatcher) -> None:
        changes.files_changed.connect(self._on_files_changed)
        changes.restarted.connect(self._on_watch_restarted)
        self._vault.changed.connect(self._on_files_changed)
        saved = SavedOpenNote()
        with contextlib.suppress(ZenithError):  # the list of recent notes is not worth a message
            saved = await asyncio.to_thread(load_record, self._file, SavedOpenNote)
        self.recent, current = saved.recent, saved.current
        for buffer in await self._buffers.recover():
            self._notifier.notify(f"Recovered unsaved typing in {buffer.path}.")
            current = buffer.path
        if current and not self.buffer:
            with contextlib.suppress(ZenithError):
                await self.open(current, focus=False)

    async def close(self) -> None:
        await self._buffers.close()
        if self.recent:
            await self._remember()

    async def open(
        self, path: str, line: int | None = None, *, subpath: str = "", focus: bool = True
    ) -> None:
        """Shows a note, at a line or at a link's `#Heading` or `#^block`. A PDF's line is its page."""
        path = disk.locate(self._config.vault, path)
        if is_pdf(path):
            self.pdf_requested.emit(path, linked_page(subpath) or line or 1)
            return
        if not is_note(path):
            raise ZenithError(f"{path} is not a note, so it cannot be shown here.")
        buffer = await self._buffers.load(path)
        offset = buffer.offset_of(line) if line else None
        if subpath:
            found = await asyncio.to_thread(lambda: _parse(buffer.text).locate(subpath))
            offset = found.start if found else None
        if subpath and offset is None:
            self._notifier.notify(f"{path} has no #{subpath}.", "warning")
        if self.buffer and (buffer is not self.buffer or offset is not None):
            self.back = [*self.back[-MOST_RECENT:], (self.buffer, self.buffer.top)]
            self.forward.clear()
        if offset is not None:
            buffer.select(offset)
        self._show(buffer, offset, focus=focus)

    async def open_reference(self, text: str, source: str = "") -> bool:
        """Opens a path or `[[link]]`, and says whether it led to a note. `source` is the note it is in."""
        name, subpath, line = parse_reference(text)
        path = await self.resolve(name, source)
        if path and (is_note(path) or is_pdf(path)):
            await self.open(path, line, subpath=subpath)
            return True
        return False

    async def open_reference_at(self, line: str, index: int, folder: Path | None = None) -> bool:
        """Opens the note that is named at one character of a line of text, if any is.

        A file in `folder` is the one meant, even if the vault has a note of that name.
        """
        for reference in references_at(line, index):
            name, _, number = parse_reference(reference)
            is_path = not (reference.endswith("]]") or is_share_or_device(name, self._config.vault))
            if folder and is_path and await asyncio.to_thread(os.path.isfile, folder / name):
                file = (folder / name).resolve()
                is_ours = file.is_relative_to(self._config.vault)
                return is_ours and await self.open_reference(f"{file}:{number}" if number else str(file))
            if await self.open_reference(reference):
                return True
        return False

    async def resolve(self, name: str, source: str = "") -> str | None:
        """The file that a link's name, or a path, leads to. An empty name is the source itself."""
        if not name:
            return source or None
        root = self._config.vault
        with contextlib.suppress(ZenithError):
            if not source and (root / (path := disk.locate(root, name))).is_file():
                return path
        return await self._index.ask(ResolveLink(parse_link(name).target, source, for_user=True), wait=0)

    async def create(self, name: str, text: str = "") -> None:
        """Opens a new note for typing; or the old one, if the name is taken and there is no `text` for it.

        A bare name goes where Obsidian is set to put new notes.
        """
        if bad := sorted(set(name) & set(UNLINKABLE)):
            raise ZenithError(f"A link could not name this note. Leave out: {' '.join(bad)}")
        root, name = self._config.vault, name.strip()
        if "/" not in name:
            name = f"{obsidian.new_note_folder(root, self.current)}/{name}"
        path = disk.locate(root, name if is_note(name) else f"{name}.md")
        if new := await self._vault.as_user().read(path) is None:
            await self._vault.as_user().save(path, text, None)
        elif text:
            raise ZenithError(f"{path} already exists. Choose another name.")
        await self.open(path)
        if new:
            self.set_editing(True)

    async def go(self, *, forward: bool) -> None:
        """Back or forward, passing over notes that have gone."""
        source, target = (self.forward, self.back) if forward else (self.back, self.forward)
        while source:
            old, top = source.pop()
            with contextlib.suppress(ZenithError):
                buffer = await self._buffers.load(old.path)
                target += [(self.buffer, self.buffer.top)] if self.buffer else []
                self._show(buffer, min(top, len(buffer.text)), focus=True)
                return
        self.changed.emit()

    def put_away(self) -> None:
        """Closes the note tile."""
        self._show(None, None, focus=False)

    def set_editing(self, editing: bool) -> None:
        if self.buffer:
            self.buffer.set_editing(editing)
            in_background(self._buffers.save(self.buffer))
            self.changed.emit()

    async def save(self, *, asked: bool = False) -> None:
        if self.buffer:
            await self._buffers.save(self.buffer, asked=asked)

    async def edit_as(self, author: Actor, buffer: Buffer, edit: Callable[[], str]) -> str:
        """Make an edit that the user asked of an agent, in a buffer that an anchor holds."""
        return await self._buffers.edit_as(author, buffer, edit)

    async def save_all(self) -> list[str]:
        """Saves all typing, as a draft if need be. Gives a sentence for each note where both failed."""
        return await self._buffers.save_all()

    async def move(self, path: str, new_path: str) -> None:
        """Renames a file or folder, and repairs the links to it."""
        await self.save_all()
        moved = await self._vault.as_user().move(path, new_path)
        for old, new in moved.files.items():
            await self._buffers.renamed(old, new)
        in_background(self._tell_unrepaired([Change(old, new) for old, new in moved.files.items()]))

    async def delete(self, path: str) -> None:
        await self.save_all()
        deleted = await self._vault.as_user().delete(path)
        if f"{self.current}/".startswith(f"{deleted}/"):
            self.put_away()

    async def names(self, fuzzy: str, limit: int) -> list[NameMatch]:
        return await self._index.ask(FindNames(fuzzy, limit, for_user=True), wait=0)

    async def tags(self, typed: str, limit: int) -> list[str]:
        return [tag for tag, _ in await self._index.ask(FindTags(typed, limit, for_user=True), wait=0)]

    async def headings_of(self, name: str, source: Buffer) -> list[Heading]:
        """Of the note that a link in `source` names; with no name, of `source` itself."""
        path = await self.resolve(name, source.path)
        text = source.text if path == source.path else None
        if path and text is None and is_note(path):
            text = await self._vault.as_user().read(path)
        return await asyncio.to_thread(lambda: _parse(text or "").headings)

    async def is_private(self, buffer: Buffer) -> bool:
        """By the file, and by the text on screen: a tag counts from the moment it is typed."""
        if await self._vault.public.is_private(buffer.path):
            return True
        privacy, checked = PrivacyPolicy.of(self._config), None
        while checked is not buffer.text:
            checked = buffer.text
            if await asyncio.to_thread(privacy.hides, buffer.path, checked):
                return True
        return False

    async def current_for_agents(self) -> str | None:
        """The open note, else Obsidian's. None if it is private. Typing is saved, since they will read it."""
        if not (buffer := self.buffer):
            return await sharing.open_in_obsidian(self._vault.public)
        await self._buffers.save(buffer)
        return None if buffer.missing or await self.is_private(buffer) else buffer.path

    async def context_for_agents(self) -> sharing.NoteContext | None:
        buffer = self.buffer
        if not (path := await self.current_for_agents()):
            return None
        if buffer:
            return sharing.context_of(buffer)
        if not is_note(path):
            return None
        return sharing.NoteContext(path, (await self._vault.public.read(path)).text)

    async def _tell_unrepaired(self, moves: list[Change]) -> None:
        from zenith_tui.vault.damage import damage  # brings in the parsers

        for sentence in await damage(self._config, self._index, moves):
            self._notifier.notify(sentence, "warning")

    def _show(self, buffer: Buffer | None, top: int | None, *, focus: bool) -> None:
        if self.buffer and self.buffer is not buffer:
            in_background(self._buffers.save(self.buffer))
        self._following.close()
        self.buffer = buffer
        if buffer:
            self._following.callback(buffer.moved.connect(self.selection_changed.emit))
            self._following.callback(buffer.edited.connect(self.edited.emit))
            self.recent = list(dict.fromkeys([buffer.path, *self.recent]))[:MOST_RECENT]
            if top is not None:
                buffer.scroll_to(top)
            self._tiles.add(NOTE, focus=focus)
        else:
            self._tiles.remove(NOTE)
        self.changed.emit()
        if top is not None:
            self.jumped.emit()
        in_background(self._remember())

    async def _remember(self) -> None:
        async with self._record_lock:
            record = SavedOpenNote(current=self.current, recent=self.recent)
            with contextlib.suppress(OSError):  # on a full disk, this must not upset a stop
                await asyncio.to_thread(save_record, self._file, record)

    def _on_moved(self, old: str, new: str) -> None:
        if old in self.recent:
            self.recent = list(dict.fromkeys(new if path == old else path for path in self.recent))
            in_background(self._remember())

    def _on_watch_restarted(self) -> None:
        if self.buffer:
            self._on_files_changed([self.buffer.path])

    def _on_files_changed(self, changed: list[str]) -> None:
        in_background(self._buffers.follow(changed, self.buffer))


def _parse(text: str) -> Note:
    from zenith_tui.vault.markdown.note import parse  # slow to import

    return parse(text)
