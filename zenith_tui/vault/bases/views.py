"""Runs one view of a base: filter, sort, limit, group, summarize. Only the page asked for gets cells."""

import functools
from collections.abc import Callable, Hashable
from typing import Any

from zenith_tui.errors import ZenithError
from zenith_tui.vault.bases import limits
from zenith_tui.vault.bases.base_files import File, FileSet
from zenith_tui.vault.bases.cells import to_cell
from zenith_tui.vault.bases.definition import Base, BaseView, FilterGroup, Ordering, qualified
from zenith_tui.vault.bases.formula_compiler import Compiler
from zenith_tui.vault.bases.limits import FormulaError
from zenith_tui.vault.bases.table import BaseColumn, BaseRow, BaseTable, CellPart, RowGroup, TableCell
from zenith_tui.vault.bases.values import (
    Value,
    composed,
    identity,
    is_empty,
    is_truthy,
    size_of,
    sort_key,
    to_text,
)
from zenith_tui.vault.disk import fold
from zenith_tui.vault.links import parse_link
from zenith_tui.wording import counted

MOST_PROBLEMS = 5

_SUMMARIES = {
    "average": "values.mean()",
    "min": "values.min()",
    "max": "values.max()",
    "sum": "values.sum()",
    "range": "if(values.latest(), values.latest() - values.earliest(), values.max() - values.min())",
    "median": "values.median()",
    "stddev": "values.stddev()",
    "earliest": "values.earliest()",
    "latest": "values.latest()",
    "checked": 'values.filter(value.isType("boolean") && value).length',
    "unchecked": 'values.filter(value.isType("boolean") && !value).length',
    "empty": "values.filter(value.isEmpty()).length",
    "filled": "values.filter(!value.isEmpty()).length",
    "unique": "values.filter(!value.isEmpty()).unique().length",
}


def run_view(
    base: Base, name: str, files: FileSet, this: File | None, offset: int = 0, count: int | None = None
) -> BaseTable:
    if (number := base.find_view(name)) is None:
        names = ", ".join(view.name for view in base.views)
        raise ZenithError(f"The base has no view named {name}. Its views are: {names}.")
    view = base.views[number]
    run = _ViewRun(base, view, Compiler(base.formulas, this))
    matched = run.keep(view.filters, run.keep(base.filters, files.rows))
    if view.group_by and view.group_order is not None:
        matched = run.in_listed_groups(matched, view.group_by)
    for ordering in reversed(view.sort):
        matched = _sorted(matched, run.column(ordering.column), ordering.descending)
    rows = matched[: view.limit]
    groups, start, end = [], 0, len(rows) if count is None else offset + count
    for key, members in run.groups(rows, view.group_by) if view.group_by else [(None, rows)]:
        if page := members[max(offset - start, 0) : max(end - start, 0)]:
            summaries = run.summaries(members) if view.group_by else {}
            cell = run.cell(key) if view.group_by else None
            groups.append(RowGroup(cell, len(members), [run.row(file) for file in page], summaries))
        start += len(members)
    return BaseTable(
        views=[each.name for each in base.views],
        view=number,
        columns=[run.heading(column) for column in view.columns],
        grouped_by=run.heading(view.group_by.column) if view.group_by else None,
        groups=groups,
        summaries=run.summaries(rows),
        total=len(rows),
        matched=len(matched),
        problems=run.problems[:MOST_PROBLEMS],
    )


