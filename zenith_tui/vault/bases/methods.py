"""The fields and functions of each type. `filter`, `map` and `reduce` are in the compiler."""

import math
import operator
import re
import statistics
import time
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial

from zenith_tui.vault.bases.base_files import URL, File, Link, Tag
from zenith_tui.vault.bases.dates import MILLISECONDS_IN, Date, Duration
from zenith_tui.vault.bases.functions import as_link
from zenith_tui.vault.bases.limits import FormulaError, require_size
from zenith_tui.vault.bases.regexp import Regexp
from zenith_tui.vault.bases.values import (
    Value,
    bounded,
    equals,
    identity,
    is_empty,
    is_truthy,
    need_number,
    need_text,
    sort_key,
    tag_key,
    to_text,
    type_name,
)
from zenith_tui.vault.disk import fold
from zenith_tui.vault.moment import format_moment

Table = dict[str, Callable[..., Value]]

_PATH = operator.attrgetter("path")
_LONGEST_DATE_FORMAT = 1000
_WORD_START = re.compile(r"(?<![\w'’])\w")


def _slice(whole: Value, start: Value, end: Value = None) -> Value:
    return whole[int(need_number(start)) : None if end is None else int(need_number(end))]


def _has_text(text: str, part: Value) -> bool:
    """In any letter case, as in Obsidian since 1.9.1."""
    return part is not None and fold(need_text(part)) in fold(text)


