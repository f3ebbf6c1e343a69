"""`status`, `ls` and `stop`."""

from pathlib import Path

import click

from zenith_tui.cli.options import json_option, vault_option
from zenith_tui.cli.printing import print_json, print_table, say
from zenith_tui.client import control


@click.command()
@vault_option
@json_option
def status(vault: Path, as_json: bool) -> None:
    """Say whether this vault's host runs, and where."""
    found = control.call(vault, "status")
    if as_json:
        print_json(found)
        return
    if progress := found.pop("indexing", None):
        found["indexing"] = "{} of {} notes".format(*progress)
    for name, value in found.items():
        if isinstance(value, bool):
            value = "yes" if value else "no"
        say(f"{name:<9} {'off' if value is None else value}")


@click.command()
@json_option
def ls(as_json: bool) -> None:
    """List every vault that is running."""
    hosts = control.running_hosts()
    if as_json:
        print_json(hosts)
    elif hosts:
        columns = ("pid", "panes", "waiting", "attached", "vault")
        rows = [[host.get(name, "") for name in columns] for host in hosts]
        print_table([name.upper() for name in columns], rows)
    else:
        click.echo("No vault is running.")


@click.command()
@vault_option
@click.option("--force", is_flag=True, help="Stop even if typing or the chat cannot be saved.")
def stop(vault: Path, force: bool) -> None:
    """End every pane and the host. The next start brings the panes back."""
    control.stop(vault, force=force)
