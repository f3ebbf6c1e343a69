"""Builds this package's parts, and is the one way in for keys and commands."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault.gate import Vault
from zenith_tui.workspace.chat.chat import Chat
from zenith_tui.workspace.chat.transcript import Turn
from zenith_tui.workspace.conversations.chat_turns import ChatTurns
from zenith_tui.workspace.conversations.conversation_log import ConversationLog
from zenith_tui.workspace.conversations.handover import Handover
from zenith_tui.workspace.conversations.lender import Lender
from zenith_tui.workspace.conversations.lookup import FoundConversation, Lookup
from zenith_tui.workspace.conversations.pane_turns import PaneTurns
from zenith_tui.workspace.conversations.provenance import Provenance
from zenith_tui.workspace.conversations.resumer import Resumer
from zenith_tui.workspace.conversations.retagger import Retagger
from zenith_tui.workspace.conversations.task_queue import TaskQueue
from zenith_tui.workspace.layout.tabs import Tabs
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes
from zenith_tui.workspace.protection.protection import Protection

if TYPE_CHECKING:
    from zenith_tui.workspace.conversations.conversation_list import ConversationList
    from zenith_tui.workspace.conversations.note_saver import NoteSaver, SavedNote


class Conversations:
    def __init__(
        self,
        config: Config,
        profiles: Profiles,
        panes: Panes,
        tabs: Tabs,
        tiles: Tiles,
        chat: Chat,
        vault: Vault,
        protection: Protection,
        outer: OuterTerminal,
        notifier: Notifier,
    ) -> None:
        self._config, self._panes, self._chat, self._vault = config, panes, chat, vault
        self._outer, self._notifier = outer, notifier
        self._log = log = ConversationLog(config.vault)
        self._provenance = provenance = Provenance(config, log, protection)
        self.lookup = lookup = Lookup(profiles, tabs, outer, chat, log)
        self._pane_turns = turns = PaneTurns(config.vault, panes, log, provenance)
        self.knows_private = turns.knows_private
        self.lender = Lender(panes, log, provenance)
        self.chat_turns = ChatTurns(config, chat, profiles, log, provenance, lookup.with_all_shown)
        self.resumer = Resumer(config.vault, panes, tiles, chat, notifier)
        self.handover = Handover(config, profiles, panes, notifier, turns, provenance, self.of_pane)
        self._retagger = Retagger(log, provenance, notifier, lambda *args: self._saver.make_private(*args))
        self._autosaves = TaskQueue()
        panes.turn_ended.connect(self._pane_rested)
        chat.ended.connect(self._chat_rested)

    @cached_property
    def listing(self) -> "ConversationList":
        from zenith_tui.workspace.conversations.conversation_list import ConversationList  # slow to import

        return ConversationList(self._config.vault, self.lookup.stores)

    @cached_property
    def _saver(self) -> "NoteSaver":
        from zenith_tui.workspace.conversations.note_saver import NoteSaver  # slow to import

        return NoteSaver(self._config, self._vault, self._log)

    def start(self) -> None:
        self._pane_turns.finish_abandoned(self.lookup.with_all_shown)
        self._retagger.check_soon()

    async def of_pane(self, pane: Pane) -> FoundConversation:
        found = await self.lookup.of_pane(pane)
        await self._settle(pane)
        return found

    async def by_id(self, conversation: str) -> FoundConversation:
        found = await self.lookup.by_id(conversation)
        await self._settle(self._panes.in_conversation(conversation))
        return found

    async def resume(
        self, found: FoundConversation, env: Mapping[str, str] | None = None, *, fork: bool = False
    ) -> Pane:
        return await self.resumer.resume(found, env or self._outer.env, fork=fork)

    async def save(
        self, found: FoundConversation, *, last: bool = False, to: str | None = None
    ) -> "SavedNote":
        if not found.past.turns:
            raise ZenithError("That conversation is empty.")
        why_private = await self._provenance.why_private(found.past)
        note = await (self._saver.save_answer if last else self._saver.save)(found, why_private, to)
        if not why_private and (seen := await self._provenance.seen_by(found.past)):
            await self._saver.record_public(found.past.id, note.path, dict(seen))
            self._retagger.check_soon()  # one of them may have been tagged meanwhile
        return note

    async def close(self) -> None:
        await self._autosaves.settle()
        await self._settle(None)
        await self._retagger.settle()
        if "listing" in vars(self):
            await self.listing.close()

    async def _settle(self, pane: Pane | None) -> None:
        """So that each turn just read has been recorded, if it ever will be."""
        if pane and pane.tracker:
            await pane.tracker.refresh()
        await self._provenance.recording.settle()

    def _pane_rested(self, pane: Pane) -> None:
        async def find() -> FoundConversation | None:
            await asyncio.sleep(0)  # its tracker hears of the turn's end after us
            return await self.of_pane(pane) if await pane.last_answer() else None

        self._autosave(find)

    def _chat_rested(self, turn: Turn) -> None:
        if turn.said and not turn.command:
            conversation = self._chat.transcript.id
            self._autosave(lambda: self.by_id(conversation))

    def _autosave(self, find: Callable[[], Awaitable[FoundConversation | None]]) -> None:
        async def save() -> None:
            try:
                if (found := await find()) and not await self._saver.was_deleted(found):
                    await self.save(found)
            except ZenithError as error:
                self._notifier.notify(f"A conversation was not saved. {error}", "warning")

        if self._config.settings.save_conversations:
            self._autosaves.add(save)
