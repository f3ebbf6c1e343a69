"""Undoing from the interface: asking what to include, and saying what was done."""

from collections.abc import Sequence
from typing import Any

from textual.app import App

from zenith_tui.errors import ZenithError
from zenith_tui.ui.widgets.dialogs import choose
from zenith_tui.vault.history.entries import HistoryEntry
from zenith_tui.vault.history.history import History
from zenith_tui.wording import NOTES_ONLY

_OWN, _ALL = "Undo its changes", "Undo all of these"
_MOST_LISTED = 100


async def undo(app: App[Any], history: History, entries: Sequence[HistoryEntry]) -> None:
    await history.undo([entry.id for entry in entries])
    what = entries[0].summary if len(entries) == 1 else f"{len(entries)} changes"
    hidden = any(entry.kind == "hide" for entry in entries)
    app.notify(f"Undone: {what}." + (" The private version is in .trash." if hidden else ""))


async def undo_turn(app: App[Any], history: History, who: str) -> None:
    turn = await history.last_turn(who)
    parts, choices = [], []
    if turn.own:
        parts.append(f"By {turn.author}:\n{_listed(turn.own)}")
        choices.append(_OWN)
    if turn.unattributed:
        parts.append(f"At that time, by its shell or by anyone else:\n{_listed(turn.unattributed)}")
        choices.append(_ALL)
    if not choices:
        raise ZenithError(f"No change by {turn.author} in its last turn is left to undo. {NOTES_ONLY}")
    answer = await choose(
        app, f"Undo the last turn of {turn.author}", "\n\n".join([*parts, NOTES_ONLY]), [*choices, "Cancel"]
    )
    if answer in choices:
        await undo(app, history, turn.own + (turn.unattributed if answer == _ALL else []))


def _listed(entries: Sequence[HistoryEntry]) -> str:
    more = [f"  and {len(entries) - _MOST_LISTED} more"] if entries[_MOST_LISTED:] else []
    return "\n".join([*(f"  {entry.summary}" for entry in entries[:_MOST_LISTED]), *more])
