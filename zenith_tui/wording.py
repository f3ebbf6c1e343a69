"""Pieces of messages."""

from collections.abc import Sequence

NOTES_ONLY = "Undo covers notes only, not files outside the vault."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cut_to(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"


def some_of(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def rounded(number: int) -> str:
    """In four or five characters: `950`, `12k`, `1.4M`."""
    if number >= 999_500:
        return f"{number / 1e6:.{int(number < 1e8)}f}M"
    return f"{round(number / 1000)}k" if number >= 1000 else str(number)
