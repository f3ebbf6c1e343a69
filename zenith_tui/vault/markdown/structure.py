"""A note's block structure, from one pass of a CommonMark parser.

The parser knows nothing of Obsidian's own syntax. Its job is to say where the headings and blocks are, and
which text is code, so that the scanners for links and tags can run over the prose alone.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import pyromark

from zenith_tui.vault.spans import Span

BLANK = "\0"
"""Stands in `Structure.prose` for each character that is not prose."""

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_MATH | pyromark.Options.ENABLE_FOOTNOTES
)
_NEUTRAL = bytes.maketrans(b"?\0", b",,")
_CONTAINERS = frozenset({"Paragraph", "List", "Item", "BlockQuote", "Table", "CodeBlock", "Heading"})
_HTML_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<(pre|code|style|script)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.S)
_FENCED_OFF = re.compile(r"%%.*?%%|^\$\$[ \t]*\n[^$]*\$\$", re.S | re.M)


@dataclass(slots=True)
class Structure:
    prose: str = ""
    """The note, with code, math and HTML markup blanked. Offsets are the note's own."""
    headings: list[tuple[int, int, int]] = field(default_factory=list)
    """Level, start and end."""
    blocks: list[tuple[str, int, int]] = field(default_factory=list)
    """Kind, start and end, each before the blocks that it holds."""
    asides: list[tuple[str, int, int]] = field(default_factory=list)
    """Likewise the blocks that no id can name: `Rule`, `HtmlBlock` and `FootnoteDefinition`."""
    code: list[Span] = field(default_factory=list)


def read_structure(text: str, body_start: int) -> Structure:
    found = Structure()
    blanked: list[Span] = []
    events: Any = _PARSER.events_with_range(_one_byte_each(text, body_start))
    for event, where in events:
        if event == "Rule":
            found.asides.append((event, where["start"], where["end"]))
        if type(event) is str or "Text" in event or "End" in event:
            continue
        start, end = where["start"], where["end"]
        if tag := event.get("Start"):
            kind = tag if type(tag) is str else next(iter(tag))
            if kind in _CONTAINERS:
                found.blocks.append((kind, start, end))
            elif kind in ("HtmlBlock", "FootnoteDefinition"):
                found.asides.append((kind, start, end))
            if kind == "Heading":
                found.headings.append((int(tag[kind]["level"][1]), start, end))
            elif kind == "CodeBlock":
                found.code.append((start, end))
            elif kind == "HtmlBlock":
                blanked += (markup.span() for markup in _HTML_MARKUP.finditer(text, start, end))
        elif "Code" in event:
            found.code.append((start, end))
        elif (
            "InlineHtml" in event
            or "DisplayMath" in event
            or ("InlineMath" in event and not text[end : end + 1].isdigit())
        ):
            blanked.append((start, end))
    found.prose = _blank(text, sorted(blanked + found.code))
    if "%%" in found.prose or "$$" in found.prose:
        _set_comments_aside(found, body_start)
    return found


def _one_byte_each(text: str, body_start: int) -> str:
    """The same structure in ASCII, so that the parser's byte offsets are character offsets."""
    body = text[body_start:].encode("ascii", "replace").translate(_NEUTRAL)
    return "\n" * body_start + body.replace(b"[[", b",,").replace(b"]]", b",,").decode()


def _blank(text: str, spans: list[Span]) -> str:
    pieces, position = list[str](), 0
    for start, end in spans:
        end -= text[end - 1] == "\n"
        pieces += text[position:start], BLANK * (end - start)
        position = end
    return "".join([*pieces, text[position:]])


def _set_comments_aside(found: Structure, body_start: int) -> None:
    """What looks like a heading inside a comment or a block of math is none."""
    spans = [fenced.span() for fenced in _FENCED_OFF.finditer(found.prose, body_start)]
    ahead, headings = spans[::-1], []
    for heading in found.headings:
        _, start, end = heading
        while ahead and ahead[-1][1] <= start:
            ahead.pop()
        if not (ahead and ahead[-1][0] <= start and ahead[-1][1] >= end - 1):
            headings.append(heading)
    found.headings = headings
