"""Our folders on macOS, which a shell and a desktop app must agree on.

A desktop app does not get the shell's XDG variables, so they do not choose a folder. Settings or state that
are in an XDG folder stay there, and links in the usual folder lead every process to them.
"""

import os
from contextlib import suppress
from pathlib import Path

from zenith_tui.errors import ZenithError

_SETTINGS = ("config.toml", "profiles", "vaults")
_VAULT_KEY = "[0-9a-f]" * 16


def application_support(app: str) -> Path:
    return Path.home() / "Library" / "Application Support" / app


def user_dir(app: str, kind: str) -> Path:
    usual = application_support(app)
    if kind == "cache":
        return Path.home() / "Library" / "Caches" / app
    if kind == "state":
        return _linked_state(usual) or _gathered_state(usual)
    if kind == "config":
        for folder in _xdg_folders(app, "XDG_CONFIG_HOME", ".config"):
            for name in _SETTINGS:
                _link_settings(usual / name, folder / name)
    return usual


def _xdg_folders(app: str, variable: str, default: str) -> list[Path]:
    bases = filter(None, (os.environ.get(variable, "").strip(), default))
    return [folder for base in bases if (folder := Path.home() / base / app).is_dir()]


def _link_settings(usual: Path, other: Path) -> None:
    if not _has_settings(other):
        return
    if not _has_settings(usual):
        _link(usual, other)
    elif not usual.samefile(other):
        raise ZenithError(f"There are settings in both {other} and {usual.resolve()}. Keep one of the two.")


def _has_settings(place: Path) -> bool:
    return place.is_file() or any(place.glob("*.toml"))


def _linked_state(usual: Path) -> Path | None:
    link = usual / "xdg-state"
    if not link.is_dir():
        folders = _xdg_folders(usual.name, "XDG_STATE_HOME", ".local/state")
        if not folders or folders[0].resolve() == usual.resolve():
            return None
        _link(link, folders[0])
    return link.readlink()


def _link(link: Path, target: Path) -> None:
    """In place of what leads nowhere, or a folder without settings."""
    link.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if link.is_dir() and not link.is_symlink():
        link.rename(link.with_suffix(".old"))
    # Renamed into place, so that no other process finds it missing for a moment.
    new = link.with_suffix(f".{os.urandom(4).hex()}.new")
    new.symlink_to(target)
    new.replace(link)


def _gathered_state(usual: Path) -> Path:
    """Under XDG_CONFIG_HOME alone, version 0.1.0 kept a shell's state one folder up from a desktop app's."""
    state = usual / "state"
    for folder in list(usual.glob(_VAULT_KEY)):
        state.mkdir(mode=0o700, exist_ok=True)
        with suppress(OSError):  # another process was first
            if (state / folder.name).exists() and folder.exists():
                (state / folder.name).rename(state / f"{folder.name}.desktop")
            folder.rename(state / folder.name)
    return state
