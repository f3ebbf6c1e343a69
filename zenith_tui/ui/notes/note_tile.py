"""The tile that shows the open note, to read or to edit."""

import asyncio
import contextlib
import inspect
import re
from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.geometry import Offset
from textual.widget import Widget

from zenith_tui.config.store import Config
from zenith_tui.errors import ZenithError
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.notes.actions import NoteActions
from zenith_tui.ui.notes.editor import NoteEditor
from zenith_tui.ui.notes.note_view import NoteView
from zenith_tui.ui.notes.reader import NoteReader
from zenith_tui.ui.notes.related_panel import RelatedPanel
from zenith_tui.ui.notes.toolbar import Button, Toolbar
from zenith_tui.ui.tasks import follow, start_work
from zenith_tui.ui.widgets.caption import Caption
from zenith_tui.ui.widgets.context_menu import Item
from zenith_tui.ui.widgets.dialogs import prompt
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.markdown.body import body_start
from zenith_tui.wording import counted
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.undo_stack import Edit

SETTLE_SECONDS = 0.2
LONG_NOTE = 200_000
"""Characters. Looking through a longer one for a private tag would delay its first screen."""
ROOM_FOR_RELATED = 110
"""In a narrower tile, related notes go below the note."""

_COMMANDS: dict[str, Callable[["NoteTile"], object]] = {
    "e i ctrl+e": lambda tile: tile.toggle_editing(),
    "escape": lambda tile: tile.notes.open_note.set_editing(False),
    "backspace left alt+left": lambda tile: tile.go_back(),
    "right alt+right": lambda tile: tile.go_forward(),
    "t ctrl+t": lambda tile: tile.notes.navigation.outline(),
    "b": lambda tile: tile.notes.navigation.backlinks(),
    "r": lambda tile: tile.toggle_related(),
    "m": lambda tile: tile.notes.mention(),
    "J": lambda tile: tile.resume_conversation(),
    "E": lambda tile: tile.notes.open_in_editor(),
    "O": lambda tile: tile.notes.open_in_obsidian(),
    "f2": lambda tile: tile.notes.rename(),
    "ctrl+r": lambda tile: tile.notes.resolve_conflict(),
    "slash ctrl+f": lambda tile: tile.find(),
    "n f3": lambda tile: tile.find_next(),
    "ctrl+s": lambda tile: tile.save(),
    "y ctrl+c": lambda tile: tile.notes.copy(),
    "ctrl+x": lambda tile: tile.notes.cut(),
    "ctrl+v": lambda tile: tile.notes.paste(),
    "ctrl+z": lambda tile: tile.buffer.undo(),
    "full_stop ctrl+g shift+f10": lambda tile: tile.show_menu(),
}
_KEYS = {key: command for keys, command in _COMMANDS.items() for key in keys.split()}
"""For the keys that the reader or editor has no use for."""


