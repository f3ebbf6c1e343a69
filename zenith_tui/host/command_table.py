"""The table of control commands. A command is one typed method, and its types are its check."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

import msgspec

from zenith_tui.client import wire
from zenith_tui.errors import ZenithError
from zenith_tui.workspace.protection.protection import Caller

F = TypeVar("F", bound=Callable[..., Awaitable[Any]])


class ControlRequest(msgspec.Struct, frozen=True):
    env: dict[str, str]
    """The caller's environment, for the panes that it asks for. It proves nothing."""
    caller: Caller | None
    """The guarded pane or job that the calling process belongs to."""
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    """Only for a command that streams."""


class Command(msgspec.Struct, frozen=True):
    run: Callable[..., Awaitable[Any]]
    guarded: bool
    """Whether a guarded agent may call it."""
    streams: bool
    """It keeps the connection, and has no reply."""
    waits: bool
    """It runs only once the workspace and the MCP server have started."""

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        parameters = inspect.signature(self.run, eval_str=True).parameters
        try:
            return {name: msgspec.convert(v, parameters[name].annotation) for name, v in arguments.items()}
        except (KeyError, msgspec.ValidationError) as error:
            raise ZenithError(f"The running host does not take that argument ({error}). {RESTART}") from None


RESTART = "If you upgraded zenith-tui, run `zenith-tui stop` and start it again."
COMMANDS: dict[str, Command] = {}


def command(
    name: str, *, guarded: bool = False, streams: bool = False, waits: bool = False
) -> Callable[[F], F]:
    """Declare the method `async def f(self, request, *, arguments...)`. What it returns is the reply."""

    def declare(method: F) -> F:
        COMMANDS[name] = Command(method, guarded, streams, waits)
        return method

    return declare


def commands_of(*owners: object) -> dict[str, Command]:
    """The commands that are methods of these, by name and ready to run."""
    return {
        name: msgspec.structs.replace(declared, run=partial(declared.run, owner))
        for owner in owners
        for name, declared in COMMANDS.items()
        if declared.run in vars(type(owner)).values()
    }


async def read_frame(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    """Raises EOFError when the client has gone, or is not one of ours."""
    kind, length = wire.HEADER.unpack(await reader.readexactly(wire.HEADER.size))
    if length > wire.MAX_PAYLOAD:
        raise EOFError
    return kind, await reader.readexactly(length)
