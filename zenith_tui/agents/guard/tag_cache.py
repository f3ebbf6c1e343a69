"""Which files hold a private tag, kept between runs so that only a changed file is read. It blocks."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

import msgspec

from zenith_tui import __version__, paths
from zenith_tui.errors import ZenithError
from zenith_tui.storage import Record, load_record, write_atomically
from zenith_tui.vault.privacy import Verdict
from zenith_tui.vault.privacy.files import settled_stamp

FILE = "tagged.json"


class _Stored(Record):
    rules: list[str] = msgspec.field(default_factory=list)
    by_stamp: dict[int, bool] = msgspec.field(default_factory=dict)


class TagCache:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._stored = _Stored()
        self._met: dict[int, bool] = {}

    def __len__(self) -> int:
        return len(self._stored.by_stamp)

    def begin_scan(self, private_tags: list[str]) -> None:
        if not self._stored.rules:
            with contextlib.suppress(ZenithError, OSError):
                self._stored = load_record(paths.cache_dir(self._root) / FILE, _Stored)
        if self._stored.rules != (rules := [__version__, *private_tags]):
            self._stored = _Stored(rules=rules)
        self._met = {}

    def end_scan(self) -> None:
        if self._met != self._stored.by_stamp:
            self._stored.by_stamp = dict(self._met)
            with contextlib.suppress(OSError):
                write_atomically(paths.cache_dir(self._root) / FILE, msgspec.json.encode(self._stored))

    def verdict(self, place: str, found: os.stat_result, read: Callable[[str], Verdict]) -> Verdict:
        if (stamp := settled_stamp(place, found)) is None:
            return read(place)
        tagged = self._stored.by_stamp.get(stamp)
        verdict = read(place) if tagged is None else Verdict.PRIVATE if tagged else Verdict.PUBLIC
        if verdict is not Verdict.UNKNOWN:
            self._met[stamp] = verdict is Verdict.PRIVATE
        return verdict
