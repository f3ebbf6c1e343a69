"""Beside the open note: the notes that are related to it, and those that mention it without a link."""

from collections.abc import Callable, Sequence

from textual.content import Content

from zenith_tui.errors import ZenithError, printable
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.notes.navigation import NoteNavigation
from zenith_tui.ui.widgets.virtual_list import VirtualList, excerpt, name_and_folder
from zenith_tui.vault.index.index_requests import ListMentions, ListRelated
from zenith_tui.vault.index.results import Mention, RelatedNote
from zenith_tui.vault.kinds import note_name
from zenith_tui.vault.markdown.unlinked import with_link
from zenith_tui.wording import counted

MOST_RELATED = 8

_MOVES = {"up": -1, "k": -1, "down": 1, "j": 1, "pageup": -5, "pagedown": 5}


class RelatedPanel(VirtualList[RelatedNote | Mention]):
    """It never has the focus: the tile passes it keys while it `has_keys`."""

    DEFAULT_CSS = """
    RelatedPanel {
        dock: bottom; height: 45%; max-height: 22; border: round ansi_bright_black;
        border-title-color: ansi_default; border-subtitle-color: ansi_bright_black;
    }
    RelatedPanel.-wide { dock: right; width: 48; height: 100%; max-height: 100%; }
    RelatedPanel.-has-keys { border: round $border; }
    """

    def __init__(self, navigation: NoteNavigation, run: Callable[[Callable[[], object]], None]) -> None:
        super().__init__(_rows, rows_each=2, can_focus=False)
        self.display = False
        self._navigation, self._run = navigation, run
        self._path = self._target = ""

    @property
    def has_keys(self) -> bool:
        return self.display and self.has_class("-has-keys")

    async def toggle(self, path: str) -> None:
        """Open it; give it the keys if it is open; close it if it has them."""
        self.display = not self.has_keys
        self.take_keys(self.display)
        await self.look_up(path)

    def take_keys(self, taken: bool) -> None:
        self.set_class(taken, "-has-keys")
        self._show_keys()

    def handle(self, key: str) -> bool:
        if key in _MOVES:
            self.action_move(_MOVES[key])
        elif key == "enter":
            self._run(self._open)
        elif key == "l":
            self._run(self._link)
        elif key == "escape":
            self.take_keys(False)
        else:
            return False
        return True

    async def look_up(self, path: str) -> None:
        if not self.display:
            return
        ask, place = self._navigation.index.ask, self.index if path == self._path else 0
        if path != self._path:
            self._path, self.border_title = path, "Looking…"
            self.show([])
        try:
            related = await ask(ListRelated(path, MOST_RELATED, for_user=True), wait=0)
            found = await ask(ListMentions(path, for_user=True), wait=0)
        except ZenithError as error:
            self.border_title = Content(printable(str(error)))
            return
        if path == self._path:
            mentions = counted(len(found.mentions), "unlinked mention")
            self._target = found.target
            self.border_title = f"{len(related.notes)} related · {'over ' * found.is_cut}{mentions}"
            self.show([*related.notes, *found.mentions], place)

    def on_virtual_list_highlighted(self) -> None:
        self._show_keys()

    def on_virtual_list_chosen(self) -> None:
        self._run(self._open)

    def _show_keys(self) -> None:
        link = "l links · " if isinstance(self.highlighted, Mention) else ""
        self.border_subtitle = f"Enter opens · {link}r closes" if self.has_keys else "r to choose"

    async def _open(self) -> None:
        if entry := self.highlighted:
            self.take_keys(False)
            await self._navigation.open_note.open(
                entry.path, entry.line if isinstance(entry, Mention) else None
            )

    async def _link(self) -> None:
        mention, user = self.highlighted, self._navigation.vault.as_user()
        if not isinstance(mention, Mention):
            raise ZenithError("Choose a mention to link. They are listed after the related notes.")
        try:
            text = await user.read(mention.path) or ""
            linked = with_link(text, mention.line, mention.column, mention.written, self._target)
            await user.save(mention.path, linked, text)
        finally:
            await self.look_up(self._path)
        self.app.notify(f"Linked in {note_name(mention.path)}. History can undo it.")


def _rows(entry: RelatedNote | Mention) -> Sequence[Sequence[Span]]:
    name, folder = name_and_folder(entry.path)
    if isinstance(entry, RelatedNote):
        linked = [Span("  linked", styles.BULLET)] if entry.is_linked else []
        return [[name, *linked, folder], [Span(f"  {entry.opening}", styles.DIM)]]
    start, _ = excerpt(entry.before, len(entry.before))
    before = f"…{entry.before[start:]}" if start else entry.before
    return [
        [name, Span("  mentions it", styles.BULLET), folder],
        [Span(f"  {before}", styles.DIM), Span(entry.written, styles.MATCH), Span(entry.after, styles.DIM)],
    ]
