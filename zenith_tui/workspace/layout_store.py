"""The saved workspace: the tabs, their panes and layouts, and each pane's folder and conversation."""

import asyncio
import logging
from copy import deepcopy
from pathlib import Path

import msgspec

from zenith_tui import paths
from zenith_tui.agents.environment import Account, account_of, with_account
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Timer, in_background
from zenith_tui.storage import Record, load_record, save_record
from zenith_tui.workspace.layout.tabs import Tab
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.layout.tiling import NOTE, Tiling
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

log = logging.getLogger(__name__)

SAVE_DELAY = 0.02
EXIT_DELAY = 2.0
"""At a shutdown a program may exit just before we hear of it, and should still come back."""


class SavedPane(msgspec.Struct):
    id: int
    profile: str
    name: str
    conversation: str | None = None
    tab: str | None = None
    cwd: str | None = None
    account: Account = {}


class SavedTab(msgspec.Struct):
    name: str
    folder: str
    tiling: Tiling
    current: bool = False


class SavedWorkspace(Record, kw_only=True):
    """A folder inside the vault is stored from the vault's root, so that it moves with the vault."""

    format: int = 2
    panes: list[SavedPane] = msgspec.field(default_factory=list)
    tabs: list[SavedTab] = msgspec.field(default_factory=list)
    recent_folders: list[str] = msgspec.field(default_factory=list)
    tiling: Tiling | msgspec.UnsetType = msgspec.UNSET
    """Format 1 has this in place of tabs."""


class LayoutStore:
    def __init__(
        self,
        config: Config,
        profiles: Profiles,
        panes: Panes,
        tiles: Tiles,
        outer: OuterTerminal,
        notifier: Notifier,
    ) -> None:
        self._config, self._profiles, self._outer, self._notifier = config, profiles, outer, notifier
        self._panes, self._tiles, self._tabs = panes, tiles, tiles.tabs
        self._following = False
        self._frozen = False
        self._held_back: list[SavedPane] = []
        """Panes that could not come back this time. They stay saved."""
        self._stored: SavedWorkspace | None = None
        self._timer = Timer()
        self._writing = asyncio.Lock()

    @property
    def _file(self) -> Path:
        return paths.state_dir(self._config.vault) / "workspace.json"

    @property
    def is_stored(self) -> bool:
        return self._file.exists()

    async def restore(self, *, fresh: bool) -> None:
        """Bring the panes back, and from then on save every change."""
        try:
            if not fresh:
                await self._reopen(load_record(self._file, SavedWorkspace))
        except ZenithError as error:
            self._notifier.notify(f"The last panes were not restored: {error}", "warning")
            return  # and the file is left as it is
        self._following = True
        self._panes.changed.connect(self._save_soon)
        self._panes.auto_closing.connect(lambda: self._save_in(EXIT_DELAY))
        self._save_soon()

    def freeze(self) -> None:
        self._frozen = True

    async def close(self) -> None:
        if self._following and not self._frozen:
            await asyncio.gather(*(pane.refresh_conversation() for pane in self._panes.values()))
            await self._save()
        self.freeze()

    async def _reopen(self, saved: SavedWorkspace) -> None:
        tabs, first = self._tabs, self._tabs.current
        saved_tabs = saved.tabs
        if saved.tiling and saved.panes:
            saved_tabs = [SavedTab(first.name, ".", saved.tiling, current=True)]
        restored: list[Tab] = []
        for each in saved_tabs:
            tab = tabs.restore(each.name, self._config.vault / each.folder, len(restored))
            restored.append(tab)
            if each.current:
                tabs.select(tab)
            if NOTE in each.tiling.order and tabs.holding(NOTE):
                self._tiles.add(NOTE, focus=False, tab=tab)
        if restored and first not in restored and first.folder == tabs.vault and not first.pane_ids:
            tabs.remove(first)
        for pane in saved.panes:
            await self._reopen_pane(pane)
        for tab, each in zip(restored, saved_tabs, strict=True):
            if tab.pane_ids:
                self._tiles.adopt(tab, each.tiling)
        tabs.restore_recent([self._config.vault / folder for folder in saved.recent_folders])

    async def _reopen_pane(self, pane: SavedPane) -> None:
        profile = self._profiles.all.get(pane.profile)
        if profile and not profile.restore:
            return
        try:
            await self._panes.open(
                pane.profile,
                with_account(self._outer.env, pane.account),
                pane.conversation,
                name=pane.name,
                pane_id=pane.id,
                focus=False,
                cwd=None if pane.cwd is None else Path(pane.cwd),
                tab=pane.tab,
            )
        except ZenithError as error:
            self._notifier.notify(f"{pane.name} was not restored: {error}", "warning")
            if profile and pane.conversation:
                self._held_back.append(pane)

    def _save_soon(self) -> None:
        if not self._timer.pending:
            self._save_in(SAVE_DELAY)

    def _save_in(self, delay: float) -> None:
        self._timer.start(delay, lambda: in_background(self._save()))

    async def _save(self) -> None:
        async with self._writing:
            if not self._frozen and (record := self._snapshot()) != self._stored:
                try:
                    await asyncio.to_thread(save_record, self._file, record)
                    self._stored = record
                except OSError as error:
                    log.warning("The workspace was not saved: %s", error)

    def _snapshot(self) -> SavedWorkspace:
        panes = [self._saved(pane) for pane in self._panes.values() if pane.profile.restore and pane.pid]
        tabs = [
            SavedTab(tab.name, self._stored_path(tab.folder), deepcopy(tab.tiling), tab is self._tabs.current)
            for tab in self._tabs
        ]
        recent = [self._stored_path(folder) for folder in self._tabs.recent_folders]
        return SavedWorkspace(panes=[*panes, *self._held_back], tabs=tabs, recent_folders=recent)

    def _saved(self, pane: Pane) -> SavedPane:
        return SavedPane(
            pane.id,
            pane.profile.name,
            pane.name,
            pane.conversation,
            self._panes.tab_of(pane).name,
            self._stored_path(pane.cwd) if pane.cwd else None,
            account_of(pane.profile, pane.env),
        )

    def _stored_path(self, folder: Path) -> str:
        vault = self._config.vault
        return str(folder.relative_to(vault) if folder.is_relative_to(vault) else folder)
