"""Opens a note by a few letters of its name or alias, or makes a new one."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.notes.navigation import NoteNavigation
from zenith_tui.ui.tasks import start_work
from zenith_tui.ui.widgets.finder import Finder
from zenith_tui.ui.widgets.virtual_list import name_and_folder
from zenith_tui.vault import disk
from zenith_tui.vault.kinds import note_name
from zenith_tui.vault.moment import DAYS_AWAY

MOST_NAMES = 14
"""As many as fit, so that the offer to create a note is always in sight."""


class NoteChoice(NamedTuple):
    path: str
    alias: str | None = None
    new: bool = False
    day: date | None = None
    """Set for a daily note."""


class Switcher(Finder[NoteChoice]):
    HEADING = "Open a note"
    PLACEHOLDER = "A name, alias or date; a new name creates the note"

    def __init__(self, navigation: NoteNavigation) -> None:
        super().__init__()
        self._navigation, self._open_note = navigation, navigation.open_note

    def on_mount(self) -> None:
        if not self._navigation.index.is_ready:
            start_work(self, self._ask_again_once_indexed)

    async def _ask_again_once_indexed(self) -> None:
        await self._navigation.index.wait(None)
        self.ask_again()

    async def find(self, query: str) -> Sequence[NoteChoice]:
        open_note, query = self._open_note, query.strip()
        entries = [NoteChoice(name.path, name.alias) for name in await open_note.names(query, MOST_NAMES)]
        if not query:
            root = self._navigation.root
            visited = [NoteChoice(path) for path in open_note.recent[:MOST_NAMES] if (root / path).is_file()]
            return [entry for entry in dict.fromkeys(visited + entries) if entry.path != open_note.current]
        taken = {disk.fold(name) for e in entries for name in (e.path, e.path[:-3], note_name(e.path))}
        is_taken = disk.fold(query) in taken
        create = [] if is_taken else [NoteChoice(query, new=True)]
        if not (note := await self._navigation.vault.daily.find_typed(query)):
            return entries + create
        daily = NoteChoice(note.path, new=not note.exists, day=note.day)
        others = [entry for entry in entries[: MOST_NAMES - 1] if entry.path != note.path]
        others.insert(int(is_taken and not note.exists), daily)  # a note of that very name comes first
        return others + create if query.lower() in DAYS_AWAY else others

    def draw(self, entry: NoteChoice) -> Sequence[Sequence[Span]]:
        if entry.new:
            return [[Span("+ Create ", styles.DONE), Span(entry.path, styles.BOLD)]]
        if entry.alias:
            return [
                [Span(entry.alias, styles.BOLD), Span(f"  → {entry.path.removesuffix('.md')}", styles.DIM)]
            ]
        return [name_and_folder(entry.path)]

    async def choose(self, entry: NoteChoice) -> None:
        if entry.day:
            await self._navigation.open_day(entry.day)
        elif entry.new:
            await self._open_note.create(entry.path)
        else:
            await self._navigation.open_file(entry.path)
