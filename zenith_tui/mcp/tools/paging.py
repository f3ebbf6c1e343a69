"""What the reading tools say of a query that is too long, and of an answer that is not the whole."""

from collections.abc import Iterable

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call

FOOTER_ROOM = 200
PARTIAL = "This is partial: the vault is still being indexed."


def require_short(call: Call, text: str, kind: str = "query") -> None:
    """A filter cannot be cut short as a search is: it would select more."""
    if len(text) > call.settings.query_characters:
        raise ZenithError(f"A {kind} has at most {call.settings.query_characters} characters. Shorten it.")


def fitting(lines: Iterable[str], room: int, gap: int = 1) -> tuple[list[str], bool]:
    """The first that fit, each with the gap after it, but at least one; and whether any is left over."""
    taken: list[str] = []
    for line in lines:
        if (room := room - len(line) - gap) < 0 and taken:
            return taken, True
        taken.append(line)
    return taken, False


def rest_hint(reached: int, total: int) -> list[str]:
    """One line, or none at the end."""
    return [f"{total - reached} more. Call again with offset={reached}."] if reached < total else []
