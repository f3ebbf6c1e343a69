"""History: the changes, newest first, over the diff of the chosen one."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.binding import Binding
from textual.content import Content

from zenith_tui.errors import ZenithError, printable
from zenith_tui.ui.history.undo_dialog import undo, undo_turn
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.tasks import Reload, attempt, follow, start_work
from zenith_tui.ui.widgets.dialogs import pick, prompt
from zenith_tui.ui.widgets.diff_dialog import NEXT_FILE, DiffDialog
from zenith_tui.ui.widgets.virtual_list import VirtualList
from zenith_tui.vault.approval import Difference
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.history.entries import OUTSIDE, USER, HistoryEntry
from zenith_tui.wording import counted
from zenith_tui.workspace.notes.open_note import OpenNote

MOST_LISTED = 5000
_AUTHOR_WIDTH = 14
_RELOAD_PAUSE = 0.1


class HistoryScreen(DiffDialog):
    AUTO_FOCUS = "VirtualList"
    DEFAULT_CSS = "HistoryScreen Box > VirtualList { height: auto; min-height: 1; max-height: 35%; }"
    BINDINGS: ClassVar = [
        Binding("u", "undo", "undo"),
        Binding("t", "turn", "undo turn"),
        Binding("l", "repair", "repair links"),
        Binding("o", "open", "open"),
        NEXT_FILE,
        Binding("p", "pane", "by pane"),
        Binding("n,slash", "note", "by note"),
    ]

    def __init__(self, vault: Vault, open_note: OpenNote) -> None:
        self._listing = VirtualList(self._row)
        super().__init__("History", self._listing)
        self._vault, self._history, self._open_note = vault, vault.history, open_note
        self._pane: str | None = None
        self._note: str | None = None
        self._shown: HistoryEntry | None = None
        self._reload = Reload(self, self._load).request
        self._time_width = self._author_width = 0

    def on_mount(self) -> None:
        follow(self, self._history.changed, self._reload)
        self._reload()

    def on_virtual_list_highlighted(self) -> None:
        entry = self._listing.highlighted
        shown = {
            "undo": entry and not entry.undone,
            "turn": entry and entry.author not in (OUTSIDE, USER),
            "repair": entry and entry.kind == "move" and entry.author == OUTSIDE,
            "open": entry and (entry.kind != "delete" or entry.title),
        }
        self.offer(shown)
        if entry != self._shown or not entry:
            self._shown = entry
            start_work(self, self._show_diff, replaces=True)

    def action_undo(self) -> None:
        self._with_chosen(lambda entry: undo(self.app, self._history, [entry]))

    def action_turn(self) -> None:
        self._with_chosen(lambda entry: undo_turn(self.app, self._history, _author_key(entry)))

    def action_repair(self) -> None:
        self._with_chosen(self._repair)

    def action_open(self) -> None:
        self._with_chosen(self._open)

    def action_pane(self) -> None:
        attempt(self.app, self._ask_for_author)

    def action_note(self) -> None:
        attempt(self.app, self._ask_for_note)

    def _with_chosen(self, work: Callable[[HistoryEntry], object]) -> None:
        if entry := self._listing.highlighted:
            attempt(self.app, partial(work, entry))

    async def _repair(self, entry: HistoryEntry) -> None:
        self.notify(f"Rewrote {counted(await self._history.repairs.repair([entry.id]), 'link')}.")

    async def _open(self, entry: HistoryEntry) -> None:
        """The chosen file, or if that has gone the one that a title ends in, as a merge's does."""
        in_title = [path for path in entry.paths if entry.title.endswith(f" {path}")]
        if not (chosen := self.diffs.chosen) or chosen not in entry.paths:
            chosen = entry.paths[entry.kind == "move"]
        for path in (chosen, *in_title):
            if await self._vault.as_user().read(path) is not None:
                self.finish(None)
                await self._open_note.open(path)
                return
        raise ZenithError(f"{chosen} is no longer there.")

    async def _ask_for_author(self) -> None:
        authors = {entry.who: _author_key(entry) for entry in await self._history.entries(limit=MOST_LISTED)}
        if (chosen := await pick(self.app, "Changes by", [("everyone", ""), *authors.items()])) is not None:
            self._pane = chosen or None
            self._reload()

    async def _ask_for_note(self) -> None:
        entry = self._listing.highlighted
        suggestion = "" if self._note or not entry else entry.paths[0]
        if (typed := await prompt(self.app, "Changes to notes whose path holds", suggestion)) is not None:
            self._note = typed.strip() or None
            self._reload()

    async def _load(self) -> None:
        entries = await self._history.entries(pane=self._pane, note=self._note, limit=MOST_LISTED)
        # The same change stays chosen as new ones arrive, or `u` would undo one never looked at.
        chosen = self._listing.highlighted
        self._time_width = len(_when(entries[-1])) if entries else 0
        self._author_width = min(max((len(entry.author) for entry in entries), default=0), _AUTHOR_WIDTH)
        self._listing.show(
            entries, next((n for n, e in enumerate(entries) if chosen and e.id == chosen.id), 0)
        )
        by = self._pane and (f"by pane {self._pane}" if self._pane.isdecimal() else f"by {self._pane}")
        newest = f"the newest {MOST_LISTED:,}" if len(entries) == MOST_LISTED else None
        title = filter(None, ["History", by, self._note and f"in {self._note}", newest])
        self.box.border_title = Content(printable(" · ".join(title)))
        await asyncio.sleep(_RELOAD_PAUSE)

    async def _show_diff(self) -> None:
        try:
            found = await self._history.differences(self._shown.id) if self._shown else []
        except ZenithError as error:
            found = [Difference(str(error), None, None)]
        nothing = self._shown.summary if self._shown else "No changes."
        self.diffs.show(found or [Difference(nothing, None, None)], named=True)
        self.offer({"file": self.diffs.is_listing})

    def _row(self, entry: HistoryEntry) -> list[list[Span]]:
        return [
            [
                Span(f"{entry.id:>4}  {_when(entry):>{self._time_width}}  ", styles.DIM),
                Span(f"{entry.author[:_AUTHOR_WIDTH]:<{self._author_width}}  ", styles.BOLD),
                Span("[undone] " if entry.undone else "", styles.DIM),
                Span(entry.summary, styles.DIM if entry.undone else styles.PLAIN),
            ]
        ]


def _author_key(entry: HistoryEntry) -> str:
    return str(entry.pane or entry.author)


def _when(entry: HistoryEntry) -> str:
    then = time.localtime(entry.time)
    return time.strftime("%H:%M:%S" if then[:3] == time.localtime()[:3] else "%b %d %H:%M", then)
