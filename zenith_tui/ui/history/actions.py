"""Opening history, undoing a turn, and offering to repair links after another program's move."""

from zenith_tui.errors import ZenithError
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.tasks import follow
from zenith_tui.vault.gate import Vault
from zenith_tui.wording import counted
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.panes.pane_list import Panes


class HistoryActions(Feature):
    GROUP = "Notes"

    vault: Vault
    panes: Panes
    open_note: OpenNote

    @action("history", "History and undo", "u", hint="History")
    def open_history(self) -> None:
        from zenith_tui.ui.history.history_screen import HistoryScreen

        if not isinstance(self.app.screen, HistoryScreen):
            self.app.push_screen(HistoryScreen(self.vault, self.open_note))

    @action("undo_turn", "Undo this pane's last turn", "U", hint="Undo turn")
    async def undo_focused_turn(self) -> None:
        from zenith_tui.ui.history.undo_dialog import undo_turn

        if self.app.screen.query("ChatSidebar:focus-within"):
            self.runner.run("chat_undo")
            return
        if not (pane := self.panes.focused):
            raise ZenithError("Focus the pane whose turn you want to undo.")
        await undo_turn(self.app, self.vault.history, str(pane.id))

    @action("repair_links", "Repair links after an outside move", "F", hint="")
    async def repair_links(self) -> None:
        count = await self.vault.history.repairs.repair()
        self.app.notify(
            f"Rewrote {counted(count, 'link')}." if count else "No move has left links to repair."
        )

    def watch(self) -> None:
        repairs = self.vault.history.repairs

        def offer() -> None:
            broken = counted(repairs.broken, "link")
            self.status.set_item("repair", f"repair {broken}" if repairs.broken else "", "repair_links")
            if repairs.broken:
                keys = self.runner.keymap.describe("repair_links", "in the palette")
                message = f"{repairs.cause} broke {broken}. Repair: {keys}"
                self.app.notify(message, severity="warning")

        follow(self.status, repairs.changed, offer)
        offer()
