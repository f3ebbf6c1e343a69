"""Claude Code's `stream-json`. Its requests for permission come by way of the `approve` tool."""

from collections.abc import Iterator
from typing import Any

from zenith_tui.agents.clis.claude import config_folder
from zenith_tui.agents.clis.claude.runnables import find_runnables
from zenith_tui.agents.clis.claude.slash_commands import find_commands
from zenith_tui.agents.headless.exchange import Channel, Dialect, Exchange, Failure, parsed, text_of
from zenith_tui.agents.headless.run_events import (
    Called,
    ConversationOpened,
    Delayed,
    Delta,
    Event,
    Returned,
    Said,
)

# The first retries may refresh an expired login; the rest only take minutes.
LOGIN_ATTEMPTS = 3


async def talk(channel: Channel, exchange: Exchange) -> str:
    # Only the last block is searched for /commands and @mentions, so a note's text stays text.
    blocks = [{"type": "text", "text": text} for text in exchange.prompt.parts]
    channel.send({"type": "user", "message": {"role": "user", "content": blocks}})
    channel.job.stdin.close()
    said = []
    # A subagent in the background starts another turn after the first result, so only the exit ends it.
    while line := await channel.line():
        for event in _events(parsed(line)):
            exchange.report(event)
            if isinstance(event, Said):
                said.append(event.text)
    if await channel.job.wait():
        raise Failure
    return "".join(said)  # an answer that reaches the output limit goes on in a second message


def _events(message: Any) -> Iterator[Event]:
    match message:
        case {"subtype": "init", "session_id": str(session)}:
            yield ConversationOpened(session)
        case {"subtype": "api_retry", "error": str(reason), "attempt": int(attempt)}:
            if reason == "authentication_failed" and attempt >= LOGIN_ATTEMPTS:
                raise Failure("Authentication failed.")
            yield Delayed(reason.replace("_", " "))
        case {"event": {"delta": {"type": "text_delta", "text": str(text)}}}:
            if not message.get("parent_tool_use_id"):
                yield Delta(text)
        case {"type": "assistant" | "user" as role, "message": {"content": list(blocks)}}:
            aside = message.get("parent_tool_use_id") or message.get("is_api_error_message")
            for block in blocks:
                yield from _block(block, speaks=role == "assistant" and not aside)
        case {"type": "result", "is_error": True}:
            raise Failure(text_of(message.get("result") or message.get("errors")))


def _block(block: Any, *, speaks: bool) -> Iterator[Event]:
    match block:
        case {"type": "text", "text": str(text)} if speaks:
            yield Said(text)
        case {"type": "tool_use", "id": str(call), "name": str(tool)}:
            yield Called(call, tool, block.get("input"))
        case {"type": "tool_result", "tool_use_id": str(call)}:
            yield Returned(call, text_of(block.get("content")), bool(block.get("is_error")))


DIALECT = Dialect(
    talk,
    lost_conversation="No conversation found",
    resumes_by_option=True,
    slash_commands=find_commands,
    runnables=find_runnables,
    placeholders=lambda env: {"claude_folder": config_folder(env).as_posix()},
)
