"""A dialog that lists what matches as the user types."""

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Static

from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.tasks import Reload
from zenith_tui.ui.widgets.dialogs import Box, Dialog
from zenith_tui.ui.widgets.virtual_list import VirtualList

T = TypeVar("T")


class Finder(Dialog[bool], Generic[T]):
    """Its result is whether an entry was chosen."""

    DEFAULT_CSS = """
    Finder Box { width: 76; height: 20; }
    Finder Box Input, Finder Box Input:focus {
        height: 2; padding: 0 1; border-bottom: solid ansi_bright_black;
    }
    Finder Horizontal { height: 1fr; }
    Finder .hint { height: 1; padding: 0 1; text-style: dim; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,ctrl+p", "move(-1)"),
        Binding("down,ctrl+n", "move(1)"),
        Binding("pageup", "move(-10)"),
        Binding("pagedown", "move(10)"),
    ]
    HEADING = ""
    PLACEHOLDER = ""
    KEYS = "Enter opens · Esc closes"
    ROWS_EACH = 1

    def __init__(self, query: str = "", *beside_list: Widget) -> None:
        self.listing = VirtualList(self.draw, self.ROWS_EACH, can_focus=False)
        self.field = Input(query, placeholder=self.PLACEHOLDER, select_on_focus=False)
        self.field.cursor_blink = False
        self.answered: str | None = None
        """The query that the list belongs to."""
        self._hint = Static(classes="hint", markup=False)
        lists = Horizontal(self.listing, *beside_list)
        super().__init__(Box(self.HEADING, self.KEYS, self.field, lists, self._hint))
        self._asked = query
        self._was_answered: Signal[()] = Signal()
        self.ask_again = Reload(self, self._ask).request

    async def find(self, query: str) -> Sequence[T]:
        raise NotImplementedError

    def draw(self, entry: T) -> Sequence[Sequence[Span]]:
        raise NotImplementedError

    async def choose(self, entry: T) -> None:
        raise NotImplementedError

    def hint(self) -> str:
        return "" if self.listing.entries else "Nothing matches."

    def show_hint(self, text: str) -> None:
        self._hint.update(text, layout=False)

    def on_mount(self) -> None:
        self.ask_again()

    def on_input_changed(self) -> None:
        if self.field.value != self._asked:
            self.ask_again()

    async def _ask(self) -> None:
        query = self._asked = self.field.value
        try:
            entries = await self.find(query)
            self.listing.show(entries, self.listing.index if query == self.answered else 0)
            self.show_hint(self.hint())
        except ZenithError as error:
            self.listing.show([])
            self.show_hint(str(error))
        finally:
            self.answered = query
            self._was_answered.emit()
        self.on_input_changed()  # while `catch_up` waits, no event does

    async def catch_up(self) -> None:
        """Until the list belongs to what is typed."""
        self.on_input_changed()
        await self._was_answered.until(lambda: self.answered == self._asked == self.field.value)

    async def on_input_submitted(self) -> None:
        await self.catch_up()
        await self.on_virtual_list_chosen()

    async def on_virtual_list_chosen(self) -> None:
        if self.is_active and (entry := self.listing.highlighted) is not None:
            try:
                await self.choose(entry)
            except ZenithError as error:
                self.show_hint(str(error))
            else:
                self.finish(True)

    async def action_move(self, by: int) -> None:
        await self.catch_up()
        self.listing.action_move(by)
