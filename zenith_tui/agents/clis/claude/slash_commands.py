"""The slash commands and skills in Claude's folders. Every agent can use them in the chat."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from zenith_tui.agents.clis.claude import config_folder
from zenith_tui.agents.headless.exchange import SlashCommand
from zenith_tui.config import Config
from zenith_tui.vault.privacy import PrivacyPolicy, Verdict
from zenith_tui.vault.text import decode

Scope = Literal["vault", "user"]
Kind = Literal["command", "skill"]
LARGEST_FILE = 1_000_000

_ARGUMENT = re.compile(r"\$ARGUMENTS(?:\[(\d+)\])?|\$(\d)\b")


def expand(body: str, arguments: str) -> str:
    """What Claude would make of it, short of running the shell snippets in it."""
    words = arguments.split()

    def value(found: re.Match[str]) -> str:
        if (index := found[1] or found[2]) is None:
            return arguments
        return words[int(index)] if int(index) < len(words) else found[0]

    text = _ARGUMENT.sub(value, body)
    return f"{text}\n\nARGUMENTS: {arguments}" if arguments and text == body else text


def find_commands(config: Config, env: Mapping[str, str]) -> list[SlashCommand]:
    """Sorted by name. As in Claude, the user's beats the vault's, and a skill beats a command."""
    folders: dict[Scope, Path] = {}
    if config.settings.chat_project_settings:
        folders["vault"] = config.vault / ".claude"
    if config.settings.chat_user_settings:
        folders["user"] = config_folder(env)
    privacy = PrivacyPolicy.of(config)
    found = {
        command.name: command
        for scope, folder in folders.items()
        for kind in get_args(Kind)
        for command in _commands_in(folder, scope, kind, privacy)
    }
    return [found[name] for name in sorted(found)]


def _commands_in(folder: Path, scope: Scope, kind: Kind, privacy: PrivacyPolicy) -> Iterator[SlashCommand]:
    from zenith_tui.vault.markdown.note import parse  # slow to import

    base = folder / f"{kind}s"
    for file in base.rglob("*.md") if kind == "command" else base.glob("*/SKILL.md"):
        # A vault may come from anyone, and its links could point at a private note or at any file.
        if scope == "vault" and not file.resolve().is_relative_to(folder):
            continue
        try:
            if not file.is_file() or file.stat().st_size > LARGEST_FILE:
                continue
            text = decode(file.read_bytes()).text
        except OSError:
            continue
        note = parse(text)
        offered = str(note.properties.get("user-invocable")).lower() != "false"
        if offered and privacy.by_content(file.name, text) is Verdict.PUBLIC:
            body = text[note.body_start :].strip()
            description = str(note.properties.get("description") or body.partition("\n")[0].lstrip("# "))
            name = ":".join(file.relative_to(base).with_suffix("").parts[: None if kind == "command" else 1])
            yield SlashCommand(name, scope, kind, " ".join(description.split()), partial(expand, body))
