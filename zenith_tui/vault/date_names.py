"""The names of months and weekdays, and the order of dates, in Obsidian's languages, from Unicode's CLDR."""

import re
from collections.abc import Sequence
from functools import cache

from zenith_tui.vault.disk import fold

_LANGUAGES = (
    "en de fr es pt it nl ru zh zh_Hant ja ko pl tr uk cs sk da nb sv fi hu ro ca el bg sr be sq lv "
    "id ms vi th hi bn ne ar he fa am ka km uz ga"
)
_WIDTHS = ("wide", "abbreviated", "short")
_SHORTEST_ABBREVIATION = 2
_CLDR_PART = re.compile(r"'([^']*)'|([yMdE])\2*|.")


@cache
def name_tables(of_months: bool) -> list[tuple[str, ...]]:
    """Each is one way to spell them all, from January or from Sunday. Blocks: the first call reads files."""
    from babel import Locale

    order = range(1, 13) if of_months else (6, 0, 1, 2, 3, 4, 5)
    tables = []
    for locale in map(Locale.parse, _LANGUAGES.split()):
        for context in (locale.months if of_months else locale.days).values():
            tables += [tuple(context[width][n] for n in order) for width in _WIDTHS if width in context]
    return list(dict.fromkeys(tables))


@cache
def meanings(name: str, of_months: bool) -> set[int]:
    """Its places in the tables. Moment's abbreviations are not always CLDR's, so a name's start will do."""
    wanted = _plain(name)
    known = [(place, _plain(each)) for table in name_tables(of_months) for place, each in enumerate(table)]
    starts = {place for place, each in known if each.startswith(wanted)}
    exact = {place for place, each in known if each == wanted}
    return exact or (starts if len(wanted) >= _SHORTEST_ABBREVIATION else set())


def table_for(samples: Sequence[tuple[int, str]], of_months: bool) -> tuple[str, ...] | None:
    """The table that spells most of these names as they are, if it spells the first so."""
    place, name = samples[0]
    fitting = (table for table in name_tables(of_months) if table[place] == name)
    return max(fitting, key=lambda table: sum(table[n] == each for n, each in samples), default=None)


@cache
def long_formats() -> list[dict[str, str]]:
    """What Moment's `L`, `l`, `LL` and `ll` stand for in each language. Blocks, as `name_tables` does."""
    from babel import Locale

    def in_moment(pattern: str, day: str, month: str, numbered_month: str) -> str:
        def translate(part: re.Match[str]) -> str:
            tokens = {"y": "YYYY", "d": day, "M": month if len(part[0]) > 2 else numbered_month, "E": "dddd"}
            return tokens[part[2]] if part[2] else f"[{part[1] or part[0]}]"

        return _CLDR_PART.sub(translate, " ".join(pattern.split()))  # Moment has only plain spaces

    return [
        {
            "L": in_moment(formats["short"].pattern, "DD", "MM", "MM"),
            "l": in_moment(formats["short"].pattern, "D", "M", "M"),
            "LL": in_moment(formats["long"].pattern, "D", "MMMM", "M"),
            "ll": in_moment(formats["long"].pattern, "D", "MMM", "M"),
        }
        for formats in (Locale.parse(language).date_formats for language in _LANGUAGES.split())
    ]


def _plain(name: str) -> str:
    return fold(name).replace(".", "")
