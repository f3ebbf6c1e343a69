"""Which notes are private, and how well each agent is kept from them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.binding import Binding
from textual.containers import ItemGrid, VerticalScroll
from textual.content import Content
from textual.widgets import Button, OptionList, Static

from zenith_tui.config.store import Config
from zenith_tui.errors import printable
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.tasks import attempt
from zenith_tui.ui.widgets.choice_list import ChoiceList
from zenith_tui.ui.widgets.dialogs import Box, Choice, Dialog, choose, pick, show
from zenith_tui.vault.privacy.user_requests import StillPrivate
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.panes.pane_list import Panes
from zenith_tui.workspace.protection.privacy_monitor import PrivacyMonitor
from zenith_tui.workspace.protection.protection import Protection
from zenith_tui.workspace.protection.restarts import Restarts

NAMES_LISTED = 500
Deed = Callable[[], object]


class PrivacyScreen(Dialog[Deed]):
    BINDINGS: ClassVar = [Binding("left", "app.focus_previous"), Binding("right", "app.focus_next")]
    AUTO_FOCUS = "OptionList, Choice"
    DEFAULT_CSS = """
    PrivacyScreen Box { width: 78; }
    PrivacyScreen OptionList { max-height: 25vh; text-wrap: nowrap; text-overflow: ellipsis; }
    PrivacyScreen VerticalScroll { height: auto; max-height: 40vh; margin: 1 0; }
    PrivacyScreen ItemGrid { height: auto; }
    """

    def __init__(
        self,
        summary: str,
        names: Sequence[str],
        agents: Content,
        deeds: dict[str, Deed],
        open_note: Callable[[str], object],
    ) -> None:
        listed = [Content(f"  {printable(name)}") for name in names[:NAMES_LISTED]]
        content = (
            Static(summary, markup=False),
            *([ChoiceList(*listed)] if names else []),
            VerticalScroll(Static(agents), can_focus=False),
            ItemGrid(*map(Choice, deeds), min_column_width=32),
        )
        super().__init__(Box("Private notes", "Tab moves · Enter opens or chooses · Esc closes", *content))
        self._names, self._deeds, self._open_note = names, deeds, open_note

    def on_button_pressed(self, event: Button.Pressed) -> None:
        assert isinstance(event.button, Choice)
        self.finish(self._deeds[event.button.text])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        name = self._names[event.option_index]
        if name.endswith("/") or name.startswith("."):
            self.notify("That is a folder, or in the trash, so it cannot be opened here.")
        else:
            self.finish(partial(self._open_note, name))


class PrivacyActions(Feature):
    GROUP = "Notes"

    config: Config
    privacy: PrivacyMonitor
    protection: Protection
    restarts: Restarts
    panes: Panes
    open_note: OpenNote

    def watch(self) -> None:
        self.keep_status("privacy", self.protection.guard.changed, self._state, "privacy")

    def _state(self) -> str:
        count = len(self.protection.guard.private.names)
        return f"{count:,} private" if count else ""

    @action("privacy", "Private notes and protection", "P", hint="Privacy")
    async def show_privacy(self) -> None:
        kept, problem, can_confirm = await self.privacy.request("pending")
        if problem:
            await self._explain(problem, can_confirm)
            return
        await self.protection.guard.current()
        names = self.protection.guard.private.names
        deeds = self._offered()
        if kept:
            deeds[f"Still private: {len(kept):,}…"] = partial(self._release_one, kept)
        screen = PrivacyScreen(self._summary(names), names, self._agents(), deeds, self.open_note.open)
        if deed := await show(self.app, screen):
            attempt(self.app, deed)

    async def _explain(self, problem: str, can_confirm: bool) -> None:
        choices = ["Close", *["Give agents notes"] * can_confirm]
        if await choose(self.app, "Agents get no notes", problem, choices) in choices[1:]:
            self.app.notify(await self.privacy.request("confirm"))

    async def _release_one(self, kept: list[StillPrivate]) -> None:
        items = [
            (Content.assemble(printable(each.path), (f"  {printable(each.reason)}", "dim")), each)
            for each in kept
        ]
        if not (chosen := await pick(self.app, "Still private: choose one to make public", items)):
            return
        body = f"Agents will be able to read {chosen.path} ({chosen.reason})."
        if await choose(self.app, "Make it public?", body, ["Keep private", "Make public"]) == "Make public":
            self.app.notify(await self.privacy.request("release", path=chosen.path))

    def _summary(self, names: Sequence[str]) -> str:
        tags = printable(" or ".join(self.config.settings.private_tags))
        if not names:
            return f"No note is private. Tag one {tags}, or name a folder in the setting private_folders."
        shown = f", of which the first {NAMES_LISTED}" if len(names) > NAMES_LISTED else ""
        return f"{len(names):,} tagged {tags}, from private_folders, or used only by those{shown}:"

    def _agents(self) -> Content:
        lines = [
            Content.assemble(
                (printable(pane.name), "bold"),
                (f" · {pane.protection.label}" if pane.protection.label else "", "bold"),
                f"  {printable(pane.protection.explanation)}",
            )
            for pane in self.panes.values()
            if pane.protection and pane.running
        ]
        if not self.config.settings.guard:
            lines.insert(0, Content("Protection is off: only the vault tools refuse private notes."))
        return Content("\n").join(lines or [Content("No agent is running.")])

    def _offered(self) -> dict[str, Deed]:
        protection = self.protection
        settings = self.config.settings
        deeds: dict[str, Deed] = {
            f"Restart {pane.id} {pane.name[:14]} now": partial(self.panes.restart, pane)
            for pane in self.panes.values()
            if self.restarts.is_needed(pane)
        }
        if protection.guard.private.histories or settings.guard_allow_git:
            git = "Hide git from agents" if settings.guard_allow_git else "Give agents git back"
            deeds[git] = partial(self.config.set, "guard_allow_git", not settings.guard_allow_git, "vault")
        if protection.questions.answers.fallbacks:
            deeds["Forget my choices"] = protection.forget_choices
        switch = "Turn protection off" if settings.guard else "Turn protection on"
        deeds[switch] = partial(self.config.set, "guard", not settings.guard, "vault")
        return {"Close": lambda: None} | deeds
