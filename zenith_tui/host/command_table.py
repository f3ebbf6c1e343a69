"""The table of control commands. A command is one typed function, and its types are its check."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from zenith_tui.client import wire
from zenith_tui.errors import ZenithError

if TYPE_CHECKING:
    from zenith_tui.host.host import Host
    from zenith_tui.workspace.protection.protection import Caller
    from zenith_tui.workspace.workspace import Workspace

F = TypeVar("F", bound=Callable[..., Awaitable[Any]])


class ControlRequest(msgspec.Struct, frozen=True):
    host: "Host"
    env: dict[str, str]
    """The caller's environment, for the panes that it asks for. It proves nothing."""
    caller: "Caller | None"
    """The guarded pane or job that the calling process belongs to."""

    @property
    def workspace(self) -> "Workspace":
        return self.host.workspace


class Command(msgspec.Struct, frozen=True):
    run: Callable[..., Awaitable[Any]]
    guarded: bool
    """Whether a guarded agent may call it."""
    streams: bool

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        parameters = inspect.signature(self.run, eval_str=True).parameters
        try:
            return {name: msgspec.convert(v, parameters[name].annotation) for name, v in arguments.items()}
        except (KeyError, msgspec.ValidationError) as error:
            raise ZenithError(f"The running host does not take that argument ({error}). {RESTART}") from None


RESTART = "If you upgraded zenith-tui, run `zenith-tui stop` and start it again."
COMMANDS: dict[str, Command] = {}


def command(name: str, *, guarded: bool = False, streams: bool = False) -> Callable[[F], F]:
    """Register `async def f(request, *, arguments...)`. What it returns is the reply.

    One that `streams` is `f(request, reader, writer, *, arguments...)`, and keeps the connection.
    """

    def register(run: F) -> F:
        COMMANDS[name] = Command(run, guarded, streams)
        return run

    return register


async def read_frame(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    """Raises EOFError when the client has gone, or is not one of ours."""
    kind, length = wire.HEADER.unpack(await reader.readexactly(wire.HEADER.size))
    if length > wire.MAX_PAYLOAD:
        raise EOFError
    return kind, await reader.readexactly(length)
