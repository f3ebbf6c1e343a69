"""What plugins put in a line: Dataview's `key:: value` fields, and the Tasks plugin's dates and priority."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from zenith_tui.vault.links import REST_OF_WIKILINK
from zenith_tui.vault.markdown.structure import BLANK

if TYPE_CHECKING:
    from zenith_tui.vault.markdown.note import Note

PRIORITIES = ("lowest", "low", "none", "medium", "high", "highest")
TASK_KEYS = frozenset({"due", "scheduled", "start", "created", "done", "completion", "cancelled", "priority"})

_CLOSED = frozenset("xX-")
_DATE_SIGNS = {
    "📅": "due", "📆": "due", "🗓": "due", "⏳": "scheduled", "⌛": "scheduled",
    "🛫": "start", "➕": "created", "✅": "done", "❌": "cancelled",
}  # fmt: skip
_PRIORITY_SIGNS = {"⏬": "lowest", "🔽": "low", "🔼": "medium", "⏫": "high", "🔺": "highest"}
_DATE = re.compile(rf"([{''.join(_DATE_SIGNS)}])\ufe0f?\s*(?:\[\[)?(\d{{4}}-\d\d-\d\d)")
_KEY = r"[*_~=]{0,3}([^\W_][\w /-]{0,80}?)[*_~=]{0,3} ?::"
_VALUE_PART = rf"\[\[{REST_OF_WIKILINK.pattern}|\[[^\[\]]*\]|\([^()]*\)|[^\[\]()]"
_IN_BRACKETS = re.compile(rf"[\[(]{_KEY}((?:{_VALUE_PART}){{0,1000}})[\])]")
_WHOLE_LINE = re.compile(rf"[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?{_KEY}(?:[*_]{{2}}(?=\s))?(.*)")


def is_open(status: str) -> bool:
    """As the Tasks plugin has it: `[x]` is done, `[-]` cancelled, and any other mark still to do."""
    return status not in _CLOSED


def task_fields(text: str) -> dict[str, str]:
    """By key in lower case. Every task has a priority, and Dataview's `completion` is `done` too."""
    fields = {"priority": next((name for sign, name in _PRIORITY_SIGNS.items() if sign in text), "none")}
    fields |= {_DATE_SIGNS[sign]: day for sign, day in _DATE.findall(text)}
    if "::" in text:
        fields |= {key.strip().lower(): value.strip() for key, value in _IN_BRACKETS.findall(text)}
    if day := fields.get("done") or fields.get("completion"):
        fields["done"] = fields["completion"] = day
    return fields


class InlineField(NamedTuple):
    key: str
    value: str | None
    start: int
    """Of the key."""


def inline_fields(note: "Note") -> Iterator[InlineField]:
    """The note's own fields: none in code, and none that belong to a task."""
    if "::" not in note.text:
        return
    prose, of_tasks = note.structure.prose, {task.line for task in note.tasks}
    start = note.body_start
    for line in prose[start:].split("\n"):
        if "::" in line and note.line_of(start) not in of_tasks:
            for found in [*_IN_BRACKETS.finditer(line)] or filter(None, [_WHOLE_LINE.match(line)]):
                value = (
                    note.text[start + found.start(2) : start + found.end(2)] if BLANK in line else found[2]
                )
                yield InlineField(found[1].strip(), value.strip() or None, start + found.start(1))
        start += len(line) + 1
