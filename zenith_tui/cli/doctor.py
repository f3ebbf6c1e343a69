"""`doctor`: check everything that zenith-tui depends on."""

import os
import re
import socket
import sys
from pathlib import Path

import click
import msgspec

from zenith_tui import paths
from zenith_tui.cli.options import json_option, vault_option
from zenith_tui.cli.printing import print_json
from zenith_tui.client import control
from zenith_tui.errors import ZenithError, printable
from zenith_tui.ui.display.escapes import color_depth
from zenith_tui.workspace.doctor import terminal_checks
from zenith_tui.workspace.doctor.findings import COLORS, MARKS, Finding, bad_setting, by_topic, verdict

HOST_PATIENCE = 5.0
TERMINAL_PATIENCE = 1.0
LAST_REPLY = re.compile(rb"\x1b\[\?[\d;]*c")


@click.command()
@vault_option
@json_option
def doctor(vault: Path, as_json: bool) -> None:
    """Check the agents, terminal, ports, index and privacy, and say how to fix each problem."""
    replies = _ask_terminal()
    findings = [*_examine(vault), *terminal_checks.examine(os.environ, color_depth(os.environ), replies)]
    if as_json:
        print_json(msgspec.to_builtins(findings))
    else:
        for topic, group in by_topic(findings).items():
            click.secho(topic, bold=True)
            for finding in group:
                mark = click.style(MARKS[finding.level], fg=COLORS[finding.level])
                click.echo(f"  {mark} {printable(finding.text)}")
                if finding.fix:
                    click.echo(f"    Fix: {printable(finding.fix)}")
        click.echo(f"\n{verdict(findings)}")
    sys.exit(any(finding.level == "problem" for finding in findings))


def _examine(vault: Path) -> list[Finding]:
    socket.setdefaulttimeout(HOST_PATIENCE)
    host = None
    try:
        control.call(vault, "status")
    except control.NoHost:
        host = Finding("Server", "ok", "zenith-tui is not running in this vault.")
    except ZenithError:
        fix = (
            f"See {paths.log_file(vault)}, then end the zenith_tui.host process. Its panes will be restored."
        )
        host = Finding("Server", "problem", "This vault's host does not answer.", fix)
    finally:
        socket.setdefaulttimeout(None)
    if host:
        return [*_examine_here(vault), host]
    return msgspec.convert(control.call(vault, "doctor"), list[Finding])


def _examine_here(vault: Path) -> list[Finding]:
    import asyncio  # these are slow to import

    from zenith_tui.agents.profiles import Profiles
    from zenith_tui.config import Config
    from zenith_tui.ui.wiring import keymap_for
    from zenith_tui.workspace.doctor.examination import examine_stopped

    keymap = keymap_for(Config(vault).settings, Profiles().all.values())
    return [*asyncio.run(examine_stopped(vault, os.environ)), *map(bad_setting, keymap.problems)]


def _ask_terminal() -> str | None:
    """Its replies, up to that to the last query, which every terminal answers. None if it cannot be asked."""
    if sys.platform == "win32" or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return None
    import select
    import termios
    import tty

    cooked = termios.tcgetattr(0)
    replies = b""
    try:
        tty.setcbreak(0)
        os.write(1, terminal_checks.QUERIES.encode())
        while not LAST_REPLY.search(replies) and select.select([0], [], [], TERMINAL_PATIENCE)[0]:
            if not (more := os.read(0, 1024)):
                break
            replies += more
    finally:
        termios.tcsetattr(0, termios.TCSAFLUSH, cooked)
    return replies.decode(errors="replace")
