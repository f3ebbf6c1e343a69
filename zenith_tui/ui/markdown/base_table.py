"""A base's result as lines on screen. A row is one line, and leads to its file."""

from collections.abc import Container, Iterator

from rich.style import Style

from zenith_tui.errors import printable
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.spans import Clickable, Span, shortened, width_of, wrap
from zenith_tui.vault.bases.table import BaseColumn, BaseTable, CellPart, TableCell
from zenith_tui.wording import counted

PAGE_ROWS = 100
NARROWEST_COLUMN = 14
"""Of those that are cut. Columns that would get less are left for the next screenful."""

_GAP = Span(" │ ", styles.DIM)
_SPACE = Span("  ")
_PART_STYLES = {
    "file": styles.LINK,
    "link": styles.LINK,
    "url": styles.LINK,
    "unresolved": styles.UNRESOLVED,
    "tag": styles.TAG,
    "error": styles.CONFLICT,
}

Cell = list[Span]


class BaseTableLayout:
    """Its controls are links of kind `base`, whose target is `view:N`, `rows:N` or `columns:N`."""

    def __init__(self, table: BaseTable, offset: int, first_row: int) -> None:
        self._table, self._offset, self._first_row = table, offset, first_row
        self._titles = [[Span(_one_line(column.title), styles.BOLD)] for column in table.columns]
        self._rows = [
            [self._cell(cell, Clickable("file", row.path, offset, number)) for cell in row.cells]
            for number, row in enumerate(table.rows, 1)
        ]
        self._summaries = [self._summary(group.summaries) for group in table.groups]
        self._totals = self._summary(table.summaries)
        everything = filter(None, (self._titles, *self._rows, *self._summaries, self._totals))
        self._natural = [max(1, *map(width_of, cells)) for cells in zip(*everything, strict=True)]

    def lines(self, width: int, first_column: int) -> list[list[Span]]:
        """The first column always shows, and after it those from `first_column` on."""
        table, widths = self._table, self._widths(width, first_column)
        lines = _flow([*self._views(), *(self._controls(first_column, widths) if self._rows else ())], width)
        for message in self._messages():
            lines += wrap([message], width)
        if not self._rows:
            return lines

        def line(cells: list[Cell], to_right: Container[int] = ()) -> list[Span]:
            fitted = (_fit(cells[column], room, right=column in to_right) for column, room in widths.items())
            return [span for cell in fitted for span in (_GAP, *cell)][1:]

        def rule(joint: str) -> list[Span]:
            return [Span(f"─{joint}─".join("─" * room for room in widths.values()), styles.DIM)]

        lines += line(self._titles), rule("┼")
        numeric = {column for column in widths if self._is_numeric(column)}
        rows = iter(self._rows)
        for group, summary in zip(table.groups, self._summaries, strict=True):
            if table.grouped_by and group.key:
                name = f"{table.grouped_by.title}: {group.key.text or 'none'} ({group.total:,})"
                lines.append(_fit([Span(_one_line(name), styles.heading(2))], width))
            lines += (line(next(rows), numeric) for _ in group.rows)
            lines += [line(summary, numeric)] if summary else []
        lines += (rule("┼"), line(self._totals, numeric)) if self._totals else ()
        lines.append(rule("┴"))
        return lines + (_flow([*self._paging(place=-1)], width) if table.total > PAGE_ROWS else [])

    def _widths(self, width: int, first_column: int) -> dict[int, int]:
        """As many columns as fit. Spare room goes to those that are cut, and twice as fast to the first."""
        natural, widths, room = self._natural, dict[int, int](), width + len(_GAP.text)
        for column in (0, *range(max(first_column, 1), len(natural))):
            least = min(natural[column], NARROWEST_COLUMN)
            if len(widths) < 2:
                least = max(min(least, room // (2 - len(widths)) - len(_GAP.text)), 1)
            elif least + len(_GAP.text) > room:
                break
            widths[column] = least
            room -= least + len(_GAP.text)
        for column in [0, *widths] * max(room, 0):
            if room > 0 and widths[column] < natural[column]:
                widths[column], room = widths[column] + 1, room - 1
        return widths

    def _is_numeric(self, column: int) -> bool:
        return all(type(row.cells[column].value) in (int, float, type(None)) for row in self._table.rows)

    def _views(self) -> Iterator[Span]:
        for number, name in enumerate(self._table.views):
            text = _one_line(name)
            if number == self._table.view:
                yield self._control(f"[{text}]", f"view:{number}", styles.BOLD)
            else:
                yield self._control(text, f"view:{number}")
        yield Span(self._table.count, styles.DIM)

    def _messages(self) -> Iterator[Span]:
        table = self._table
        yield from (Span(problem, styles.CONFLICT) for problem in table.problems)
        if table.partial:
            yield Span("The vault is still being indexed.", styles.DIM)
        for number, column in enumerate(table.columns):  # a cell is too narrow for its message
            cells = (row.cells[number].parts for row in table.rows)
            if error := next((parts[0] for parts in cells if parts and parts[0].kind == "error"), None):
                yield Span(f"{column.title}: {error.text}", styles.CONFLICT)

    def _controls(self, first_column: int, widths: dict[int, int]) -> Iterator[Span]:
        if self._table.total > PAGE_ROWS:
            yield from self._paging(place=0)
        if first_column > 1:
            yield self._control("‹ first columns", "columns:1")
        if hidden := len(self._natural) - (following := max(widths) + 1):
            yield self._control(f"{counted(hidden, 'more column')} ›", f"columns:{following}")

    def _paging(self, place: int) -> Iterator[Span]:
        first, end = self._first_row, self._first_row + len(self._rows)
        if first:
            yield self._control("‹ previous", f"rows:{max(first - PAGE_ROWS, 0)}", place=place)
        yield Span(f"rows {first + 1:,}-{end:,}", styles.DIM)
        if end < self._table.total:
            yield self._control("next ›", f"rows:{end}", place=place)

    def _control(self, text: str, target: str, style: Style = styles.BULLET, place: int = 0) -> Span:
        return Span(text, style, link=Clickable("base", target, self._offset, place))

    def _summary(self, summaries: dict[str, TableCell]) -> list[Cell]:
        def cell(column: BaseColumn) -> Cell:
            if column.id not in summaries:
                return []
            value, text = summaries[column.id].value, summaries[column.id].text
            if isinstance(value, float) and abs(value) > 1:
                text = f"{value:.2f}"
            return [Span(_one_line(f"{column.summary} "), styles.DIM), Span(_one_line(text), styles.BOLD)]

        return [cell(column) for column in self._table.columns] if summaries else []

    def _cell(self, cell: TableCell, row: Clickable) -> Cell:
        if isinstance(cell.value, bool):
            return [Span("[✓]" if cell.value else "[ ]", styles.DONE if cell.value else styles.DIM, link=row)]
        spans = [span for part in cell.parts for span in (Span(", ", link=row), _part(part, row))]
        return spans[1:] or [Span("", link=row)]


def _part(part: CellPart, row: Clickable) -> Span:
    link = row
    if part.kind in ("link", "unresolved"):
        link = row._replace(kind="note", target=part.target)
    elif part.kind == "file" or part.kind == "url" or part.kind == "tag":
        link = row._replace(kind=part.kind, target=part.target)
    text = "error" if part.kind == "error" else _one_line(part.text)
    return Span(text, _PART_STYLES.get(part.kind, styles.PLAIN), link=link)


def _one_line(text: str) -> str:
    return printable(text.replace("\n", " ").replace("\t", " "))


def _flow(items: list[Span], width: int) -> list[list[Span]]:
    """Side by side, without breaking any across lines."""
    lines: list[list[Span]] = [[]]
    for item in items:
        if lines[-1] and width_of([*lines[-1], _SPACE, item]) > width:
            lines.append([])
        lines[-1] += (_SPACE, item) if lines[-1] else _fit([item], min(width, width_of([item])))
    return lines


def _fit(cell: Cell, room: int, *, right: bool = False) -> Cell:
    if (spare := room - width_of(cell)) >= 0:
        link = cell[0].link if cell and cell[0].style is styles.PLAIN else None
        padding = Span(" " * spare, link=link)
        return [padding, *cell] if right else [*cell, padding]
    return shortened(cell, room)
