"""A turn, cut into pieces that each lay themselves out alone.

Only the pieces on screen are ever laid out, and only the last one changes while an answer streams, so
neither a long chat nor a long answer makes a frame cost more.
"""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rich.style import Style

from zenith_tui.ui.chat.markdown_parts import Part, cut
from zenith_tui.ui.markdown.document import render
from zenith_tui.ui.markdown.spans import DECORATION, Row, Span, shortened, showable, width_of, wrap
from zenith_tui.ui.markdown.styles import BOLD, DIM, PLAIN
from zenith_tui.ui.widgets.diff_rows import SIGN_STYLES, changed_lines
from zenith_tui.wording import cut_to
from zenith_tui.workspace.chat.transcript import Card, Remark, Turn, Words

PLAIN_CHARACTERS = 2000
PASSAGE_CHARACTERS = 160
REASON_CHARACTERS = 300
FOLDED_DIFF_LINES = 12

USER = Style(color="blue", bold=True)
ERROR = Style(color="red")
WARNING = Style(color="yellow")
_CARD_MARKS = {
    "running": Span("… ", WARNING),
    "done": Span("✓ ", Style(color="green")),
    "failed": Span("✗ ", ERROR),
    "stopped": Span("■ ", DIM),
}
_BAR = Span("┃ ", USER)
_INDENT, _NO_MARGIN = Span("  "), Span("")

_PLAIN_LINE = re.compile(rf"[^\n]{{1,{PLAIN_CHARACTERS}}}|(?<![^\n])(?=\n)")


class Markdown(NamedTuple):
    part: Part

    def rows(self, width: int) -> list[Row]:
        # The blank line keeps a leading rule from being read as a note's properties.
        rows = render(f"\n{self.part.text}\n", width)
        gap = [Row([], DECORATION)] * self.part.after_gap
        return gap + rows[self.part.continues_code : len(rows) - self.part.code_goes_on]


class Styled(NamedTuple):
    margin: Span
    spans: tuple[Span, ...]

    def rows(self, width: int) -> list[Row]:
        lines = wrap(self.spans, width - width_of([self.margin]))
        return [Row([self.margin, *line], DECORATION) for line in lines]


class CardTitle(NamedTuple):
    part: int
    """Its place among the turn's parts."""
    tool: str
    subject: str
    state: str
    unfolded: bool

    def rows(self, width: int) -> list[Row]:
        arrow = Span("▾ " if self.unfolded else "▸ ", DIM)
        spans = [arrow, _CARD_MARKS[self.state], Span(self.tool, BOLD), Span(f" {self.subject}", DIM)]
        return [Row(shortened(showable(spans), width), DECORATION)]


def plain(text: str, style: Style = PLAIN, margin: Span = _NO_MARGIN) -> Styled:
    return Styled(margin, (Span(text, style),))


Piece = Markdown | Styled | CardTitle
_GAP = plain("")


@lru_cache(maxsize=512)
def rows_of(piece: Piece, width: int) -> list[Row]:
    return piece.rows(width)


def pieces_of(turn: Turn, unfolded: Container[int]) -> list[Piece]:
    """`unfolded` holds the places of the cards that show their insides."""
    pieces = list(_request(turn))
    for place, part in enumerate(turn.parts):
        if not (isinstance(part, Card) and place and isinstance(turn.parts[place - 1], Card)):
            pieces.append(_GAP)
        match part:
            case Words():
                pieces += _markdown(part.text)
            case Remark():
                pieces.append(plain(part.text, DIM, Span("! ", WARNING)))
            case Card():
                pieces.append(CardTitle(place, part.tool, part.subject, part.state, place in unfolded))
                pieces += _insides(part, place in unfolded)
    if ending := _ending(turn):
        pieces += _GAP, ending
    if turn.undone:
        pieces += _GAP, plain("↶ Its changes were undone.", WARNING)
    return [*pieces, _GAP]


def _insides(card: Card, unfolded: bool) -> Iterator[Piece]:
    """Even a folded card shows what it changed, or why it failed."""
    margin, failed = Span("  ┊ ", DIM), card.state == "failed"
    if unfolded:
        yield from _plain_lines(card.arguments, PLAIN, Span("  │ ", DIM))
        yield from _plain_lines(card.result, ERROR if failed else DIM, margin)
    elif failed:
        reason = " ".join(card.result.split()) or "It gave no reason."
        yield plain(cut_to(reason, REASON_CHARACTERS), ERROR, margin)
    lines = [line for diff in card.diffs for line in _diff(diff.name, diff.unified)]
    shown = lines if unfolded else lines[:FOLDED_DIFF_LINES]
    yield from shown
    if hidden := len(lines) - len(shown):
        yield plain(f"… {hidden:,} more: Ctrl+O", DIM, _INDENT)


def _request(turn: Turn) -> Iterator[Piece]:
    if turn.command:
        yield plain(f"{turn.command} · {turn.note}", USER, _BAR)
    if passage := " ".join(turn.passage[:PASSAGE_CHARACTERS].split()):
        yield plain(f"“{passage}{'…' * (len(turn.passage) > PASSAGE_CHARACTERS)}”", DIM, _BAR)
    yield from _plain_lines(turn.prompt, BOLD, _BAR)
    if turn.sent_with:
        yield plain(f"with {', '.join(turn.sent_with)}", DIM, _BAR)


def _ending(turn: Turn) -> Styled | None:
    if turn.state == "failed":
        return plain(f"✗ {turn.error}", ERROR)
    if turn.state == "stopped":
        return plain("■ Stopped.", DIM)
    if turn.state == "running":
        doing = f"is retrying: {turn.delay}" if turn.delay else "is working"
        return plain(f"… {turn.agent or 'The agent'} {doing}", WARNING if turn.delay else DIM)
    if turn.outcome:
        return plain(f"✓ {turn.outcome}", DIM)
    return None if turn.answered else plain(f"{turn.agent} had nothing to say.", DIM)


@lru_cache(maxsize=64)
def _plain_lines(text: str, style: Style, margin: Span) -> list[Piece]:
    return [plain(line, style, margin) for line in _PLAIN_LINE.findall(text)]


@lru_cache(maxsize=64)
def _diff(name: str, unified: str) -> list[Piece]:
    """`unified` has no lines of context."""
    pieces: list[Piece] = []
    for is_change, group in groupby(unified.split("\n"), key=lambda line: line[:1] in SIGN_STYLES):
        lines = list(group)
        if is_change:
            removed, added = ([line[1:] for line in lines if line[0] == sign] for sign in "-+")
            for spans, sign, _ in changed_lines(removed, added):
                pieces.append(Styled(Span(f"  {sign} ", SIGN_STYLES[sign]), tuple(spans)))
        else:
            for line in lines:
                heading = Span("" if pieces else name, BOLD)
                pieces.append(Styled(_INDENT, (heading, Span(line.removeprefix("@@"), DIM))))
    return pieces


@lru_cache(maxsize=32)
def _markdown(text: str) -> list[Piece]:
    return [Markdown(part) for part in cut(text)]
