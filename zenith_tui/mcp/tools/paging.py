"""What the reading tools say of a query that is too long, and of an answer that is not the whole."""

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call

FOOTER_ROOM = 200
PARTIAL = "This is partial: the vault is still being indexed."


def require_short(call: Call, text: str, kind: str = "query") -> None:
    """A filter cannot be cut short as a search is: it would select more."""
    if len(text) > call.settings.query_characters:
        raise ZenithError(f"A {kind} has at most {call.settings.query_characters} characters. Shorten it.")


def rest_hint(reached: int, total: int) -> list[str]:
    """One line, or none at the end."""
    return [f"{total - reached} more. Call again with offset={reached}."] if reached < total else []