class _ViewRun:
    def __init__(self, base: Base, view: BaseView, compiler: Compiler) -> None:
        self._base, self._view, self._compiler = base, view, compiler
        self.column = functools.cache(compiler.column)
        self.problems: list[str] = []
        self._summary = functools.cache(self._compile_summary)
        self._values: list[Value] = [None]
        """The variable `values` of the summaries."""
        self._size = 0
        self._group_places = {_group_name(key): place for place, key in enumerate(view.group_order or ())}

    def keep(self, filters: FilterGroup | str, files: list[File]) -> list[File]:
        if isinstance(filters, str):
            return self._passing(filters, files)
        if filters.conjunction == "and" or not filters.filters:
            for each in filters.filters:
                files = self.keep(each, files)
            return files
        failing = files
        for each in filters.filters:
            passing = set(self.keep(each, failing))
            failing = [file for file in failing if file not in passing]
        if filters.conjunction == "not":
            return failing
        left_out = set(failing)
        return [file for file in files if file not in left_out]

    def _passing(self, source: str, files: list[File]) -> list[File]:
        test, passing, failures = self._compiler.expression(source), [], []
        for file in files:
            if type(result := test(file)) is FormulaError:
                failures.append((file, result))
            elif result and is_truthy(result):
                passing.append(file)
        if failures:
            file, error = failures[0]
            where = file.path if len(failures) == 1 else f"{counted(len(failures), 'file')}, as {file.path}"
            self.problems.append(f"The filter `{source[:200]}` failed for {where}: {error}")
        return passing

    def in_listed_groups(self, files: list[File], by: Ordering) -> list[File]:
        key_of = self.column(by.column)
        return [file for file in files if _group_name(key_of(file)) in self._group_places]

    def groups(self, files: list[File], by: Ordering) -> list[tuple[Value, list[File]]]:
        key_of = self.column(by.column)
        groups: dict[Hashable, tuple[Value, list[File]]] = {}
        for file in files:
            key = None if is_empty(key := key_of(file)) else key
            groups.setdefault(identity(key), (key, []))[1].append(file)
        if places := self._group_places:
            return sorted(groups.values(), key=lambda group: places.get(_group_name(group[0]), len(places)))
        return _sorted(list(groups.values()), lambda group: group[0], by.descending)

    def heading(self, column: str) -> BaseColumn:
        return BaseColumn(
            column, self._base.title_of(column), self._view.summaries.get(qualified(column), "")
        )

    def row(self, file: File) -> BaseRow:
        name = TableCell(file.name, [CellPart(file.name, "file", file.path)])
        columns = self._view.columns
        cells = [name if each == "file.name" else self.cell(self.column(each)(file)) for each in columns]
        return BaseRow(file.path, cells)

    def cell(self, value: Value) -> TableCell:
        try:
            self._size += limits.ITEM_SIZE + size_of(value)
        except FormulaError as error:
            value = error
        if self._size > limits.LARGEST_ANSWER:
            raise ZenithError("The table is too large. Give the view a limit, or fewer columns.")
        return to_cell(value)

    def summaries(self, files: list[File]) -> dict[str, TableCell]:
        cells = {}
        for column in self._view.columns if files else ():
            if name := self._view.summaries.get(qualified(column)):
                values = list(map(self.column(column), files))
                self._values[0] = [value for value in values if type(value) is not FormulaError]
                problem = f"{name} of {column} leaves out the cells that failed."
                if len(self._values[0]) < len(values) and problem not in self.problems:
                    self.problems.append(problem)
                cells[column] = self.cell(self._summary(name)(files[0]))
        return cells

    def _compile_summary(self, name: str) -> Callable[[File], Value]:
        if source := self._base.summaries.get(name) or _SUMMARIES.get(name.lower()):
            return self._compiler.expression(source, {"values": self._values})
        return lambda _: FormulaError(f'The base has no summary "{name}".')


def _group_name(key: Value) -> str:
    """The same for a value and for its spelling in `groupOrder`."""
    if isinstance(key, list):
        return ", ".join(map(_group_name, key))
    text = "" if key is None else composed(to_text(key))
    return fold(parse_link(text).target) if text.startswith("[[") else text


def _sorted(items: list[Any], value_of: Callable[[Any], Value], descending: bool) -> list[Any]:
    """Stable. What is empty or has failed comes last, in either direction."""
    keyed, last = [], []
    for item in items:
        if is_empty(value := value_of(item)) or type(value) is FormulaError:
            last.append(item)
        else:
            keyed.append((sort_key(value), item))
    keyed.sort(key=lambda pair: pair[0], reverse=descending)
    return [item for _, item in keyed] + last
