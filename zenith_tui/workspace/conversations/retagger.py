"""Making a saved conversation private when a note that it saw becomes so."""

import asyncio
from collections.abc import Awaitable, Callable

from zenith_tui.errors import ZenithError
from zenith_tui.workspace.conversations.conversation_log import ConversationLog, SavedInPublic
from zenith_tui.workspace.conversations.provenance import Provenance
from zenith_tui.workspace.conversations.task_queue import TaskQueue
from zenith_tui.workspace.notifier import Notifier

NOTES_NAMED = 3


class Retagger:
    def __init__(
        self,
        log: ConversationLog,
        provenance: Provenance,
        notifier: Notifier,
        make_private: Callable[[str, SavedInPublic, str], Awaitable[list[str]]],
    ) -> None:
        """`make_private` takes a conversation, its record and the reason, and gives the notes it tagged."""
        self._log, self._provenance = log, provenance
        self._notifier, self._make_private = notifier, make_private
        self._is_due = False
        self._checks = TaskQueue()
        provenance.guard.changed.connect(self.check_soon)

    def check_soon(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._checks.add(self._check)

    async def settle(self) -> None:
        await self._checks.settle()

    async def _check(self) -> None:
        self._is_due = False
        records = await asyncio.to_thread(self._log.saved_in_public)
        if records:
            self._provenance.guard.begin()  # a host without panes has had no other reason to
        seen = {note for saved in records.values() for note in saved.seen.items()}
        private = await self._provenance.private_among(seen)
        tagged: dict[str, str] = {}
        for conversation, saved in records.items():
            if found := private.keys() & saved.seen.items():
                why = private[max(found)]
                try:
                    tagged |= dict.fromkeys(await self._make_private(conversation, saved, why), why)
                except ZenithError as error:  # it keeps its record, and so is tried again
                    problem = f"Agents can still read a saved conversation, though {why}. {error}"
                    self._notifier.notify(problem, "error")
        for path, why in list(tagged.items())[:NOTES_NAMED]:
            self._notifier.notify(f"{path} is now tagged as private, as {why}.")
        if len(tagged) > NOTES_NAMED:
            self._notifier.notify(f"In all, {len(tagged):,} saved notes were tagged. History lists them.")
