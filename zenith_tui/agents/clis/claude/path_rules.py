"""Claude Code's `deny` rules, which bind its file tools, and its sandbox, which binds its shell to them."""

import asyncio
import contextlib
import dataclasses
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from zenith_tui.agents.clis import sandbox_trial
from zenith_tui.agents.clis.claude import config_folder
from zenith_tui.agents.clis.denials import Denials, Reach, as_pattern
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.launch_modes import InPane
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import Fragment
from zenith_tui.errors import ZenithError

PEER_LIST = "ListAgents"
"""The tool that finds its other sessions, which may be unguarded. No path rule binds it."""
PLANS = ".claude/guarded-plans"
"""Its usual folder is denied, and it takes no other outside the one that it works in."""
IGNORE_PLANS = """import contextlib, os, sys
with contextlib.suppress(OSError), open(os.path.join(sys.argv[1], ".gitignore"), "x") as file:
    file.write("*\\n")"""
"""Run after a write, so that git shows no plan, and nothing is made until there is one."""
SCRATCH = "CLAUDE_CODE_TMPDIR"
SHELLS = ["Bash", "PowerShell", "Monitor"]
SANDBOX = {
    "enabled": True,
    "failIfUnavailable": True,
    "allowUnsandboxedCommands": False,
    "autoAllowBashIfSandboxed": False,  # turning the sandbox on must not silence its questions
}


def socket_folders(user: int) -> list[str]:
    """Of its background server, and of the sessions that it can send messages to."""
    places = (os.environ.get(name) for name in ("XDG_RUNTIME_DIR", SCRATCH, "TMPDIR"))
    peers = [f"{place}/cc-socks" for place in (*places, "/tmp") if place]
    return [f"/tmp/cc-daemon-{user}", f"/tmp/cc-socks-{user}", *peers]


def reach(profile: Profile, env: Mapping[str, str], crowded: str) -> Reach:
    why_not = crowded or _sandbox_problem(env)
    return Reach(files=True, shell=not why_not, why_not=why_not)


async def denying(launch: Launch, denials: Denials) -> Launch:
    hidden = [_spelled(file) for file in (*denials.files, *denials.sockets)]
    hidden += (f"{_spelled(folder)}/**" for folder in denials.folders)
    hidden += (f"{_spelled(str(each.parent))}/{each.name}" for each in denials.patterns)
    read_only = [_spelled(place) + ending for place in denials.read_only for ending in ("", "/**")]
    deny = [*(f"Read({each})" for each in hidden), *(f"Edit({each})" for each in hidden + read_only)]
    deny.append(PEER_LIST)
    settings: dict[str, Any] = {"permissions": {"deny": deny if denials.shell else deny + SHELLS}}
    if denials.shell:
        settings["sandbox"] = SANDBOX
    if denials.memory:
        project = re.sub(r"[^A-Za-z0-9]", "-", str(launch.cwd))[-200:]
        settings["autoMemoryDirectory"] = str(denials.memory / "projects" / project / "memory")
    if isinstance(launch.context.mode, InPane) and not await asyncio.to_thread(_has_plans_folder, launch):
        args = ["-I", "-S", "-c", IGNORE_PLANS, str(launch.cwd / PLANS)]
        hook = {"type": "command", "command": sys.executable, "args": args}
        settings["plansDirectory"] = PLANS
        settings["hooks"] = {"PostToolUse": [{"matcher": "Write", "hooks": [hook]}]}
    launch = await launch.extended(
        Fragment(args=["--settings={file.settings.json}"], files={"settings.json": settings})
    )
    return launch if sys.platform == "win32" else await asyncio.to_thread(_with_own_scratch_folder, launch)


def _has_plans_folder(launch: Launch) -> bool:
    """One that the user chose and Claude will take. It lies where the agent works, so is in view anyway."""
    given = [Path(arg.partition("=")[2]) for arg in launch.argv if arg.startswith("--settings=")]
    project = [launch.cwd / ".claude" / name for name in ("settings.local.json", "settings.json")]
    for file in (*given, *project, config_folder(launch.env) / "settings.json"):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            folder = launch.cwd / json.loads(file.read_bytes())["plansDirectory"]
            return launch.cwd.resolve() in folder.resolve().parents
    return False


def _with_own_scratch_folder(launch: Launch) -> Launch:
    """Not in TMPDIR: if the path is long, its shell is sent back to the folder that is denied."""
    try:
        folder = tempfile.mkdtemp(prefix="zenith-", dir=launch.env.get(SCRATCH) or "/tmp")
    except OSError as error:
        raise ZenithError(f"Cannot make {error.filename}: {error.strerror}. Set {SCRATCH}.") from error
    remove = partial(shutil.rmtree, folder, ignore_errors=True)
    return dataclasses.replace(launch, env=launch.env | {SCRATCH: folder}, clean_up=remove)


def _spelled(place: str) -> str:
    """An absolute path starts with two slashes, and `C:\\Notes` is `//c/Notes`."""
    path = PurePath(place)
    drive = f"/{path.drive[0].lower()}" if path.drive.endswith(":") else ""
    return as_pattern(f"/{drive}{path.as_posix()[len(drive) :]}")


def _sandbox_problem(env: Mapping[str, str]) -> str:
    if sys.platform == "win32":
        return "it has no sandbox on Windows"
    if sys.platform == "linux":
        bubblewrap, socat = (shutil.which(name, path=env.get("PATH")) for name in ("bwrap", "socat"))
        if not (bubblewrap and socat):
            return "its sandbox needs bubblewrap and socat, which are not installed"
        if not sandbox_trial.nested_namespace_works(bubblewrap, env):
            return sandbox_trial.CANNOT_START
    return ""
