"""One agent's launch, and the protection that it really has."""

import asyncio
import contextlib
import enum
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from zenith_tui.agents.guard.vault_guard import VaultGuard
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.launch_modes import InPane
from zenith_tui.signals import Signal, in_background

if TYPE_CHECKING:
    import psutil

SOCKET_POLL = 1.0


class Kind(enum.Enum):
    """The value is the pane's label."""

    OWN = ""
    """The user's own shell or editor."""
    NONE = "unprotected"
    NAMESPACE = "guarded"
    RULES = "CLI rules"
    RULES_NO_SHELL = "CLI rules, no shell"
    VAULT_TOOLS = "vault tools only"


GIT_IS_OFF = "Git is off for agents, as its history may hold private notes (setting: guard_allow_git)."
EXPLANATIONS = {
    Kind.OWN: "This pane is your own, and sees everything.",
    Kind.NONE: "Its own tools can read and change private notes.",
    Kind.NAMESPACE: "Private notes are masked for it and for all that it runs.",
    Kind.RULES: "Its own permission rules and sandbox keep it from private notes.",
    Kind.RULES_NO_SHELL: "Its own permission rules keep it from private notes, and its shell is off.",
    Kind.VAULT_TOOLS: "Its own file and shell tools are off, and the vault tools refuse private notes.",
}


@dataclass(eq=False)
class Protected:
    launch: Launch
    """What to spawn."""
    kind: Kind
    guard: VaultGuard
    reason: str = ""
    """Why it has no stronger protection."""
    covers: frozenset[str] | None = None
    """What it was told of at launch, if it learns of nothing later."""
    missing_sockets: Sequence[str] = ()
    """Those that its rules could not deny, as they were not there."""
    chosen: bool = False
    """The user picked this, as nothing could guard it."""
    by_hand: str = ""
    """The title of an agent that the user has started in this shell."""
    pid: int = 0

    def __post_init__(self) -> None:
        self.is_paused = False
        self.has_ended: Signal[()] = Signal()
        own = self.launch.cwd.resolve()
        self._working_folders = set(map(str, {own, *own.parents} - {self.launch.context.vault}))
        self._folder, self._began_hidden = self.guard.folder, self._is_folder_hidden
        self._socket_has_come = False

    def started(self, pid: int) -> None:
        self.pid = pid
        asyncio.get_running_loop().call_soon(self.guard.on_change)  # a note may have been tagged meanwhile
        if self.missing_sockets:
            self.has_ended.connect(in_background(self._watch_for_socket()).cancel)

    def ended(self) -> None:
        self.has_ended.emit()

    def runs_by_hand(self, title: str) -> None:
        self.by_hand = title

    async def _watch_for_socket(self) -> None:
        while not any(map(os.path.exists, self.missing_sockets)):  # noqa: ASYNC110 - nothing reports it
            await asyncio.sleep(SOCKET_POLL)
        self._socket_has_come = True
        self.guard.on_change()

    def follow_vault(self) -> None:
        """Pause it while its working folder gets round the guard.

        That folder moves with the vault, but rules name paths. And a mask does not put it out of a folder.
        """
        has_moved = bool(self.covers) and self.guard.folder != self._folder
        paused = bool(self.pid) and (has_moved or self._is_beneath_a_mask)
        is_lasting = self.is_left_behind or self._is_beneath_a_mask
        if paused and is_lasting and not isinstance(self.launch.context.mode, InPane):
            _for_each_process(self.pid, lambda each: each.kill())  # only a pane can be started again
        elif paused != self.is_paused:
            _for_each_process(self.pid, lambda each: each.suspend() if paused else each.resume())
        self.is_paused = paused

    @property
    def _is_beneath_a_mask(self) -> bool:
        return self.kind is Kind.NAMESPACE and self._is_folder_hidden and not self._began_hidden

    @property
    def _is_folder_hidden(self) -> bool:
        private = self.guard.private
        return any(
            each in private.everything and each not in private.unknown for each in self._working_folders
        )

    @property
    def is_left_behind(self) -> bool:
        """Another folder has taken the place of the one that it works in."""
        return (
            None not in (self._folder, self.guard.folder)
            and self._folder != self.guard.folder
            and self.kind is not Kind.OWN
        )

    @property
    def is_outdated(self) -> bool:
        """Something became private after its launch, and only a restart can keep it out."""
        is_behind = self.covers is not None and not self.guard.private.everything <= self.covers
        return is_behind or self._socket_has_come

    @property
    def is_exposed(self) -> bool:
        unmasked = self.kind is Kind.NAMESPACE and bool(self.guard.problem)
        unguarded = self.kind is Kind.NONE or (self.kind is Kind.OWN and bool(self.by_hand))
        return bool(self.guard.private) and (unguarded or self.is_outdated or unmasked)

    @property
    def label(self) -> str:
        if not self.guard.private:
            return ""
        if self.is_paused:
            return "paused"
        if self.is_exposed:
            return Kind.NONE.value
        return self.kind.value + (", no git" if self._lacks_git else "")

    @property
    def explanation(self) -> str:
        if not self.guard.private and self.kind is not Kind.OWN:
            return "This vault has no private notes."
        if self._is_beneath_a_mask:
            return "Its folder is now hidden from agents, as it may hold private notes. Close it."
        if self.is_paused:
            return "Its rules hold only where the vault was, so it waits until the vault is back."
        if self.kind is Kind.OWN and self.is_exposed:
            return (
                f"{self.by_hand} was started in your shell, so nothing guards it. Open it from its profile."
            )
        if self._socket_has_come:
            return (
                "Obsidian's command line was opened after it started. It can use that until it is restarted."
            )
        if self.is_outdated:
            return "A note became private after it started. It can read that note until it is restarted."
        if self.kind is Kind.NAMESPACE and self.guard.problem:
            return f"Private notes may be in its reach: {self.guard.problem}."
        return " ".join(
            filter(None, (EXPLANATIONS[self.kind], self.reason, GIT_IS_OFF if self._lacks_git else ""))
        )

    @property
    def _lacks_git(self) -> bool:
        return self.kind in (Kind.NAMESPACE, Kind.RULES) and bool(self.guard.private.histories)


def _for_each_process(pid: int, action: Callable[["psutil.Process"], None]) -> None:
    import psutil  # slow to import

    with contextlib.suppress(psutil.Error):
        top = psutil.Process(pid)
        for process in (top, *top.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                action(process)
