"""The frame that the review and history screens share: nearly the whole window, over a row of commands."""

from collections.abc import Mapping
from typing import ClassVar

from textual.binding import Binding
from textual.content import Content

from zenith_tui.ui.widgets.dialogs import ActionLabel, Dialog
from zenith_tui.ui.widgets.file_diffs import FileDiffs


class DiffDialog(Dialog[None]):
    DEFAULT_CSS = """
    DiffDialog Box { width: 160; height: 100%; margin-bottom: 1; }
    DiffDialog .commands { height: auto; layout: horizontal; }
    DiffDialog .rule { border-top: solid ansi_bright_black; }
    """
    BINDINGS: ClassVar = [
        Binding("J,right_square_bracket", "file(1)"),
        Binding("K,left_square_bracket", "file(-1)"),
        Binding("right_curly_bracket", "file(20)"),
        Binding("left_curly_bracket", "file(-20)"),
    ]

    def action_file(self, step: int = 1) -> None:
        self.query_one(FileDiffs).move(step)

    def offer(self, wanted: Mapping[str, object]) -> None:
        """Show or hide buttons, by their actions."""
        for action, is_wanted in wanted.items():
            self.query_one(f"#{action}").display = bool(is_wanted)


class KeyButton(ActionLabel):
    """A key and what it does."""

    DEFAULT_CSS = """
    KeyButton { width: auto; margin-right: 2; }
    KeyButton:hover { text-style: reverse; }
    """

    def __init__(self, key: str, label: str, action: str) -> None:
        super().__init__(Content.assemble((key, "bold ansi_blue"), f" {label}"), action, action)
