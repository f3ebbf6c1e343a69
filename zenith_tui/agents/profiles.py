"""The shipped profiles, and the user's files, which add to them or override their keys."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zenith_tui import paths
from zenith_tui.agents.profile import Profile, ProfileKeys
from zenith_tui.agents.templates import merged
from zenith_tui.config.toml_files import change_toml, checked_values, read_toml
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal

NAME = re.compile(r"\w[\w. -]{0,63}")
COSMETIC_KEYS = frozenset({"title", "key", "color", "install_hint", "update_hint"})
"""A profile runs without these. With any other key lost, it might run with the wrong account or rights."""
UNINHERITED_KEYS = frozenset({"title", "key"})


class Profiles:
    def __init__(self) -> None:
        self.all: dict[str, Profile] = {}
        self.broken: dict[str, str] = {}
        """Why each profile that has a file cannot be used."""
        self.problems: list[str] = []
        self.changed: Signal[()] = Signal()
        self._shipped = {name: read_toml(path) for name, path in _files(paths.shipped_profiles_dir()).items()}
        self._user_files: dict[str, Path] = {}
        self.reload()

    def get(self, name: str) -> Profile:
        known = {known.casefold(): known for known in (*self.all, *self.broken)}
        name = name if name in known.values() else known.get(name.casefold(), name)
        if name in self.all:
            return self.all[name]
        if name in self.broken:
            raise ZenithError(self.broken[name])
        near = difflib.get_close_matches(name, self.all, n=1)
        way_out = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(self.all)}."
        raise ZenithError(f"There is no profile named {name}. {way_out}")

    def file(self, name: str) -> Path:
        """The user's file for this profile, which need not exist."""
        return self._user_files.get(name, paths.user_profiles_dir() / f"{name}.toml")

    def is_shipped(self, name: str) -> bool:
        return name in self._shipped

    def reload(self) -> None:
        before = self.all, self.problems
        self.all, self.broken, self.problems = {}, {}, []
        self._user_files = {
            name.lower() if self.is_shipped(name.lower()) else name: path
            for name, path in _files(paths.user_profiles_dir()).items()
        }
        for name in self._shipped | self._user_files:
            try:
                self.all[name], problems = self._build(name, read_toml(self.file(name)))
            except ZenithError as error:
                self.broken[name], problems = str(error), [str(error)]
            self.problems += problems
        for profile in self.all.values():
            if profile.key and (owner := self._key_owner(profile.key)) != profile.name:
                self.problems.append(f"{self.file(profile.name)}: key: {profile.key} already opens {owner}.")
        self.problems = list(dict.fromkeys(self.problems))
        if (self.all, self.problems) != before:
            self.changed.emit()

    def unused(self, name: str) -> str:
        """`name`, if a new profile may have it."""
        if not NAME.fullmatch(name):
            raise ZenithError("A profile's name takes up to 64 letters, digits, spaces, dots and dashes.")
        if name.casefold() in map(str.casefold, (*self.all, *self.broken)):
            raise ZenithError(f"There is already a profile named {name}.")
        return name

    def save(self, name: str, changes: Mapping[str, Any]) -> None:
        """Set keys in the user's file, or remove those given as None. Refuses what would not load."""
        if name not in self.all and name not in self.broken:
            self.unused(name)
        given = {key: value for key, value in changes.items() if value is not None}
        if problems := checked_values(given, ProfileKeys, "Not saved")[1]:
            raise ZenithError(problems[0])
        kept = {key: value for key, value in read_toml(self.file(name)).items() if key not in changes}
        key = self._build(name, kept | given)[0].key
        if "key" in given and key and (owner := self._key_owner(key)) not in (None, name):
            raise ZenithError(f"Not saved: the key {key} already opens {owner}.")
        change_toml(self.file(name), changes)
        self.reload()

    def remove(self, name: str) -> None:
        """Delete the user's file. A shipped profile is then as it came."""
        heirs = [other.name for other in self.all.values() if other.extends == name]
        if heirs and not self.is_shipped(name):
            raise ZenithError(f"{heirs[0]} extends {name}. Change or remove it first.")
        self.file(name).unlink(missing_ok=True)
        self.reload()

    def _build(self, name: str, own: dict[str, Any]) -> tuple[Profile, list[str]]:
        values, kind = self._inherit(name, own, ())
        keys: dict[str, Any] = {}
        file, problems = self.file(name), []
        for key, value in values.items():
            good, faults = checked_values({key: value}, ProfileKeys, file)
            if faults and key in ProfileKeys.__struct_fields__ and key not in COSMETIC_KEYS:
                raise ZenithError(faults[0])
            keys |= good
            problems += faults
        command = keys.get("command")
        if not command or not (command if isinstance(command, str) else command[0]).strip():
            missing = f'{file}: command: missing. Add a line such as command = ["my-agent"].'
            raise ZenithError(" ".join([missing, *problems]))
        keys["title"] = keys.get("title") or name
        return Profile(**keys, name=name, kind=kind), problems

    def _inherit(self, name: str, own: dict[str, Any], heirs: tuple[str, ...]) -> tuple[dict[str, Any], str]:
        """The profile's keys over those that it inherits, and its kind."""
        values = merged(self._shipped.get(name, {}), own)
        parent = values.get("extends")
        if not parent or (parent == name and self.is_shipped(name)):
            return values, name
        if not isinstance(parent, str) or parent not in self._shipped | self._user_files:
            raise ZenithError(f"{self.file(name)}: extends: there is no profile named {parent}.")
        if parent in (name, *heirs):
            raise ZenithError(f"{self.file(name)}: extends: {parent} leads back to {name}.")
        inherited, kind = self._inherit(parent, read_toml(self.file(parent)), (name, *heirs))
        return merged({k: v for k, v in inherited.items() if k not in UNINHERITED_KEYS}, values), kind

    def _key_owner(self, key: str) -> str | None:
        return next((profile.name for profile in self.all.values() if profile.key == key), None)


def _files(folder: Path) -> dict[str, Path]:
    found = sorted(folder.glob("*.[tT][oO][mM][lL]"))
    # Editors and macOS leave hidden files beside the real ones.
    return {path.stem: path for path in found if not path.name.startswith(".")}
