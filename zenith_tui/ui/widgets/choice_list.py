"""The list to choose from, everywhere."""

from collections.abc import Iterable

from textual.content import Content
from textual.style import Style
from textual.widgets.option_list import Option

from zenith_tui.ui.textual_internals import PageSafeList

HIGHLIGHTED = "option-list--option-highlighted"


class ChoiceList(PageSafeList):
    """Its cursor is in reverse video, which shows on every palette and with no colours at all."""

    DEFAULT_CSS = """
    ChoiceList, ChoiceList:focus, ChoiceList:ansi { border: none; padding: 0; background: ansi_default; }
    """

    def show(self, options: Iterable[Content | Option | None], index: int = 0) -> None:
        """None is a rule. With `index` past the end, the last is highlighted."""
        self.clear_options().add_options(options)
        self.highlighted = index

    def get_visual_style(self, *component_classes: str, partial: bool = False) -> Style:
        style = super().get_visual_style(*component_classes, partial=partial)
        # Textual leaves `reverse` out when it reads a component's CSS.
        is_cursor = HIGHLIGHTED in component_classes and (self.has_focus or not self.can_focus)
        return style + Style(reverse=True) if is_cursor else style


class FilteredList(ChoiceList, can_focus=False):
    """Its cursor is moved from a text field, which keeps the keyboard."""

    DEFAULT_CSS = "FilteredList { text-wrap: nowrap; text-overflow: ellipsis; }"
