"""The back end that panes run on, the ports, and Claude Code's lock files."""

import asyncio
import socket
import sys
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit

from zenith_tui.agents.clis.claude import ide_locks
from zenith_tui.agents.launch import LaunchContext
from zenith_tui.config import Settings
from zenith_tui.errors import ZenithError
from zenith_tui.process.spawn import spawn
from zenith_tui.workspace.doctor.findings import Finding

PATIENCE = 10.0


async def backend(context: LaunchContext) -> list[Finding]:
    """Start a program as a pane would."""
    try:
        child = await spawn(
            [sys.executable, "-I", "-S", "-c", "input()"],
            env=context.env,
            cwd=context.vault,
            cols=80,
            rows=24,
            backend=context.settings.pty_backend,
            on_output=lambda _: None,
            on_exit=lambda _: None,
        )
    except ZenithError as error:
        return [Finding("Terminal", "problem", f"No pane can start. {error}")]
    await child.close()
    if not child.lacks:
        return [Finding("Terminal", "ok", f"Panes run on the {child.backend} PTY back end.")]
    chosen = context.settings.pty_backend == "pipes"
    fix = (
        'Set pty_backend = "auto".' if chosen else "This system gave no PTY; in a container, mount /dev/pts."
    )
    return [Finding("Terminal", "warning", f"Panes run on pipes, with no PTY. {child.lacks}", fix)]


async def listening(context: LaunchContext) -> list[Finding]:
    """The ports of a running host."""
    settings = context.settings
    if not context.mcp_url:
        fix = "Check the settings http, bind and port, then run `zenith-tui stop` and start again."
        return [
            Finding("Server", "problem", "MCP does not listen on HTTP.", fix) if settings.http else _HTTP_OFF
        ]
    url = urlsplit(context.mcp_url)
    try:
        _, writer = await asyncio.wait_for(asyncio.open_connection(url.hostname, url.port), PATIENCE)
        writer.close()
    except OSError as error:
        return [
            Finding("Server", "problem", f"{context.mcp_url} is unreachable: {error}", "Check your firewall.")
        ]
    moved = f", since port {settings.port} was taken" if settings.port not in (0, url.port) else ""
    return [Finding("Server", "ok", f"MCP is served at {context.mcp_url}{moved}."), *_exposure(settings)]


def free_port(settings: Settings) -> list[Finding]:
    """The port of a host that is yet to start."""
    if not settings.http:
        return [_HTTP_OFF]
    family = socket.AF_INET6 if ":" in settings.bind else socket.AF_INET
    try:
        socket.create_server((settings.bind, 0), family=family).close()
    except OSError as error:
        text = f"Nothing can listen on {settings.bind}: {error.strerror}."
        return [Finding("Server", "problem", text, 'Set bind = "127.0.0.1".')]
    try:
        socket.create_server((settings.bind, settings.port), family=family).close()
        found = Finding("Server", "ok", f"Port {settings.port} is free.")
    except OSError:
        text = f"Port {settings.port} is taken, so this vault will use another, and keep to it."
        found = Finding("Server", "warning", text, "Set `port` for this vault, if you need a certain one.")
    return [found, *_exposure(settings)]


def lock_files(env: Mapping[str, str], ide_port: int | None) -> Iterator[Finding]:
    folders = ide_locks.lock_folders(env)
    locks = {file: alive for folder in folders for file, alive in ide_locks.our_locks(folder).items()}
    stale = [file for file, alive in locks.items() if not alive]
    for file in stale:
        yield Finding("Server", "warning", f"{file} was left by a crash.", "The next start removes it.")
    if ide_port is None:
        if not stale:
            yield Finding("Server", "ok", "No stale IDE lock file.")
    elif ours := [str(file) for file in locks if file.stem == str(ide_port)]:
        yield Finding(
            "Server", "ok", f"Claude finds the IDE port {ide_port} through the lock file {ours[0]}."
        )
    else:
        fix = f"Make {folders[0]} writable, then run `zenith-tui stop` and start again."
        yield Finding(
            "Server", "problem", "The IDE lock file is missing, so Claude cannot show diffs here.", fix
        )


_HTTP_OFF = Finding("Server", "ok", "HTTP is off in the settings; agents connect over stdio.")


def _exposure(settings: Settings) -> list[Finding]:
    if settings.bind in ("localhost", "::1") or settings.bind.startswith("127."):
        return []
    text = f"On {settings.bind}, other machines can reach the server, and its token travels unencrypted."
    return [Finding("Server", "warning", text, 'Set bind = "127.0.0.1", and forward the port with ssh.')]
