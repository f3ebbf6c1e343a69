"""Telling the state of a CLI that reports none (OSC 7501) from the signs that its profile names."""

import asyncio
import contextlib
import os
import re
import time
from collections.abc import Awaitable, Callable

import msgspec

from zenith_tui.agents.conversations.past import seconds
from zenith_tui.agents.conversations.transcript_reader import LONGEST_RECORD, NOT_UNDERSTOOD
from zenith_tui.agents.conversations.transcripts import matches, texts_at
from zenith_tui.agents.recipes import StateRecord, StatusRecipe
from zenith_tui.signals import in_background

POLL = 0.2
WRITE_LAG = 3.0
"""A CLI may write a record this long after it has drawn the event."""
RECENT_SECONDS = 10.0
RECENT_BYTES = 1 << 20
"""Of a transcript that is new to us, only so much of the end can be news."""


class StatusSigns:
    def __init__(
        self,
        recipe: StatusRecipe,
        report: Callable[[dict[str, str]], None],
        find_transcript: Callable[[], Awaitable[str]],
    ) -> None:
        """`report` takes the fields of an OSC 7501 record."""
        self._recipe, self._report, self._find_transcript = recipe, report, find_transcript
        self._state = ""
        self._requests: set[str] = set()
        self._path, self._offset, self._since = "", 0, time.time()
        self._polls_until = 0.0
        self._polling: asyncio.Task[object] | None = None

    def titled(self, title: str) -> None:
        titles = self._recipe.titles
        state: str = next((state for state, pattern in titles.items() if re.search(pattern, title)), "")
        if state == "idle" and "done" not in titles:
            if self._state in ("done", "error"):
                return
            state = "done" if self._state == "working" else state
        if state:
            self._enter(state)

    def drew(self) -> None:
        """Whatever changes its state changes its screen, so a quiet pane costs nothing."""
        self._polls_until = time.monotonic() + WRITE_LAG
        # If the user has turned its titles off, nothing would end the state that a record gives.
        has_records = self._recipe.records and (self._state or not self._recipe.titles)
        if has_records and (self._polling is None or self._polling.done()):
            self._polling = in_background(self._poll())

    def close(self) -> None:
        if self._polling:
            self._polling.cancel()

    async def _poll(self) -> None:
        while time.monotonic() < self._polls_until:
            await asyncio.sleep(POLL)
            if path := await self._find_transcript():
                for sign, request in await asyncio.to_thread(self._read_on, path):
                    self._take(sign, request)

    def _read_on(self, path: str) -> list[tuple[StateRecord, str]]:
        found = []
        with contextlib.suppress(OSError), open(path, "rb") as file:
            if path != self._path or self._offset > os.path.getsize(path):
                self._path, self._offset = path, max(os.path.getsize(path) - RECENT_BYTES, 0)
                self._since = max(self._since, time.time() - RECENT_SECONDS)
            file.seek(self._offset)
            while (line := file.readline(LONGEST_RECORD)).endswith(b"\n") or len(line) == LONGEST_RECORD:
                self._offset += len(line)
                with contextlib.suppress(*NOT_UNDERSTOOD):
                    record = msgspec.json.decode(line)
                    sign = next((sign for sign in self._recipe.records if matches(sign, record)), None)
                    if sign and all(seconds(at) >= self._since for at in texts_at(record, self._recipe.time)):
                        found.append((sign, "".join(texts_at(record, sign.request)) if sign.request else ""))
        return found

    def _take(self, sign: StateRecord, request: str) -> None:
        if not request:
            self._enter(sign.state)
        elif sign.state == "blocked":
            self._requests.add(request)
            self._report({"state": "blocked", "id": request})
        elif request in self._requests:
            self._requests.remove(request)
            self._report({"state": "clear", "id": request})

    def _enter(self, state: str) -> None:
        if state != self._state:
            self._state = state
            self._report({"state": state})
        while self._requests and state not in ("working", "blocked"):
            self._report({"state": "clear", "id": self._requests.pop()})
