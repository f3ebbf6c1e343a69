"""The vault's one conversation. It lives in the host, so an answer goes on while the sidebar is closed."""

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

from zenith_tui import paths
from zenith_tui.agents.headless.run_events import Event, Report
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal
from zenith_tui.storage import Record, load_record, save_record
from zenith_tui.vault.history.entries import HistoryEntry
from zenith_tui.vault.history.history import History
from zenith_tui.workspace.chat.autosaved_record import AutosavedRecord
from zenith_tui.workspace.chat.inline_commands import InlineCommand
from zenith_tui.workspace.chat.inline_runner import InlineRunner
from zenith_tui.workspace.chat.replies import Replies
from zenith_tui.workspace.chat.transcript import OLD_CHATS, OPEN_CHAT, Transcript, Turn
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

log = logging.getLogger(__name__)

MAX_MESSAGE = 200_000
MAX_RUNNING = 8


class UnsentText(Record):
    """Apart from the transcript, which is too large to be saved at each pause in typing."""

    text: str = ""


class Chat:
    def __init__(
        self,
        config: Config,
        profiles: Profiles,
        notifier: Notifier,
        panes: Panes,
        replies: Replies,
        inline: InlineRunner,
        history: History,
        reload_files: Callable[[], None],
    ) -> None:
        """`reload_files` takes in edits to settings and profiles, which may be the mend for a failed turn."""
        self._reload_files = reload_files
        self.changed: Signal[()] = Signal()
        self.ended: Signal[Turn] = Signal()
        self.running: dict[Turn, asyncio.Task[None]] = {}
        self.replies, self._history = replies, history
        replies.edited.connect(self.changed.emit)
        self._config, self._profiles, self._panes, self._inline = config, profiles, panes, inline
        self._transcript = AutosavedRecord(config.vault, OPEN_CHAT, Transcript, notifier)
        self._draft = AutosavedRecord(config.vault, "chat-draft.json", UnsentText, notifier)
        self._returned: list[Turn] = []
        """Unanswered messages that were put back at the start of the draft."""

    @functools.cached_property
    def transcript(self) -> Transcript:
        for turn in self._transcript.record.turns:
            if turn.state == "running":  # the host crashed
                turn.end("stopped")
        return self._transcript.record

    @property
    def conversation(self) -> str | None:
        return self.transcript.conversation

    @property
    def profile_name(self) -> str:
        settings = self._config.settings
        return settings.chat_profile or settings.default_profile

    @property
    def draft(self) -> str:
        return self._draft.record.text

    def set_draft(self, text: str) -> None:
        if text != self.draft:
            self._draft.record.text = text
            self._draft.save_soon()

    def send(self, text: str) -> Turn:
        """Answered in the background, after any earlier message."""
        if len(text) > MAX_MESSAGE:
            raise ZenithError(f"A message takes up to {MAX_MESSAGE:,} characters. Put the text in a note.")
        turn = Turn(prompt=text.strip())
        earlier = [task for other, task in self.running.items() if not other.command]
        self._begin(turn, lambda profile, report: self._reply(turn, profile, report, earlier))
        self.set_draft("")
        return turn

    def run_inline(self, command: InlineCommand, instruction: str = "") -> Turn:
        """Runs on the open note's selection in the background, beside whatever else does."""
        anchor = self._inline.anchor(command)
        turn = Turn(prompt=instruction.strip(), command=command.title, note=anchor.buffer.path)
        try:
            self._begin(
                turn, lambda profile, report: self._inline.run(turn, profile, command, anchor, report)
            )
        except ZenithError:
            anchor.release()
            raise
        self.running[turn].add_done_callback(lambda _: anchor.release())
        return turn

    def unfinished_instruction(self, command: InlineCommand) -> str:
        """What the user typed for this command, if nothing came of it."""
        last = next((turn for turn in reversed(self.transcript.turns) if turn.command == command.title), None)
        return last.prompt if last and last.state in ("failed", "stopped") else ""

    @property
    def undoable(self) -> Turn | None:
        """The latest turn whose changes have not been taken back here."""
        return next(
            (turn for turn in reversed(self.transcript.turns) if turn.entries and not turn.undone), None
        )

    async def last_changes(self) -> tuple[Turn, list[HistoryEntry]]:
        """The latest turn with changes that still stand, and those changes."""
        self._refuse_while_answering()
        while turn := self.undoable:
            entries = [await self._history.entry(number) for number in turn.entries]
            if standing := [entry for entry in entries if not entry.undone]:
                return turn, standing
            self._mark_undone(turn)
        raise ZenithError("This chat has no change left to undo.")

    async def undo(self, turn: Turn, entries: list[HistoryEntry]) -> None:
        self._refuse_while_answering()
        await self._history.undo([entry.id for entry in entries])
        self._mark_undone(turn)

    async def stop(self) -> None:
        tasks = list(self.running.values())
        for task in tasks:
            # A second cancellation would interrupt the ending of its processes.
            if not task.cancelling():
                task.cancel()
        if tasks:
            await asyncio.wait(tasks)

    async def new(self) -> None:
        await self._replace_with(Transcript())

    async def reopen(self, chat_id: str) -> None:
        """Go back to a chat that was put away."""
        if chat_id != self.transcript.id:
            file = self._old_chat(chat_id)
            await self._replace_with(await asyncio.to_thread(load_record, file, Transcript))
            if not await self._transcript.save():
                file.unlink(missing_ok=True)

    async def session_of(self, chat_id: str) -> str | None:
        """The id of the CLI's copy of this chat, or of one that was put away."""
        if chat_id == self.transcript.id:
            return self.conversation
        return (await asyncio.to_thread(load_record, self._old_chat(chat_id), Transcript)).conversation

    async def continue_in_pane(self) -> Pane:
        self._refuse_while_answering()
        if self.conversation is None:
            raise ZenithError("There is no conversation to continue yet. Send a message first.")
        return self._panes.in_conversation(self.conversation) or await self._panes.open(
            self.transcript.profile, conversation=self.conversation
        )

    async def save_all(self) -> list[str]:
        """Gives a sentence for each reason why some of the chat is still on no disk."""
        problems = [await self._transcript.save(), await self._draft.save()]
        return list(dict.fromkeys(filter(None, problems)))

    async def close(self) -> None:
        await self.stop()
        await self.save_all()

    def _refuse_while_answering(self) -> None:
        if any(not turn.command for turn in self.running):
            raise ZenithError("The chat is still answering. Wait for it, or stop it first.")

    def _mark_undone(self, turn: Turn) -> None:
        self.transcript.mark_undone(turn)
        self._transcript.save_soon()
        self.changed.emit()

    def _old_chat(self, chat_id: str) -> Path:
        return paths.state_dir(self._config.vault) / OLD_CHATS / f"{chat_id}.json"

    async def _replace_with(self, other: Transcript) -> None:
        """The open chat is put away first, and stays open if it cannot be."""
        transcript, stored = self.transcript, None
        while stored != transcript.turns:  # a message may be sent meanwhile
            await self.stop()
            stored = list(transcript.turns)
            if any(not turn.command for turn in stored):
                try:
                    await asyncio.to_thread(save_record, self._old_chat(transcript.id), transcript)
                except OSError as error:
                    raise ZenithError(
                        f"This chat could not be kept, so it stays: {error.strerror}."
                    ) from error
        self._returned.clear()
        transcript.replace_with(other)
        self._transcript.save_soon()
        self.changed.emit()

    async def _reply(
        self, turn: Turn, profile: Profile, report: Report, earlier: list[asyncio.Task[None]]
    ) -> None:
        """What goes with a message is gathered at once, which takes any time; its place in line is fixed."""
        attached = await self.replies.attacher.attach(self.replies.actor, turn.prompt)
        turn.send_with(attached.note, attached.labels)
        self.changed.emit()
        if earlier:
            await asyncio.wait(earlier)
        transcript = self.transcript
        if pane := self._panes.in_conversation(self.conversation):
            turn.notice(f"Pane {pane.id} has this conversation now. The chat goes on from its own copy.")
            transcript.forget_conversation()
        transcript.go_on_with(profile.name, profile.chat_model)
        await self.replies.answer(turn, profile, transcript, attached.sections, report)

    def _begin(self, turn: Turn, work: Callable[[Profile, Report], Awaitable[None]]) -> None:
        if len(self.running) >= MAX_RUNNING:
            raise ZenithError(f"{MAX_RUNNING} requests are running or waiting. Let them end, or stop them.")

        def report(event: Event) -> None:
            turn.take(event)
            self.changed.emit()

        async def run() -> None:
            self._reload_files()
            profile = self._profiles.get(self.profile_name)
            turn.begin(profile.title)
            await work(profile, report)

        self.transcript.add(turn)
        self.running[turn] = asyncio.create_task(run())
        self.running[turn].add_done_callback(functools.partial(self._end, turn))
        self._transcript.save_soon()
        self.changed.emit()

    def _end(self, turn: Turn, task: asyncio.Task[None]) -> None:
        del self.running[turn]
        if task.cancelled():
            turn.end("stopped")
        elif (error := task.exception()) is None:
            turn.end("done")
        elif isinstance(error, ZenithError):
            turn.end("failed", str(error))
        else:
            log.error("A chat turn failed", exc_info=error)
            turn.end("failed", f"zenith-tui failed: {error}. See {paths.log_file(self._config.vault)}.")
        if not turn.command and (turn.state == "failed" or (turn.state == "stopped" and not turn.answered)):
            self._return_to_draft(turn)
        self._transcript.save_soon()
        self.changed.emit()
        self.ended.emit(turn)

    def _return_to_draft(self, turn: Turn) -> None:
        """Before what was typed since. Several stand in the order in which they were sent."""
        returned = "\n\n".join(each.prompt for each in self._returned)
        if not f"{self.draft}\n\n".startswith(f"{returned}\n\n"):
            self._returned, returned = [], ""
        typed = self.draft[len(returned) + 2 :] if returned else self.draft
        self._returned = [each for each in self.transcript.turns if each is turn or each in self._returned]
        self.set_draft("\n\n".join(filter(None, [*(each.prompt for each in self._returned), typed])))
