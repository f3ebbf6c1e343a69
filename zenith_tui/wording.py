"""Pieces of messages."""

NOTES_ONLY = "Undo covers notes only, not files outside the vault."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cut_to(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"
