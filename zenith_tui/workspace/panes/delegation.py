"""What one pane's agent may do to the other panes."""

import unicodedata
from collections.abc import Callable

from zenith_tui.agents.profile import Profile
from zenith_tui.agents.profiles import Profiles
from zenith_tui.errors import ZenithError, printable
from zenith_tui.workspace.panes import scripting
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

COMMAND_MARKS = "!/"
"""The CLIs run a prompt that starts with `!` in a shell, unasked, and one with `/` as their own command."""


class Delegation:
    def __init__(
        self,
        caller: Pane,
        panes: Panes,
        profiles: Profiles,
        knows_private: Callable[[Pane], bool],
        *,
        has_private_notes: bool,
    ) -> None:
        self._caller, self._panes, self._profiles = caller, panes, profiles
        self._knows_private, self._has_private_notes = knows_private, has_private_notes

    def panes(self) -> list[Pane]:
        return [pane for pane in self._panes.values() if self._objection(pane) is None]

    def profiles(self) -> list[str]:
        return [name for name, profile in self._profiles.all.items() if self._may_start(profile)]

    def pane(self, id_or_name: int | str) -> Pane:
        wanted = str(id_or_name).casefold()
        panes = self._panes.values()
        found = [p for p in panes if str(p.id) == wanted] or [
            p for p in self.panes() if wanted in (p.name.casefold(), p.profile.name)
        ]
        if len(found) != 1:
            raise ZenithError(f"There is no single pane {wanted[:60]}. Take an id from list_panes.")
        self.check_reachable(found[0])
        return found[0]

    def check_reachable(self, pane: Pane) -> None:
        if objection := self._objection(pane):
            raise ZenithError(f"Pane {pane.id} {objection}. Take another from list_panes.")

    async def start(self, profile: str) -> Pane:
        if profile.casefold() not in (allowed := {name.casefold(): name for name in self.profiles()}):
            raise ZenithError(f"You can start only these profiles: {', '.join(allowed.values()) or 'none'}.")
        caller, name = self._caller, allowed[profile.casefold()]
        cwd = None if self._profiles.get(name).cwd else caller.folder
        return await self._panes.open(
            name, caller.env, focus=False, cwd=cwd, tab=self._panes.tab_of(caller).name
        )

    async def prompt(self, pane: Pane, text: str) -> None:
        text = printable(text.replace("\r\n", "\n"), keep="\n\t").strip()
        visible = next((char for char in text if unicodedata.category(char)[0] not in "CZ"), "")
        if not visible or unicodedata.normalize("NFKC", visible) in COMMAND_MARKS:
            raise ZenithError("A prompt cannot be blank, or start with ! or /. Start it with a word.")
        await self.check_is_agent(pane)
        # A working agent may raise an approval at any moment, and our Enter would answer it.
        await scripting.send_prompt(pane, text, only_at_rest=True, sender=self._caller.name)

    async def check_is_agent(self, pane: Pane) -> None:
        """A profile can run anything. Only a program that reports its state is known not to be a shell."""
        await scripting.wait_for_state(pane, (*scripting.AT_REST, "working"), None)
        self.check_reachable(pane)
        if pane.protection is None:
            raise ZenithError(f"Pane {pane.id} is restarting, or has closed. See list_panes.")
        if not pane.status.reports:
            raise ZenithError(
                f"Pane {pane.id} does not report its state, so it may be a shell, or be asking the user "
                "something. Only the user can use it."
            )

    def _objection(self, pane: Pane) -> str | None:
        if pane is self._caller:
            return "is your own"
        if not pane.profile.is_agent:
            return "is the user's own, and closed to agents"
        if _is_exposed(pane) and not _is_exposed(self._caller):
            return "can see private notes, and you cannot"
        if self._knows_private(pane) and self._is_shielded:
            return "is in a conversation that may hold private text"
        return None

    def _may_start(self, profile: Profile) -> bool:
        return profile.is_agent and (profile.guard or not self._is_shielded)

    @property
    def _is_shielded(self) -> bool:
        return self._has_private_notes and not _is_exposed(self._caller)


def _is_exposed(pane: Pane) -> bool:
    return pane.protection is not None and pane.protection.is_exposed
