"""Notes as MCP resources. They are read through the same gate, and on the same budget, as by the tools."""

import itertools
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from zenith_tui.errors import ZenithError, printable
from zenith_tui.mcp.calls import Services, admitted, charge
from zenith_tui.mcp.jsonrpc import INTERNAL_ERROR, INVALID_PARAMS, RESOURCE_NOT_FOUND, Json, Message, RpcError
from zenith_tui.mcp.protocol_versions import is_stateless
from zenith_tui.vault import disk
from zenith_tui.vault.kinds import is_markdown
from zenith_tui.vault.view import View
from zenith_tui.workspace.clients.mcp_client import McpClient

PREFIX = "note:///"
MARKDOWN = "text/markdown"
TEMPLATE = {
    "uriTemplate": PREFIX + "{+path}",
    "name": "note",
    "mimeType": MARKDOWN,
    "description": "A note, by its path in the vault.",
}
MOST_LISTED = 1_000
"""Clients fetch every page as they start. Other notes are still reached through the template."""
HINT_ROOM = 80
BAD_CURSOR = "That cursor does not hold any more. Leave it out to start again."

_CURSOR = re.compile(r"(?P<listed>[0-9]{1,9})/(?P<next>.*)")
_URI = re.compile(re.escape(PREFIX) + r"(?P<path>.+?)(?:\?offset=(?P<offset>[0-9]{1,9}))?")


async def list_resources(services: Services, client: McpClient, message: Message) -> Json:
    """From the disk, not the index: Claude offers its model none of our tools until it has this list."""
    cursor = message.param("cursor") or "0/"
    if not (isinstance(cursor, str) and (found := _CURSOR.fullmatch(cursor))):
        raise RpcError(INVALID_PARAMS, BAD_CURSOR)
    room = client.settings(services.config).read_characters  # some clients show a page to a model
    try:
        return await services.vault.public.look(
            lambda view: _page(view, int(found["listed"]), found["next"], room)
        )
    except ZenithError as error:
        raise RpcError(INTERNAL_ERROR, str(error)) from error


def _page(view: View, listed: int, first: str, room: int) -> Json:
    """The cursor holds a path, since a position among all files would count the private ones."""
    paths: Iterator[str] = (
        path for path in disk.walk(view.root) if is_markdown(path) and path == printable(path)
    )
    if first:
        if not any(view.visible([disk.locate(view.root, first)])):
            raise RpcError(INVALID_PARAMS, BAD_CURSOR)
        paths = itertools.dropwhile(lambda path: path != first, paths)
    notes: list[Json] = []
    for path in itertools.islice(view.visible(paths), max(MOST_LISTED - listed, 0)):
        note = {"uri": PREFIX + quote(path), "name": path, "mimeType": MARKDOWN}
        if (room := room - len(str(note))) < 0 and notes:
            return {"resources": notes, "nextCursor": f"{listed + len(notes)}/{path}"}
        notes.append(note)
    return {"resources": notes}


async def read_resource(services: Services, client: McpClient, message: Message) -> Json:
    uri = message.param("uri")
    if not (isinstance(uri, str) and (found := _URI.fullmatch(uri))):
        raise RpcError(INVALID_PARAMS, f"A note's URI is {PREFIX} and its path.")
    path, start = unquote(found["path"]), int(found["offset"] or 0)
    try:
        async with admitted(services, client, "resources/read", path) as (call, record):
            note = await call.vault.read(path)
            text, hint = note.text[start:], ""
            if len(text) > call.room:
                address = PREFIX + quote(note.path)
                text = text[: max(call.room - len(address) - HINT_ROOM, 1)]
                hint = f"\n[Cut short. Go on with {address}?offset={start + len(text)}]"
            call.actor.saw(note.path, note.text, text, start, note.file)
            charged = charge(services, call, record, note.warning + text + hint)
    except ZenithError as error:
        raise RpcError(INVALID_PARAMS if is_stateless(message) else RESOURCE_NOT_FOUND, str(error)) from error
    return {"contents": [{"uri": uri, "mimeType": MARKDOWN, "text": charged}]}
