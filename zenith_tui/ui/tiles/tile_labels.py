"""What the frame of a tile says, at its top and its bottom."""

from dataclasses import dataclass

from rich.cells import cell_len
from textual.content import Content

from zenith_tui.config.store import Config
from zenith_tui.errors import printable
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.widgets.state_labels import number_of, sign, state_label
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.clients.mcp_client import NEARLY_SPENT
from zenith_tui.workspace.layout.tiling import TileId
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes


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
