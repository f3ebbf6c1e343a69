"""The frame of review, history and a repository's changes: a heading or a list, diffs, and a row of keys."""

from collections.abc import Mapping
from typing import ClassVar

from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widget import Widget

from zenith_tui.ui.widgets.dialogs import ActionLabel, Box, Dialog
from zenith_tui.ui.widgets.file_diffs import FileDiffs

NEXT_FILE = Binding("J,right_square_bracket", "file", "file", key_display="J/K")


class DiffDialog(Dialog[None]):
    AUTO_FOCUS = "DiffView"
    DEFAULT_CSS = """
    DiffDialog Box { width: 160; height: 100%; margin-bottom: 1; }
    DiffDialog FileDiffs, DiffDialog HorizontalGroup { border-top: solid ansi_bright_black; }
    """
    BINDINGS: ClassVar = [
        NEXT_FILE,
        Binding("K,left_square_bracket", "file(-1)"),
        Binding("right_curly_bracket", "file(20)"),
        Binding("left_curly_bracket", "file(-20)"),
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
        Binding("q", "cancel"),
    ]

    def __init__(self, title: str, *above: Widget) -> None:
        """Each of a subclass's bindings that has a description is also a button."""
        self.diffs = FileDiffs()
        buttons = [
            KeyButton(each.key_display or each.key.partition(",")[0], each.description, each.action)
            for each in self.BINDINGS
            if isinstance(each, Binding) and each.description
        ]
        keys = HorizontalGroup(*buttons, KeyButton("Esc", "close", "cancel"))
        super().__init__(Box(title, "", *above, self.diffs, keys))

    def action_file(self, step: int = 1) -> None:
        self.diffs.move(step)

    def action_scroll(self, lines: int) -> None:
        self.diffs.diff.scroll_relative(y=lines, animate=False)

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
