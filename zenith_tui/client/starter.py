"""Starting a vault's host in the background, and hearing whether that worked."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from zenith_tui import paths
from zenith_tui.errors import ZenithError

READY = "ready"


def start_host(vault: Path, flags: dict[str, Any], size: tuple[int, int] | None, disposable: bool) -> None:
    """Returns once a host listens: this one, or one that somebody else started at the same time."""
    options = json.dumps({"vault": str(vault), "flags": flags, "size": size, "disposable": disposable})
    # -P keeps the working folder off the import path, so that no note folder can supply code.
    host = _detached(
        [sys.executable, "-P", "-m", "zenith_tui.host", options],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=paths.private_dir(paths.state_root()),
        encoding="utf-8",
        errors="replace",
    )
    assert host.stdout
    reason = ""
    with host.stdout:
        for line in host.stdout:  # until the host has its log, Python's own complaints come here too
            if (reason := line.strip()) == READY:
                return
    host.wait()
    log = paths.log_file(vault)
    reason = reason or log.read_text("utf-8", "replace").strip().rpartition("\n")[2] or "the host exited"
    raise ZenithError(f"zenith-tui could not start: {reason}\nThe log is {log}.")


def _detached(argv: list[str], **options: Any) -> "subprocess.Popen[str]":
    if sys.platform != "win32":
        return subprocess.Popen(argv, start_new_session=True, **options)
    # A console of its own. In a new process group, it and every pane would ignore Ctrl+C.
    flags = subprocess.CREATE_NO_WINDOW
    try:  # OpenSSH ends all that is in a session's job at logout
        return subprocess.Popen(argv, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB, **options)
    except PermissionError:  # we are in a job that lets nothing leave
        return subprocess.Popen(argv, creationflags=flags, **options)
