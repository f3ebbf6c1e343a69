"""A note's properties, as a small table above its text."""

from collections.abc import Iterator
from itertools import accumulate

from rich.cells import cell_len, set_cell_size

from zenith_tui.errors import printable
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.blocks import DrawnBlock, Prose
from zenith_tui.ui.markdown.inline import property_value
from zenith_tui.ui.markdown.spans import DECORATION, Clickable, Span
from zenith_tui.vault.markdown.front_matter import read_front_matter, scalars

WIDEST_KEY = 18
_BAR = Span("┊ ", styles.DIM)


def property_blocks(source: str) -> Iterator[DrawnBlock]:
    """`source` is the front matter alone. Invalid properties are shown as they are written."""
    matter = read_front_matter(source)
    lines = source.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    if matter.problem:
        number, reason = matter.problem
        warning = Span(f"Invalid properties (line {number}): {reason}", styles.CONFLICT)
        written = [Span(line, offset=start) for line, start in zip(lines, starts, strict=False)]
        for span in (warning, *(span for span in written if span.text.strip() not in ("", "---"))):
            yield Prose(max(span.offset, 0), [span], first_margin=[_BAR], margin=[_BAR])
        return
    key_width = min(max(map(cell_len, matter.values), default=0), WIDEST_KEY) + 2
    for key, value in matter.values.items():
        start = position = starts[matter.lines[key] - 1]
        spans: list[Span] = []
        for item in scalars(value):
            found = source.find(item, max(position, start + len(key)))
            position = position if found < 0 else found + len(item)
            span = Span(item.replace("\n", " "), offset=DECORATION if found < 0 else found)
            spans += [Span(" · ", styles.DIM)] if spans else []
            if key.lower() in ("tags", "tag"):
                spans.append(span._replace(style=styles.TAG, link=Clickable("tag", item.lstrip("#"), found)))
            else:
                spans += property_value(span)
        label = Span(set_cell_size(printable(key), key_width - 1) + " ", styles.DIM)
        yield Prose(start, spans, first_margin=[_BAR, label], margin=[_BAR, Span(" " * key_width)])
