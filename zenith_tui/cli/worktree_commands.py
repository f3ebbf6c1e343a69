"""`zenith-tui worktree ...`. `pane new --worktree` makes them."""

import os
from pathlib import Path

import click

from zenith_tui.cli.options import cwd_option, json_option, vault_option
from zenith_tui.cli.printing import print_json, print_table
from zenith_tui.client import control

repository_option = cwd_option("A folder of the repository; by default the current one.")


@click.group()
def worktree() -> None:
    """List and remove a repository's git worktrees."""


@worktree.command("list")
@repository_option
@vault_option
@json_option
def list_worktrees(cwd: str | None, vault: Path, as_json: bool) -> None:
    """List the worktrees, without the main checkout."""
    found = control.call(vault, "worktree.list", cwd=cwd or os.getcwd())
    if as_json:
        print_json(found)
    else:
        print_table(["BRANCH", "FOLDER"], [[each["branch"], each["folder"]] for each in found])


@worktree.command()
@click.argument("branch")
@repository_option
@click.option("--ignored", is_flag=True, help="Also delete files that git ignores.")
@vault_option
def remove(branch: str, cwd: str | None, ignored: bool, vault: Path) -> None:
    """Remove a branch's worktree, unless it holds uncommitted work. The branch stays."""
    control.call(vault, "worktree.remove", cwd=cwd or os.getcwd(), branch=branch, with_ignored=ignored)
