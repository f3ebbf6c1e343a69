"""Putting a prompt into a program's input and submitting it, without ever answering a question.

Few programs say that they are asking something. So Enter is pressed only once the text shows in the
input, and an agent must then be seen to take it.
"""

import asyncio
import re
import time
from collections.abc import Callable

from zenith_tui.errors import ZenithError
from zenith_tui.process import activity
from zenith_tui.terminal import modes
from zenith_tui.terminal.encoder import encode
from zenith_tui.terminal.inputs import Key, Paste
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.screen_questions import answers_offered, may_show_menu, question_at_cursor
from zenith_tui.workspace.panes.sent_text import SentText

ECHO_PATIENCE = 4.0
TAKE_PATIENCE = 8.0
SHELL_PATIENCE = 0.3
REDRAW_PATIENCE = 0.5
"""An agent may report the end of a turn before it has drawn its input empty."""
STEADY = 0.15
"""A frame may be half drawn. Some CLIs also take an Enter this soon after a paste for a part of it."""
POLL = 0.01
PROBE = "^"
"""No menu has this for a shortcut, and every input shows it. ssh would keep a `~` for itself."""

_ANSWER = re.compile(r"\w?|yes|no|\d+", re.IGNORECASE)
_UNFINISHED = re.compile(r"(\\|@[^\n]*|(\s[/$#:]|^[$#:])\S*)\Z")
"""After these, Enter breaks the line or picks a completion. A space ends both."""
_NOTHING_SENT = "Nothing was sent."
_NOT_SUBMITTED = "The text was pasted, and not submitted."


