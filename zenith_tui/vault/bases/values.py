"""The values of formulas: their types, their text, and how they compare.

Null, booleans, strings, lists and objects are Python's own. Every number is a float, as in JavaScript.
"""

import math
import unicodedata
from collections.abc import Hashable
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from zenith_tui.vault.bases import limits
from zenith_tui.vault.bases.base_files import URL, File, Link, Tag, natural_key
from zenith_tui.vault.bases.dates import Date, Duration, parse_date, parse_duration
from zenith_tui.vault.bases.limits import FormulaError
from zenith_tui.vault.bases.regexp import Regexp
from zenith_tui.vault.disk import fold
from zenith_tui.vault.links import WIKILINK, split_link

Value: TypeAlias = Any
"""Formulas are typed only as they run."""


class Markup(Struct, frozen=True):
    """What Obsidian would draw, and a terminal can only name."""

    kind: Literal["HTML", "Image", "Icon"]
    source: str

    def __str__(self) -> str:
        return self.source


_TYPE_NAMES: dict[type, str] = {
    type(None): "Null",
    bool: "Boolean",
    float: "Number",
    str: "String",
    list: "List",
    dict: "Object",
    Regexp: "RegExp",
}


def type_name(value: Value) -> str:
    if type(value) is Link and URL.fullmatch(value.destination):
        return "URL"
    return value.kind if isinstance(value, Markup) else _TYPE_NAMES.get(type(value), type(value).__name__)


def is_truthy(value: Value) -> bool:
    if type(value) is bool:
        return value
    if type(value) is float:
        return value != 0 and not math.isnan(value)
    return bool(value.total if type(value) is Duration else value)


def is_empty(value: Value) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


def to_text(value: Value) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case float():
            return _number_text(value)
        case list():
            return ", ".join(map(to_text, value))
        case dict():
            return "{" + ", ".join(f"{key}: {to_text(item)}" for key, item in value.items()) + "}"
    return str(value)


def _number_text(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    if number and not 1e-6 <= abs(number) < 1e21:
        return repr(number).replace("e-0", "e-")
    return format(Decimal(repr(number + 0.0)), "f").removesuffix(".0")


def parse_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in text else None


def need_number(value: Value) -> float:
    if type(value) is not float:
        raise FormulaError(f"Expected a Number, but got {type_name(value)}.")
    return value


def need_text(value: Value) -> str:
    """A link stands for its destination."""
    if value is None or isinstance(value, list | dict):
        raise FormulaError(f"Expected a String, but got {type_name(value)}.")
    return value.destination if isinstance(value, Link) else to_text(value)


def size_of(value: Value, depth: int = 0) -> int:
    """Raises past the limits. Lists can share their items, so a small one may take for ever to print."""
    if isinstance(value, str):
        size = len(value)
    elif isinstance(value, list | dict):
        if depth > limits.DEEPEST_VALUE:
            raise FormulaError(f"Lists nest at most {limits.DEEPEST_VALUE} deep.")
        size = sum(map(len, value)) if isinstance(value, dict) else 0
        for item in value.values() if isinstance(value, dict) else value:
            size += limits.ITEM_SIZE + size_of(item, depth + 1)
            limits.require_size(size)
    else:
        size = len(str(value)) if isinstance(value, Link | Markup | Regexp) else 0
    limits.require_size(size)
    return size


def bounded(value: Value) -> Value:
    size_of(value)
    return value


def composed(text: str) -> str:
    """An accent may be saved as a character of its own, as in the file names of macOS."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def tag_key(tag: str) -> str:
    return fold(tag.removeprefix("#"))


def identity(value: Value) -> Hashable:
    """The same for values that count as one in a group or in `unique()`."""
    match value:
        case Link() | File():
            return File, value.path or (value.destination,)  # type: ignore[union-attr]
        case Tag():
            return Tag, tag_key(value)
        case Date():
            return value.when
        case Duration():
            return Duration, value.total
        case list():
            return list, *map(identity, value)
        case dict():
            return dict, frozenset((key, identity(item)) for key, item in value.items())
    return type_name(value), composed(to_text(value))


def equals(left: Value, right: Value) -> bool:
    kind, other = type(left), type(right)
    if kind is other and kind in (str, float, bool):
        return bool(left == right or (kind is str and composed(left) == composed(right)))
    if left is None or right is None:
        return left is right
    if kind in (Link, File) and other in (Link, File):
        return bool(left.path == right.path and (left.path or left.destination == right.destination))
    if kind is list and other is list:
        return len(left) == len(right) and all(map(equals, left, right))
    if kind is Date and other is Date:
        return bool(left.is_same(right))
    if kind is other:
        return identity(left) == identity(right)
    return _stands_for(left, right) or _stands_for(right, left)


def _stands_for(value: Value, other: Value) -> bool:
    """Equality between two types, as between `5` and `"5"`."""
    match value, other:
        case [only], _:
            return equals(only, other)
        case Tag(), str():
            return tag_key(value) == tag_key(other)
        case Link(), str():
            written = WIKILINK.fullmatch(other)
            return (split_link(written[1]).target if written else other) == value.destination
        case File(), str():
            return value.path == other
        case Date(), str():
            return equals(value, parse_date(other))
        case (Duration() | float(), str()) | (Duration() | bool(), float()):
            pair = comparable(value, other)
            return pair is not None and bool(pair[0] == pair[1])
    return False


def comparable(left: Value, right: Value) -> tuple[Any, Any] | None:
    """Both as things that `<` can take. Text is read as the other side's type."""
    if isinstance(left, str | Link) and isinstance(right, str | Link):
        return need_text(left), need_text(right)
    if isinstance(left, str):
        left = _read_like(right, left)
    elif isinstance(right, str):
        right = _read_like(left, right)
    if type(left) is Date and type(right) is Date:
        return left.when, right.when
    left, right = (side.total if type(side) is Duration else side for side in (left, right))
    return (left, right) if isinstance(left, float | bool) and isinstance(right, float | bool) else None


def _read_like(model: Value, text: str) -> Value:
    if type(model) is Date:
        return parse_date(text)
    return parse_duration(text) if type(model) is Duration else parse_number(text)


def sort_key(value: Value) -> tuple[int, Any]:
    """Orders any values: numbers, then dates, then text, then nothing."""
    match value:
        case float() | bool():
            return (3, 0) if math.isnan(value) else (0, value)
        case str():
            return 2, natural_key(value)
        case None:
            return 3, 0
        case Duration():
            return 0, value.total
        case Date():
            return 1, value.when
        case [only]:
            return sort_key(only)
    return 2, natural_key(shown_text(value))


def shown_text(value: Value) -> str:
    """As a table shows it: a link without its brackets."""
    match value:
        case None:
            return ""
        case Link():
            return value.display or value.destination.replace("#", " > ")
        case File():
            return value.name
        case list():
            return ", ".join(map(shown_text, value))
    return to_text(value)
