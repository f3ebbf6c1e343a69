"""Terminals to test with, and what must always be true of one."""

from zenith_tui.terminal.cell_styles import Style
from zenith_tui.terminal.glyphs import FILLER, width
from zenith_tui.terminal.grid import SKIPPED
from zenith_tui.terminal.terminal import Terminal


def fed(output: str | bytes, cols: int = 10, rows: int = 4, scrollback: int = 100) -> Terminal:
    terminal = Terminal(cols, rows, scrollback)
    terminal.feed(output.encode() if isinstance(output, str) else output)
    check_invariants(terminal)
    return terminal


def lines(terminal: Terminal, scrollback: int = 0) -> list[str]:
    """Without the empty ones at the end."""
    return "\n".join(terminal.text(scrollback)).rstrip("\n").split("\n")


def style_at(terminal: Terminal, x: int, y: int = 0) -> Style:
    return terminal.styles[terminal.screen.rows[y][1].ljust(terminal.cols)[x]]


def state(terminal: Terminal) -> object:
    """All that can be seen, in a form that compares between terminals."""
    screen = terminal.screen
    count = screen.scrollback.reach(screen.scrollback.limit)
    rows = screen.scrollback.rows[len(screen.scrollback.rows) - count :] + screen.rows
    looks = [
        (terminal.clusters.text(cells), [terminal.styles[mark] for mark in marks], wraps)
        for cells, marks, wraps in rows
    ]
    cursor = screen.cursor.x, screen.cursor.y
    return looks, cursor, terminal.styles[screen.pen], set(screen.mode), screen.charsets, terminal.title


def check_invariants(terminal: Terminal) -> None:
    screen = terminal.screen
    assert len(screen.rows) == len(screen.hidden_rows) == screen.lines
    assert 0 <= screen.cursor.x <= screen.columns
    assert 0 <= screen.cursor.y < screen.lines
    assert 0 <= screen.top <= screen.bottom < screen.lines
    screen.scrollback.reach(screen.scrollback.limit)
    for row in screen.scrollback.rows + screen.rows + screen.hidden_rows:
        cells, marks, _ = row
        assert row is not SKIPPED
        assert len(cells) == len(marks) <= screen.columns
        assert not cells.startswith(FILLER)
        for x, cell in enumerate(cells):
            is_filled = cells[x + 1 : x + 2] == FILLER
            if cell == FILLER:
                assert not is_filled
            elif terminal.clusters.text(cell) == cell:
                assert width(cell) == 1 + is_filled or cell > "\x7f", repr(cells)
                assert width(cell) <= 1 + is_filled, repr(cells)
                assert cell >= " "
