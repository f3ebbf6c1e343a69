"""The diffs of Claude Code's IDE protocol. Claude writes the file itself, with the text that we answer."""

import asyncio
import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from zenith_tui.agents.guard.vault_guard import VaultGuard
from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call, tool
from zenith_tui.signals import in_background
from zenith_tui.vault import disk
from zenith_tui.vault.text import read_text
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.panes import scripting
from zenith_tui.workspace.panes.pane_list import Panes
from zenith_tui.workspace.reviews import Reviews

# Claude takes a third reply, TAB_CLOSED, for a yes. We never give it to openDiff.
ACCEPTED, REJECTED = "FILE_SAVED", "DIFF_REJECTED"
TURN_END_SECONDS = 10.0


@dataclass
class DiffTools:
    root: Path
    reviews: Reviews
    panes: Panes
    guard: VaultGuard
    notifier: Notifier

    @tool(audience="ide", name="openDiff")
    async def open_diff(
        self, call: Call, old_file_path: str, new_file_path: str, new_file_contents: str, tab_name: str
    ) -> list[str]:
        """Show the user a proposed change to a file, and wait for their decision."""
        _close_tabs(call, [tab_name])
        review = call.client.diffs[tab_name] = asyncio.create_task(
            self._review(call, new_file_path, new_file_contents)
        )
        try:
            await asyncio.wait([review])
        finally:
            review.cancel()
            if call.client.diffs.get(tab_name) is review:
                del call.client.diffs[tab_name]
        text = None if review.cancelled() else review.result()
        return [REJECTED, tab_name] if text is None else [ACCEPTED, text]

    async def _review(self, call: Call, file: str, proposed: str) -> str | None:
        """The text that Claude may write, or None. After an error, its prompt in the terminal decides."""
        path, is_note = _locate(self.root, file)
        if await call.vault.is_private(path) if is_note else self._is_hidden(path):
            return None
        before = await asyncio.to_thread(read_text, self.root, path)
        decision = await self.reviews.request(call.actor, path, before, proposed, None, is_note=is_note)
        if not decision.approved:
            if decision.reason:
                in_background(self._pass_on_reason(call, path, decision.reason))
            return None
        if await asyncio.to_thread(read_text, self.root, path) != before:
            self.notifier.notify(
                f"{path} changed during the review, so that edit was turned down.", "warning"
            )
            return None
        return proposed if decision.text is None else decision.text

    def _is_hidden(self, place: str) -> bool:
        """Such as a private note in the trash, or in a folder that is linked into the vault."""
        hidden = self.guard.private.everything
        return any(str(each) in hidden for each in (place, *Path(place).parents))

    async def _pass_on_reason(self, call: Call, path: str, reason: str) -> None:
        """A rejection has no place for a reason, and ends Claude's turn. So the reason starts the next."""
        message = f"I rejected your edit to {path}: {reason}"
        if pane := self.panes.get(call.actor.pane_id or 0):
            with contextlib.suppress(ZenithError):
                await scripting.wait_for_state(pane, ("idle", "done"), TURN_END_SECONDS)
                await scripting.send_prompt(pane, message)
                return
        if call.client.push:  # where we cannot type, a selection joins the user's next prompt
            file = self.root / path
            span = {
                "start": {"line": 0, "character": 0},
                "end": {"line": 0, "character": 1},
                "isEmpty": False,
            }
            selection = {"text": message, "filePath": str(file), "fileUrl": file.as_uri(), "selection": span}
            call.client.push({"jsonrpc": "2.0", "method": "selection_changed", "params": selection})


@tool(audience="ide")
async def close_tab(call: Call, tab_name: str) -> str:
    """Withdraw one proposed change, if it still waits."""
    _close_tabs(call, [tab_name])
    return "TAB_CLOSED"


@tool(audience="ide", name="closeAllDiffTabs")
async def close_all_diff_tabs(call: Call) -> str:
    """Withdraw every change that this connection has proposed."""
    return f"CLOSED_{_close_tabs(call, list(call.client.diffs))}_DIFF_TABS"


def _close_tabs(call: Call, names: list[str]) -> int:
    return sum(call.client.diffs.pop(name).cancel() for name in names if name in call.client.diffs)


def vault_path(root: Path, file: str) -> str:
    """Claude names files by absolute path, where the vault tools would drop a leading slash."""
    disk.refuse_share_or_device(root, file)
    if Path(file).is_absolute() and not Path(file).resolve().is_relative_to(root):
        raise ZenithError(f"{file} is outside the vault.")
    return disk.locate(root, file)


def _locate(root: Path, file: str) -> tuple[str, bool]:
    """Its path in the vault, or else its absolute one, and whether the vault tools reach it."""
    disk.refuse_share_or_device(root, file)
    try:
        return vault_path(root, file), True
    except ZenithError:
        if not (Path(file).is_absolute() and file.isprintable()):
            raise
        return os.path.realpath(file), False
