"""Values as people read and type them: no brackets or quotes, unless the value needs them."""

import re
import shlex
import sys
import tomllib
from collections.abc import Callable
from typing import Any, NamedTuple

from zenith_tui.config.toml_files import toml_text
from zenith_tui.errors import ZenithError

_SHELL_SYNTAX = re.compile(r"[|&;<>$`]|^\w+=|(^|\s)~")


class Form(NamedTuple):
    hint: str
    write: Callable[[Any], str]
    read: Callable[[str], Any]


def shown(value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case list() | dict():  # of variables only the names: one may hold a secret
            return ", ".join(value) or "none"
    return str(value) or "none"


def _read_items(text: str) -> Any:
    if not text.startswith('["'):
        return [item.strip() for item in text.split(",") if item.strip()]
    try:
        return tomllib.loads(f"items = {text}")["items"]
    except tomllib.TOMLDecodeError as error:
        raise ZenithError(f"Not saved: that is not a list: {error}") from error


def _write_items(items: list[str]) -> str:
    return toml_text(items) if any("," in item for item in items) else ", ".join(items)


def _read_words(text: str) -> list[str]:
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""
    try:
        return list(words)
    except ValueError as error:
        raise ZenithError(f"Not saved: {error}.") from error


def _write_command(command: list[str] | str) -> str:
    return command if isinstance(command, str) else shlex.join(command)


def _read_command(text: str) -> list[str] | str:
    return text if _SHELL_SYNTAX.search(text) else _read_words(text)


def _read_variables(text: str) -> dict[str, str]:
    pairs = [word.partition("=") for word in _read_words(text)]
    if not all(name and equals for name, equals, _ in pairs):
        raise ZenithError("Not saved: write each variable as NAME=value.")
    return {name: value for name, _, value in pairs}


def _write_variables(variables: dict[str, object]) -> str:
    return " ".join(f"{name}={shlex.quote(str(value))}" for name, value in variables.items())


TEXT = Form("", str, str)
NUMBER = Form("a number", str, lambda text: re.sub("[,_ ]", "", text))
ITEMS = Form("separated by commas", _write_items, _read_items)
KEYS = Form("separated by spaces", " ".join, str.split)
ARGUMENTS = Form("a command and its arguments", shlex.join, _read_words)
COMMAND = Form("as typed in a shell", _write_command, _read_command)
VARIABLES = Form("NAME=value, separated by spaces", _write_variables, _read_variables)

_FORMS_BY_KEY = {"prefix": KEYS, "notify_command": ARGUMENTS, "command": COMMAND, "env": VARIABLES}
_FORMS_BY_TYPE = {int: NUMBER, list: ITEMS}


def form_of(key: str, value: object) -> Form:
    return _FORMS_BY_KEY.get(key) or _FORMS_BY_TYPE.get(type(value), TEXT)
