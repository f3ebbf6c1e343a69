"""The MCP clients of a host: who is connected, and whose token is whose."""

import asyncio
import contextlib
import secrets
import time
from typing import Any

from zenith_tui.agents.profile import Profile
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal, Timer
from zenith_tui.vault.actor import Actor
from zenith_tui.workspace.clients.mcp_client import McpClient, inside_limits
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

QUIET_SECONDS = 5 * 60.0
"""HTTP has no connection to watch, so an outside client counts as gone after this long without a word."""

CHAT_TOOL_TIMEOUT = 600.0
ALLOW, REFUSE = "Allow", "Refuse"


class Clients:
    def __init__(self, config: Config, panes: Panes, notifier: Notifier) -> None:
        self.connected: dict[McpClient, None] = {}
        """In order of arrival."""
        self.changed: Signal[()] = Signal()
        """A client came or went, or the share that a pane has left of its budget changed."""
        self.called: Signal[()] = Signal()
        """A call began or ended. That can be thousands of times a second, so redraw lazily."""
        self.ide_connected: Signal[McpClient] = Signal()
        self._config, self._panes, self._notifier = config, panes, notifier
        self._of_pane: dict[Pane, McpClient] = {}
        self._of_token: dict[str, McpClient] = {}
        self._turnstile = asyncio.Lock()
        self._sweep = Timer()
        panes.turn_started.connect(lambda pane: self.refill(pane.actor))
        panes.closed.connect(self._forget)

    def of_token(self, token: str) -> McpClient | None:
        """The pane or chat that was given this token."""
        pane = self._panes.by_token(token)
        return self.of_pane(pane) if pane else self._of_token.get(token)

    def of_pane(self, pane: Pane) -> McpClient:
        if pane not in self._of_pane:
            client = self._of_pane[pane] = McpClient(pane.actor, "panes", "http")
            _follow_profile(client, pane.profile, None)
            pane.profile_updated.connect(lambda earlier: _follow_profile(client, pane.profile, earlier))
        return self._of_pane[pane]

    def issue_token(self, actor: Actor) -> str:
        """For the agent of the chat."""
        token = secrets.token_urlsafe(32)
        self._of_token[token] = McpClient(actor, "chat", "http")
        actor.expect_timeout(CHAT_TOOL_TIMEOUT)
        return token

    def revoke(self, token: str) -> None:
        if client := self._of_token.pop(token, None):
            self.leave(client)

    def arrive(self, client: McpClient) -> None:
        """Note that a client has connected, or has spoken again."""
        client.heard()
        if client not in self.connected:
            self.connected[client] = None
            self._sweep_later()
            self.changed.emit()

    def leave(self, client: McpClient) -> None:
        client.hang_up()
        if client in self.connected:
            del self.connected[client]
            self.changed.emit()

    async def take_turn(self) -> None:
        """Let one call start in each round of the event loop, so that a key never waits behind fifty."""
        await self._turnstile.acquire()
        asyncio.get_running_loop().call_soon(self._turnstile.release)

    def budget_of(self, actor: Actor) -> tuple[int, int]:
        """Characters used, and allowed."""
        client = self._of_actor(actor)
        if client is None:
            return 0, inside_limits(self._config)["session_budget"]
        total = client.settings(self._config).session_budget
        return min(client.used, total), total

    def refill(self, actor: Actor) -> None:
        """The user has spoken to this agent again."""
        if client := self._of_actor(actor):
            client.refill()
            self.changed.emit()

    async def ask_for_pane_tools(self, client: McpClient) -> None:
        """Raises unless allowed. A yes holds for the pane's life, a no until the user's next prompt there."""
        actor = client.actor
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(actor.patience / 2), client.asking:
                if client.may_use_panes is None:
                    answer = await self._notifier.ask(
                        f"Let {actor.name} work with the other agents?",
                        f"Pane {actor.pane_id} could start agents, prompt them and read their answers. "
                        "It can never answer an approval for you, or reach your shells.",
                        [REFUSE, ALLOW],
                    )
                    if self._notifier.can_ask:
                        client.allow_panes(answer == ALLOW)
                        self.changed.emit()
        if client.may_use_panes is None:
            raise ZenithError(
                "The pane tools need the user's permission, and they are not there to ask. "
                "They can give it beforehand, with pane_tools = true in your profile."
            )
        if not client.may_use_panes:
            raise ZenithError("The user has not allowed you the pane tools. Carry on without them.")

    def identify_ide(self, client: McpClient, ancestors: list[int]) -> None:
        """If this Claude runs in a pane, what it does on the IDE socket is that pane's doing."""
        if pane := next((pane for pane in self._panes.values() if pane.pid in ancestors), None):
            client.act_as(pane.actor)
        self.changed.emit()
        self.ide_connected.emit(client)

    def notify_ide(self, method: str, params: dict[str, Any], pane: Pane | None = None) -> bool:
        """Tell every Claude on the IDE socket, or only a pane's. Returns whether any was there."""
        told = False
        for client in self.connected:
            if client.audience == "ide" and client.push and (pane is None or client.actor is pane.actor):
                client.push({"jsonrpc": "2.0", "method": method, "params": params})
                told = True
        return told

    def _of_actor(self, actor: Actor) -> McpClient | None:
        known = (*self._of_pane.values(), *self._of_token.values(), *self.connected)
        return next((client for client in known if client.actor is actor), None)

    def _forget(self, pane: Pane) -> None:
        if client := self._of_pane.pop(pane, None):
            self.leave(client)

    def _sweep_later(self) -> None:
        seen = [client.last_seen for client in self.connected if _may_go_quiet(client)]
        if seen and not self._sweep.pending:
            self._sweep.start(max(min(seen) + QUIET_SECONDS - time.time(), 1), self._drop_quiet)

    def _drop_quiet(self) -> None:
        for client in tuple(self.connected):
            if _may_go_quiet(client) and time.time() - client.last_seen >= QUIET_SECONDS:
                self.leave(client)
        self._sweep_later()


def _follow_profile(client: McpClient, profile: Profile, earlier: Profile | None) -> None:
    """The user's own answer on the pane tools stands, unless they have changed the profile's since."""
    client.actor.expect_timeout(profile.tool_timeout)
    if earlier is None or earlier.pane_tools != profile.pane_tools:
        client.allow_panes(profile.pane_tools or None)


def _may_go_quiet(client: McpClient) -> bool:
    return client.is_outside and client.transport == "http"
