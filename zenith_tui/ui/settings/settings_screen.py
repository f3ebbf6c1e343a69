"""A list that is filtered by typing, with a page each for settings, keys and profiles."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Input, Static

from zenith_tui.config.store import Scope
from zenith_tui.errors import ZenithError, printable
from zenith_tui.ui.settings.editable_row import EditableRow
from zenith_tui.ui.settings.profile_rows import ProfilePages
from zenith_tui.ui.settings.setting_rows import SettingPages
from zenith_tui.ui.tasks import attempt, follow
from zenith_tui.ui.widgets.dialogs import ActionLabel, FilterDialog

PAGES = ("Settings", "Keys", "Profiles")
SCOPES: dict[Scope, str] = {"user": "all vaults", "vault": "this vault"}
WIDEST_LABEL, VALUE_WIDTH = 34, 16


class SettingsScreen(FilterDialog[None]):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar = [
        Binding("tab", "turn(1)"),
        Binding("shift+tab", "turn(-1)"),
        Binding("ctrl+t", "switch_scope"),
        Binding("ctrl+r", "reset"),
    ]
    DEFAULT_CSS = """
    SettingsScreen Box { width: 90; height: 100%; max-height: 36; }
    SettingsScreen HorizontalGroup { height: 1; }
    SettingsScreen ActionLabel { width: auto; padding: 0 1; }
    SettingsScreen ActionLabel:hover { text-style: underline; }
    SettingsScreen ActionLabel.-current { color: ansi_blue; text-style: bold reverse; }
    SettingsScreen #scope, SettingsScreen #close { dock: right; }
    SettingsScreen Input, SettingsScreen Input:focus { margin: 1 1 0 1; }
    SettingsScreen OptionList { height: 1fr; max-height: 100%; margin: 1 0; }
    SettingsScreen #about { height: 2; padding: 0 1; }
    """

    def __init__(self, settings: SettingPages, profiles: ProfilePages, page: str) -> None:
        self._about = Static(id="about", markup=False)
        pages = [ActionLabel(each, f"show('{each}')", each) for each in PAGES]
        top = HorizontalGroup(*pages, ActionLabel("", "switch_scope", "scope"))
        bottom = HorizontalGroup(ActionLabel("", "reset", "reset"), ActionLabel("", "cancel", "close"))
        hint = "Enter changes · Tab turns the page · • is set by you"
        super().__init__("Settings", hint, [top], [self._about, bottom])
        self._settings, self._profiles = settings, profiles
        self._page = page
        self._profile: str | None = None
        self._scope: Scope = "user"
        self._rows: list[EditableRow] = []

    def on_mount(self) -> None:
        for signal in (self._settings.config.changed, self._profiles.profiles.changed):
            follow(self, signal, self._fill)
        self.action_show(self._page)

    def on_input_changed(self) -> None:
        self._fill(from_top=True)

    def on_option_list_option_highlighted(self) -> None:
        self._describe()

    def on_option_list_option_selected(self) -> None:
        if row := self._row:
            self._attempt(row.edit)

    def action_reset(self) -> None:
        if (row := self._row) and row.reset:
            self._attempt(row.reset)

    def action_turn(self, step: int) -> None:
        self.action_show(PAGES[(PAGES.index(self._page) + step) % len(PAGES)])

    def action_show(self, page: str, profile: str | None = None) -> None:
        self._page, self._profile = page, profile
        with self.field.prevent(Input.Changed):
            self.field.value = ""
        for each in PAGES:
            self.query_one(f"#{each}").set_class(each == page, "-current")
        self.box.border_title = Content(printable(f"Profile {profile}" if profile else "Settings"))
        self.query_one("#close", ActionLabel).update("Esc Back" if profile else "Esc Close")
        self._fill(from_top=True)

    def action_switch_scope(self) -> None:
        self._scope = "vault" if self._scope == "user" else "user"
        self._fill()

    def action_cancel(self) -> None:
        if self._profile:
            self.action_show("Profiles")
        else:
            self.finish(None)

    @property
    def _row(self) -> EditableRow | None:
        return None if self.choices.highlighted is None else self._rows[self.choices.highlighted]

    def _attempt(self, work: Callable[[], object]) -> None:
        """Storing the value that is in force anyway changes a row, but emits no signal."""
        attempt(self.app, work).add_done_callback(lambda _: self._fill() if self.is_attached else None)

    def _all_rows(self) -> Iterable[EditableRow]:
        if self._profile:
            return self._profiles.profile_key_rows(self._profile)
        if self._page == "Profiles":
            return self._profiles.profile_list_rows(lambda name: self.action_show("Profiles", name))
        return (self._settings.key_rows if self._page == "Keys" else self._settings.setting_rows)(self._scope)

    def _fill(self, *, from_top: bool = False) -> None:
        problem = ""
        try:
            rows = list(self._all_rows())
        except ZenithError as error:
            rows, problem = [], str(error)
        width = min(max((len(row.label) for row in rows), default=0), WIDEST_LABEL)
        self._rows = _matching(rows, self.field.value)
        place = 0 if from_top else self.choices.highlighted or 0
        scrolled = 0 if from_top else self.choices.scroll_y
        self.choices.show((_line(row, width) for row in self._rows), place)
        self.choices.scroll_y = scrolled
        self.choices.scroll_to_highlight()
        scope = "" if self._page == "Profiles" else f"Ctrl+T Saving for {SCOPES[self._scope]}"
        self.query_one("#scope", ActionLabel).update(scope)
        self._describe(problem)

    def _describe(self, problem: str = "") -> None:
        row = self._row
        self._about.update(printable(row.about if row else problem or "Nothing matches."))
        verb = "Remove" if self._page == "Profiles" and not self._profile else "Reset"
        self.query_one("#reset", ActionLabel).update(f"Ctrl+R {verb}" if row and row.reset else "")


def _matching(rows: list[EditableRow], query: str) -> list[EditableRow]:
    """Rows with every word; first those that have the words in their label."""
    words = query.casefold().split()

    def holds(*texts: str) -> bool:
        return all(word in " ".join(texts).casefold() for word in words)

    found = [row for row in rows if holds(row.label, row.value, row.note, row.about)]
    return sorted(found, key=lambda row: (not holds(row.label), row.label != query.strip()))


def _line(row: EditableRow, width: int) -> Content:
    label = Content(printable(row.label)).truncate(width, ellipsis=True, pad=True)
    value = printable(row.value).ljust(VALUE_WIDTH)
    return Content.assemble(
        "•" if row.reset else " ",
        label,
        "  ",
        (value, "bold" if row.reset else ""),
        "  ",
        (printable(row.note), "dim"),
    )
