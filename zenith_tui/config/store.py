"""The settings in force for one vault: defaults, the user's file, the vault's, environment, flags."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import asdict

from zenith_tui import paths
from zenith_tui.config.privacy_entries import entry_fault, is_about_privacy, misplaced_keys
from zenith_tui.config.settings import ADDITIVE_SETTINGS, ENVIRONMENT_SETTINGS, PROTECTIVE_SETTINGS, Settings
from zenith_tui.config.toml_files import change_toml, checked_values, read_toml
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal

Scope = Literal["user", "vault"]


class Config:
    """Read `settings` at each use, never once at start: it is replaced when anything changes."""

    def __init__(
        self, vault: Path, flags: Mapping[str, Any] | None = None, env: Mapping[str, str] = os.environ
    ) -> None:
        self.vault = vault
        self.settings = Settings()
        self.sources: dict[str, str] = {}
        """Where each setting that is not a default came from."""
        self.problems: list[str] = []
        self.privacy_problem: str | None = None
        """Set while a fault in a file leaves it unknown what is private. Agents get no note then."""
        self.changed: Signal[()] = Signal()
        self._flags = dict(flags or {})
        self._last_read: dict[Path, dict[str, Any]] = {}
        """A file that is saved half-edited keeps its values until it can be read again."""
        self._environment = _from_environment(env)
        self._files = self.file("user"), self.file("vault")
        self.reload()

    def file(self, scope: Scope) -> Path:
        return paths.settings_file() if scope == "user" else paths.vault_settings_file(self.vault)

    def stored(self, scope: Scope) -> dict[str, Any]:
        """The valid settings in one file."""
        return checked_values(_listed(read_toml(self.file(scope))), Settings, "")[0]

    def summary(self) -> dict[str, Any]:
        return {"settings": asdict(self.settings), "sources": self.sources, "problems": self.problems}

    def refresh(self) -> None:
        """Reload if a file has changed. It is cheap enough for every request."""
        if list(map(stamp, self._files)) != self._stamps:
            self.reload()

    def reload(self) -> None:
        self._stamps = list(map(stamp, self._files))
        before = self.settings, self.problems
        self.problems, self.sources, self.privacy_problem = [], {}, None
        merged: dict[str, Any] = {}
        layers = [(str(path), self._read(path)) for path in self._files]
        for source, raw in [*layers, ("environment", self._environment), ("command line", self._flags)]:
            for key, value in self._check(raw, source).items():
                if key in ADDITIVE_SETTINGS:
                    value = list(dict.fromkeys([*merged.get(key, getattr(Settings(), key)), *value]))
                elif isinstance(value, dict):
                    value = merged.get(key, {}) | value
                merged[key], self.sources[key] = value, source
        self.settings = Settings(**merged)
        if (self.settings, self.problems) != before:
            self.changed.emit()

    def override(self, flags: Mapping[str, Any]) -> None:
        """Apply command-line values, which last until the host stops."""
        self._flags.update(flags)
        self.reload()

    def set(self, key: str, value: Any, scope: Scope = "user") -> None:
        """Store one setting; None removes it from that file."""
        if value is not None:
            good, problems = checked_values({key: value}, Settings, "Not saved")
            if problems:
                raise ZenithError(problems[0])
            value = good[key]
            if key in ADDITIVE_SETTINGS and (fault := entry_fault(key, value, self.vault)):
                raise ZenithError(f"Not saved: {key}: {fault}")
        change_toml(self.file(scope), {key: value})
        self._flags.pop(key, None)
        self.reload()

    def _read(self, path: Path) -> dict[str, Any]:
        try:
            self._last_read[path] = read_toml(path)
            return self._last_read[path]
        except ZenithError as error:
            self.problems.append(str(error))
            text = _rough_text(path)
            if text is None or is_about_privacy(text):
                self.privacy_problem = str(error)
            return self._last_read.get(path, {}) | _protections_named(text or "")

    def _check(self, raw: Mapping[str, Any], source: str) -> dict[str, Any]:
        good: dict[str, Any] = {}
        for key, value in _listed(raw).items():
            checked, problems = checked_values({key: value}, Settings, source)
            good |= _protections_named(f"{key} = {value}".lower()) if problems else checked
            if problems:
                hides = is_about_privacy(f"{key} = {value}")
                self._report(source, key, problems[0].removeprefix(f"{source}: {key}: "), hides=hides)
            elif key in ADDITIVE_SETTINGS and (fault := entry_fault(key, checked[key], self.vault)):
                self._report(source, key, fault, hides=True)
            for inner in misplaced_keys(value, PROTECTIVE_SETTINGS) if isinstance(value, dict) else ():
                good |= _protections_named(f"{inner} = {value[inner]}".lower())
                fault = f"it has no effect below [{key}]. Move it above the first [heading]."
                self._report(source, inner, fault, hides=inner not in PROTECTIVE_SETTINGS)
        return good

    def _report(self, source: str, key: str, fault: str, *, hides: bool) -> None:
        """`hides` says that the setting may have been meant to hide something."""
        text = _rough_text(Path(source)) if Path(source) in self._files else None
        names_key = re.compile(rf"""[^#]*(?<!\w){re.escape(key.lower())}["' \t]*[=\].]""").match
        line = max((n for n, each in enumerate((text or "").split("\n"), 1) if names_key(each)), default=0)
        self.problems.append(f"{source}: {key}: {fault}" + (f" See line {line}." if line else ""))
        if hides:
            self.privacy_problem = self.problems[-1]


def stamp(path: Path | str) -> tuple[int, ...]:
    """It differs once the file has been changed."""
    try:
        found = os.stat(path)
    except OSError as error:
        return (error.errno or 0,)
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino


def _listed(raw: Mapping[str, Any]) -> dict[str, Any]:
    """A lone tag, folder or prefix key needs no brackets."""
    lists = {*ADDITIVE_SETTINGS, "prefix"}
    return {key: [value] if key in lists and isinstance(value, str) else value for key, value in raw.items()}


def _from_environment(env: Mapping[str, str]) -> dict[str, Any]:
    return {key: env[name] for name, key in ENVIRONMENT_SETTINGS.items() if env.get(name)}


def _rough_text(path: Path) -> str | None:
    """Enough of a faulty file, in any encoding, to see which settings it names."""
    try:
        return path.read_bytes().replace(b"\0", b"").decode("ascii", "ignore").lower()
    except OSError:
        return None


def _protections_named(text: str) -> dict[str, bool]:
    turns_on = r"^[^#\n]*{}\W+(?!false|no|off)\w"
    named = (
        key
        for key in PROTECTIVE_SETTINGS
        if re.search(turns_on.format(key.replace("_", ".?")), text, re.MULTILINE)
    )
    return dict.fromkeys(named, True)
