"""`zenith-tui connect` and `zenith-tui token`: setting up clients that run outside the panes."""

import os
from pathlib import Path

import click

from zenith_tui.cli.options import cwd_option, vault_option
from zenith_tui.cli.printing import say, warn
from zenith_tui.errors import ZenithError

CLIENTS = ("claude-desktop", "claude", "codex", "kimi", "gemini", "cursor", "sse")


@click.command()
@click.argument("client", type=click.Choice(CLIENTS, case_sensitive=False), metavar="CLIENT")
@click.option("--write", is_flag=True, help="Merge the entry into the client's own file.")
@click.option("--http", is_flag=True, help="Connect by HTTP and a token, not by running `zenith-tui mcp`.")
@click.option(
    "--name", default="zenith", show_default=True, help="The entry's name; each vault needs its own."
)
@cwd_option("For kimi and gemini: the folder that its pane works in, if not the vault.")
@vault_option
def connect(client: str, write: bool, http: bool, name: str, cwd: str | None, vault: Path) -> None:
    """Print, or write, a client's MCP entry.

    CLIENT is claude-desktop, claude, codex, kimi, gemini or cursor; or sse, for a client that takes only
    a URL. Claude and Codex need none of this in a pane.
    """
    from zenith_tui.config.client_file import ClientFile
    from zenith_tui.mcp import client_entries
    from zenith_tui.mcp.access import OutsideToken

    if client == "sse":
        if write:
            raise ZenithError("`sse` has no file to write. Paste the URL that it prints into your client.")
        entry = client_entries.sse_entry(_url(vault), OutsideToken(vault).get())
        advice = "Give your client this entry, or only its URL."
        _show(ClientFile(Path("mcp.json")).render(name, entry), advice)
        return
    if not (outside := client_entries.outside_clients().get(client)):
        if http or name != "zenith":
            raise ZenithError(
                f"The entry of {client} is kept in the vault, so it takes neither --http nor --name."
            )
        _connect_profile(client, vault, cwd, write)
        return
    if outside.http_entry and (http or (outside.prefers_http and _serves_http(vault))):
        entry = outside.http_entry(_url(vault), OutsideToken(vault).get())
    elif http:
        raise ZenithError(f"The file of {client} takes only commands. Leave out --http.")
    else:
        entry = client_entries.stdio_entry(vault)
    file = outside.file
    caveat = " It works while zenith-tui runs in this vault." if "url" in entry else ""
    if write:
        verb = "Updated" if file.write(name, entry) else "Added"
        say(f"{verb} {name} in {file.path}. Restart {client} to use it.{caveat}")
    else:
        _show(file.render(name, entry), f"Merge this into {file.path}, or run again with --write.{caveat}")


@click.command()
@click.option("--rotate", is_flag=True, help="Make a new token. The old one stops working at once.")
@vault_option
def token(rotate: bool, vault: Path) -> None:
    """Print this vault's token for outside clients."""
    from zenith_tui.mcp.access import OutsideToken

    stored = OutsideToken(vault)
    click.echo(stored.rotate() if rotate else stored.get())
    if rotate:
        warn("Run `zenith-tui connect` again for each client that held the old one.")


def _connect_profile(name: str, vault: Path, cwd: str | None, write: bool) -> None:
    from zenith_tui.agents.config_entry import SERVER, consent_for
    from zenith_tui.agents.launch import profile_folder
    from zenith_tui.agents.profiles import Profiles
    from zenith_tui.config.client_file import ClientFile

    profile = Profiles().get(name)
    consent = consent_for(profile, vault, Path(cwd) if cwd else profile_folder(profile, vault, os.environ))
    if consent is None:
        raise ZenithError(f"Your {name} profile has no [launch.entry], so there is nothing to connect.")
    if write:
        consent.grant()
        say(f"Wrote {SERVER} to {consent.file}. Restart {name} to use it.")
    else:
        advice = f"Merge this into {consent.file}, or run again with --write."
        _show(ClientFile(consent.file).render(SERVER, consent.server), advice)


def _serves_http(vault: Path) -> bool:
    from zenith_tui.config import Config

    return Config(vault).settings.http


def _url(vault: Path) -> str:
    """Where the host listens, or will."""
    from zenith_tui.client import control
    from zenith_tui.config import Config
    from zenith_tui.mcp import access

    try:
        url: str | None = control.call(vault, "status")["mcp_url"]
    except control.NoHost:
        settings = Config(vault).settings
        if settings.http and settings.port == 0:
            raise  # any free port: only a running host knows which
        url = access.mcp_url(settings.bind, access.usual_port(vault, settings)) if settings.http else None
    if url is None:
        raise ZenithError("HTTP is off in this vault. Set http = true, and restart zenith-tui.")
    return url


def _show(entry: str, advice: str) -> None:
    """Only the entry goes to stdout, so that it can be piped."""
    warn(advice)
    click.echo(entry)
