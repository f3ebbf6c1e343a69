"""Repositories that are no vault, and the vault that each is opened in, as a tab."""

import os
from pathlib import Path

import click

from zenith_tui import paths
from zenith_tui.cli.printing import warn
from zenith_tui.errors import printable
from zenith_tui.storage import Record, load_record, save_record

MOST_OFFERED = 9


class ProjectVaults(Record):
    by_repository: dict[str, str | None] = {}  # noqa: RUF012 - msgspec copies it
    """A vault's key, which outlasts its path; None if the user wants the folder to be a vault itself."""


def repository_of(folder: Path) -> Path | None:
    """A home folder kept in git does not make a project of everything in it."""
    found = next((place for place in (folder, *folder.parents) if os.path.exists(place / ".git")), None)
    return None if found == Path.home().resolve() else found


def chosen_vault(repository: Path) -> Path | None:
    key = _answers().by_repository.get(str(repository))
    return paths.known_vaults().places().get(key) if key else None


def offer_vaults(repository: Path, folder: Path) -> Path | None:
    """Ask, unless the user has declined, or has used `folder` as a vault."""
    answers, known = _answers(), paths.known_vaults().places()
    if answers.by_repository.get(str(repository), "") is None:
        return None
    used = {key: place for key, place in known.items() if _last_used(key) or (place / ".obsidian").is_dir()}
    if not used or folder in used.values():
        return None
    keys = sorted(used, key=lambda key: ((used[key] / ".obsidian").is_dir(), _last_used(key)), reverse=True)
    key = _ask(repository, {key: used[key] for key in keys[:MOST_OFFERED]})
    answers = _answers()  # another start may have stored one meanwhile
    answers.by_repository[str(repository)] = key
    save_record(_file(), answers)
    return used[key] if key else None


def _ask(repository: Path, vaults: dict[str, Path]) -> str | None:
    keys = list(vaults)
    warn(
        f"{repository} is a repository, and no vault. As a tab of a vault, its agents get that vault's notes."
    )
    if len(keys) == 1:
        question = printable(f"Open it as a tab of {vaults[keys[0]]}?")
        return keys[0] if click.confirm(question, default=True, err=True) else None
    for number, vault in enumerate(vaults.values(), 1):
        warn(f"  {number}  {vault}")
    warn("  0  None: use this folder as a vault")
    number = click.prompt("Open it as a tab of", default=1, type=click.IntRange(0, len(keys)), err=True)
    return keys[number - 1] if number else None


def _last_used(key: str) -> float:
    """0 if no host has run for it, as when only `doctor` was run there."""
    log = paths.state_root() / key / paths.LOG_NAME
    return log.stat().st_mtime if log.exists() else 0


def _answers() -> ProjectVaults:
    return load_record(_file(), ProjectVaults)


def _file() -> Path:
    return paths.state_root() / "projects.json"