class Submission:
    def __init__(self, pane: Pane, *, only_at_rest: bool) -> None:
        self._pane, self._terminal, self._only_at_rest = pane, pane.terminal, only_at_rest
        self._is_agent = pane.profile.is_agent or bool(pane.by_hand) or pane.status.reports
        self._inputs = pane.prompt_line.inputs
        self._tty = pane.child.tty if pane.child else None
        self._reports_questions = pane.status.reports and pane.profile.status is None
        """A title or a transcript does not show every dialog."""

    async def submit(self, text: str, sender: str) -> None:
        pane = self._pane
        await self._until(lambda: not pane.has_draft, REDRAW_PATIENCE)
        self._check_ready(_NOTHING_SENT)
        if pane.has_draft:
            raise self._error("holds half-typed text, so nothing was sent. Submit or clear that text first.")
        self._check_not_asking(text)
        if self._reads_lines():
            pane.write(encode(Paste(text), self._terminal))
            self._press_enter(text, sender)
            return
        sent = await self._paste(text)
        turns = pane.status.reported_turns
        must_start = pane.status.reports and pane.state != "working" and not text.startswith(("/", "!"))
        entered_at = time.monotonic()
        self._press_enter(text, sender)
        if sent and self._is_agent:
            await self._confirm(sent, turns, must_start=must_start and self._only_at_rest)
        else:  # so that the next text finds the terminal as the command has set it
            await self._until(lambda: pane.last_output > entered_at, SHELL_PATIENCE)

    def _check_not_asking(self, text: str) -> None:
        """In a shell only a command can ask, and a script may send it a bare answer."""
        may_ask = self._is_agent or (self._tty and self._tty.job and not _ANSWER.fullmatch(text))
        if may_ask and not self._pane.status.reports and (wanted := question_at_cursor(self._terminal)):
            raise self._refusal(f"waits for {wanted}", _NOTHING_SENT)

    def _reads_lines(self) -> bool:
        """Then the kernel itself holds and shows the input, and no key acts before Enter."""
        mode = self._tty.input_mode if self._tty else "keys"
        if mode == "hidden lines":
            raise self._refusal("hides what is typed, as for a password", _NOTHING_SENT)
        return mode == "lines"

    async def _paste(self, text: str) -> SentText | None:
        """None if there is nothing to follow on the screen."""
        pane, terminal = self._pane, self._terminal
        if self._may_take_text_for_keys() or not self._watch(text).can_show:
            await self._probe()
        is_bracketed = modes.BRACKETED_PASTE in terminal.modes
        if self._is_agent and is_bracketed and _UNFINISHED.search(text[-1000:]):
            text += " "
        sent, offered = self._watch(text), answers_offered(terminal, text)
        pane.status.redrawing()
        pane.write(encode(Paste(text), terminal) if text else b"")
        if not sent.can_show or (not is_bracketed and re.search(r"[\r\n]", text)):
            return None  # each line is run as it arrives
        pane.prompt_line.leave(sent)
        is_known = self._reports_questions or not self._is_agent
        has_arrived = await self._until(sent.has_arrived, ECHO_PATIENCE, 0 if is_known else STEADY)
        if has_arrived and not is_known:
            await self._until_quiet()
            # A question may have come meanwhile. Nothing is awaited between this look and Enter.
            has_arrived = await self._until(sent.has_arrived, REDRAW_PATIENCE)
        self._check_ready(_NOT_SUBMITTED)
        if not has_arrived:
            raise self._refusal("did not show the text in its input", "Enter was not pressed.")
        if not is_known and answers_offered(terminal, text) - offered:
            raise self._refusal("has begun to offer a yes or a no", _NOT_SUBMITTED)
        return sent

    async def _until_quiet(self) -> None:
        """A busy program is late in ending the time in which it takes Enter for a part of the paste."""
        pane, deadline = self._pane, time.monotonic() + ECHO_PATIENCE
        while pane.pid and not pane.has_worked and time.monotonic() < deadline:
            if not await asyncio.to_thread(activity.is_computing, pane.pid):
                return

    def _may_take_text_for_keys(self) -> bool:
        if modes.BRACKETED_PASTE not in self._terminal.modes:
            return True
        return not self._reports_questions and may_show_menu(self._terminal)

    async def _probe(self) -> None:
        """Type one harmless character and take it back, to learn that typing goes to an input."""
        pane, probe = self._pane, self._watch(PROBE)
        pane.status.redrawing()
        pane.write(encode(Paste(PROBE), self._terminal))
        if not await self._until(probe.has_arrived, ECHO_PATIENCE):
            pane.prompt_line.leave(probe)  # a slow program may yet show it
            self._check_ready(_NOTHING_SENT)
            raise self._refusal("does not show what is typed", _NOTHING_SENT)
        pane.write(encode(Key("backspace"), self._terminal))
        await self._until(lambda: not probe.has_arrived(), ECHO_PATIENCE)
        self._check_ready(_NOTHING_SENT)

    def _press_enter(self, text: str, sender: str) -> None:
        pane = self._pane
        pane.write(encode(Key("enter"), self._terminal))
        pane.prompt_line.submitted(text)
        pane.status.prompted()
        pane.credit_prompt(sender)
        pane.submitted.emit()

    async def _confirm(self, sent: SentText, turns: int, *, must_start: bool) -> None:
        """Enter is never pressed again: a slow program would take the second for its next question."""
        pane, entered_at = self._pane, time.monotonic()

        def has_started() -> bool:
            return pane.status.reported_turns != turns or not pane.running

        def has_left_input() -> bool:
            return not must_start and pane.last_output > entered_at and not sent.is_in_input()

        if await self._until(has_left_input, TAKE_PATIENCE, STEADY, unless=has_started) or has_started():
            return
        pane.prompt_line.leave(sent)
        pane.status.not_prompted()
        raise self._error("did not take the prompt, which may still be in its input. Look at its screen.")

    async def _until(
        self,
        condition: Callable[[], bool],
        patience: float,
        steady: float = 0.0,
        unless: Callable[[], bool] | None = None,
    ) -> bool:
        """Whether it came to hold for `steady` seconds. Time does not count while a long paste is read."""
        pane, unsent, holds_since = self._pane, 0, None
        gives_up = unless or (lambda: pane.state in ("blocked", "exited"))
        deadline = time.monotonic() + patience
        while (now := time.monotonic()) < deadline and not gives_up():
            if pane.child and pane.child.unsent != unsent:
                unsent, deadline = pane.child.unsent, now + patience
            elif not self._terminal.synchronized:
                holds_since = (holds_since or now) if not unsent and condition() else None
                if holds_since and now - holds_since >= steady:
                    return True
            await asyncio.sleep(POLL)
        return False

    def _watch(self, text: str) -> SentText:
        return SentText(text, self._terminal, strict=self._is_agent)

    def _check_ready(self, outcome: str) -> None:
        pane = self._pane
        check_running(pane)
        if self._only_at_rest and pane.state == "working" and pane.status.reports:
            raise self._error(f"is still working. {outcome} Wait for it first.")
        if pane.state == "blocked":
            raise self._error(
                f"is blocked on a question, which Enter would answer. {outcome} "
                "The user has to answer it first."
            )
        if pane.prompt_line.inputs != self._inputs:
            raise ZenithError(f"The user began typing in pane {pane.id}, so the text was not submitted.")

    def _refusal(self, cause: str, outcome: str) -> ZenithError:
        return self._error(f"{cause}, so it may be asking a question. {outcome} Answer it there first.")

    def _error(self, predicate: str) -> ZenithError:
        return ZenithError(f"{self._pane.label} {predicate}")


def check_running(pane: Pane) -> None:
    if not pane.running:
        raise ZenithError(f"{pane.label} is not running. Restart it, or open another.")
