"""What has changed in a repository: its files, and the chosen one as a diff."""

import asyncio
from typing import ClassVar

from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from zenith_tui.errors import ZenithError, printable
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.tasks import Reload
from zenith_tui.ui.widgets.diff_dialog import DiffDialog
from zenith_tui.ui.widgets.virtual_list import VirtualList
from zenith_tui.vault.approval import Difference
from zenith_tui.wording import NOTES_ONLY, counted
from zenith_tui.workspace.repositories import checkout_diff
from zenith_tui.workspace.repositories.checkout_diff import CheckoutChange
from zenith_tui.workspace.repositories.git import Repository

MOST_ROWS = 8


class ChangesScreen(DiffDialog):
    BINDINGS: ClassVar = [
        Binding("tab,right", "following", "next file", key_display="Tab", priority=True),
        Binding("shift+tab,left", "following(-1)", priority=True),
        Binding("c", "commits", "with or without commits"),
        Binding("r", "reload", "look again"),
    ]

    def __init__(self, repository: Repository) -> None:
        self._heading, self._files = Static("Looking…"), VirtualList(_row, can_focus=False)
        super().__init__("Changes", self._heading, self._files)
        self._repository = repository
        self._with_commits = True
        self._list_loader, self._diff_loader = Reload(self, self._list_files), Reload(self, self._show_file)

    def on_mount(self) -> None:
        self.offer({"commits": False})
        self.action_reload()

    def on_virtual_list_highlighted(self) -> None:
        self._diff_loader.request()

    def action_reload(self) -> None:
        self._list_loader.request()

    def action_commits(self) -> None:
        self._with_commits = not self._with_commits
        self.action_reload()

    def action_file(self, step: int = 1) -> None:
        self._files.action_move(step)

    def action_following(self, step: int = 1) -> None:
        if count := len(self._files.entries):
            self._files.highlight((self._files.index + step) % count)

    async def _list_files(self) -> None:
        repository = self._repository
        branch = await asyncio.to_thread(repository.branch)
        start = await asyncio.to_thread(checkout_diff.branch_point, repository)
        since = start if self._with_commits else ""
        files = await asyncio.to_thread(checkout_diff.changed_files, repository, since)
        count = counted(len(files), "file") if files else "Nothing"
        summary = f"{count} changed since {'the branch began' if since else 'the last commit'}."
        self._heading.update(
            Content.assemble(
                (printable(branch or "No branch"), "bold"),
                printable(f" in {repository.top}"),
                f"\n{summary} ",
                (NOTES_ONLY, "dim"),
            )
        )
        self.offer({"commits": start, "following": len(files) > 1})
        self._files.styles.height = min(len(files), MOST_ROWS, self.size.height // 5)
        self._files.show(files, self._files.index)

    async def _show_file(self) -> None:
        file = self._files.highlighted
        self.diffs.show([await asyncio.to_thread(self._difference, file)] if file else [], named=True)

    def _difference(self, file: CheckoutChange) -> Difference:
        try:
            return checkout_diff.difference(self._repository, file)
        except ZenithError as error:
            return Difference(f"{file.name}: {error}", None, None)


def _row(file: CheckoutChange) -> list[list[Span]]:
    return [[Span(f"{file.kind:<10}", styles.DIM), Span(file.name)]]
