"""Lending a guarded agent its folder's latest public conversations, for its `/resume` and `--continue`."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

from zenith_tui.agents.conversations.past import PastConversation
from zenith_tui.agents.conversations.readers import reader_for
from zenith_tui.agents.conversations.transcript_reader import StoredConversation, TranscriptReader
from zenith_tui.agents.launch import Launch
from zenith_tui.errors import ZenithError
from zenith_tui.signals import in_background
from zenith_tui.workspace.conversations.conversation_log import ConversationLog
from zenith_tui.workspace.conversations.provenance import Provenance
from zenith_tui.workspace.conversations.seen_notes import SeenNote
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

MOST_LENT = 10
MOST_BYTES = 32 << 20
"""The launch waits while they are read and copied."""

Loans = dict[str, tuple[set[SeenNote], Callable[[], None]]]
"""By conversation, the notes that it saw and what takes it back."""


class Lender:
    def __init__(self, panes: Panes, log: ConversationLog, provenance: Provenance) -> None:
        self._panes, self._log, self._provenance = panes, log, provenance
        self._loans: WeakKeyDictionary[Pane, Loans] = WeakKeyDictionary()
        provenance.guard.changed.connect(lambda: provenance.recording.add(self._take_back_private))
        panes.pane_changed.connect(self._take_back_if_continued)

    async def lend_to(self, pane: Pane, launch: Launch) -> None:
        """Before its program starts, since some CLIs look only then."""
        loans = self._loans[pane] = {}
        if not (launch.lend and (reader := reader_for(launch.profile.conversation, launch.env))):
            return
        in_use = {launch.conversation, pane.fork_of, *(each.conversation for each in self._panes.values())}
        with contextlib.suppress(OSError, ZenithError):  # it can do without them
            for stored, past in await asyncio.to_thread(list, self._latest(reader, str(launch.cwd), in_use)):
                seen = await self._provenance.seen_by(past)
                if seen is None or await self._provenance.why_private(past, rescan=False):
                    continue
                if take_back := await asyncio.to_thread(launch.lend, reader, stored):
                    loans[stored.id] = seen, take_back
            await self._take_back_private()  # a note may have been tagged meanwhile
        for other in self._panes.values():
            self._take_back_if_continued(other)

    def _latest(
        self, reader: TranscriptReader, folder: str, in_use: set[str | None]
    ) -> Iterator[tuple[StoredConversation, PastConversation]]:
        """Blocks. A fork that needs its parent is left out: that would show as a conversation cut short."""
        known = {name for name, facts in self._log.all().items() if facts.cwd == folder} - in_use
        found, room = [each for each in reader.stored() if each.id in known] if known else [], MOST_BYTES
        for stored in sorted(found, key=lambda each: each.stamp, reverse=True)[:MOST_LENT]:
            if (size := os.path.getsize(stored.path)) <= room and not any(reader.ancestors(stored)):
                room -= size
                yield stored, reader.whole(stored)

    def _take_back_if_continued(self, pane: Pane) -> None:
        """Or a second pane could go on from the copy, and the conversation would split."""
        for borrower, loans in self._loans.items():
            if borrower.conversation != pane.conversation and (
                loan := loans.pop(pane.conversation or "", None)
            ):
                in_background(asyncio.to_thread(loan[1]))

    async def _take_back_private(self) -> None:
        """What is unknown is private."""
        for pane, loans in list(self._loans.items()):
            notes = {note for seen, _ in loans.values() for note in seen}
            is_known = notes and not self._provenance.guard.why_unknown
            private = await self._provenance.private_among(notes) if is_known else notes
            for conversation, (seen, take_back) in list(loans.items()):
                if conversation != pane.conversation and not seen.isdisjoint(private):
                    await asyncio.to_thread(take_back)
