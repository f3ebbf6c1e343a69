"""Where each tile goes. Pure arithmetic: no widgets and no panes.

Every layout is two levels deep: the area is cut into bands along one axis, and each band into tiles
along the other. Each cut has weights, which resizing changes. They are kept per layout and number
of tiles, so opening a pane and closing it again restores the sizes.
"""

import math
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

from zenith_tui.config.settings import LayoutName

NOTE: Literal["note"] = "note"
TileId = int | Literal["note"]
"""A pane's id, or the one note tile."""
Bands = list[list[TileId]]
Side = Literal["left", "right", "up", "down"]

LAYOUTS: tuple[LayoutName, ...] = ("grid", "columns", "rows", "main", "stack")
MAIN_SHARE = 0.6
MIN_WIDTH, MIN_HEIGHT = 10, 3
"""A resize stops here. A small terminal can still force less."""
USABLE_WIDTH, USABLE_HEIGHT = 30, 10
"""With its frame. In less, an agent's input line is cut off, so tiles are stacked until there is room."""


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Tiling(Struct):
    layout: LayoutName = "grid"
    order: list[TileId] = []
    focused: TileId | None = None
    zoomed: bool = False
    weights: dict[str, list[float]] = {}
    recent: list[TileId] = []
    """Least recently focused first."""

    def add(self, tile: TileId) -> None:
        if tile not in self.order:
            self.order.append(tile)
            self.recent.insert(0, tile)
        if self.focused is None:
            self.focus(tile)

    def remove(self, tile: TileId) -> None:
        if tile in self.order:
            self.order.remove(tile)
            self.recent.remove(tile)
        if tile == self.focused:
            self.focused, self.zoomed = self.recent[-1] if self.recent else None, False
        self.zoomed &= len(self.order) > 1

    def replace(self, old: TileId, new: TileId) -> None:
        self.order = [new if tile == old else tile for tile in self.order]
        self.recent = [new if tile == old else tile for tile in self.recent]
        if self.focused == old:
            self.focused = new

    def focus(self, tile: TileId) -> None:
        if tile in self.order:
            self.focused = tile
            self.recent.remove(tile)
            self.recent.append(tile)

    def swap(self, one: TileId, other: TileId) -> None:
        first, second = self.order.index(one), self.order.index(other)
        self.order[first], self.order[second] = other, one

    def zoom(self, zoomed: bool) -> None:
        self.zoomed = zoomed and len(self.order) > 1

    def next_layout(self) -> None:
        self.layout, self.zoomed = LAYOUTS[(LAYOUTS.index(self.layout) + 1) % len(LAYOUTS)], False

    def adopt(self, saved: "Tiling") -> None:
        """Take over a saved arrangement, for those of its tiles that exist."""
        self.layout, self.weights = saved.layout, saved.weights
        self.order.sort(key=lambda tile: saved.order.index(tile) if tile in saved.order else len(saved.order))
        for tile in saved.recent:
            self.focus(tile)
        self.zoomed = saved.zoomed and self.focused == saved.focused

    def after(self, tile: TileId, steps: int) -> TileId:
        return self.order[(self.order.index(tile) + steps) % len(self.order)]

    def arrange(self, width: int, height: int) -> dict[TileId, Rect]:
        """The tiles that show, frames included. They cover the area and do not overlap."""
        if self.zoomed and self.focused is not None:
            return {self.focused: Rect(0, 0, width, height)}
        return self._tiled(width, height)

    def neighbour(self, tile: TileId, side: Side, width: int, height: int) -> TileId | None:
        """Of the tiles that touch this side, the one focused last. In a stack, left is up."""
        if not self._bands(width, height):
            position = self.order.index(tile) + (-1 if side in ("left", "up") else 1)
            return self.order[position] if 0 <= position < len(self.order) else None
        rects = self._tiled(width, height)
        return next(
            (other for other in reversed(self.recent) if _touch(rects[tile], rects[other], side)), None
        )

    def move_edge(self, tile: TileId, side: Side, cells: int, width: int, height: int) -> bool:
        """Move one edge of a tile right or down (or back, if negative). False if that edge is fixed."""
        if self.zoomed or not (bands := self._bands(width, height)):
            return False
        band = next(number for number, tiles in enumerate(bands) if tile in tiles)
        sideways = side in ("left", "right")
        if sideways == self._bands_are_columns():
            cut, count, position = None, len(bands), band
        else:
            cut, count, position = band, len(bands[band]), bands[band].index(tile)
        before = position - 1 if side in ("left", "up") else position
        if not 0 <= before < count - 1:
            return False
        length, least = (width, MIN_WIDTH) if sideways else (height, MIN_HEIGHT)
        sizes = [size for _, size in _cut(length, self._weights(bands, cut))]
        cells = max(min(0, least - sizes[before]), min(cells, max(0, sizes[before + 1] - least)))
        if cells:
            sizes[before] += cells
            sizes[before + 1] -= cells
            self.weights[self._key(bands, cut)] = [max(size, 0.01) for size in sizes]
        return True

    def _tiled(self, width: int, height: int) -> dict[TileId, Rect]:
        if not self.order:
            return {}
        if not (bands := self._bands(width, height)):
            return self._stacked(width, height)
        columns = self._bands_are_columns()
        across, along = (width, height) if columns else (height, width)
        rects = {}
        for band, (offset, breadth) in enumerate(_cut(across, self._weights(bands, None))):
            spans = _cut(along, self._weights(bands, band))
            for tile, (start, size) in zip(bands[band], spans, strict=True):
                rects[tile] = (
                    Rect(offset, start, breadth, size) if columns else Rect(start, offset, size, breadth)
                )
        return rects

    def _stacked(self, width: int, height: int) -> dict[TileId, Rect]:
        """The focused tile is open, and each of the others is one line: its title."""
        line = int(height >= len(self.order) - 1 + USABLE_HEIGHT)
        sizes = [
            height - line * (len(self.order) - 1) if tile == self.focused else line for tile in self.order
        ]
        tops = accumulate(sizes, initial=0)
        return {
            tile: Rect(0, top, width, size) for tile, top, size in zip(self.order, tops, sizes, strict=False)
        }

    def _bands(self, width: int, height: int) -> Bands:
        """The layout's best shape in which every tile is usable. None at all means a stack."""
        across, along = width // USABLE_WIDTH, height // USABLE_HEIGHT
        if self.layout == "main" and width * (1 - MAIN_SHARE) < USABLE_WIDTH:
            across = 1
        if not self._bands_are_columns():
            across, along = along, across
        shapes = (bands for bands in self._shapes() if len(bands) <= max(across, 1))
        return next((bands for bands in shapes if max(map(len, bands)) <= max(along, 1)), [])

    def _shapes(self) -> Iterator[Bands]:
        """The best first. Only a grid has a choice."""
        tiles = self.order
        if self.layout == "main":
            yield [band for band in (tiles[:1], tiles[1:]) if band]
        elif self.layout == "grid":
            square = math.ceil(math.sqrt(len(tiles)))
            for per_band in sorted(range(1, len(tiles) + 1), key=lambda count: abs(count - square)):
                yield [tiles[start : start + per_band] for start in range(0, len(tiles), per_band)]
        elif self.layout != "stack":
            yield [[tile] for tile in tiles]

    def _bands_are_columns(self) -> bool:
        return self.layout in ("columns", "main")

    def _key(self, bands: Bands, band: int | None) -> str:
        shape = "" if bands == next(self._shapes()) else f"x{len(bands[0])}"
        return f"{self.layout}/{len(self.order)}{shape}/{'bands' if band is None else band}"

    def _weights(self, bands: Bands, band: int | None) -> list[float]:
        count = len(bands if band is None else bands[band])
        chosen = self.weights.get(self._key(bands, band), [])
        if len(chosen) == count and min(chosen) > 0:
            return chosen
        if self.layout == "main" and band is None and count == 2:
            return [MAIN_SHARE, 1 - MAIN_SHARE]
        return [1.0] * count


def _cut(length: int, weights: list[float]) -> list[tuple[int, int]]:
    """Start and size of each part."""
    total = sum(weights)
    edges = [round(length * reached / total) for reached in accumulate(weights[:-1], initial=0.0)]
    return [(start, end - start) for start, end in pairwise([*edges, length])]


def _touch(a: Rect, b: Rect, side: Side) -> bool:
    if side in ("left", "up"):
        a, b = b, a
    if a == b:
        return False
    if side in ("left", "right"):
        return a.x + a.width == b.x and a.y < b.y + b.height and b.y < a.y + a.height
    return a.y + a.height == b.y and a.x < b.x + b.width and b.x < a.x + a.width
