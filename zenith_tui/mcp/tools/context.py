"""What the user is looking at."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from zenith_tui.mcp.registry import Call, tool
from zenith_tui.workspace.notes.sharing import open_in_obsidian

if TYPE_CHECKING:  # a server on stdio has no host, and starts sooner without these
    from zenith_tui.workspace.notes.open_note import OpenNote
    from zenith_tui.workspace.notifier import Notifier

TYPING_SECONDS = 10


@tool(read_only=True)
async def get_current_file(call: Call) -> str:
    """The note that the user has open. Use it when they say "this note"."""
    path = await (call.open_note.current_for_agents() if call.open_note else open_in_obsidian(call.vault))
    return f"Current file: {path}" if path else "No file is currently open."


@dataclass
class NoteTools:
    open_note: "OpenNote"
    notifier: "Notifier"

    @tool(audience=("panes", "chat"), read_only=True)
    async def vault_open(
        self,
        call: Call,
        path: Annotated[str, Meta(description="The note's path in the vault, or its name as in a link.")],
        line: Annotated[int, Meta(ge=1, description="The line to scroll to.")] | None = None,
    ) -> str:
        """Show a note to the user, in the note pane."""
        note = await call.vault.read(path)
        buffer = self.open_note.buffer
        if buffer and buffer.editing and time.monotonic() - buffer.typed_at < TYPING_SECONDS:
            # Their next keys would land in the wrong place.
            self.notifier.notify(f"{call.actor.name} wants to show you {note.path}.")
            return f"Not opened: the user is typing in the note pane. They were told about {note.path}."
        await self.open_note.open(note.path, line, focus=False)
        return f"Opened {note.path}" + (f" at line {line}." if line else ".")
