"""The conversation on screen. It follows the end until the user scrolls away."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice, zip_longest
from typing import NamedTuple

from textual import events
from textual.geometry import Offset, Region
from textual.strip import Strip
from textual.widget import Widget

from zenith_tui.ui.chat.turn_layout import CardTitle, Piece, pieces_of, plain, rows_of
from zenith_tui.ui.markdown.spans import DECORATION, Clickable, Row
from zenith_tui.ui.markdown.styles import DIM, PLAIN, SELECTED
from zenith_tui.workspace.chat.transcript import Card, Transcript, Turn

WHEEL_ROWS = 3
WELCOME = (
    "Ask about your notes, or have them changed.",
    "",
    "/        commands and skills",
    "@        notes",
    "Ctrl+J   new line",
    "Ctrl+O   open or fold tool calls",
    "PgUp     scroll",
    "Esc      stop, or leave",
)
_BLANK = Row([], DECORATION)


class ChatPosition(NamedTuple):
    turn: int
    piece: int
    row: int


class ChatLine(NamedTuple):
    place: ChatPosition
    piece: Piece
    row: Row


@lru_cache(maxsize=256)
def _strip(row: Row, width: int) -> Strip:
    return row.strip().adjust_cell_length(width, PLAIN)


class TranscriptView(Widget):
    DEFAULT_CSS = "TranscriptView { height: 1fr; }"
    ALLOW_SELECT = False

    def __init__(self, transcript: Transcript, follow_link: Callable[[Clickable], None]) -> None:
        super().__init__()
        self._transcript, self._follow_link = transcript, follow_link
        self._top: ChatPosition | None = None
        self._newest: list[Turn] = []
        self._lines: list[ChatLine] = []
        self._unfolded: dict[Turn, set[int]] = {}
        self._drag: tuple[Offset, Offset] | None = None

    def redraw(self) -> None:
        if self._drag or not self.size.width:
            return  # the text holds still under the pointer
        if self._newest != (newest := self._transcript.turns[-1:]):
            self._newest, self._top = newest, None  # the user has asked something
        height = self.size.height
        lines = list(islice(self._from(self._top), height + 1)) if self._top else []
        if len(lines) <= height:
            self._top = None
            lines = list(islice(self._before(ChatPosition(len(self._transcript.turns), 0, 0)), height))[::-1]
        before, self._lines = self._lines, lines[:height] or self._welcome()
        changed = [y for y, (old, new) in enumerate(zip_longest(before, self._lines)) if old != new]
        self.refresh(*(Region(0, y, self.size.width, 1) for y in (*changed, height - 1)))

    def move(self, rows: int) -> None:
        if self._lines and self._transcript.turns:
            first = self._lines[0].place
            passed = list(
                islice(self._before(first), -rows) if rows < 0 else islice(self._from(first), rows + 1)
            )
            self._top = passed[-1].place if passed else self._top
            self.redraw()

    def toggle_cards(self) -> None:
        cards = {
            turn: {place for place, part in enumerate(turn.parts) if isinstance(part, Card)}
            for turn in self._transcript.turns
        }
        self._unfolded = {} if any(self._unfolded.values()) else cards
        self.redraw()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Past Textual's styling of each line, which would take several times as long as all the rest."""
        return [self._strip_at(y).crop(crop.x, crop.right) for y in crop.line_range]

    def _strip_at(self, y: int) -> Strip:
        width = self.size.width
        if self._top and y == self.size.height - 1:
            return _strip(rows_of(plain("↓ more".center(width), DIM), width)[0], width)
        strip = _strip(self._lines[y].row if y < len(self._lines) else _BLANK, width)
        if (span := self._dragged_columns(y)) and span[0] < span[1]:
            left, middle, right = (strip.crop(*ends) for ends in ((0, span[0]), span, (span[1], width)))
            return Strip.join([left, middle.apply_style(SELECTED), right])
        return strip

    def on_resize(self) -> None:
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.move(-WHEEL_ROWS)

    def on_mouse_scroll_down(self) -> None:
        self.move(WHEEL_ROWS)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._drag = event.offset, event.offset
        self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._drag:
            self._drag = self._drag[0], event.offset.clamp(*self.size)
            self.refresh()

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if not self._drag:
            return
        if self._drag[0] == self._drag[1]:
            self._press(*self._drag[0])
        else:
            spans = [(line, self._dragged_columns(y)) for y, line in enumerate(self._lines)]
            texts = (line.row.strip().crop(*span).text.rstrip() for line, span in spans if span)
            self.app.copy_to_clipboard("\n".join(texts))
        self._drag = None
        self.release_mouse()
        self.refresh()
        self.redraw()

    def _dragged_columns(self, y: int) -> tuple[int, int] | None:
        if not self._drag or self._drag[0] == self._drag[1]:
            return None
        start, end = sorted(self._drag, key=lambda offset: (offset.y, offset.x))
        if not start.y <= y <= end.y:
            return None
        return start.x if y == start.y else 0, end.x + 1 if y == end.y else self.size.width

    def _press(self, x: int, y: int) -> None:
        if self._top and y == self.size.height - 1:
            self._top = None
        elif y < len(self._lines):
            place, piece, row = self._lines[y]
            if isinstance(piece, CardTitle) and place.turn < len(self._transcript.turns):
                turn = self._transcript.turns[place.turn]
                self._unfolded[turn] = self._unfolded.get(turn, set()) ^ {piece.part}
                self._top = self._lines[0].place
            elif (link := row.link_at(x)) and link.kind != "task":
                self._follow_link(link)

    def _welcome(self) -> list[ChatLine]:
        return [line for text in WELCOME for line in self._lines_of(0, 0, plain(text, DIM))]

    def _pieces(self, number: int) -> list[Piece]:
        turn = self._transcript.turns[number]
        return pieces_of(turn, self._unfolded.get(turn, ()))

    def _lines_of(self, turn: int, number: int, piece: Piece) -> list[ChatLine]:
        rows = rows_of(piece, self.size.width)
        return [ChatLine(ChatPosition(turn, number, index), piece, row) for index, row in enumerate(rows)]

    def _from(self, start: ChatPosition) -> Iterator[ChatLine]:
        for turn in range(start.turn, len(self._transcript.turns)):
            for number, piece in enumerate(self._pieces(turn)):
                if (turn, number) >= start[:2]:
                    yield from (line for line in self._lines_of(turn, number, piece) if line.place >= start)

    def _before(self, end: ChatPosition) -> Iterator[ChatLine]:
        """Nearest first."""
        for turn in reversed(range(min(end.turn + 1, len(self._transcript.turns)))):
            for number, piece in reversed(list(enumerate(self._pieces(turn)))):
                if (turn, number) <= end[:2]:
                    lines = self._lines_of(turn, number, piece)
                    yield from (line for line in reversed(lines) if line.place < end)
