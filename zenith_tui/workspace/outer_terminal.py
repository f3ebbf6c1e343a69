"""The user's own terminal, as far as the host knows it: whether one is attached, and what it is like."""

import os
from collections.abc import Mapping

from zenith_tui.signals import Signal
from zenith_tui.terminal.glyphs import EmojiWidths

REPLIES_KEPT = 4096


class OuterTerminal:
    def __init__(self) -> None:
        self.attached = False
        self.focused = True
        self.env = dict(os.environ)
        """The environment of the client that attached last."""
        self.env_changed: Signal[Mapping[str, str]] = Signal()
        self.colors: dict[str, str] = {}
        self.emoji_widths = EmojiWidths()
        self.replies = ""
        """What the terminal that attached last said of its abilities."""
        self.changed: Signal[()] = Signal()
        """It attached or left, or gained or lost the focus."""
        self.measured: Signal[()] = Signal()
        """Its colours or emoji widths became known."""

    def set_attached(self, attached: bool) -> None:
        self.attached, self.focused = attached, True
        if attached:
            self.replies = ""
        self.changed.emit()

    def set_focused(self, focused: bool) -> None:
        self.focused = focused
        self.changed.emit()

    def set_env(self, env: Mapping[str, str]) -> None:
        self.env = dict(env)
        self.env_changed.emit(self.env)

    def set_colors(self, colors: Mapping[str, str]) -> None:
        self.colors |= colors
        self.measured.emit()

    def set_emoji_widths(self, widths: EmojiWidths) -> None:
        self.emoji_widths = widths
        self.measured.emit()

    def add_reply(self, reply: str) -> None:
        self.replies = (self.replies + reply)[:REPLIES_KEPT]
