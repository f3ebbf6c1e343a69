"""Bringing a conversation back: resuming it, forking it, or reopening the pane that was closed."""

import asyncio
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from zenith_tui.agents.environment import with_account
from zenith_tui.errors import ZenithError
from zenith_tui.workspace.chat.chat import Chat
from zenith_tui.workspace.conversations.lookup import FoundConversation
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

MOST_CLOSED = 20


class ClosedPane(NamedTuple):
    profile: str
    name: str
    env: dict[str, str]
    cwd: Path | None
    conversation: str | None


class Resumer:
    def __init__(self, vault: Path, panes: Panes, tiles: Tiles, chat: Chat, notifier: Notifier) -> None:
        self._vault, self._panes, self._tiles = vault, panes, tiles
        self._chat, self._notifier = chat, notifier
        self._closed: deque[ClosedPane] = deque(maxlen=MOST_CLOSED)
        panes.closed.connect(self._remember)

    async def resume(self, found: FoundConversation, env: Mapping[str, str], *, fork: bool = False) -> Pane:
        """Two CLIs must not write one transcript, so a pane that has it already is focused instead."""
        conversation = await self._chat.session_of(found.past.id) if found.is_chat else found.past.id
        if conversation is None:
            raise ZenithError(f"{found.agent} kept no copy of this chat. Open it from the list, in the chat.")
        if not fork and (pane := self._panes.in_conversation(conversation)):
            self._tiles.focus(pane.id)
            if not pane.running:
                await self._panes.restart(pane)
            return pane
        cwd = Path(found.past.cwd)
        if not await asyncio.to_thread(cwd.is_dir):
            self._notifier.notify(f"{cwd} is gone, so the conversation goes on in the vault.", "warning")
            cwd = self._vault
        env = with_account(env, found.facts.account)
        return await self._panes.open(found.profile, env, conversation, cwd=cwd, fork=fork)

    async def reopen(self) -> Pane:
        """The pane that was closed last, in its conversation."""
        while self._closed and self._panes.in_conversation(self._closed[-1].conversation):
            self._closed.pop()
        if not self._closed:
            raise ZenithError("No pane has been closed. Earlier conversations are in their list.")
        closed = self._closed[-1]
        cwd = closed.cwd if closed.cwd and closed.cwd.is_dir() else None
        name = None if any(pane.name == closed.name for pane in self._panes.values()) else closed.name
        pane = await self._panes.open(closed.profile, closed.env, closed.conversation, name=name, cwd=cwd)
        self._closed.remove(closed)
        return pane

    def _remember(self, pane: Pane) -> None:
        if pane.profile.name and pane.pid:
            self._closed.append(
                ClosedPane(pane.profile.name, pane.name, pane.env, pane.folder, pane.conversation)
            )
