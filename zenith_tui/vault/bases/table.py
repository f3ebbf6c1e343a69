"""A view's result, as it crosses the pipe from the worker."""

from typing import Any, Literal

from msgspec import Struct

from zenith_tui.wording import counted


class CellPart(Struct, array_like=True, gc=False):
    text: str
    kind: Literal["text", "file", "link", "unresolved", "url", "tag", "error"] = "text"
    target: str = ""
    """A file's path, a link's destination, an address or a tag."""


class TableCell(Struct, array_like=True):
    value: Any
    """As in JSON: a date is ISO text, a link is `[[...]]`, and a failure is `{"error": ...}`."""
    parts: list[CellPart]
    """As it is shown. They are separated by commas."""

    @property
    def text(self) -> str:
        return ", ".join(part.text for part in self.parts)


class BaseColumn(Struct, array_like=True):
    id: str
    """As in the view's `order`."""
    title: str
    summary: str = ""
    """The name of its summary."""


class BaseRow(Struct, array_like=True):
    path: str
    cells: list[TableCell]


class RowGroup(Struct, array_like=True):
    key: TableCell | None
    """None in a view that is not grouped."""
    total: int
    rows: list[BaseRow]
    """Those that fall on the page."""
    summaries: dict[str, TableCell]


class BaseTable(Struct):
    views: list[str]
    view: int
    columns: list[BaseColumn]
    grouped_by: BaseColumn | None
    groups: list[RowGroup]
    summaries: dict[str, TableCell]
    """By column, over all rows."""
    total: int
    """The rows of the view, on any page."""
    matched: int
    """As `total`, before the view's limit."""
    problems: list[str]
    partial: bool = False
    """Whether some notes are not indexed yet."""

    @property
    def rows(self) -> list[BaseRow]:
        return [row for group in self.groups for row in group.rows]

    @property
    def count(self) -> str:
        limited = f"{self.total:,} of " if self.total < self.matched else ""
        return f"{limited}{counted(self.matched, 'result')}"

    def summary_text(self, summaries: dict[str, TableCell]) -> str:
        return "; ".join(
            f"{column.summary} of {column.title}: {summaries[column.id].text or 'none'}"
            for column in self.columns
            if column.id in summaries
        )
