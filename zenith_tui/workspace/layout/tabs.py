"""The tabs, in order. Each has a name, a folder for its new panes, and a tiling of its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from zenith_tui.config.settings import LayoutName
from zenith_tui.errors import ZenithError, printable
from zenith_tui.signals import Signal
from zenith_tui.workspace.layout.tiling import NOTE, TileId, Tiling

NAME_LENGTH = 60
MOST_TABS = 100
MOST_RECENT = 20


@dataclass(eq=False)
class Tab:
    name: str
    folder: Path
    tiling: Tiling

    @property
    def pane_ids(self) -> list[int]:
        return [tile for tile in self.tiling.order if isinstance(tile, int)]


class Tabs:
    """There is always one. Names differ, whatever their case."""

    def __init__(self, vault: Path, layout: LayoutName) -> None:
        self.vault = vault
        self.changed: Signal[()] = Signal()
        self.recent_folders: list[Path] = []
        """The latest first."""
        self._layout: LayoutName = layout
        self._order: list[Tab] = []
        self.current = self.previous = self.add(None, vault)

    def __iter__(self) -> Iterator[Tab]:
        return iter(self._order)

    def __len__(self) -> int:
        return len(self._order)

    def position(self, tab: Tab) -> int:
        return self._order.index(tab)

    def named(self, name: str) -> Tab | None:
        return next((tab for tab in self if tab.name.casefold() == cleaned_name(name).casefold()), None)

    def find(self, name: str) -> Tab:
        if tab := self.named(name):
            return tab
        raise ZenithError(f"There is no tab {name}. Tabs: {', '.join(tab.name for tab in self)}.")

    def holding(self, tile: TileId | None) -> Tab | None:
        return next((tab for tab in self if tile in tab.tiling.order), None)

    def for_folder(self, folder: Path) -> Tab:
        """The tab of that folder, which is made if there is none."""
        return next((tab for tab in (self.current, *self) if tab.folder == folder), None) or self.add(
            None, folder
        )

    def add(self, name: str | None, folder: Path | None = None) -> Tab:
        """With no name, it is named after its folder."""
        if len(self) >= MOST_TABS:
            raise ZenithError(f"{MOST_TABS} tabs are open, which is the limit. Close one first.")
        folder = folder or self.vault
        name = self._free_name(folder) if name is None else self._checked(name)
        self._order.append(tab := Tab(name, folder, Tiling(self._layout)))
        self.note_folder(folder)
        self.changed.emit()
        return tab

    def note_folder(self, folder: Path) -> None:
        self.recent_folders = list(dict.fromkeys([folder, *self.recent_folders]))[:MOST_RECENT]

    def restore(self, name: str, folder: Path, position: int) -> Tab:
        tab = self.named(name) or self.add(name)
        tab.folder = folder
        self.move(tab, position)
        return tab

    def restore_recent(self, folders: list[Path]) -> None:
        self.recent_folders = folders

    def rename(self, tab: Tab, name: str) -> None:
        tab.name = self._checked(name, renaming=tab)
        self.changed.emit()

    def remove(self, tab: Tab) -> None:
        """The caller closes its panes. The note, if it is there, goes to the tab that shows."""
        if len(self) == 1:
            raise ZenithError(f"{tab.name} is the only tab. Close its panes, or stop zenith-tui.")
        position = self.position(tab)
        self._order.remove(tab)
        if self.previous is tab:
            self.previous = self._order[max(position - 1, 0)]
        if self.current is tab:
            self.current = self.previous
        if NOTE in tab.tiling.order:
            self.current.tiling.add(NOTE)
        self.changed.emit()

    def select(self, tab: Tab) -> None:
        if tab is not self.current and tab in self._order:
            self.current, self.previous = tab, self.current
            self.changed.emit()

    def after(self, steps: int) -> Tab:
        return self._order[(self.position(self.current) + steps) % len(self)]

    def move(self, tab: Tab, position: int) -> None:
        self._order.remove(tab)
        self._order.insert(max(position, 0), tab)
        self.changed.emit()

    def _checked(self, name: str, renaming: Tab | None = None) -> str:
        if not (name := cleaned_name(name)):
            raise ZenithError("A tab needs a name.")
        if (other := self.named(name)) and other is not renaming:
            raise ZenithError(f"There is a tab {other.name} already. Choose another name.")
        return name

    def _free_name(self, folder: Path) -> str:
        base = cleaned_name(folder.name)[: NAME_LENGTH - 4] or "tab"
        names = (base if number == 1 else f"{base}-{number}" for number in count(1))
        return next(name for name in names if not self.named(name))


def cleaned_name(name: str) -> str:
    """For a tab or a pane."""
    return printable(name).strip()[:NAME_LENGTH].rstrip()