def _replace(text: str, pattern: Value, replacement: Value) -> Value:
    new = need_text(replacement)
    if isinstance(pattern, Regexp):
        return bounded(pattern.replace(text, new))
    old = need_text(pattern)
    require_size(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def _repeat(text: str, count: Value) -> str:
    if need_number(count) < 0:
        raise FormulaError("repeat() needs a count of 0 or more.")
    require_size(len(text) * count)
    return text * int(count)


def _split(text: str, separator: Value, most: Value = None) -> Value:
    if isinstance(separator, Regexp):
        return bounded(_slice(separator.split(text), 0.0, most))
    gap = need_text(separator)
    return bounded(_slice(text.split(gap) if gap else list(text), 0.0, most))


def _round(number: float, digits: Value = 0.0) -> float:
    """A half goes up, as in JavaScript."""
    scale: float = 10.0 ** int(need_number(digits))
    return math.floor(number * scale + 0.5) / scale if math.isfinite(number * scale) else number


def _to_fixed(number: float, digits: Value = 0.0) -> str:
    if not 0 <= need_number(digits) <= 100:
        raise FormulaError("toFixed() takes from 0 to 100 digits.")
    if not abs(number) < 1e21:
        return to_text(number)
    step = Decimal(1).scaleb(-int(digits))
    return format(Decimal(number + 0.0).quantize(step, ROUND_HALF_UP, Context(prec=130)), "f")


def _format(date: Date, pattern: Value) -> str:
    if len(text := need_text(pattern)) > _LONGEST_DATE_FORMAT:
        raise FormulaError(f"A date's format has at most {_LONGEST_DATE_FORMAT:,} characters.")
    return format_moment(date.when, text)


def _relative(date: Date) -> str:
    away = date.since(Date.at(time.time()))
    return f"in {away}" if away.total > 0 else f"{away} ago"


def _is_within(tag: str, wanted: str) -> bool:
    return f"{tag_key(tag)}/".startswith(f"{tag_key(wanted)}/")


def _has_item(items: list[Value], wanted: Value) -> bool:
    # Most calls look for a link among links, and need not go through `equals`.
    path = wanted.path if type(wanted) in (Link, File) else None
    for item in items:
        if path and type(item) is Link:
            if item.path == path:
                return True
        elif (
            _is_within(item, wanted)
            if type(item) is Tag and isinstance(wanted, str)
            else equals(item, wanted)
        ):
            return True
    return False


def _has_items(how_many: Callable[..., bool], items: list[Value], wanted: tuple[Value, ...]) -> bool:
    """A list among the arguments stands for its items, unless it is an item itself."""
    if len(wanted) == 1 and type(wanted[0]) is not list:
        return _has_item(items, wanted[0])
    require_size(len(items) * len(_flat(list(wanted))))
    return how_many(
        _has_item(items, each) or (type(each) is list and how_many(_has_item(items, part) for part in each))
        for each in wanted
    )


def _flat(items: list[Value]) -> list[Value]:
    return [leaf for item in items for leaf in (_flat(item) if type(item) is list else (item,))]


def _join(items: list[Value], separator: Value) -> Value:
    require_size(len(items) * len(gap := need_text(separator)))
    return bounded(gap.join("" if item is None else to_text(item) for item in items))


def _unique(items: list[Value]) -> list[Value]:
    first: dict[object, Value] = {}
    for item in items:
        first.setdefault(identity(item), item)
    return list(first.values())


def _of_numbers(summarize: Callable[[list[float]], float]) -> Callable[[list[Value]], float | None]:
    def apply(items: list[Value]) -> float | None:
        numbers = [item for item in items if type(item) is float and not math.isnan(item)]
        return summarize(numbers) if numbers else None

    return apply


def _deviation(numbers: list[float]) -> float:
    mean = statistics.fmean(numbers)
    return math.sqrt(statistics.fmean([(number - mean) ** 2 for number in numbers]))


def _dates(items: list[Value]) -> list[Date]:
    return [item for item in items if type(item) is Date]


def _has_link(file: File, target: Value) -> bool:
    if target is None:
        return False
    wanted = target if type(target) is File else as_link(file, target)
    if path := wanted.path:
        return path in map(_PATH, file.links)
    return any(equals(link, wanted) for link in file.links)


def _has_tag(file: File, first: Value, *more: Value) -> bool:
    wanted = [need_text(tag) for tag in _flat([first, *more]) if tag is not None]
    require_size(len(tags := file.tags) * len(wanted))
    return any(_is_within(tag, each) for tag in tags for each in wanted)


def _in_folder(file: File, folder: Value) -> bool:
    name = need_text(folder).strip("/")
    return not name or fold(file.path).startswith(f"{fold(name)}/")


def _is_type(value: Value, name: Value) -> bool:
    wanted = need_text(name).lower()
    if isinstance(value, str) and wanted in ("string", "url"):
        return wanted == "string" or bool(URL.fullmatch(value))
    return wanted in (type_name(value).lower(), "any")


ANY_METHODS: Table = {
    "isEmpty": is_empty,
    "isTruthy": is_truthy,
    "isType": _is_type,
    "toString": lambda value: bounded(to_text(value)),
}
METHODS: dict[type, Table] = {
    str: {
        "contains": _has_text,
        "containsAll": lambda text, *parts: all(_has_text(text, part) for part in parts),
        "containsAny": lambda text, *parts: any(_has_text(text, part) for part in parts),
        "endsWith": lambda text, end: end is not None and text.endswith(need_text(end)),
        "lower": lambda text: text.lower(),
        "repeat": _repeat,
        "replace": _replace,
        "reverse": lambda text: text[::-1],
        "slice": _slice,
        "split": _split,
        "startsWith": lambda text, start: start is not None and text.startswith(need_text(start)),
        "title": lambda text: _WORD_START.sub(lambda letter: letter[0].upper(), text),
        "trim": lambda text: text.strip(),
    },
    float: {
        "abs": lambda number: abs(number),
        "ceil": lambda number: float(math.ceil(number)) if math.isfinite(number) else number,
        "floor": lambda number: float(math.floor(number)) if math.isfinite(number) else number,
        "round": _round,
        "toFixed": _to_fixed,
    },
    Date: {
        "date": Date.midnight,
        "format": _format,
        "relative": _relative,
        "time": lambda date: date.when.time().isoformat("seconds"),
    },
    list: {
        "contains": _has_item,
        "containsAll": lambda items, *wanted: _has_items(all, items, wanted),
        "containsAny": lambda items, *wanted: _has_items(any, items, wanted),
        "earliest": lambda items: min(_dates(items), key=sort_key, default=None),
        "flat": _flat,
        "join": _join,
        "latest": lambda items: max(_dates(items), key=sort_key, default=None),
        "max": _of_numbers(max),
        "mean": _of_numbers(statistics.fmean),
        "median": _of_numbers(statistics.median),
        "min": _of_numbers(min),
        "reverse": lambda items: items[::-1],
        "slice": _slice,
        "sort": lambda items: sorted(items, key=sort_key),
        "stddev": _of_numbers(_deviation),
        "sum": lambda items: _of_numbers(math.fsum)(items) or 0.0,
        "unique": _unique,
    },
    File: {
        "asFile": lambda file: file,
        "asLink": lambda file, shown=None: Link(
            file.path, None if shown is None else to_text(shown), file.path
        ),
        "hasLink": _has_link,
        "hasProperty": lambda file, name: file.key_of(need_text(name)) is not None,
        "hasTag": _has_tag,
        "inFolder": _in_folder,
        "linksTo": _has_link,
    },
    dict: {"keys": lambda mapping: list(mapping), "values": lambda mapping: list(mapping.values())},
    Regexp: {"matches": lambda pattern, text: text is not None and pattern.matches(need_text(text))},
}


def _full_name(file: File) -> str:
    return file.path.rpartition("/")[2]


def _date_part(name: str, date: Date) -> float:
    return float(date.when.microsecond // 1000 if name == "millisecond" else getattr(date.when, name))


FIELDS: dict[type, Table] = {
    str: {"length": lambda text: float(len(text))},
    Tag: {"length": lambda text: float(len(text))},
    list: {"length": lambda items: float(len(items))},
    Date: {
        name: partial(_date_part, name)
        for name in ("year", "month", "day", "hour", "minute", "second", "millisecond")
    },
    Duration: {unit: partial(Duration.in_unit, unit=unit) for unit in MILLISECONDS_IN},
    File: {
        "backlinks": lambda file: file.vault.backlinks(file),
        "basename": lambda file: _full_name(file).rsplit(".", 1)[0],
        "ctime": lambda file: Date.at(file.stat.created),
        "embeds": lambda file: file.embeds,
        "ext": lambda file: file.path.rpartition(".")[2].lower() if "." in _full_name(file) else "",
        "file": lambda file: file,
        "folder": lambda file: file.folder or "/",
        "fullname": _full_name,
        "links": lambda file: file.links,
        "mtime": lambda file: Date.at(file.modified),
        "name": lambda file: file.name,
        "path": lambda file: file.path,
        "properties": File.properties,
        "size": lambda file: float(file.stat.size),
        "tags": lambda file: [Tag(f"#{tag}") for tag in file.tags],
    },
}
