"""What goes to the agent along with a message. Nothing private does."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.agent_access import PdfText, PublicNotes
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.index_requests import ListBacklinks, ListLinks
from zenith_tui.vault.kinds import is_pdf
from zenith_tui.vault.links import WIKILINK, split_link
from zenith_tui.vault.refusals import NoSuchNote
from zenith_tui.wording import counted
from zenith_tui.workspace.chat.transcript import Turn
from zenith_tui.workspace.notes.open_note import OpenNote

MAX_NAMES = 200
MAX_MENTIONS = 10
RECAP_CHARACTERS = 40_000
RECAP_SHARE = 10_000

BRIEFING = (
    "You are in a chat sidebar beside the user's Obsidian vault. Search, read and change notes with the "
    "tools of the `zenith` MCP server, never by other means, so that the user can review and undo each "
    "change. Paths are relative to the vault. Answer in Markdown, and name notes as [[wikilinks]]."
)
UNDONE = "The user has undone changes that you made earlier. Read a note again before you rely on it."


@dataclass
class Surroundings:
    """The current note, and the notes at either end of its links."""

    path: str
    links: list[str]
    backlinks: list[str]


@dataclass
class Attachments:
    note: str = ""
    sections: list[str] = field(default_factory=list)
    """For the model."""
    labels: list[str] = field(default_factory=list)
    """The same, for the user."""

    def add(self, section: str, label: str) -> None:
        self.sections.append(section)
        self.labels.append(label)


def tagged(tag: str, text: str, note: str = "") -> str:
    return f'<{tag} path="{note}">\n{text}\n</{tag}>' if note else f"<{tag}>\n{text}\n</{tag}>"


def _mentioned(message: str) -> list[str]:
    """The files that it links to. A link to a PDF keeps its page."""
    links = (split_link(inside) for inside in WIKILINK.findall(message))
    names = (f"{name}#{part}" if part and is_pdf(name) else name for name, part, _ in links if name)
    return list(dict.fromkeys(names))


class Attacher:
    def __init__(self, config: Config, notes: PublicNotes, index: Index, open_note: OpenNote) -> None:
        self._config, self._notes, self._index, self._open_note = config, notes, index, open_note

    async def surroundings(self, path: str) -> Surroundings:
        try:
            links = [link.path for link in await self._index.ask(ListLinks(path)) if link.path]
            backlinks = [backlink.source for backlink in await self._index.ask(ListBacklinks(path))]
        except ZenithError:
            return Surroundings(path, [], [])  # a broken index need not stop a message
        links, backlinks = (
            [name for name in dict.fromkeys(each) if name != path] for each in (links, backlinks)
        )
        return Surroundings(path, links[:MAX_NAMES], backlinks[:MAX_NAMES])

    async def attach(self, actor: Actor, message: str) -> Attachments:
        settings, found = self._config.settings, Attachments()
        current = await self._open_note.context_for_agents()
        if current and settings.chat_current_note:
            found.note = current.path
            found.add(self._note("current_note", current.path, current.text, actor), current.path)
            if selected := current.selected_text[: settings.read_characters]:
                lines = "-".join(map(str, dict.fromkeys((current.first_line, current.last_line))))
                found.add(tagged("selection", selected, f"{current.path}:{lines}"), f"selection L{lines}")
        if current and (settings.chat_links or settings.chat_backlinks):
            around = await self.surroundings(current.path)
            for wanted, names, noun in (
                (settings.chat_links, around.links, "link"),
                (settings.chat_backlinks, around.backlinks, "backlink"),
            ):
                if wanted and names:
                    found.add(tagged(f"current_note_{noun}s", "\n".join(names)), counted(len(names), noun))
        mentioned = _mentioned(message)
        for name in mentioned[:MAX_MENTIONS]:
            try:
                reading = await self._notes.read_note_or_pdf(name, settings.read_characters)
            except ZenithError as error:
                # Of a note that is missing or private, the name is all that the agent gets.
                if is_pdf(target := split_link(name).target):
                    why = "" if isinstance(error, NoSuchNote) else f": {error}"
                    found.labels.append(f"{target} not sent{why}")
                continue
            if isinstance(reading, PdfText):
                found.add(tagged("mentioned_pdf", reading.text, reading.path), name)
            elif reading.path not in found.labels:
                found.add(self._note("mentioned_note", reading.path, reading.text, actor), reading.path)
        if unsent := mentioned[MAX_MENTIONS:]:
            found.labels.append(f"{len(unsent)} more not sent")
        return found

    def _note(self, tag: str, path: str, text: str, actor: Actor) -> str:
        """It counts as read, so the agent can edit it at once, but never over a newer version."""
        shown = text[: self._config.settings.read_characters]
        actor.saw(path, text, shown, file=disk.identity(self._config.vault, path))
        rest = "" if shown == text else f"\n[{len(text) - len(shown):,} more characters: use read_note]"
        return tagged(tag, shown + rest, path)

    async def recap(self, turns: Sequence[Turn]) -> str:
        """The latest of the turns that the user can see but the CLI's conversation lacks."""
        entries: list[str] = []
        room = RECAP_CHARACTERS
        for turn in reversed(turns):
            if room <= 0:
                break
            if turn.note and await self._notes.is_private(turn.note):
                continue
            asked = f"[Inline command: {turn.command}] {turn.prompt}" if turn.command else turn.prompt
            pieces = [tagged("user", asked[:RECAP_SHARE].strip(), turn.note)]
            pieces += [tagged("selection", turn.passage[:RECAP_SHARE])] if turn.passage else []
            pieces += [tagged("assistant", "\n\n".join(turn.said)[:RECAP_SHARE])]
            pieces += [tagged("outcome", turn.outcome)] if turn.outcome else []
            entries.append("\n".join(pieces))
            room -= len(entries[-1])
        return tagged("earlier_in_this_chat", "\n\n".join(reversed(entries))) if entries else ""
