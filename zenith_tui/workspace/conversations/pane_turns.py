"""Following each pane's turns, to record those that were made under guard, and where they ran."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary, WeakSet

from msgspec.structs import replace

from zenith_tui.agents.conversations.past import PastConversation, PastTurn
from zenith_tui.agents.conversations.tracker import ConversationTracker
from zenith_tui.agents.environment import Account, account_of
from zenith_tui.agents.guard.private_paths import PrivatePaths
from zenith_tui.agents.guard.protected import Kind
from zenith_tui.errors import ZenithError
from zenith_tui.signals import in_background
from zenith_tui.workspace.conversations.conversation_log import ConversationFacts, ConversationLog
from zenith_tui.workspace.conversations.open_turns import HEARTBEAT, OpenTurn, OpenTurns
from zenith_tui.workspace.conversations.provenance import Provenance, turn_key
from zenith_tui.workspace.conversations.seen_notes import SeenNote
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

log = logging.getLogger(__name__)

BEFORE_WORK = 1.0
"""A CLI stamps a prompt a moment before it says that it works."""
AFTER_SUBMIT = 5.0
AFTER_WORK = 5.0
"""By then its transcript has been read to the end."""
MOST_PERIODS = 50


@dataclass
class _Period:
    """A turn that began in it was this pane's, and not that of a CLI elsewhere with the same conversation."""

    start: float
    end: float
    were_private: PrivatePaths
    is_exposed: bool
    is_delegated: bool
    """Another agent wrote the prompt, from whatever it had read."""
    turns_before: int


@dataclass
class _Followed:
    """It must not lead back to its pane, which would then never be freed."""

    started: float = 0.0
    conversation: str = ""
    turn_count: int = 0
    turns_read: int = 0
    periods: deque[_Period] = field(default_factory=lambda: deque(maxlen=MOST_PERIODS))
    given: set[SeenNote] | None = field(default_factory=set)
    """The notes behind text that it was handed; None if that text was private."""
    seen: set[SeenNote] = field(default_factory=set)
    knows_private: bool = False
    earlier: dict[str, str] = field(default_factory=dict)


