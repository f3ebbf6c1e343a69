"""Claude Code's `deny` rules, which bind its file tools, and its sandbox, which binds its shell to them."""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from zenith_tui.agents.clis import sandbox_trial
from zenith_tui.agents.clis.denials import Denials, Reach, as_pattern
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import Fragment

PEER_LIST = "ListAgents"
"""The tool that finds its other sessions, which may be unguarded. No path rule binds it."""
SHELLS = ["Bash", "PowerShell", "Monitor"]
SANDBOX = {
    "enabled": True,
    "failIfUnavailable": True,
    "allowUnsandboxedCommands": False,
    "autoAllowBashIfSandboxed": False,  # turning the sandbox on must not silence its questions
}


def socket_folders(user: int) -> list[str]:
    """Of its background server, and of the sessions that it can send messages to."""
    places = (os.environ.get(name) for name in ("XDG_RUNTIME_DIR", "CLAUDE_CODE_TMPDIR", "TMPDIR"))
    peers = [f"{place}/cc-socks" for place in (*places, "/tmp") if place]
    return [f"/tmp/cc-daemon-{user}", f"/tmp/cc-socks-{user}", *peers]


def reach(profile: Profile, env: Mapping[str, str], crowded: str) -> Reach:
    why_not = crowded or _sandbox_problem(env)
    return Reach(files=True, shell=not why_not, why_not=why_not)


async def denying(launch: Launch, denials: Denials) -> Launch:
    hidden = [_spelled(file) for file in (*denials.files, *denials.sockets)]
    own = [
        each for each in denials.own_conversations if PurePath(each).name != "plans"
    ]  # its tools write those
    hidden += (f"{_spelled(folder)}/**" for folder in (*denials.folders, *own))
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
    return await launch.extended(
        Fragment(args=["--settings={file.settings.json}"], files={"settings.json": settings})
    )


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
