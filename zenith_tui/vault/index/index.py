"""The index, as the rest of the program sees it. No answer holds a private note, unless it is `for_user`."""

import asyncio
import contextlib
from collections.abc import Iterable
from typing import Any

import msgspec

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal
from zenith_tui.vault import obsidian
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.index import messages
from zenith_tui.vault.index.index_requests import Answer, IndexRequest, SearchNotes
from zenith_tui.vault.index.meaning_status import MeaningStatus
from zenith_tui.vault.index.supervisor import Interrupted, WorkerSupervisor
from zenith_tui.vault.presence import Presence, VaultGone

PATIENCE = 30.0
"""Seconds that a request waits for the first indexing, before it is answered from what there is."""

PDF_PATIENCE = 3.0
"""Seconds from when work on PDFs begins, in which an answer that they would change waits for them."""

_ATTEMPTS = 4


class Index(WorkerSupervisor):
    def __init__(self, config: Config, changes: VaultWatcher | None = None, *, embeds: bool = False) -> None:
        """Without `changes`, a file that is new since the start is found only by a listing or a `refresh`.

        An index that is watched, or that `embeds`, also works towards search by meaning.
        """
        super().__init__()
        self._embeds = embeds or changes is not None
        self.searched: Signal[()] = Signal()
        self._config, self._changes = config, changes
        self.root = config.vault
        self._presence = Presence(self.root)
        self._folder = self._presence.folder()
        self._is_closed = False
        config.changed.connect(self._follow_settings)
        if changes:
            changes.files_changed.connect(lambda paths: self._send(messages.ChangeHints(_nameable(paths))))
            changes.dot_files_changed.connect(self._follow_exclusions)
            changes.restarted.connect(self._rescan)

    async def wait_for_meaning(self, *, to_finish: bool) -> MeaningStatus:
        """Until its status is known; or, `to_finish`, until nothing more can be done for it."""
        self.start()
        await self._changed.until(
            lambda: self._problem or (self.meaning and not (to_finish and self.meaning.is_busy))
        )
        if not self.meaning or self._problem:
            raise ZenithError(self._problem or "")
        return self.meaning

    def start(self) -> None:
        """Returns at once. The first request starts the worker too."""
        if not self._is_closed:
            self._open(messages.WorkerSetup.of(self.root, self._config.settings, self._embeds))

    async def close(self) -> None:
        self._is_closed = True
        await super().close()

    async def wait(self, timeout: float | None = PATIENCE) -> bool:
        """Whether everything was indexed in time."""
        self.start()
        if not self.is_ready and timeout != 0:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    await self._changed.until(lambda: self.is_ready or self._problem)
        return self.is_ready

    async def wait_for_pdfs(self, patience: float | None = PDF_PATIENCE) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(None if patience is None else self._pdfs_began + patience):
                await self._changed.until(lambda: (self.is_ready and not self.pdfs_waiting) or self._problem)

    async def refresh(self, paths: Iterable[str]) -> None:
        """These files or folders have changed. Every later request is answered after they are read."""
        self._send(messages.Refresh(_nameable(paths)))

    async def ask(self, request: IndexRequest[Answer], *, wait: float | None = PATIENCE) -> Answer:
        answer = await self._ask(request, wait)
        if wait != 0 and (waiting := self.pdfs_waiting) and request.may_lack_pdfs(answer):
            await self.wait_for_pdfs()
            if self.pdfs_waiting != waiting:
                return await self._ask(request, wait)
        return answer

    async def _ask(self, request: IndexRequest[Answer], wait: float | None) -> Answer:
        encoded = _encoded(request)
        self._require_vault()
        self._retry()
        for attempt in range(_ATTEMPTS):
            await self.wait(wait)
            was_stalled = bool(self._problem)
            if self._config.privacy_problem and not request.for_user:  # any other, the worker finds itself
                from zenith_tui.vault.privacy import PrivacyPolicy  # slow to import

                await asyncio.to_thread(PrivacyPolicy.of(self._config).require_known)
            with contextlib.suppress(Interrupted):
                answer = await self._exchange(encoded)
                self._require_vault()
                if was_stalled and not attempt:
                    continue  # that failure may be from before the cause went, and have cut the wait short
                if isinstance(request, SearchNotes) and not request.for_user:  # a note's own query
                    self.searched.emit()
                return msgspec.msgpack.decode(answer, type=request.answer_type())
        raise ZenithError("The index worker stopped before it answered, several times. Try again shortly.")

    def _require_vault(self) -> None:
        """To the worker a vault that is gone looks empty, which must not pass for an answer."""
        before, self._folder = self._folder, self._presence.folder()
        if self._folder is None or (self._changes and not self._changes.is_present):
            self._folder = None
            raise VaultGone(self.root)
        if self._folder != before:
            self._start_over()

    def _follow_settings(self) -> None:
        if self._setup:
            self.start()
            self._rescan()  # the user may have said that a moved folder is public

    def _follow_exclusions(self, paths: list[str]) -> None:
        if any(path.partition("/")[2] == obsidian.APP_SETTINGS for path in paths):
            self._rescan()

    def _rescan(self) -> None:
        self._send(messages.Rescan())


def _encoded(request: IndexRequest[Any]) -> bytes:
    try:
        return msgspec.msgpack.encode(request)
    except UnicodeEncodeError:
        fields = {name: _encodable(value) for name, value in msgspec.structs.asdict(request).items()}
        return msgspec.msgpack.encode(type(request)(**fields))


def _nameable(paths: Iterable[str]) -> list[str]:
    """A file whose name is not UTF-8 is not indexed."""
    return [path for path in paths if path == _encodable(path)]


def _encodable(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_encodable, value))
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else value
