"""Whether a conversation may have seen private notes.

It is public only if every turn of it was seen to be made under guard, and no note that those turns saw
is private now. So a turn that is missed, for whatever reason, makes it private. A turn is known by its
time and prompt, and so keeps its record in a fork.

A turn that ran an unknown program may have seen any file in its reach. Those are listed once for all turns,
and the listing stands among the turn's notes, under a name that no note can have.
"""

import asyncio
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from zenith_tui.agents.conversations.past import PastConversation, PastTurn
from zenith_tui.agents.guard.private_paths import PrivatePaths
from zenith_tui.agents.guard.protected import Kind
from zenith_tui.agents.profile import Profile
from zenith_tui.config import Config
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.workspace.conversations.conversation_log import ConversationLog, GuardedTurn
from zenith_tui.workspace.conversations.seen_notes import (
    LOST,
    SeenNote,
    files_in_reach,
    first_private,
    may_have_seen_any,
    notes_seen,
    private_files,
    surely_private,
)
from zenith_tui.workspace.conversations.task_queue import TaskQueue
from zenith_tui.workspace.protection.protection import Protection

LISTING = "/"
SAW, MAY_HAVE_READ = "it saw", "a program that it ran may have read"
UNGUARDED = "part of it ran unguarded, or outside zenith-tui"


class Provenance:
    def __init__(self, config: Config, log: ConversationLog, protection: Protection) -> None:
        self._config, self._log, self._questions = config, log, protection.questions
        self.guard = protection.guard
        self.recording = TaskQueue()
        """The panes' turns and the chat's are put on record in here."""

    async def private_among(self, notes: Iterable[SeenNote]) -> dict[SeenNote, str]:
        """Each with the reason to give."""
        if not (private := self.guard.private) or self.guard.why_unknown:
            return {}

        def judge(notes: set[SeenNote]) -> dict[SeenNote, str]:
            behind = self._files_behind(notes, private)
            found = surely_private(self._config.vault, private, {f for each in behind.values() for f in each})
            return {
                note: f"{MAY_HAVE_READ if _is_listing(note) else SAW} {min(among)[0]}, which is now private"
                for note, files in behind.items()
                if (among := found.intersection(files))
            }

        return await asyncio.to_thread(judge, set(notes))

    def is_guarded(self, profile: Profile) -> bool:
        """Whether the user means it to be kept from private notes."""
        declined = self._questions.choice(profile) is Kind.NONE
        return profile.vault_tools_only or (profile.guard and self._config.settings.guard and not declined)

    async def vouch(
        self, key: str, turn: PastTurn, cwd: Path, were_private: PrivatePaths, more: Iterable[SeenNote]
    ) -> set[SeenNote]:
        """Record a guarded turn, or more of one. It has also seen the notes in `more`. Gives them all."""

        def record() -> set[SeenNote]:
            notes = notes_seen(self._config.vault, str(cwd), turn, were_private) | dict(more)
            if may_have_seen_any(turn):
                in_reach = files_in_reach(self._config.vault, were_private, self.guard.private)
                notes[f"{LISTING}{self._log.add_listing(in_reach)}"] = LOST
            for earlier in self._log.guarded([key]).values():
                notes |= earlier.notes
            self._log.set_guarded(key, GuardedTurn(len(turn.said), notes))
            return set(notes.items())

        return await asyncio.to_thread(record)

    async def seen_in(self, conversation: str, turns: Mapping[int, PastTurn]) -> set[SeenNote] | None:
        """In these turns, by number; None unless all were guarded."""

        def look_up() -> set[SeenNote] | None:
            said = {turn_key(conversation, number, turn): len(turn.said) for number, turn in turns.items()}
            found = self._log.guarded(said)
            is_whole = all(key in found and found[key].said >= count for key, count in said.items())
            return {note for each in found.values() for note in each.notes.items()} if is_whole else None

        return await asyncio.to_thread(look_up)

    async def why_private(self, past: PastConversation, *, rescan: bool = True) -> str:
        """Empty if it is public. A launch has just looked at the vault, and needs no `rescan`."""
        if (notes := await self.seen_by(past)) is None:
            return UNGUARDED
        guard, named = self.guard, {note for note in notes if not _is_listing(note)}
        private = await guard.current() if rescan and notes != named else guard.private
        if notes != named and guard.why_unknown:
            return "it ran a program, and it is unknown which notes are private"

        def judge() -> str:
            policy, behind = PrivacyPolicy.of(self._config), self._files_behind(notes - named, private)
            if path := first_private(policy, named):
                return f"{SAW} {path}, which is now private or gone"
            path = first_private(policy, (file for files in behind.values() for file in files))
            return f"{MAY_HAVE_READ} {path}, which is now private or gone" if path else ""

        return await asyncio.to_thread(judge)

    async def seen_by(self, past: PastConversation) -> set[SeenNote] | None:
        """None if that is not known."""
        return None if past.is_partial else await self.seen_in(past.id, dict(enumerate(past.turns)))

    def _files_behind(self, notes: set[SeenNote], private: PrivatePaths) -> dict[SeenNote, list[SeenNote]]:
        """For a note, itself. For a listing, those of its files that have ever been found private."""
        if private and self._log.has_listings():
            self._log.mark_private(private_files(self._config.vault, private))
        return {
            note: self._log.marked_in(int(note[0].removeprefix(LISTING))) if _is_listing(note) else [note]
            for note in notes
        }


def _is_listing(note: SeenNote) -> bool:
    return note[0].startswith(LISTING)


def turn_key(conversation: str, number: int, turn: PastTurn) -> str:
    place = f"{turn.time:.3f}" if turn.time else f"{conversation} {number}"
    return hashlib.sha256(f"{place} {turn.prompt}".encode(errors="replace")).hexdigest()[:32]
