"""Opening the review queue, and saying that something waits in it. It never opens by itself."""

from zenith_tui.config.store import Config
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.tasks import follow
from zenith_tui.workspace.panes.pane_list import Panes
from zenith_tui.workspace.reviews import Review, Reviews


class ReviewActions(Feature):
    GROUP = "Notes"

    reviews: Reviews
    panes: Panes
    config: Config

    @property
    def _keys(self) -> str:
        return self.runner.keymap.describe("review", "in the palette")

    @action("review", "Review waiting changes", "r", hint="Review")
    def open_review(self) -> None:
        from zenith_tui.ui.review.review_screen import ReviewScreen

        if not self._is_open():
            self.app.clear_notifications()
            self.app.push_screen(ReviewScreen(self.reviews, self.panes, self.config))

    @action("toggle_review", "Turn review on or off", "R", hint="Review on/off", keeps_dialog=True)
    def toggle_review(self) -> None:
        if not self.reviews.toggle():
            self.app.notify("Review is off: changes land at once.")
        elif stale := [pane.name for pane in self.panes.values() if pane.escapes_review(True)]:
            message = (
                f"Review is on. Restart {', '.join(stale)} ({self._keys}), so that their own edits ask too."
            )
            self.app.notify(message, severity="warning")
        else:
            self.app.notify("Review is on: each change by an agent waits for you.")

    def watch(self) -> None:
        self.keep_status("review", self.reviews.changed, self._state, "review")
        follow(self.status, self.reviews.arrived, self._announce)

    def _state(self) -> str:
        if waiting := len(self.reviews.pending):
            return f"● {waiting} to review"
        return "review on" if self.config.settings.require_approval else ""

    def _announce(self, review: Review) -> None:
        if len(self.reviews.pending) == 1 and not self._is_open():
            self.app.notify(f"{review.who} asks: {review.proposal.title} ({self._keys})")

    def _is_open(self) -> bool:
        return any(screen.has_class("-review") for screen in self.app.screen_stack)
