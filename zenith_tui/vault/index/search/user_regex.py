"""Regular expressions that somebody typed, and the time that one request may spend on them.

`re` cannot be stopped, so `(a+)+$` would hold the worker for good. The `regex` package takes a timeout.
"""

import time
from typing import TYPE_CHECKING

from zenith_tui.vault.index.index_requests import QueryRefused
from zenith_tui.vault.regex_syntax import repeats_too_much

if TYPE_CHECKING:
    import regex

PATIENCE = 10.0
PATIENCE_FOR_ONE_TEXT = 1.5

_TOO_SLOW = (
    "That takes too long. Simplify any regular expression (no nested repetition), "
    "or narrow the query with path: or tag:."
)


class Deadline:
    def __init__(self) -> None:
        self._end = time.monotonic() + PATIENCE

    def left(self) -> float:
        if (seconds := self._end - time.monotonic()) <= 0:
            raise QueryRefused(_TOO_SLOW)
        return seconds


def compiled(pattern: str, *, ignore_case: bool = False) -> "regex.Pattern[str]":
    """`^` and `$` match at each line."""
    import regex  # slow to import, and few queries need it

    if repeats_too_much(pattern):
        raise QueryRefused("That regular expression repeats too much. Use smaller {counts}.")
    try:
        return regex.compile(pattern, regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0))
    except (regex.error, OverflowError, RecursionError, ValueError, KeyError) as error:
        raise QueryRefused(
            rf"That is not a valid regular expression: {error}. Put \ before any of ()[]{{}}.*+?|^$ "
            "that is meant as text."
        ) from error


class UserRegex:
    def __init__(self, pattern: str, deadline: Deadline, *, ignore_case: bool = False) -> None:
        self._pattern, self.deadline = compiled(pattern, ignore_case=ignore_case), deadline

    def search(self, text: str, start: int = 0) -> "regex.Match[str] | None":
        timeout = min(self.deadline.left(), PATIENCE_FOR_ONE_TEXT)
        try:
            return self._pattern.search(text, start, concurrent=False, timeout=timeout)
        except (TimeoutError, MemoryError):
            raise QueryRefused(_TOO_SLOW) from None
