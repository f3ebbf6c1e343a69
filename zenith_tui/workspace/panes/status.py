"""What a pane's program is doing.

A program that reports its state (OSC 7501, or the signs that its profile names) is believed, and nothing
else counts: least of all the text on its screen. For any other, output means working, quiet means idle,
and a bell or a notification means that it wants the user.
"""

import re
import time
from collections.abc import Callable
from typing import Literal, cast

from zenith_tui.signals import Timer

State = Literal["working", "blocked", "done", "idle", "error", "exited"]

QUIET = 1.0
"""Seconds without output after which a program that reports nothing has stopped working."""
ECHO = 0.25
"""Output this soon after a key or a resize is only the program's answer to it."""
LONG_JOB = 5.0
"""Activity that lasted this long ends as `done`, not `idle`."""
START_PATIENCE = 8.0
"""How long a prompted agent may take to report that it works."""
MAX_RECORDS = 64
REVIEW_MESSAGE = "A change waits for your review"
QUESTION_MESSAGE = "A question waits for your answer"

_REPORTABLE = ("working", "blocked", "done", "idle", "error")
_ASKS = re.compile(r"approv|permission|confirm|action required|needs your", re.IGNORECASE)


class PaneStatus:
    def __init__(self, on_change: Callable[[], None], *, is_agent: bool) -> None:
        self.state: State = "idle"
        self.since = time.monotonic()
        self.message = ""
        """What the program said of its state."""
        self.reports = False
        self.reported_turns = 0
        """Grows whenever the program says that it has begun to work."""
        self._own: tuple[State, str] = "idle", ""
        """What its reports or its output say, which a wait for the user hides."""
        self._awaited = ""
        self._on_change = on_change
        self._is_agent = is_agent
        self._records: dict[str, tuple[State, str]] = {}
        self._timer = Timer()
        self._last_output = self._last_poke = 0.0
        self._has_begun = False

    def report(self, fields: dict[str, str]) -> None:
        """An OSC 7501 record. One with an `id` belongs to a part of the program, such as a subagent."""
        state, part = fields.get("state"), fields.get("id", "")
        if state == "clear" and part:
            self._records = {k: v for k, v in self._records.items() if not f"{k}/".startswith(f"{part}/")}
        elif state == "clear":
            self._records.clear()
            if not self._is_agent:  # an agent that was run from a shell has ended
                self._timer.cancel()
                self.reports = False
                self._set("idle")
            return
        elif state in _REPORTABLE and (part in self._records or not part or len(self._records) < MAX_RECORDS):
            self.reported_turns += (
                not part and state in ("working", "blocked") and self._reported()[0] != "working"
            )
            self._records[part] = cast(State, state), fields.get("msg", "")
        else:
            return
        if self.reports and self._timer.pending and self._reported()[0] == "idle":
            return  # just prompted: this is its answer to the paste, not to the prompt
        self.reports = True
        self._follow_reports()

    def await_user(self, message: str) -> None:
        """An agent calls itself working while its call waits for our user. Empty once that is over."""
        if message != self._awaited:
            self._awaited = message
            self._set(*self._own)

    def output(self) -> None:
        if self.reports:
            return
        now = self._last_output = time.monotonic()
        if not self._timer.pending and self._own[0] != "blocked" and now - self._last_poke > ECHO:
            self._timer.start(QUIET, self._check_quiet)
            self._set("working")

    def alert(self, message: str = "") -> None:
        """A bell, or a notification with this text."""
        if not self.reports and (message or time.monotonic() - self._last_poke > ECHO):
            self._timer.cancel()
            self._last_poke = time.monotonic()  # the shell's prompt follows, and is not new work
            if self.state != "blocked":
                self._set("blocked" if _ASKS.search(message) else "done", message)

    def redrawing(self) -> None:
        """We gave the program a reason to draw."""
        self._last_poke = time.monotonic()

    def typed(self) -> None:
        self.redrawing()
        if self._own[0] == "blocked" and not self.reports:
            self._set("idle")
        self.seen()

    def seen(self) -> None:
        if self.state == "done":
            if "" in self._records and self._records[""][0] == "done":
                self._records[""] = "idle", ""
            self._set("idle")

    def prompted(self) -> None:
        """A script submitted a prompt. Working from now, so that its `wait` cannot return too soon."""
        if self.state == "working" and self.reports:
            return
        self._last_output = time.monotonic()
        if self.reports:
            self._timer.start(START_PATIENCE, self._follow_reports)
        else:
            self._timer.start(QUIET, self._check_quiet)
        self._set("working")

    def not_prompted(self) -> None:
        """The program did not take that prompt after all."""
        if self.reports:
            self._follow_reports()

    def exited(self) -> None:
        self._timer.cancel()
        self._awaited = ""
        self._set("exited")

    def _reported(self) -> tuple[State, str]:
        blocked = (record for record in self._records.values() if record[0] == "blocked")
        return next(blocked, None) or self._records.get("", ("idle", ""))

    def _follow_reports(self) -> None:
        self._timer.cancel()
        state, message = self._reported()
        if not (state == "idle" and self.state == "done"):  # only the user clears that mark
            self._set(state, message)

    def _check_quiet(self) -> None:
        if (remaining := self._last_output + QUIET - time.monotonic()) > 0:
            self._timer.start(remaining, self._check_quiet)
        else:
            was_a_job = self._has_begun and self._last_output - self.since >= LONG_JOB
            self._has_begun = True
            self._set("done" if was_a_job else "idle")

    def _set(self, state: State, message: str = "") -> None:
        if self.state == "exited":  # for good, though the last of its output may still be on its way
            return
        self._own = state, message
        if self._awaited:
            state, message = "blocked", self._awaited
        self.message = message
        if state != self.state:
            self.state, self.since = state, time.monotonic()
            self._on_change()
