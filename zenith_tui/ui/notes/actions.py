"""What can be done with a note. Keys, menus, the toolbar and the palette all call these."""

import importlib
from collections.abc import Awaitable, Callable
from functools import partial

from textual.geometry import Offset

from zenith_tui.errors import ZenithError
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.notes.navigation import NoteNavigation, open_buffer
from zenith_tui.ui.widgets.dialogs import choose, confirm, pick_pane, prompt
from zenith_tui.workspace.notes import conflicts, markdown_editing, programs
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.notes.selection_feed import SelectionFeed
from zenith_tui.workspace.panes.pane_list import Panes

_SIDES: dict[str, conflicts.Side] = {"Keep both": "both", "Keep mine": "yours", "Keep theirs": "outside"}


class NoteActions(Feature):
    GROUP = "Notes"

    open_note: OpenNote
    navigation: NoteNavigation
    selection_feed: SelectionFeed
    panes: Panes
    toggle_file_tree: Callable[[], Awaitable[None]]

    @property
    def _buffer(self) -> Buffer:
        return open_buffer(self.open_note)

    @action("file_tree", "File tree", "e")
    async def file_tree(self) -> None:
        await self.toggle_file_tree()

    @action("mention", "Send the note or selection to an agent", "m", hint="Send to an agent")
    async def mention(self) -> None:
        """To the focused agent, the only one, or the one that the user picks."""
        agents = [pane for pane in self.panes.values() if pane.profile.is_agent and pane.state != "exited"]
        if not agents:
            raise ZenithError("No agent is running to send the note to.")
        focused = self.panes.focused
        if pane := focused if focused in agents else await pick_pane(self.app, "Send to", agents):
            await self.selection_feed.mention(pane)
            self.focus_tile(pane.id)

    @action("inline", "Ask about or rewrite the selection", "i", hint="Rewrite, ask…")
    async def selection_menu(self, at: Offset | None = None) -> None:
        """The inline commands, and whatever else acts on a selection."""
        from zenith_tui.ui.notes.note_view import NoteView
        from zenith_tui.ui.widgets.context_menu import Item

        buffer = self._buffer
        items = [
            Item(a.title, "", partial(self.runner.run, a.name))
            for a in self.runner.keymap.actions.values()
            if a.group == "Inline"
        ]
        items += [Item("Send to an agent", "", self.mention)]
        items += [Item("Cut", "Ctrl+X", self.cut)] if buffer.selected_text and buffer.editing else []
        items += [Item("Copy", "Ctrl+C", self.copy)] if buffer.selected_text else []
        items += [Item("Paste", "Ctrl+V", self.paste)] if buffer.editing and self.app.clipboard else []
        if at is None:
            view = next((view for view in self.app.screen_stack[0].query(NoteView) if view.display), None)
            at = view.below_cursor() if view else Offset()
        self.runner.show_menu(at, items)

    @action("new_note", "New note")
    async def new_note(self, folder: str | None = None) -> None:
        if name := await prompt(self.app, f"New note in {folder}" if folder else "New note"):
            await self.open_note.create(name if folder is None else f"{folder}/{name}")

    @action("note_in_editor", "Open the note in $EDITOR")
    async def open_in_editor(self) -> None:
        buffer = self._buffer
        await self.open_note.save()
        line = buffer.line_of(buffer.cursor if buffer.editing else buffer.top)
        await programs.open_in_editor(
            self.panes, self.navigation.root / buffer.path, line, self.navigation.outer.env
        )

    @action("note_in_obsidian", "Open the note in Obsidian")
    async def open_in_obsidian(self) -> None:
        path = self._buffer.path
        await self.open_note.save()
        await programs.open_in_obsidian(self.navigation.root / path, self.navigation.outer.env)

    @action("rename_note", "Rename or move the note")
    async def rename(self, path: str = "") -> None:
        path = path or self._buffer.path
        name = path.removesuffix(".md").removesuffix("/")
        new_path = await prompt(self.app, "Rename or move; links follow", name)
        if new_path and new_path != name:
            await self.open_note.move(path, new_path)

    @action("delete_note", "Delete the note")
    async def delete(self, path: str = "") -> None:
        path = path or self._buffer.path
        what = f"{path} and everything in it" if path.endswith("/") else path
        body = f"Move {what} to the vault's trash?"
        if await confirm(self.app, "Delete", body, "Delete"):
            await self.open_note.delete(path)

    def copy(self) -> None:
        if text := self._buffer.selected_text:
            self.app.copy_to_clipboard(text)

    def cut(self) -> None:
        if (buffer := self._buffer).editing:
            self.copy()
            buffer.type("")

    def paste(self, text: str | None = None) -> None:
        """The terminal's paste, or else what was last copied in zenith-tui."""
        if not (buffer := self._buffer).editing:
            self.app.notify("Press e to edit the note, then paste.")
        elif text := text or self.app.clipboard:
            markdown_editing.paste(buffer, text)

    async def resolve_conflict(self) -> None:
        buffer = self._buffer
        body = "The note changed outside, in the words that you were editing. Undo brings both versions back."
        if buffer.conflicted and (choice := await choose(self.app, "Conflict", body, list(_SIDES))):
            conflicts.resolve(buffer, _SIDES[choice])
            await self.open_note.save()


def load_ahead() -> None:
    """Blocks. Imports what the first note would otherwise wait for."""
    from zenith_tui.ui.markdown.code_colors import lexer_for

    for module in ("switcher", "search_dialog", "note_tile"):
        importlib.import_module(f"{__package__}.{module}")
    lexer_for("python")
