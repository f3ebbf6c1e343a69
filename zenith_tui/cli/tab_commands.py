"""`zenith-tui tab ...`: the tabs, from a script."""

from pathlib import Path

import click

from zenith_tui.cli.completion import complete_tab
from zenith_tui.cli.options import cwd_option, json_option, vault_option
from zenith_tui.cli.printing import print_json, print_table
from zenith_tui.client import control

tab_argument = click.argument("name", shell_complete=complete_tab)


@click.group()
def tab() -> None:
    """List, make, rename, order and close tabs."""


@tab.command("list")
@vault_option
@json_option
def list_tabs(vault: Path, as_json: bool) -> None:
    """List the tabs in order. The one that shows has a *."""
    tabs = control.call(vault, "tab.list")
    if as_json:
        print_json(tabs)
        return
    rows = [
        ["*" * t["current"], t["name"], t["state"] or "", ",".join(map(str, t["panes"])), t["cwd"]]
        for t in tabs
    ]
    print_table(["", "NAME", "STATE", "PANES", "FOLDER"], rows)


@tab.command()
@click.argument("name")
@cwd_option("The folder of its new panes; by default the vault.")
@click.option("--no-focus", is_flag=True, help="Stay in the tab that shows.")
@vault_option
def new(name: str, cwd: str | None, no_focus: bool, vault: Path) -> None:
    """Make an empty tab."""
    control.call(vault, "tab.new", name=name, cwd=cwd, focus=not no_focus)


@tab.command()
@tab_argument
@click.argument("new_name")
@vault_option
def rename(name: str, new_name: str, vault: Path) -> None:
    """Give a tab another name."""
    control.call(vault, "tab.rename", tab=name, name=new_name)


@tab.command()
@tab_argument
@vault_option
def select(name: str, vault: Path) -> None:
    """Show a tab."""
    control.call(vault, "tab.select", tab=name)


@tab.command()
@tab_argument
@click.argument("position", type=click.IntRange(1))
@vault_option
def move(name: str, position: int, vault: Path) -> None:
    """Move a tab in the bar. The first POSITION is 1."""
    control.call(vault, "tab.move", tab=name, position=position)


@tab.command()
@tab_argument
@vault_option
def close(name: str, vault: Path) -> None:
    """Close a tab, and end its panes."""
    control.call(vault, "tab.close", tab=name)
