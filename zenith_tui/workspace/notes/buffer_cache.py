"""The notes held in memory: the one on screen, recent ones, and any with unsaved text or an anchor."""

import asyncio
import contextlib
from collections.abc import Callable

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal
from zenith_tui.storage import load_record
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.kinds import is_note
from zenith_tui.workspace.notes.autosave import Autosave
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.drafts import Drafts, NoteDraft
from zenith_tui.workspace.notifier import Notifier

KEPT_NOTES = 20
MOST_MOVE_CANDIDATES = 20


class BufferCache:
    def __init__(self, config: Config, vault: Vault, notifier: Notifier, changed: Callable[[], None]) -> None:
        self._config, self._vault, self._notifier, self._changed = config, vault, notifier, changed
        self.moved: Signal[str, str] = Signal()
        """A note's old path and its new one."""
        self._autosaves: dict[Buffer, Autosave] = {}
        """Least recently opened first."""

    async def load(self, path: str) -> Buffer:
        """The buffer of a note, up to date with its file."""
        if buffer := self._find(path):
            await self._autosaves[buffer].sync()
        if not buffer or (buffer.missing and not buffer.dirty):
            text = await self._vault.as_user().read(path)
            if text is None:
                raise ZenithError(f"There is no note at {path}.")
            buffer = self._find(path) or self._add(Buffer(path, text))
            await self._autosaves[buffer].identify_file()
        self._autosaves[buffer] = self._autosaves.pop(buffer)
        for old in list(self._autosaves)[:-KEPT_NOTES]:
            if not (old.dirty or old.anchors):
                del self._autosaves[old]
        return buffer

    async def save(self, buffer: Buffer, *, asked: bool = False) -> None:
        if buffer in self._autosaves and (asked or buffer.dirty or buffer.problem):
            await self._autosaves[buffer].save(asked=asked)

    async def edit_as(self, author: Actor, buffer: Buffer, edit: Callable[[], str]) -> str:
        return await self._autosaves[buffer].edit_as(author, edit)

    async def save_all(self) -> list[str]:
        """Gives the reason for each note whose typing is now neither in its file nor in a draft."""
        for buffer in list(self._autosaves):
            await self.save(buffer)
        return [
            f"Your typing in {each.buffer.path} is not saved. {each.buffer.problem}"
            for each in self._autosaves.values()
            if each.at_risk
        ]

    async def close(self) -> None:
        for autosave in list(self._autosaves.values()):
            await autosave.close()

    async def recover(self) -> list[Buffer]:
        """The notes whose typing was cut short. It is merged and saved, as it was about to be."""
        recovered = []
        for file in await asyncio.to_thread(Drafts(self._config.vault).files):
            try:
                draft = await asyncio.to_thread(load_record, file, NoteDraft)
            except ZenithError as error:
                self._notifier.notify(str(error), "error")
                continue
            recovered.append(self._add(Buffer(draft.path, draft.text, draft.base)))
            await self._autosaves[recovered[-1]].recover(draft)
        return recovered

    async def renamed(self, old: str, new: str) -> None:
        if buffer := self._find(old):
            buffer.rename(new)
            await self._autosaves[buffer].sync()
        self.moved.emit(old, new)

    async def follow(self, changed: list[str], shown: Buffer | None) -> None:
        """Files changed. Other notes catch up when they are next opened or saved."""
        for buffer, autosave in list(self._autosaves.items()):
            if buffer is shown or buffer.dirty or buffer.anchors:
                found = []
                if any(buffer.path == path or buffer.path.startswith(f"{path}/") for path in changed):
                    await autosave.sync()
                    # Its new path may be one of thousands, or have come in an earlier report.
                    found = await autosave.find_file() if buffer.missing else []
                old = buffer.path
                if buffer.missing and (moved := await self._moved_to(autosave, found, changed)):
                    await self.renamed(old, moved)

    async def _follow_move(self, buffer: Buffer) -> None:
        autosave, old = self._autosaves.get(buffer), buffer.path
        new = autosave and await self._moved_to(autosave, await autosave.find_file(), [])
        if new and buffer.path == old:
            buffer.rename(new)
            self.moved.emit(old, new)

    async def _moved_to(self, autosave: Autosave, found: list[str], changed: list[str]) -> str | None:
        name = autosave.buffer.path.rpartition("/")[2]
        candidates = sorted(filter(is_note, changed), key=lambda path: not path.endswith(name))
        for path in [*filter(is_note, found), *candidates[:MOST_MOVE_CANDIDATES]]:
            with contextlib.suppress(ZenithError):
                if not self._find(path) and await autosave.is_now_at(path):
                    return path
        return None

    def _find(self, path: str) -> Buffer | None:
        return next((buffer for buffer in self._autosaves if buffer.path == path), None)

    def _add(self, buffer: Buffer) -> Buffer:
        self._autosaves[buffer] = Autosave(
            buffer, self._config, self._vault, self._notifier, self._changed, self._follow_move
        )
        return buffer
