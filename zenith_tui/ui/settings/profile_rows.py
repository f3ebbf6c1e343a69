"""The Profiles page, and the page of one profile."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
from textual.app import App

from zenith_tui.agents.profile import COLORS, ProfileKeys
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config.toml_files import description_of, read_toml
from zenith_tui.errors import ZenithError
from zenith_tui.terminal.inputs import parse_key
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.settings import typed_values
from zenith_tui.ui.settings.editable_row import EditableRow, edit_text, edit_value
from zenith_tui.ui.widgets.dialogs import choose, pick

EDITABLE = ("command", "title", "key", "color", "cwd", "env", "vault_tools_only", "guard", "restore", "shell")

OpenProfile = Callable[[str], None]


@dataclass
class ProfilePages:
    app: App[Any]
    runner: ActionRunner
    profiles: Profiles

    def profile_list_rows(self, open_profile: OpenProfile) -> Iterator[EditableRow]:
        profiles = self.profiles
        for name, profile in profiles.all.items():
            file = profiles.file(name)
            about, remove = "As shipped. What you change goes into a file of your own.", None
            if file.exists():
                about, remove = str(file), partial(self._remove, name)
            command, note = typed_values.COMMAND.write(profile.command), profile.key and f"key {profile.key}"
            yield EditableRow(name, command, about, partial(open_profile, name), remove, note)
        for name, problem in profiles.broken.items():
            explain = partial(self.app.notify, problem, severity="error")
            yield EditableRow(name, "cannot be used", problem, explain, partial(self._remove, name))
        add = partial(self._add, open_profile)
        yield EditableRow("Add a profile", "", "Another agent, or a variant of one above.", add)

    def profile_key_rows(self, name: str) -> Iterator[EditableRow]:
        profiles = self.profiles
        profile, own = profiles.get(name), read_toml(profiles.file(name))
        types = {field.name: field.type for field in msgspec.structs.fields(ProfileKeys)}
        for key in EDITABLE:
            value, save = getattr(profile, key), partial(self._save, name, key)
            edit = partial(edit_value, self.app, key, value, save, ("", *COLORS) if key == "color" else ())
            text = typed_values.COMMAND.write(value) if key == "command" else typed_values.shown(value)
            about = f"{description_of(types[key])} Running panes keep theirs until restarted."
            yield EditableRow(key, text, about, edit, partial(save, None) if key in own else None)

    def _save(self, name: str, key: str, value: Any) -> None:
        if key == "key" and value:
            value = parse_key(value).name
            if (owner := self.runner.keymap.after_prefix.get(value)) and owner.name != f"open:{name}":
                raise ZenithError(f"Not saved: {value} already does “{owner.title}”.")
        self.profiles.save(name, {key: value})

    async def _add(self, open_profile: OpenProfile) -> None:
        profiles = self.profiles
        bases = [(f"Like {profile.title}", name) for name, profile in profiles.all.items()]
        if (base := await pick(self.app, "Add a profile", [("Another program", ""), *bases])) is None:
            return
        if not (name := await edit_text(self.app, "Its name", "", profiles.unused, typed_values.TEXT)):
            return
        if base:
            profiles.save(name, {"extends": base})
        else:
            save = partial(self._save, name, "command")
            await edit_text(self.app, "command", "", save, typed_values.COMMAND)
        if name in profiles.all:
            open_profile(name)

    async def _remove(self, name: str) -> None:
        profiles = self.profiles
        outcome = (
            f"{name} is then as shipped." if profiles.is_shipped(name) else "Its running panes stay open."
        )
        body = f"This deletes {profiles.file(name)}. {outcome}"
        if await choose(self.app, f"Remove your {name} profile?", body, ["Keep", "Remove"]) == "Remove":
            profiles.remove(name)
