"""Changing a proposed text before approving it."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.widgets import TextArea

from zenith_tui.errors import printable
from zenith_tui.ui.widgets.dialogs import Box, Dialog
from zenith_tui.ui.widgets.diff_dialog import KeyButton
from zenith_tui.vault.diffs import changed_spans, hunks
from zenith_tui.workspace.reviews import Review

_LINE_BREAKS = str.maketrans("\u2028\u2029", "\ufffd\ufffd")


class Amend(Dialog[str]):
    BINDINGS: ClassVar = [Binding("ctrl+s", "approve")]
    DEFAULT_CSS = """
    Amend Box { width: 160; height: 100%; margin-bottom: 1; }
    Amend TextArea, Amend TextArea:focus { height: 1fr; padding: 0; border: none; }
    Amend HorizontalGroup { border-top: solid ansi_bright_black; }
    """

    def __init__(self, review: Review, time_left: Callable[[Review], str]) -> None:
        self._review, self._time_left = review, time_left
        change = review.proposal.differences[0]
        self._before, self._proposed = change.before or "", change.after or ""
        # TextArea would hide control characters, and take some for line breaks.
        self._shown = printable(self._proposed, keep="\n\t").translate(_LINE_BREAKS)
        self._editor = TextArea(self._shown, show_line_numbers=True, highlight_cursor_line=False)
        self._editor.cursor_blink = False
        approve = KeyButton("Ctrl+S", "approve this text", "approve")
        buttons = HorizontalGroup(approve, KeyButton("Esc", "back, without these changes", "cancel"))
        super().__init__(Box(review.proposal.title, time_left(review), self._editor, buttons))

    def on_mount(self) -> None:
        changed = hunks(self._before.split("\n"), self._shown.split("\n"))
        self._editor.move_cursor((changed[0].new_start if changed else 0, 0), center=True)
        if self._review.deadline:
            self.set_interval(1, lambda: setattr(self.box, "border_subtitle", self._time_left(self._review)))

    def action_approve(self) -> None:
        """Only what the user changed is taken from the editor, so that the rest keeps its characters."""
        typed, text = self._editor.text, self._proposed
        for span in reversed(changed_spans(self._shown, typed)):
            text = text[: span.start] + typed[span.new_start : span.new_end] + text[span.end :]
        self.finish(text)
