"""One terminal pane: a program, the emulator that it draws on, and what it is doing."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from zenith_tui.agents.conversations.tracker import ConversationTracker
from zenith_tui.agents.guard.protected import Protected
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.program import Program
from zenith_tui.agents.status_signs import StatusSigns
from zenith_tui.config.settings import Settings
from zenith_tui.process import activity
from zenith_tui.process.child import Child
from zenith_tui.process.spawn import spawn
from zenith_tui.signals import Signal
from zenith_tui.terminal import events
from zenith_tui.terminal.encoder import encode
from zenith_tui.terminal.inputs import Input, Key, Paste
from zenith_tui.terminal.terminal import Terminal
from zenith_tui.vault.actor import Actor
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.panes.output_scheduler import OutputScheduler, PaneOutput
from zenith_tui.workspace.panes.prompt_line import PromptLine
from zenith_tui.workspace.panes.prompt_queue import PromptQueue
from zenith_tui.workspace.panes.status import PaneStatus, State

RESET = b"\x18\x1bc"
MOST_UNREAD = 8 << 20
"""A program that leaves this much input unread gets no more answers to its queries."""
READ_STEP = 20
"""Lines of scrollback that take a few milliseconds at worst."""


class Pane:
    def __init__(
        self,
        pane_id: int,
        profile: Profile,
        env: Mapping[str, str],
        settings: Settings,
        scheduler: OutputScheduler,
        *,
        cwd: Path | None = None,
        fork_of: str | None = None,
    ) -> None:
        self.id = pane_id
        self.profile = profile
        self.env = dict(env)
        """The environment of the client that asked for it."""
        self.cwd = cwd
        """The folder that was chosen for it, if not its profile's own."""
        self.token = secrets.token_urlsafe(32)
        self.actor = Actor(profile.title, pane_id)
        self.terminal = Terminal(80, 24, settings.scrollback)
        self.status = PaneStatus(self._state_changed, is_agent=self.is_known_agent)
        self.prompt_line = PromptLine(has_menus=self.profile.is_agent)
        self.child: Child | None = None
        self.launch: Launch | None = None
        self.exit_status: int | None = None
        self.unseen = False
        """It finished or failed while the user looked elsewhere."""
        self.has_worked = False
        self.fork_of = fork_of
        """The conversation that it starts a copy of."""
        self.prompted_by = ""
        """The agent that sent its last prompt; empty if the user or a script did."""
        self.sending = asyncio.Lock()
        self.queued = PromptQueue()
        self.started_at = self.last_output = 0.0

        self.changed: Signal[()] = Signal()
        """Its state, name, conversation or protection."""
        self.profile_updated: Signal[Profile] = Signal()
        """With the profile that it had before."""
        self.drawn: Signal[()] = Signal()
        self.pressed: Signal[str] = Signal()
        """The user pressed the key of this name."""
        self.submitted: Signal[()] = Signal()
        self.rested: Signal[()] = Signal()
        """An agent's turn is over."""
        self.ended: Signal[()] = Signal()
        self.copied: Signal[str] = Signal()
        self._typed_ahead = b""
        self._in_turn = False
        self._seen_in: Path | None = None
        self._program: Program[Child] | None = None
        self.tracker: ConversationTracker | None = None
        self._signs: StatusSigns | None = None
        self._output = PaneOutput(scheduler, self.terminal.feed, self._output_fed)

    @property
    def name(self) -> str:
        return self.actor.name

    @property
    def label(self) -> str:
        """In messages."""
        return f"Pane {self.id} ({self.name})"

    @property
    def folder(self) -> Path | None:
        """Where its program was started."""
        return self.launch.cwd if self.launch else self.cwd

    @property
    def current_folder(self) -> Path | None:
        """`working_folder`, as it was when last asked for."""
        return self._seen_in or self.folder

    @property
    def pid(self) -> int | None:
        return self.child.pid if self.child else None

    @property
    def protection(self) -> Protected | None:
        return self._program.protected if self._program else None

    @property
    def running(self) -> bool:
        return self.child is not None and self.state != "exited"

    @property
    def state(self) -> State:
        return self.status.state

    @property
    def state_since(self) -> float:
        """On the monotonic clock."""
        return self.status.since

    @property
    def conversation(self) -> str | None:
        """What a restart would resume."""
        return self.tracker.id if self.tracker else None

    @property
    def title(self) -> str:
        """Of its conversation."""
        return self.tracker.title if self.tracker else ""

    @property
    def tokens(self) -> int | None:
        return (self.tracker.tokens or None) if self.tracker else None

    @property
    def is_known_agent(self) -> bool:
        """Its profile describes an agent CLI, which can be expected to report its state."""
        return self.profile.conversation is not None

    @property
    def by_hand(self) -> str:
        """The title of a known agent that the user has started in this shell."""
        return self.protection.by_hand if self.protection and self.running else ""

    @property
    def needs_user(self) -> bool:
        return self.state == "blocked" or self.unseen

    @property
    def has_draft(self) -> bool:
        return self.prompt_line.holds_text(self.terminal, is_agent=self.status.reports)

    def escapes_review(self, require_approval: bool) -> bool:
        """It was started before review was turned on, so its own edits and commands do not ask."""
        can_ask = self.running and self.profile.launch.review is not None
        return require_approval and can_ask and self.launch is not None and not self.launch.reviewed

    def runs_a_job(self) -> bool:
        """Whether its program, such as a shell, has started another that still runs."""
        import psutil

        with suppress(psutil.Error):
            return self.pid is not None and bool(psutil.Process(self.pid).children())
        return False

    async def working_folder(self) -> Path | None:
        """Where a shell is now, after any `cd`. An agent stays where it started."""
        if self.profile.is_agent or not (self.running and self.pid):
            return self.folder
        before = self.current_folder
        self._seen_in = await asyncio.to_thread(activity.working_folder, self.pid)
        if self.current_folder != before:
            self.changed.emit()
        return self.current_folder

    def rename(self, name: str) -> None:
        self.actor.rename(name)
        self.changed.emit()

    def update_profile(self, profile: Profile) -> None:
        """For its next program, since the profile's file may have been edited."""
        earlier, self.profile = self.profile, profile
        self.profile_updated.emit(earlier)

    def set_unseen(self, unseen: bool) -> None:
        self.unseen = unseen

    def credit_prompt(self, sender: str) -> None:
        if sender != self.prompted_by:
            self.prompted_by = sender
            self.changed.emit()

    async def spawn(self, launch: Launch, settings: Settings) -> Child:
        """The caller must hand the result to `run` before anything else happens."""
        size = self.terminal.cols, self.terminal.rows
        child = await spawn(
            launch.argv,
            env=launch.env,
            cwd=launch.cwd,
            cols=size[0],
            rows=size[1],
            backend=settings.pty_backend,
            on_output=self._output.receive,
            on_exit=self._exited,
        )
        if size != (self.terminal.cols, self.terminal.rows):
            child.resize(self.terminal.cols, self.terminal.rows)
        return child

    def run(self, program: Program[Child]) -> None:
        """Show a program, on a clean screen if one ran here before."""
        child, launch = program.process, program.protected.launch
        if self.child:
            self._output.catch_up()
            self.terminal.feed(RESET)
            self.prompt_line = PromptLine(has_menus=self.profile.is_agent)
        self._output.follow(child)
        self._seen_in = None
        self.child, self.launch, self._program = child, launch, program
        self.write(self._typed_ahead)
        self._typed_ahead = b""
        self.exit_status, self.unseen, self.has_worked = None, False, False
        self.started_at, self.last_output = time.monotonic(), 0.0
        self.status = PaneStatus(self._state_changed, is_agent=self.is_known_agent)
        self.tracker = ConversationTracker(self.profile, launch, child.pid)
        self.tracker.changed.connect(self.changed.emit)
        signs = self.profile.status
        self._signs = StatusSigns(signs, self.status.report, self.tracker.transcript) if signs else None
        self.changed.emit()
        self.drawn.emit()

    async def stop(self) -> None:
        """End the program and all that it started. The screen stays."""
        if self._program:
            await self._program.close()
            self._program = None

    async def refresh_conversation(self) -> None:
        if self.tracker and self.running:
            await self.tracker.refresh()

    async def last_answer(self) -> str | None:
        """The whole of the agent's last turn, from its transcript."""
        return await self.tracker.last_answer() if self.tracker else None

    async def read(self, scrollback: int = 0) -> list[str]:
        """`terminal.text`, without holding up the loop while long scrollback is worked out."""
        kept = self.terminal.screen.scrollback
        for count in range(0, min(scrollback, kept.limit), READ_STEP):
            if kept.reach(count) < count:
                break
            await asyncio.sleep(0)
        return self.terminal.text(scrollback)

    def enter(self, event: Input) -> None:
        """Input from the user."""
        if isinstance(event, Paste) or (isinstance(event, Key) and not event.released):
            self.write(encode(event, self.terminal))
            answering = self.state == "blocked"
            submits = not answering and self.prompt_line.follow(event, self.terminal)
            self._output.note_key()
            self.status.typed()
            if isinstance(event, Key):
                self.pressed.emit(event.name)
            if submits:
                self.credit_prompt("")
                self.submitted.emit()
        else:
            self.status.redrawing()
            self.write(encode(event, self.terminal))

    def paste(self, text: str) -> None:
        """Add text to the prompt, as the user's own, without submitting it."""
        self.enter(Paste(text))

    def write(self, data: bytes) -> None:
        if not self.child:
            self._typed_ahead += data
        elif data:
            self.child.write(data)

    def resize(self, cols: int, rows: int) -> None:
        if (cols, rows) != (self.terminal.cols, self.terminal.rows):
            self.terminal.resize(cols, rows)
            self.status.redrawing()
            if self.child:
                self.child.resize(cols, rows)
            self.write(self.terminal.take_replies())
            self.drawn.emit()

    def match(self, outer: OuterTerminal) -> None:
        """Take on the colours and emoji widths of the user's terminal."""
        self.terminal.set_colors(outer.colors)
        self.terminal.set_emoji_widths(outer.emoji_widths)
        self.write(self.terminal.take_replies())

    def _output_fed(self) -> None:
        if (replies := self.terminal.take_replies()) and self.child and self.child.unsent < MOST_UNREAD:
            self.child.write(replies)
        self.last_output = time.monotonic()
        self.drawn.emit()
        self.status.output()
        for title in self.terminal.take_titles():
            self._titled(title)
        if self._signs:
            self._signs.drew()
        for event in self.terminal.take_events():
            match event:
                case events.ProgramStatus(fields):
                    self.status.report(fields)
                case events.Bell():
                    self.status.alert()
                case events.Notification(title, body):
                    self.status.alert(": ".join(filter(None, (title, body))))
                case events.Clipboard(text):
                    self.copied.emit(text)

    def _titled(self, title: str) -> None:
        was_working, turns = self.state == "working", self.status.reported_turns
        if self._signs:
            self._signs.titled(title)
        if self.tracker:
            self.tracker.titled(title)
            if was_working and turns != self.status.reported_turns:  # until now it was only presumed to work
                self.tracker.state_changed(self.state)

    def _exited(self, status: int) -> None:
        self._output.catch_up()
        if self._signs:
            self._signs.close()
            self._signs = None
        self.exit_status = status
        self.terminal.end_synchronized()
        self.status.exited()
        self.drawn.emit()
        self.ended.emit()

    def _state_changed(self) -> None:
        was_in_turn = self._in_turn
        self._in_turn = self.status.reports and self.state in ("working", "blocked")
        self.has_worked |= self._in_turn and self.state == "working"
        if was_in_turn and not self._in_turn:
            self.rested.emit()
        if self.tracker:
            self.tracker.state_changed(self.state)
        self.changed.emit()
