"""Agents' answers and past conversations. Any may hold private text, so guarded agents get none of these."""

import asyncio
from dataclasses import dataclass
from typing import Any

from zenith_tui.host.command_table import ControlRequest, command
from zenith_tui.workspace.conversations.conversation_service import Conversations
from zenith_tui.workspace.conversations.handover import answer_of
from zenith_tui.workspace.panes.pane_list import Panes


@dataclass
class ConversationCommands:
    conversations: Conversations
    panes: Panes

    @command("pane.answer")
    async def answer(self, request: ControlRequest, *, pane: str) -> str:
        found = self.panes.find(pane)
        return await found.last_answer() or answer_of(await self.conversations.of_pane(found))

    @command("pane.save")
    async def save_pane(
        self, request: ControlRequest, *, pane: str, last: bool, to: str | None
    ) -> tuple[str, str]:
        found = await self.conversations.of_pane(self.panes.find(pane))
        return await asyncio.shield(self.conversations.save(found, last=last, to=to))

    @command("pane.handoff")
    async def handoff(self, request: ControlRequest, *, pane: str, profile: str) -> int:
        work = self.conversations.handover.to_new_pane(self.panes.find(pane), profile, request.env)
        return (await asyncio.shield(work)).id

    @command("conversation.list")
    async def list_conversations(self, request: ControlRequest, *, query: str) -> list[dict[str, Any]]:
        return await self.conversations.listing.for_scripts(query)

    @command("conversation.resume", waits=True)
    async def resume(self, request: ControlRequest, *, conversation: str, fork: bool) -> int:
        found = await self.conversations.by_id(conversation)
        return (await asyncio.shield(self.conversations.resume(found, request.env, fork=fork))).id

    @command("conversation.save", waits=True)
    async def save(self, request: ControlRequest, *, conversation: str) -> tuple[str, str]:
        return await asyncio.shield(self.conversations.save(await self.conversations.by_id(conversation)))
