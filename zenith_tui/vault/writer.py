"""The one thread that changes notes and history, under a lock that orders it with other processes."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import random
import sqlite3
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from zenith_tui import paths
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal, in_background
from zenith_tui.vault.catalog import IndexedFacts
from zenith_tui.vault.changeset import Change, Changeset, paths_in
from zenith_tui.vault.commit import Committer, Shield
from zenith_tui.vault.history.database import Database, set_aside_if_damaged
from zenith_tui.vault.history.entries import USER, Attribution
from zenith_tui.vault.history.log import Log
from zenith_tui.vault.history.recorder import Recorder
from zenith_tui.vault.in_place import Overtaken
from zenith_tui.vault.kinds import holds_links
from zenith_tui.vault.presence import Presence
from zenith_tui.vault.privacy import PrivacyPolicy

if TYPE_CHECKING:
    from filelock import BaseFileLock

log = logging.getLogger(__name__)

T = TypeVar("T")
Plan = Callable[[Changeset], T]
"""Reads the vault through a changeset and adds its changes. It may be run more than once."""

_LOCK_PATIENCE = 40.0
_ATTEMPTS = 20
_PAUSE = 0.002
_PRUNE_SECONDS = 3600.0
_PRUNE_SHARE = 20
"""History is pruned each time this fraction of its allowance has been added."""


@dataclass(frozen=True)
class Written(Generic[T]):
    result: T
    changes: list[Change]
    entry: int | None
    paths: list[str]
    """The files and folders that changed."""


class HistoryStore:
    """History's parts, for use in the writer's thread."""

    def __init__(self, config: Config) -> None:
        self.database = Database(_database_file(config.vault))
        self.log = Log(self.database)
        self.recorder = Recorder(config, self.database, self.log)


class Writer:
    def __init__(
        self,
        config: Config,
        refresh: Callable[[list[str]], Awaitable[None]] | None = None,
        shield: Shield | None = None,
        snapshot: Callable[[], AbstractContextManager[IndexedFacts | None]] = contextlib.nullcontext,
    ) -> None:
        """`refresh` tells the index of a write, so that the very next search finds it."""
        self.written: Signal[list[str]] = Signal()
        self.root = config.vault
        self.presence = Presence(self.root)
        self.is_new = False
        """Whether this vault had no history when we started."""
        self._config, self._refresh, self._shield = config, refresh, shield
        self._snapshot = snapshot
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="vault-writer")
        self._store: HistoryStore | None = None
        self._pruned_at = 0.0
        self._pruned_size = 0

    @property
    def log(self) -> Log:
        """For a plan, which runs while history is open."""
        assert self._store
        return self._store.log

    async def rehearse(self, plan: Plan[T]) -> tuple[T, Changeset]:
        """Work a plan out, and write nothing."""
        return await self.run(lambda _: self._work_out(plan))

    def _work_out(self, plan: Plan[T]) -> tuple[T, Changeset]:
        with self._snapshot() as index:
            changeset = Changeset(self.root, index, PrivacyPolicy.of(self._config).exposes)
            return plan(changeset), changeset

    async def apply(self, attribution: Attribution, plan: Plan[T], *, refreshes: bool = True) -> Written[T]:
        """Once begun, the write runs to its end even if the caller is cancelled.

        Unless it `refreshes`, the caller must call `refresh`.
        """
        written = await self.run(lambda store: self._apply(store, attribution, plan))
        if refreshes:
            await self.refresh(written.paths)
        return written

    async def refresh(self, changed: list[str]) -> None:
        if changed:
            self.written.emit(changed)
            if self._refresh:
                with contextlib.suppress(ZenithError):  # the write stands, and must be reported as made
                    await self._refresh(changed)

    async def recover(self) -> None:
        self.is_new = not _database_file(self.root).exists()
        if self._committer.is_unfinished:
            await self.run(lambda _: None)

    async def run(self, work: Callable[[HistoryStore], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(self._locked, work))

    async def transact(self, work: Callable[[HistoryStore], T]) -> T:
        def in_transaction(store: HistoryStore) -> T:
            self.presence.require()  # or every note would be recorded as deleted
            with store.database.transaction():
                result = work(store)
            self._prune(store)
            return result

        return await self.run(in_transaction)

    def soon(self, work: Callable[[HistoryStore], object]) -> None:
        """For bookkeeping that nobody waits for, and that a full disk may cost."""

        async def attempt() -> None:
            try:
                await self.transact(work)
            except ZenithError as error:
                log.warning("%s", error)

        in_background(attempt())

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._close))

    def _close(self) -> None:
        if self._store:
            self._committer.close()
            self._store.database.close()
            self._store = None

    def _locked(self, work: Callable[[HistoryStore], T]) -> T:
        with _explained(), self._lock.acquire(_LOCK_PATIENCE, poll_interval=0.002):
            try:
                return self._recovered(work)
            except sqlite3.Error as error:
                self._close()
                if not set_aside_if_damaged(_database_file(self.root), error):
                    raise
            return self._recovered(work)

    def _recovered(self, work: Callable[[HistoryStore], T]) -> T:
        store = self._store = self._store or HistoryStore(self._config)
        if self.presence.folder():
            self._committer.recover(lambda key: store.database.fact("last commit") == key)
        return work(store)

    def _apply(self, store: HistoryStore, attribution: Attribution, plan: Plan[T]) -> Written[T]:
        for attempt in range(_ATTEMPTS):
            time.sleep(random.uniform(0, attempt * _PAUSE))  # out of step with whoever overtook us
            self.presence.require()
            result, changeset = self._work_out(plan)
            with contextlib.suppress(Overtaken):
                entry = self._commit(store, attribution, changeset)
                folders = [] if changeset.changes else list(changeset.folders)
                return Written(result, changeset.changes, entry, paths_in(changeset.changes) + folders)
        raise ZenithError("Nothing was written: another program keeps changing the note. Try again.")

    def _commit(self, store: HistoryStore, attribution: Attribution, changeset: Changeset) -> int | None:
        entry, changes = None, changeset.changes

        @contextlib.contextmanager
        def recording(key: str) -> Iterator[None]:
            # Once notes change, all that watch them compete with us. But a new path is known only by then.
            only_rewrites = all(each.old == each.new for each in changes)
            with store.database.transaction():
                if only_rewrites:
                    record(key)
                yield
                if not only_rewrites:
                    record(key)

        def record(key: str) -> None:
            nonlocal entry
            if not PrivacyPolicy.of(self._config).problem():
                entry = store.recorder.record(attribution, changes, changeset.job)
            store.database.set_fact("last commit", key)

        if not changeset.is_empty:
            privacy = PrivacyPolicy.of(self._config)
            by_agent = attribution.pane is not None or attribution.author != USER
            if not privacy.problem():
                with store.database.transaction():
                    store.recorder.follow_moves(paths_in(changes), search="")
            leaving = [(each.old, None) for each in changes if each.old and each.old != each.new]
            # An attachment that is renamed to a note comes without its contents.
            arriving = [
                (each.new, changeset.read(each.new) or b"" if each.after is None else each.after)
                for each in changes
                if each.new and (each.after is not None or holds_links(each.new))
            ]
            privacy.before_write([*leaving, *arriving], by_agent=by_agent)
            self._committer.commit(changeset, privacy, recording)
            self._prune(store)
        return entry

    def _prune(self, store: HistoryStore) -> None:
        database, settings = store.database, self._config.settings
        with contextlib.suppress(sqlite3.Error):  # the write before it stands, and must not be made again
            grown = database.size() - self._pruned_size
            if grown * _PRUNE_SHARE > settings.history_megabytes * 1_000_000 or (
                time.time() > self._pruned_at + _PRUNE_SECONDS
            ):
                with database.transaction():
                    dropped = store.log.prune(settings)
                if dropped:
                    database.shrink()
                self._pruned_at, self._pruned_size = time.time(), database.size()

    @cached_property
    def _lock(self) -> BaseFileLock:
        from filelock import FileLock  # slow to import

        return FileLock(paths.state_dir(self.root) / "write.lock")

    @cached_property
    def _committer(self) -> Committer:
        return Committer(self.root, paths.state_dir(self.root) / "journal", self._shield)


def _database_file(root: Path) -> Path:
    return paths.state_dir(root) / "history.db"


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    """Names no file, since the one that failed may be private."""
    try:
        yield
    except TimeoutError as error:
        raise ZenithError(
            "Nothing was written: another program holds a lock on the vault or the note. Try again."
        ) from error
    except OSError as error:
        raise ZenithError(
            f"Nothing was written: {error.strerror}. Put that right, then try again."
        ) from error
    except sqlite3.Error as error:
        raise ZenithError(f"Nothing was written, because history cannot be kept: {error}.") from error
