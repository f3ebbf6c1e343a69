"""Choosing where a pane or a tab works."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.widgets.dialogs import show
from zenith_tui.ui.widgets.finder import Finder
from zenith_tui.workspace.layout.folders import existing_folder, folders_matching, short_path
from zenith_tui.workspace.layout.tabs import Tabs


class FolderDialog(Finder[Path]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete")]
    PLACEHOLDER = "A path, or part of a recent one"

    def __init__(self, heading: str, tabs: Tabs) -> None:
        self.HEADING = heading
        super().__init__()
        self.chosen: Path | None = None
        self._base = tabs.current.folder
        self._recent = [self._base, *tabs.recent_folders, tabs.vault]

    async def find(self, query: str) -> Sequence[Path]:
        return await asyncio.to_thread(folders_matching, query, self._base, self._recent)

    def draw(self, entry: Path) -> Sequence[Sequence[Span]]:
        return [[Span(entry.name.ljust(20), styles.BOLD), Span(f"  {short_path(entry)}", styles.DIM)]]

    def hint(self) -> str:
        return "Tab completes" if self.listing.entries else "There is no such folder."

    async def choose(self, entry: Path) -> None:
        self.chosen = existing_folder(entry, self._base)

    async def action_complete(self) -> None:
        await self.catch_up()
        if folder := self.listing.highlighted:
            self.field.value = os.path.join(short_path(folder), "")
            self.field.action_end()


async def choose_folder(app: App[Any], heading: str, tabs: Tabs) -> Path | None:
    await show(app, dialog := FolderDialog(heading, tabs))
    return dialog.chosen
