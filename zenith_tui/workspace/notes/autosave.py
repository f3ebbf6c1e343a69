"""Keeps one open note and its file in step.

Typing goes to a draft at once and to the file after a pause. A change to the file is merged into the
buffer. Where both changed the same words the buffer holds both, and the file is left alone until the user
has chosen.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Timer, in_background
from zenith_tui.vault import disk
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.diffs import changed_spans
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.merge import merge_keeping_both
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.vault.refusals import NoteChanged
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.drafts import Drafts, NoteDraft
from zenith_tui.workspace.notes.undo_stack import Edit
from zenith_tui.workspace.notifier import Notifier

AUTOSAVE_SECONDS = 2.0
DRAFT_SECONDS = 0.1
"""The pause between two drafts. The first is written at the first key."""
DRAFT_CHARACTERS_A_SECOND = 2_000_000
REWRITE_SECONDS = 0.1
"""Many programs save by emptying or removing the file first. They get this long to finish."""


class Autosave:
    def __init__(
        self,
        buffer: Buffer,
        config: Config,
        vault: Vault,
        notifier: Notifier,
        changed: Callable[[], None],
        follow_move: Callable[[Buffer], Awaitable[None]],
    ) -> None:
        """`changed` is called when the note's state (unsaved, conflicted, missing) may have changed.

        `follow_move` gives a missing buffer the path that its file has now, if it has one.
        """
        self.buffer, self._follow_move = buffer, follow_move
        self._config, self._vault, self._notifier, self._changed = config, vault, notifier, changed
        self._drafts = Drafts(config.vault)
        self._file_lock, self._draft_lock = asyncio.Lock(), asyncio.Lock()
        self._timer = Timer()
        self._drafting: asyncio.Task[None] | None = None
        self._drafted: NoteDraft | None = None
        self._file: disk.FileId | None = None
        buffer.edited.connect(self._on_edit)

    @property
    def at_risk(self) -> bool:
        """Whether there is typing that only this process holds."""
        return self.buffer.dirty and not (self._drafted and self._drafted.text == self.buffer.text)

    async def identify_file(self) -> None:
        self._file = (
            await asyncio.to_thread(disk.identity, self._config.vault, self.buffer.path) or self._file
        )

    async def find_file(self) -> list[str]:
        """Where the note's own file may be now, outside the trash."""
        found = disk.with_inodes(self._config.vault, [self._file.inode] if self._file else [])
        return await asyncio.to_thread(lambda: [path for path in found if not disk.in_trash(path)])

    async def is_now_at(self, path: str) -> bool:
        """Whether that is the note's own file, or has just its text, as a copy from another disk does."""
        text = await self._vault.as_user().read(path)
        file = await asyncio.to_thread(disk.identity, self._config.vault, path)
        # Without its time of birth, a new file that took the inode would pass for it.
        is_same_file = bool(file and file.born) and file == self._file
        return text is not None and (is_same_file or (text == self.buffer.base and bool(text.strip())))

    async def recover(self, draft: NoteDraft) -> None:
        self._drafted = draft
        await self.save()

    async def close(self) -> None:
        """What cannot be saved stays as a draft."""
        if self.buffer.dirty or self._drafted:
            await self.save()
        self._timer.cancel()

    async def sync(self) -> None:
        """Take in what the file holds now."""
        async with self._file_lock:
            try:
                await self._sync()
            except ZenithError as error:
                self.buffer.set_problem(str(error))
        self._changed()

    async def save(self, *, asked: bool = False) -> None:
        """Only if asked does it save a conflict, end a note's privacy, or restore an unchanged note."""
        buffer = self.buffer
        self._timer.cancel()
        async with self._file_lock:
            try:
                await self._save(asked)
                buffer.set_problem("")
            except (ZenithError, OSError) as error:
                if asked or buffer.problem != str(error):
                    self._notifier.notify(f"{buffer.path} is not saved; your text is kept. {error}", "error")
                buffer.set_problem(str(error))
        self._changed()
        await self._update_draft()

    async def edit_as(self, author: Actor, edit: Callable[[], str]) -> str:
        """Save the typing, then `edit` the buffer and save that apart, under the author's name."""
        async with self._file_lock:
            await self._sync()
            while self.buffer.dirty:
                if self.buffer.conflicted:
                    raise ZenithError(f"{self.buffer.path} holds a conflict. Settle that first.")
                await self._save(asked=False)
            outcome = edit()
            with contextlib.suppress(ZenithError, OSError):  # the save below reports it
                await self._write(asked=False, author=author)
        await self.save()
        return outcome

    async def _save(self, asked: bool) -> None:
        buffer, path = self.buffer, self.buffer.path
        await self._sync()
        if buffer.missing:  # a move that the watcher has yet to report must not leave two notes
            await self._follow_move(buffer)
            if buffer.path != path:
                await self._sync()
        if asked or (buffer.dirty and not buffer.conflicted):
            await self._write(asked)

    async def _write(self, asked: bool, author: Actor | None = None) -> None:
        buffer = self.buffer
        text, base = buffer.text, None if buffer.missing else buffer.base
        if not asked and await asyncio.to_thread(self._would_expose, buffer.base, text):
            raise ZenithError("It would no longer be private. If you mean that, press Ctrl+S in the note.")
        try:
            written = await self._vault.as_user().save(buffer.path, text, base, author)
        except NoteChanged:  # between our read and our write
            await self._sync()
            return
        buffer.rebase(text)
        await self._absorb(written)

    def _would_expose(self, before: str, after: str) -> bool:
        """A slip of the hand in the tag or the properties must not show the note to agents."""
        privacy, path = PrivacyPolicy.of(self._config), self.buffer.path
        return privacy.hides(path, before) and not privacy.hides(path, after)

    async def _sync(self) -> None:
        buffer, read = self.buffer, self._vault.as_user().read
        on_disk = await read(buffer.path)
        if not on_disk and on_disk != buffer.base:
            await asyncio.sleep(REWRITE_SECONDS)
            on_disk = await read(buffer.path)
        buffer.set_missing(on_disk is None)
        if on_disk is not None:
            await self.identify_file()
            await self._absorb(on_disk)

    async def _absorb(self, on_disk: str) -> None:
        buffer = self.buffer
        while on_disk != buffer.base:
            typed = buffer.text
            edits = await asyncio.to_thread(_merge, buffer.base, typed, on_disk)
            if buffer.text is not typed:
                continue
            was_conflicted = buffer.conflicted
            buffer.rebase(on_disk)
            buffer.absorb(edits)
            if buffer.conflicted and not was_conflicted:
                self._notifier.notify(
                    f"{buffer.path} changed where you were typing. Both versions are in the note.",
                    "warning",
                )

    def _on_edit(self, edit: Edit) -> None:
        self._timer.cancel()
        if self.buffer.dirty or self.buffer.problem:
            self._timer.start(AUTOSAVE_SECONDS, lambda: in_background(self.save()))
        if not self._drafting or self._drafting.done():
            self._drafting = in_background(self._keep_drafting())

    async def _keep_drafting(self) -> None:
        while await self._update_draft():  # noqa: ASYNC110 (a throttle)
            await asyncio.sleep(max(DRAFT_SECONDS, len(self.buffer.text) / DRAFT_CHARACTERS_A_SECOND))

    async def _update_draft(self) -> bool:
        """Returns whether there was anything to do."""
        async with self._draft_lock:
            buffer, old = self.buffer, self._drafted
            new = NoteDraft(path=buffer.path, base=buffer.base, text=buffer.text) if buffer.dirty else None
            if new == old:
                return False
            try:
                await asyncio.to_thread(self._drafts.replace, old, new)
            except OSError as error:
                buffer.set_problem(f"No draft can be kept: {error}")
                self._changed()
                return False
            self._drafted = new
            return True


def _merge(base: str, typed: str, on_disk: str) -> list[Edit]:
    """The edits that bring an outside change into the typed text."""
    merged = on_disk if typed == base else merge_keeping_both(base, typed, on_disk)
    return [Edit(h.start, h.end, merged[h.new_start : h.new_end]) for h in changed_spans(typed, merged)]
