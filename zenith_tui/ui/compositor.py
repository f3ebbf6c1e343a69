"""Turns laid-out widgets into a frame.

Textual's compositor renders every widget that touches a changed region, covered or not, and cuts each row at
every other widget's edges. This one renders only what shows, and cuts a row only where something covers it.
"""

import sys
from collections.abc import Iterable

from rich.console import Console
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

Columns = tuple[int, int]
"""The first, and the one after the last."""
_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)])
"""They are left out and not replaced, since they were laid out with no width."""


def compose_frame(
    layers: Iterable[tuple[Widget, Region, Region]], changed: Iterable[Region], console: Console
) -> str:
    """`layers` has each widget with its region and the part of that which is not clipped, the front first."""
    wanted = _columns_by_row(changed)
    uncovered = {y: [(0, sys.maxsize)] for y in wanted}
    drawn: list[tuple[int, int, str]] = []
    for widget, region, visible in layers:
        pieces = [
            (y, start, end)
            for y in visible.line_range
            if uncovered.get(y)
            for start, end in _cover(uncovered[y], *visible.column_span)
            if start < wanted[y][1] and end > wanted[y][0]
        ]
        if pieces:
            top, bottom = pieces[0][0], pieces[-1][0] + 1
            strips = widget.render_lines(Region(0, top - region.y, region.width, bottom - top))
            for y, start, end in pieces:
                if y - top < len(strips):  # one that has lost its place has fewer, until the next layout
                    strip = strips[y - top].crop(start - region.x, end - region.x)
                    drawn.append((y, start, _without_controls(strip).render(console)))
    # From left to right, so that a border mends what a terminal with wider emoji has spilled on it.
    return "".join([f"\x1b[{y + 1};{x + 1}H{text}" for y, x, text in sorted(drawn)])


def _without_controls(strip: Strip) -> Strip:
    """Textual's widgets would pass on an escape sequence in a name or a paste. A pane's rows hold none."""
    if type(strip) is not Strip or strip.text.isprintable():
        return strip
    return Strip([segment._replace(text=segment.text.translate(_CONTROLS)) for segment in strip])


def _columns_by_row(regions: Iterable[Region]) -> dict[int, Columns]:
    rows: dict[int, Columns] = {}
    for region in regions:
        start, end = region.column_span
        for y in region.line_range:
            known = rows.get(y, (start, end))
            rows[y] = min(known[0], start), max(known[1], end)
    return rows


def _cover(gaps: list[Columns], start: int, end: int) -> list[Columns]:
    """Takes these columns out of the gaps, and returns those that were in them."""
    taken, left = [], []
    for gap_start, gap_end in gaps:
        if gap_end <= start or end <= gap_start:
            left.append((gap_start, gap_end))
            continue
        taken.append((max(gap_start, start), min(gap_end, end)))
        if gap_start < start:
            left.append((gap_start, start))
        if end < gap_end:
            left.append((end, gap_end))
    gaps[:] = left
    return taken
