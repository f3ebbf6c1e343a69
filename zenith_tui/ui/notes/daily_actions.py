"""Daily notes and templates."""

import asyncio
from datetime import date, datetime, timedelta

from zenith_tui.errors import ZenithError
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.notes.navigation import NoteNavigation, open_buffer
from zenith_tui.ui.widgets.dialogs import choose, pick, prompt
from zenith_tui.vault import disk
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.kinds import is_markdown, note_name
from zenith_tui.vault.obsidian import Templates
from zenith_tui.workspace.notes.open_note import OpenNote


class DailyActions(Feature):
    GROUP = "Notes"

    vault: Vault
    open_note: OpenNote
    navigation: NoteNavigation

    @action("daily_note", "Today's daily note", "y", hint="Daily note")
    async def today(self) -> None:
        await self.navigation.open_day(date.today())

    @action("day_before", "Daily note of the day before", "-", hint="Daily note")
    async def day_before(self) -> None:
        await self._step(-1)

    @action("day_after", "Daily note of the day after", "+", hint="Daily note")
    async def day_after(self) -> None:
        await self._step(1)

    @action("insert_template", "Insert a template", "I", hint="")
    async def insert_template(self) -> None:
        from zenith_tui.workspace.notes.template_insertion import insert_template  # brings in the parsers

        buffer = open_buffer(self.open_note)
        if not is_markdown(buffer.path):
            raise ZenithError(f"A template goes into a Markdown note, and {buffer.path} is not one.")
        if (template := await self._pick_template("Insert a template")) is not None:
            if not buffer.editing:
                buffer.select(len(buffer.text))  # the reader has no cursor
                self.open_note.set_editing(True)
                if buffer.text[-1:] not in ("", "\n"):
                    buffer.type("\n")
            insert_template(buffer, self._filled(template, buffer.path))
            await self.open_note.open(buffer.path)

    @action("note_from_template", "New note from a template", "O", hint="")
    async def note_from_template(self) -> None:
        template = await self._pick_template("New note from a template")
        if template is not None and (name := await prompt(self.app, "Name of the new note")):
            await self.open_note.create(name, self._filled(template, name.strip()))

    async def _step(self, days: int) -> None:
        """From the open daily note, or else from today. Leafing through makes no note unasked."""
        notes = await self.vault.daily.all()
        start = next((day for day, path in notes.items() if path == self.open_note.current), date.today())
        day = start + timedelta(days)
        if day not in notes:
            beyond = (each for each in notes if (each - start).days * days > 0)
            nearest = min(beyond, key=lambda each: abs(each - start), default=None)
            choices = {"Create": day} | ({f"Go to {nearest}": nearest} if nearest else {})
            chosen = await choose(
                self.app, "Daily note", f"{day:%A}, {day} has no note.", [*choices, "Cancel"]
            )
            if chosen not in choices:
                return
            day = choices[chosen]
        await self.navigation.open_day(day)

    async def _pick_template(self, title: str) -> str | None:
        root = self.navigation.root
        folder = disk.locate(root, Templates.of(root).folder)
        paths = await asyncio.to_thread(lambda: list(filter(is_markdown, disk.walk(root, folder))))
        if not paths:
            raise ZenithError(f"{folder} holds no template. Put one there, or set the folder in Obsidian.")
        path = await pick(
            self.app, title, [(each[len(folder) + 1 :].removesuffix(".md"), each) for each in paths]
        )
        return await self.vault.as_user().read(path) if path else None

    def _filled(self, template: str, path: str) -> str:
        return Templates.of(self.navigation.root).fill(template, datetime.now(), note_name(path))
