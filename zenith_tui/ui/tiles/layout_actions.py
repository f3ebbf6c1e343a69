"""Moving the focus, and arranging the tiles."""

from collections.abc import Callable, Iterator
from functools import partial

from zenith_tui.ui.feature import Feature
from zenith_tui.ui.keys.keymap import Action
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.layout.tiling import NOTE, Side

VI_KEYS: dict[Side, str] = {"left": "h", "down": "j", "up": "k", "right": "l"}
LayoutChange = Callable[[Tiles], None]


class LayoutActions(Feature):
    tiles: Tiles

    @classmethod
    def actions(cls) -> Iterator[Action]:
        for name, title, keys, change, hint in _changes():
            run, repeats = partial(cls.apply, change=change), name.startswith("resize")
            yield Action(name, title, tuple(keys.split()), run, "Layout", repeats=repeats, hint=hint)
        yield Action("focus_note", "Focus the note", ("0",), cls.focus_note, "Layout", hint="By number")
        for digit in "123456789":
            run = partial(cls.focus_number, digits=digit)
            yield Action(f"focus_{digit}", f"Focus pane {digit}", (digit,), run, "Layout", hint="By number")

    def focus_note(self) -> None:
        self.apply(partial(Tiles.focus, tile=NOTE))

    def focus_number(self, digits: str) -> None:
        """While the digits so far also begin another pane's number, one more may follow."""
        numbers = [str(number) for tab in self.tiles.tabs for number in tab.pane_ids]
        longer = [number for number in numbers if number.startswith(digits) and number != digits]

        def take(key: str) -> bool:
            if key and any(number.startswith(digits + key) for number in longer):
                self.focus_number(digits + key)
                return True
            self.apply(partial(Tiles.focus, tile=int(digits)))
            return False

        if longer:
            self.runner.offer_next_key(take)
        else:
            take("")

    def apply(self, change: LayoutChange) -> None:
        change(self.tiles)
        self.focus_tiles()


def _changes() -> Iterator[tuple[str, str, str, LayoutChange, str]]:
    """Each with its action's name, title, keys and hint."""
    for side, key in VI_KEYS.items():
        focus = partial(Tiles.focus_towards, side=side)
        yield f"focus_{side}", f"Focus {side}", f"{side} {key}", focus, "Focus"
    yield "focus_next", "Focus the next pane", "tab", Tiles.focus_next, ""
    yield "focus_last", "Focus the previous pane", ";", Tiles.focus_last, ""
    yield "zoom", "Zoom", "z", Tiles.toggle_zoom, "Zoom"
    yield "next_layout", "Next layout", "space", Tiles.next_layout, "Next layout"
    yield "swap_back", "Swap with the pane before", "{", partial(Tiles.swap, steps=-1), "Swap"
    yield "swap_forward", "Swap with the next pane", "}", partial(Tiles.swap, steps=1), "Swap"
    for side in VI_KEYS:
        push = partial(Tiles.push_edge, direction=side)
        yield f"resize_{side}", f"Move the border {side}", f"shift+{side} ctrl+{side}", push, "Resize"
    yield "equalize", "Make the sizes equal", "=", Tiles.equalize, "Equal sizes"
