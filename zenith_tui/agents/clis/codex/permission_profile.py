"""Codex's permission profile, which denies paths to its shell and its patches."""

import contextlib
import dataclasses
import json
import os
import re
import sys
import tomllib
from collections.abc import Mapping

import msgspec

from zenith_tui.agents.clis import sandbox_trial
from zenith_tui.agents.clis.codex import config_file
from zenith_tui.agents.clis.denials import Denials, Reach, as_pattern
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import Fragment

_SANDBOX_CHOICE = re.compile(
    r"(^|\s)(-s|--sandbox|--yolo|--full-auto|--dangerously-bypass-approvals|(-c|--config=)?.?sandbox_mode)"
)
_READ_ONLY = ("--sandbox=read-only", 'default_permissions=":read-only"')


def socket_folders(user: int) -> list[str]:
    """Of its background server."""
    return [f"/tmp/codex-daemon-{user}"]


def reach(profile: Profile, env: Mapping[str, str], crowded: str) -> Reach:
    command = profile.command if isinstance(profile.command, str) else " ".join(profile.command)
    if sys.platform == "win32":
        why_not = "its path rules are not reliable on Windows"
    elif _SANDBOX_CHOICE.search(command):
        why_not = "the profile's command chooses a sandbox, which cancels path rules"
    elif sys.platform == "linux" and not sandbox_trial.any_bubblewrap_works(env):
        why_not = sandbox_trial.CANNOT_START  # its patches go through the sandbox too
    else:
        why_not = crowded
    return Reach(files=not why_not, shell=not why_not, why_not=why_not)


def deniable(sockets: list[str]) -> list[str]:
    """On Linux, each sandbox makes and removes a stand-in for a missing path, and two at once then fail."""
    return list(filter(os.path.exists, sockets)) if sys.platform == "linux" else sockets


async def denying(launch: Launch, denials: Denials) -> Launch:
    hidden = [*denials.files, *denials.folders]
    hidden += denials.read_only  # a `read` rule ends with an escalation
    hidden += deniable(denials.sockets)
    # A sandbox chosen in any other way cancels the rules, so they take over its meaning.
    fragments = tuple(map(_without_read_only, launch.fragments))
    launch, chosen = dataclasses.replace(launch, fragments=fragments), fragments != launch.fragments
    base = ":read-only" if chosen or _is_read_only(launch.env) else ":workspace"
    patterns = [
        *map(as_pattern, hidden),
        *(f"{as_pattern(str(each.parent))}/{each.name}" for each in denials.patterns),
    ]
    table = ",".join(f'{json.dumps(each, ensure_ascii=False)}="deny"' for each in dict.fromkeys(patterns))
    profile = f'permissions.zenith={{extends="{base}",filesystem={{{table}}}}}'
    return await launch.extended(Fragment(args=["-c", 'default_permissions="zenith"', "-c", profile]))


def _is_read_only(env: Mapping[str, str]) -> bool:
    with contextlib.suppress(OSError, ValueError):
        own = tomllib.loads(config_file(env).read_text("utf-8-sig"))
        return own.get("sandbox_mode") == "read-only" or own.get("default_permissions") == ":read-only"
    return False


def _without_read_only(fragment: Fragment) -> Fragment:
    kept: list[str] = []
    for arg in fragment.args:
        if arg not in _READ_ONLY:
            kept.append(arg)
        elif not arg.startswith("-"):
            kept.pop()  # its `-c`
    return msgspec.structs.replace(fragment, args=kept)
