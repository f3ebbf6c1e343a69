"""Every tab's panes at a glance, beside the tiles. It reads only while it is open and something happens."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.timer import Timer

from zenith_tui.errors import printable
from zenith_tui.signals import Signal, Throttle, until_next
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.tasks import follow, start_work
from zenith_tui.ui.widgets.state_labels import LOOKS
from zenith_tui.ui.widgets.virtual_list import VirtualList
from zenith_tui.wording import rounded
from zenith_tui.workspace.layout.folders import branch_of
from zenith_tui.workspace.layout.tabs import Tabs
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

FILL_INTERVAL = 0.2
BRANCH_INTERVAL = 1.0
"""Nothing announces a change of branch, so it is looked for after output, at most this often."""
HEADING = Style(color="blue", bold=True)
ID, NAME, STATE, TIME, TOKENS = 3, 15, 10, 4, 7
WIDTH = ID + NAME + STATE + TIME + TOKENS + 1
TIME_UNITS = {"d": 86400, "h": 3600, "m": 60}
INDENT = Span(" " * (ID + 1))
WARNING = Style(color="yellow", bold=True)
COLUMN_NAMES = [
    INDENT,
    Span(f"{'pane':<{NAME}}{'state':<{STATE}}{'for':>{TIME}}{'tokens':>{TOKENS}}", styles.DIM),
]


class SidebarLine(NamedTuple):
    spans: list[Span]
    pane_id: int | None = None


class AgentSidebar(VirtualList[SidebarLine]):
    DEFAULT_CSS = f"""
    AgentSidebar {{
        width: {WIDTH + 4}; max-width: 100%; height: 100%; border: round ansi_bright_black;
        border-title-color: ansi_default; border-subtitle-color: ansi_bright_black;
    }}
    AgentSidebar:focus {{ border: round $border; }}
    """
    BORDER_TITLE = "Agents"
    BORDER_SUBTITLE = "Enter goes there · Esc closes"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "close")]
    letters_are_commands = True
    two_sidebars_width = 120

    def __init__(
        self,
        tabs: Tabs,
        panes: Panes,
        notes_used: Signal[()],
        go_to: Callable[[int], None],
        close: Callable[[], None],
    ) -> None:
        super().__init__(lambda line: [line.spans])
        self._tabs, self._panes, self._notes_used = tabs, panes, notes_used
        self._go_to, self._close = go_to, close
        self._branches: dict[Path, str] = {}
        self._clock: Timer | None = None
        self._followed: int | None = None
        self._fills = Throttle(FILL_INTERVAL, self._fill)

    def on_mount(self) -> None:
        follow(self, self._panes.changed, self._fills.request)
        follow(self, self._notes_used, self._fills.request)
        start_work(self, self._follow_branches)
        self._fills.request()

    def on_resize(self) -> None:
        self._fills.request()

    def action_close(self) -> None:
        self._close()

    def action_move(self, by: int) -> None:
        if ids := list(dict.fromkeys(line.pane_id for line in self.entries if line.pane_id)):
            now = ids.index(self._chosen) if self._chosen in ids else 0
            self._choose(ids[max(min(now + by, len(ids) - 1), 0)])

    def on_virtual_list_chosen(self) -> None:
        if pane_id := self._chosen:
            self._choose(pane_id)
            self._go_to(pane_id)

    @property
    def _chosen(self) -> int | None:
        return self.highlighted.pane_id if self.highlighted else None

    def _lines_of(self, pane_id: int | None) -> list[int]:
        return [number for number, line in enumerate(self.entries) if pane_id and line.pane_id == pane_id]

    def _choose(self, pane_id: int) -> None:
        if self.size.height and (lines := self._lines_of(pane_id)):  # with no height, it scrolls too far
            with_heading = Region(0, lines[0] - 2, 1, len(lines) + 2)
            self.scroll_to_region(with_heading, animate=False, force=True, immediate=True)
            self.highlight(lines[0])

    def _fill(self) -> None:
        if not self.is_attached:
            return
        chosen, focused = self._chosen, self._panes.focused
        if (lines := self._lines()) != self.entries:
            self.replace(lines)
            self.index = next(iter(self._lines_of(chosen)), 0)
        if focused and (focused.id != self._followed or not self._chosen):
            self._followed = focused.id
            self._choose(focused.id)
        if self._clock:
            self._clock.stop()
        if ages := [time.monotonic() - pane.state_since for pane in self._panes.values()]:
            self._clock = self.set_timer(min(map(until_duration_changes, ages)), self._fills.request)

    def _lines(self) -> list[SidebarLine]:
        lines, everyone = [SidebarLine(COLUMN_NAMES)], list(self._panes.values())
        for tab in self._tabs:
            if len(self._tabs) > 1:
                lines.append(SidebarLine([Span(tab.name, HEADING)]))
            for pane in self._panes.in_tab(tab):
                branch = self._branches.get(pane.current_folder, "") if pane.current_folder else ""
                lines += [SidebarLine(spans, pane.id) for spans in rows_of(pane, branch, everyone)]
        return lines if everyone else [SidebarLine([Span("No pane is open.", styles.DIM)])]

    async def _follow_branches(self) -> None:
        panes = self._panes
        while True:
            read_at, folders = time.monotonic(), self._folders()
            branches = await asyncio.to_thread(_branches_of, folders)
            if branches != self._branches:
                self._branches = branches
                self._fills.request()
            await asyncio.sleep(BRANCH_INTERVAL)
            if folders == self._folders() and all(pane.last_output < read_at for pane in panes.values()):
                await until_next(panes.changed, *(pane.drawn for pane in panes.values()))

    def _folders(self) -> set[Path]:
        return {pane.current_folder for pane in self._panes.values() if pane.current_folder}


def _branches_of(folders: set[Path]) -> dict[Path, str]:
    return {folder: branch_of(folder) for folder in folders}


def rows_of(pane: Pane, branch: str, others: Iterable[Pane]) -> Iterator[list[Span]]:
    """Each fact has its column, the same for every pane."""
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
