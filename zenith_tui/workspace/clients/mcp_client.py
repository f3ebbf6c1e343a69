"""One MCP client: who it is, what it has spent, and what it did lately."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from zenith_tui.config import Config, Settings
from zenith_tui.vault.actor import Actor
from zenith_tui.workspace.clients.rate_limit import RateLimit

Audience = Literal["shared", "ide", "panes", "chat"]
"""Who may see a tool. Every client sees the shared ones, and those of its own audience."""
Push = Callable[[dict[str, Any]], None]

IDLE_REFILL = 30 * 60.0
RECENT_CALLS = 50
INSIDE_FACTOR = 10
NEARLY_SPENT = 0.8
"""The share of a budget from which it is shown."""


@dataclass(slots=True)
class CallRecord:
    tool: str
    subject: str
    """The path or query, cut short."""
    started: float = field(default_factory=time.time)
    seconds: float | None = None
    """None while the call runs."""
    characters: int = 0
    error: str = ""

    def end(self, error: str) -> None:
        self.seconds, self.error = time.time() - self.started, error


@dataclass(eq=False)
class McpClient:
    actor: Actor
    audience: Audience
    transport: str
    limits: dict[str, int] = field(default_factory=dict)
    """Settings that this client brought along, from its own environment."""
    private_tags: list[str] = field(default_factory=list)
    """Likewise. They add to the vault's while it is connected."""
    used: int = 0
    """Characters since the last refill."""
    rate: RateLimit = field(default_factory=RateLimit)
    last_seen: float = field(default_factory=time.time)
    calls: deque[CallRecord] = field(default_factory=lambda: deque(maxlen=RECENT_CALLS))
    running: dict[asyncio.Task[Any], int | str] = field(default_factory=dict)
    """Requests in progress, and their JSON-RPC ids, which a pane's several connections may repeat."""
    push: Push | None = None
    """Sends the client a notification, on transports that can."""
    diffs: dict[str, asyncio.Task[Any]] = field(default_factory=dict)
    """Its open IDE diffs, by tab name."""
    diagnosed: dict[str, str] = field(default_factory=dict)
    """The notes whose diagnostics it last asked for, by the URI that it used."""
    may_use_panes: bool | None = None
    """The user's answer on the pane tools; None until they are asked."""
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while they are asked, so that parallel calls raise one question."""

    @property
    def is_outside(self) -> bool:
        return self.actor.pane_id is None and self.audience != "chat"

    def settings(self, config: Config) -> Settings:
        limits = self.limits if self.is_outside else inside_limits(config) | self.limits
        return msgspec.structs.replace(config.settings, **limits) if limits else config.settings

    def introduce(self, name: str) -> None:
        """It can call itself anything, so it is marked, and cannot pass for a pane or for the user."""
        if self.is_outside:
            self.actor.rename(f"{name} (outside)")

    def use_transport(self, transport: str) -> None:
        """A pane's client exists before it is known how its agent will connect."""
        self.transport = transport

    def act_as(self, actor: Actor) -> None:
        self.actor = actor

    def allow_panes(self, allowed: bool | None) -> None:
        self.may_use_panes = allowed

    def heard(self) -> None:
        self.last_seen = time.time()

    def refill(self) -> None:
        """The budget is whole again, and a refusal of the pane tools has lapsed."""
        self.used, self.may_use_panes = 0, self.may_use_panes or None

    def begin(self, record: CallRecord) -> None:
        if self.is_outside and self.calls and record.started - self.calls[-1].started >= IDLE_REFILL:
            self.used = 0
        self.calls.append(record)

    def spend(self, record: CallRecord, characters: int) -> None:
        record.characters = characters
        self.used += characters

    @contextmanager
    def serving(self, request_id: int | str) -> Iterator[None]:
        task = asyncio.current_task()
        assert task
        self.running[task] = request_id
        try:
            yield
        finally:
            del self.running[task]

    def cancel(self, request_id: object) -> None:
        for task, its_id in self.running.items():
            if its_id == request_id:
                task.cancel()

    def hang_up(self) -> None:
        """Withdraw what it was waiting for, so that no write lands after it has gone."""
        for task in self.running:
            task.cancel()


def inside_limits(config: Config) -> dict[str, int]:
    """Panes and the chat get more by default: once refused, they would turn to their own tools."""
    return {
        name: getattr(config.settings, name) * (1 if name in config.sources else INSIDE_FACTOR)
        for name in ("session_budget", "rate_limit")
    }


def outside_client(transport: str, audience: Audience = "shared", push: Push | None = None) -> McpClient:
    return McpClient(Actor("outside client"), audience, transport, push=push)
