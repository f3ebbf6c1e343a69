"""`zenith-tui [VAULT]`: start a host if none runs, and attach."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from zenith_tui import __version__, paths
from zenith_tui.cli import MODULES
from zenith_tui.cli.completion import complete_profile
from zenith_tui.cli.options import cwd_option, is_vault, vault_at
from zenith_tui.cli.printing import say, warn
from zenith_tui.client import control
from zenith_tui.errors import ZenithError

DEMO_ENDED = (
    "The demo has ended, and its sample vault is deleted.\n"
    "Run `zenith-tui` in a vault of your own: there, the panes keep running when you leave."
)


@click.command()
@click.argument("folder", metavar="[VAULT]", required=False, type=click.Path())
@click.option(
    "-p",
    "--profile",
    "profiles",
    metavar="PROFILE",
    multiple=True,
    shell_complete=complete_profile,
    help="Have a pane of this profile. Repeat it for more; the first is focused.",
)
@cwd_option("Go to the tab for this folder, which is made if need be.")
@click.option("--max-sessions", type=click.IntRange(1, 64), metavar="N", help="Most panes in one tab.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The MCP server's port.")
@click.option("--detached", is_flag=True, help="Start in the background, and return once ready.")
@click.option("--no-panes", is_flag=True, help="Only serve MCP, in the background.")
@click.option("--fresh", is_flag=True, help="Do not bring back the last panes.")
@click.option("--demo", is_flag=True, help="Try it on a temporary sample vault.")
@click.option("--vault", "vault_folder", type=click.Path(), help="The same as VAULT.")
def start(
    folder: str | None,
    vault_folder: str | None,
    profiles: tuple[str, ...],
    cwd: str | None,
    detached: bool,
    no_panes: bool,
    fresh: bool,
    demo: bool,
    **settings: int | None,
) -> None:
    """Start or attach. This is what `zenith-tui` does with no command."""
    folder, detached = folder or vault_folder, detached or no_panes
    if no_panes and (profiles or cwd):
        raise click.UsageError("--no-panes opens no pane, so it cannot go with -p or --cwd.")
    if demo and folder:
        raise click.UsageError("--demo brings its own vault, so it takes no folder.")
    if folder and not Path(folder).exists() and (near := _command_like(folder)):
        raise ZenithError(f"{folder} is not a folder or a command. Did you mean `zenith-tui {near}`?")
    vault = None if demo else vault_at(folder)
    _check_surroundings(detached)
    if vault and not folder:
        vault, repository = _as_project(vault, may_ask=not detached)
        cwd = cwd or (str(repository) if repository else None)
    vault = vault or _copy_demo()
    place = {"cwd": cwd} if cwd else {}  # an older host that still runs takes none

    flags = {name: value for name, value in settings.items() if value is not None}
    started = _ensure_host(vault, flags, detached, demo)
    try:
        control.call(vault, "prepare", flags=flags, profiles=profiles)
        if detached:
            wanted = None if no_panes else profiles
            warn(*control.call(vault, "begin", profiles=wanted, fresh=fresh, **place))
    except ZenithError:
        with suppress(control.NoHost):
            if started and not control.call(vault, "pane.list"):
                control.stop(vault)
        raise

    if detached:
        url = control.call(vault, "status")["mcp_url"]
        say(f"Running in {vault}" + (f", with MCP at {url}" if url else ""))
    else:
        from zenith_tui.client.attach import attach

        goodbye = attach(vault, list(profiles), fresh, **place)
        if sys.stdout.isatty():  # one that has closed is none, and a write to it would fail
            click.echo(DEMO_ENDED if demo else goodbye)


def _as_project(vault: Path, *, may_ask: bool) -> tuple[Path, Path | None]:
    """The vault to start, and the repository that we are in if it is to be a tab of that vault."""
    if is_vault(here := paths.find_vault(Path.cwd())):
        return vault, None
    from zenith_tui.cli.projects import offer_vaults, repository_of

    if (repository := repository_of(here)) and vault == here and may_ask:
        vault = offer_vaults(repository, here) or vault
    return vault, repository if vault != here else None


def _command_like(word: str) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(word, MODULES, n=1, cutoff=0.75)), None)


def _check_surroundings(detached: bool) -> None:
    if "ZENITH_PANE" in os.environ:
        raise ZenithError(
            "This is already a zenith-tui pane. Open another with `zenith-tui pane new PROFILE`."
        )
    if not detached and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ZenithError("zenith-tui needs a terminal. To start without one, add --detached.")


def _ensure_host(vault: Path, flags: dict[str, Any], detached: bool, demo: bool) -> bool:
    """Returns whether it had to start one."""
    try:
        running = control.call(vault, "status")
    except control.NoHost:
        _confirm_wide_folder(vault)
    else:
        news = _why_restart(vault, running)
        if not news or not _wants_restart(news):
            if flags.get("port") and f":{flags['port']}/" not in (running["mcp_url"] or ""):
                warn("Already running, so --port applies only after `zenith-tui stop`.")
            return False
        control.stop(vault)

    from zenith_tui.client.starter import start_host

    size = None if detached else os.get_terminal_size()
    start_host(vault, flags, size and (size.columns, size.lines), disposable=demo)
    return True


def _why_restart(vault: Path, running: dict[str, Any]) -> str | None:
    served = Path(running["vault"])
    if not (served.exists() and served.samefile(vault)):
        return f"This vault was at {served} when zenith-tui started, and has been moved since."
    if running.get("present") is False:
        return f"zenith-tui is running for the vault that was at {served} before this one."
    ours, theirs = ([int(part) for part in re.findall(r"\d+", v)] for v in (__version__, running["version"]))
    if ours > theirs:
        return f"This is zenith-tui {__version__}, but {running['version']} is running here."
    return None


def _wants_restart(news: str) -> bool:
    if sys.stdin.isatty():
        return click.confirm(f"{news} Restart it? The panes come back.", err=True)
    warn(f"{news} Run `zenith-tui stop`, and start it again.")
    return False


def _confirm_wide_folder(vault: Path) -> None:
    if vault not in (Path.home().resolve(), Path(vault.anchor)):
        return
    warning = f"Agents could search and edit every note under {vault}."
    if not sys.stdin.isatty():
        raise ZenithError(f"{warning} Name a vault, or start from a terminal to confirm.")
    click.confirm(f"{warning} Start here anyway?", abort=True, err=True)


def _copy_demo() -> Path:
    import shutil
    import tempfile

    vault = Path(tempfile.mkdtemp(prefix="zenith-demo-")).resolve() / "Demo"
    shutil.copytree(Path(__file__).parent.parent / "demo_vault", vault)
    (vault / ".obsidian").mkdir(exist_ok=True)
    return vault