class PaneTurns:
    def __init__(self, vault: Path, panes: Panes, log: ConversationLog, provenance: Provenance) -> None:
        self._panes, self._log, self._provenance = panes, log, provenance
        self._open_turns = OpenTurns(vault)
        self._followed: WeakKeyDictionary[Pane, _Followed] = WeakKeyDictionary()
        self._trackers: WeakSet[ConversationTracker] = WeakSet()
        self._recording = provenance.recording
        provenance.guard.changed.connect(lambda: self._recording.add(self._judge_all))
        panes.pane_changed.connect(self._changed)
        panes.turn_started.connect(lambda pane: self._begin_period(pane, AFTER_SUBMIT))
        panes.closed.connect(lambda pane: in_background(pane.tracker.refresh()) if pane.tracker else None)

    def hand(self, pane: Pane, notes: set[SeenNote] | None) -> None:
        """Call before a pane gets another conversation's text, with the notes behind it; None if private."""
        followed = self._of(pane)
        followed.given = None if notes is None or followed.given is None else followed.given | notes
        followed.knows_private |= notes is None

    def knows_private(self, pane: Pane) -> bool:
        """Its conversation may hold private text, whatever its guard is now."""
        return self._of(pane).knows_private

    def earlier(self, pane: Pane) -> dict[str, str]:
        """By profile, the conversations that this tile had before. The caller may add to them."""
        return self._of(pane).earlier

    def finish_abandoned(self, read: Callable[[str, str, Account], PastConversation | None]) -> None:
        """Record the turns that a killed host could not. `read` is `Lookup.with_all_shown`."""

        async def finish() -> None:
            for left, last_beat in await asyncio.to_thread(list, self._open_turns.take_abandoned()):
                past = await asyncio.to_thread(
                    read, left.facts.profile, left.conversation, left.facts.account
                )
                if past and left.is_last_of(past, last_beat):
                    turn = replace(past.turn, has_unknown_reads=True) if left.is_delegated else past.turn
                    key = turn_key(past.id, len(past.turns) - 1, turn)
                    were_private = PrivatePaths(files=left.private_files, folders=left.private_folders)
                    await self._provenance.vouch(key, turn, Path(left.facts.cwd), were_private, left.given)
                if past:
                    await self._enter(past.id, left.facts, {})

        self._recording.add(finish)

    def _of(self, pane: Pane) -> _Followed:
        return self._followed.setdefault(pane, _Followed())

    def _changed(self, pane: Pane) -> None:
        followed = self._of(pane)
        if pane.tracker and pane.tracker not in self._trackers:
            self._trackers.add(pane.tracker)
            followed.started, followed.conversation = time.time(), ""
            pane.tracker.turns_read.connect(partial(self._read, pane))
            followed.knows_private |= bool(pane.fork_of or pane.conversation)  # until it is looked up
            in_background(pane.tracker.refresh())
        working = next((period for period in followed.periods if period.end == math.inf), None)
        if pane.state not in ("working", "blocked"):
            if working:
                working.end = time.time()
        elif working:
            working.is_exposed |= self._is_exposed(pane)
        elif pane.state == "working":
            self._begin_period(pane, math.inf)

    def _begin_period(self, pane: Pane, length: float) -> None:
        followed, now = self._of(pane), time.time()
        start = max(now - BEFORE_WORK, followed.started)
        private, is_delegated = self._provenance.guard.private, bool(pane.prompted_by)
        period = _Period(
            start, now + length, private, self._is_exposed(pane), is_delegated, followed.turns_read
        )
        followed.periods.append(period)
        in_background(self._keep_open(pane, period))

    async def _keep_open(self, pane: Pane, period: _Period) -> None:
        """Until the next period takes over, or this one's turn has been recorded."""
        followed, launch, is_open = self._of(pane), pane.launch, True
        while is_open and followed.periods[-1] is period:
            is_open = pane.running and pane.launch is launch and time.time() < period.end + AFTER_WORK
            turn = _open_turn(pane, followed, period) if is_open else None
            self._recording.add(partial(asyncio.to_thread, self._open_turns.beat, pane.id, turn))
            await asyncio.sleep(HEARTBEAT)

    def _is_exposed(self, pane: Pane) -> bool:
        prompters = [other for other in self._panes.values() if other.name == pane.prompted_by]
        is_told = any(self.knows_private(other) or _is_unguarded(other) for other in prompters)
        return is_told or _is_unguarded(pane)

    def _read(self, pane: Pane, conversation: str, turns: dict[int, PastTurn]) -> None:
        async def record() -> None:
            try:
                await self._record(pane, conversation, turns)
            except ZenithError as error:
                self._of(pane).knows_private = True  # what it has seen is unknown
                log.warning("The turns of %s were not recorded: %s", pane.name, error)

        self._recording.add(record)

    async def _record(self, pane: Pane, conversation: str, turns: dict[int, PastTurn]) -> None:
        followed, launch = self._of(pane), pane.launch
        assert launch
        if is_another := conversation != followed.conversation:
            is_ours = conversation == launch.conversation and not launch.resumed
            followed.conversation, followed.turn_count = conversation, 0 if is_ours else max(turns) + 1
            followed.seen.clear()
            await self._enter(conversation, _facts_of(pane), followed.earlier)
        followed.turns_read = max(turns) + 1
        for number, turn in turns.items():
            key, periods = turn_key(conversation, number, turn), _periods_of(followed, number, turn)
            if not periods:
                continue
            if followed.given is None or any(period.is_exposed for period in periods):
                await asyncio.to_thread(self._log.set_guarded, key, None)
            else:
                if any(period.is_delegated for period in periods):
                    turn = replace(turn, has_unknown_reads=True)
                await self._provenance.vouch(key, turn, launch.cwd, periods[0].were_private, followed.given)
        seen = await self._provenance.seen_in(conversation, turns)
        new = (seen or set()) - followed.seen
        followed.seen |= new
        is_private = seen is None or bool(await self._provenance.private_among(new))
        knew_private = followed.knows_private and not is_another
        followed.knows_private = is_private or followed.given is None or knew_private

    async def _judge_all(self) -> None:
        """A note that a pane has seen may have become private, and still be on its screen."""
        for followed in list(map(self._of, self._panes.values())):
            if followed.seen and await self._provenance.private_among(followed.seen):
                followed.knows_private = True

    async def _enter(self, conversation: str, facts: ConversationFacts, earlier: dict[str, str]) -> None:
        earlier |= (await asyncio.to_thread(self._log.facts, conversation)).earlier | earlier
        changes = {name: getattr(facts, name) for name in ("profile", "cwd", "account", "behind_chat")}
        await asyncio.to_thread(self._log.update, conversation, earlier=dict(earlier), **changes)


def _facts_of(pane: Pane) -> ConversationFacts:
    return ConversationFacts(pane.profile.name, str(pane.folder), account_of(pane.profile, pane.env))


def _open_turn(pane: Pane, followed: _Followed, period: _Period) -> OpenTurn | None:
    """A conversation that it resumes must have been read first, to tell the earlier turns from its own."""
    launch = pane.launch
    conversation = followed.conversation or (launch and not launch.resumed and launch.conversation)
    if not conversation or period.is_exposed or followed.given is None:
        return None
    return OpenTurn(
        facts=_facts_of(pane),
        conversation=conversation,
        start=period.start,
        first_number=max(followed.turn_count, period.turns_before),
        private_files=period.were_private.files,
        private_folders=period.were_private.folders,
        given=followed.given,
        is_delegated=period.is_delegated,
    )


def _periods_of(followed: _Followed, number: int, turn: PastTurn) -> list[_Period]:
    if turn.time:
        return [period for period in followed.periods if period.start <= turn.time <= period.end]
    return list(followed.periods)[-2:] if number >= followed.turn_count else []


def _is_unguarded(pane: Pane) -> bool:
    if (protected := pane.protection) is None:
        return True
    return protected.is_exposed or (protected.kind in (Kind.NONE, Kind.OWN) and protected.covers is None)
