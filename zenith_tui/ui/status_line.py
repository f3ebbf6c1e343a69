"""The one line at the bottom: vault, panes, and what the features have to say. All of it can be clicked."""

from collections.abc import Callable, Collection
from functools import partial

from textual import events
from textual.content import Content
from textual.widget import Widget

from zenith_tui.errors import printable
from zenith_tui.ui.keys.keymap import pretty
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.tasks import follow
from zenith_tui.ui.widgets.state_labels import LOOKS, MUTED, number_of, sign
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.index.index import Index
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.layout.tiling import TileId
from zenith_tui.workspace.panes.pane_list import Panes

Item = tuple[Content, Callable[[], object] | None]
GAP = 2
VAULT_NAME_WIDTH = 24


class StatusLine(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "StatusLine { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: clip; }"

    def __init__(
        self,
        vault_name: str,
        tiles: Tiles,
        panes: Panes,
        index: Index,
        changes: VaultWatcher,
        runner: ActionRunner,
        focus_tile: Callable[[TileId], None],
    ) -> None:
        super().__init__()
        self._vault_name, self._tiles, self._panes, self._index = vault_name, tiles, panes, index
        self._changes, self._runner, self._focus = changes, runner, focus_tile
        self._items: dict[str, tuple[str, str | None]] = {}
        self._targets: list[tuple[int, int, Callable[[], object]]] = []

    def on_mount(self) -> None:
        for signal in (self._runner.armed_changed, self._index.progressed, self._changes.state_changed):
            follow(self, signal, self.refresh)

    def set_item(self, name: str, text: str, action: str | None = None) -> None:
        """A click on it runs the named action. No text removes it."""
        if self._items.get(name) != (text, action):
            self._items[name] = text, action
            self.refresh()

    def window_title(self) -> str:
        states = [pane.state for pane in self._panes.values()]
        counts = [
            f"{LOOKS[s][0]} {states.count(s)} {s}"
            for s in ("blocked", "error", "done", "working")
            if s in states
        ]
        return " · ".join([*counts, self._vault_name, "zenith-tui"])

    def render(self) -> Content:
        width = self.size.width
        left, right = self._left(named=self._tiles.tiling.order), self._right(with_address=True)
        if _width(left + right) > width:
            right = self._right(with_address=False)
        for named in ([self._tiles.focused], []):
            if _width(left + right) > width:
                left = self._left(named=named)
        while _width(left + right) > width and len(right) > 1:
            del right[0]
        # Last, the panes that need nothing give way, so that the menu can always be clicked.
        for tile in reversed(self._tiles.tiling.order):
            if _width(left + right) > width and self._is_quiet(tile):
                del left[self._tiles.tiling.order.index(tile) + 1]
        parts, self._targets, x = [], [], 0
        for number, (label, run) in enumerate([*left, *right]):
            start = x + GAP if number else 0
            if number == len(left):
                start = max(start, width - _width(right))
            parts += [Content(" " * (start - x)), label]
            x = start + label.cell_length
            if run:
                self._targets.append((start, x, run))
        return Content.assemble(*parts)

    def on_click(self, event: events.Click) -> None:
        x = event.x - self.gutter.left
        for start, end, run in self._targets:
            if start <= x < end:
                run()

    def _left(self, *, named: Collection[TileId | None]) -> list[Item]:
        tiling = self._tiles.tiling
        vault = Content.styled(printable(self._vault_name), "bold").truncate(VAULT_NAME_WIDTH, ellipsis=True)
        items: list[Item] = [(vault, self._starter("palette"))]
        for tile in tiling.order:
            pane = self._panes.get(tile) if isinstance(tile, int) else None
            text = (
                f"{number_of(tile)} {pane.name if pane else 'Note'}"
                if tile in named
                else str(number_of(tile))
            )
            label = Content.styled(text, "bold underline" if tile == tiling.focused else "")
            items.append(
                (Content.assemble(label, " ", sign(pane)) if pane else label, partial(self._focus, tile))
            )
        items.append((Content.styled("+", MUTED), self._starter("new_pane")))
        if tiling.zoomed:
            items.append((Content.styled("zoomed", "ansi_yellow"), self._starter("zoom")))
        return items

    def _right(self, *, with_address: bool) -> list[Item]:
        """Those at the start are the first to give way."""
        runner = self._runner
        items: list[Item] = [
            (Content.styled(printable(text), "" if name != "mcp" else MUTED), self._starter(action))
            for name, (text, action) in sorted(self._items.items(), key=lambda item: item[0] != "mcp")
            if text and (with_address or name != "mcp")
        ]
        if progress := self._index.progress:  # first, so that nothing moves from under the mouse as it counts
            items.insert(0, (Content.styled("indexing {:,}/{:,}".format(*progress), MUTED), None))
        if self._changes.problem:
            trouble = "not watching" if self._changes.is_present else "vault gone"
            items.append((Content.styled(trouble, "bold ansi_red"), self._starter("doctor")))
        prefix = pretty(runner.keymap.prefixes[0])
        if runner.armed:
            return [*items, (Content.styled(f" {prefix} … ", "bold reverse ansi_blue"), runner.disarm)]
        return [*items, (Content.styled(f"{prefix} menu", MUTED), partial(runner.arm, 0))]

    def _is_quiet(self, tile: TileId) -> bool:
        pane = self._panes.get(tile) if isinstance(tile, int) else None
        return tile != self._tiles.focused and not (pane and pane.needs_user)

    def _starter(self, action: str | None) -> Callable[[], object] | None:
        return partial(self._runner.run, action) if action else None


def _width(items: list[Item]) -> int:
    return sum(label.cell_length + GAP for label, _ in items) - GAP
