"""What one word, phrase or comparison means when it is held against a name, a value or a piece of text."""

import math
import operator
import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import lru_cache

from zenith_tui.vault.disk import fold
from zenith_tui.vault.index.search.query_syntax import Comparison, QuotedPhrase, Word
from zenith_tui.vault.index.storage.analyzer import fold_word, phrase_pattern
from zenith_tui.vault.markdown.task_fields import PRIORITIES
from zenith_tui.vault.moment import DAYS_AWAY

TextTest = Callable[[str], bool]

_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_BEFORE_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d)T")
"""Obsidian writes a date and time as one word."""

# Each term of a query asks in turn about the same text.
_without_case = lru_cache(maxsize=2)(fold)
_without_accents = lru_cache(maxsize=2)(fold_word)


def contains(wanted: str, match_case: bool) -> TextTest:
    if match_case:
        return lambda text: wanted in text
    folded = fold(wanted)
    return lambda text: folded in _without_case(text)


def has_whole_words(term: Word | QuotedPhrase, match_case: bool, not_before: str = "(?!)") -> TextTest:
    is_prefix = isinstance(term, Word) and term.text.endswith("*")
    typed = term.text[:-1] if is_prefix else term.text
    find = phrase_pattern(
        typed if match_case else fold_word(typed), prefix=is_prefix, not_before=not_before
    ).search
    if match_case:
        return lambda text: bool(find(text))
    # Taking the accents off a whole note is slow, and seldom needed.
    return lambda text: bool(find(text.lower()) or (not text.isascii() and find(_without_accents(text))))


def is_tag(name: str, match_case: bool) -> TextTest:
    """The tag itself, or one nested under it."""
    spell = str if match_case else fold
    wanted = spell(name.strip("#/")) + "/"
    return lambda tag: f"{spell(tag.lstrip('#'))}/".startswith(wanted)


def is_key(name: str) -> TextTest:
    """Dataview also knows `Due Date` as `due-date`."""
    wanted = fold(name)
    return lambda key: wanted in (key, key.replace(" ", "-"))


def fits_value(term: Word | QuotedPhrase | Comparison, match_case: bool) -> TextTest:
    if isinstance(term, Comparison):
        return _compares(term)
    if isinstance(term, QuotedPhrase):
        spell = str if match_case else fold
        return lambda value: spell(value) == spell(term.text)
    in_words = has_whole_words(Word(_as_day(term.text)), match_case, not_before=r"\.\d")
    if (number := _number(term.text)) is not None:  # 3 is not in 0.3 or -3
        return lambda value: in_words(value) if (own := _number(value)) is None else own == number
    return lambda value: (
        in_words(value) or in_words(_BEFORE_TIME.sub(" ", value)) or value.lower() == term.text.lower()
    )


def sort_key(value: str) -> tuple[bool, float, str]:
    """Numbers and priorities by size, and before text."""
    number = _rank(value)
    return number is None, number or 0.0, fold(value.strip("[]"))


def _compares(comparison: Comparison) -> TextTest:
    compare, bound = _SIGNS[comparison.sign], fold(_as_day(comparison.bound))
    limit = _rank(bound)

    def test(value: str) -> bool:
        value = value.strip("[]")  # a date is often a link to its daily note
        if limit is not None and (number := _rank(value)) is not None:
            return bool(compare(number, limit))
        is_year = len(bound) == 4 and value[4:5] == "-"
        is_alike = value[:1].isdigit() == bound[:1].isdigit()  # "soon" is neither before nor after a date
        return bool(
            value and is_alike and (limit is None or is_year) and compare(fold(value)[: len(bound)], bound)
        )

    return test


def _as_day(text: str) -> str:
    days = DAYS_AWAY.get(text.lower())
    return text if days is None else (date.today() + timedelta(days)).isoformat()


def _rank(text: str) -> float | None:
    return PRIORITIES.index(text.lower()) if text.lower() in PRIORITIES else _number(text)


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
