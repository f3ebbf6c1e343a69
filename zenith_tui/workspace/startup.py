"""Which panes a start or an attach opens: the saved ones, those asked for, or else the default."""

import asyncio
from collections.abc import Sequence

from zenith_tui.agents.executables import NotInstalled
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal
from zenith_tui.workspace.layout.folders import existing_folder
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.layout_store import LayoutStore
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes


class Startup:
    def __init__(
        self,
        config: Config,
        profiles: Profiles,
        panes: Panes,
        tiles: Tiles,
        layout_store: LayoutStore,
        notifier: Notifier,
        stopping: asyncio.Event,
    ) -> None:
        self.has_begun = False
        """Until then, an empty screen means only that the panes are still to come."""
        self.begun: Signal[()] = Signal()
        self.needs_welcome: Signal[()] = Signal()
        """The user has run a bare `zenith-tui` in this vault for the first time."""
        self._config, self._profiles, self._panes, self._tiles = config, profiles, panes, tiles
        self._layout_store, self._notifier, self._stopping = layout_store, notifier, stopping
        self._turn = asyncio.Lock()

    @property
    def is_first(self) -> bool:
        return not (self.has_begun or self._layout_store.is_stored)

    async def begin(
        self, profiles: Sequence[str], fresh: bool, cwd: str | None = None, *, open_default: bool = True
    ) -> None:
        """With `cwd`, in the tab for that folder."""
        tabs = self._tiles.tabs
        async with self._turn:
            try:
                if not self.has_begun:
                    await self._layout_store.restore(fresh=fresh)
                    if self._stopping.is_set():  # panes were refused, and must not be saved as closed
                        self._layout_store.freeze()
                elif fresh:
                    self._notifier.notify("Already running, so --fresh applies only after `zenith-tui stop`.")
                if cwd:
                    tabs.select(tabs.for_folder(existing_folder(cwd, tabs.vault)))
                is_empty = not tabs.current.pane_ids if cwd else not (self.has_begun or self._panes)
                if is_empty and open_default and not profiles:
                    await self._open_default()
                await self._have_panes(profiles, any_tab=not cwd)
            finally:
                self.has_begun = True
                self.begun.emit()

    async def _open_default(self) -> None:
        try:
            await self._panes.open(self._config.settings.default_profile)
        except NotInstalled as error:
            if not self._notifier.can_ask:  # on screen, the picker says so
                self._notifier.notify(str(error), "warning")
        except ZenithError as error:
            self._notifier.notify(str(error), "error")

    async def _have_panes(self, profiles: Sequence[str], *, any_tab: bool) -> None:
        """One pane for each name, and the first focused. A failure stops no other."""
        panes, tab = self._panes, self._tiles.tabs.current
        found: list[Pane] = []
        failures = []
        for given in profiles:
            try:
                name = self._profiles.get(given).name
                here = [pane for pane in panes.of_profile(name) if pane.id in tab.pane_ids]
                elsewhere = [pane for pane in panes.of_profile(name) if any_tab and pane not in here]
                spare = [pane for pane in (*here, *elsewhere) if pane not in found]
                pane = spare[0] if spare else await panes.open(name, focus=False)
                if pane.state == "exited":
                    await panes.restart(pane)
                found.append(pane)
            except ZenithError as error:
                failures.append(str(error))
        if found:
            self._tiles.focus(found[0].id)
        if failures:
            raise ZenithError("\n".join(dict.fromkeys(failures)))
