"""The chat sidebar: the conversation, what will go with the next message, and where that is typed."""

import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.widgets import OptionList, Static

from zenith_tui.config.store import Config
from zenith_tui.errors import ZenithError, printable
from zenith_tui.signals import Signal
from zenith_tui.ui.chat.actions import ChatActions
from zenith_tui.ui.chat.composer import Completions, Composer
from zenith_tui.ui.chat.options_dialog import toggle
from zenith_tui.ui.chat.transcript_view import TranscriptView
from zenith_tui.ui.markdown.spans import Clickable
from zenith_tui.ui.tasks import attempt, follow, start_work
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.kinds import note_name
from zenith_tui.wording import counted
from zenith_tui.workspace.chat.attachments import Surroundings
from zenith_tui.workspace.notes.open_note import OpenNote

# Words arrive far faster than anyone reads them, and each frame takes time from the panes.
FRAME_SECONDS = 0.08
FRAME_SECONDS_WHILE_TYPING = 0.5


class Chip(Static):
    """A word to click, which takes no focus from the message."""

    ALLOW_SELECT = False
    DEFAULT_CSS = """
    Chip { width: auto; height: 1; margin-left: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    Chip:hover { text-style: underline; }
    """

    def __init__(self, text: str, run: Callable[[], object], name: str | None = None) -> None:
        super().__init__(Content(text), id=name)
        self._run = run

    def show(self, text: str) -> None:
        self.display = bool(text)
        if self.content != (content := Content(printable(text))):
            self.update(content)

    def on_click(self) -> None:
        attempt(self.app, self._run)


class ContextSwitches(HorizontalGroup):
    """What will go with the next message. A click turns a part on or off."""

    def __init__(
        self,
        config: Config,
        open_note: OpenNote,
        changes: VaultWatcher,
        look_around: Callable[[str], Awaitable[Surroundings]],
    ) -> None:
        self._switches = {
            setting: Chip("", partial(toggle, config, setting), setting)
            for setting in ("chat_current_note", "chat_links", "chat_backlinks")
        }
        super().__init__(*self._switches.values(), id="context")
        self._config, self._open_note = config, open_note
        self._changes, self._look_around = changes, look_around

    def on_mount(self) -> None:
        for signal in (self._config.changed, self._open_note.changed):
            follow(self, signal, self.look_again)
        follow(self, self._changes.files_changed, lambda _: self.look_again())
        self.look_again()

    def look_again(self) -> None:
        start_work(self, self._show_context, replaces=True)

    async def _show_context(self) -> None:
        open_note = self._open_note
        try:
            if buffer := open_note.buffer:
                path = None if await open_note.is_private(buffer) else buffer.path
            else:
                path = await open_note.current_for_agents()
            around = await self._look_around(path) if path else None
        except ZenithError:
            around = None  # sending a message will say what is wrong
        labels = {
            "chat_current_note": around and note_name(around.path),
            "chat_links": around and around.links and counted(len(around.links), "link"),
            "chat_backlinks": around and around.backlinks and counted(len(around.backlinks), "backlink"),
        }
        for setting, label in labels.items():
            mark = "✓" if getattr(self._config.settings, setting) else "✗"
            self._switches[setting].show(f"{mark} {label}" if label else "")
        if not around:
            absent = "Private note: not sent" if open_note.current else "No note is open"
            self._switches["chat_current_note"].show(absent)


