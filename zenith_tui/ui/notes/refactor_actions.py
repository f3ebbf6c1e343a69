"""Renaming a tag, a heading or a property, and merging two notes, from the palette."""

from collections.abc import Callable
from functools import partial

from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.notes.navigation import open_buffer, open_headings
from zenith_tui.ui.widgets.dialogs import confirm, pick, prompt
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.outcomes import Refactored
from zenith_tui.vault.view import View
from zenith_tui.workspace.notes.open_note import OpenNote

_MOST_NAMED = 8


class RefactorActions(Feature):
    """Each imports `refactors` itself, as that brings in the parsers."""

    GROUP = "Notes"

    vault: Vault
    open_note: OpenNote

    @action("rename_tag", "Rename a tag in every note")
    async def rename_tag(self) -> None:
        from zenith_tui.vault.refactors import rename_tag

        await self._rename("tag", rename_tag)

    @action("rename_property", "Rename a property in every note")
    async def rename_property(self) -> None:
        from zenith_tui.vault.refactors import rename_property

        await self._rename("property", rename_property)

    @action("rename_heading", "Rename a heading and its links")
    async def rename_heading(self) -> None:
        from zenith_tui.vault.refactors import rename_heading

        buffer = open_buffer(self.open_note)
        headings = await open_headings(self.open_note)
        items = [("  " * (each.level - 1) + each.text, each) for each in headings]
        if not (heading := await pick(self.app, "Rename which heading?", items)):
            return
        new = await prompt(self.app, "Rename the heading; links follow", heading.text)
        if new and new != heading.text:
            old = f"{heading.text} (line {heading.line})"
            await self._apply(partial(rename_heading, given=buffer.path, old=old, new=new))

    @action("merge_note", "Merge the note into another")
    async def merge_note(self) -> None:
        from zenith_tui.vault.refactors import merge

        path = open_buffer(self.open_note).path
        if name := await prompt(self.app, f"Merge {path} into which note?"):
            into = await self.open_note.resolve(name) or name
            if merged := await self._confirm(partial(merge, given=path, into=into), "Merge"):
                await self.open_note.open(merged.path)

    async def _rename(self, noun: str, plan: Callable[..., Refactored]) -> None:
        old = await prompt(self.app, f"Rename which {noun}?")
        if old and (new := await prompt(self.app, f"New name for {old}", old)) and new != old:
            await self._confirm(partial(plan, old=old, new=new), "Rename")

    async def _confirm(self, plan: Callable[[View], Refactored], verb: str) -> Refactored | None:
        await self.open_note.save_all()
        preview = await self.vault.as_user().preview(plan)
        paths = list(dict.fromkeys([*(edit.path for edit in preview.edits), *preview.relinked_paths]))
        lines = [f"{preview.title}?", *(f"  {path}" for path in paths[:_MOST_NAMED])]
        lines += [f"  and {len(paths) - _MOST_NAMED:,} more"] if paths[_MOST_NAMED:] else []
        body = "\n".join([*lines, *preview.remarks])
        return await self._apply(plan) if await confirm(self.app, verb, body, verb) else None

    async def _apply(self, plan: Callable[[View], Refactored]) -> Refactored:
        await self.open_note.save_all()
        done = await self.vault.as_user().change(plan)
        self.app.notify(f"Done: {' · '.join([done.title, *done.consequences])}.")
        return done
