"""One prompt and its answer: what a protocol is given, and the pipe over which it talks."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec

from zenith_tui.agents.headless.run_events import Delta, Report
from zenith_tui.agents.recipes import Fragment
from zenith_tui.config import Config
from zenith_tui.process.job import LONGEST_LINE, Job

LINES_AT_A_TIME = 50
METHOD_NOT_FOUND = -32601

Handler = Callable[[str, Any], Awaitable[object]]
"""Takes a JSON-RPC method and its parameters. Returns a request's result, or None to refuse it."""


class Failure(Exception):
    """The CLI has reported that it cannot answer. With no words, it just ended."""


class Prompt(msgspec.Struct, frozen=True):
    context: str
    request: str

    @property
    def parts(self) -> list[str]:
        return [text for text in (self.context, self.request) if text]

    def __str__(self) -> str:
        return "\n\n".join(self.parts)


class ToolServer(msgspec.Struct, frozen=True):
    """Where the vault tools are, for a protocol that takes servers itself."""

    vault: Path
    url: str | None
    token: str


class Exchange(msgspec.Struct, frozen=True):
    prompt: Prompt
    cwd: Path
    report: Report
    permit: Callable[[str, dict[str, Any]], Awaitable[bool]] | None = None
    """Whether a tool may be used with these arguments. None for a one-off run that has no tools."""
    conversation: str | None = None
    server: ToolServer | None = None
    model: str | None = None
    """For the protocols under which a CLI drops its own `--model`."""


class Channel:
    """Lines of JSON to and from a job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._lines = 0

    def send(self, message: dict[str, Any]) -> None:
        self.job.stdin.write(json.dumps(message).encode() + b"\n")

    async def line(self) -> bytes:
        """Empty at the end."""
        # Lines that are already buffered would be read without ever letting the panes run.
        self._lines += 1
        if self._lines % LINES_AT_A_TIME == 0:
            await asyncio.sleep(0)
        try:
            return await self.job.stdout.readline()
        except ValueError as error:
            raise Failure(f"It sent over {LONGEST_LINE >> 20} MB at once.") from error


class RpcPeer:
    """JSON-RPC over a channel, one request at a time."""

    def __init__(self, channel: Channel, handle: Handler) -> None:
        self._channel, self._handle = channel, handle

    def send(self, **message: object) -> None:
        self._channel.send({"jsonrpc": "2.0", **message})

    async def request(self, method: str, **params: object) -> Any:
        self.send(id=method, method=method, params=params)
        while True:
            match await self.serve_one():
                case {"id": answered, "error": error} if answered == method:
                    raise Failure(text_of(error))
                case {"id": answered, "result": result} if answered == method:
                    return result

    async def serve_one(self) -> Any:
        """Read a message, and see to it if it is a request or a notification."""
        if not (line := await self._channel.line()):
            raise Failure
        match message := parsed(line):
            case {"method": str(method)}:
                result = await self._handle(method, message.get("params"))
                if "id" in message:
                    refusal = {"error": {"code": METHOD_NOT_FOUND, "message": "Not supported in this chat."}}
                    self.send(id=message["id"], **(refusal if result is None else {"result": result}))
        return message


async def talk_in_plain_text(channel: Channel, exchange: Exchange) -> str:
    channel.job.stdin.write(str(exchange.prompt).encode(errors="replace"))
    channel.job.stdin.close()
    lines = []
    while line := await channel.line():
        lines.append(line.decode(errors="replace"))
        exchange.report(Delta(lines[-1]))
    if await channel.job.wait():
        raise Failure
    return "".join(lines)


class SlashCommand(msgspec.Struct, frozen=True):
    name: str
    scope: Literal["vault", "user"]
    kind: str
    description: str
    expand: Callable[[str], str]
    """Gives the prompt that it stands for, with these arguments."""


class Dialect(msgspec.Struct, frozen=True):
    """A `protocol` of `[headless]`. CLIs add kinds of messages with each release: pass unknown ones over."""

    talk: Callable[[Channel, Exchange], Awaitable[str]]
    lost_conversation: str = ""
    """What its error says when it no longer has the one to resume."""
    takes_servers: bool = False
    takes_model: bool = False
    resumes_by_option: bool = False
    """Others name the conversation in the protocol."""
    slash_commands: Callable[[Config, Mapping[str, str]], list[SlashCommand]] | None = None
    """Finds those that it runs by itself."""
    runnables: Callable[[Path, Path], dict[str, str]] = lambda cwd, vault: {}
    """What a trusted folder would make it run, by file."""
    placeholders: Callable[[Mapping[str, str]], dict[str, str]] = lambda env: {}
    without_servers: Callable[[Mapping[str, str]], Fragment | None] = lambda env: None
    """What turns the user's own MCP servers off, where no fixed option does."""


def parsed(text: str | bytes) -> Any:
    """The JSON value, or else the text itself."""
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return text


def text_of(content: Any) -> str:
    """The words in a result or an error, however it is wrapped."""
    match content:
        case None:
            return ""
        case list():
            return "\n".join(map(text_of, content))
        case {"text": inner} | {"content": inner} | {"error": inner} | {"message": inner}:
            return text_of(inner)
        case {"type": kind}:
            return f"[{kind}]"
    return str(content)
