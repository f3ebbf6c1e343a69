"""Finding a profile's program: on PATH, where installers put it, or by asking npm and the login shell."""

import asyncio
import os
import re
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from zenith_tui.agents.ask_program import ask_program
from zenith_tui.agents.clis import claude, kimi, opencode
from zenith_tui.agents.environment import environment_for, user_shell
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.templates import expanded, filled, home_of
from zenith_tui.errors import ZenithError
from zenith_tui.process.command import WINDOWS_SUFFIXES
from zenith_tui.signals import in_background

COMMON_PLACES = (
    "~/.local/bin",
    *claude.INSTALL_FOLDERS,
    *kimi.INSTALL_FOLDERS,
    *opencode.INSTALL_FOLDERS,
    "~/.bun/bin",
    "$BUN_INSTALL/bin",
    "$PNPM_HOME",
)
POSIX_PLACES = (
    *COMMON_PLACES,
    "$HOMEBREW_PREFIX/bin",
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/usr/local/bin",
    "$NPM_CONFIG_PREFIX/bin",
    "~/.npm-global/bin",
    "~/.volta/bin",
    "~/.cargo/bin",
)
WINDOWS_PLACES = (
    *COMMON_PLACES,
    "$APPDATA/npm",
    "$LOCALAPPDATA/Microsoft/WinGet/Links",
    "${SCOOP:-~/scoop}/shims",
    "$SYSTEMROOT/System32/WindowsPowerShell/v1.0",
)
ASKING_PATIENCE = 4.0
ANSWER_LIFETIME = 30.0
"""A login shell takes a while, so its answer serves every profile that a picker lists."""
_FIRST_WORD = re.compile(r"\s*([\w~/][\w./+-]*)(?:\s|$)")

_asked: dict[tuple[str, ...], tuple[float, asyncio.Task[list[str]]]] = {}


class NotInstalled(ZenithError):
    def __init__(self, profile: Profile) -> None:
        program = profile.words[0]
        self.cause = f"{profile.title} is not installed: {program} was not found."
        self.way_out = (
            f"Install it: {profile.install_hint}" if profile.install_hint else "Check the profile's command."
        )
        super().__init__(f"{self.cause} {self.way_out}")


class FoundProgram(NamedTuple):
    program: Path
    """For a command that is a string, the shell."""
    more_path: list[str]
    """Folders to add to PATH: a script found off it needs its interpreter too."""


async def installed(profiles: Iterable[Profile], env: Mapping[str, str]) -> dict[str, Path | None]:
    searches = {profile.name: find(profile, environment_for(profile, env)) for profile in profiles}
    found = await asyncio.gather(*searches.values())
    return {name: each.program if each else None for name, each in zip(searches, found, strict=True)}


async def find(profile: Profile, env: Mapping[str, str], cwd: Path | None = None) -> FoundProgram | None:
    """`env` is the program's own. Only a command that is a relative path depends on `cwd`."""
    shell = user_shell(env)
    if isinstance(profile.command, list):
        return await _find_program(filled(profile.command[0], {"shell": shell}), env, cwd)
    if not (found := await _find_program(shell, env, cwd)):
        return None
    first = _FIRST_WORD.match(profile.command)
    if not first or sys.platform == "win32":
        return found
    if not _among(first[1], env.get("PATH", os.defpath).split(os.pathsep)):
        # It may be a keyword, builtin or function, which only the shell knows.
        if (await ask_program([shell, "-c", f"type {first[1]}"], env, ASKING_PATIENCE)).status == 0:
            return found
        program = await _find_program(first[1], env, cwd)
        return program and found._replace(more_path=program.more_path)
    return found


async def _find_program(name: str, env: Mapping[str, str], cwd: Path | None) -> FoundProgram | None:
    name = expanded(name, env)
    if os.path.dirname(name):
        program = _among(name, [str(cwd or Path.cwd())])
        return FoundProgram(program, []) if program else None
    if program := _among(name, env.get("PATH", os.defpath).split(os.pathsep)):
        return FoundProgram(program, [])
    places = WINDOWS_PLACES if sys.platform == "win32" else POSIX_PLACES
    if program := _among(name, [expanded(place, env) for place in places]):
        return FoundProgram(program, [str(program.parent)])
    folders = await _asked_folders(env)
    program = _among(name, folders)
    return FoundProgram(program, folders) if program else None


def _among(name: str, folders: Iterable[str]) -> Path | None:
    bare = sys.platform != "win32" or name.lower().endswith(WINDOWS_SUFFIXES)
    # A relative folder on PATH would be one in the vault, whose files must never decide what runs.
    for folder in filter(os.path.isabs, folders):
        for suffix in [""] if bare else WINDOWS_SUFFIXES:
            path = os.path.join(folder, name + suffix)
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return Path(path)
    return None


async def _asked_folders(env: Mapping[str, str]) -> list[str]:
    key = (str(home_of(env)), user_shell(env), env.get("PATH", ""))
    if key not in _asked or _asked[key][0] < time.monotonic() or _asked[key][1].cancelled():
        _asked[key] = time.monotonic() + ANSWER_LIFETIME, in_background(_ask_for_folders(env))
    return await asyncio.shield(_asked[key][1])


async def _ask_for_folders(env: Mapping[str, str]) -> list[str]:
    from_npm, from_shell = await asyncio.gather(_npm_folder(env), _login_path(env))
    return [folder for folder in (*from_npm, *from_shell) if os.path.isabs(folder)]


async def _npm_folder(env: Mapping[str, str]) -> list[str]:
    reply = await ask_program(["npm", "prefix", "--global", "--no-update-notifier"], env, ASKING_PATIENCE)
    prefixes = reply.output.splitlines() if reply.status == 0 else []
    return [prefix if sys.platform == "win32" else os.path.join(prefix, "bin") for prefix in prefixes]


async def _login_path(env: Mapping[str, str]) -> list[str]:
    if sys.platform == "win32":
        return []
    # Interactive too, since version managers put themselves in .bashrc and .zshrc.
    reply = await ask_program([user_shell(env), "-i", "-l", "-c", "echo; env"], env, ASKING_PATIENCE)
    lines = re.findall(r"^PATH=(.*)$", reply.output, re.MULTILINE)
    return lines[-1].split(os.pathsep) if lines else []
