"""What the guard tells and asks the user, once for each vault."""

import contextlib
from functools import cached_property
from typing import Literal

import msgspec

from zenith_tui import paths
from zenith_tui.agents.clis.denials import Reach
from zenith_tui.agents.guard.protected import GIT_IS_OFF, Kind
from zenith_tui.agents.guard.vault_guard import VaultGuard
from zenith_tui.agents.profile import Profile
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError, printable
from zenith_tui.signals import in_background
from zenith_tui.storage import Record, load_record, save_record
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.outer_terminal import OuterTerminal

NAMES_SHOWN = 5
KEEP, DECLINE = "Keep them protected", "Turn protection off"
VAULT_TOOLS, UNPROTECTED = "Vault tools only", "Run it unprotected"


class GuardChoices(Record):
    told: bool = False
    fallbacks: dict[str, Literal["VAULT_TOOLS", "NONE"]] = msgspec.field(default_factory=dict)
    """By profile: what it gets where nothing can guard its own tools."""


class GuardQuestions:
    def __init__(self, config: Config, guard: VaultGuard, notifier: Notifier, outer: OuterTerminal) -> None:
        self._config, self._guard, self._notifier, self._outer = config, guard, notifier, outer
        self._telling = False

    @cached_property
    def answers(self) -> GuardChoices:
        with contextlib.suppress(ZenithError):  # asking again is the safe way to be wrong
            return load_record(paths.state_dir(self._config.vault) / "guard.json", GuardChoices)
        return GuardChoices()

    def choice(self, profile: Profile) -> Kind | None:
        name = self.answers.fallbacks.get(profile.name)
        return Kind[name] if name else None

    def forget_choices(self) -> None:
        self.answers.fallbacks.clear()
        self._save()

    async def choose(self, profile: Profile, reach: Reach, can_restrict: bool, too_old: str) -> Kind:
        """Raises unless the user chooses."""
        why = f"{self._guard.why_no_namespace}, and {reach.why_not}"
        cause = f"Nothing here can keep {profile.title} from your private notes: {why}. {too_old}".rstrip()
        offer = (
            "With the vault tools only, it can still search, read and edit the other notes, but has no shell."
        )
        choices = [VAULT_TOOLS, UNPROTECTED] if can_restrict else ["Do not start it", UNPROTECTED]
        body = f"{cause}\n\n{offer}" if can_restrict else cause
        answer = await self._notifier.ask(f"{profile.title} cannot be guarded", body, choices)
        if answer not in (VAULT_TOOLS, UNPROTECTED):
            keys = "vault_tools_only = true or guard = false" if can_restrict else "guard = false"
            raise ZenithError(f"{cause} Open it while attached, and choose; or put {keys} in its profile.")
        self.answers.fallbacks[profile.name] = "VAULT_TOOLS" if answer == VAULT_TOOLS else "NONE"
        self._save()
        return Kind[self.answers.fallbacks[profile.name]]

    def skip_telling(self) -> None:
        """The user learns of the private notes in another way."""
        self.answers.told = True

    def tell_once(self) -> None:
        """No launch waits for this: agents are protected meanwhile."""
        if self._outer.attached and not self._telling and not self.answers.told:
            self._telling = True
            in_background(self._tell())

    async def _tell(self) -> None:
        private = self._guard.private
        names = [f"  {printable(name)}" for name in private.names[:NAMES_SHOWN]]
        if more := len(private.names) - len(names):
            names.append(f"  and {more:,} more")
        if self._guard.namespace:
            cost = "Agents cannot use sudo, or change zenith-tui's settings."
        else:
            cost = "Agents run in their own sandboxes, or without a shell. Each pane's title says which."
        lines = ["Agents can neither read nor change these:", *names, "", cost]
        body = "\n".join([*lines, GIT_IS_OFF] if private.histories else lines)
        try:
            answer = await self._notifier.ask("This vault has private notes", body, [KEEP, DECLINE])
            if answer == DECLINE:
                self._config.set("guard", False, "vault")
            if answer or self._outer.attached:
                self.answers.told = True
                self._save()
        finally:
            self._telling = False

    def _save(self) -> None:
        with contextlib.suppress(OSError):  # on a full disk, the answer lasts until the host stops
            save_record(paths.state_dir(self._config.vault) / "guard.json", self.answers)
