"""The functions that belong to no type. Each is given the file of the row first. `if` is in the compiler."""

import html
import random
import re
import time
from collections.abc import Callable

from zenith_tui.vault.bases.base_files import File, Link
from zenith_tui.vault.bases.dates import Date, Duration, parse_date, parse_duration
from zenith_tui.vault.bases.limits import FormulaError
from zenith_tui.vault.bases.values import (
    Markup,
    Value,
    bounded,
    is_empty,
    is_truthy,
    need_number,
    need_text,
    parse_number,
    shown_text,
    to_text,
    type_name,
)

_TIMESTAMP = re.compile(r"(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d))?")
"""As the unique note creator names notes. Obsidian's `date` takes it since 1.9.3."""


def as_link(row: File, target: Value) -> Link:
    if isinstance(target, File):
        return Link(target.path, None, target.path)
    return target if isinstance(target, Link) else row.link_to(need_text(target))


def as_file(row: File, target: Value) -> File | None:
    if target is None:
        return None
    files = row.vault.by_path
    # A path is tried first, since a file's name may hold a `#`, which a link's cannot.
    return (
        files[target]
        if type(target) is str and target in files
        else files.get(as_link(row, target).path or "")
    )


def _link(row: File, target: Value, display: Value = None) -> Link | None:
    if is_empty(target):
        return None
    link = as_link(row, target)
    return link if display is None else Link(link.destination, shown_text(display), link.path)


def _date(_: File, value: Value) -> Date | None:
    if is_empty(value) or isinstance(value, Date):
        return value or None
    text = need_text(value).strip()
    if digits := _TIMESTAMP.fullmatch(text):
        text = ("{}-{}-{}T{}:{}" if digits[4] else "{}-{}-{}").format(*digits.groups())
    if (date := parse_date(text)) is None:
        raise _unreadable(value, "date")
    return date


def _duration(_: File, value: Value) -> Duration | None:
    if is_empty(value) or isinstance(value, Duration):
        return value or None
    if (duration := parse_duration(need_text(value))) is None:
        raise _unreadable(value, "duration")
    return duration


def _number(_: File, value: Value) -> float | None:
    match value:
        case None:
            return None
        case float() | bool():
            return float(value)
        case Date():
            return value.milliseconds
        case Duration():
            return value.total
        case str():
            if (number := parse_number(value)) is None:
                raise _unreadable(value, "number")
            return number
    raise FormulaError(f"Cannot turn type {type_name(value)} into a number.")


def _unreadable(value: Value, kind: str) -> FormulaError:
    return FormulaError(f'Unable to parse "{to_text(value)[:100]}" as a {kind}.')


def _numbers(*values: Value) -> list[float]:
    return [need_number(value) for value in values if value is not None]


def _escape_html(_: File, text: Value) -> Value:
    return None if text is None else bounded(html.escape(need_text(text)).replace("&#x27;", "&#39;"))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "date": _date,
    "duration": _duration,
    "escapeHTML": _escape_html,
    "file": as_file,
    "html": lambda _, text: None if text is None else Markup("HTML", need_text(text)),
    "icon": lambda _, name: None if name is None else Markup("Icon", need_text(name)),
    "image": lambda _, path: None if path is None else Markup("Image", need_text(path)),
    "link": _link,
    "list": lambda _, value: value if type(value) is list else [value],
    "max": lambda _, first, *more: max(_numbers(first, *more), default=None),
    "min": lambda _, first, *more: min(_numbers(first, *more), default=None),
    "now": lambda _: Date.at(time.time()),
    "number": _number,
    "random": lambda _: random.random(),
    "today": lambda _: Date.at(time.time()).midnight(),
    # From the first version of Bases, and still in the bases made with it.
    "empty": lambda _, value: is_empty(value),
    "not": lambda _, value: not is_truthy(value),
}
