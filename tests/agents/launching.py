"""What the tests of profiles and launches share."""

import json
import os
from pathlib import Path
from typing import Any

from zenith_tui import paths
from zenith_tui.agents.launch import Launch, LaunchContext, completed, located
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Settings

TOKEN = "pane-secret"
URL = "http://127.0.0.1:22360/mcp"


def write_profile(name: str, text: str | bytes) -> Path:
    path = paths.user_profiles_dir() / f"{name}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def program(path: Path, script: str = "") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def bare_env(**more: str) -> dict[str, str]:
    """PATH leads to the test's own programs first, and to none of this machine's agents."""
    return {
        "HOME": os.environ["HOME"],
        "PATH": f"{Path.home() / 'bin'}:/usr/bin:/bin",
        "SHELL": "/bin/sh",
    } | more


def context(root: Path, **changes: Any) -> LaunchContext:
    usual = {"env": bare_env(), "token": TOKEN, "mcp_url": URL, "ide_port": 4242, "settings": Settings()}
    return LaunchContext(vault=root, **usual | changes)


async def launch_of(name: str, root: Path, **changes: Any) -> Launch:
    for cli in ("claude", "codex", "kimi"):
        if not (path := Path.home() / "bin" / cli).exists():
            program(path, "echo 99.0.0")
    return await prepare_launch(Profiles().get(name), context(root, **changes))


def json_given(launch: Launch, option: str) -> Any:
    (path,) = [arg.removeprefix(f"{option}=") for arg in launch.argv if arg.startswith(option)]
    return json.loads(Path(path).read_text())


async def prepare_launch(profile: Profile, context: LaunchContext) -> Launch:
    return await completed(await located(profile, context))
