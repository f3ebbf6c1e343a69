"""History as the user meets it: what changed, undoing it, and following other programs' changes."""

import asyncio
import contextlib
import logging
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal, in_background
from zenith_tui.vault import disk
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.approval import Difference
from zenith_tui.vault.changeset import Change, Changeset, net_changes
from zenith_tui.vault.history.entries import USER, Attribution, HistoryEntry, TurnChanges
from zenith_tui.vault.history.recorder import Recorder
from zenith_tui.vault.history.repairs import Repairs
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.vault.text import decode
from zenith_tui.vault.writer import Writer

log = logging.getLogger(__name__)

T = TypeVar("T")
_RETRY = 5.0
_FILES_AT_ONCE = 200
"""Between two batches, a waiting write gets its turn."""
_SAVE_GRACE = 0.25
"""Some editors save by removing the file and writing it anew, and the other half of a move may be reported
late. So a file counts as gone, or as replaced, only after this long."""
_UNANNOUNCED_EDIT = 3.0
_FIRST_COPIES_PATIENCE = 2.0


class History:
    def __init__(self, config: Config, writer: Writer) -> None:
        self.changed: Signal[()] = Signal()
        self.repairs = Repairs(writer)
        self._config, self._writer = config, writer
        self._hints: set[str] = set()
        self._follower: asyncio.Task[None] | None = None
        self._surveyor: asyncio.Task[None] | None = None
        self._retry: asyncio.TimerHandle | None = None
        self._surveyed_for: object = None
        self._in_turn: weakref.WeakSet[Actor] = weakref.WeakSet()
        self._editing: dict[tuple[Actor, str], float] = {}
        """Since when an agent's own editor has been about to change a file."""
        writer.written.connect(lambda _: self.changed.emit())

    async def entries(
        self, *, pane: str | None = None, note: str | None = None, limit: int = -1
    ) -> list[HistoryEntry]:
        return await self._writer.run(lambda store: store.log.entries(pane=pane, note=note, limit=limit))

    async def entry(self, number: int) -> HistoryEntry:
        return await self._writer.run(lambda store: store.log.entry(number))

    async def differences(self, number: int) -> list[Difference]:
        return await self._writer.run(lambda store: differences(store.log.changes(number).values()))

    async def last_turn(self, who: str) -> TurnChanges:
        await self.settled()
        return await self._writer.run(lambda store: store.log.last_turn(who))

    async def made_in_turn(self, who: str) -> list[HistoryEntry]:
        """Its own changes alone, which need no wait for the watcher."""
        return await self._writer.run(lambda store: store.log.last_turn(who).own)

    async def undo(self, numbers: Sequence[int]) -> HistoryEntry:
        """Take back these entries together, or none of them. Gives the undo's, or if private the first."""
        if problem := await asyncio.to_thread(self._privacy_problem):
            raise ZenithError(f"Nothing can be undone until it is known what is private. Fix this: {problem}")
        unique = tuple(sorted(set(numbers)))

        def plan(changeset: Changeset) -> None:
            from zenith_tui.vault.history.undo import plan_undo  # brings in the parsers

            plan_undo(changeset, self._writer.log, PrivacyPolicy.of(self._config), unique)

        await self._writer.transact(lambda store: store.recorder.find_moved_notes())
        written = await self._writer.apply(Attribution(USER, kind="undo", undoes=unique), plan)
        return await self.entry(written.entry or unique[0])

    def begin_turn(self, actor: Actor) -> None:
        self._in_turn.add(actor)
        attribution, now = Attribution(actor.name, actor.pane_id), time.time()
        self._writer.soon(lambda store: store.log.begin_turn(attribution, now))

    def end_turn(self, actor: Actor) -> None:
        if actor not in self._in_turn:
            return
        self._in_turn.remove(actor)
        self._editing = {key: since for key, since in self._editing.items() if key[0] is not actor}
        attribution, now = Attribution(actor.name, actor.pane_id), time.time()
        self._writer.soon(lambda store: store.log.end_turn(attribution, now))

    async def attribute(self, actor: Actor, path: str, *, done: bool) -> None:
        """An agent's own editor is about to change a file, or is done. A rejected edit is never done."""
        await self._observe([path], alone=done)
        if not done:
            self._editing[actor, path] = time.time()
            return
        since = self._editing.pop((actor, path), time.time() - _UNANNOUNCED_EDIT)
        attribution = Attribution(actor.name, actor.pane_id)
        await self._writer.transact(lambda store: store.log.attribute(attribution, path, since))
        self.changed.emit()

    def notice(self, paths: Iterable[str]) -> None:
        """Files or folders that may have changed."""
        self._hints.update(paths)
        if not self._follower or self._follower.done():
            self._follower = in_background(self._follow())

    def survey(self) -> None:
        """Bring the baseline up to date in the background, recording what no watcher reported."""
        self._surveyor = in_background(self._survey(self._surveyor))

    def follow_privacy(self) -> None:
        """Survey at the first call, and at each later one if what is private has changed."""
        settings = self._config.settings
        rule = settings.private_tags, settings.private_folders
        if rule != self._surveyed_for:
            self._surveyed_for = rule
            self.survey()

    async def settled(self) -> None:
        """Return once every change noticed so far is recorded."""
        if self._follower:
            await asyncio.wait([self._follower])

    async def first_copies_made(self) -> None:
        """On a vault's very first start, give the baseline a moment: a change before it has no "before"."""
        if self._surveyor and self._writer.is_new:
            await asyncio.wait([self._surveyor], timeout=_FIRST_COPIES_PATIENCE)

    async def close(self) -> None:
        if self._surveyor:
            self._surveyor.cancel()
        await self.settled()
        if self._retry:
            self._retry.cancel()
        self.repairs.close()

    async def _survey(self, earlier: asyncio.Task[None] | None) -> None:
        if earlier:
            await earlier
        if not await asyncio.to_thread(self._privacy_problem):
            with self._catching_up_on_failure():
                await self._observe(await self._writer.transact(lambda store: store.recorder.survey()))
                await self._writer.transact(lambda store: store.recorder.finish_survey())

    async def _follow(self) -> None:
        while self._hints:
            hints, self._hints = self._hints, set()
            with self._catching_up_on_failure():
                await self._observe(hints)

    @contextlib.contextmanager
    def _catching_up_on_failure(self) -> Iterator[None]:
        """What a full disk kept out of history is found by a survey, which is tried until it works."""

        def retry() -> None:
            self._retry = None
            self.survey()

        try:
            yield
        except ZenithError as error:
            log.warning("History has fallen behind: %s", error)
            self._retry = self._retry or asyncio.get_running_loop().call_later(_RETRY, retry)

    async def _observe(self, hints: Iterable[str], *, alone: bool = False) -> None:
        present, departed = await self._writer.run(lambda store: store.recorder.expand(hints))
        await self._record(present, departed, alone)
        if departed:
            await asyncio.sleep(0 if alone else _SAVE_GRACE)
            late, self._hints = self._hints, set()
            arrived, also_departed = await self._writer.run(lambda store: store.recorder.expand(late))
            self.notice(also_departed)
            await self._record([*arrived, *departed], also_departed, alone)

    async def _record(self, paths: list[str], not_yet: list[str], alone: bool) -> None:
        """Of the paths in `not_yet`, only moves are recorded."""
        among = [*paths, *not_yet]
        if moves := await self._if_privacy_known(
            lambda recorder: recorder.follow_moves(among, search=disk.TRASH)
        ):
            self.repairs.follow(moves)
        for start in range(0, len(paths), _FILES_AT_ONCE):
            batch = paths[start : start + _FILES_AT_ONCE]
            announced = batch if alone else {path for _, path in self._editing}
            await self._if_privacy_known(partial(Recorder.observe, paths=batch, alone=announced))

    async def _if_privacy_known(self, record: Callable[[Recorder], T]) -> T | None:
        """Otherwise the survey catches up, once it is."""
        recorded = await self._writer.transact(
            lambda store: None if self._privacy_problem() else record(store.recorder)
        )
        if recorded:
            self.changed.emit()
        return recorded

    def _privacy_problem(self) -> str | None:
        """Blocks. What goes unrecorded for it is caught up with by the next `follow_privacy`."""
        if problem := PrivacyPolicy.of(self._config).problem():
            self._surveyed_for = None
        return problem


def differences(changes: Iterable[Change]) -> list[Difference]:
    """One for each file."""
    return list(map(_difference, net_changes(changes)))


def _difference(change: Change) -> Difference:
    before, after = (None if data is None else decode(data).text for data in (change.before, change.after))
    if change.is_move:
        texts = ("", "") if before == after else (before, after)
        return Difference(f"{change.old} → {change.new}", *texts)
    if change.old is None and disk.in_trash(change.new or ""):
        return Difference(f"{change.new}", None, after)
    if change.is_rename:
        return Difference(change.path, *((before, None) if disk.in_trash(str(change.new)) else (None, after)))
    if change.old == change.new and None in (before, after):
        known = "its text before it turned private" if after is None else "its earlier text is not known"
        return Difference(f"{change.path} ({known})", before, after)
    return Difference(change.path, before, after)
