"""A picture file by itself, as large as the screen allows."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual.binding import Binding

from zenith_tui.ui.markdown.live_part import PartSource
from zenith_tui.ui.notes.reader import NoteReader
from zenith_tui.ui.tasks import attempt
from zenith_tui.ui.widgets.dialogs import Box, Dialog
from zenith_tui.workspace.notes.buffer import Buffer


class PictureDialog(Dialog[bool]):
    BINDINGS: ClassVar = [Binding("o,O,enter", "on_desktop"), Binding("q,backspace,left", "cancel")]
    DEFAULT_CSS = "PictureDialog Box { width: 100%; height: 100%; padding: 0; }"

    def __init__(self, path: str, source: PartSource, on_desktop: Callable[[], Awaitable[None]]) -> None:
        self._path, self._reader, self._on_desktop = path, NoteReader(source), on_desktop
        super().__init__(Box(path, "Enter opens it on the desktop · Esc closes", self._reader))

    def on_mount(self) -> None:
        self._reader.show(Buffer(self._path, self._path))  # an empty text would not be loaded

    def action_on_desktop(self) -> None:
        attempt(self.app, self._on_desktop)
