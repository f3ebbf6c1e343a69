"""Merging our options with a profile's own, and the files that a CLI is handed at launch.

Those hold no secret, and are named by their contents.
"""

import contextlib
import hashlib
import json
import re
import shlex
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from zenith_tui import paths
from zenith_tui.agents.templates import expanded, merged
from zenith_tui.errors import ZenithError
from zenith_tui.storage import write_atomically

KEPT_SECONDS = 30 * 24 * 3600
_SHELL_WORD = r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\;&|<>])+"""


def launch_dir() -> Path:
    """Not among our state or cache, which guarded agents cannot see."""
    return paths.data_dir() / "launch"


def store(name: str, contents: dict[str, Any] | str) -> Path:
    data = (contents if isinstance(contents, str) else json.dumps(contents, indent=1)).encode()
    path = launch_dir() / f"{hashlib.sha256(data).hexdigest()[:16]}-{name}"
    try:
        if path.is_file() and path.read_bytes() == data:
            path.touch()
        else:
            _sweep(paths.private_dir(path.parent))
            write_atomically(path, data)
    except OSError as error:
        raise ZenithError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def without(options: Sequence[str], args: Iterable[str]) -> Iterator[str]:
    """An option that ends in `=` takes its value along."""
    remaining = iter(args)
    for arg in remaining:
        if f"{arg}=" in options:
            next(remaining, None)
        elif "".join(arg.partition("=")[:2]) not in options:
            yield arg


def line_without(options: Sequence[str], line: str) -> str:
    """The same for the last command in a line of shell, which is the one that gets our arguments."""
    separators = [each for each in re.finditer(rf"{_SHELL_WORD}|[<>]&|([;&|\n])", line.rstrip()) if each[1]]
    start = separators[-1].end() if separators else 0
    names = [
        re.escape(each[:-1]) + rf"(?:=|\s+){_SHELL_WORD}" if each[-1] == "=" else re.escape(each)
        for each in options
    ]
    pattern = rf"\s+(?:{'|'.join(names)})(?!\S)|({_SHELL_WORD})"
    return line[:start] + re.sub(pattern, lambda found: found[1] or "", line[start:]) if options else line


def given_in_line(option: str, line: str, env: Mapping[str, str]) -> list[str]:
    """Each use of `option` in a line of shell, which cannot be taken apart as a whole."""
    words = re.findall(rf"\s{re.escape(option)}(?:=|\s+)({_SHELL_WORD})", line)
    texts = ((word, "".join(shlex.split(word))) for word in words)
    return [f"{option}=" + (text if word[0] == "'" else expanded(text, env)) for word, text in texts]


def given_once(option: str, args: Sequence[str], cwd: Path) -> list[str]:
    """`args`, with the JSON objects given to `option`, inline or in files, merged into one file."""
    others, values = [], []
    remaining = iter(args)
    for arg in remaining:
        if arg == option or arg.startswith(f"{option}="):
            values.append(arg.partition("=")[2] or next(remaining, ""))
        else:
            others.append(arg)
    if len(values) < 2:
        return list(args)
    whole: dict[str, Any] = {}
    for value in values:
        try:
            given = dict(json.loads(value if value.lstrip().startswith("{") else (cwd / value).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise ZenithError(
                f"The profile's {option} is not a JSON object or a file of one: {error}"
            ) from error
        whole = merged(whole, given, join_lists=True)
    return [*others, f"{option}={store('merged.json', whole)}"]


def merged_json(variable: str, under: str, over: str) -> str:
    try:
        return json.dumps(merged(dict(json.loads(under)), dict(json.loads(over))))
    except (ValueError, TypeError) as error:
        raise ZenithError(
            f"{variable} must hold a plain JSON object, for ours to be added: {error}"
        ) from error


def _sweep(folder: Path) -> None:
    for path in folder.iterdir():
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                path.unlink()
