"""Reading our own chats, the open one and those put away, as a CLI's conversations are read."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from zenith_tui.agents.conversations.past import OwnTools, PastConversation
from zenith_tui.agents.conversations.transcript_reader import (
    NOT_UNDERSTOOD,
    StoredConversation,
    TranscriptReader,
)
from zenith_tui.agents.recipes import ConversationRecipe, Fragment
from zenith_tui.storage import load_record
from zenith_tui.workspace.chat.transcript import FIRST_ID, OLD_CHATS, OPEN_CHAT, Card, Transcript, Turn


class _Named(msgspec.Struct):
    id: str = FIRST_ID
    turns: list[msgspec.Raw] = []


class ChatReader(TranscriptReader):
    def __init__(self, state: Path, vault: Path) -> None:
        super().__init__(ConversationRecipe(resume=Fragment()), {})
        self._state, self._vault = state, vault

    def stored(self, conversation: str = "*") -> Iterator[StoredConversation]:
        files = {file.stem: file for file in (self._state / OLD_CHATS).glob("*.json")}
        with contextlib.suppress(OSError, *NOT_UNDERSTOOD):
            file = self._state / OPEN_CHAT
            if (chat := msgspec.json.decode(file.read_bytes(), type=_Named)).turns:
                files[chat.id] = file
        for name, file in files.items():
            if conversation in ("*", name):
                with contextlib.suppress(OSError):
                    yield StoredConversation(name, str(file), self.stamp(name, str(file)))

    def read_on(self, stored: StoredConversation, past: PastConversation, *, to_cwd: bool = False) -> None:
        past.start_over()
        past.cwd = str(self._vault)
        transcript = load_record(Path(stored.path), Transcript)
        for turn in transcript.turns if transcript.id == stored.id else ():
            if not turn.command and turn.state != "running":
                add_chat_turn(past, turn)
        past.profile = transcript.profile
        past.time = past.time or os.path.getmtime(stored.path)


def add_chat_turn(past: PastConversation, turn: Turn) -> None:
    past.prompted(turn.prompt, turn.time)
    past.touched([turn.note] if turn.note else [], [])
    past.show(turn.sent_with)
    for card in turn.parts:
        if isinstance(card, Card):
            past.called(card.id, f"zenith_{card.tool}", {"path": card.subject}, OwnTools())
            past.returned(card.id, failed=card.state != "done")
            past.show([card.arguments, card.result])
    for text in turn.said:
        past.answered(text)
    past.end_turn()
