"""The CommonMark parser's events, flattened, with offsets in characters and adjoining text joined."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

_PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_WIKILINKS
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_MATH
)
_PAIRED = ("\n```", "\n~~~", "%%")
_OUTERMOST = re.compile(r"\n\n(?=#|[^\W\d])")
_DEFINITION = re.compile(r"\n(\[[^][\\\s^][^][\\\n]{0,200}\]):[ \t]*(?:<([^<>\\\n]+)>|([^\s<>\\]+))")
LOOK_BACK = 50_000
MOST_TRIES = 4


class Event(NamedTuple):
    name: str
    """The parser's own: `Text`, or for a container `Paragraph` and later `/Paragraph`."""
    value: Any
    start: int


def fresh_start(text: str, before: int) -> int:
    """A place where parsing can begin as if nothing came earlier: outside any list, code or comment."""
    places = [found.end() for found in _OUTERMOST.finditer(text, max(before - LOOK_BACK, 0), max(before, 0))]
    marks = [mark for mark in _PAIRED if mark[-1] in text]  # one character is found far sooner than three
    opening = "\n" + text[:3]
    for place in islice(reversed(places), MOST_TRIES):
        if not any((text.count(mark, 0, place) + opening.startswith(mark)) % 2 for mark in marks):
            return place
    return 0


def read_events(text: str, start: int) -> Iterator[Event]:
    """Parsing begins at `start`, knowing where the reference-style links defined before it lead."""
    first_line = text[: text.find("\n", 0, start) + 1]  # apart, which saves copying a long text
    earlier = _DEFINITION.findall("\n" + first_line) + _DEFINITION.findall(text, 0, start)
    definitions = "".join(f"{label}: <{quoted or bare}>\n\n" for label, quoted, bare in earlier)
    body = definitions + text[start:]
    encoded = b"" if body.isascii() else body.encode(errors="replace")
    byte, position = 0, start - len(definitions)
    run: list[str] = []
    run_start = run_end = 0
    raw_events: Any = _PARSER.events_with_range(encoded.decode() or body)
    for raw, where in raw_events:
        name, value = _named(raw)
        if name == "Text" and run and where["start"] == run_end:
            run.append(value)
            run_end = where["end"]
            continue
        if run:
            yield Event("Text", "".join(run), run_start)
            run = []
        if name == "End":
            yield Event("/" + _named(value)[0], None, position)
            continue
        step = where["start"] - byte
        if encoded:
            passed = len(encoded[min(byte, byte + step) : max(byte, byte + step)].decode(errors="ignore"))
            step = passed if step > 0 else -passed
        byte, position = where["start"], position + step
        if name != "Text":
            yield Event(*(_named(value) if name == "Start" else (name, value)), position)
        elif text.startswith(value, position) and where["end"] - byte == len(value.encode()):
            run, run_start, run_end = [value], position, where["end"]
        else:  # an entity, which is shorter than its source: joining would shift what follows
            yield Event(name, value, position)


def _named(raw: Any) -> tuple[str, Any]:
    return (raw, None) if isinstance(raw, str) else next(iter(raw.items()))
