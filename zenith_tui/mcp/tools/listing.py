"""Listing notes and files. Each is looked at as it is listed, so a new private tag counts at once."""

import itertools
from collections.abc import Iterable
from functools import partial
from typing import Annotated

from msgspec import Meta

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call, tool
from zenith_tui.mcp.tools.paging import fitting, require_short
from zenith_tui.vault import disk
from zenith_tui.vault.kinds import is_note
from zenith_tui.vault.pattern import matching
from zenith_tui.vault.view import View

Offset = Annotated[int, Meta(ge=0, le=10**9, description="Skip this many, as a cut result says.")]

_HINT_ROOM = 100
_FOLDERS_SHARE = 6
_fitting = partial(fitting, gap=len(", "))


@tool(read_only=True)
async def list_notes(
    call: Call,
    folder: Annotated[str, Meta(description="Only this folder and those under it.")] = "",
    offset: Offset = 0,
) -> str:
    """List the paths of notes. To find a note by its subject, use search_vault."""

    def listed(view: View) -> str:
        if (found := view.folder(folder)) is None:
            known = _fitting(_subfolders(view, ""), call.room // _FOLDERS_SHARE)[0]
            raise ZenithError(f"No such folder: {folder}. At the top are: {', '.join(known) or 'none'}.")
        notes = view.listed(filter(is_note, disk.walk(view.root, found)))
        narrower = () if offset else _subfolders(view, found)
        return _page(notes, offset, call.room, narrower) or ("No more notes." if offset else "No notes.")

    return await call.vault.look(listed)


@tool(read_only=True)
async def get_workspace_files(
    call: Call,
    pattern: Annotated[str, Meta(description="A regular expression, searched for in each path.")] = "",
    offset: Offset = 0,
) -> str:
    """List the vault's files, attachments included."""
    require_short(call, pattern, "pattern")
    title = "Files in vault:\n"
    room = call.room - len(title)
    if pattern:
        # Private names never meet the pattern: how long it took would tell of them.
        files, gap = await call.vault.look(lambda view: (list(view.listed(disk.walk(view.root))), _gap(view)))
        page = _page(await matching(pattern, files), offset, room - len(gap))
    else:
        page, gap = await call.vault.look(
            lambda view: (_page(view.listed(disk.walk(view.root)), offset, room), _gap(view))
        )
    return (title + page if page else "No files match.") + gap


def _gap(view: View) -> str:
    return "\n[New PDFs may be missing. List again shortly.]" * view.has_skipped_pdfs


def folder_contents(view: View, folder: str, room: int) -> str:
    names = itertools.chain(_subfolders(view, folder), view.listed(disk.children(view.root, folder)[0]))
    shown, more = _fitting(names, room - _HINT_ROOM)
    if more:
        shown.append("[Cut short. Page through this folder with list_notes.]")
    return "\n".join(shown) + _gap(view) or "[This folder is empty.]"


def _subfolders(view: View, folder: str) -> Iterable[str]:
    return (f"{each}/" for each in disk.children(view.root, folder)[1] if view.shows_folder(each))


def _page(paths: Iterable[str], offset: int, room: int, narrower: Iterable[str] = ()) -> str:
    shown, more = _fitting(itertools.islice(paths, offset, None), room - _HINT_ROOM)
    if not more:
        return "\n".join(shown)
    folders = ", ".join(_fitting(narrower, room // _FOLDERS_SHARE)[0])
    choice = f"\n[Or list one folder: {folders}]" if folders else ""
    shown = _fitting(shown, room - _HINT_ROOM - len(choice))[0]
    return "\n".join([*shown, f"[Cut short. Go on with offset={offset + len(shown)}.]{choice}"])
