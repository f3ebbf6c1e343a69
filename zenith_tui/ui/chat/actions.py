"""The keys and palette entries for the chat and the inline commands."""

import asyncio
import importlib
import textwrap
from collections.abc import Callable, Iterator
from functools import partial

from textual.widget import Widget

from zenith_tui.agents.profiles import Profiles
from zenith_tui.config.store import Config
from zenith_tui.errors import ZenithError
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.keys.keymap import Action
from zenith_tui.ui.sidebars import Sidebars
from zenith_tui.ui.tasks import follow
from zenith_tui.ui.widgets.dialogs import confirm, prompt
from zenith_tui.workspace.chat.chat import Chat
from zenith_tui.workspace.chat.inline_commands import COMMANDS, InlineCommand
from zenith_tui.workspace.chat.transcript import Turn
from zenith_tui.workspace.layout.tiles import Tiles
from zenith_tui.workspace.notes.open_note import OpenNote


def _load_sidebar() -> None:
    """The editor widget and the parsers take long enough to import to be felt in a pane."""
    from zenith_tui.ui.markdown.code_colors import lexer_for
    from zenith_tui.ui.markdown.math_symbols import latex_converter

    importlib.import_module(f"{__package__}.chat_sidebar")
    lexer_for("sh")
    latex_converter()


class ChatActions(Feature):
    GROUP = "Chat"

    sidebars: Sidebars
    chat: Chat
    config: Config
    profiles: Profiles
    tiles: Tiles
    open_note: OpenNote
    make_sidebar: Callable[[], Widget]

    @classmethod
    def actions(cls) -> Iterator[Action]:
        yield from super().actions()
        for name, command in COMMANDS.items():  # the note's menu lists this group too
            title = command.title + "…" * bool(command.question)
            yield Action(f"inline_{name}", title, (), partial(cls.run_inline, command=command), "Inline")

    async def show_chat(self, *, focus: bool = True) -> None:
        await asyncio.to_thread(_load_sidebar)
        await self.sidebars.show("right", self.make_sidebar, focus=focus)

    @action("chat", "Chat", "a")
    async def toggle_chat(self) -> None:
        await asyncio.to_thread(_load_sidebar)
        await self.sidebars.toggle("right", self.make_sidebar)

    async def run_inline(self, command: InlineCommand) -> None:
        instruction = ""
        if command.question:
            command.anchor(self.open_note.buffer).release()  # refuse now, not after the user has typed
            unfinished = self.chat.unfinished_instruction(command)
            instruction = await prompt(self.app, f"{command.title}: {command.question}", unfinished) or ""
            if not instruction.strip():
                return
        self.chat.run_inline(command, instruction)
        if command.place is None:
            await self.show_chat(focus=False)

    @action("chat_to_pane", "Continue the chat in a pane", "A", hint="Chat to pane")
    async def to_pane(self) -> None:
        pane = await self.chat.continue_in_pane()
        await self.sidebars.hide("right")
        self.tiles.focus(pane.id)

    @action("chat_new", "New chat", "N")
    async def new_chat(self) -> None:
        await self.chat.new()
        await self.show_chat()

    @action("chat_stop", "Stop the chat and inline commands", ".", hint="Stop chat")
    async def stop(self) -> None:
        await self.chat.stop()

    @action("chat_undo", "Undo the chat's last changes")
    async def undo(self) -> None:
        turn, entries = await self.chat.last_changes()
        asked = textwrap.shorten(turn.prompt, 70, placeholder="…")
        body = "\n".join([f"“{asked}”", "", *(f"  {entry.summary}" for entry in entries)])
        if await confirm(self.app, "Undo the changes of this turn?", body, "Undo"):
            await self.chat.undo(turn, entries)

    @action("chat_model", "Choose the chat's model")
    async def model(self) -> None:
        from zenith_tui.ui.chat.options_dialog import choose_model

        await choose_model(self.app, self.profiles, self.chat)

    @action("chat_options", "Chat options: agent, model, tools, context")
    def options(self) -> None:
        from zenith_tui.ui.chat.options_dialog import ChatOptions

        self.app.push_screen(ChatOptions(self.chat, self.config, self.profiles))

    @action("chat_copy", "Copy the chat's last answer")
    def copy_answer(self) -> None:
        turn = next((turn for turn in reversed(self.chat.transcript.turns) if turn.said), None)
        if turn is None:
            raise ZenithError("The chat has no answer to copy yet.")
        self.app.copy_to_clipboard("\n\n".join(turn.said))
        self.app.notify("Copied the last answer.")

    def watch(self) -> None:
        """With the sidebar closed, the status line shows what runs, and a toast how it ended."""
        self.keep_status("chat", self.chat.changed, self._running, "chat_stop")
        follow(self.status, self.chat.ended, self._report)

    def _running(self) -> str:
        names = ", ".join(dict.fromkeys(turn.command or "Chat" for turn in self.chat.running))
        return names and f"{names}… [stop]"

    def _report(self, turn: Turn) -> None:
        if self.sidebars.is_open("right"):
            return
        if turn.state == "failed":
            self.app.notify(turn.error, severity="error")
        elif turn.state == "done":
            self.app.notify(f"{turn.command}: {turn.outcome}" if turn.outcome else "The chat has an answer.")
