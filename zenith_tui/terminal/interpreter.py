"""Runs output on a screen. A run of sequences that keeps coming back is compiled."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from zenith_tui.terminal import tokenizer
from zenith_tui.terminal.cell_styles import ONLY_COLORS, Restyle
from zenith_tui.terminal.compiler import REPEAT, Program, compiled
from zenith_tui.terminal.glyphs import FILLER, JOINER, to_cells
from zenith_tui.terminal.reporter import Reporter
from zenith_tui.terminal.row_cache import RowCache
from zenith_tui.terminal.rows import parted
from zenith_tui.terminal.screen import Screen
from zenith_tui.terminal.sequences import LONGEST_CACHED, Sequences
from zenith_tui.terminal.side_margins import SideMargins

MOST_PROGRAMS = 8192
"""Room for a move to each cell of a usual pane."""
MOST_COUNTED = 4096
COMPILE_AT = 4
"""Uses of a run of sequences. Compiling it costs about as much as running it this often."""
SAMPLE = 512
"""Characters in which a picture or a gradient must show, for output to be taken for one."""
SHORTEST_STRETCH = 6
"""Cells of a picture between other output, on average."""

_NOTHING: Program = (), 0, None, None, 0, None
_LAST_MOVE = re.compile(r"\x1b\[([0-9]{1,4});([0-9]{1,4})H(?=(?:\x1b\[[0-9;:]*m)*\Z)")
_IDLE_MOVE = re.compile(r"\x1b\[[0-9;]*H(?=(?:\x1b\[(?:\?25[hl]|[0-9;]*[mr]))*\x1b\[[0-9]{1,4};[0-9]{1,4}H)")
"""One that another move follows before anything depends on it, as when vim parks the cursor."""
_COLORED_CELL = re.compile(ONLY_COLORS.pattern + r"([ -~\u2500-\u259f\u2800-\u28ff])")
_PICTURE = re.compile(r"8;2;[0-9;]*+m[^\x1b]" + r"\x1b\[[^m]*+m(?:\x1b\[[^m]*+m|)[^\x1b]" * SHORTEST_STRETCH)


class Interpreter:
    """Without a reporter, only what changes the screen is done."""

    def __init__(self, screen: Screen, reporter: Reporter | None = None) -> None:
        self._screen = screen
        self._sides = SideMargins(screen)
        self._steps = Sequences(screen, reporter, self.run)
        self._steps_between_sides = Sequences(screen, reporter, self.run, self._sides)
        self._uses: dict[str, int] = {}
        self._programs: dict[str, Program] = {"": _NOTHING}
        self._rows = RowCache(screen, self._run_text)

    def run(self, text: str) -> None:
        """`text` ends between sequences."""
        self._run_text(self.run_most(text))

    def run_most(self, text: str) -> str:
        """Returns an end that only draws, and is quicker run together with what follows."""
        is_picture = len(text) > SAMPLE and _PICTURE.search(text, 0, SAMPLE) and self._run_picture(text)
        unfinished = "" if is_picture else self._rows.run(text)
        self._screen.scrollback.trim()
        return unfinished

    def forget(self) -> None:
        """Programs hold style marks and columns, so they must go after a sweep or a resize."""
        for cache in (self._programs, self._rows, self._steps, self._steps_between_sides):
            cache.clear()
        self._programs[""] = _NOTHING

    def _run_picture(self, text: str) -> bool:
        """Cells that each bring their colours are drawn a row at a time. False if there are too few."""
        screen = self._screen
        before, *parts = _COLORED_CELL.split(text)
        firsts, seconds, cells, between = (parts[group::4] for group in range(4))
        ends = [end for end, other in enumerate(between, start=1) if other or end == len(between)]
        if len(ends) * SHORTEST_STRETCH >= len(cells):
            return False
        self._run_text(before)
        for start, end in pairwise([0, *ends]):
            colors = zip(firsts[start:end], seconds[start:end], strict=True)
            marks = screen.styles.recolorings(screen.pen, colors)
            if screen.sides:
                for screen.pen, cell in zip(marks, cells[start:end], strict=True):
                    self._run_plainly("", cell)
            else:
                screen.draw_in_colors("".join(cells[start:end]), "".join(marks))
            self._screen.after_text = True
            self._run_text(between[end - 1])
        return True

    def _run_text(self, text: str) -> None:
        if not text:
            return
        if not self._screen.after_text and "b" in text[:12] and REPEAT.match(text):
            text = "\x00" + text  # REP counts only straight after text, whichever read that came in.
        parts = tokenizer.split(text)
        each = iter(["", *parts] if parts[0] else parts[1:])
        pairs = zip(each, each)  # noqa: B905 (a keyword doubles the cost of the call)
        if not self._screen.sides:
            self._run_programs(pairs)
        for sequences, after in pairs:
            self._run_plainly(sequences, after)
        self._screen.after_text = bool(parts[-1])

    def _run_plainly(self, sequences: str, text: str = "") -> None:
        """One sequence after another, and then the text."""
        screen, sides = self._screen, self._sides
        if "b" in sequences and (repeat := REPEAT.match(sequences)):
            (sides if screen.sides else screen).repeat(int(repeat[1] or 0))
        for sequence in tokenizer.SEQUENCE.findall(sequences):
            step = (self._steps_between_sides if screen.sides else self._steps)[sequence]
            if isinstance(step, Restyle):
                screen.pen = step[screen.pen]
            elif step:
                step()
                if sides.wrap_due_at:
                    sides.forget_wrap_unless_still_due()
        if text:
            (sides if screen.sides else screen).draw(text)

    def _run_programs(self, pairs: Iterator[tuple[str, str]]) -> None:
        """Runs of sequences with the text after each, until side margins are set.

        Every word of a redraw passes through here, and a call would cost as much as drawing it. So the
        column, the pen and the cursor's row are local, and go back to the screen around its events.
        """
        screen, cached = self._screen, self._programs.get
        cursor, columns = screen.cursor, screen.columns
        x, pen, room = cursor.x, screen.pen, columns if screen.draws_simply else 0
        cells, marks, wraps = screen.rows[cursor.y]
        is_changed, last_line = False, None
        for sequences, text in pairs:
            program = cached(sequences)
            if program is None:
                pen, program = self._learn(sequences, pen)
            steps, down, line, column, ahead, restyle = program
            if steps:
                if is_changed:
                    screen.rows[cursor.y], is_changed = (cells, marks, wraps), False
                if down and cursor.y + down <= screen.bottom:
                    cursor.y += down
                else:
                    cursor.x, screen.pen = x, pen
                    for step in steps:
                        step()
                    if screen.sides:
                        self._run_plainly("", text)
                        return
                    cursor = screen.cursor
                    x, pen, room = cursor.x, screen.pen, columns if screen.draws_simply else 0
                cells, marks, wraps = screen.rows[cursor.y]
                last_line = None
            if column is not None:
                x = column
                if line != last_line and line is not None:
                    if is_changed:
                        screen.rows[cursor.y], is_changed = (cells, marks, wraps), False
                    screen.cursor_position(last_line := line)
                    cells, marks, wraps = screen.rows[cursor.y]
            elif ahead:
                x = x + ahead if x + ahead < columns else columns - 1
            if restyle is not None:
                pen = restyle[pen]
            if not text:
                continue
            if text.isascii():
                new, count = text, len(text)
            else:
                new = to_cells(text)
                count = room + 1 if JOINER in new else len(new)
            end = x + count
            if end > room:
                if is_changed:
                    screen.rows[cursor.y], is_changed = (cells, marks, wraps), False
                cursor.x, screen.pen = x, pen
                screen.draw(text)
                x, last_line = cursor.x, None
                cells, marks, wraps = screen.rows[cursor.y]
                continue
            length = len(cells)
            if x == length:
                cells += new
                marks += pen * count
            elif x > length:
                cells = cells.ljust(x) + new
                marks = marks.ljust(x) + pen * count
            else:
                if cells[x] == FILLER or (end < length and cells[end] == FILLER):
                    cells = parted(parted(cells, x), end)
                cells = f"{cells[:x]}{new}{cells[end:]}"
                if marks[x:end] != (new := pen * count):
                    marks = f"{marks[:x]}{new}{marks[end:]}"
            x, is_changed = end, True
        if is_changed:
            screen.rows[cursor.y] = cells, marks, wraps
        cursor.x, screen.pen = x, pen

    def _learn(self, sequences: str, pen: str) -> tuple[str, Program]:
        """The program, and the pen to run it with.

        A program that redraws only what changed ends most runs with a move to some cell. Such runs seldom
        come back, but what is left of them without the move does.
        """
        if move := _LAST_MOVE.search(sequences):
            idle = _IDLE_MOVE.match(sequences)
            rest = sequences[idle.end() if idle else 0 : move.start()] + sequences[move.end() :]
            if program := self._programs.get(rest) or self._compile_if_common(rest):
                steps, down, _, _, _, restyle = program
                column = min(int(move[2]) or 1, self._screen.columns) - 1
                return pen, self._keep(sequences, (steps, down, int(move[1]), column, 0, restyle))
        elif program := self._compile_if_common(sequences):
            return pen, program
        elif colors := ONLY_COLORS.fullmatch(sequences):  # Far quicker than parsing them.
            return self._screen.styles.recolorings(pen, [colors.groups()])[0], _NOTHING
        return pen, ((partial(self._run_plainly, sequences),), 0, None, None, 0, None)

    def _compile_if_common(self, sequences: str) -> Program | None:
        uses = self._uses.get(sequences, 0) + 1
        if uses >= COMPILE_AT and (program := compiled(sequences, self._screen, self._steps)):
            return self._keep(sequences, program)
        if len(self._uses) >= MOST_COUNTED:
            self._uses.clear()
        if len(sequences) <= LONGEST_CACHED:
            self._uses[sequences] = uses
        return None

    def _keep(self, sequences: str, program: Program) -> Program:
        if len(self._programs) >= MOST_PROGRAMS:
            self._programs.clear()
            self._programs[""] = _NOTHING
        self._programs[sequences] = program
        return program
