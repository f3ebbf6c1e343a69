"""What shows while no tile is open: the profile picker, and the way to the notes."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from zenith_tui.agents.executables import installed
from zenith_tui.agents.profiles import Profiles
from zenith_tui.errors import printable
from zenith_tui.ui.keys.runner import ActionRunner
from zenith_tui.ui.tasks import follow, start_work
from zenith_tui.ui.widgets.choice_list import ChoiceList
from zenith_tui.ui.widgets.dialogs import Box, Pick
from zenith_tui.ui.widgets.state_labels import MUTED
from zenith_tui.workspace.layout.folders import short_path
from zenith_tui.workspace.layout.tabs import Tabs
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.settings_files import SettingsFiles

ALSO = ("open_note", "search", "help", "detach")


class ProfilePicker(Widget):
    DEFAULT_CSS = """
    ProfilePicker { align: center middle; }
    ProfilePicker Box { width: 76; padding: 1 2; }
    ProfilePicker Static { margin-bottom: 1; }
    """

    def __init__(self, choices: "ProfileChoices", tabs: Tabs) -> None:
        place = "" if tabs.current.folder == tabs.vault else f" in {short_path(tabs.current.folder)}"
        text = Content(f"Choose a profile for a new pane{place}. Agents start connected to your notes.")
        self._options = ChoiceList()
        super().__init__(Box("zenith-tui", "Enter chooses", Static(text), self._options))
        self._choices, self._runner, self._tabs = choices, choices.runner, tabs

    def on_mount(self) -> None:
        follow(self, self._choices.profiles.changed, self._fill)
        self._fill()

    def focus(self, scroll_visible: bool = True) -> Self:
        if self._options.is_mounted:
            self.screen.set_focus(self._options)  # at once: a later focus could take it from a new pane
        return self

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._runner.run(str(event.option_id))

    def _fill(self) -> None:
        start_work(self, self._list_choices, replaces=True)

    async def _list_choices(self) -> None:
        profiles = [Option(label, id=f"open:{name}") for label, name in await self._choices.labelled()]
        keymap = self._runner.keymap
        others = [
            Option(Content(f"{keymap.actions[name].title:<28}{keymap.describe(name)}"), id=name)
            for name in ALSO + ("close_tab",) * (len(self._tabs) > 1)
        ]
        self._options.show([*profiles, None, *others])


class NewPaneDialog(Pick[str]):
    """Its result is a profile's name, `OTHER_FOLDER` or `WORKTREE`."""

    OTHER_FOLDER, WORKTREE = "/", "/worktree"
    BINDINGS: ClassVar = [Binding("tab", "other_folder")]

    def __init__(self, folder: Path, profiles: list[tuple[Content, str]]) -> None:
        other = Content.assemble("In another folder…  ", ("Tab", MUTED)), self.OTHER_FOLDER
        worktree = Content("In a new git worktree…"), self.WORKTREE
        super().__init__(f"New pane in {short_path(folder)}", [*profiles, other, worktree])

    def action_other_folder(self) -> None:
        self.finish(self.OTHER_FOLDER)


@dataclass
class ProfileChoices:
    """What is installed, and how to install the rest."""

    profiles: Profiles
    settings_files: SettingsFiles
    outer: OuterTerminal
    runner: ActionRunner

    async def labelled(self) -> list[tuple[Content, str]]:
        """Labels and names, the installed ones first."""
        self.settings_files.reload()
        profiles = list(self.profiles.all.values())
        found = await installed(profiles, self.outer.env)
        width = max((len(profile.title) for profile in profiles), default=0) + 2
        choices = []
        for profile in sorted(profiles, key=lambda profile: not found[profile.name]):
            title = printable(profile.title).ljust(width)
            if found[profile.name]:
                keys = self.runner.keymap.describe(f"open:{profile.name}") if profile.key else ""
                label = Content.assemble((title, "bold"), keys)
            else:
                label = Content.styled(
                    f"{title}not installed: {printable(profile.install_hint)}".rstrip(": "), MUTED
                )
            choices.append((label, profile.name))
        return choices
