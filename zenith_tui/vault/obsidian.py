"""What Obsidian's own files say about a vault. They may be missing or broken."""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from zenith_tui.vault.moment import format_moment

CONFIG_FOLDER = ".obsidian"
APP_SETTINGS = "app.json"
BOOKMARKS = "bookmarks.json"

_DEFAULT_DAY = "YYYY-MM-DD"
_DEFAULT_TIME = "HH:mm"
_PLACEHOLDER = re.compile(r"\{\{\s*(date|time|title)\s*(?::([^{}]*))?\}\}", re.I)


def config_folder(root: Path) -> Path:
    """`.obsidian`, unless the user has chosen another. Obsidian then leaves the old one behind.

    The choice is not stored in the vault. The folder in use is the one whose layout was saved last.
    """
    usual = root / CONFIG_FOLDER
    others = {each.parent for each in root.glob(".*/core-plugins.json")} - {usual, root / ".trash"}

    def last_use(folder: Path) -> tuple[float, ...]:
        return tuple(_modified(folder / name) for name in ("workspace.json", "core-plugins.json"))

    return max([usual, *sorted(others)], key=last_use) if others else usual


def property_type(root: Path, name: str) -> str:
    """Such as `text`, `multitext`, `number` or `checkbox`; empty if the user has assigned none."""
    types = _read(root, "types.json").get("types")
    assigned = types.items() if isinstance(types, dict) else ()
    return next((str(kind) for key, kind in assigned if key.casefold() == name.casefold()), "")


def bookmarked_paths(root: Path) -> set[str]:
    """Files and folders."""
    found, waiting = set(), [_read(root, BOOKMARKS)]
    while waiting:
        match waiting.pop():
            case {"path": str(path)}:
                found.add(path)
            case {"items": list(items)}:
                waiting += items
    return found


def open_file(root: Path) -> str | None:
    """The file in Obsidian's active tab, or failing that the one it opened last."""
    workspace = _read(root, "workspace.json")
    waiting: list[Any] = [workspace.get(side) for side in ("main", "floating", "left", "right")]
    while waiting:
        match waiting.pop():
            case {"id": leaf, "state": {"state": {"file": str(path)}}} if leaf == workspace.get("active"):
                return path
            case {"children": list(children)}:
                waiting += children
    match workspace.get("lastOpenFiles"):
        case [str(path), *_]:
            return path
    return None


def new_note_folder(root: Path, current: str | None) -> str:
    """Obsidian's "Default location for new notes", given the note that is open. Empty for the root."""
    match _read(root, APP_SETTINGS):
        case {"newFileLocation": "current"}:
            return (current or "").rpartition("/")[0]
        case {"newFileLocation": "folder", "newFileFolderPath": str(folder)}:
            return folder.strip("/")
    return ""


def exclusion_patterns(root: Path) -> list[re.Pattern[str]]:
    """Obsidian's "Excluded files": each is the start of a path, or a `/regular expression/`."""
    filters, patterns = _read(root, APP_SETTINGS).get("userIgnoreFilters"), []
    for each in filters if isinstance(filters, list) else ():
        if not isinstance(each, str) or not each:
            continue
        is_expression = len(each) > 2 and each[0] == each[-1] == "/"
        try:
            patterns.append(re.compile(each[1:-1] if is_expression else f"^{re.escape(each)}", re.I))
        except re.error:
            continue
    return patterns


class DailyNotes(msgspec.Struct, frozen=True):
    folder: str
    format: str
    template: str
    """A link-style name; empty if there is none."""

    @classmethod
    def of(cls, root: Path) -> "DailyNotes":
        folder, name, template = (
            text.strip().strip("/")
            for text in _texts(root, "daily-notes.json", "folder", "format", "template")
        )
        return cls(folder, name or _DEFAULT_DAY, template)

    def path(self, day: datetime) -> str:
        """With names in English."""
        return f"{self.folder}/{format_moment(day, self.format)}.md".lstrip("/")


class Templates(msgspec.Struct, frozen=True):
    folder: str
    date_format: str
    time_format: str
    """These two are for a placeholder that names no format."""

    @classmethod
    def of(cls, root: Path) -> "Templates":
        folder, date, time = _texts(root, "templates.json", "folder", "dateFormat", "timeFormat")
        return cls(folder.strip().strip("/") or "Templates", date or _DEFAULT_DAY, time or _DEFAULT_TIME)

    def fill(self, template: str, when: datetime, title: str) -> str:
        """The template with `{{title}}`, `{{date}}`, `{{time}}` and `{{date:FORMAT}}` filled in."""

        def value(found: re.Match[str]) -> str:
            usual = {"date": self.date_format, "time": self.time_format}.get(found[1].lower())
            return format_moment(when, (found[2] or usual).strip()) if usual else title

        return _PLACEHOLDER.sub(value, template)


def _texts(root: Path, name: str, *keys: str) -> list[str]:
    settings = _read(root, name)
    return [value if isinstance(value := settings.get(key), str) else "" for key in keys]


def _modified(file: Path) -> float:
    try:
        return file.stat().st_mtime
    except OSError:
        return 0


def _read(root: Path, name: str) -> dict[str, Any]:
    try:
        value = json.loads((config_folder(root) / name).read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
