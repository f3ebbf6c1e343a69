"""Where a message is typed, and the completions of `/` and `@` above it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from zenith_tui.agents.headless.exchange import SlashCommand
from zenith_tui.errors import ZenithError, printable
from zenith_tui.ui.tasks import start_work
from zenith_tui.ui.widgets.choice_list import FilteredList
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.index_requests import FindNames
from zenith_tui.vault.links import UNCLOSED_WIKILINK
from zenith_tui.workspace.chat.chat import Chat

MAX_NOTES = 20
NEW_LINE_KEYS = ("shift+enter", "alt+enter", "ctrl+j")

_COMMAND = re.compile(r"/(\S*)")
_AT_NOTE = re.compile(r"(?<!\S)@(?!\s)([^@\[\]]{0,80})$")


class Completion(NamedTuple):
    label: Content
    text: str


class Completions(FilteredList):
    DEFAULT_CSS = "Completions { display: none; height: auto; max-height: 8; }"


class Composer(TextArea):
    DEFAULT_CSS = "Composer { width: 1fr; height: auto; max-height: 8; }"

    def __init__(self, chat: Chat, index: Index, menu: Completions, send: Callable[[], None]) -> None:
        super().__init__(
            chat.draft, compact=True, highlight_cursor_line=False, placeholder="Message", classes="-autofocus"
        )
        self.cursor_blink = False
        self._chat, self._index = chat, index
        self._menu = menu
        self._send = send
        self._offered: list[Completion] = []
        self._typed = 0
        """How many characters before the cursor a completion replaces."""
        self._offered_at = (0, 0)
        self._commands: list[SlashCommand] | None = None

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def edit(self, edit: Edit) -> EditResult:
        # The widget would take some control characters for line breaks, and not show the rest.
        edit.text = printable(edit.text, keep="\n\r\t")
        return super().edit(edit)

    def show(self, text: str) -> None:
        self.move_cursor(self.replace(text, (0, 0), self.document.end).end_location)

    def complete(self, index: int) -> None:
        row, column = self.cursor_location
        done = self.replace(self._offered[index].text, (row, column - self._typed), (row, column))
        self.move_cursor(done.end_location)
        self._offer([])

    def on_key(self, event: events.Key) -> None:
        menu, turns = self._menu, self._chat.transcript.turns
        if event.key in ("enter", "tab") and self._offered_at != self.cursor_location:
            self._offer([])  # the typing has outrun the search
        if self._offered and event.key in ("enter", "tab"):
            self.complete(menu.highlighted or 0)
        elif self._offered and event.key in ("up", "down"):
            menu.action_cursor_up() if event.key == "up" else menu.action_cursor_down()
        elif self._offered and event.key == "escape":
            self._offer([])
        elif event.key == "enter":
            self._send()
        elif event.key in NEW_LINE_KEYS:
            self.replace("\n", *self.selection, maintain_selection_offset=False)
        elif event.key == "up" and not self.text:
            self.show(next((turn.prompt for turn in reversed(turns) if not turn.command), ""))
        else:
            return
        event.stop()
        event.prevent_default()

    def on_text_area_selection_changed(self) -> None:
        start_work(self, self._suggest, replaces=True)

    async def _suggest(self) -> None:
        row, column = self.cursor_location
        before = self.document[row][:column]
        if row == 0 and (found := _COMMAND.fullmatch(before)):
            self._offer(await self._matching_commands(found[1].casefold()), len(found[0]))
            return
        self._commands = None
        if found := _AT_NOTE.search(before[-100:]) or UNCLOSED_WIKILINK.search(before[-100:]):
            self._offer(await self._matching_notes(found[1]), len(found[0]))
        else:
            self._offer([])

    async def _matching_commands(self, typed: str) -> list[Completion]:
        if self._commands is None:
            self._commands = await self._chat.replies.commands()
        matching = [command for command in self._commands if typed in command.name.casefold()]
        return [
            Completion(
                _label(f"/{each.name}", f"{each.scope} {each.kind} · {each.description}"), f"/{each.name} "
            )
            for each in sorted(matching, key=lambda command: not command.name.casefold().startswith(typed))
        ]

    async def _matching_notes(self, typed: str) -> list[Completion]:
        try:
            names = await self._index.ask(FindNames(typed, MAX_NOTES), wait=0)
        except ZenithError:
            return []  # sending the message will say what is wrong
        return [
            Completion(_label(name.alias or name.target, name.path), f"[[{name.target}]] ") for name in names
        ]

    def _offer(self, completions: list[Completion], typed: int = 0) -> None:
        if completions or self._offered:
            self._offered, self._typed, self._offered_at = completions, typed, self.cursor_location
            self._menu.show(completion.label for completion in completions)
            self._menu.display = bool(completions)


def _label(name: str, detail: str) -> Content:
    return Content.assemble(printable(name), (f"  {printable(detail)}", "dim"))
