"""A note's properties: the YAML between `---` lines at its very start.

Values stay as they were written. YAML's own types would turn `no` into False and `12:30` into 750.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

import yaml

from zenith_tui.vault.markdown.body import FRONT_MATTER

Value: TypeAlias = "str | list[Value] | dict[str, Value] | None"

MAX_DEPTH = 32

NULLS = frozenset({"", "~", "null", "Null", "NULL"})


@dataclass(slots=True)
class FrontMatter:
    end: int = 0
    """Where the body starts; 0 if the note has no properties."""
    values: dict[str, Value] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    """The line of each key."""
    problem: tuple[int, str] | None = None
    """The line and the reason, if Obsidian would call the properties invalid."""

    def texts(self, name: str) -> list[str]:
        """The items of one property, whatever its letter case and whether or not it is a list."""
        return [item for key, value in self.values.items() if key.lower() == name for item in scalars(value)]


class Quoted(str):
    """Text that was not written bare, and so is no number or boolean."""

    __slots__ = ()


class _Invalid(Exception):
    def __init__(self, event: yaml.Event, reason: str) -> None:
        super().__init__(reason)
        self.problem = _line(event), reason


def read_front_matter(text: str, *, mark_quoted: bool = False) -> FrontMatter:
    if not (found := FRONT_MATTER.match(text)):
        return FrontMatter()
    matter = read_yaml(f"\n{found[1]}", mark_quoted=mark_quoted)  # so that lines are the note's
    matter.end = found.end()
    return matter


def read_yaml(source: str, *, mark_quoted: bool = False) -> FrontMatter:
    """Any document of `key: value` lines, such as a base."""
    matter = FrontMatter()
    try:
        events = yaml.parse(source, Loader=yaml.CBaseLoader)
        _read_document(map(_mark_quoted, events) if mark_quoted else events, matter)
    except _Invalid as error:
        matter.problem = error.problem
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        matter.problem = 1 + (mark.line if mark else 1), error.problem or "not valid YAML"
    except (yaml.YAMLError, UnicodeError):
        matter.problem = 2, "a control character is not allowed here"
    return matter


def scalars(value: Value) -> Iterator[str]:
    """Every piece of text in a value."""
    if isinstance(value, str):
        yield value
    elif value:
        for item in value.values() if isinstance(value, dict) else value:
            yield from scalars(item)


def _mark_quoted(event: yaml.Event) -> yaml.Event:
    if isinstance(event, yaml.ScalarEvent) and event.style:
        event.value = Quoted(event.value)
    return event


def _read_document(events: Iterator[yaml.Event], matter: FrontMatter) -> None:
    """Built from events, since a loader would expand aliases and recurse without limit.

    The properties before a fault are kept.
    """
    top = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
    if top is None:
        return
    if not isinstance(top, yaml.MappingStartEvent):
        raise _Invalid(top, "properties must be `key: value` lines")
    anchors: dict[str, str] = {}
    for event in _children(events):
        key = _key(event, events, anchors, 0)
        if key in matter.values:
            raise _Invalid(event, f"the key `{key}` appears twice")
        matter.lines[key] = _line(event)
        matter.values[key] = _value(next(events), events, anchors, 0)
    for _ in events:  # a fault may follow the last value
        pass


def _children(events: Iterator[yaml.Event]) -> Iterator[yaml.Event]:
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        yield event


def _key(event: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, str], depth: int) -> str:
    if isinstance(event, yaml.ScalarEvent):
        return str(event.value)
    return " ".join(scalars(_value(event, events, anchors, depth)))  # a template's `{{date}}`


def _value(event: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, str], depth: int) -> Value:
    if isinstance(event, yaml.ScalarEvent):
        if event.anchor:
            anchors[event.anchor] = event.value[:1000]
        text: str = event.value
        return None if not event.style and text in NULLS else text
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(event.anchor or "", f"*{event.anchor}")
    if depth == MAX_DEPTH:
        raise _Invalid(event, f"values are nested more than {MAX_DEPTH} deep")
    if isinstance(event, yaml.SequenceStartEvent):
        return [_value(item, events, anchors, depth + 1) for item in _children(events)]
    return {
        _key(key, events, anchors, depth + 1): _value(next(events), events, anchors, depth + 1)
        for key in _children(events)
    }


def _line(event: yaml.Event) -> int:
    return 1 + (event.start_mark.line if event.start_mark else 0)
