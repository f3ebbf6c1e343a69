"""Turns a run of sequences into a program: the fewest calls of the screen's events that do the same."""

import re
from functools import partial

from zenith_tui.terminal import tokenizer
from zenith_tui.terminal.cell_styles import Restyle
from zenith_tui.terminal.screen import Screen
from zenith_tui.terminal.sequences import Sequences, Step

Program = tuple[tuple[Step, ...], int, int | None, int | None, int, Restyle | None]
"""What to call, and how many lines down that goes if it does nothing else short of the bottom margin. Then
what is too common to call for: the line to go to, as CUP counts it; the column to go to or else how far to
go right; and how the pen changes."""

REPEAT = re.compile(r"\x1b\[(\d{0,9})b")
_MAY_SET_SIDES = re.compile(r"\x1b\[[^\x1b@-~]+s")
_ALONG_THE_ROW = re.compile(r"\r|\x1b\[([0-9]{0,4})([GC])")
_DOWN = re.compile(r"\r\n|\x1b\[([0-9]{0,4})B")
_KEEPS_THE_COLUMN = re.compile(r"\x1b\[[0-9]{0,4}[AB]")
_SETS_THE_COLUMN = re.compile(r"\x1b\[[0-9]{0,4}(?:;([0-9]{0,4}))?[Hf]")
_IGNORES_THE_PEN = re.compile(r"\x1b\[(?:[0-9;]*[ABCDGHdfr]|\?(?:25|2026)[hl])")


def compiled(sequences: str, screen: Screen, known: Sequences) -> Program | None:
    """A change of pen and a move along the row are put off until something depends on them.

    That assumes that there are no side margins, so sequences that may set them get no program.
    """
    if _MAY_SET_SIDES.search(sequences):
        return None
    steps: list[Step] = []
    restyles: list[Restyle] = []
    column: int | None = None  # The cursor's, if that is known. It has yet to go there if `is_due`.
    is_due, ahead = False, 0
    if repeat := REPEAT.match(sequences):
        steps.append(partial(screen.repeat, int(repeat[1] or 0)))
    parts = tokenizer.SEQUENCE.findall(sequences)
    for sequence in parts:
        step = known[sequence]
        if isinstance(step, Restyle):
            restyles.append(step)
        elif along := _ALONG_THE_ROW.fullmatch(sequence):
            count = int(along[1] or 1) or 1
            if along[2] == "C" and column is None:
                ahead += count
            else:
                column = (column or 0) + count if along[2] == "C" else count - 1
                column, is_due, ahead = min(column, screen.columns - 1), True, 0
        elif step:
            if restyles and not _IGNORES_THE_PEN.fullmatch(sequence):
                steps.append(partial(_restyle, screen, Restyle.chained(restyles)))
                restyles = []
            if sequence == "\r\n":
                step, column, is_due, ahead = screen.index, 0, True, 0
            elif sets := _SETS_THE_COLUMN.fullmatch(sequence):
                column, is_due, ahead = min(int(sets[1] or 1) or 1, screen.columns) - 1, False, 0
            elif (column == 0 and sequence == "\x1b[K") or (column is not None and sequence == "\x1b[2K"):
                step = screen.clear_row
            elif ahead or not _KEEPS_THE_COLUMN.fullmatch(sequence):
                if ahead:
                    steps.append(partial(screen.cursor_forward, ahead))
                elif is_due and column is not None:
                    steps.append(partial(screen.cursor_to_column, column + 1))
                column, is_due, ahead = None, False, 0
            steps.append(step)
    if down := _lines_down(parts, known) if is_due else 0:
        # The steps may be left out. If they are not, a change of pen is made twice, which does no harm.
        restyles = [step for sequence in parts if isinstance(step := known[sequence], Restyle)]
    restyle = Restyle.chained(restyles) if restyles else None
    return tuple(steps), down, None, column if is_due else None, ahead, restyle


def _lines_down(parts: list[str], known: Sequences) -> int:
    """0 if the sequences do more than change the pen, and move down or along the row."""
    lines = 0
    for sequence in parts:
        if down := _DOWN.fullmatch(sequence):
            lines += int(down[1] or 1) or 1
        elif not (isinstance(known[sequence], Restyle) or _ALONG_THE_ROW.fullmatch(sequence)):
            return 0
    return lines


def _restyle(screen: Screen, restyle: Restyle) -> None:
    screen.pen = restyle[screen.pen]
