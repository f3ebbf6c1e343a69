"""Driving a pane from outside: by a script, or by another agent."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from contextlib import suppress

from zenith_tui.errors import ZenithError
from zenith_tui.process import activity
from zenith_tui.signals import in_background, until_next
from zenith_tui.terminal import modes
from zenith_tui.terminal.inputs import parse_key
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.status import State
from zenith_tui.workspace.panes.submission import Submission, check_running

FREE: tuple[State, ...] = ("done", "idle", "error")
AT_REST: tuple[State, ...] = ("blocked", *FREE, "exited")

MOST_QUEUED = 100
START_PATIENCE = 20.0
SLOW_START = 70.0
"""More, for one that has drawn nothing yet. OpenCode may be fetching a library."""
SILENT_START = 5.0
"""An agent that has said nothing of its state by then never will."""
SETTLING = 2.0
"""How long a program may go on loading after its first screen."""
ESCAPE_GAP = 0.06
"""Without a pause, a program reads Esc and the next key as Alt and that key."""


async def send_prompt(pane: Pane, text: str, *, only_at_rest: bool = False, sender: str = "") -> None:
    """Paste and submit. Refused where the Enter would approve a request or submit the user's own text.

    A working agent can raise a request just as the Enter arrives; `only_at_rest` rules that out too.
    `sender` is the name of the agent that sends it.
    """
    try:
        async with pane.sending:
            await _until_started(pane)
            await _until_loaded(pane)
            await Submission(pane, only_at_rest=only_at_rest).submit(text, sender)
    finally:
        pane.changed.emit()  # a queued prompt may be waiting for the lock


async def send_when_idle(pane: Pane, text: str, notifier: Notifier) -> None:
    """Sends now if the pane is free. Otherwise a failure becomes a notice, and fails the next wait."""
    check_running(pane)
    if len(pane.queued) >= MOST_QUEUED:
        raise ZenithError(f"{pane.label} has {MOST_QUEUED} prompts queued. Wait for it.")
    if not pane.queued and _is_free(pane):
        await send_prompt(pane, text)
        return
    pane.queued.append(text)
    if len(pane.queued) == 1:
        in_background(_send_queued(pane, notifier))


async def send_to_each(
    panes: Sequence[Pane], text: str, send: Callable[[Pane, str], Awaitable[None]] = send_prompt
) -> None:
    """Each pane that can take the prompt gets it; the error names those that could not."""
    outcomes = await asyncio.gather(*(send(pane, text) for pane in panes), return_exceptions=True)
    if failures := [str(outcome) for outcome in outcomes if outcome]:
        sent = [pane.name for pane, outcome in zip(panes, outcomes, strict=True) if not outcome]
        raise ZenithError("\n".join([*failures, *([f"Sent to {', '.join(sent)}."] if sent else [])]))


def running_agents(panes: Iterable[Pane]) -> list[Pane]:
    if not (agents := [pane for pane in panes if pane.profile.is_agent and pane.running]):
        raise ZenithError("No agent is running. Open one first.")
    return agents


async def press_keys(pane: Pane, names: Sequence[str]) -> None:
    keys = [parse_key(name) for name in names]
    check_running(pane)
    for key in keys:
        pane.enter(key)
        if key.code == "escape":
            await asyncio.sleep(ESCAPE_GAP)


async def wait_for_state(pane: Pane, states: Collection[State], timeout: float | None) -> State:
    """The first of these states that the pane is in, however briefly. Between queued prompts is no rest."""
    reached: list[State] = []

    def has_arrived() -> bool:
        has_more = bool(pane.queued) and pane.state in FREE
        if (pane.state in states and not has_more) or pane.state == "exited":
            reached.append(pane.state)
        return bool(reached)

    try:
        async with asyncio.timeout(timeout):
            await _until_started(pane)
            await pane.changed.until(has_arrived)
    except TimeoutError:
        raise ZenithError(f"{pane.label} is still {pane.state} after {timeout:g} s.") from None
    if reached[0] not in states:
        raise ZenithError(f"{pane.label} has exited.")
    return reached[0]


async def wait_for_each(
    panes: Sequence[Pane], states: Collection[State], timeout: float | None
) -> dict[int, str]:
    """By id. The error names each pane that failed, and a queued prompt that was not sent is a failure."""

    async def wait(pane: Pane) -> State:
        state = await wait_for_state(pane, states, timeout)
        if failure := pane.queued.take_failure():
            raise ZenithError(failure)
        return state

    outcomes = await asyncio.gather(*map(wait, panes), return_exceptions=True)
    if failures := [str(outcome) for outcome in outcomes if isinstance(outcome, BaseException)]:
        raise ZenithError("\n".join(failures))
    return {pane.id: str(outcome) for pane, outcome in zip(panes, outcomes, strict=True)}


async def _send_queued(pane: Pane, notifier: Notifier) -> None:
    """A prompt stays queued until it is confirmed, so that a wait never finds the pane free too soon."""
    try:
        while pane.queued:
            while pane.running and not _is_free(pane):
                await until_next(pane.changed, pane.drawn)
            await send_prompt(pane, pane.queued[0])
            pane.queued.popleft()
    except ZenithError as error:
        notifier.notify(pane.queued.fail(str(error)), "warning")
    finally:
        pane.queued.clear()
        pane.changed.emit()


def _is_free(pane: Pane) -> bool:
    return pane.state in FREE and not pane.has_draft and not pane.sending.locked()


async def _until_started(pane: Pane) -> None:
    """An agent that is still loading drops input, or takes it as the answer to a dialog."""
    if not pane.is_known_agent:
        return
    deadline = (pane.started_at or time.monotonic()) + START_PATIENCE
    has_titles = pane.profile.status and pane.profile.status.titles  # which come only once it has loaded
    if has_titles and not any(pane.terminal.text()):
        with suppress(TimeoutError):
            async with asyncio.timeout(max(deadline + SLOW_START - time.monotonic(), 0)):
                await pane.drawn.until(lambda: pane.state == "exited" or any(pane.terminal.text()))
        deadline = time.monotonic() + START_PATIENCE
    while not pane.status.reports and pane.state != "exited" and (now := time.monotonic()) < deadline:
        if pane.last_output and now - pane.started_at > SILENT_START and not has_titles:
            break
        await asyncio.sleep(0.02)
    with suppress(TimeoutError):
        async with asyncio.timeout(max(deadline - time.monotonic(), 0)):
            await pane.drawn.until(
                lambda: not (pane.running and pane.profile.is_loading(pane.terminal.text()))
            )


async def _until_loaded(pane: Pane) -> None:
    """One that reports nothing has loaded once it stops computing. Until then it looks like `cat`."""
    deadline, terminal = pane.started_at + START_PATIENCE, pane.terminal
    while pane.profile.is_agent and pane.running and not pane.status.reports and time.monotonic() < deadline:
        takes_over = terminal.alternate or modes.BRACKETED_PASTE in terminal.modes
        if takes_over and not any(terminal.text()):
            await asyncio.sleep(0.02)
            continue
        if takes_over:  # it may animate for ever
            deadline = min(deadline, time.monotonic() + SETTLING)
        if not (pane.pid and await asyncio.to_thread(activity.is_computing, pane.pid)):
            return
