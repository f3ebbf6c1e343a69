"""Dialogs: the frame that all of them share, and the three that are needed everywhere."""

import asyncio
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.fuzzy import FuzzySearch
from textual.widget import Widget
from textual.widgets import Button, Input, OptionList, Static
from textual.widgets.option_list import Option

from zenith_tui.errors import printable
from zenith_tui.ui.textual_internals import SeeThroughScreen
from zenith_tui.ui.widgets.choice_list import FilteredList
from zenith_tui.workspace.panes.pane import Pane

T = TypeVar("T")


class Dialog(SeeThroughScreen[T | None], Generic[T]):
    """Esc, or a click beside it, dismisses it with None. Its content is usually in a `Box`."""

    BINDINGS: ClassVar = [Binding("escape", "cancel", "Close")]
    DEFAULT_CSS = """
    Dialog { align: center middle; }
    Dialog Input, Dialog Input:focus { border: none; height: 1; padding: 0; background: ansi_default; }
    Dialog Button { min-width: 0; margin-left: 1; }
    """

    gave_way = False
    """It was closed to make room for something else, and not by an answer."""

    def __init__(self, box: Widget) -> None:
        super().__init__()
        self.box = box

    def compose(self) -> ComposeResult:
        yield self.box

    def action_cancel(self) -> None:
        self.finish(None)

    def give_way(self) -> None:
        self.gave_way = True
        self.finish(None)

    def finish(self, result: T | None) -> None:
        """Safe to call twice, as a double click does."""
        if self.is_active:
            self.dismiss(result)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_cancel()


class Box(VerticalGroup):
    DEFAULT_CSS = """
    Box {
        width: 72; max-width: 100%; max-height: 100%; padding: 0 1;
        border: round $border; background: ansi_default;
        border-title-style: bold; border-subtitle-color: ansi_bright_black;
    }
    """

    def __init__(self, title: str, hint: str, *content: Widget) -> None:
        super().__init__(*content)
        self.border_title = Content(printable(title))
        self.border_subtitle = Content(hint)


class Choice(Button):
    """A one-line button that shows its focus without colour too."""

    DEFAULT_CSS = """
    Choice, Choice:ansi { color: ansi_default; background: ansi_default; text-style: none; }
    """

    def __init__(self, text: str) -> None:
        super().__init__(Content(f"[ {printable(text)} ]"), compact=True)
        self.text = text


class ActionLabel(Static):
    """Text that runs an action of its screen when clicked."""

    ALLOW_SELECT = False

    def __init__(self, text: str | Content, action: str, widget_id: str) -> None:
        super().__init__(text, markup=False, id=widget_id)
        self._action = action

    async def on_click(self) -> None:
        await self.screen.run_action(self._action)


class Choose(Dialog[str]):
    BINDINGS: ClassVar = [Binding("left,up", "app.focus_previous"), Binding("right,down", "app.focus_next")]
    AUTO_FOCUS = "Choice"
    DEFAULT_CSS = """
    Choose VerticalScroll { height: auto; max-height: 70vh; margin: 1 0; }
    Choose #choices { align-horizontal: right; }
    Choose #choices.-long { layout: vertical; align-horizontal: left; }
    """
    LINE = 56

    def __init__(self, title: str, body: str, choices: Sequence[str]) -> None:
        is_long = sum(len(choice) + 7 for choice in choices) > self.LINE + 10
        text = VerticalScroll(Static(printable(body, keep="\n"), markup=False), can_focus=False)
        buttons = HorizontalGroup(*map(Choice, choices), id="choices", classes="-long" if is_long else "")
        super().__init__(Box(title, "Enter chooses · Esc cancels", text, buttons))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        assert isinstance(event.button, Choice)
        self.finish(event.button.text)

    def on_key(self, event: events.Key) -> None:
        if event.key in ("pageup", "pagedown"):
            self.query_one(VerticalScroll).scroll_relative(y=10 if event.key == "pagedown" else -10)


class TextPrompt(Dialog[str]):
    def __init__(self, title: str, value: str) -> None:
        super().__init__(Box(title, "Enter accepts · Esc cancels", Input(value)))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.finish(event.value)


class FilterDialog(Dialog[T]):
    """A list under a text field, from which the keys move and choose."""

    BINDINGS: ClassVar = [
        Binding("down,ctrl+n", "move('cursor_down')"),
        Binding("up,ctrl+p", "move('cursor_up')"),
        Binding("pagedown", "move('page_down')"),
        Binding("pageup", "move('page_up')"),
    ]

    def __init__(
        self, title: str, hint: str, above: Sequence[Widget] = (), below: Sequence[Widget] = ()
    ) -> None:
        self.field, self.choices = Input(placeholder="Type to filter"), FilteredList()
        super().__init__(Box(title, hint, *above, self.field, self.choices, *below))

    def on_input_submitted(self) -> None:
        self.choices.action_select()

    def action_move(self, how: str) -> None:
        getattr(self.choices, f"action_{how}")()


class Pick(FilterDialog[T]):
    DEFAULT_CSS = """
    Pick { align: center top; }
    Pick Box { margin-top: 2; }
    Pick OptionList { max-height: 16; margin-top: 1; }
    Pick OptionList > .option-list--option-highlighted { color: ansi_blue; text-style: none; }
    """

    def __init__(self, title: str, items: Sequence[tuple[str | Content, T]]) -> None:
        super().__init__(title, "Enter chooses · Esc cancels")
        self._items = [(Content(printable(x)) if isinstance(x, str) else x, value) for x, value in items]
        self._search = FuzzySearch()

    def on_mount(self) -> None:
        self._filter("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._filter(event.value.strip())

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(self._items[int(event.option_id or 0)][1])

    def _filter(self, query: str) -> None:
        scores = [self._search.match(query, label.plain)[0] if query else 1 for label, _ in self._items]
        starts = [label.plain.casefold().startswith(query.casefold()) for label, _ in self._items]
        best_first = sorted(
            (n for n, score in enumerate(scores) if score), key=lambda n: (-starts[n], -scores[n])
        )
        self.choices.show(Option(self._items[n][0], id=str(n)) for n in best_first)


def has_dialog(app: App[Any]) -> bool:
    return len(app.screen_stack) > 1


def close_dialogs(app: App[Any]) -> None:
    for dialog in reversed(app.screen_stack):
        if isinstance(dialog, Dialog):
            dialog.give_way()


async def show(app: App[Any], dialog: Dialog[T]) -> T | None:
    """The dialog's result. Do not await it in a message handler, which would stop that widget."""
    result: asyncio.Future[T | None] = asyncio.Future()
    app.push_screen(dialog, lambda value: None if result.done() else result.set_result(value))
    try:
        return await result
    except asyncio.CancelledError:
        dialog.finish(None)
        raise


async def choose(app: App[Any], title: str, body: str, choices: Sequence[str]) -> str | None:
    return await show(app, Choose(title, body, choices))


async def confirm(app: App[Any], title: str, body: str, verb: str) -> bool:
    return await choose(app, title, body, [verb, "Cancel"]) == verb


async def prompt(app: App[Any], title: str, value: str = "") -> str | None:
    return await show(app, TextPrompt(title, value))


async def pick(app: App[Any], title: str, items: Sequence[tuple[str | Content, T]]) -> T | None:
    return await show(app, Pick(title, items))


async def pick_pane(app: App[Any], title: str, panes: Sequence[Pane]) -> Pane | None:
    """It asks only if there are several."""
    return panes[0] if len(panes) == 1 else await pick(app, title, [(f"{p.id} {p.name}", p) for p in panes])
