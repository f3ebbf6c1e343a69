"""Saving a conversation, or its last answer, as a note. Saving again only appends."""

import asyncio
import contextlib
import datetime
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from zenith_tui.agents.conversations.past import PastTurn
from zenith_tui.config import Config
from zenith_tui.config.privacy_entries import tag_names
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.disk import FileId
from zenith_tui.vault.edits.properties import edit_property
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.kinds import is_markdown, is_note
from zenith_tui.vault.markdown.front_matter import read_front_matter
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.vault.text import decode
from zenith_tui.windows_paths import is_share_or_device
from zenith_tui.workspace.conversations import as_text
from zenith_tui.workspace.conversations.conversation_log import (
    ConversationFacts,
    ConversationLog,
    SavedInPublic,
)
from zenith_tui.workspace.conversations.lookup import FoundConversation
from zenith_tui.workspace.conversations.seen_notes import paths_of, vault_path

NAME_BYTES = 120
_NOT_IN_NAMES = re.compile(r'[#|^\[\]:*?"<>\\/\ufffd]')


class SavedNote(NamedTuple):
    path: str
    why_private: str


def conversation_named_in(text: str) -> str | None:
    """The only property of a note that is ever acted on."""
    value = read_front_matter(text).values.get("conversation")
    return value if isinstance(value, str) else None


