"""Puts the workspace's notices and questions before the user."""

import asyncio
import time

from zenith_tui.ui.keys.input_queue import InputQueue
from zenith_tui.ui.tasks import attempt
from zenith_tui.ui.textual_internals import EmbeddedApp
from zenith_tui.ui.widgets.dialogs import Choose, has_dialog, show
from zenith_tui.workspace.notifier import Notifier, Question

TYPING_PAUSE = 1.0
"""A question waits for this long a pause, so that it never takes a key meant for something else."""


class Notices:
    def __init__(self, app: EmbeddedApp, notifier: Notifier, queue: InputQueue) -> None:
        self._app, self._notifier, self._queue = app, notifier, queue
        self._asking: asyncio.Task[None] | None = None

    def deliver(self) -> None:
        notifier = self._notifier
        would_show = self._app.terminals.viewers and not isinstance(self._app.screen, Choose)
        while would_show and notifier.unread_notices:
            notice = notifier.unread_notices.popleft()
            self._app.notify(notice.text, severity=notice.severity)
        if notifier.questions and (self._asking is None or self._asking.done()):
            self._asking = attempt(self._app, self._ask_all)

    async def _ask_all(self) -> None:
        while question := next((q for q in self._notifier.questions if not q.answer.done()), None):
            if (wait := self._queue.last_typed + TYPING_PAUSE - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            elif self._app.failure or has_dialog(self._app):  # `deliver` is called when that closes
                return
            else:
                await self._ask(question)

    async def _ask(self, question: Question) -> None:
        dialog = Choose(question.title, question.body, question.choices)
        choosing = asyncio.create_task(show(self._app, dialog))
        await asyncio.wait([choosing, question.answer], return_when=asyncio.FIRST_COMPLETED)
        if choosing.done() and not dialog.gave_way:
            question.settle(choosing.result())
        choosing.cancel()
        await asyncio.wait([choosing])
