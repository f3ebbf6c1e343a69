"""The conversation as the user sees it. The CLI keeps its own copy, which is what the model sees."""

import json
import time
import uuid
from typing import Literal

from msgspec import Struct, field

from zenith_tui.agents.headless.run_events import Called, Delayed, Delta, Event, Returned, Said
from zenith_tui.storage import Record

OPEN_CHAT = "chat.json"
OLD_CHATS = "chats"
"""Both are in the vault's state folder."""
FIRST_ID = "chat-first"
"""Of a chat that was stored before chats had ids."""
INLINE_FOLDER = "zenith-inline-"
"""How the name starts of the empty folder in which an inline command runs."""
MAX_TURNS = 2000
CARD_CHARACTERS = 4000
_SUBJECT_KEYS = ("path", "query", "command", "url", "skill", "description", "operation", "folder", "pattern")

State = Literal["running", "done", "stopped", "failed"]


class Words(Struct, tag="words"):
    text: str
    complete: bool = False


class FileDiff(Struct):
    name: str
    unified: str


class Card(Struct, tag="card"):
    """One tool call."""

    id: str
    tool: str
    subject: str = ""
    arguments: str = ""
    result: str = ""
    state: State = "running"
    diffs: list[FileDiff] = []


class Remark(Struct, tag="notice"):
    text: str


class Turn(Struct, kw_only=True, eq=False):
    """One message or inline command, and all that came of it."""

    prompt: str
    time: float = 0.0
    command: str = ""
    """The inline command's title; empty for a chat message."""
    note: str = ""
    passage: str = ""
    """The text that an inline command worked on."""
    sent_with: list[str] = []
    agent: str = ""
    parts: list[Words | Card | Remark] = []
    state: State = "running"
    delay: str = ""
    error: str = ""
    outcome: str = ""
    """What an inline command did to the note."""
    known: bool = False
    """Whether the CLI's conversation holds this turn."""
    entries: list[int] = []
    """Its changes to the vault, by their ids in history."""
    undone: bool = False

    @property
    def said(self) -> list[str]:
        return [part.text for part in self.parts if isinstance(part, Words)]

    @property
    def answered(self) -> bool:
        return any(not isinstance(part, Remark) for part in self.parts)

    @property
    def cards(self) -> list[Card]:
        return [part for part in self.parts if isinstance(part, Card)]

    def begin(self, agent: str) -> None:
        self.agent = agent

    def send_with(self, note: str, labels: list[str]) -> None:
        self.note, self.sent_with = note, labels

    def work_on(self, passage: str) -> None:
        self.passage = passage

    def conclude(self, outcome: str) -> None:
        self.outcome = outcome

    def notice(self, text: str) -> None:
        if Remark(text) not in self.parts:
            self.parts.append(Remark(text))

    def take(self, event: Event) -> None:
        self.delay = ""
        match event:
            case Delta(text):
                self._unfinished_words().text += text
            case Said(text):
                words = self._unfinished_words()
                words.text, words.complete = text, True
            case Called(call, tool, arguments):
                if (card := self._card(call)) is None:
                    name = tool.removeprefix("mcp__zenith__").removeprefix("mcp__").replace("__", ": ")
                    self.parts.append(card := Card(call, name))
                if arguments is not None:
                    card.subject, card.arguments = _subject(arguments), cut_short(_spelled_out(arguments))
            case Returned(call, text, failed) if card := self._card(call):
                card.result, card.state = cut_short(text), "failed" if failed else "done"
            case Delayed(reason):
                self.delay = reason
                self.parts = [part for part in self.parts if not isinstance(part, Words) or part.complete]

    def end(self, state: State, error: str = "") -> None:
        self.state, self.error, self.delay = state, error, ""
        for part in self.parts:
            if isinstance(part, Card) and part.state == "running":
                part.state = "stopped"

    def _unfinished_words(self) -> Words:
        # A subagent's card may arrive in the middle of the main agent's sentence.
        last = next((part for part in reversed(self.parts) if isinstance(part, Words)), None)
        if last is None or last.complete:
            self.parts.append(last := Words(""))
        return last

    def _card(self, call: str) -> Card | None:
        return next((p for p in reversed(self.parts) if isinstance(p, Card) and p.id == call), None)


class Transcript(Record):
    id: str = FIRST_ID
    profile: str = ""
    conversation: str | None = None
    """The id under which that profile's CLI keeps it."""
    turns: list[Turn] = field(default_factory=list)
    model: str = ""
    """The one that was chosen for its last message."""
    untold_undo: bool = False
    """The agent has yet to hear that changes of its own were taken back."""

    def add(self, turn: Turn) -> None:
        if not self.turns:
            self.id = f"chat-{uuid.uuid4()}"
        turn.time = time.time()
        self.turns.append(turn)
        del self.turns[:-MAX_TURNS]

    def replace_with(self, other: "Transcript") -> None:
        self.id = other.id if other.turns else ""
        self.profile, self.conversation = other.profile, other.conversation
        self.model, self.untold_undo = other.model, other.untold_undo
        self.turns[:] = other.turns

    def go_on_with(self, profile: str, model: str) -> None:
        # A CLI would stay with the model that the conversation last had.
        if profile != self.profile or (self.model and not model):
            self.forget_conversation()
        self.profile, self.model = profile, model

    def mark_undone(self, turn: Turn) -> None:
        turn.undone = self.untold_undo = True

    def mark_told(self, conversation: str, turns: list[Turn]) -> None:
        """The CLI's conversation now holds these turns, and any undo."""
        self.conversation, self.untold_undo = conversation, False
        for turn in turns:
            turn.known = True

    def mark_known(self, turn: Turn) -> None:
        turn.known = self.conversation is not None

    def forget_conversation(self) -> None:
        self.conversation = None
        for turn in self.turns:
            turn.known = False


def _subject(arguments: object) -> str:
    found = arguments if isinstance(arguments, dict) else {}
    return " ".join(next((str(found[key])[:200] for key in _SUBJECT_KEYS if found.get(key)), "").split())


def _spelled_out(value: object) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{key}: {_plain(each)}" for key, each in value.items())
    return _plain(value)


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def cut_short(text: str) -> str:
    extra = len(text) - CARD_CHARACTERS
    return f"{text[:CARD_CHARACTERS]}\n… {extra:,} more characters" if extra > 0 else text
