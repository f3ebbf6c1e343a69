"""The vault as the user has it: private notes are there, and nothing waits for review."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from zenith_tui.config import Config
from zenith_tui.vault import disk, plans
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.changeset import Changeset
from zenith_tui.vault.history.entries import USER, Attribution
from zenith_tui.vault.outcomes import Moved
from zenith_tui.vault.pdf.pdf_pages import PdfDocument
from zenith_tui.vault.plans import Result
from zenith_tui.vault.text import read_text
from zenith_tui.vault.view import View
from zenith_tui.vault.writer import Writer

T = TypeVar("T")


class UserAccess:
    def __init__(self, config: Config, writer: Writer) -> None:
        self._config, self._writer = config, writer

    async def look(self, work: Callable[[View], T]) -> T:
        """Run blocking work on the vault as the user sees it."""
        return await asyncio.to_thread(lambda: work(View(self._config, as_user=True)))

    async def read(self, path: str) -> str | None:
        root = self._config.vault
        return await asyncio.to_thread(lambda: read_text(root, disk.locate(root, path)))

    async def read_bytes(self, path: str) -> bytes | None:
        root = self._config.vault
        return await asyncio.to_thread(lambda: disk.read_bytes(root, disk.locate(root, path)))

    async def open_pdf(self, path: str) -> PdfDocument:
        return await self.look(lambda view: view.open_pdf(view.find(path)))

    async def save(self, path: str, text: str, base: str | None, author: Actor | None = None) -> str:
        """Save what was typed over `base`, merged with any change since. Gives the note's text now.

        `author` is the agent that wrote it at the user's command, for history.
        """
        saved = await self.change(
            lambda view: plans.save(view, path, text, base),
            author.name if author else USER,
        )
        return saved.after

    async def move(self, given: str, new_path: str) -> Moved:
        return await self.change(lambda view: plans.move(view, given, new_path))

    async def delete(self, given: str) -> str:
        return (await self.change(lambda view: plans.delete(view, given))).path

    async def change(self, plan: Callable[[View], Result], who: str = USER) -> Result:
        def planned(changeset: Changeset) -> Result:
            view = View(self._config, changeset, as_user=True)
            return plans.entitled(view, plan(view))

        return (await self._writer.apply(Attribution(who), planned)).result

    async def preview(self, plan: Callable[[View], Result]) -> Result:
        """What `change` would give. Nothing is written."""
        outcome, _ = await self._writer.rehearse(
            lambda changeset: plan(View(self._config, changeset, as_user=True))
        )
        return outcome
