"""The open panes, by id in order of creation: finding, opening, restarting and closing them."""

import asyncio
import hmac
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from zenith_tui.agents.profile import Profile
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal, Throttle, in_background
from zenith_tui.vault.actor import Actor
from zenith_tui.workspace.layout.folders import existing_folder
from zenith_tui.workspace.layout.tabs import Tab, cleaned_name
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.panes.jobs import JobControl
from zenith_tui.workspace.panes.output_scheduler import OutputScheduler
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_starter import PaneStarter, failed_to_resume
from zenith_tui.workspace.panes.status import QUESTION_MESSAGE, REVIEW_MESSAGE

CHANGE_INTERVAL = 0.05
"""A program can change its state far faster than that is worth drawing."""
URGENCY = ("blocked", "error", "done", "working", "idle", "exited")


class Panes(Mapping[int, Pane]):
    def __init__(
        self,
        config: Config,
        profiles: Profiles,
        tiles: Tiles,
        outer: OuterTerminal,
        notifier: Notifier,
        starter: PaneStarter,
        stopping: asyncio.Event,
    ) -> None:
        self._last_id = 0
        self.changed: Signal[()] = Signal()
        """Any pane opened, closed, moved or changed. It may come a little late, and once for many."""
        self.pane_changed: Signal[Pane] = Signal()
        self.closed: Signal[Pane] = Signal()
        self.auto_closing: Signal[()] = Signal()
        """A pane is about to close, because its program ended."""
        self.turn_started: Signal[Pane] = Signal()
        self.turn_ended: Signal[Pane] = Signal()
        self.copied: Signal[str] = Signal()
        self._config, self._profiles, self._tiles = config, profiles, tiles
        self._tabs, self._outer, self._notifier = tiles.tabs, outer, notifier
        self._starter, self._stopping = starter, stopping
        self._open: dict[int, Pane] = {}
        self._scheduler = OutputScheduler()
        self._changes = Throttle(CHANGE_INTERVAL, self.changed.emit)
        tiles.changed.connect(self.changed.emit)
        tiles.pane_sized.connect(lambda pane_id, cols, rows: self._open[pane_id].resize(cols, rows))
        outer.measured.connect(self._match_outer_terminal)

    def __getitem__(self, pane_id: int) -> Pane:
        return self._open[pane_id]

    def __iter__(self) -> Iterator[int]:
        return iter(self._open)

    def __len__(self) -> int:
        return len(self._open)

    @property
    def focused(self) -> Pane | None:
        tile = self._tiles.focused
        return self._open.get(tile) if isinstance(tile, int) else None

    def find(self, id_or_name: int | str) -> Pane:
        wanted, panes = str(id_or_name).casefold(), self._open.values()
        found = [p for p in panes if str(p.id) == wanted] or [p for p in panes if p.name.casefold() == wanted]
        if len(found) == 1:
            return found[0]
        listing = ", ".join(f"{pane.id} ({pane.name})" for pane in found or panes) or "none"
        how_many = "more than one" if found else "no"
        raise ZenithError(f"There is {how_many} pane {id_or_name}. Panes: {listing}.")

    def once_had(self, pane_id: int) -> bool:
        return 0 < pane_id <= self._last_id and pane_id not in self._open

    def by_token(self, token: str) -> Pane | None:
        given = token.encode(errors="replace")
        return next((p for p in self._open.values() if hmac.compare_digest(p.token.encode(), given)), None)

    def of_profile(self, name: str) -> list[Pane]:
        return [pane for pane in self._open.values() if pane.profile.name == name]

    def in_conversation(self, conversation: str | None) -> Pane | None:
        return next((p for p in self._open.values() if conversation and p.conversation == conversation), None)

    def tab_of(self, pane: Pane) -> Tab:
        return self._tabs.holding(pane.id) or self._tabs.current

    def in_tab(self, tab: Tab | None = None) -> list[Pane]:
        """By default the tab that shows. In the order of their tiles."""
        return [self._open[id_] for id_ in (tab or self._tabs.current).pane_ids if id_ in self._open]

    def most_urgent(self, tab: Tab) -> Pane | None:
        return min(self.in_tab(tab), key=lambda p: (not p.needs_user, URGENCY.index(p.state)), default=None)

    def waiting(self) -> list[Pane]:
        """Those that need the user, longest wait first."""
        return sorted((pane for pane in self._open.values() if pane.needs_user), key=lambda p: p.state_since)

    async def open(
        self,
        profile_name: str,
        env: Mapping[str, str] | None = None,
        conversation: str | None = None,
        *,
        name: str | None = None,
        pane_id: int | None = None,
        focus: bool = True,
        cwd: Path | None = None,
        tab: str | None = None,
        fork: bool = False,
    ) -> Pane:
        """In the tab of that name, which is made if need be, or else in the one that shows.

        Its folder is `cwd`, or else the one that its profile names, or else its tab's. One that comes back,
        by `conversation` or `pane_id`, never takes its tab's, since a CLI finds a conversation by folder.
        """
        profile, tabs = self._profiles.get(profile_name), self._tabs
        cwd = cwd and existing_folder(cwd, tabs.vault)
        existing = tabs.current if tab is None else tabs.named(tab)
        place = existing or tabs.add(tab, cwd)
        try:
            self._check_room(place)
            is_new = conversation is None and pane_id is None
            folder = cwd or (self._folder_in(place, profile) if is_new else None)
            pane = self._add(profile, env, name, pane_id, cwd=folder, fork_of=conversation if fork else None)
            if cwd:
                tabs.note_folder(cwd)
            self._tiles.add(pane.id, focus=focus, tab=place)
            await self._launch_or_close(pane, conversation)
        except BaseException:
            if not existing and not place.pane_ids and place in tabs and len(tabs) > 1:
                tabs.remove(place)
            raise
        return pane

    async def open_command(self, title: str, argv: Sequence[str]) -> Pane:
        """A pane of the user's own, such as their editor. It is not guarded, counted or restored."""
        pane = self._add(Profile.of_command(title, argv))
        self._tiles.add(pane.id, focus=True)
        await self._launch_or_close(pane, None)
        return pane

    async def open_or_focus(self, profile_name: str) -> None:
        """In the tab that shows. With several panes of the profile, each call moves on to the next."""
        name = self._profiles.get(profile_name).name
        if ours := [pane for pane in self.in_tab() if pane.profile.name == name]:
            following = ours.index(self.focused) + 1 if self.focused in ours else 0
            self._tiles.focus(ours[following % len(ours)].id)
        else:
            await self.open(profile_name)

    async def switch(self, pane: Pane, profile_name: str, conversation: str | None = None) -> Pane:
        """Another profile takes this pane's place, once it is known to start."""
        if not pane.profile.name:
            self._check_room(self.tab_of(pane))
        profile = self._profiles.get(profile_name)
        successor = self._add(profile, cwd=None if profile.cwd else pane.cwd)
        successor.resize(pane.terminal.cols, pane.terminal.rows)
        await self._launch_or_close(successor, conversation)
        self._tiles.replace(pane.id, successor.id)
        await self.close(pane)
        return successor

    async def restart(self, pane: Pane, *, resume: bool = True) -> None:
        if pane.id in self._open and not self._starter.is_starting(pane):
            pane.update_profile(self._profiles.all.get(pane.profile.name, pane.profile))
            await self._starter.start(pane, None, resume_own=resume)

    def rename(self, pane: Pane, name: str) -> None:
        pane.rename(cleaned_name(name) or pane.profile.title)

    def move(self, pane: Pane, tab: Tab, *, focus: bool = False) -> None:
        if pane.id in self._open and tab in self._tabs and tab is not self.tab_of(pane):
            if pane.profile.name:
                self._check_room(tab)
            self._tiles.add(pane.id, focus=focus, tab=tab)

    async def close(self, pane: Pane) -> None:
        if self._open.pop(pane.id, None) is None:
            return
        self._tiles.remove(pane.id)
        self.closed.emit(pane)
        await self._starter.cancel(pane)
        await pane.stop()
        pane.status.exited()

    async def close_all(self) -> None:
        await asyncio.gather(*map(self.close, list(self._open.values())))

    async def close_tab(self, tab: Tab) -> None:
        """The tab goes at once, so that nothing opens in it while its programs end."""
        if tab in self._tabs:
            panes = self.in_tab(tab)
            self._tabs.remove(tab)
            await asyncio.gather(*map(self.close, panes))

    def follow_waits(self, reviews: Callable[[Actor], bool], questions: Callable[[Actor], bool]) -> None:
        """Each says whether an agent waits for the user there."""
        for pane in self._open.values():
            if pane.running:
                asked = QUESTION_MESSAGE if questions(pane.actor) else ""
                pane.status.await_user(REVIEW_MESSAGE if reviews(pane.actor) else asked)

    def _check_room(self, tab: Tab) -> None:
        limit = self._config.settings.max_sessions
        if sum(bool(pane.profile.name) for pane in self.in_tab(tab)) >= limit:
            raise ZenithError(
                f"max_sessions is {limit}, and that many panes are open in this tab. "
                "Close one, use another tab, or raise max_sessions in the settings or with --max-sessions."
            )

    def _folder_in(self, tab: Tab, profile: Profile) -> Path | None:
        if profile.cwd or tab.folder == self._tabs.vault:
            return None
        return existing_folder(tab.folder, self._tabs.vault)

    def _add(
        self,
        profile: Profile,
        env: Mapping[str, str] | None = None,
        name: str | None = None,
        pane_id: int | None = None,
        *,
        cwd: Path | None = None,
        fork_of: str | None = None,
    ) -> Pane:
        if self._stopping.is_set():
            raise ZenithError("zenith-tui is stopping.")
        if pane_id is None or pane_id in self._open:
            pane_id = self._last_id + 1
        self._last_id = max(self._last_id, pane_id)
        env, settings = env or self._outer.env, self._config.settings
        pane = Pane(pane_id, profile, env, settings, self._scheduler, cwd=cwd, fork_of=fork_of)
        is_taken = any(other.name == profile.title for other in self._open.values())
        pane.rename(cleaned_name(name or "") or (f"{profile.title} {pane_id}" if is_taken else profile.title))
        pane.match(self._outer)
        JobControl(pane, self._profiles)  # the pane's signals keep it
        pane.changed.connect(lambda: self._changed(pane))
        pane.submitted.connect(lambda: self.turn_started.emit(pane))
        pane.rested.connect(lambda: self.turn_ended.emit(pane))
        pane.ended.connect(lambda: in_background(self._ended(pane)))
        pane.copied.connect(self.copied.emit)
        self._open[pane_id] = pane
        return pane

    async def _launch_or_close(self, pane: Pane, conversation: str | None) -> None:
        try:
            await self._starter.start(pane, conversation)
        except BaseException:
            await self.close(pane)
            self._last_id -= pane.id == self._last_id  # nobody has been told this id
            raise

    async def _ended(self, pane: Pane) -> None:
        await self._starter.wait(pane)
        if pane.state != "exited" or pane.id not in self._open or self._stopping.is_set():
            return
        if failed_to_resume(pane):
            self._notifier.notify(
                f"{pane.name} could not resume its conversation, so it starts fresh.", "warning"
            )
            await self.restart(pane, resume=False)
        elif pane.exit_status == 0 and self._config.settings.auto_close:
            self.auto_closing.emit()
            await self.close(pane)

    def _changed(self, pane: Pane) -> None:
        if pane.id in self._open:
            self.pane_changed.emit(pane)
        self._changes.request()

    def _match_outer_terminal(self) -> None:
        for pane in self._open.values():
            pane.match(self._outer)