class NoteSaver:
    def __init__(self, config: Config, vault: Vault, log: ConversationLog) -> None:
        self._config, self._vault, self._log = config, vault, log
        self._saving = asyncio.Lock()
        self._deleted: set[str] = set()

    async def save(self, found: FoundConversation, why_private: str, to: str | None = None) -> SavedNote:
        async with self._saving:
            facts = await asyncio.to_thread(self._log.facts, found.past.id)
            path = self._located(to) if to else await asyncio.to_thread(self._earlier_note, found, facts)
            before = await self._vault.as_user().read(path) if path else None
            saved = 0 if before is None else _messages_in(before, found.past.id, facts, path)
            if saved is None:
                raise ZenithError(f"{path} exists, and is not this conversation's note. Choose another name.")
            path = path or await self._free_name(found, why_private, "")
            messages = list(as_text.messages_of(found.past.turns))
            text = await asyncio.to_thread(self._extended, found, before, messages, saved)
            note = await self._write(found.agent, path, text, before, why_private)
            self._deleted.discard(found.past.id)
            await asyncio.to_thread(self._log.update, found.past.id, note=path, saved_messages=len(messages))
            return note

    async def save_answer(
        self, found: FoundConversation, why_private: str, to: str | None = None
    ) -> SavedNote:
        if not (turn := found.past.turn).said:
            raise ZenithError(f"{found.agent} gave no answer in its last turn.")
        body = await asyncio.to_thread(as_text.for_note, turn.answer)
        async with self._saving:
            path = self._located(to) if to else await self._free_name(found, why_private, " (answer)")
            if await self._vault.as_user().read(path) is not None:
                raise ZenithError(f"{path} exists already. Choose another name.")
            text = await asyncio.to_thread(lambda: self._with_links(_heading(found, turn.time), [turn]))
            return await self._write(found.agent, path, f"{text}\n{body}\n", None, why_private)

    async def record_public(self, conversation: str, path: str, seen: dict[str, FileId]) -> None:
        """For `make_private`, should a note in `seen` become so."""
        async with self._saving:
            file = await asyncio.to_thread(disk.identity, self._config.vault, path)
            saved = SavedInPublic([file] if file else [], seen)
            await asyncio.to_thread(self._log.add_saved_in_public, conversation, saved)

    async def make_private(self, conversation: str, saved: SavedInPublic, why: str) -> list[str]:
        """Tag its notes, its answers' and any copies, wherever they are now. Gives those that changed."""
        root, tagged = self._config.vault, []

        def public_notes() -> list[str]:
            found = {*paths_of(root, saved.files), *(path for path, _ in self._notes_of(conversation))}
            hides = PrivacyPolicy.of(self._config).hides
            return sorted(path for path in found if not disk.in_trash(path) and not hides(path))

        async with self._saving:
            for path in await asyncio.to_thread(public_notes):
                if before := await self._vault.as_user().read(path):
                    tagged.append((await self._write("made private", path, before, before, why)).path)
            await asyncio.to_thread(self._log.forget_saved_in_public, conversation)
        return tagged

    async def was_deleted(self, found: FoundConversation) -> bool:
        """Finding that out reads the whole vault, so it is remembered until the user saves again."""
        is_in_doubt = found.facts.note and found.past.id not in self._deleted
        if is_in_doubt and not await asyncio.to_thread(self._earlier_note, found, found.facts):
            self._deleted.add(found.past.id)
        return found.past.id in self._deleted

    def _located(self, given: str) -> str:
        path = disk.locate(self._config.vault, given if is_markdown(given) else f"{given}.md")
        if not is_markdown(path):
            raise ZenithError(f"{given} does not lead to a Markdown note. Choose another name.")
        return path

    async def _free_name(self, found: FoundConversation, why_private: str, suffix: str) -> str:
        """Agents can list a private note's name, so that says nothing of its subject."""
        subject = f"{found.agent} {found.past.id[-6:]}" if why_private else found.past.title or found.agent
        words = " ".join(_NOT_IN_NAMES.sub(" ", as_text.cleaned(subject)).split())
        words = words.encode()[:NAME_BYTES].decode(errors="ignore").rstrip(". ")
        day = _day((found.past.turn if suffix else found.past.turns[0]).time or found.past.time)
        stem = f"{self._config.settings.conversations_folder}/{day} {words}{suffix}".lstrip("/")
        names = (self._located(f"{stem}{f' {n}' * (n > 1)}.md") for n in itertools.count(1))
        return await asyncio.to_thread(
            next, (name for name in names if not (self._config.vault / name).exists())
        )

    def _earlier_note(self, found: FoundConversation, facts: ConversationFacts) -> str | None:
        """It is known by its properties, so it may have been moved or renamed."""
        for path, text in self._notes_of(found.past.id, facts.note) if facts.note else ():
            if _messages_in(text, found.past.id, facts, path) is not None:
                return path
        return None

    def _notes_of(self, conversation: str, likeliest: str = "") -> Iterator[tuple[str, str]]:
        """The path and text of each note whose properties name it."""
        root = self._config.vault
        for path in filter(is_markdown, itertools.chain([likeliest], disk.walk(root))):
            with contextlib.suppress(ZenithError):
                data = disk.read_if_able(root, disk.locate(root, path)) or b""
                text = decode(data).text if conversation.encode() in data or path == likeliest else ""
                if text and conversation_named_in(text) == conversation:
                    yield path, text

    def _extended(
        self,
        found: FoundConversation,
        before: str | None,
        messages: Sequence[as_text.PastMessage],
        saved: int,
    ) -> str:
        if before is not None and len(messages) <= saved:
            return before
        new = messages[saved:]
        text = before or _heading(found, found.past.turns[0].time)
        end = read_front_matter(text).end  # each change of a property parses all that it is given
        properties = edit_property(text[:end], "messages", "set", len(messages))
        turns = {id(message.turn): message.turn for message in new}.values()
        text = self._with_links(properties, turns) + text[end:]
        return text + "\n" * (2 - text[-2:].count("\n")) + as_text.markdown(new, found.agent)

    def _with_links(self, text: str, turns: Iterable[PastTurn]) -> str:
        turns = list(turns)
        for name, files in (
            ("read", [file for turn in turns for file in turn.read]),
            ("changed", [file for turn in turns for file in turn.changed]),
        ):
            links = (
                self._link(file) for file in dict.fromkeys(files) if name == "read" or self._exists(file)
            )
            if unique := list(dict.fromkeys(links)):
                text = edit_property(text, name, "append", unique)
        return text

    def _exists(self, file: str) -> bool:
        """A note that was moved or deleted is among those changed."""
        root = self._config.vault
        return not is_share_or_device(file, root) and (root / (vault_path(root, file) or file)).exists()

    def _link(self, file: str) -> str:
        path = vault_path(self._config.vault, file)
        return f"[[{path.removesuffix('.md')}]]" if path and is_note(path) else path or file

    async def _write(
        self, agent: str, path: str, text: str, before: str | None, why_private: str
    ) -> SavedNote:
        if why_private:
            text = await asyncio.to_thread(self._made_private, path, text, why_private)
        if len(text.encode()) > disk.MOST_TEXT_BYTES:
            raise ZenithError("This conversation is too long for a note. Save its last answer instead.")
        if text != before:
            await self._vault.as_user().save(path, text, before, Actor(f"Saved conversation ({agent})"))
        if not why_private and await asyncio.to_thread(PrivacyPolicy.of(self._config).hides, path, text):
            why_private = "it holds a private tag, or is in a private folder"
        return SavedNote(path, why_private)

    def _made_private(self, path: str, text: str, why: str) -> str:
        """By a tag even in a private folder, since the note may be moved."""
        policy, end = PrivacyPolicy.of(self._config), read_front_matter(text).end
        policy.require_known()
        tag = min(tag_names(self._config.settings.private_tags[0]))
        text = edit_property(text[:end], "tags", "append", [tag]) + text[end:]
        if not policy.hides(path, text):
            raise ZenithError(
                f"This conversation is private, as {why}, but {path} would not be. It is not saved."
            )
        return text


def _messages_in(text: str, conversation: str, facts: ConversationFacts, path: str | None) -> int | None:
    """How many of the conversation's messages a note was given; None if it is not that one's note."""
    values = read_front_matter(text).values
    count = values.get("messages")
    if values.get("conversation") != conversation:
        return None
    if isinstance(count, str) and count.isdecimal():
        return int(count[:9])
    return facts.saved_messages if path == facts.note else None


def _heading(found: FoundConversation, time: float) -> str:
    past, text = found.past, as_text.for_note(f"# {found.past.title or found.agent}") + "\n"
    day, project = _day(time or past.time), Path(past.cwd).name
    for name, value in {
        "agent": found.agent,
        "date": day,
        "project": project,
        "conversation": past.id,
    }.items():
        text = edit_property(text, name, "set", value)
    return text


def _day(time: float) -> str:
    return datetime.date.fromtimestamp(time).isoformat()
