"""Listing and removing a repository's worktrees."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from zenith_tui.errors import ZenithError
from zenith_tui.host.command_table import ControlRequest, command
from zenith_tui.workspace.repositories.worktree_panes import WorktreePanes
from zenith_tui.workspace.repositories.worktrees import HoldsIgnoredFiles


@dataclass
class WorktreeCommands:
    worktrees: WorktreePanes

    @command("worktree.list")
    async def list_worktrees(self, request: ControlRequest, *, cwd: str) -> list[dict[str, str]]:
        linked = await self.worktrees.linked(Path(cwd))
        return [{"branch": each.branch, "folder": str(each.folder)} for each in linked]

    @command("worktree.remove")
    async def remove(self, request: ControlRequest, *, cwd: str, branch: str, with_ignored: bool) -> None:
        try:
            await asyncio.shield(self.worktrees.remove(Path(cwd), branch, with_ignored=with_ignored))
        except HoldsIgnoredFiles as error:
            raise ZenithError(f"{error} To delete them too, add --ignored.") from None
