"""Actions, and which key does which: the defaults, each profile's key, and the user's changes."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from zenith_tui.config.settings import Settings
from zenith_tui.errors import ZenithError
from zenith_tui.terminal.inputs import parse_key

GROUP_ORDER = ("Panes", "Layout", "Tabs", "Scrollback", "Agents", "Notes")
_ARROWS = {"left": "←", "right": "→", "up": "↑", "down": "↓"}
_WRITTEN = _ARROWS | {"pageup": "PageUp", "pagedown": "PageDown", "escape": "Esc"}


@dataclass(frozen=True)
class Action:
    """Something that the user can ask for by key, palette or click."""

    name: str
    """How the `keys` and `direct_keys` settings know it."""
    title: str
    keys: tuple[str, ...]
    """Pressed after the prefix."""
    run: Callable[[Any], object]
    """Given its feature. It may be a coroutine function, and a `ZenithError` from it is shown to the user."""
    group: str = "General"
    direct_keys: tuple[str, ...] = ()
    repeats: bool = False
    """Its keys work again for a moment without the prefix."""
    keeps_dialog: bool = False
    """Any other action first closes an open dialog, so that dialogs never pile up."""
    hint: str | None = None
    """Its words in the hint panel, if not the title. Actions with one hint share a line; "" leaves it out."""


class Keymap:
    def __init__(self, settings: Settings, actions: Iterable[Action]) -> None:
        self.problems: list[str] = []
        actions = sorted(actions, key=_group_rank)
        self.actions = {action.name: action for action in actions}
        self.prefixes = self._spelled(settings.prefix, "prefix") or Settings().prefix
        self.after_prefix = self._bind({a.name: a.keys for a in actions}, settings.keys, "keys")
        self.direct = self._bind(
            {a.name: a.direct_keys for a in actions}, settings.direct_keys, "direct_keys"
        )

    def keys_of(self, name: str) -> list[str]:
        """As people write them, after the prefix."""
        return [pretty(key) for key, action in self.after_prefix.items() if action.name == name]

    def describe(self, name: str, unbound: str | None = None) -> str:
        """The whole way to an action, such as `Ctrl+\\ z`; with no key, `unbound` or else its title."""
        if keys := self.keys_of(name):
            return f"{pretty(self.prefixes[0])} {keys[0]}"
        return f"“{self.actions[name].title}”" if unbound is None else unbound

    def _bind(
        self, defaults: Mapping[str, Iterable[str]], chosen: Mapping[str, str | list[str]], setting: str
    ) -> dict[str, Action]:
        bound: dict[str, Action] = {}
        # A profile's key gives way to a built-in one, and both to the user's.
        for name in sorted(
            defaults.keys() - chosen.keys(), key=lambda name: (name.startswith("open:"), name)
        ):
            for key in self._spelled(defaults[name], name):
                if bound.setdefault(key, self.actions[name]).name != name:
                    self.problems.append(
                        f"The key {key} of {name} is taken by {bound[key].name}. Choose another."
                    )
        for name, keys in chosen.items():
            if name not in self.actions:
                near = difflib.get_close_matches(name, self.actions, n=1)
                advice = f"Did you mean {near[0]}?" if near else "The help screen names them all."
                self.problems.append(f"Setting {setting}: there is no action {name}. {advice}")
                continue
            for key in self._spelled([keys] if isinstance(keys, str) else keys, f"{setting}.{name}"):
                bound[key] = self.actions[name]
        return bound

    def _spelled(self, names: Iterable[str], where: str) -> list[str]:
        spelled = []
        for name in names:
            try:
                spelled.append(parse_key(name).name)
            except ZenithError as error:
                self.problems.append(f"Setting {where}: {error}")
        return spelled


def pretty(key: str) -> str:
    *held, last = [*key[:-1].split("+")[:-1], key[:-1].rpartition("+")[2] + key[-1]]
    last = _WRITTEN.get(last) or (last.capitalize() if len(last) > 1 or "ctrl" in held else last)
    return "+".join([*map(str.capitalize, held), last])


def _group_rank(action: Action) -> tuple[int, bool, str]:
    rank = GROUP_ORDER.index(action.group) if action.group in GROUP_ORDER else len(GROUP_ORDER)
    return rank, action.group == "General", action.group
