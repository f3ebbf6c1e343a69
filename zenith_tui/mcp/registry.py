"""Tools. Each is one typed function: its signature is its schema, and its docstring its description."""

from __future__ import annotations

import functools
import importlib
import inspect
import pkgutil
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from zenith_tui.mcp import host_tools, tools
from zenith_tui.mcp.arguments import Arguments

if TYPE_CHECKING:
    from zenith_tui.config import Settings
    from zenith_tui.vault.actor import Actor
    from zenith_tui.vault.agent_access import AgentAccess
    from zenith_tui.vault.index.index import Index
    from zenith_tui.workspace.clients.mcp_client import Audience, McpClient
    from zenith_tui.workspace.notes.open_note import OpenNote


@dataclass(frozen=True, slots=True)
class Image:
    data: bytes
    mime_type: str


@dataclass(frozen=True, slots=True)
class Illustrated:
    text: str
    images: list[Image]


Result = str | Image | Illustrated | list[str]
"""A list becomes several text items."""


@dataclass(frozen=True, slots=True)
class Call:
    """What a tool may use, and who is asking."""

    vault: AgentAccess
    index: Index
    open_note: OpenNote | None
    """None when `zenith-tui mcp` serves without a host."""
    client: McpClient
    settings: Settings
    """The vault's settings, with this client's own limits."""
    room: int
    """Characters that this result may take, its hint on how to go on included."""
    reads: bool = True
    """Only reads are refused, or cut short, for the budget."""

    @property
    def actor(self) -> Actor:
        return self.client.actor


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    audiences: frozenset[Audience]
    read_only: bool
    metered: bool
    arguments: Arguments
    run: Callable[..., Awaitable[Result]]

    def bound(self, owners: Iterable[object]) -> Callable[..., Awaitable[Result]]:
        """A tool that needs parts of a host is a method of one of these, which holds them."""
        owner = next((each for each in owners if self.run in vars(type(each)).values()), None)
        return self.run if owner is None else functools.partial(self.run, owner)

    @functools.cached_property
    def listing(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": self.arguments.schema,
            "annotations": {"readOnlyHint": self.read_only, "openWorldHint": False},
        }


_tools: dict[str, Tool] = {}

Function = TypeVar("Function", bound=Callable[..., Awaitable[Result]])


def tool(
    *,
    audience: Audience | tuple[Audience, ...] = "shared",
    read_only: bool = False,
    name: str | None = None,
    refuse: Mapping[str, str] | None = None,
) -> Callable[[Function], Function]:
    """Register a function or a method that takes a `Call` and typed arguments.

    `refuse` maps arguments that models are known to try, but that do not exist, to the error they get.
    """
    audiences = frozenset([audience] if isinstance(audience, str) else audience)
    # A CLI makes the IDE and approval calls by itself. They cost the model nothing and must never be refused.
    metered = bool(audiences & {"shared", "panes"})

    def register(function: Function) -> Function:
        title = name or function.__name__
        description = " ".join(inspect.cleandoc(function.__doc__ or "").split())
        arguments = Arguments(title, function, refuse or {}, ignore_unknown=not metered)
        _tools[title] = Tool(title, description, audiences, read_only, metered, arguments, function)
        return function

    return register


@functools.cache
def tools_for(audience: Audience) -> dict[str, Tool]:
    for package in (tools,) if audience == "shared" else (tools, host_tools):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    return {name: each for name, each in sorted(_tools.items()) if each.audiences & {"shared", audience}}
