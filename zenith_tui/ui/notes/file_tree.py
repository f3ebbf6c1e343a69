"""The vault's folders and files, in a sidebar. A folder is read when it is opened."""

import asyncio
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content

from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.notes.actions import NoteActions
from zenith_tui.ui.tasks import Reload, follow
from zenith_tui.ui.widgets.context_menu import Item
from zenith_tui.ui.widgets.virtual_list import VirtualList
from zenith_tui.vault import disk
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.kinds import is_note, note_name


class TreeEntry(NamedTuple):
    path: str
    is_folder: bool

    @property
    def parent(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def exact_path(self) -> str:
        """The slash tells a folder from a note of the same name."""
        return f"{self.path}/" if self.is_folder else self.path


class FileTree(VirtualList[TreeEntry]):
    DEFAULT_CSS = """
    FileTree {
        width: 30; border: round ansi_bright_black;
        border-title-color: ansi_default; border-subtitle-color: ansi_bright_black;
    }
    FileTree:focus { border: round $border; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "expand"),
        Binding("left,h", "collapse"),
        Binding("escape,tab", "leave"),
        Binding("n", "new"),
        Binding("r,f2", "rename"),
        Binding("d,delete", "delete"),
    ]

    letters_are_commands = True

    def __init__(self, notes: NoteActions, changes: VaultWatcher) -> None:
        super().__init__(self._spans)
        self.border_title, self.border_subtitle = "Files", Content("n new  r rename  d del")
        self._notes, self._open_note, self._runner, self._changes = (
            notes,
            notes.open_note,
            notes.runner,
            changes,
        )
        self._open = {""}
        self._revealed: str | None = None
        self._wanted: str | None = None
        self._reload = Reload(self, self._read).request

    def on_mount(self) -> None:
        follow(self, self._changes.files_changed, lambda _: self._reload())
        follow(self, self._changes.restarted, self._reload)
        follow(self, self._notes.navigation.vault.changed, lambda _: self._reload())
        follow(self, self._open_note.changed, self._reveal_current)
        self._reveal_current()
        self._reload()

    def on_virtual_list_chosen(self) -> None:
        if (node := self.highlighted) and node.is_folder:
            self._open ^= {node.path}
            self._reload()
        elif node:
            self._runner.start(lambda: self._notes.navigation.open_file(node.path))

    def on_click(self, event: events.Click) -> None:
        if event.button == 3:
            items = [Item("New note", "n", self.action_new), Item("Rename", "r", self.action_rename)]
            self._runner.show_menu(event.screen_offset, [*items, Item("Delete", "d", self.action_delete)])

    def action_expand(self) -> None:
        if (node := self.highlighted) and node.path not in self._open:
            self.action_choose()

    def action_collapse(self) -> None:
        if (node := self.highlighted) and node.path in self._open:
            self.action_choose()
        elif node and node.parent:
            self.highlight(self.entries.index(TreeEntry(node.parent, True)))

    def action_leave(self) -> None:
        self._notes.focus_tiles()

    def action_new(self) -> None:
        node = self.highlighted or TreeEntry("", True)
        self._runner.start(lambda: self._notes.new_note(node.path if node.is_folder else node.parent))

    def action_rename(self) -> None:
        if node := self.highlighted:
            self._runner.start(lambda: self._notes.rename(node.exact_path))

    def action_delete(self) -> None:
        if node := self.highlighted:
            self._runner.start(lambda: self._notes.delete(node.exact_path))

    def _spans(self, node: TreeEntry) -> list[list[Span]]:
        indent = Span("  " * node.path.count("/"))
        if node.is_folder:
            arrow = "▾ " if node.path in self._open else "▸ "
            return [[indent, Span(arrow + node.path.rpartition("/")[2], styles.heading(2))]]
        dot = Span("• " if node.path == self._open_note.current else "  ")
        name = Span(note_name(node.path), styles.PLAIN if is_note(node.path) else styles.DIM)
        return [[indent, dot, name]]

    def _reveal_current(self) -> None:
        if (path := self._open_note.current) != self._revealed:
            self._revealed = self._wanted = path
            names = (path or "").split("/")
            self._open |= {"/".join(names[:depth]) for depth in range(len(names))}
            self._reload()

    async def _read(self) -> None:
        wanted, self._wanted = self._wanted, None
        nodes = await asyncio.to_thread(self._walk, "", frozenset(self._open))
        node = TreeEntry(wanted, False) if wanted else self.highlighted
        if nodes != self.entries or wanted:
            self.show(nodes, nodes.index(node) if node and node in nodes else self.index)
        self.refresh()

    def _walk(self, folder: str, opened: frozenset[str]) -> list[TreeEntry]:
        files, folders = disk.children(self._notes.navigation.root, folder)
        nodes = []
        for path in folders:
            nodes += [TreeEntry(path, True), *(self._walk(path, opened) if path in opened else ())]
        return nodes + [TreeEntry(path, False) for path in files]
