"""The Settings and Keys pages. Each shows what one file gives: the user's, or this vault's over it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
from textual.app import App

from zenith_tui.agents.profiles import Profiles
from zenith_tui.config.settings import ADDITIVE_SETTINGS, RESTART_SETTINGS, Settings
from zenith_tui.config.store import Config, Scope
from zenith_tui.config.toml_files import choices_of, description_of
from zenith_tui.terminal.inputs import parse_key
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.settings import typed_values
from zenith_tui.ui.settings.editable_row import EditableRow, edit_text, edit_value

KEY_TABLES = ("keys", "direct_keys")


@dataclass
class SettingPages:
    app: App[Any]
    runner: ActionRunner
    config: Config
    profiles: Profiles

    def setting_rows(self, scope: Scope) -> Iterator[EditableRow]:
        config = self.config
        own = config.stored(scope)
        given = msgspec.structs.asdict(Settings()) | config.stored("user") | own
        for field in msgspec.structs.fields(Settings):
            key, in_force = field.name, getattr(config.settings, field.name)
            if key in KEY_TABLES:
                continue
            value, display, note = given[key], given[key], ""
            about = description_of(field.type)
            if key in ADDITIVE_SETTINGS:
                value, display = own.get(key, []), in_force
                about += " What you enter adds to the other sources."
            elif value != in_force:
                source = config.sources.get(key, "default")
                source = "this vault" if source == str(config.file("vault")) else source
                note = f"{typed_values.shown(in_force)} by {source}"
            if key in RESTART_SETTINGS:
                about += " Applies after `zenith-tui stop`."
            save, choices = (
                partial(self._save, scope, key),
                choices_of(field.type) or self._profile_names(key),
            )
            edit = partial(edit_value, self.app, key, value, save, choices)
            reset = partial(save, None) if key in own else None
            yield EditableRow(key, typed_values.shown(display), about, edit, reset, note)

    def key_rows(self, scope: Scope) -> Iterator[EditableRow]:
        keymap, stored = self.runner.keymap, self.config.stored(scope)
        for table, bound in zip(KEY_TABLES, (keymap.after_prefix, keymap.direct), strict=True):
            note = "after the prefix" if table == "keys" else "no prefix"
            for name, action in keymap.actions.items():
                keys = [key for key, owner in bound.items() if owner.name == name]
                save = partial(self._save_keys, scope, table, name)
                edit = partial(edit_text, self.app, f"{action.title}, {note}", keys, save, typed_values.KEYS)
                reset = partial(save, None) if name in stored.get(table, {}) else None
                about = f"{table}.{name} in the settings. Keys are written as z, Z, ctrl+t, alt+left or f5."
                yield EditableRow(action.title, " ".join(keys) or "none", about, edit, reset, note)

    def _profile_names(self, key: str) -> list[str]:
        profiles = self.profiles.all
        if key == "chat_profile":
            return ["", *(name for name, profile in profiles.items() if profile.headless)]
        return list(profiles) if key == "default_profile" else []

    def _save(self, scope: Scope, key: str, value: Any) -> None:
        if key == "prefix" and value:
            value = [parse_key(name).name for name in value]
        self.config.set(key, value, scope)
        if key in RESTART_SETTINGS:
            self.app.notify(f"{key} applies after `zenith-tui stop`. The next start brings your panes back.")

    def _save_keys(self, scope: Scope, table: str, action: str, keys: list[str] | None) -> None:
        config = self.config
        chosen = config.stored(scope).get(table, {})
        bound = self.runner.keymap.after_prefix if table == "keys" else self.runner.keymap.direct
        if keys is None:
            chosen.pop(action, None)
        else:
            keys = chosen[action] = [parse_key(name).name for name in keys]
        for key in keys or ():
            if key in bound and (owner := bound[key]).name != action:
                self.app.notify(f"{key} no longer does “{owner.title}”.")
                if owner.name in chosen:
                    chosen[owner.name] = [
                        k for k, each in bound.items() if each is owner and k not in (keys or ())
                    ]
        config.set(table, chosen or None, scope)
