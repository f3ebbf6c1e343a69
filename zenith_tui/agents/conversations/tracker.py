"""Following the conversation that a running agent is in, so that it can be resumed and its answers read."""

import asyncio
import contextlib
import re
import time
from collections.abc import Set
from weakref import WeakSet

import msgspec

from zenith_tui.agents.conversations import transcripts
from zenith_tui.agents.conversations.past import PastConversation, PastTurn
from zenith_tui.agents.conversations.readers import is_resumable, reader_for
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.profile import Profile
from zenith_tui.signals import Signal, in_background

RETRY_DELAYS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
"""A CLI reports a state a moment before its files show it."""
TIMESTAMP_SLACK = 0.02
SAME_MOMENT = 1.0

_trackers: "WeakSet[ConversationTracker]" = WeakSet()


class ConversationTracker:
    def __init__(self, profile: Profile, launch: Launch, pid: int) -> None:
        self.id = launch.conversation if launch.resumed else None
        """None while there is nothing to resume."""
        self.title = ""
        self.tokens = 0
        self.changed: Signal[()] = Signal()
        self.turns_read: Signal[str, dict[int, PastTurn]] = Signal()
        """A conversation's id, and by number its turns that are new or have grown."""
        self._recipe = profile.conversation
        self._env, self._publish, self._leave = launch.env, launch.publish, launch.leave
        self._pid, self._cwd = pid, str(launch.cwd.resolve())
        self._titled = ""
        """What its terminal title gives of the id."""
        self._path = ""
        self._current = launch.conversation
        self._state = ""
        self._turn_started = self._turn_ended = self._turn_ended_before = 0.0
        self._turn_is_done = self._is_in_doubt = False
        self._looking: asyncio.Task[object] | None = None
        self._past = PastConversation("")
        self._last_turn = PastTurn("")
        self._written = 0.0
        self._reading = asyncio.Lock()
        _trackers.add(self)

    def state_changed(self, state: str) -> None:
        if state == "working" and self._state != "blocked":
            self._turn_started, self._turn_ended_before = time.time(), self._turn_ended
        elif self._state == "working" and state != "blocked":
            self._turn_ended = time.time()
        self._turn_is_done = state == "done" or (state == "idle" and self._turn_is_done)
        self._state = state
        self._look_again()

    def titled(self, title: str) -> None:
        found = re.search(self._recipe.title, title) if self._recipe and self._recipe.title else None
        if found and found[1] and found[1] != self._titled:
            self._titled = found[1]
            self._look_again()

    async def transcript(self) -> str:
        """The file that it writes now, if any."""
        await self.refresh()
        return self._path if self.id else ""

    async def refresh(self) -> None:
        """Look again now: the user may have cleared the conversation, or switched to another."""
        await asyncio.shield(self._refresh())  # what is read once is not read again

    async def last_answer(self) -> str | None:
        """All that the agent said in its latest turn; None if it said nothing, or keeps no transcript."""
        if not reader_for(self._recipe, self._env):
            return None
        for delay in (0, *RETRY_DELAYS):
            await asyncio.sleep(delay)
            await self.refresh()
            if self._is_caught_up or not self._turn_is_done:
                break
        return (self._last_turn.answer or None) if self.id else None

    async def whole(self) -> PastConversation | None:
        """Every turn so far; None if there is no transcript."""
        await self.last_answer()
        reader = reader_for(self._recipe, self._env)
        return await asyncio.to_thread(reader.read, self.id) if reader and self.id else None

    @property
    def _is_caught_up(self) -> bool:
        is_current = self._written > self._turn_started - TIMESTAMP_SLACK
        if self._turn_is_done:
            return is_current and self._last_turn.ended
        return is_current and (self._state != "working" or not self._last_turn.ended)

    def _look_again(self) -> None:
        if self._looking:
            self._looking.cancel()
        if self._recipe and self._state != "exited":
            self._looking = in_background(self._look(RETRY_DELAYS if self._turn_started else ()))

    async def _look(self, retries: tuple[float, ...]) -> None:
        for delay in (0, *retries):
            await asyncio.sleep(delay)
            await self.refresh()
            if self.id and self._is_caught_up:
                return

    async def _refresh(self) -> None:
        async with self._reading:
            taken = {each._current for each in _trackers if each is not self and each._state != "exited"}
            found = await asyncio.to_thread(self._find, taken)
            if self.id and found != self.id and self.id not in taken:
                await asyncio.to_thread(self._leave, self.id)
            if found != self._past.id:
                self._past, self._last_turn = PastConversation(found or ""), PastTurn("")
            turns = await asyncio.to_thread(self._read_on) if found else {}
            before = self.id, self.title, self.tokens
            self.id, self.title, self.tokens = found, self._past.title, self._past.tokens
            if turns:
                self._last_turn = turns[max(turns)]
                self.turns_read.emit(self._past.id, turns)
            if before != (self.id, self.title, self.tokens):
                self.changed.emit()

    def _find(self, taken: Set[str | None]) -> str | None:
        self._publish()
        if not (recipe := self._recipe):
            return None
        if self._titled:
            self._current = self._completed(self._titled)
        elif recipe.marker:
            self._current = transcripts.conversation_of(recipe, self._env, self._pid) or self._current
        elif self._turn_is_done and recipe.reader:
            prompted = [each for each in self._prompted_instead() if each not in taken]
            self._is_in_doubt = len(prompted) > 1
            self._current = prompted[0] if len(prompted) == 1 else self._current
        if self._is_in_doubt:  # no answer is better than that of the conversation which it has left
            return None
        if self._current is None or self._current == self.id:
            return self._current
        return self._current if is_resumable(recipe, self._env, self._current) else None

    def _completed(self, start: str) -> str | None:
        """A title may cut the id short, or be that of a subagent which the user is looking at."""
        if self.id and self.id.startswith(start):
            return self.id
        if not (reader := reader_for(self._recipe, self._env)):
            return start
        found = {each.id: each for each in reader.stored() if each.id.startswith(start)}
        if not (stored := found.get(start) or (found.popitem()[1] if len(found) == 1 else None)):
            return None
        with contextlib.suppress(OSError):
            reader.read_on(stored, past := PastConversation(stored.id), to_cwd=True)
            if past.is_subagent:
                return self.id
        return stored.id

    def _prompted_instead(self) -> list[str]:
        """With no sign of a switch: if a whole turn passed ours by, those that were prompted just then."""
        reader, began, found = reader_for(self._recipe, self._env), self._turn_started, []
        earliest = max(began - SAME_MOMENT, self._turn_ended_before)
        if not reader or self._last_turn.time > earliest:
            return []
        for stored in reader.stored():
            with contextlib.suppress(OSError):
                if reader.written(stored) > earliest and (past := reader.whole(stored)).turn.time > earliest:
                    if stored.id == self._current:
                        return []
                    if past.cwd == self._cwd and past.turn.time < began + SAME_MOMENT:
                        found.append(stored.id)
        return found

    def _read_on(self) -> dict[int, PastTurn]:
        past, reader = self._past, reader_for(self._recipe, self._env)
        before = past.offset, past.check
        past.keeps_shown = bool(past.offset or self._turn_started)  # not for all that came before a resume
        with contextlib.suppress(OSError):
            if reader and (stored := reader.find(past.id)):
                self._path, self._written = stored.path, reader.written(stored)
                reader.read_on(stored, past)
        if before == (past.offset, past.check):
            return {}
        turns = dict(enumerate(past.turns, past.dropped))
        past.drop_all_but_last()
        if past.turns:  # a copy, as the next read runs in a thread
            past.turns = [msgspec.structs.replace(past.turn, said=[*past.turn.said], shown=[], commands=[])]
        return turns
