"""What one actor has been shown of one note: which versions, and which parts of each."""

import msgspec

from zenith_tui.vault.diffs import common_ends
from zenith_tui.vault.spans import Span, merged

_MOST_VERSIONS = 4


class Version(msgspec.Struct, frozen=True):
    text: str
    shown: tuple[Span, ...]
    """In order, and none overlapping."""

    def first_unseen(self, start: int, end: int) -> int | None:
        """Where the first text between two offsets that was not shown begins. Blank space does not count."""
        for first, last in (*self.shown, (end, end)):
            if self.text[start : min(first, end)].strip():
                return start
            start = max(start, last)
        return None

    @property
    def is_whole(self) -> bool:
        return self.first_unseen(0, len(self.text)) is None

    def spliced(self, start: int, old: str, new: str) -> "Version":
        end, growth = start + len(old), len(new) - len(old)
        shown = [(first, min(last, start)) for first, last in self.shown if first < start]
        shown += [(max(first, end) + growth, last + growth) for first, last in self.shown if last > end]
        if self.first_unseen(start, end) is None:
            shown.append((start, end + growth))
        return Version(self.text[:start] + new + self.text[end:], tuple(merged(shown)))


class Seen(msgspec.Struct, frozen=True):
    versions: tuple[Version, ...]
    """The newest first. None is kept from before one that was shown whole."""
    is_of_another_note: bool = False
    """The note that was shown has moved away, and the one to be edited has only taken its name."""

    @classmethod
    def whole(cls, text: str) -> "Seen":
        return cls((Version(text, ((0, len(text)),)),))

    @property
    def latest(self) -> Version:
        """Line numbers refer to this one."""
        return self.versions[0]

    @property
    def size(self) -> int:
        return sum(len(version.text) for version in self.versions)

    def showing(self, text: str, span: Span) -> "Seen":
        same = [each for version in self.versions if version.text == text for each in version.shown]
        latest = Version(text, tuple(merged([*same, span])))
        earlier = [] if latest.is_whole else [version for version in self.versions if version.text != text]
        del earlier[_MOST_VERSIONS - 2 : -1]  # the oldest has missed the most changes, so it stays
        return Seen((latest, *earlier))

    def with_own_change(self, before: str, after: str) -> "Seen":
        """Each version takes the change where it fits, so only other people's changes set it apart."""
        if self.latest.text == before and self.latest.is_whole:
            return Seen.whole(after)
        start, old, new = _changed_lines(before, after)

        def carried(version: Version) -> Version:
            if version.text == before:
                return version.spliced(start, old, new)
            if old and version.text.count(old) == 1:
                return version.spliced(version.text.index(old), old, new)
            return version

        return Seen(tuple(map(carried, self.versions)))


def _changed_lines(before: str, after: str) -> tuple[int, str, str]:
    """Where they start, what they were and what they are. An insertion takes in the line before it."""
    head, tail = common_ends(before, after)
    start = before.rfind("\n", 0, max(head - 1, 0)) + 1
    end = before.find("\n", max(len(before) - tail - 1, start)) + 1 or len(before)
    return start, before[start:end], after[start : end + len(after) - len(before)]
