"""Recording which of the chat's turns were made under guard, in its own copy and in the CLI's."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from zenith_tui.agents.conversations.past import PastConversation
from zenith_tui.agents.guard.private_paths import PrivatePaths
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.workspace.chat.chat import Chat
from zenith_tui.workspace.chat.transcript import Turn
from zenith_tui.workspace.conversations.chat_reader import add_chat_turn
from zenith_tui.workspace.conversations.conversation_log import ConversationLog
from zenith_tui.workspace.conversations.provenance import Provenance, turn_key


class ChatTurns:
    def __init__(
        self,
        config: Config,
        chat: Chat,
        profiles: Profiles,
        log: ConversationLog,
        provenance: Provenance,
        read: Callable[[str, str], PastConversation | None],
    ) -> None:
        """`read` blocks, and gives a profile's conversation with all that it was shown."""
        self._config, self._chat, self._profiles = config, chat, profiles
        self._log, self._provenance, self._read = log, provenance, read
        self._running: dict[Turn, PrivatePaths | None] = {}
        """What was private as each began; None if it had a shell that nothing guarded."""
        self._recording = provenance.recording
        chat.changed.connect(self._follow)
        chat.ended.connect(self._ended)

    async def private_among(self, turns: Sequence[Turn], profile: Profile) -> list[Turn]:
        """An inline command's turn saw only its note, which the chat itself checks."""
        if not (self._provenance.guard.private and self._provenance.is_guarded(profile)):
            return []
        await self._recording.settle()
        private = []
        for turn in (turn for turn in turns if not turn.command):
            add_chat_turn(alone := PastConversation(self._chat.transcript.id), turn)
            seen = await self._provenance.seen_by(alone)
            if seen is None or await self._provenance.private_among(seen):
                private.append(turn)
        return private

    def _follow(self) -> None:
        for turn in self._chat.running.keys() - self._running.keys():
            profile = self._profiles.all.get(self._chat.profile_name)
            is_safe = profile and (
                self._provenance.is_guarded(profile) or not self._config.settings.chat_bash
            )
            self._running[turn] = self._provenance.guard.private if is_safe else None

    def _ended(self, turn: Turn) -> None:
        were_private, transcript = self._running.pop(turn, None), self._chat.transcript
        if turn.command:
            return
        own = PastConversation(transcript.id, keeps_shown=True)
        for each in transcript.turns:
            if not each.command and each.state != "running" and each is not turn:
                add_chat_turn(own, each)
        add_chat_turn(own, turn)
        own.show([each.note for each in transcript.turns if each.command])  # the chat is told of those
        self._recording.add(
            partial(self._record, own, transcript.profile, transcript.conversation, were_private)
        )

    async def _record(
        self, own: PastConversation, profile: str, session: str | None, were_private: PrivatePaths | None
    ) -> None:
        vault, provenance, turn = self._config.vault, self._provenance, own.turns.pop()
        copy = await asyncio.to_thread(self._read, profile, session) if session else None
        copy = copy or PastConversation("")
        if session and not (await asyncio.to_thread(self._log.facts, session)).profile:
            await asyncio.to_thread(self._log.update, session, profile=profile, behind_chat=True)
        await asyncio.to_thread(self._log.update, own.id, tokens=copy.tokens)
        new = {number: each for number, each in enumerate(copy.turns) if each.time >= turn.time}
        del copy.turns[min(new, default=len(copy.turns)) :]
        # Either copy may be given the other's earlier turns.
        ours, theirs = await provenance.seen_by(own), await provenance.seen_by(copy)
        if were_private is None or ours is None or theirs is None:
            return
        if not new and self._config.settings.chat_bash:  # only the CLI's copy tells what that ran
            turn.has_unknown_reads = True
        notes = await provenance.vouch(turn_key(own.id, 0, turn), turn, vault, were_private, ours | theirs)
        for number, each in new.items():
            notes = await provenance.vouch(turn_key(copy.id, number, each), each, vault, were_private, notes)
        await provenance.vouch(turn_key(own.id, 0, turn), turn, vault, were_private, notes)
