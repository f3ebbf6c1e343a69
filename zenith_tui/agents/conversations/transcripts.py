"""Finding what a CLI keeps of its conversations, and which one a process is in.

All of it blocks, so call it in a thread.
"""

import contextlib
import fnmatch
import glob
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from zenith_tui.agents.recipes import ConversationRecipe, MarkerFile, Match
from zenith_tui.agents.templates import expanded

ID = re.compile(r"\w[\w.:-]{0,127}")
"""An id goes into a command line and a file pattern, so it must be neither an option nor a path."""
LONGEST_MARKER = 64 << 20
CLOCK_SLACK = 5.0
_WILDCARDS = re.compile(r"((?<!\$)\{(?:pid|conversation)\}|\*)")


def conversation_of(recipe: ConversationRecipe, env: Mapping[str, str], pid: int) -> str | None:
    """By the marker of the process or its nearest descendant: launchers and shells may stand between."""
    import psutil

    def last_used(path: str) -> float:
        """A process keeps the markers of conversations that it has left, and may go back to one."""
        named = id_in_path(Path(path), marker.file) if marker and recipe.transcripts else None
        files = glob.glob(file_pattern(recipe.transcripts, env, conversation=named)) if named else []
        return max(map(os.path.getmtime, [path, *files]))

    if not (marker := recipe.marker):
        return None
    try:
        generation = [psutil.Process(pid)]
    except psutil.Error:
        return None
    while generation:
        following = []
        for process in generation:
            with contextlib.suppress(psutil.Error, OSError, SystemError):  # the last on macOS
                pattern = file_pattern(marker.file, env, pid=str(process.pid), conversation="*")
                if marker.held_open:
                    # One that it only reads is another's. Only Linux gives the mode.
                    written = [f.path for f in process.open_files() if getattr(f, "mode", "") != "r"]
                    files = fnmatch.filter(written, pattern)
                else:
                    # An older file was left by a killed process that had the same pid.
                    born = process.create_time() - CLOCK_SLACK
                    files = [file for file in glob.glob(pattern) if os.path.getmtime(file) > born]
                if files:
                    return _id_in(Path(max(files, key=last_used)), marker)
                following += process.children()
        generation = following
    return None


def file_pattern(template: str, env: Mapping[str, str], **values: str) -> str:
    """A glob in which only the template's own `*` is special, whatever the home folder is called."""
    first, *rest = _WILDCARDS.split(template)
    folder, start = os.path.split(expanded(first, env))
    fixed = glob.escape(os.path.join(os.path.realpath(folder), start))
    return os.path.normpath(fixed + "".join(values.get(part.strip("{}"), part) for part in rest))


def id_in_path(path: Path, template: str) -> str | None:
    pairs = zip(reversed(Path(template).parts), reversed(path.parts), strict=False)
    for name, part in pairs:
        if "{conversation}" in name:
            shape = re.escape(name).replace(r"\*", ".*?").replace(re.escape("{conversation}"), "(.+)")
            if (found := re.fullmatch(shape, part)) and ID.fullmatch(found[1]):
                return found[1]
    return None


def _id_in(path: Path, marker: MarkerFile) -> str | None:
    if not marker.key:
        return id_in_path(path, marker.file)
    # The CLI may still be writing it.
    with path.open("rb") as file, contextlib.suppress(ValueError, RecursionError, msgspec.DecodeError):
        found = texts_at(msgspec.json.decode(file.readline(LONGEST_MARKER)), marker.key)
        return next(filter(ID.fullmatch, found), None)
    return None


def matches(match: Match, record: object) -> bool:
    if not all(wanted in values_at(record, key) for key, wanted in match.where.items()):
        return False
    if any(value is not None for key in match.lacks for value in values_at(record, key)):
        return False
    return not match.text or bool(texts_at(record, match.text))


def texts_at(record: object, key: str) -> list[str]:
    """A string met on the way counts too, since APIs give a message's content as text or as blocks."""
    return [value for value in values_at(record, key) if isinstance(value, str) and value]


def values_at(value: Any, key: str) -> list[Any]:
    if isinstance(value, list):
        return [found for item in value for found in values_at(item, key)]
    if not key or isinstance(value, str):
        return [value]
    first, _, rest = key.partition(".")
    return values_at(value.get(first), rest) if isinstance(value, dict) else []
