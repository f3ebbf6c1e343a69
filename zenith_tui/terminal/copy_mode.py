"""Reading and copying scrollback by keyboard, with vi's keys and the usual ones."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from zenith_tui.terminal.glyphs import FILLER
from zenith_tui.terminal.inputs import Key
from zenith_tui.terminal.snapshot import Point
from zenith_tui.terminal.viewport import Unit, Viewport

LARGEST_COUNT = 9999

_WORD = re.compile(r"[\w\x00]+|[^\w\s\x00][^\w\s]*")
_SPACED_WORD = re.compile(r"\S+")


@dataclass
class Search:
    """A query being typed."""

    origin: Point
    query: str = ""
    found: bool = True


class CopyMode:
    """Give it every key while `active`."""

    def __init__(self, viewport: Viewport) -> None:
        self._viewport = viewport
        self.search: Search | None = None
        self.backwards = True
        self._query = ""
        self._count = 0
        self._copied = ""
        self._column = 0
        """Where the caret would be if the row were long enough."""
        self.commands = {key: run for keys, run in self._bindings().items() for key in keys.split()}

    def _bindings(self) -> dict[str, Callable[[], object]]:
        return {
            "h left": lambda: self._step(-1),
            "l right": lambda: self._step(1),
            "k up": lambda: self._move_lines(-1),
            "j down": lambda: self._move_lines(1),
            "w ctrl+right": lambda: self._to_word(_WORD),
            "b ctrl+left": lambda: self._to_word(_WORD, backwards=True),
            "e": lambda: self._to_word(_WORD, end=True),
            "W": lambda: self._to_word(_SPACED_WORD),
            "B": lambda: self._to_word(_SPACED_WORD, backwards=True),
            "E": lambda: self._to_word(_SPACED_WORD, end=True),
            "0 home": lambda: self._go(Point(self._caret.line, 0)),
            "^": lambda: self._go(Point(self._caret.line, len(self._cells) - len(self._cells.lstrip(" ")))),
            "$ end": lambda: self._go(Point(self._caret.line, len(self._cells) - 1)),
            "{": lambda: self._to_paragraph(-1),
            "}": lambda: self._to_paragraph(1),
            "H": lambda: self._go(self._viewport.point(0, 0)),
            "M": lambda: self._go(self._viewport.point(0, self._height // 2)),
            "L": lambda: self._go(self._viewport.point(0, self._height)),
            "g ctrl+home": lambda: self._go(Point(self._viewport.snapshot.first_line, 0)),
            "G ctrl+end": lambda: self._go(Point(-1, 0)),
            "ctrl+y": lambda: self._viewport.scroll(-1),
            "ctrl+e": lambda: self._viewport.scroll(1),
            "ctrl+u": lambda: self._turn_page(-max(self._height // 2, 1)),
            "ctrl+d": lambda: self._turn_page(max(self._height // 2, 1)),
            "ctrl+b pageup": lambda: self._turn_page(-self._height),
            "ctrl+f pagedown": lambda: self._turn_page(self._height),
            "v space": lambda: self._toggle_selection("cell"),
            "V": lambda: self._toggle_selection("line"),
            "ctrl+v": lambda: self._toggle_selection("block"),
            "o": self._swap_ends,
            "y enter": self._copy,
            "/": lambda: self._begin_search(backwards=False),
            "?": lambda: self._begin_search(backwards=True),
            "n": lambda: self._find(self._query, self._caret, self.backwards),
            "N": lambda: self._find(self._query, self._caret, not self.backwards),
            "escape": self._back_out,
            "q ctrl+c": self.leave,
        }

    @property
    def active(self) -> bool:
        return self._viewport.caret is not None

    def enter(self) -> None:
        viewport = self._viewport
        x, y = viewport.terminal.cursor if not viewport.lines_back else (0, self._height - 1)
        self.search, self._count = None, 0
        viewport.place_caret(x, y)
        self._go(viewport.point(x, y))

    def leave(self) -> None:
        self.search = None
        self._viewport.to_bottom()

    def reaches_far(self, key: Key) -> bool:
        """Whether the key goes, or prepares to go, through the whole scrollback."""
        return self.search is not None or key.name in ("g", "ctrl+home", "/", "?", "n", "N")

    def press(self, key: Key) -> str:
        """Returns the text to put on the clipboard, if the key copied any."""
        name = key.name
        if self.search:
            self._edit_search(self.search, key)
        elif name in "123456789" or (name == "0" and self._count):
            self._count = min(self._count * 10 + int(name), LARGEST_COUNT)
        else:
            count, self._count = self._count or 1, 0
            for _ in range(count if name in self.commands else 0):
                before = self._viewport.caret, self._viewport.top
                self.commands[name]()
                if not self.active or (self._viewport.caret, self._viewport.top) == before:
                    break
        copied, self._copied = self._copied, ""
        return copied

    def paste(self, text: str) -> None:
        if self.search:
            self._set_query(self.search, self.search.query + text[:200].partition("\n")[0].strip("\r"))

    @property
    def _height(self) -> int:
        return self._viewport.terminal.rows

    @property
    def _caret(self) -> Point:
        return self._viewport.caret or Point(-1, 0)

    @property
    def _cells(self) -> str:
        return self._viewport.snapshot.row(self._caret.line)[0].rstrip(" ")

    def _go(self, point: Point) -> None:
        snapshot = self._viewport.snapshot
        line = snapshot.clamp(point.line)
        x = self._column = min(max(point.x, 0), snapshot.width - 1)
        self._viewport.move_caret(Point(line, x - (snapshot.row(line)[0][x : x + 1] == FILLER)))

    def _step(self, direction: int) -> None:
        line, x = self._caret
        is_wide = self._cells[x + 1 : x + 2] == FILLER
        self._go(Point(line, x + (2 if direction > 0 and is_wide else direction)))

    def _move_lines(self, lines: int) -> None:
        self._go(Point(self._caret.line + lines, self._column))

    def _turn_page(self, lines: int) -> None:
        line = self._caret.line
        self._viewport.scroll(lines)
        self._go(Point(line + lines, self._column))

    def _to_word(self, word: re.Pattern[str], backwards: bool = False, end: bool = False) -> None:
        caret = self._caret
        for line in self._viewport.snapshot.lines_from(caret.line, backwards):
            ends = [
                found.start() + len(found[0].rstrip(FILLER)) - 1 if end else found.start()
                for found in word.finditer(line.cells)
            ]
            here = line.offset(caret) if line.first <= caret.line <= line.last else None
            if beyond := [x for x in ends if here is None or (x < here if backwards else x > here)]:
                self._go(line.point(beyond[-1 if backwards else 0]))
                return

    def _to_paragraph(self, direction: int) -> None:
        snapshot, line = self._viewport.snapshot, self._caret.line
        passed_text = bool(self._cells)
        while snapshot.clamp(line + direction) != line:
            line += direction
            has_text = bool(snapshot.row(line)[0].strip(" "))
            if passed_text and not has_text:
                break
            passed_text |= has_text
        self._go(Point(line, 0))

    def _toggle_selection(self, unit: Unit) -> None:
        self._viewport.toggle_selection(self._caret, unit)

    def _swap_ends(self) -> None:
        if selection := self._viewport.selection:
            self._viewport.swap_ends()
            self._go(selection.anchor)

    def _copy(self) -> None:
        """With nothing selected, the caret's line."""
        if self._viewport.selection is None:
            self._toggle_selection("line")
        self._copied = self._viewport.selected_text()
        self.leave()

    def _back_out(self) -> None:
        if self._viewport.selection:
            self._viewport.clear_selection()
        else:
            self.leave()

    def _begin_search(self, backwards: bool) -> None:
        self.search, self.backwards = Search(self._caret), backwards

    def _edit_search(self, search: Search, key: Key) -> None:
        if key.name == "enter":
            self.search = None
            if search.query:
                self._query = search.query
            else:
                self._find(self._query, self._caret, self.backwards)
        elif key.name in ("escape", "ctrl+c"):
            self._set_query(search, "")
            self.search = None
        elif key.name in ("backspace", "ctrl+h", "ctrl+u"):
            self._set_query(search, "" if key.name == "ctrl+u" else search.query[:-1])
        elif key.text:
            self._set_query(search, search.query + key.text)

    def _set_query(self, search: Search, query: str) -> None:
        # What found nothing finds nothing with more typed after it, and scrollback is long.
        hopeless = not search.found and query.startswith(search.query)
        self._go(search.origin)
        search.query = query
        search.found = not hopeless and (self._find(query, search.origin, self.backwards) or not query)

    def _find(self, query: str, origin: Point, backwards: bool) -> bool:
        self._viewport.highlight(query)
        match = self._viewport.snapshot.find(query, origin, backwards) if query else None
        if match:
            self._viewport.reveal(match.line, centered=True)
            self._go(match)
        return match is not None
