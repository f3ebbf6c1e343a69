"""Changing stretches of a note's text, or of each text card in a canvas, and leaving every other byte."""

import json
import re
from collections.abc import Callable, Iterable, Iterator

from zenith_tui.vault.kinds import is_canvas
from zenith_tui.vault.markdown.canvas import CanvasField, canvas_fields
from zenith_tui.vault.spans import Span

Splice = tuple[int, int, str]

_URL = re.compile(r"(?<![\w+.-])(?:[A-Za-z][A-Za-z0-9+.-]{0,31}://|mailto:|www\.)[^\s<>\"\]\0]+")


def urls_in(text: str) -> Iterator[Span]:
    return ((url.start(), url.start() + len(url[0].rstrip(").,;:!?'"))) for url in _URL.finditer(text))


def spliced(text: str, splices: Iterable[Splice]) -> str:
    pieces, position = list[str](), 0
    for start, end, new in sorted(splices):
        pieces += text[position:start], new
        position = end
    return "".join([*pieces, text[position:]])


def in_markdown_of(path: str, text: str, find: Callable[[str], Iterable[Splice]]) -> list[Splice]:
    """The splices that `find` gives for a note, or one for each card of a canvas in which it gives any."""
    if not is_canvas(path):
        return list(find(text))
    cards = ((card, list(find(card.value))) for card in canvas_fields(text) if card.key == "text")
    return [with_value(text, card, spliced(card.value, found)) for card, found in cards if found]


def with_value(canvas: str, field: CanvasField, value: str) -> Splice:
    escaped = not field.value.isascii() and canvas[field.start : field.end].isascii()
    return field.start, field.end, json.dumps(value, ensure_ascii=escaped)
