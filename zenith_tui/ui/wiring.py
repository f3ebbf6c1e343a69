"""Every feature's actions, each given the few parts of the workspace and the screen that it uses.

All that is imported here is paid for before the first pane, so screens are imported when they open.
"""

import asyncio
import gc
from collections.abc import Iterable
from functools import partial

from textual.widget import Widget

from zenith_tui.agents.profile import Profile
from zenith_tui.config.settings import Settings
from zenith_tui.ui.chat.actions import ChatActions
from zenith_tui.ui.clients_panel import ClientActions
from zenith_tui.ui.conversations.actions import ConversationActions
from zenith_tui.ui.doctor_report import DoctorActions
from zenith_tui.ui.feature import Feature
from zenith_tui.ui.history.actions import HistoryActions
from zenith_tui.ui.keys.keymap import Keymap
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.notes.actions import NoteActions, load_ahead
from zenith_tui.ui.notes.daily_actions import DailyActions
from zenith_tui.ui.notes.meaning_actions import MeaningActions
from zenith_tui.ui.notes.navigation import NoteNavigation
from zenith_tui.ui.notes.refactor_actions import RefactorActions
from zenith_tui.ui.painter import Painter
from zenith_tui.ui.panes.actions import ScrollbackActions
from zenith_tui.ui.panes.clicked_text import ClickedText, open_reference
from zenith_tui.ui.panes.pane_view import PaneView
from zenith_tui.ui.privacy_screen import PrivacyActions
from zenith_tui.ui.repositories.actions import RepositoryActions
from zenith_tui.ui.review.actions import ReviewActions
from zenith_tui.ui.session_actions import SessionActions
from zenith_tui.ui.settings.actions import SettingsActions
from zenith_tui.ui.sidebars import Sidebars
from zenith_tui.ui.status_line import StatusLine
from zenith_tui.ui.tasks import attempt, follow, start_work
from zenith_tui.ui.textual_internals import EmbeddedApp
from zenith_tui.ui.tiles.actions import TileActions, profile_actions
from zenith_tui.ui.tiles.layout_actions import LayoutActions
from zenith_tui.ui.tiles.profile_picker import ProfileChoices, ProfilePicker
from zenith_tui.ui.tiles.tab_actions import TabActions
from zenith_tui.ui.tiles.tile_area import TileArea
from zenith_tui.ui.tiles.tile_frame import TileFrame, TileLabels
from zenith_tui.workspace.layout.tiling import TileId
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.workspace import Workspace

LOAD_DELAY = 0.3
"""Seconds in which the MCP server, which the first agent waits for, has the interpreter to itself."""

FEATURES: list[type[Feature]] = [
    ChatActions,
    ClientActions,
    DoctorActions,
    SessionActions,
    HistoryActions,
    NoteNavigation,
    NoteActions,
    RefactorActions,
    DailyActions,
    MeaningActions,
    ScrollbackActions,
    PrivacyActions,
    ReviewActions,
    SettingsActions,
    TileActions,
    RepositoryActions,
    LayoutActions,
    TabActions,
    ConversationActions,
]
"""Within a group of the help screen, their actions stand in this order."""


def keymap_for(chosen: Settings, profiles: Iterable[Profile]) -> Keymap:
    built_in = [action for feature in FEATURES for action in feature.actions()]
    return Keymap(chosen, [*built_in, *profile_actions(profiles)])


