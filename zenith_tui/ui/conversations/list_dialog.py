"""Every past conversation, searched as the user types, beside a preview."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Literal

from textual import events

from zenith_tui.errors import ZenithError
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.ui.notes.preview_finder import PreviewFinder
from zenith_tui.ui.tasks import follow, start_work
from zenith_tui.wording import counted, rounded
from zenith_tui.workspace.conversations.as_text import query_words
from zenith_tui.workspace.conversations.conversation_list import ConversationList
from zenith_tui.workspace.conversations.list_tables import ListedConversation
from zenith_tui.workspace.notes.buffer import Buffer

REFRESH_DELAY = 0.1
"""What is indexed already is drawn first."""

Verb = Literal["resume", "fork", "save"]
_VERBS: dict[str, Verb] = {"ctrl+f": "fork", "ctrl+s": "save"}


class ConversationsDialog(PreviewFinder[ListedConversation]):
    DEFAULT_CSS = "ConversationsDialog VirtualList { width: 3fr; }"
    HEADING = "Conversations"
    PLACEHOLDER = 'Words or "a phrase" from any prompt or answer'
    KEYS = "Enter resumes · Ctrl+F forks · Ctrl+S saves as a note · Esc closes"

    def __init__(
        self,
        conversations: ConversationList,
        agent_title: Callable[[str], str],
        act: Callable[[Verb, ListedConversation], object],
    ) -> None:
        super().__init__()
        self._conversations, self._agent_title, self._act = conversations, agent_title, act
        self._previewed: object = None
        self._problem = ""
        self._is_fresh = False

    def on_mount(self) -> None:
        follow(self, self._conversations.changed, self.ask_again)
        start_work(self, self._refresh)

    async def _refresh(self) -> None:
        await asyncio.sleep(REFRESH_DELAY)
        try:
            await self._conversations.refresh()
        except ZenithError as error:
            self._problem = str(error)
        self._is_fresh = True
        self.ask_again()

    async def find(self, query: str) -> Sequence[ListedConversation]:
        found = await self._conversations.search(query)
        if query == self.answered and self.listing.index and (chosen := self.listing.highlighted):
            # Enter must not land on another entry because the list grew.
            self.listing.index = next((n for n, each in enumerate(found) if each.id == chosen.id), 0)
        return found

    def hint(self) -> str:
        if progress := self._conversations.progress:
            return f"Indexing: {progress[0]:,} of {progress[1]:,}. There may be more."
        if self._problem or self.listing.entries:
            count = counted(len(self.listing.entries), "conversation")
            return self._problem or f"{count} · Shift+↑↓ scrolls the preview"
        if not self._is_fresh:
            return "Looking…"
        return super().hint() if self.field.value else "No conversations yet, in this vault or its projects."

    def draw(self, entry: ListedConversation) -> Sequence[Sequence[Span]]:
        agent = self._agent_title(entry.profile)
        facts = [f"Chat ({agent})" if entry.is_chat else agent, Path(entry.cwd).name, _when(entry.time)]
        facts += [f"{rounded(entry.tokens)} tokens"] if entry.tokens else []
        return [[Span(entry.title or "Untitled", styles.BOLD)], [Span(f"  {' · '.join(facts)}", styles.DIM)]]

    async def choose(self, entry: ListedConversation) -> None:
        self.app.call_later(self._act, "resume", entry)

    async def on_key(self, event: events.Key) -> None:
        """Not bindings: the text field has its own Ctrl+F, and one with priority overtakes what is typed."""
        if verb := _VERBS.get(event.key):
            event.stop()
            await self.catch_up()
            if entry := self.listing.highlighted:
                self.finish(True)
                self._act(verb, entry)

    async def show_preview(self) -> None:
        entry, query = self.listing.highlighted, self.field.value
        if (entry, query) == self._previewed:
            return
        text = ""
        try:
            if entry:
                text = await self._conversations.preview(entry, self._agent_title(entry.profile), query)
        except ZenithError as error:
            text = str(error)
        self._previewed = entry, query
        self.preview.mark(query_words(query))
        self.preview.show(Buffer("Conversation.md", text))


def _when(moment: float) -> str:
    then, today = datetime.fromtimestamp(moment), date.today()
    if day := {0: "today", 1: "yesterday"}.get((today - then.date()).days):
        return f"{day} {then:%H:%M}"
    return f"{then:%b %d}" if then.year == today.year else f"{then:%Y-%m-%d}"
