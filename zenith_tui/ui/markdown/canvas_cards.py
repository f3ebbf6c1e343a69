"""A canvas (JSON Canvas 1.0) in reading order: group by group, and in each from the top left."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import msgspec

from zenith_tui.errors import ZenithError
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.blocks import DrawnBlock, HeadingBlock, Prose
from zenith_tui.ui.markdown.live_part import LiveBlock, LivePart, PartSpec
from zenith_tui.ui.markdown.spans import Span
from zenith_tui.vault.kinds import note_name
from zenith_tui.vault.markdown.plain_text import plain_text
from zenith_tui.wording import cut_to

MOST_CARDS = 5000
MOST_GROUPS = 300
LONGEST_NAME = 50
FILE_CARD_CHARACTERS = 1000
_ARROWS = {(False, True): "→", (True, False): "←", (True, True): "↔", (False, False): "—"}
_INDENT = Span("  ")


class _Card(msgspec.Struct):
    id: str = ""
    type: str = "text"
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    text: str | None = None
    label: str | None = None
    url: str | None = None
    file: str | None = None
    subpath: str | None = None

    @property
    def name(self) -> str:
        first_line = plain_text((self.text or "").strip().partition("\n")[0][:500]).strip()
        name = first_line or self.label or self.url or note_name(self.file or "") or f"(empty {self.type})"
        return cut_to(name, LONGEST_NAME)

    def holds(self, other: "_Card") -> bool:
        return (
            self.width * self.height > other.width * other.height
            and self.x <= other.x + other.width / 2 <= self.x + self.width
            and self.y <= other.y + other.height / 2 <= self.y + self.height
        )


class _Edge(msgspec.Struct, rename="camel"):
    from_node: str = ""
    to_node: str = ""
    from_end: str | None = None
    to_end: str | None = None
    label: str | None = None


class _Canvas(msgspec.Struct):
    nodes: list[_Card] = []
    edges: list[_Edge] = []


def canvas_blocks(text: str, make_part: Callable[[PartSpec], LivePart]) -> list[DrawnBlock]:
    """Blocks for a large canvas. A scroll position is an offset, so they are spread evenly over the text."""
    try:
        blocks = list(_CanvasOrder(_load(text), make_part).blocks(None, level=1))
    except ZenithError as error:
        return [Prose(0, [Span(str(error), styles.CONFLICT)])]
    for number, block in enumerate(blocks):
        block.offset = number * len(text) // len(blocks)
    if blocks:
        blocks[0].gap = None
    return blocks


def _load(text: str) -> _Canvas:
    try:
        canvas = msgspec.json.decode(text.strip() or "{}", type=_Canvas)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ZenithError(f"This is not a valid canvas: {error}. Press e for its source.") from error
    if len(canvas.nodes) > MOST_CARDS or sum(card.type == "group" for card in canvas.nodes) > MOST_GROUPS:
        raise ZenithError(f"A canvas is shown up to {MOST_CARDS:,} cards and {MOST_GROUPS} groups.")
    return canvas


class _CanvasOrder:
    def __init__(self, canvas: _Canvas, make_part: Callable[[PartSpec], LivePart]) -> None:
        self._make_part = make_part
        self._cards = {card.id: card for card in canvas.nodes}
        self._edges: dict[str, list[_Edge]] = defaultdict(list)
        for edge in canvas.edges:
            self._edges[edge.from_node].append(edge)
        groups = sorted((c for c in canvas.nodes if c.type == "group"), key=lambda c: c.width * c.height)
        self._members: dict[int | None, list[_Card]] = defaultdict(list)
        for card in sorted(canvas.nodes, key=lambda card: (card.type == "group", card.y, card.x)):
            self._members[next((id(group) for group in groups if group.holds(card)), None)].append(card)

    def blocks(self, group: int | None, level: int) -> Iterator[DrawnBlock]:
        for card in self._members[group]:
            if card.type == "group":
                title = Span(card.label or "Group", styles.heading(level + 1))
                yield HeadingBlock(0, [title], level + 1, gap=[])
            else:
                yield LiveBlock(0, self._make_part(_spec_of(card)), gap=[])
            yield from self._connections(card)
            yield from self.blocks(id(card), level + 1)

    def _connections(self, card: _Card) -> Iterator[DrawnBlock]:
        for edge in self._edges.pop(card.id, ()):
            if other := self._cards.get(edge.to_node):
                arrow = Span(f"{_ARROWS[edge.from_end == 'arrow', edge.to_end != 'none']} ", styles.BULLET)
                label = Span(f"{' '.join(edge.label.split())}: " if edge.label else "", styles.ITALIC)
                yield Prose(0, [label, Span(other.name)], first_margin=[_INDENT, arrow], margin=[_INDENT] * 2)


def _spec_of(card: _Card) -> PartSpec:
    if not card.file:
        return PartSpec(language="card", text=card.text or card.url or "")
    subpath = card.subpath or ""
    label = note_name(card.file) + subpath.replace("#", "›")
    return PartSpec(
        f"/{card.file}{subpath}",
        label,
        (max(int(min(card.width, 1e6)), 0), 0),
        most_characters=FILE_CARD_CHARACTERS,
    )
