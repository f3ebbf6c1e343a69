"""A small menu that opens where the mouse is."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.geometry import Offset

from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.widgets.dialogs import Dialog
from zenith_tui.ui.widgets.virtual_list import VirtualList


class Item(NamedTuple):
    title: str
    key: str
    """The key that does the same without the menu."""
    run: Callable[[], object]


class Menu(Dialog[Item]):
    DEFAULT_CSS = """
    Menu { align: left top; }
    Menu > VirtualList {
        max-height: 100%; constrain: inside inside; border: round $border; background: ansi_default;
    }
    """

    def __init__(self, at: Offset, items: Sequence[Item]) -> None:
        self._width = max(len(item.title) + len(item.key) for item in items) + 2
        self.listing = VirtualList(self._spans)
        self.listing.styles.offset = at
        self.listing.styles.width, self.listing.styles.height = self._width + 4, len(items) + 2
        super().__init__(self.listing)
        self._items = items
        self._typed = ""

    def on_mount(self) -> None:
        self.listing.show(self._items)

    def on_key(self, event: events.Key) -> None:
        """An item's own key runs it. Other typing goes to the first item that begins so."""
        if not (event.is_printable and event.character):
            return
        if not self._typed and (own := [item for item in self._items if item.key == event.character]):
            self.finish(own[0])
            return
        for typed in (self._typed + event.character.lower(), event.character.lower()):
            if found := [n for n, item in enumerate(self._items) if item.title.lower().startswith(typed)]:
                self._typed = typed
                self.listing.highlight(found[0])
                event.stop()
                return

    def on_virtual_list_chosen(self) -> None:
        self.finish(self.listing.highlighted)

    def _spans(self, item: Item) -> list[list[Span]]:
        return [[Span(item.title), Span(item.key.rjust(self._width - len(item.title)), styles.DIM)]]
