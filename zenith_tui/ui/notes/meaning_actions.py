"""Search by meaning in the interface: the question before its download, and its progress."""

import asyncio

from zenith_tui.config.store import Config
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.tasks import attempt, follow
from zenith_tui.ui.widgets.dialogs import choose, has_dialog
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.meaning_status import FEW_NOTES, download_question
from zenith_tui.wording import counted
from zenith_tui.workspace.notifier import Notifier

_TITLE = "Search by meaning"
_ANSWERS = {"Download": True, "Search by words only": False}
_DIALOG_POLL_SECONDS = 0.3


class MeaningActions(Feature):
    GROUP = "Notes"

    config: Config
    index: Index
    notifier: Notifier
    _has_asked: bool = False
    _told: str = ""

    def watch(self) -> None:
        self.keep_status("meaning", self.index.progressed, self._progress, "search_by_meaning")
        follow(self.status, self.index.progressed, self._tell_of_failure)
        follow(self.status, self.index.searched, self._offer)

    @action("search_by_meaning", "Search by meaning: set up, or show its state")
    async def set_up(self) -> None:
        status = self.index.meaning
        if status and status.state in ("unasked", "off"):
            self._record(await choose(self.app, _TITLE, self._question(), list(_ANSWERS)))
        else:
            text = " ".join(status.explain()) if status else "The notes' words are being indexed first."
            self.app.notify(text)

    def _progress(self) -> str:
        if self.index.pdfs_waiting:
            return f"reading {counted(self.index.pdfs_waiting, 'PDF')}"
        return self.index.meaning.progress if self.index.meaning else ""

    def _tell_of_failure(self) -> None:
        if (status := self.index.meaning) and status.state == "failed" and status.reason != self._told:
            self._told = status.reason
            self.notifier.notify(" ".join(status.explain()), "warning")

    def _offer(self) -> None:
        """After a search, when it is plain what the model is for. A handful of notes has no need of it."""
        status = self.index.meaning
        is_worth_it = status and status.state == "unasked" and status.total > FEW_NOTES
        if is_worth_it and self.notifier.can_ask and not self._has_asked:
            self._has_asked = True
            attempt(self.app, self._ask)

    async def _ask(self) -> None:
        while has_dialog(self.app):  # noqa: ASYNC110 - the search screen, whose Enter must not answer this
            await asyncio.sleep(_DIALOG_POLL_SECONDS)
        self._record(await self.notifier.ask(_TITLE, self._question(), list(_ANSWERS)))

    def _question(self) -> str:
        return download_question(self.config.settings.semantic_model)

    def _record(self, answer: str | None) -> None:
        if answer:
            self.config.set("semantic_search", _ANSWERS[answer])
