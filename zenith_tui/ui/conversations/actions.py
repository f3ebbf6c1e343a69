"""The keys and palette entries for answers and past conversations."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import TYPE_CHECKING

from zenith_tui.errors import ZenithError
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.tasks import start_work
from zenith_tui.ui.tiles.profile_picker import ProfileChoices
from zenith_tui.ui.widgets.dialogs import pick, pick_pane
from zenith_tui.wording import counted
from zenith_tui.workspace.chat.chat import Chat
from zenith_tui.workspace.conversations.conversation_service import Conversations
from zenith_tui.workspace.conversations.handover import answer_of
from zenith_tui.workspace.conversations.lookup import FoundConversation
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.pane_list import Panes

if TYPE_CHECKING:
    from zenith_tui.ui.conversations.list_dialog import Verb
    from zenith_tui.workspace.conversations.list_tables import ListedConversation

INDEX_DELAY = 5.0
"""Seconds that starting agents have the processor to themselves."""
ANSWER_MENU = ("copy_answer", "send_answer", "insert_answer", "save_answer", "save_conversation", "hand_over")
_DIALOG = f"{__package__}.list_dialog"


class ConversationActions(Feature):
    GROUP = "Conversations"

    conversations: Conversations
    panes: Panes
    chat: Chat
    open_note: OpenNote
    choices: ProfileChoices
    show_chat: Callable[[], Awaitable[None]]

    @action("conversations", "Past conversations", "H", hint="Conversations")
    async def list_conversations(self) -> None:
        await asyncio.to_thread(import_module, _DIALOG)
        from zenith_tui.ui.conversations.list_dialog import ConversationsDialog

        def act(verb: "Verb", listed: "ListedConversation") -> None:
            self.runner.start(lambda: self._act(verb, listed.id))

        conversations = self.conversations
        self.app.push_screen(
            ConversationsDialog(conversations.listing, conversations.lookup.agent_title, act)
        )

    @action("copy_answer", "Copy the last answer", "Y", hint="")
    async def copy_answer(self) -> None:
        if pane := await self._agent():
            answer = await pane.last_answer() or answer_of(await self.conversations.of_pane(pane))
            self.app.copy_to_clipboard(answer)
            self.app.notify(f"Copied {pane.name}'s answer: {counted(len(answer.split()), 'word')}.")

    @action("answer_menu", "Copy, send or save the last answer", "v", hint="Answer…")
    async def answer_menu(self) -> None:
        await self.runner.run_one_of("The answer", ANSWER_MENU)

    @action("send_answer", "Send the last answer to another agent", "|", hint="")
    async def send_answer(self) -> None:
        if not (pane := await self._agent()):
            return
        others = [p for p in self.panes.values() if p is not pane and p.profile.is_agent and p.running]
        if not others:
            raise ZenithError("No other agent is running. Open one first, or hand the conversation over.")
        if target := await pick_pane(self.app, "Send the answer to", others):
            await self.conversations.handover.send_answer(pane, target)
            self.focus_tile(target.id)

    @action("insert_answer", "Put the last answer in the open note", "]", hint="")
    async def insert_answer(self) -> None:
        if pane := await self._agent():
            path = await self.conversations.handover.insert_answer(pane, self.open_note)
            self.app.notify(f"Put {pane.name}'s answer in {path}.")

    @action("save_answer", "Save the last answer as a note")
    async def save_answer(self) -> None:
        if pane := await self._agent():
            await self._save(await self.conversations.of_pane(pane), last=True)

    @action("save_conversation", "Save the conversation as a note", "V", hint="")
    async def save_conversation(self) -> None:
        if pane := await self._agent():
            await self._save(await self.conversations.of_pane(pane))

    @action("save_chat", "Save the chat as a note")
    async def save_chat(self) -> None:
        if not any(turn.said and not turn.command for turn in self.chat.transcript.turns):
            raise ZenithError("The chat has no answer to save yet.")
        await self._act("save", self.chat.transcript.id)

    @action("hand_over", "Hand the conversation to a new agent")
    async def hand_over(self) -> None:
        if not (pane := await self._agent()):
            return
        if name := await pick(self.app, f"Hand {pane.name}'s work to", await self.choices.labelled()):
            await self.conversations.handover.to_new_pane(pane, name, pane.env)

    @action("resume_note", "Resume this note's conversation", "J", hint="")
    async def resume_note(self) -> None:
        from zenith_tui.workspace.conversations.note_saver import conversation_named_in

        buffer = self.open_note.buffer
        if not (conversation := buffer and conversation_named_in(buffer.text)):
            raise ZenithError("Open a saved conversation first: a note with a `conversation` property.")
        await self._act("resume", conversation)

    @action("reopen_pane", "Reopen the pane closed last", "Z", group="Panes", hint="")
    async def reopen_pane(self) -> None:
        self.focus_tile((await self.conversations.resumer.reopen()).id)

    def watch(self) -> None:
        start_work(self.status, self._index_ahead)

    async def _index_ahead(self) -> None:
        """So that the list is whole when it first opens, which is also where a failure is shown."""
        await asyncio.sleep(INDEX_DELAY)
        await asyncio.to_thread(import_module, _DIALOG)
        listing = self.conversations.listing

        def progress() -> str:
            done, total = listing.progress or (0, 0)
            return f"conversations {done * 100 // total}%" if done else ""

        self.keep_status("conversations", listing.changed, progress, "conversations")
        with contextlib.suppress(ZenithError):
            await listing.refresh()

    async def _act(self, verb: "Verb", conversation: str) -> None:
        found = await self.conversations.by_id(conversation)
        if verb == "save":
            await self._save(found)
        elif verb == "resume" and found.is_chat:
            await self.chat.reopen(conversation)
            await self.show_chat()
        else:
            self.focus_tile((await self.conversations.resume(found, fork=verb == "fork")).id)

    async def _save(self, found: FoundConversation, *, last: bool = False) -> None:
        path, why_private = await self.conversations.save(found, last=last)
        self.app.notify(f"Saved as {path}." + (f" It is private, as {why_private}." if why_private else ""))

    async def _agent(self) -> Pane | None:
        """The focused pane; from a note, the only agent here that has been prompted, or the user's pick."""
        if self.panes.focused:
            return self.panes.focused
        if not (agents := [pane for pane in self.panes.in_tab() if pane.conversation]):
            raise ZenithError("No agent here has a conversation yet.")
        return await pick_pane(self.app, "Whose?", agents)
