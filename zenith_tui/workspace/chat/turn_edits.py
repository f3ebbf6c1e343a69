"""What a chat turn changed. It is taken from history, which has what was written and not what was asked."""

import asyncio
import contextlib
from collections.abc import Callable

from zenith_tui.errors import ZenithError
from zenith_tui.vault.approval import Difference
from zenith_tui.vault.diffs import unified
from zenith_tui.vault.history.entries import HistoryEntry
from zenith_tui.vault.history.history import History
from zenith_tui.workspace.chat.transcript import Card, FileDiff, Turn, cut_short

MAX_FILES = 20
"""Of one call, whose diffs are kept."""


class TurnEdits:
    def __init__(self, history: History, turn: Turn, author: str, redraw: Callable[[], None]) -> None:
        self._history, self._turn, self._author, self._redraw = history, turn, author, redraw
        self._collecting = asyncio.Lock()

    async def collect(self, cards: list[Card]) -> None:
        """Put each new change on one of these cards: the one that names its note, or else the first."""
        async with self._collecting:
            with contextlib.suppress(ZenithError):  # an answer is no worse for a history that has failed
                for entry in reversed(await self._history.made_in_turn(self._author)):
                    if entry.id not in self._turn.entries:
                        await self._add(entry, _card_for(entry, cards))

    async def _add(self, entry: HistoryEntry, card: Card | None) -> None:
        self._turn.entries.append(entry.id)
        if card:
            card.diffs.extend(await asyncio.to_thread(_diffs, await self._history.differences(entry.id)))
        self._redraw()


def _card_for(entry: HistoryEntry, cards: list[Card]) -> Card | None:
    naming = (card for card in cards if card.subject in entry.paths and not card.diffs)
    return next(naming, cards[0] if cards else None)


def _diffs(differences: list[Difference]) -> list[FileDiff]:
    shown = [
        FileDiff(each.name, cut_short(unified(each.before or "", each.after or "", context=0)))
        for each in differences[:MAX_FILES]
    ]
    if more := len(differences[MAX_FILES:]):
        shown.append(FileDiff(f"and {more:,} more, in history", ""))
    return shown
