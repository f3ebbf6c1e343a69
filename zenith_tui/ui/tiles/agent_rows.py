"""What the agent sidebar says of a pane. Each fact has its column, the same for every pane."""

import time
from collections.abc import Iterable, Iterator

from rich.cells import cell_len, set_cell_size
from rich.style import Style

from zenith_tui.errors import printable
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.widgets.state_labels import LOOKS
from zenith_tui.wording import rounded
from zenith_tui.workspace.panes.pane import Pane

ID, NAME, STATE, TIME, TOKENS = 3, 15, 10, 4, 7
WIDTH = ID + NAME + STATE + TIME + TOKENS + 1
TIME_UNITS = {"d": 86400, "h": 3600, "m": 60}
INDENT = Span(" " * (ID + 1))
WARNING = Style(color="yellow", bold=True)
COLUMN_NAMES = [
    INDENT,
    Span(f"{'pane':<{NAME}}{'state':<{STATE}}{'for':>{TIME}}{'tokens':>{TOKENS}}", styles.DIM),
]


def rows_of(pane: Pane, branch: str, others: Iterable[Pane]) -> Iterator[list[Span]]:
    mark, look = LOOKS[pane.state]
    yield [
        Span(f"{pane.id:>{ID}} ", styles.BOLD),
        Span(_cell(pane.name, NAME), styles.BOLD),
        Span(
            f"{mark} {pane.state if pane.child else 'starting'}".ljust(STATE),
            Style.parse(look.replace("ansi_", "")),
        ),
        Span(duration(time.monotonic() - pane.state_since).rjust(TIME)),
        Span((rounded(pane.tokens) if pane.tokens else "").rjust(TOKENS), styles.DIM),
    ]
    if task := _task(pane):
        yield [INDENT, *task]
    folder = pane.current_folder
    place = folder.name or str(folder) if folder else ""
    yield [INDENT, Span(_cell(place, NAME), styles.DIM), Span(branch and f"⎇ {branch}", styles.DIM)]
    if path := pane.actor.last_changed or pane.actor.last_read:
        verb = "changed" if pane.actor.last_changed else "read"
        yield [INDENT, Span(f"{verb} ", styles.DIM), Span(path.rpartition("/")[2])]
    for path in dict.fromkeys(filter(None, (pane.actor.last_changed, pane.actor.last_read))):
        if sharing := [
            f"{other.id} {other.name}" for other in others if other is not pane and _is_on(other, path)
        ]:
            yield [INDENT, Span(f"! {', '.join(sharing)} also on {path.rpartition('/')[2]}", WARNING)]


def duration(seconds: float) -> str:
    """Seconds would need a redraw each second."""
    for unit, length in TIME_UNITS.items():
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return "<1m"


def until_duration_changes(seconds: float) -> float:
    length = next((length for length in TIME_UNITS.values() if seconds >= length), TIME_UNITS["m"])
    return length - seconds % length


def _task(pane: Pane) -> list[Span]:
    """What it asks or failed on matters more than what it was asked."""
    message = pane.status.message
    said = (message if pane.state in ("blocked", "error") else "") or pane.title or message
    marks = [Span(f"from {pane.prompted_by} ", styles.TAG)] if pane.prompted_by else []
    if pane.by_hand:
        marks.append(Span(f"{pane.by_hand}, unprotected ", WARNING))
    return [*marks, Span(" ".join(said[:200].split()))] if said else marks


def _cell(text: str, width: int) -> str:
    text = printable(text)
    return set_cell_size(text, width) if cell_len(text) < width else set_cell_size(text, width - 2) + "… "


def _is_on(pane: Pane, path: str) -> bool:
    return pane.running and path in (pane.actor.last_read, pane.actor.last_changed)