class ChatSidebar(Vertical):
    BINDINGS: ClassVar = [
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
        Binding("ctrl+o", "toggle_cards"),
        Binding("escape", "escape"),
    ]
    DEFAULT_CSS = """
    ChatSidebar {
        width: 38%; min-width: 36; max-width: 80; padding: 0 1;
        border: round $border-blurred; border-title-color: ansi_default;
        &:focus-within { border: round $border; border-title-style: bold reverse; }
        #buttons { color: ansi_blue; border-bottom: solid $border-blurred; }
        #buttons Chip { margin: 0 2 0 0; }
        #stop { color: ansi_red; }
        #context { border-top: solid $border-blurred; color: $text-muted; }
        #chat_current_note { width: 1fr; margin: 0; }
        #review { margin: 0; color: ansi_yellow; text-style: bold; }
        #undo { margin: 0; color: ansi_blue; }
        #send { color: ansi_blue; }
        Composer, Composer:focus, Completions { background: ansi_default; border: none; padding: 0; }
    }
    """

    def __init__(
        self,
        actions: ChatActions,
        index: Index,
        context: ContextSwitches,
        follow_link: Callable[[Clickable], object],
        redraw_on: Sequence[Signal[()]],
    ) -> None:
        super().__init__()
        self._actions, self._context_switches, self._redraw_on = actions, context, redraw_on
        self._chat, self._runner = chat, runner = actions.chat, actions.runner
        self._view = TranscriptView(chat.transcript, lambda link: runner.start(partial(follow_link, link)))
        self._menu = Completions(compact=True)
        self._composer = Composer(chat, index, self._menu, self._send)
        self._draft = self._composer.text
        self._frame_is_due = False
        self._drawn_at = 0.0
        self._send_button = Chip("Send", self._send, "send")
        self._stop_button = Chip("Stop", self._chat.stop, "stop")
        self._review_button = Chip("", partial(runner.run, "review"), "review")
        self._undo_button = Chip("", partial(runner.run, "chat_undo"), "undo")

    def compose(self) -> ComposeResult:
        with HorizontalGroup(id="buttons"):
            for text, action in ("New", "chat_new"), ("To pane", "chat_to_pane"), ("Options", "chat_options"):
                yield Chip(text, partial(self._runner.run, action))
            yield Chip("Close", partial(self._actions.sidebars.hide, "right"))
        yield self._view
        yield self._review_button
        yield self._undo_button
        yield self._menu
        yield self._context_switches
        yield HorizontalGroup(self._composer, self._send_button, self._stop_button)

    def on_mount(self) -> None:
        follow(self, self._chat.changed, self._chat_changed)
        for signal in self._redraw_on:
            follow(self, signal, self._draw)
        self._draw()

    def on_descendant_focus(self) -> None:
        self._context_switches.look_again()  # Obsidian may have opened another note meanwhile

    def on_click(self, event: events.Click) -> None:
        if event.widget is self or event.widget is self._view:
            self._composer.focus()

    def on_text_area_changed(self) -> None:
        self._draft = self._composer.text
        self._chat.set_draft(self._draft)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._composer.complete(event.option_index)

    def action_page(self, direction: int) -> None:
        self._view.move(direction * max(self._view.size.height - 2, 1))

    def action_toggle_cards(self) -> None:
        self._view.toggle_cards()

    def action_escape(self) -> None:
        if self._chat.running:
            self._runner.run("chat_stop")
        else:
            self._actions.focus_tiles()

    def _send(self) -> None:
        if not self._composer.text.strip():
            return
        try:
            self._chat.send(self._composer.text)
        except ZenithError as error:
            self.notify(str(error), severity="error")
        else:
            self._draft = ""
            self._composer.show("")

    def _chat_changed(self) -> None:
        # A message that failed comes back as the draft.
        if self._draft != (draft := self._chat.draft) and draft:
            self._draft = draft
            self._composer.show(draft)
        if not self._frame_is_due:
            self._frame_is_due = True
            now = time.monotonic()
            types_elsewhere = (
                not self.has_focus_within and now - self._runner.last_typed < FRAME_SECONDS_WHILE_TYPING
            )
            pause = FRAME_SECONDS_WHILE_TYPING if types_elsewhere else FRAME_SECONDS
            self.set_timer(max(self._drawn_at + pause - now, 0.001), self._draw)

    def _draw(self) -> None:
        self._frame_is_due, self._drawn_at = False, time.monotonic()
        profile = self._actions.profiles.all.get(self._chat.profile_name)
        title = f"Chat · {printable(profile.title if profile else self._chat.profile_name)}"
        if profile and profile.chat_model:
            title += f" · {printable(profile.chat_model)}"
        if self.border_title != title:
            self.border_title = Content(title)
        self._stop_button.display = bool(self._chat.running)
        self._send_button.display = not self._chat.running
        waiting = f"! Waits for review: {self._runner.keymap.describe('review')}"
        self._review_button.show(waiting if self._chat.replies.waits_for_review else "")
        can_undo = self._chat.undoable and not self._chat.running
        self._undo_button.show("↶ Undo its last changes" if can_undo else "")
        self._view.redraw()
