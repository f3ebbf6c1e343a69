"""Claude's `--permission-prompt-tool`: where a headless run asks what it would ask in a terminal."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from zenith_tui.mcp.registry import Call, tool

if TYPE_CHECKING:  # a server on stdio has no host, and starts sooner without these
    from zenith_tui.workspace.chat.replies import Replies


@dataclass
class ChatTools:
    replies: "Replies"

    @tool(audience="chat")
    async def approve(self, call: Call, tool_name: str, input: dict[str, Any]) -> str:  # noqa: A002
        """Used by the CLI itself to ask for permission. Never call it."""
        decision = await self.replies.decide(tool_name, input)
        if decision.approved:
            return json.dumps({"behavior": "allow", "updatedInput": input})
        return json.dumps({"behavior": "deny", "message": decision.refusal})
