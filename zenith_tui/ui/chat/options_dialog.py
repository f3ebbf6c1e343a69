"""The chat's settings, within reach of the chat."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from textual.app import App
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList

from zenith_tui.agents.headless.fragments import takes_model
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError, printable
from zenith_tui.ui.tasks import attempt, follow
from zenith_tui.ui.widgets.choice_list import ChoiceList
from zenith_tui.ui.widgets.dialogs import Box, Dialog, pick, prompt
from zenith_tui.workspace.chat.chat import Chat
from zenith_tui.workspace.folder_trust import forget_trust

SWITCHES = {
    "chat_current_note": "Send the current note",
    "chat_links": "Send the names of its links",
    "chat_backlinks": "Send the names of its backlinks",
    "chat_bash": "Bash",
    "chat_web_fetch": "WebFetch",
    "chat_web_search": "WebSearch",
    "chat_subagents": "Subagents",
    "chat_user_settings": "Claude's user settings (~/.claude)",
    "chat_project_settings": "Claude's project settings (the vault's .claude)",
    "chat_local_settings": "Claude's local settings (settings.local.json)",
}
_ANOTHER = "\n"
"""No model has this name."""


def change(config: Config, setting: str, value: Any) -> None:
    """In the file that has the last word on it."""
    in_vault_file = config.sources.get(setting) == str(config.file("vault"))
    config.set(setting, value, "vault" if in_vault_file else "user")


def toggle(config: Config, setting: str) -> None:
    change(config, setting, not getattr(config.settings, setting))


async def choose_model(app: App[Any], profiles: Profiles, chat: Chat) -> None:
    profile = profiles.get(chat.profile_name)
    if not takes_model(profile):
        raise ZenithError(f"{profile.title}'s profile has no headless.model. Name a model in its command.")
    offered = dict.fromkeys(filter(None, [profile.chat_model, *await chat.replies.models(profile)]))
    choices = [*((model, model) for model in offered), ("Its own choice", ""), ("Another…", _ANOTHER)]
    model = await pick(app, f"Model of {profile.title}", choices)
    if model == _ANOTHER:
        model = await prompt(app, f"A model, as {profile.title} names it", profile.chat_model)
    if model is not None:
        profiles.save(profile.name, {"chat_model": model.strip() or None})


class ChatOptions(Dialog[None]):
    BINDINGS: ClassVar = [Binding("space", "choose")]
    DEFAULT_CSS = "ChatOptions Box { width: 58; }"

    def __init__(self, chat: Chat, config: Config, profiles: Profiles) -> None:
        self._list = ChoiceList()
        super().__init__(Box("Chat options", "Enter changes · Esc closes", self._list))
        self._chat, self._config, self._profiles = chat, config, profiles
        self._runs: list[Callable[[], object]] = []

    def on_mount(self) -> None:
        follow(self, self._config.changed, self._fill)
        follow(self, self._profiles.changed, self._fill)
        self._fill()

    def action_choose(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        attempt(self.app, self._runs[event.option_index])

    def _fill(self) -> None:
        config = self._config
        items: dict[str, Callable[[], object]] = {}
        for name, profile in self._profiles.all.items():
            if profile.headless:
                mark = "•" if name == self._chat.profile_name else " "
                label = f"({mark}) {printable(profile.title)} ({name})"
                items[label] = partial(change, config, "chat_profile", name)
        if (chosen := self._profiles.all.get(self._chat.profile_name)) and takes_model(chosen):
            label = f"Model: {printable(chosen.chat_model) or 'its own choice'}…"
            items[label] = partial(choose_model, self.app, self._profiles, self._chat)
        for setting, label in SWITCHES.items():
            mark = "✓" if getattr(config.settings, setting) else " "
            items[f"[{mark}] {label}"] = partial(toggle, config, setting)
        items["Ask again about this vault's hooks and servers"] = self._forget_verdict
        self._runs = list(items.values())
        self._list.show(map(Content, items), self._list.highlighted or 0)

    def _forget_verdict(self) -> None:
        forget_trust(self._config.vault)
        self.app.notify("If this vault has hooks or servers, the next message will ask about them.")
