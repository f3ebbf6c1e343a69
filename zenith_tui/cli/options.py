"""What several commands share: their options, and finding the vault."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from zenith_tui import paths
from zenith_tui.errors import ZenithError

FREE_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
"""For text that may start with a dash, as `- [ ] phone home` does. Any "h" in it would pass for -h."""


def vault_at(folder: str | Path | None) -> Path:
    """The vault that holds this folder. With none named, the one that the current folder belongs to."""
    start = Path(folder or ".").expanduser()
    if not start.is_dir():
        raise ZenithError(f"{start} is not a folder. Name your vault's folder, or see `zenith-tui --help`.")
    vault = paths.find_vault(start)
    return vault if folder or is_vault(vault) else _vault_of_project(vault) or vault


def is_vault(folder: Path) -> bool:
    return (folder / ".obsidian").is_dir() or paths.control_socket(folder).exists()


def _vault_of_project(folder: Path) -> Path | None:
    """That of the pane that we run in, or the one that this repository is opened in."""
    if "ZENITH_PANE" in os.environ and (named := os.environ.get("ZENITH_VAULT")):
        return Path(named)
    from zenith_tui.cli.projects import chosen_vault, repository_of  # slow to import

    repository = repository_of(folder)
    return repository and chosen_vault(repository)


def _find_vault(ctx: click.Context, _: click.Parameter, folder: str | None) -> Path:
    if named := folder or ctx.meta.get("vault"):
        place = Path(named).expanduser().resolve()
        if not place.exists() and paths.control_socket(place).exists():
            return place  # it is gone, and its host can still be asked and stopped
    return vault_at(named)


vault_option = click.option(
    "--vault",
    type=click.Path(file_okay=False),
    callback=_find_vault,
    help="The vault, if not the one that holds the current folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def cwd_option(help_text: str) -> Callable[[Any], Any]:
    """The host has another working folder, so it is given a whole path."""
    return click.option("--cwd", metavar="DIR", type=click.Path(), callback=_whole_folder, help=help_text)


def _whole_folder(_: click.Context, __: click.Parameter, folder: str | None) -> str | None:
    if folder is None:
        return None
    if not os.path.isdir(whole := os.path.realpath(os.path.expanduser(folder))):
        raise ZenithError(f"{whole} is not a folder. Create it, or choose another.")
    return whole


def path_in_vault(vault: Path, name: str) -> str:
    """The shell completes paths from the current folder. Any other name is passed on as it is."""
    place = Path(os.path.expanduser(name)).resolve()
    is_from_here = name and os.path.exists(place) and place.is_relative_to(vault)
    return place.relative_to(vault).as_posix() if is_from_here else name
