"""Refusals that callers tell apart, or whose wording must not vary."""

from collections.abc import Sequence

from zenith_tui.errors import ZenithError
from zenith_tui.vault.diffs import abridged, unified

_MOST_DIFF_CHARACTERS = 2000


class NoSuchNote(ZenithError):
    """The same for a private note as for none, so it names the path only as the caller wrote it."""

    def __init__(self, given: str, near: Sequence[str] = ()) -> None:
        hint = f"Did you mean: {', '.join(near)}?" if near else "Find it with search_vault or list_notes."
        super().__init__(f"No such note: {given}. {hint}")
        self.given = given


class CannotWrite(ZenithError):
    """Gives no reason, since the reason would be that something private is there."""

    def __init__(self, given: str) -> None:
        super().__init__(f"Cannot write to {given}. Use another path.")


class NoteChanged(ZenithError):
    """Going on would overwrite newer work."""

    @classmethod
    def since(cls, event: str, path: str, then: str, now: str) -> "NoteChanged":
        diff = abridged(unified(then, now, context=1), _MOST_DIFF_CHARACTERS) or "(only the final newline)"
        return cls(
            f"Nothing was written: {path} has changed since {event}. Read it again, then redo your edit.\n"
            f"What changed:\n{diff}"
        )
