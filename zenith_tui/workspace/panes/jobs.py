"""Job control for panes: continuing a program that stops itself, noticing a `cd` or an agent run by hand.

A pane's program has no shell above it to say `fg`. All here follows from its output or a key, so
nothing runs while a pane is idle.
"""

import asyncio
import re
import time
from collections.abc import Iterable
from pathlib import PurePath

from zenith_tui.agents.profile import Profile
from zenith_tui.agents.profiles import Profiles
from zenith_tui.process import activity
from zenith_tui.process.child import InputMode, Tty
from zenith_tui.signals import Timer, in_background
from zenith_tui.workspace.panes.pane import Pane

DELAY = 0.3
SUSPEND_PATIENCE = 10.0
"""A busy program may take this long to act on Ctrl+Z."""
_SAYS_FG = re.compile(r"\bfg\b")
_RUNNERS = re.compile(r"node|nodejs|bun|deno|python[\d.]*|(ba|da|z)?sh", re.IGNORECASE)


class JobControl:
    def __init__(self, pane: Pane, profiles: Profiles) -> None:
        self._pane, self._profiles = pane, profiles
        self._tty: Tty | None = None
        self._mode: InputMode = "lines"
        self._job: tuple[int | None, InputMode] = None, "lines"
        self._timer = Timer()
        self._must_continue = False
        self._suspends_until = 0.0
        pane.drawn.connect(self._look_soon)
        pane.pressed.connect(self._follow_key)

    def _follow_key(self, name: str) -> None:
        if name == "ctrl+z":
            self._must_continue, self._suspends_until = True, time.monotonic() + SUSPEND_PATIENCE
        self._look_soon()

    def _stopped(self) -> None:
        self._must_continue = True
        self._look_soon()

    def _look_soon(self) -> None:
        tty = self._pane.child.tty if self._pane.child else None
        if tty and tty is not self._tty:
            self._tty = tty
            tty.stopped.connect(self._stopped)
        if not self._timer.pending:
            self._timer.start(DELAY, self._look)

    def _look(self) -> None:
        pane, tty = self._pane, self._tty
        if not pane.profile.is_agent:
            in_background(pane.working_folder())
        if not (tty and pane.running and pane.protection) or pane.protection.is_paused:
            return
        was, self._mode = self._mode, tty.input_mode
        if self._must_continue or self._has_suspended(tty, was) or tty.has_stopped_child():
            tty.continue_program()
        self._must_continue = False
        # A wrapper may start the agent late, which then takes over the keyboard.
        if not pane.profile.is_agent and self._job != (job := (tty.job, self._mode)):
            self._job = job
            in_background(self._name_job(job[0]))

    def _has_suspended(self, tty: Tty, was: InputMode) -> bool:
        """The kernel drops SIGTSTP here, so Claude and Codex only give back the terminal, and wait."""
        if not (was == "keys" and self._mode == "lines" and tty.job is None):
            return False
        return time.monotonic() < self._suspends_until or any(
            map(_SAYS_FG.search, self._pane.terminal.text())
        )

    async def _name_job(self, job: int | None) -> None:
        pane = self._pane
        # A job in the background, or suspended, is as unguarded as it was.
        among = pane.pid if job or pane.by_hand else None
        lines = await asyncio.to_thread(activity.command_lines, among) if among else []
        if job != self._job[0] or not pane.protection:
            return
        if (title := agent_among(lines, self._profiles.all.values())) != pane.by_hand:
            pane.protection.runs_by_hand(title)
            pane.changed.emit()


def agent_among(command_lines: Iterable[list[str]], profiles: Iterable[Profile]) -> str:
    """The title of the agent that one of these commands runs, as a program or as a script."""
    known: dict[str, str] = {}
    for profile in sorted(profiles, key=lambda profile: profile.name != profile.kind):
        if profile.conversation and (program := _program(profile.words)):
            known.setdefault(program, profile.title)
    # Kimi renames its process to `kimi-code`.
    programs = (name for line in command_lines for name in (_program(line), _program(line).split("-")[0]))
    return next((known[name] for name in programs if name in known), "")


def _program(words: list[str]) -> str:
    names = (PurePath(word).name for word in words if word and not word.startswith("-"))
    first = next(names, "")
    return PurePath(next(names, "") if _RUNNERS.fullmatch(first) else first).stem
