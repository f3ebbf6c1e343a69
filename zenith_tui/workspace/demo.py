"""`zenith-tui --demo`: it opens on the tour, and has a scripted agent so that review can be tried."""

import asyncio

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal, in_background
from zenith_tui.vault import plans
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.gate import Vault
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.protection.guard_questions import GuardQuestions

REVIEW_PATIENCE = 3600.0


class Demo:
    def __init__(
        self, config: Config, vault: Vault, open_note: OpenNote, questions: GuardQuestions, notifier: Notifier
    ) -> None:
        self.has_begun = False
        self.begun: Signal[()] = Signal()
        self._config, self._vault, self._open_note = config, vault, open_note
        self._questions, self._notifier = questions, notifier
        self._proposing: asyncio.Task[None] | None = None

    async def begin(self) -> None:
        if self.has_begun:
            return
        self.has_begun = True
        self.begun.emit()
        self._questions.skip_telling()  # the guide explains the one private note
        self._config.set("require_approval", False, "vault")  # the tour has the user turn it on
        self._config.changed.connect(self._follow_review)
        await self._open_note.open("Welcome.md")

    def _follow_review(self) -> None:
        """One proposal each time that review is turned on."""
        if self._config.settings.require_approval:
            self._proposing = self._proposing or in_background(self._propose())
        elif self._proposing:
            self._proposing.cancel()
            self._proposing = None

    async def _propose(self) -> None:
        from zenith_tui.vault.edits.revisions import edit_property  # brings in the parsers

        actor = Actor("Scripted agent", patience=REVIEW_PATIENCE)
        sow = plans.editing("Garden/Beans.md", edit_property("status", "set", "sown"))
        try:
            await self._vault.as_agent(actor).change(sow)
        except ZenithError as refusal:
            self._notifier.notify(f"The scripted agent is told: {refusal}")
