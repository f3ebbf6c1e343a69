"""The frame around a tile: what it says at its top and bottom, and its edges, which can be dragged."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, cast

from rich.cells import cell_len
from textual import events
from textual.content import Content
from textual.widget import Widget

from zenith_tui.config.store import Config
from zenith_tui.errors import printable
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.textual_internals import set_border_text
from zenith_tui.ui.tiles.tab_bar import RIGHT_BUTTON
from zenith_tui.ui.widgets.caption import Caption
from zenith_tui.ui.widgets.state_labels import number_of, sign, state_label
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.clients.mcp_client import NEARLY_SPENT
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.layout.tiling import Rect, Side, TileId
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

MENU_CELLS = range(2, 5)
TITLE_MARGIN = 6
"""The cells of the top border that Textual keeps from a title."""


@dataclass
class TileLabels:
    config: Config
    panes: Panes
    open_note: OpenNote
    clients: Clients
    runner: ActionRunner

    def accent(self, tile: TileId) -> str:
        """A profile's colour is `#rrggbb`, or the name of one of the terminal's."""
        color = pane.profile.color if (pane := self._pane(tile)) else ""
        return color if color.startswith("#") else f"ansi_{color or 'blue'}"

    def title(self, tile: TileId, width: int, *, has_keyboard: bool) -> Content:
        """Short of room, it drops the state's word or the note's folder, then the end of the name."""
        pane = self._pane(tile)
        number = f"≡ {number_of(tile)} "
        name = pane.name if pane else printable(self.open_note.current or "Note")
        state = " " + state_label(pane) if pane else Content()
        padding = " " * has_keyboard
        room = width - len(number + 2 * padding)
        if cell_len(name) + state.cell_length > room:
            name, state = (name, " " + sign(pane)) if pane else (name.rpartition("/")[2], state)
        fitted = Content(name).truncate(max(room - state.cell_length, 1), ellipsis=True).plain
        style = f"bold reverse {self.accent(tile)}" if has_keyboard else ""
        return Content.styled(f"{padding}{number}{fitted}{padding}", style) + state

    def subtitle(self, tile: TileId, caption: str) -> Content:
        pane = self._pane(tile)
        parts = [Content(caption)] if caption else []
        if pane and pane.state == "exited":
            closing = self.runner.keymap.describe("close_pane")
            parts.append(Content.styled(f"Enter restarts · {closing} closes", "bold ansi_default"))
        elif pane:
            if pane.escapes_review(self.config.settings.require_approval):
                parts.append(Content.styled("restart for review", "ansi_yellow"))
            if pane.protection and pane.protection.label:
                style = "bold ansi_yellow" if pane.protection.is_exposed else ""
                parts.append(Content.styled(pane.protection.label, style))
            if pane.prompted_by:
                parts.append(Content.styled(f"prompted by {pane.prompted_by}", "ansi_magenta"))
            if (folder := pane.current_folder) and folder != self.panes.tab_of(pane).folder:
                parts.append(Content(f"in {printable(folder.name or str(folder))}"))
            used, total = self.clients.budget_of(pane.actor)
            if used >= NEARLY_SPENT * total:
                parts.append(Content.styled(f"budget {min(used / total, 1):.0%} used", "bold ansi_yellow"))
        return Content(" · ").join(parts)

    def _pane(self, tile: TileId) -> Pane | None:
        return self.panes.get(tile) if isinstance(tile, int) else None


class _Look(NamedTuple):
    title: str = ""
    subtitle: str = ""
    border: str | None = None


class TileFrame(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    TileFrame {
        position: absolute; overflow: hidden hidden; border: round ansi_bright_black;
        border-title-color: ansi_default; border-subtitle-color: ansi_bright_black;
    }
    TileFrame.-folded { border: none; border-top: round ansi_bright_black; }
    TileFrame.-folded > * { display: none; }
    TileFrame > * { width: 100%; height: 100%; }
    """

    def __init__(
        self,
        tile: TileId,
        content: Widget,
        tiles: Tiles,
        labels: TileLabels,
        runner: ActionRunner,
        focus_tiles: Callable[[], None],
    ) -> None:
        super().__init__(content)
        self.tile, self.content = tile, content
        self._tiles, self._labels, self._runner, self._focus_tiles = tiles, labels, runner, focus_tiles
        self._caption = ""
        self._has_keyboard = False
        self._rect: Rect | None = None
        self._look = _Look()
        self._edges: list[Side] = []
        self.display = False

    def place(self, rect: Rect | None) -> None:
        if rect == self._rect:
            return
        self._rect = rect
        self.display = rect is not None and rect.width >= 2 and rect.height >= 1
        if rect:
            self.styles.offset = rect.x, rect.y
            self.styles.width, self.styles.height = rect.width, rect.height
            self.set_class(rect.height == 1, "-folded")

    def on_caption(self, caption: Caption) -> None:
        caption.stop()
        self._caption = caption.text
        self.decorate()

    def decorate(self, has_keyboard: bool | None = None) -> None:
        if has_keyboard is not None:
            self._has_keyboard = has_keyboard
        if self.tile not in self._tiles.tiling.order:
            return
        accent, is_folded = self._labels.accent(self.tile), self.has_class("-folded")
        width = self._rect.width if self._rect else 0
        title = self._labels.title(self.tile, width - TITLE_MARGIN, has_keyboard=self._has_keyboard)
        title = Content.assemble("─ ", title, " ") if is_folded else title
        subtitle = self._labels.subtitle(self.tile, self._caption)
        border = accent if self._has_keyboard and not is_folded else None
        shown, self._look = self._look, _Look(title.markup, subtitle.markup, border)
        if title.markup != shown.title:
            set_border_text(self, "top", title)
        if subtitle.markup != shown.subtitle:
            set_border_text(self, "bottom", subtitle)
        if border != shown.border:
            self.styles.border = ("round", border) if border else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        region, at = self.region, event.screen_offset
        sides: dict[Side, bool] = {
            "left": at.x == region.x,
            "right": at.x == region.right - 1,
            "up": at.y == region.y,
            "down": at.y == region.bottom - 1,
        }
        self._tiles.focus(self.tile)
        self._edges = [side for side, is_hit in sides.items() if is_hit]
        if not self._edges:
            return
        self._focus_tiles()
        if event.button == RIGHT_BUTTON or (sides["up"] and at.x - region.x in MENU_CELLS):
            self._edges = []
            self._runner.run("pane_menu")
        else:
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        tiles, area = self._tiles, cast(Widget, self.parent).region
        x, y = event.screen_x - area.x, event.screen_y - area.y
        for edge in self._edges:
            if rect := tiles.rects.get(self.tile):
                right, bottom = rect.x + rect.width - 1, rect.y + rect.height - 1
                moves = {"left": x - rect.x, "right": x - right, "up": y - rect.y, "down": y - bottom}
                tiles.drag_edge(self.tile, edge, moves[edge])

    def on_mouse_up(self) -> None:
        if self._edges:
            self._edges = []
            self.release_mouse()
            self._tiles.settle()

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.screen_y == self.region.y:
            self._tiles.toggle_zoom()
