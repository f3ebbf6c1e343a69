"""One agent asking another. What it may do to which pane is decided in `Delegation`."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call, tool
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.panes import scripting
from zenith_tui.workspace.panes.delegation import Delegation
from zenith_tui.workspace.panes.pane import Pane

PaneId = Annotated[int | str, Meta(description="The pane's id or name, from list_panes.")]
Seconds = Annotated[float, Meta(ge=0, description="Seconds to wait for the answer.")]

USUAL_WAIT = 300.0
HINT_ROOM = 120
SCROLLBACK_LINES = 2000


@dataclass
class PaneTools:
    clients: Clients
    delegation_of: Callable[[int], Delegation]
    """By the id of the pane that asks."""

    @tool(audience="panes", read_only=True)
    async def list_panes(self, call: Call) -> str:
        """List the other agents that run in the user's terminal, their states, and those you can start."""
        delegation = await self._delegation(call)
        panes = "\n".join(f"{pane.label}: {pane.state}" for pane in delegation.panes())
        profiles = ", ".join(delegation.profiles()) or "none"
        return f"{panes or 'No other agent is running.'}\nProfiles for start_pane: {profiles}."

    @tool(audience="panes")
    async def start_pane(
        self, call: Call, profile: Annotated[str, Meta(description="Such as codex; list_panes names them.")]
    ) -> str:
        """Start another agent in a new pane, in this vault. It knows nothing of your conversation."""
        pane = await (await self._delegation(call)).start(profile)
        return f"Started {pane.label}. Ask it with prompt_pane."

    @tool(audience="panes")
    async def prompt_pane(
        self,
        call: Call,
        pane: PaneId,
        text: Annotated[str, Meta(min_length=1, max_length=100_000, description="The whole prompt.")],
        timeout: Seconds = USUAL_WAIT,
    ) -> str:
        """Send another agent a prompt, for a second opinion or a task, and return its answer.

        With timeout 0 this returns at once: get the answer later from wait_for_pane.
        """
        deadline = _deadline(call, timeout)
        delegation = await self._delegation(call)
        target = delegation.pane(pane)
        await delegation.prompt(target, text)
        return await _outcome(call, delegation, target, deadline)

    @tool(audience="panes", read_only=True)
    async def wait_for_pane(self, call: Call, pane: PaneId, timeout: Seconds = USUAL_WAIT) -> str:
        """Wait until another agent has finished its turn, and return its answer."""
        deadline = _deadline(call, timeout)
        delegation = await self._delegation(call)
        return await _outcome(call, delegation, delegation.pane(pane), deadline)

    @tool(audience="panes", read_only=True)
    async def read_pane(
        self,
        call: Call,
        pane: PaneId,
        offset: Annotated[int, Meta(ge=0, description="Characters to skip, to go on in a long answer.")] = 0,
        screen: Annotated[bool, Meta(description="Read what its screen shows now instead.")] = False,
    ) -> str:
        """Read another agent's last answer, whole."""
        delegation = await self._delegation(call)
        return await _reading(call, delegation, delegation.pane(pane), offset, screen)

    async def _delegation(self, call: Call) -> Delegation:
        await self.clients.ask_for_pane_tools(call.client)
        return self.delegation_of(call.actor.pane_id or 0)


def _deadline(call: Call, timeout: float) -> float:
    return time.monotonic() + min(timeout, call.actor.patience)


async def _outcome(call: Call, delegation: Delegation, pane: Pane, deadline: float) -> str:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(deadline - time.monotonic()):
            await scripting.wait_for_state(pane, scripting.AT_REST, None)
    if pane.state == "working":
        return f"{pane.label} is still working. Call wait_for_pane for its answer."
    if pane.state == "blocked":
        return f"{pane.label} waits for the user, who alone can answer it. Tell them; then wait_for_pane."
    return await _reading(call, delegation, pane, 0, screen=pane.state in ("error", "exited"))


async def _reading(call: Call, delegation: Delegation, pane: Pane, offset: int, screen: bool) -> str:
    await delegation.check_is_agent(pane)
    answer = None if screen else await pane.last_answer()
    text = answer or "\n".join(pane.terminal.text(0 if screen else SCROLLBACK_LINES)).strip()
    heading = f"{pane.label} is {pane.state}. Its {'last answer' if answer else 'screen'}:\n"
    if offset and offset >= len(text):
        raise ZenithError(f"That text has only {len(text)} characters. Use a smaller offset.")
    end = offset + max(call.room - len(heading) - HINT_ROOM, 1)
    if end >= len(text):
        return heading + text[offset:]
    again = f"pane={pane.id}, offset={end}" + ", screen=true" * screen
    return f"{heading}{text[offset:end]}\n[Cut at {end} of {len(text)} characters. Go on: read_pane({again})]"
