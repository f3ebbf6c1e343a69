"""What the guard asks of a CLI's own path rules, and how far those go."""

import re
from pathlib import Path

import msgspec

_PATTERN_CHARACTERS = re.compile(r"[\[\]{}*\\]")


class Denials(msgspec.Struct, frozen=True):
    """Absolute paths."""

    files: list[str]
    folders: list[str]
    patterns: list[Path]
    """For files. Only the name is a pattern."""
    memory: Path | None
    """Where it is to keep its memory, apart from that of unguarded launches. It is not denied."""
    read_only: list[str]
    sockets: list[str]
    """Other programs', which may not be there yet."""
    shell: bool
    """Whether the shell stays on."""


class Reach(msgspec.Struct, frozen=True):
    """How far a CLI's own rules go."""

    files: bool
    """They keep every tool from the private notes, if need be by turning the shell off."""
    shell: bool
    """The shell can stay on."""
    why_not: str = ""


def as_pattern(place: str) -> str:
    """The CLIs take a path as a pattern, in which `[draft].md` would not match itself."""
    return _PATTERN_CHARACTERS.sub("?", place)