class Features:
    def __init__(
        self,
        app: EmbeddedApp,
        workspace: Workspace,
        runner: ActionRunner,
        area: TileArea,
        status: StatusLine,
        painter: Painter,
    ) -> None:
        self._workspace = w = workspace
        self._app, self._runner, self._status, self._painter = app, runner, status, painter
        self._labels = TileLabels(w.config, w.panes, w.open_note, w.clients, runner)
        self._sidebars = sidebars = Sidebars(area, area.take_keyboard)
        self._profile_choices = choices = ProfileChoices(w.profiles, w.settings_files, w.outer, runner)
        toggle_tree = partial(sidebars.toggle, "left", self._file_tree)
        toggle_agents = partial(sidebars.toggle, "left", self._agent_sidebar)

        ui = app, runner, status, area.focus_tile, area.take_keyboard
        navigation = NoteNavigation(*ui, w.root, w.vault, w.index, w.open_note, w.outer)
        self._notes = NoteActions(*ui, w.open_note, navigation, w.selection_feed, w.panes, toggle_tree)
        repositories = RepositoryActions(*ui, w.panes, w.tabs, w.worktrees, choices.labelled)
        handover, new_worktree = w.conversations.handover, repositories.new_worktree
        self._tiles = TileActions(
            *ui, w.config, w.tiles, w.panes, w.open_note, choices, toggle_agents, new_worktree, handover
        )
        self._chat = chat = ChatActions(
            *ui, sidebars, w.chat, w.config, w.profiles, w.tiles, w.open_note, self._chat_sidebar
        )
        self._all = [  # their items stand in the status line in this order
            chat,
            ClientActions(*ui, w.clients, w.endpoints, w.config),
            MeaningActions(*ui, w.config, w.index, w.notifier),
            DoctorActions(*ui, w.outer, w.examine),
            SessionActions(*ui, app.terminals, w.save_all, w.stopping, w.startup, w.panes, w.demo),
            HistoryActions(*ui, w.vault, w.panes, w.open_note),
            RefactorActions(*ui, w.vault, w.open_note),
            ScrollbackActions(*ui, w.root, area.focused_view),
            PrivacyActions(*ui, w.config, w.privacy, w.protection, w.restarts, w.panes, w.open_note),
            ReviewActions(*ui, w.reviews, w.panes, w.config),
            SettingsActions(*ui, w.config, w.profiles, w.settings_files),
            LayoutActions(*ui, w.tiles),
            TabActions(*ui, w.tabs, w.tiles, w.panes),
            repositories,
            ConversationActions(*ui, w.conversations, w.panes, w.chat, w.open_note, choices, chat.show_chat),
            navigation,
            self._notes,
            DailyActions(*ui, w.vault, w.open_note, navigation),
            self._tiles,
        ]

    def start(self) -> None:
        """Once the status line is mounted."""
        for feature in self._all:
            self._runner.bind(feature.actions(), feature)
            feature.watch()
        for signal in (self._workspace.config.changed, self._workspace.profiles.changed):
            follow(self._status, signal, lambda: self._rebind(self._runner.keymap.problems))
        follow(self._status, self._workspace.tiles.changed, self._sidebars.fit)
        self._rebind(reported=[])
        start_work(self._status, self._load_ahead)

    def profile_picker(self) -> Widget:
        return ProfilePicker(self._profile_choices, self._workspace.tabs)

    def tile_frame(self, tile: TileId) -> TileFrame:
        w, runner = self._workspace, self._runner
        content: Widget
        if isinstance(tile, int):
            open_text = partial(self._open_text, w.panes[tile])
            content = PaneView(
                w.panes[tile], self._painter, runner, lambda: w.tiles.focused == tile, open_text
            )
        else:
            from zenith_tui.ui.notes.note_tile import NoteTile

            content = NoteTile(self._notes, w.config, w.changes)
        return TileFrame(tile, content, w.tiles, self._labels, runner, self._tiles.focus_tiles)

    def _open_text(self, pane: Pane, text: ClickedText, deliberate: bool) -> None:
        w = self._workspace
        attempt(self._app, partial(open_reference, w.open_note, w.outer, pane, text, deliberate))

    def _file_tree(self) -> Widget:
        from zenith_tui.ui.notes.file_tree import FileTree

        return FileTree(self._notes, self._workspace.changes)

    def _agent_sidebar(self) -> Widget:
        from zenith_tui.ui.tiles.agent_sidebar import AgentSidebar

        w, close = self._workspace, partial(self._runner.start, partial(self._sidebars.hide, "left"))

        def go_to(pane_id: int) -> None:
            self._tiles.focus_tile(pane_id)
            if self._sidebars.is_cramped:
                close()

        return AgentSidebar(w.tabs, w.panes, w.clients.changed, go_to, close)

    def _chat_sidebar(self) -> Widget:
        from zenith_tui.ui.chat.chat_sidebar import ChatSidebar, ContextSwitches

        w = self._workspace
        context = ContextSwitches(w.config, w.open_note, w.changes, w.chat.replies.attacher.surroundings)
        follow_link = self._notes.navigation.follow_link
        redraw_on = w.config.changed, w.profiles.changed, w.reviews.changed
        return ChatSidebar(self._chat, w.index, context, follow_link, redraw_on)

    def _rebind(self, reported: list[str]) -> None:
        profiles = self._workspace.profiles.all.values()
        self._runner.bind(profile_actions(profiles), self._tiles)
        self._runner.set_keymap(keymap := keymap_for(self._workspace.config.settings, profiles))
        for problem in keymap.problems:
            if problem not in reported:
                self._workspace.notifier.notify(problem, "warning")

    async def _load_ahead(self) -> None:
        """Only once someone looks at the panes."""
        w = self._workspace
        await w.changed.until(lambda: w.outer.attached and w.startup.has_begun)
        await asyncio.sleep(LOAD_DELAY)
        await asyncio.to_thread(load_ahead)
        gc.freeze()  # modules never go, so the collector may skip them
