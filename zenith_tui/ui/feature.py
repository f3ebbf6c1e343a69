"""What every feature has: actions that keys, palette and clicks run, and perhaps a status item."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import msgspec
from textual.app import App

from zenith_tui.signals import Signal
from zenith_tui.ui.keys.keymap import Action
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.status_line import StatusLine
from zenith_tui.ui.tasks import follow

Method = TypeVar("Method", bound=Callable[..., object])


def action(name: str, title: str, *keys: str, group: str = "", **options: Any) -> Callable[[Method], Method]:
    """Declare a method of a `Feature` as an action. The arguments are those of `Action`."""

    def declare(method: Method) -> Method:
        vars(method)["action"] = Action(name, title, keys, method, group, **options)
        return method

    return declare


class Feature(msgspec.Struct, eq=False):
    """A subclass adds, as fields, the parts of the workspace that it uses."""

    GROUP: ClassVar[str] = "General"
    """Of its actions that name no other."""

    app: App[Any]
    runner: ActionRunner
    status: StatusLine
    focus_tile: Callable[[int], None]
    focus_tiles: Callable[[], None]
    """Gives the keyboard back to the focused tile."""

    @classmethod
    def actions(cls) -> Iterator[Action]:
        """In the order of the help screen."""
        for member in vars(cls).values():
            if declared := getattr(member, "action", None):
                yield replace(declared, group=declared.group or cls.GROUP)

    def watch(self) -> None:
        """Start following the workspace. The status line is mounted by now."""

    def keep_status(self, name: str, signal: Signal[()], text: Callable[[], str], on_click: str) -> None:
        follow(self.status, signal, lambda: self.status.set_item(name, text(), on_click))
        self.status.set_item(name, text(), on_click)
