"""Dates and durations. A date is on the local wall clock, as in Obsidian."""

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from zenith_tui.vault.moment import add_months

DAY = 86_400_000
MILLISECONDS_IN = {
    "milliseconds": 1,
    "seconds": 1000,
    "minutes": 60_000,
    "hours": 3_600_000,
    "days": DAY,
    "weeks": 7 * DAY,
    "months": 30.436875 * DAY,
    "years": 365.2425 * DAY,
}

_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?")
_AMOUNT = re.compile(r"\s*([+-]?\d{1,15}(?:\.\d{1,15})?)\s*([A-Za-z]+),?")
_SHORT_UNITS = dict(zip(("ms", "s", "m", "h", "d", "w", "M", "y"), MILLISECONDS_IN, strict=True))
# Moment.js's thresholds: a unit is used while the rounded amount is below its number.
_ROUGH_UNITS = (("minute", 45), ("hour", 22), ("day", 26), ("month", 11), ("year", math.inf))


@dataclass(slots=True, frozen=True)
class Date:
    when: datetime
    has_time: bool = True

    @classmethod
    def at(cls, seconds: float) -> "Date":
        return cls(datetime.fromtimestamp(round(seconds, 3)))

    @property
    def milliseconds(self) -> float:
        return float(round(self.when.timestamp() * 1000))

    def __str__(self) -> str:
        return self.when.isoformat(timespec="seconds") if self.has_time else self.when.date().isoformat()

    def midnight(self) -> "Date":
        return Date(datetime(self.when.year, self.when.month, self.when.day), has_time=False)

    def is_same(self, other: "Date") -> bool:
        """A day is equal to every time in it, as in Obsidian since 1.9.5."""
        return self == other if self.has_time and other.has_time else self.midnight() == other.midnight()

    def plus(self, duration: "Duration") -> "Date":
        """Months and days move the calendar, and the rest moves the clock, across a change of summer time."""
        months, days = int(duration.months), int(duration.days)
        when = add_months(self.when, months) + timedelta(days)
        rest = Duration(duration.months - months, duration.days - days, duration.milliseconds).total
        return Date.at(when.timestamp() + rest / 1000) if rest else Date(when, self.has_time)

    def since(self, start: "Date") -> "Duration":
        return Duration(milliseconds=self.milliseconds - start.milliseconds, ends=(start.when, self.when))


@dataclass(slots=True, frozen=True)
class Duration:
    months: float = 0
    days: float = 0
    milliseconds: float = 0
    ends: tuple[datetime, datetime] | None = None
    """The dates that it lies between, if known. They make an age in years turn on the birthday."""

    @property
    def total(self) -> float:
        return float(self.months * MILLISECONDS_IN["months"] + self.days * DAY + self.milliseconds)

    def in_unit(self, unit: str) -> float:
        if unit in ("years", "months"):
            months = self.months + (self.days * DAY + self.milliseconds) / MILLISECONDS_IN["months"]
            return (_months_between(*self.ends) if self.ends else months) / (12 if unit == "years" else 1)
        if self.ends and unit in ("weeks", "days"):
            return (self.ends[1] - self.ends[0]) / timedelta(milliseconds=MILLISECONDS_IN[unit])
        return self.total / MILLISECONDS_IN[unit]

    def times(self, factor: float) -> "Duration":
        return Duration(self.months * factor, self.days * factor, self.milliseconds * factor)

    def plus(self, other: "Duration") -> "Duration":
        return Duration(
            self.months + other.months, self.days + other.days, self.milliseconds + other.milliseconds
        )

    def __str__(self) -> str:
        length = abs(self.total)
        if length < 44_500:
            return "a few seconds"
        for unit, below in _ROUGH_UNITS:
            if (amount := math.floor(length / MILLISECONDS_IN[f"{unit}s"] + 0.5)) < below:
                break
        return f"{amount} {unit}s" if amount > 1 else f"{'an' if unit == 'hour' else 'a'} {unit}"


def parse_date(text: str) -> Date | None:
    if not (found := _DATE.fullmatch(text)):
        return None
    try:
        when = datetime.fromisoformat(text)
        return Date(when.astimezone().replace(tzinfo=None) if when.tzinfo else when, bool(found[1]))
    except (ValueError, OverflowError, OSError):
        return None


def parse_duration(text: str) -> Duration | None:
    """From `1d`, `2 weeks` or `1h 30m`."""
    total, position, text = Duration(), 0, text.strip()
    while position < 200 and (found := _AMOUNT.match(text, position)):
        amount, position = float(found[1]), found.end()
        unit = _SHORT_UNITS.get(found[2]) or f"{found[2].lower().removesuffix('s')}s"
        if unit in ("years", "months"):
            total = total.plus(Duration(months=amount * (12 if unit == "years" else 1)))
        elif unit in ("weeks", "days"):
            total = total.plus(Duration(days=amount * (7 if unit == "weeks" else 1)))
        elif unit in MILLISECONDS_IN:
            total = total.plus(Duration(milliseconds=amount * MILLISECONDS_IN[unit]))
        else:
            return None
    return total if text and position == len(text) else None


def _months_between(start: datetime, end: datetime) -> float:
    if end < start:
        return -_months_between(end, start)
    whole = (end.year - start.year) * 12 + end.month - start.month
    whole -= add_months(start, whole) > end
    reached = add_months(start, whole)
    return whole + (end - reached) / (add_months(start, whole + 1) - reached)
