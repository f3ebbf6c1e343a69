"""A conversation as text: for a note, a preview, a pane's copy mode, or another agent."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zenith_tui.agents.conversations.past import PastConversation, PastTurn
from zenith_tui.errors import printable
from zenith_tui.wording import counted

PREVIEW_CHARACTERS = 12_000
PREVIEW_LEAD = 400
MOST_FILES = 40
HANDOFF_OPENING = "Taking over from "


class PastMessage(NamedTuple):
    turn: PastTurn
    text: str
    is_prompt: bool


def messages_of(turns: Iterable[PastTurn]) -> Iterator[PastMessage]:
    """As a conversation grows, this only gains at its end."""
    for turn in turns:
        if turn.prompt:
            yield PastMessage(turn, turn.prompt, is_prompt=True)
        yield from (PastMessage(turn, text, is_prompt=False) for text in turn.said)


def cleaned(text: str) -> str:
    return printable(text.replace("\r\n", "\n"), keep="\n\t").strip("\n").rstrip()


def markdown(messages: Iterable[PastMessage], agent: str) -> str:
    """A prompt is quoted, as it was not written to be Markdown."""
    blocks, speaker = [], ""
    for message in messages:
        if message.is_prompt or speaker != agent:
            speaker = "You" if message.is_prompt else agent
            blocks.append(f"## {speaker}")
        text = for_note(message.text)
        quoted = (f"> {line}".rstrip() for line in text.split("\n"))
        blocks.append("\n".join(quoted) if message.is_prompt else text)
    return "\n\n".join(blocks) + "\n"


def for_note(text: str) -> str:
    from zenith_tui.workspace.conversations.open_markup import self_contained  # brings in the parser

    return self_contained(cleaned(text))


def plain_text(turns: Iterable[PastTurn]) -> str:
    return "\n\n".join("› " * each.is_prompt + cleaned(each.text) for each in messages_of(turns)) + "\n"


def query_words(query: str) -> list[str]:
    """Longest first."""
    return sorted(set(re.findall(r"\w+", query.lower())), key=len, reverse=True)


def preview_text(turns: Iterable[tuple[str, str]], agent: str, query: str) -> str:
    """From the first turn that has the most of the query's words."""
    pairs, first = list(turns), 0
    if words := query_words(query):
        counts = [sum(word in text for word in words) for text in (" ".join(pair).lower() for pair in pairs)]
        first = counts.index(max(counts)) if counts else 0
    shown = (
        PastTurn(prompt, said=[answer] if answer else []) for prompt, answer in pairs[first : first + 20]
    )
    text = markdown(messages_of(shown), agent)
    found = next(filter(None, (re.search(re.escape(word), text, re.IGNORECASE) for word in words)), None)
    start = 0
    if found and found.start() > PREVIEW_LEAD:
        start = text.rfind("\n", found.start() - PREVIEW_LEAD, found.start()) + 1 or found.start() - 40
    return "…\n\n" * bool(first or start) + text[start : start + PREVIEW_CHARACTERS]


def handoff_prompt(past: PastConversation, turns: Sequence[PastTurn], agent: str, size: int) -> str:
    """At most `size` characters: the first turn, and as many of the latest as fit."""
    changed = [file for turn in reversed(turns) for file in turn.changed]
    read = [file for turn in reversed(turns) for file in turn.read if file not in changed]
    lists = [
        _shortened(
            f"Notes and files {verb}: {', '.join(list(dict.fromkeys(files))[:MOST_FILES])}", size // 10
        )
        for verb, files in (("changed", changed), ("read", read))
        if files
    ]
    head = f"{HANDOFF_OPENING}{agent}: {past.title}\n\nThis is its conversation with me so far."
    tail = "Go on from there. If my last request is not done, finish it; else say briefly where things stand."
    room = size - len("\n\n".join([head, *lists, tail])) - 100
    entries = [_entry(turn, room // 2) for turn in turns[1:]]
    opening = _entry(
        turns[0], room // 4 if sum(map(len, entries)) > room // 2 else room // 2 if entries else room
    )
    room -= len(opening)
    latest: list[str] = []
    while entries and (room := room - len(entries[-1]) - 2) >= 0:
        latest.insert(0, entries.pop())
    gap = [f"[{counted(len(entries), 'turn')} left out]"] if entries else []
    return cleaned("\n\n".join([head, opening, *gap, *latest, *lists, tail]))


def _entry(turn: PastTurn, size: int) -> str:
    prompt = _shortened(turn.prompt, max(size // 2, size - len(turn.answer)) - 20)
    return f"[Me]\n{prompt}\n\n[Agent]\n{_shortened(turn.answer, size - len(prompt) - 20)}"


def _shortened(text: str, size: int) -> str:
    half = max((size - 7) // 2, 1)
    return text if len(text) <= size else f"{text[:half]}\n[…]\n{text[-half:]}"
