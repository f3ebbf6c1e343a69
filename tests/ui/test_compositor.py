import random

from rich.console import Console
from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip

from zenith_tui.terminal.terminal import Terminal
from zenith_tui.ui.compositor import compose_frame

SCREEN = Region(0, 0, 24, 10)


class Patterned:
    """Its cells say whose they are, and where in it."""

    def __init__(self, number: int, region: Region) -> None:
        self.number, self.region, self.was_rendered = number, region, False

    def cell(self, x: int, y: int) -> str:
        return chr(ord("a") + (7 * self.number + x + 3 * y) % 26)

    def render_lines(self, crop: Region) -> list[Strip]:
        self.was_rendered = True
        return [Strip([Segment(self.cell(x, y)) for x in crop.column_range]) for y in crop.line_range]


def test_each_changed_cell_shows_the_frontmost_widget_and_a_covered_one_is_not_rendered():
    draw, console = random.Random(1), Console()

    def some_region() -> Region:
        return Region(draw.randint(-3, 20), draw.randint(-3, 8), draw.randint(1, 20), draw.randint(1, 9))

    for _ in range(150):
        widgets = [
            Patterned(n, region) for n, region in enumerate([*(some_region() for _ in range(5)), SCREEN])
        ]
        changed = [some_region().intersection(SCREEN) for _ in range(2)]
        layers = [(each, each.region, each.region.intersection(SCREEN)) for each in widgets]
        terminal = Terminal(*SCREEN.size)
        terminal.feed(compose_frame(layers, changed, console).encode())
        drawn = set()
        for y, line in enumerate(terminal.text()):
            for x, cell in enumerate(line.ljust(SCREEN.width)):
                if cell != " " or any(region.contains(x, y) for region in changed):
                    front = next(each for each in widgets if each.region.contains(x, y))
                    assert cell == front.cell(x - front.region.x, y - front.region.y)
                    drawn.add(front)
        assert drawn == {each for each in widgets if each.was_rendered}


def test_a_widget_that_gives_too_few_rows_does_not_fail_the_frame():
    """As one does that has lost its place since the layout."""
    widget = Patterned(0, SCREEN)
    rows = widget.render_lines(SCREEN)
    widget.render_lines = lambda crop: rows[:2]
    frame = compose_frame([(widget, SCREEN, SCREEN)], [SCREEN], Console())
    assert (rows[1].text in frame, rows[2].text in frame) == (True, False)
