"""Dates in the format strings of Moment.js, which Obsidian uses, in its English locale."""

import calendar
import contextlib
import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import TypeVar

Day = TypeVar("Day", bound=date)

DAYS_AWAY = {"today": 0, "yesterday": -1, "tomorrow": 1}

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split()  # noqa: SIM905
_TOKEN = re.compile(
    r"\[([^\[\]]*)\]|\\(.)|Y{4,6}|YY?|g{4,5}|gg|G{4,5}|GG|(?:DDD|[MDdwWQ])o|M{1,4}|D{1,4}|d{1,4}"
    r"|ww?|WW?|HH?|hh?|kk?|mm?|ss?|S{1,9}|ZZ?|zz?|LTS?|L{1,4}|l{1,4}|[QEeAaXx]"
)
_LONG_FORMATS = {
    "LT": "h:mm A",
    "LTS": "h:mm:ss A",
    "L": "MM/DD/YYYY",
    "LL": "MMMM D, YYYY",
    "LLL": "MMMM D, YYYY h:mm A",
    "LLLL": "dddd, MMMM D, YYYY h:mm A",
    "l": "M/D/YYYY",
    "ll": "MMM D, YYYY",
    "lll": "MMM D, YYYY h:mm A",
    "llll": "ddd, MMM D, YYYY h:mm A",
}


def parse_day(written: str) -> date | None:
    """From YYYY-MM-DD, today, yesterday or tomorrow."""
    written = written.strip().lower()
    if written in DAYS_AWAY:
        return date.today() + timedelta(days=DAYS_AWAY[written])
    with contextlib.suppress(ValueError):
        if date.min.year < (day := date.fromisoformat(written)).year < date.max.year:
            return day
    return None


def add_months(when: Day, months: int) -> Day:
    """A day that the month lacks becomes its last."""
    year, month = divmod(when.year * 12 + when.month - 1 + months, 12)
    return when.replace(year, month + 1, min(when.day, calendar.monthrange(year, month + 1)[1]))


def format_moment(when: datetime, pattern: str) -> str:
    return "".join(_field(when, text) if is_token else text for text, is_token in split_format(pattern))


def with_long_formats(pattern: str, formats: Mapping[str, str]) -> str:
    """With another language's meaning for tokens such as `LL`."""
    return _TOKEN.sub(lambda token: formats.get(token[0], token[0]), pattern)


def split_format(pattern: str) -> list[tuple[str, bool]]:
    """Its pieces in order, each with whether it is a token and not plain text."""
    pieces, position = list[tuple[str, bool]](), 0
    for token in _TOKEN.finditer(pattern):
        pieces.append((pattern[position : token.start()], False))
        if token.lastindex:
            pieces.append((token[token.lastindex], False))
        else:
            pieces += (
                split_format(_LONG_FORMATS[token[0]]) if token[0] in _LONG_FORMATS else [(token[0], True)]
            )
        position = token.end()
    return [*pieces, (pattern[position:], False)]


def _field(when: datetime, token: str) -> str:
    weekday = when.isoweekday() % 7
    # An English week starts on Sunday, and belongs to the year of its Saturday.
    saturday = when + timedelta(days=6 - weekday)
    numbers = {
        "Y": when.year,
        "g": saturday.year,
        "G": when.isocalendar().year,
        "Q": (when.month + 2) // 3,
        "M": when.month,
        "w": (saturday.timetuple().tm_yday + 6) // 7,
        "W": when.isocalendar().week,
        "D": when.timetuple().tm_yday if token.startswith("DDD") else when.day,
        "d": weekday,
        "e": weekday,
        "E": when.isoweekday(),
        "H": when.hour,
        "h": when.hour % 12 or 12,
        "k": when.hour or 24,
        "m": when.minute,
        "s": when.second,
    }
    match token:
        case "MMMM" | "MMM":
            return _MONTHS[when.month - 1][: None if token == "MMMM" else 3]
        case "dddd" | "ddd" | "dd":
            return _DAYS[weekday][: None if token == "dddd" else len(token)]
        case "YY" | "gg" | "GG":
            return f"{numbers[token[0]] % 100:02}"
        case "DDDD" | "DDD":
            return str(numbers["D"]).zfill(3 if token == "DDDD" else 1)
        case "A" | "a":
            half = "am" if when.hour < 12 else "pm"
            return half.upper() if token == "A" else half
        case "X" | "x":
            return str(int(when.timestamp() * (1 if token == "X" else 1000)))
        case "Z" | "ZZ":
            offset = f"{when if when.tzinfo else when.astimezone():%z}"
            return f"{offset[:3]}{':' * (token == 'Z')}{offset[3:5]}"
        case "z" | "zz":
            return ""  # Moment knows no zone's name without its time zone add-on
        case "YYYYYY":
            return f"{when.year:+07}"
        case _ if token[0] == "S":
            return f"{when.microsecond // 1000:03}".ljust(len(token), "0")[: len(token)]
    number = numbers[token[0]]
    if token.endswith("o"):
        suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        return f"{number}{suffix}"
    return str(number).zfill(len(token))
