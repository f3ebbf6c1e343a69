"""Opening the settings screen at one of its pages."""

from collections.abc import Iterator
from functools import partial

from zenith_tui.agents.profiles import Profiles
from zenith_tui.config.store import Config
from zenith_tui.ui.feature import Feature
from zenith_tui.ui.keys.keymap import Action
from zenith_tui.workspace.settings_files import SettingsFiles


class SettingsActions(Feature):
    config: Config
    profiles: Profiles
    files: SettingsFiles

    @classmethod
    def actions(cls) -> Iterator[Action]:
        yield Action("settings", "Settings", ("s",), partial(cls.open, page="Settings"))
        yield Action("change_keys", "Change keys", (), partial(cls.open, page="Keys"))
        yield Action("edit_profiles", "Add, edit or remove profiles", (), partial(cls.open, page="Profiles"))

    def open(self, page: str) -> None:
        from zenith_tui.ui.settings.profile_rows import ProfilePages
        from zenith_tui.ui.settings.setting_rows import SettingPages
        from zenith_tui.ui.settings.settings_screen import SettingsScreen

        if not any(isinstance(screen, SettingsScreen) for screen in self.app.screen_stack):
            self.files.reload()
            settings = SettingPages(self.app, self.runner, self.config, self.profiles)
            self.app.push_screen(
                SettingsScreen(settings, ProfilePages(self.app, self.runner, self.profiles), page)
            )
