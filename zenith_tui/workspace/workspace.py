"""One vault's panes, notes and services. Keys, palette, command line and MCP all act through this."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack

from zenith_tui.agents.profiles import Profiles
from zenith_tui.config.store import Config
from zenith_tui.signals import Signal
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.index.index import Index
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.doctor.findings import Finding
from zenith_tui.workspace.endpoints import Endpoints
from zenith_tui.workspace.launcher import Launcher
from zenith_tui.workspace.layout.tabs import Tabs
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.layout_store import LayoutStore
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.panes.attention import Attention
from zenith_tui.workspace.panes.pane_list import Panes
from zenith_tui.workspace.panes.pane_starter import PaneStarter
from zenith_tui.workspace.protection.privacy_monitor import PrivacyMonitor
from zenith_tui.workspace.protection.protection import Protection
from zenith_tui.workspace.protection.restarts import Restarts
from zenith_tui.workspace.reviews import Reviews
from zenith_tui.workspace.settings_files import SettingsFiles
from zenith_tui.workspace.startup import Startup
from zenith_tui.workspace.watcher_reports import announce_presence, watcher_finding


class Workspace:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.root = config.vault
        self.stopping = asyncio.Event()
        self.changed: Signal[()] = Signal()
        """Something that is on screen may have changed."""

        self.outer = outer = OuterTerminal()
        self.notifier = notifier = Notifier(outer)
        self.endpoints = Endpoints()
        self.profiles = profiles = Profiles()
        self.settings_files = SettingsFiles(config, profiles, notifier)

        self.changes = VaultWatcher(self.root)
        announce_presence(self.changes, notifier)
        self.index = Index(config, self.changes)
        self.reviews = Reviews(config, self.index, notifier)

        self.privacy = PrivacyMonitor(config, self.changes, notifier)
        self.protection = Protection(
            config, profiles, self.changes, notifier, outer, lambda: self.restarts.review()
        )
        self._launcher = launcher = Launcher(
            config,
            self.endpoints,
            outer,
            notifier,
            self.protection,
            lambda *args: self.conversations.lender.lend_to(*args),
        )

        self.tabs = Tabs(self.root, config.settings.layout)
        self.tiles = tiles = Tiles(self.tabs)
        starter = PaneStarter(launcher.start_pane, launcher.check_pane)
        self.panes = panes = Panes(config, profiles, tiles, outer, notifier, starter, self.stopping)
        self.attention = Attention(config, panes, outer, notifier)
        self.layout_store = LayoutStore(config, profiles, panes, tiles, outer, notifier)
        self.startup = Startup(config, profiles, panes, tiles, self.layout_store, notifier, self.stopping)
        self.clients = Clients(config, panes, notifier)

        self.restarts: Restarts = Restarts(self.protection, panes, notifier, outer)

        for signal in (config.changed, outer.changed, outer.measured, panes.changed, self.startup.begun):
            signal.connect(self.changed.emit)
        self.startup.begun.connect(self.protection.guard.begin)  # for the status line, and a quick launch
        for signal in (self.reviews.changed, notifier.posted):
            signal.connect(lambda: panes.follow_waits(self.reviews.waits_for, notifier.waits_for))
        self.is_complete = False

    def complete(self) -> None:
        """Build the parts that the first frame does not need, whose imports would delay it. Only once."""
        from zenith_tui.vault.gate import Vault
        from zenith_tui.workspace.chat.attachments import Attacher
        from zenith_tui.workspace.chat.chat import Chat
        from zenith_tui.workspace.chat.inline_runner import InlineRunner
        from zenith_tui.workspace.chat.replies import Replies
        from zenith_tui.workspace.conversations.conversation_service import Conversations
        from zenith_tui.workspace.demo import Demo
        from zenith_tui.workspace.notes.open_note import OpenNote
        from zenith_tui.workspace.notes.selection_feed import SelectionFeed
        from zenith_tui.workspace.repositories.worktree_panes import WorktreePanes

        if self.is_complete:
            return
        config, profiles, outer, notifier = self.config, self.profiles, self.outer, self.notifier
        tiles, panes, launcher = self.tiles, self.panes, self._launcher
        self.worktrees = WorktreePanes(config, panes, self.protection, notifier)
        self.vault = Vault(config, self.index, self.reviews.decide, self.protection.shield)

        self.open_note = OpenNote(config, self.vault, self.index, tiles, notifier)
        self.selection_feed = SelectionFeed(config, self.open_note, self.clients)
        self.demo = Demo(config, self.vault, self.open_note, self.protection.questions, notifier)

        attacher = Attacher(config, self.vault.public, self.index, self.open_note)
        replies = Replies(
            config,
            launcher,
            attacher,
            self.clients,
            self.vault.history,
            self.reviews,
            lambda *args: self.conversations.chat_turns.private_among(*args),
        )
        inline = InlineRunner(config, launcher, self.open_note, self.reviews)
        self.chat = Chat(
            config, profiles, notifier, panes, replies, inline, self.vault.history, self.settings_files.reload
        )
        self.conversations: Conversations = Conversations(
            config, profiles, panes, self.tabs, tiles, self.chat, self.vault, self.protection, outer, notifier
        )
        panes.turn_started.connect(lambda pane: self.vault.begin_turn(pane.actor))
        panes.turn_ended.connect(lambda pane: self.vault.end_turn(pane.actor))
        self.is_complete = True

    async def start(self) -> None:
        self.complete()
        self.settings_files.follow()
        self.changes.start()
        self.privacy.start()
        self.index.start()
        await self.vault.start(self.changes)
        self.conversations.start()
        await self.open_note.start(self.changes)

    async def begin(
        self, profiles: Sequence[str], fresh: bool, env: Mapping[str, str], cwd: str | None = None
    ) -> None:
        """Open the panes for a start or an attach, which was run in the environment `env`."""
        self.outer.set_env(env)
        if fresh and not self.startup.has_begun:
            self.open_note.put_away()
        await self.startup.begin(profiles, fresh, cwd, open_default=not self.demo.has_begun)

    async def examine(self, env: Mapping[str, str]) -> list[Finding]:
        from zenith_tui.workspace.doctor.examination import examine_running  # slow to import

        self.settings_files.reload()
        findings = await examine_running(self.config, self.profiles, self.index, self.endpoints, env)
        return [*findings, watcher_finding(self.changes)]

    async def save_all(self) -> list[str]:
        """Store now what is held only in memory. Gives a sentence for each thing that is still on no disk."""
        return [*await self.open_note.save_all(), *await self.chat.save_all()]

    async def close(self) -> None:
        """Each step runs even if an earlier one fails."""
        self.stopping.set()
        if not self.is_complete:  # only the watcher can have started
            await self.changes.close()
            return
        self.outer.set_attached(False)
        self.settings_files.close()
        self.selection_feed.stop()
        steps = [self.layout_store.close, self.panes.close_all, self.chat.close, self.open_note.close]
        steps += [
            self.conversations.close,
            self.restarts.close,
            self.protection.guard.close,
            self.privacy.close,
        ]
        steps += [self.changes.close, self.vault.close, self.index.close]
        async with AsyncExitStack() as stack:
            for step in reversed(steps):
                stack.push_async_callback(step)
