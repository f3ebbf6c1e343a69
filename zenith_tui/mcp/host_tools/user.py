"""The tools that turn to the user: showing them a note, and asking their permission."""

import json
import time
from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from zenith_tui.mcp.registry import Call, tool
from zenith_tui.workspace.chat.replies import Replies
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.notifier import Notifier

TYPING_SECONDS = 10


@dataclass
class UserTools:
    open_note: OpenNote
    notifier: Notifier
    replies: Replies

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

    # Claude's `--permission-prompt-tool`: where a headless run asks what it would ask in a terminal.
    @tool(audience="chat")
    async def approve(self, call: Call, tool_name: str, input: dict[str, Any]) -> str:  # noqa: A002
        """Used by the CLI itself to ask for permission. Never call it."""
        decision = await self.replies.decide(tool_name, input)
        if decision.approved:
            return json.dumps({"behavior": "allow", "updatedInput": input})
        return json.dumps({"behavior": "deny", "message": decision.refusal})
