"""Giving one agent's words to another agent or to a note. What is private goes only if the user agrees."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

from msgspec.structs import replace

from zenith_tui.agents.profile import Profile
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import in_background
from zenith_tui.vault.actor import Actor
from zenith_tui.workspace.chat.insertion import add_below
from zenith_tui.workspace.conversations import as_text
from zenith_tui.workspace.conversations.lookup import FoundConversation
from zenith_tui.workspace.conversations.pane_turns import PaneTurns
from zenith_tui.workspace.conversations.provenance import Provenance
from zenith_tui.workspace.conversations.seen_notes import SeenNote
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.panes import scripting
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

Notes = set[SeenNote] | None


class Handover:
    def __init__(
        self,
        config: Config,
        profiles: Profiles,
        panes: Panes,
        notifier: Notifier,
        turns: PaneTurns,
        provenance: Provenance,
        read_pane: Callable[[Pane], Awaitable[FoundConversation]],
    ) -> None:
        self._config, self._profiles, self._panes, self._notifier = config, profiles, panes, notifier
        self._turns, self._provenance, self._read_pane = turns, provenance, read_pane

    async def to_new_pane(self, pane: Pane, profile_name: str, env: Mapping[str, str]) -> Pane:
        profile = self._profiles.get(profile_name)
        prompt, notes = await self._prepare(pane, profile, returning=False)
        tab = self._panes.tab_of(pane)
        successor = await self._panes.open(profile.name, env, cwd=pane.folder, tab=tab.name)
        await self._deliver(successor, prompt, notes)
        return successor

    def can_carry(self, pane: Pane, profile_name: str) -> bool:
        return bool(pane.conversation and pane.title) and self._profiles.get(profile_name).is_agent

    def earlier(self, pane: Pane, profile_name: str) -> str | None:
        """The conversation that switching to this profile would go back to."""
        found = self._turns.earlier(pane).get(profile_name) if profile_name != pane.profile.name else None
        return None if self._panes.in_conversation(found) else found

    async def switch(self, pane: Pane, profile_name: str, *, carry: bool) -> None:
        await pane.refresh_conversation()
        profile, resumed = self._profiles.get(profile_name), self.earlier(pane, profile_name)
        handed = await self._prepare(pane, profile, returning=bool(resumed)) if carry else None
        left = {pane.profile.name: pane.conversation} if pane.conversation else {}
        earlier = self._turns.earlier(pane) | left
        successor = await self._panes.switch(pane, profile.name, resumed)
        self._turns.earlier(successor).update(earlier)
        if handed:
            await self._deliver(successor, *handed)

    async def send_answer(self, pane: Pane, target: Pane) -> None:
        """Into its prompt, unsent, so that the user can add what to do with it."""
        found = await self._read_pane(pane)
        answer, notes = answer_of(found), await self._cleared_for(found, target.profile, target.name)
        if not target.running or target.state == "blocked":
            raise ZenithError(f"{target.name} has ended, or is asking you something. Nothing was sent.")
        self._turns.hand(target, notes)
        target.paste(as_text.cleaned(answer))

    async def insert_answer(self, pane: Pane, open_note: OpenNote) -> str:
        """After the cursor's line, or at the end of a note that is being read. Gives the note's path."""
        if not (buffer := open_note.buffer):
            raise ZenithError("No note is open. Open one first, or save the answer as a new note.")
        found = await self._read_pane(pane)
        answer = await asyncio.to_thread(as_text.for_note, answer_of(found))
        if (why := await self._provenance.why_private(found.past)) and not await open_note.is_private(buffer):
            await self._ask(why, f"Every agent can read {buffer.path}.", "Put it there")
        if buffer is not open_note.buffer:
            raise ZenithError(f"{buffer.path} is no longer open, so it is left as it was.")
        return await open_note.edit_as(Actor(f"Answer ({found.agent})"), buffer, lambda: _add(buffer, answer))

    async def _prepare(self, pane: Pane, profile: Profile, *, returning: bool) -> tuple[str, Notes]:
        if not profile.is_agent:
            raise ZenithError(
                f"{profile.title} is a shell, which would run the conversation. Choose an agent."
            )
        found = await self._read_pane(pane)
        turns = found.past.turns
        handoffs = [n for n, turn in enumerate(turns) if turn.prompt.startswith(as_text.HANDOFF_OPENING)]
        if returning and handoffs:  # it has its own turns, which the last handoff repeats
            first, *rest = turns[handoffs[-1] :]
            turns = [replace(first, prompt="(I gave it our conversation.)"), *rest]
        size = self._config.settings.handoff_characters
        prompt = await asyncio.to_thread(as_text.handoff_prompt, found.past, turns, found.agent, size)
        return prompt, await self._cleared_for(found, profile, profile.title)

    async def _cleared_for(self, found: FoundConversation, profile: Profile, name: str) -> Notes:
        """The notes behind a public conversation, or None for a private one that may go all the same."""
        if not (why := await self._provenance.why_private(found.past)):
            return await self._provenance.seen_by(found.past)
        if self._provenance.is_guarded(profile):
            await self._ask(why, f"{name} is kept from private notes.", "Hand it over")
        return None

    async def _ask(self, why: str, risk: str, yes: str) -> None:
        reason = f"This conversation may hold private text, as {why}. {risk}"
        if not self._notifier.can_ask:
            raise ZenithError(f"{reason} Attach to zenith-tui and try again, so that it can ask you.")
        if await self._notifier.ask("Share a private conversation?", reason, ["Cancel", yes]) != yes:
            raise ZenithError("The conversation was not shared.")

    async def _deliver(self, pane: Pane, prompt: str, notes: Notes) -> None:
        self._turns.hand(pane, notes)
        if await scripting.wait_for_state(pane, (*scripting.AT_REST, "working"), None) == "blocked":
            self._notifier.notify(f"{pane.name} gets the conversation once you have answered its question.")
            in_background(self._deliver_later(pane, prompt))
        else:
            await scripting.send_prompt(pane, prompt)

    async def _deliver_later(self, pane: Pane, prompt: str) -> None:
        try:
            await scripting.wait_for_state(pane, ("idle", "done"), None)
            await scripting.send_prompt(pane, prompt)
        except ZenithError as error:
            self._notifier.notify(f"The conversation was not handed over. {error}", "warning")


def answer_of(found: FoundConversation) -> str:
    if not (answer := found.past.turn.answer):
        raise ZenithError(f"{found.agent} has given no answer to its last prompt.")
    return answer


def _add(buffer: Buffer, answer: str) -> str:
    anchor = buffer.anchor(*(buffer.selection if buffer.editing else (len(buffer.text),) * 2))
    add_below(anchor, answer)
    anchor.release()
    return buffer.path