class NoteTile(Widget, can_focus=True):
    """It takes every key itself, in order. With bindings, keys typed ahead would reach the wrong view."""

    ALLOW_SELECT = False

    def __init__(self, notes: NoteActions, config: Config, changes: VaultWatcher) -> None:
        super().__init__()
        self.notes: NoteActions = notes
        self._open_note, self._config, self._changes = notes.open_note, config, changes
        self.reader = NoteReader(notes.navigation.part_source())
        self.editor = NoteEditor(notes.open_note)
        self._toolbar = Toolbar(self._do)
        self.related = RelatedPanel(notes.navigation, self._do)
        self.editor.display = False
        self.buffer: Buffer = Buffer("", "")
        self._backlinks = 0
        self._sought = ""
        self._is_indexed = False

    @property
    def view(self) -> NoteView:
        return self.editor if self.editor.display else self.reader

    @property
    def letters_are_commands(self) -> bool:
        return not self.buffer.editing

    def compose(self) -> ComposeResult:
        yield from (self._toolbar, self.reader, self.editor, self.related)

    def on_mount(self) -> None:
        follow(self, self._open_note.changed, self._on_note_changed)
        follow(self, self._open_note.edited, self._on_edit)
        follow(self, self._open_note.selection_changed, self._repaint)
        follow(self, self._open_note.jumped, lambda: self.view.jump(self.buffer.top))
        follow(self, self._changes.files_changed, lambda _: self._look_up())
        follow(self, self._config.changed, self._look_up)
        follow(self, self.notes.navigation.index.progressed, self._on_progress)
        self.watch(self.screen, "focused", self._repaint)
        self._on_note_changed()

    async def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        if self.related.has_keys and self.related.handle(event.key):
            return
        taken = await self.editor.handle(event) if self.buffer.editing else self.reader.handle(event.key)
        if not taken and event.key in _KEYS:
            self._do(partial(_KEYS[event.key], self))

    def _do(self, command: Callable[[], object]) -> None:
        """At once, since the next key may type. If it takes longer, the next key waits."""
        if inspect.isawaitable(outcome := command()):
            self.notes.runner.start(lambda: outcome)

    def on_resize(self) -> None:
        self.related.set_class(self.size.width >= ROOM_FOR_RELATED, "-wide")

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        self.editor.completion.close()
        self.notes.paste(event.text)

    def _on_note_changed(self) -> None:
        if not (buffer := self._open_note.buffer):
            return
        shown = self.buffer, self.view
        if buffer is not self.buffer:
            self.buffer, self._backlinks = buffer, 0
            self.post_message(Caption(""))
        self.editor.display, self.reader.display = buffer.editing, not buffer.editing
        if buffer.editing:
            self.related.take_keys(False)
        if (buffer, self.view) != shown:
            self.view.fit(shown[1].area)  # keys may come before Textual has laid it out
            self.view.show(buffer)
        self._show_state()
        is_new_and_short = buffer is not shown[0] and len(buffer.text) <= LONG_NOTE
        self._look_up(0 if is_new_and_short else SETTLE_SECONDS)

    def _on_edit(self, edit: Edit) -> None:
        self.view.text_changed(edit)
        self._show_state()

    def _on_progress(self) -> None:
        """What was not found while the vault was being indexed may be now."""
        was_indexed, self._is_indexed = self._is_indexed, self.notes.navigation.index.is_ready
        if self._is_indexed and not was_indexed:
            self.reader.follow_vault()

    def _repaint(self) -> None:
        self.view.repaint()

    def _look_up(self, delay: float = SETTLE_SECONDS) -> None:
        start_work(self, partial(self._show_facts, delay), replaces=True)

    async def _show_facts(self, delay: float) -> None:
        """Whether the note is private, and how many link to it."""
        await asyncio.sleep(delay)
        self.reader.follow_vault()
        with contextlib.suppress(ZenithError):
            private = await self._open_note.is_private(self.buffer)
            self.post_message(Caption("private: hidden from agents" if private else ""))
            self._backlinks = len(await self.notes.navigation.backlinks_of(self.buffer.path))
            self._show_state()
        await self.related.look_up(self.buffer.path)

    def _show_state(self) -> None:
        buffer, open_note = self.buffer, self._open_note
        left = [
            Button("‹", self.go_back, styles.BOLD if open_note.back else styles.DIM),
            Button("›", self.go_forward, styles.BOLD if open_note.forward else styles.DIM),
            Button("Read", self.toggle_editing, key="Esc")
            if buffer.editing
            else Button("Edit", self.toggle_editing, key="e"),
            Button("Outline", self.notes.navigation.outline, key="Ctrl+T" if buffer.editing else "t"),
        ]
        if self._backlinks:
            count = counted(self._backlinks, "backlink")
            left.append(Button(count, self.notes.navigation.backlinks, key="" if buffer.editing else "b"))
        left.append(Button("Related", self.toggle_related, key="" if buffer.editing else "r"))
        if "\nconversation: " in buffer.text[: body_start(buffer.text)]:
            left.append(Button("Resume", self.resume_conversation, key="" if buffer.editing else "J"))
        self._toolbar.show(left, [*self._state(buffer), Button("⋯", self.show_menu, styles.BOLD)])

    def on_note_view_link_chosen(self, event: NoteView.LinkChosen) -> None:
        self._do(lambda: self.notes.navigation.follow_link(event.link, event.link.source or self.buffer.path))

    def on_note_reader_action_wanted(self, event: NoteReader.ActionWanted) -> None:
        self._do(event.run)

    def on_note_view_menu_wanted(self, event: NoteView.MenuWanted) -> None:
        self._do(lambda: self.notes.selection_menu(event.at))

    def show_menu(self) -> None:
        notes, editing = self.notes, self.buffer.editing
        corner = self.content_region.top_right + Offset(-28, 1)
        items = [
            Item(title, "" if editing and len(key) == 1 else key, run)
            for title, key, run in (
                ("Read" if editing else "Edit", "Ctrl+E", self.toggle_editing),
                ("Find in the note", "Ctrl+F", self.find),
                ("Outline", "Ctrl+T", notes.navigation.outline),
                ("Backlinks", "b", notes.navigation.backlinks),
                ("Related notes", "r", self.toggle_related),
                ("Ask or rewrite…", "", notes.selection_menu),
                ("Send to an agent", "m", notes.mention),
                ("Open in $EDITOR", "E", notes.open_in_editor),
                ("Open in Obsidian", "O", notes.open_in_obsidian),
                ("Rename or move", "F2", notes.rename),
                ("Delete", "", notes.delete),
                ("Close", "", self._open_note.put_away),
            )
        ]
        notes.runner.show_menu(corner, items)

    def resume_conversation(self) -> None:
        self.notes.runner.run("resume_note")

    async def go_back(self) -> None:
        await self._open_note.go(forward=False)

    async def go_forward(self) -> None:
        await self._open_note.go(forward=True)

    def toggle_editing(self) -> None:
        buffer, view = self.buffer, self.view
        untouched = buffer.selection == (0, 0)
        if not buffer.editing and (untouched or view.place_of(buffer.cursor) not in view.visible_places()):
            buffer.select(max(view.row(view.top).offset, body_start(buffer.text)))
        self._open_note.set_editing(not buffer.editing)
        self.editor.follow_cursor()

    async def toggle_related(self) -> None:
        await self.related.toggle(self.buffer.path)

    async def save(self) -> None:
        await self._open_note.save(asked=True)

    async def find(self) -> None:
        if sought := await prompt(self.app, "Find in the note (n or F3 for the next)", self._sought):
            self._sought = sought
            self.find_next()

    def find_next(self) -> None:
        buffer, pattern = self.buffer, re.compile(re.escape(self._sought), re.I)
        if not self._sought:
            self._do(self.find)
        elif found := pattern.search(buffer.text, buffer.selection[1]) or pattern.search(buffer.text):
            buffer.select(*found.span())
            self.view.bring_into_view(found.start())
        else:
            self.app.notify(f"{self._sought} is not in this note.")

    def _state(self, buffer: Buffer) -> list[Button]:
        if buffer.conflicted:
            return [Button("Resolve conflict", self.notes.resolve_conflict, styles.CONFLICT, "Ctrl+R")]
        if buffer.problem:
            return [Button("Not saved", self.save, styles.CONFLICT, "Ctrl+S")]
        if buffer.missing:
            return [Button("Deleted: restore", self.save, styles.CONFLICT, "Ctrl+S")]
        if buffer.dirty:
            return [Button("● unsaved", self.save, styles.PLAIN)]
        return [Button("saved")] if buffer.editing else []
