"""Running one tool call: its arguments, its turn under the rate limit, and its share of the budget."""

from __future__ import annotations

import asyncio
import base64
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from zenith_tui.errors import ZenithError, printable
from zenith_tui.mcp.jsonrpc import INVALID_PARAMS, Json, Message, RpcError
from zenith_tui.mcp.registry import Call, Illustrated, Image, Result, tools_for
from zenith_tui.workspace.clients.mcp_client import CallRecord, McpClient

if TYPE_CHECKING:
    from zenith_tui.config import Config
    from zenith_tui.vault.gate import Vault
    from zenith_tui.vault.index.index import Index
    from zenith_tui.workspace.clients.client_list import Clients
    from zenith_tui.workspace.notes.open_note import OpenNote
    from zenith_tui.workspace.notifier import Notifier

log = logging.getLogger(__name__)

IMAGE_CHARACTERS = 4_000
"""About what one image takes of a model's context."""

LEAST_ROOM = 200
"""Less than this holds no useful answer, so the budget counts as spent."""

WRITE_ROOM = 2_000
"""A write is never refused for the budget, and may always say what it did or why it could not."""

LONGEST_DELAY = 25.0
DELAY_BEFORE_REVIEW = 8.0
"""Clients give up after 60 seconds, of which the first indexing may take 30, and a review 50."""

SUBJECTS = (
    "path",
    "query",
    "operation",
    "folder",
    "pattern",
    "profile",
    "pane",
    "new_file_path",
    "tool_name",
)


@dataclass(frozen=True)
class Services:
    """What answers calls. `zenith-tui mcp` without a host has only the first three."""

    config: Config
    vault: Vault
    index: Index
    clients: Clients | None = None
    notifier: Notifier | None = None
    open_note: OpenNote | None = None
    tool_owners: Sequence[object] = ()
    """The objects whose methods are tools."""


async def call_tool(services: Services, client: McpClient, message: Message) -> Json:
    name, given = message.param("name"), message.param("arguments") or {}
    tools = tools_for(client.audience)
    if not isinstance(name, str) or name not in tools:
        raise RpcError(INVALID_PARAMS, f"Unknown tool: {str(name)[:80]}. There are: {', '.join(tools)}.")
    if not isinstance(given, dict):
        raise RpcError(INVALID_PARAMS, "`arguments` must be an object.")
    tool = tools[name]
    try:
        async with admitted(
            services, client, name, _subject(given), metered=tool.metered, reads=tool.read_only
        ) as (call, record):
            result = await tool.bound(services.tool_owners)(call, **tool.arguments.check(given))
            if tool.metered:
                result = charge(services, call, record, result)
    except ZenithError as error:
        return {
            "content": [_content(str(error)[: services.config.settings.read_characters])],
            "isError": True,
        }
    return {"content": [*map(_content, _parts(result))], "isError": False}


@asynccontextmanager
async def admitted(
    services: Services,
    client: McpClient,
    name: str,
    subject: str,
    *,
    metered: bool = True,
    reads: bool = True,
) -> AsyncIterator[tuple[Call, CallRecord]]:
    """Wait for the client's turn, and keep a record of what it does with it."""
    settings = client.settings(services.config)
    record, failure = CallRecord(name, printable(subject[:120])), ""
    client.begin(record)
    _announce(services)
    try:
        room = settings.read_characters
        if metered:
            longest = DELAY_BEFORE_REVIEW if settings.require_approval and not reads else LONGEST_DELAY
            if delay := client.rate.reserve(settings.rate_limit, time.monotonic(), longest):
                await asyncio.sleep(delay)
            if services.clients:
                await services.clients.take_turn()
            left = settings.session_budget - client.used
            if reads and left < min(LEAST_ROOM, settings.session_budget):
                raise ZenithError(_spent(client, settings.session_budget))
            room = min(room, left if reads else max(left, WRITE_ROOM))
        vault = services.vault.as_agent(client.actor)
        call = Call(vault, services.index, services.open_note, client, settings, room, reads)
        with services.notifier.on_behalf_of(client.actor) if services.notifier else nullcontext():
            yield call, record
    except asyncio.CancelledError:
        failure = "cancelled"
        raise
    except Exception as error:
        failure = printable(str(error)[:200].partition("\n")[0]) or type(error).__name__
        if isinstance(error, OSError):
            log.warning("%s failed: %s", name, error)
            raise ZenithError(f"{name} failed: {error.strerror or error}. Tell the user.") from error
        raise
    finally:
        record.end(failure)
        _announce(services)


def charge(services: Services, call: Call, record: CallRecord, result: Result) -> Result:
    """Take a result from the budget.

    Tools page their own output. It is cut here only if calls that ran beside it have used its room.
    """
    client, total = call.client, call.settings.session_budget
    if isinstance(result, str):
        left = max(total - client.used, 0)
        if call.reads and len(result) > left:
            result = f"{result[:left]}\n[Cut short. {_spent(client, total)}]"
        elif call.room < call.settings.read_characters and len(result) > call.room / 2:
            result += f"\n[Your budget is nearly spent. {_refill(client)}]"
    percent_before = 100 * client.used // total
    client.spend(
        record, sum(len(part) if isinstance(part, str) else IMAGE_CHARACTERS for part in _parts(result))
    )
    if services.clients and not client.is_outside and 100 * client.used // total > percent_before:
        services.clients.changed.emit()  # its title shows the budget
    return result


def _parts(result: Result) -> Sequence[str | Image]:
    if isinstance(result, Illustrated):
        return [result.text, *result.images]
    return result if isinstance(result, list) else [result]


def _spent(client: McpClient, total: int) -> str:
    return (
        f"Your budget of {total:,} characters is spent; edits still work. {_refill(client)} "
        "The user can raise session_budget (OBSIDIAN_SESSION_BUDGET)."
    )


def _refill(client: McpClient) -> str:
    if client.is_outside:
        return "It refills with a new connection, or after 30 idle minutes."
    return "It refills at the user's next prompt: say what you found, and what is left to do."


def _announce(services: Services) -> None:
    if services.clients:
        services.clients.called.emit()


def _subject(arguments: dict[str, Any]) -> str:
    return next((str(arguments[key]) for key in SUBJECTS if isinstance(arguments.get(key), str | int)), "")


def _content(part: str | Image) -> Json:
    if isinstance(part, Image):
        return {"type": "image", "data": base64.b64encode(part.data).decode(), "mimeType": part.mime_type}
    # A file name that is not UTF-8 holds surrogates, which JSON in UTF-8 cannot carry.
    return {"type": "text", "text": part.encode(errors="replace").decode()}
