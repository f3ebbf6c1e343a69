"""What agents learn of the open note."""

from dataclasses import dataclass

from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk, obsidian
from zenith_tui.vault.agent_access import PublicNotes
from zenith_tui.vault.view import View
from zenith_tui.workspace.notes.buffer import Buffer


@dataclass(frozen=True)
class NoteContext:
    path: str
    text: str
    selected_text: str = ""
    first_line: int = 1
    last_line: int = 1
    """With `first_line`, the selection's lines, counted from 1."""


def context_of(buffer: Buffer) -> NoteContext:
    start, end = buffer.selection
    lines = buffer.line_of(start), buffer.line_of(max(end - 1, start))
    return NoteContext(buffer.path, buffer.text, buffer.selected_text, *lines)


async def open_in_obsidian(vault: PublicNotes) -> str | None:
    """The file that Obsidian has open, if it is still there and agents may see it."""

    def find(view: View) -> str | None:
        try:
            path = disk.locate(view.root, obsidian.open_file(view.root) or "")
        except ZenithError:
            return None
        return path if (view.root / path).is_file() else None

    path = await vault.look(find)
    return path if path and not await vault.is_private(path) else None
