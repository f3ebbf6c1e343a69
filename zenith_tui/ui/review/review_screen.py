"""The review queue: one request at a time, as a diff, with who asks and what it would break."""

import time
from functools import partial
from typing import ClassVar

from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from zenith_tui.config.store import Config
from zenith_tui.errors import ZenithError, printable
from zenith_tui.ui.tasks import attempt, follow
from zenith_tui.ui.widgets.dialogs import prompt, show
from zenith_tui.ui.widgets.diff_dialog import NEXT_FILE, DiffDialog
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes
from zenith_tui.workspace.reviews import Review, Reviews

SECONDS_TO_NOTICE = 0.7
"""A request that has just taken another's place by itself ignores keys, which were meant for the other."""


class ReviewScreen(DiffDialog):
    DEFAULT_CLASSES = "-review"
    BINDINGS: ClassVar = [
        Binding("a,y", "approve", "approve"),
        Binding("r,n", "reject", "reject"),
        Binding("e", "edit", "edit first"),
        Binding("A", "allow", "allow from now on"),
        NEXT_FILE,
        Binding("tab,right", "following", "next", key_display="Tab", priority=True),
        Binding("shift+tab,left", "following(-1)", priority=True),
        Binding("t", "switch", "turn review on or off"),
        Binding("R", "restart", "restart them"),
    ]

    def __init__(self, reviews: Reviews, panes: Panes, config: Config) -> None:
        self._heading = Static()
        super().__init__("Review", self._heading)
        self._reviews, self._panes, self._config = reviews, panes, config
        self._review: Review | None = None
        self._deaf_until = 0.0

    def on_mount(self) -> None:
        for signal in (self._reviews.changed, self._panes.changed, self._config.changed):
            follow(self, signal, self._follow_queue)
        self._clock = self.set_interval(1, self._describe, pause=True)
        self._select(next(iter(self._waiting()), None))

    def action_approve(self) -> None:
        if review := self._in_view():
            self._decided(review, review.approve())

    def action_allow(self) -> None:
        if (review := self._in_view()) and not review.is_command:
            self._reviews.allow(review.proposal.actor)
            self._decided(review, True)

    def action_reject(self) -> None:
        async def ask(review: Review) -> None:
            reason = await prompt(self.app, f"Why not? {review.who} will see this (optional)")
            if reason is not None:
                self._decided(review, review.reject(reason))

        if review := self._in_view():
            attempt(self.app, lambda: ask(review))

    def action_edit(self) -> None:
        async def edit(review: Review) -> None:
            from zenith_tui.ui.review.amend import Amend  # TextArea is slow to import

            if (text := await show(self.app, Amend(review, time_left))) is not None:
                if not review.approve(text):
                    self.app.copy_to_clipboard(text)
                    raise ZenithError("That request is no longer waiting. Your text is on the clipboard.")
                self._decided(review, True)

        if (review := self._in_view()) and review.proposal.editable:
            attempt(self.app, lambda: edit(review))

    def action_following(self, step: int = 1) -> None:
        if self._review in (waiting := self._waiting()):
            self._select(waiting[(waiting.index(self._review) + step) % len(waiting)])

    def action_switch(self) -> None:
        if not self._review:
            attempt(self.app, self._reviews.toggle)

    def action_restart(self) -> None:
        for pane in [] if self._review else self._stale_panes():
            attempt(self.app, partial(self._panes.restart, pane))

    def _waiting(self) -> list[Review]:
        return [review for review in self._reviews.pending if not review.decision.done()]

    def _stale_panes(self) -> list[Pane]:
        on = self._config.settings.require_approval
        return [pane for pane in self._panes.values() if pane.escapes_review(on)]

    def _in_view(self) -> Review | None:
        return self._review if self.diffs.diff.is_ready and time.monotonic() >= self._deaf_until else None

    def _decided(self, review: Review, in_time: bool) -> None:
        if not in_time:
            self.notify(f"That request is no longer waiting: {review.proposal.title}", severity="warning")
        elif waiting := self._waiting():
            self._select(waiting[0])
        else:
            self.finish(None)

    def _follow_queue(self) -> None:
        waiting = self._waiting()
        if self._review not in waiting and (self._review or waiting):
            self._deaf_until = time.monotonic() + SECONDS_TO_NOTICE
            self._select(next(iter(waiting), None))
        else:
            self._describe()

    def _select(self, review: Review | None) -> None:
        self._review = review
        differences = review.proposal.differences if review else []
        self.diffs.show(differences, named=len(differences) > 1)
        if review and review.deadline:
            self._clock.resume()
        else:
            self._clock.pause()
        self._describe()

    def _describe(self) -> None:
        review, waiting = self._review, self._waiting()
        place = f" {waiting.index(review) + 1} of {len(waiting)}" if review in waiting else ""
        self.box.border_title = f"Review{place}"
        self._heading.update(_request(review) if review else self._state())
        shown = {
            "approve": review,
            "reject": review,
            "edit": review and review.proposal.editable,
            "allow": review and not review.is_command,
            "file": self.diffs.is_listing,
            "following": len(waiting) > 1,
            "switch": not review,
            "restart": not review and self._stale_panes(),
        }
        self.offer(shown)

    def _state(self) -> Content:
        if not self._config.settings.require_approval:
            return Content(
                "Nothing is waiting. Review is off: changes land at once, and history can undo them."
            )
        lines = ["Nothing is waiting. Review is on: each change by an agent waits here."]
        if allowed := self._reviews.allowed:
            lines.append(f"Allowed without asking: {', '.join(actor.name for actor in allowed)}.")
        if stale := ", ".join(pane.name for pane in self._stale_panes()):
            lines.append(f"Their own edits and commands do not ask until they are restarted: {stale}.")
        return Content("\n".join(map(printable, lines)))


def time_left(review: Review) -> str:
    if review.deadline is None:
        return ""
    return "expires in {}:{:02}".format(*divmod(max(round(review.deadline - time.monotonic()), 0), 60))


def _request(review: Review) -> Content:
    return Content.assemble(
        (printable(review.proposal.title), "bold"),
        f"\nAsked by {printable(review.who)}",
        (f" · {time_left(review)}" if review.deadline else "", "dim"),
        (f"\n! {' · '.join(review.consequences)}" if review.consequences else "", "bold ansi_yellow"),
    )
