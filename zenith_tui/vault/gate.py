"""The way into a vault: as an agent, past privacy and review, or as the user."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.agent_access import AgentAccess, PublicNotes
from zenith_tui.vault.approval import Approver, unattended
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.commit import Shield
from zenith_tui.vault.daily import UserDailyNotes
from zenith_tui.vault.history.history import History
from zenith_tui.vault.index.index_snapshot import IndexSnapshot
from zenith_tui.vault.user_access import UserAccess
from zenith_tui.vault.writer import Writer

if TYPE_CHECKING:
    from zenith_tui.vault.index.index import Index


class Vault:
    def __init__(
        self, config: Config, index: Index, approver: Approver = unattended, shield: Shield | None = None
    ) -> None:
        self._config, self._index, self._approver = config, index, approver
        self._writer = Writer(config, index.refresh, shield, lambda: IndexSnapshot(config))
        self.public = PublicNotes(config, index, self._writer.presence)
        self.history = History(config, self._writer)
        self.daily = UserDailyNotes(config, self._writer)
        self.changed: Signal[list[str]] = self._writer.written
        """Files that were just written through the gate, private ones included."""
        self.begin_turn, self.end_turn = self.history.begin_turn, self.history.end_turn
        self._connections = contextlib.ExitStack()

    def as_agent(self, actor: Actor) -> AgentAccess:
        return AgentAccess(actor, self._config, self._index, self._writer, self.history, self._approver)

    def as_user(self) -> UserAccess:
        return UserAccess(self._config, self._writer)

    async def start(self, changes: VaultWatcher | None = None) -> None:
        """Clears up after a write that was cut short. One that cannot be is reported by the next write.

        With `changes`, history also records what other programs do.
        """
        with contextlib.suppress(ZenithError):
            await self._writer.recover()
        if changes:
            self._connections.callback(changes.files_changed.connect(self.history.notice))
            self._connections.callback(self._config.changed.connect(self.history.follow_privacy))
            self._connections.callback(changes.restarted.connect(self.history.survey))
            self.history.follow_privacy()

    async def close(self) -> None:
        self._connections.close()
        await self.history.close()
        await self._writer.close()
