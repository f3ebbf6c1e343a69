"""A base's YAML, read into its filters, formulas and views. What belongs to other layouts is ignored."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from zenith_tui.errors import ZenithError
from zenith_tui.vault.bases.limits import LONGEST_BASE, MOST_COLUMNS
from zenith_tui.vault.disk import fold
from zenith_tui.vault.markdown.front_matter import Value, read_yaml

# YAML takes it for a tag, and the filter would silently vanish.
_BARE_NEGATION = re.compile(r"^[ \t]*(?:-|filters:)[ \t]+!", re.M)
_FILE_TITLES = {"ctime": "created time", "mtime": "modified time", "ext": "extension", "folder": "folder"}


class FilterGroup(NamedTuple):
    conjunction: str
    """`and`, `or` or `not`."""
    filters: "list[FilterGroup | str]"


class Ordering(NamedTuple):
    column: str
    descending: bool


@dataclass(frozen=True)
class BaseView:
    name: str
    filters: FilterGroup | str
    columns: list[str]
    sort: list[Ordering]
    group_by: Ordering | None
    group_order: list[Value] | None
    """If given, only these groups show."""
    limit: int | None
    summaries: dict[str, str]
    """By `qualified` column."""


@dataclass(frozen=True)
class Base:
    filters: FilterGroup | str
    formulas: dict[str, str]
    summaries: dict[str, str]
    titles: dict[str, str]
    """By `qualified` column."""
    views: list[BaseView]

    def find_view(self, name: str) -> int | None:
        """The first, if no name is given."""
        for spell in (str, fold):
            for number, view in enumerate(self.views):
                if not name or spell(view.name) == spell(name):
                    return number
        return None

    def title_of(self, column: str) -> str:
        kind, _, name = qualified(column).partition(".")
        return self.titles.get(qualified(column)) or (
            _FILE_TITLES.get(name, f"file {name}") if kind == "file" else name
        )


def qualified(column: str) -> str:
    return column if column.startswith(("note.", "file.", "formula.")) else f"note.{column}"


def read_base(text: str) -> Base:
    if len(text) > LONGEST_BASE:
        raise ZenithError(f"A base has at most {LONGEST_BASE:,} characters. Split it.")
    if negation := _BARE_NEGATION.search(text):
        line = text.count("\n", 0, negation.start()) + 1
        raise ZenithError(f"The filter in line {line} of the base starts with `!`, so it needs quotes.")
    document = read_yaml(text)
    if document.problem:
        raise ZenithError("The base is not valid YAML (line {}): {}.".format(*document.problem))
    top = document.values
    titles = _texts(top.get("display"), "display")  # as the first version of Bases wrote them
    for column, settings in _mapping(top.get("properties"), "properties").items():
        if isinstance(settings, dict) and isinstance(title := settings.get("displayName"), str):
            titles[column] = title
    views = [_view(_mapping(view, "a view")) for view in _list(top.get("views"))]
    return Base(
        _filters(top.get("filters")),
        _texts(top.get("formulas"), "formulas"),
        _texts(top.get("summaries"), "summaries"),
        {qualified(column): title for column, title in titles.items()},
        views or [_view({})],
    )


def _view(view: dict[str, Value]) -> BaseView:
    columns = list(dict.fromkeys(_text(column, "a column") for column in _list(view.get("order"))))
    sort = [_ordering(each) for each in _list(view.get("sort"))]
    if max(len(columns), len(sort)) > MOST_COLUMNS:
        raise ZenithError(f"A view has at most {MOST_COLUMNS} columns.")
    limit = _text(view.get("limit"), "limit") or "0"
    if not limit.isdecimal() or len(limit) > 15:
        raise ZenithError(f"In a base, limit is a whole number, and not {limit[:40]}.")
    summaries = _texts(view.get("summaries"), "summaries")
    return BaseView(
        name=_text(view.get("name"), "a view's name") or _text(view.get("type"), "type").title() or "Table",
        filters=_filters(view.get("filters")),
        columns=columns or ["file.name"],
        sort=sort,
        group_by=_ordering(view["groupBy"]) if view.get("groupBy") else None,
        group_order=order if isinstance(order := view.get("groupOrder"), list) else None,
        limit=int(limit) or None,
        summaries={qualified(column): name for column, name in summaries.items()},
    )


def _ordering(written: Value) -> Ordering:
    if not isinstance(written, dict):
        return Ordering(_text(written, "a property to sort by"), descending=False)
    column = _text(written.get("property") or written.get("column"), "a property to sort by")
    return Ordering(column, _text(written.get("direction"), "direction").upper() == "DESC")


def _filters(written: Value) -> FilterGroup | str:
    if isinstance(written, str) and written.strip():
        return written
    if not isinstance(written, dict):
        return FilterGroup("and", _members(written) if isinstance(written, list) else [])
    if unknown := written.keys() - {"and", "or", "not"}:
        raise ZenithError(
            f"A group of filters is `and`, `or` or `not`, and not `{min(unknown)[:80]}`. "
            "If that is a filter, put it in quotes."
        )
    return FilterGroup("and", [FilterGroup(key, _members(members)) for key, members in written.items()])


def _members(written: Value) -> list[FilterGroup | str]:
    return [_filters(member) for member in _list(written) if member]


def _list(written: Value) -> list[Value]:
    return written if isinstance(written, list) else [written] if written else []


def _mapping(written: Value, what: str) -> dict[str, Value]:
    if written and not isinstance(written, dict):
        raise ZenithError(f"In a base, {what} must be `key: value` lines.")
    return written if isinstance(written, dict) else {}


def _texts(written: Value, what: str) -> dict[str, str]:
    return {key: _text(value, f"{key} in {what}") for key, value in _mapping(written, what).items()}


def _text(written: Value, what: str) -> str:
    if isinstance(written, list | dict):
        raise ZenithError(f"In a base, {what} must be text. Put it in quotes.")
    return written or ""
