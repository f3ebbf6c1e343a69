"""Getting to a note: by its name, a search, a link, or the outline and backlinks of the open one."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from zenith_tui.errors import ZenithError
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.tasks import follow
from zenith_tui.ui.widgets.dialogs import Dialog, confirm
from zenith_tui.vault.gate import Vault
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.index_requests import ListBacklinks
from zenith_tui.vault.index.results import Backlink
from zenith_tui.vault.kinds import is_note, is_pdf, is_picture
from zenith_tui.vault.links import split_link
from zenith_tui.workspace.notes import programs
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.outer_terminal import OuterTerminal

if TYPE_CHECKING:
    from zenith_tui.ui.markdown.live_part import PartSource
    from zenith_tui.ui.markdown.spans import Clickable
    from zenith_tui.vault.markdown.note import Heading

WEB_SCHEMES = ("http://", "https://", "mailto:")


class NoteNavigation(Feature):
    GROUP = "Notes"

    root: Path
    vault: Vault
    index: Index
    open_note: OpenNote
    outer: OuterTerminal

    def watch(self) -> None:
        follow(self.status, self.open_note.pdf_requested, self._show_pdf)

    @action("open_note", "Open a note", "o")
    def switch(self) -> None:
        from zenith_tui.ui.notes.switcher import Switcher

        self._show(Switcher(self))

    @action("search", "Search the vault", "/", hint="Search")
    def search(self, query: str = "") -> None:
        from zenith_tui.ui.notes.search_dialog import SearchDialog

        self._show(SearchDialog(self.index, self.vault, self.open_note, query))

    @action("outline", "Outline of the note")
    async def outline(self) -> None:
        from zenith_tui.ui.notes.jump_lists import Outline

        self._show(Outline(self.open_note, await open_headings(self.open_note)))

    @action("backlinks", "Backlinks of the note")
    async def backlinks(self) -> None:
        from zenith_tui.ui.notes.jump_lists import Backlinks

        path = open_buffer(self.open_note).path
        if not (found := await self.backlinks_of(path)):
            raise ZenithError(f"No note links to {path}.")
        self._show(Backlinks(self.open_note, found))

    async def backlinks_of(self, path: str) -> list[Backlink]:
        return await self.index.ask(ListBacklinks(path, for_user=True))

    def part_source(self) -> "PartSource":
        from zenith_tui.ui.markdown.live_part import PartSource

        return PartSource(self.index, self.vault.as_user())

    async def follow_link(self, link: "Clickable", source: str = "") -> None:
        """`source` is the note that holds the link."""
        if link.kind == "tag":
            self.search(f"tag:{link.target} ")
        elif link.kind == "search":
            self.search(f"{link.target} ")
        elif link.kind == "url":
            await self._follow_address(link.target)
        elif link.kind == "file":
            await self.open_file(link.target)
        elif link.kind == "task":
            await self.open_note.save()
        else:
            name, subpath, _ = split_link(link.target)
            if path := await self.open_note.resolve(name, source):
                await self.open_file(path, subpath)
            elif name and await confirm(self.app, "No such note", f"Create {name}?", "Create"):
                await self.open_note.create(name)

    async def open_file(self, path: str, subpath: str = "") -> None:
        """A note opens in the tile, a picture or PDF in a dialog, and the rest on the desktop."""
        on_desktop = partial(programs.open_attachment, self.root / path, self.outer.env)
        if is_note(path) or is_pdf(path):
            await self.open_note.open(path, subpath=subpath)
        elif is_picture(path):
            from zenith_tui.ui.notes.picture_dialog import PictureDialog

            self.app.push_screen(PictureDialog(path, self.part_source(), on_desktop))
        else:
            await on_desktop()

    def _show_pdf(self, path: str, page: int) -> None:
        from zenith_tui.ui.notes.pdf_dialog import PdfDialog

        on_desktop = partial(programs.open_attachment, self.root / path, self.outer.env)
        # Later, since a dialog in which it was chosen must close first.
        self.app.call_later(self.app.push_screen, PdfDialog(path, page, self.vault.as_user(), on_desktop))

    async def open_day(self, day: date) -> None:
        """Its daily note, which is made from the template if need be."""
        note = await self.vault.daily.find(day)
        path, warning = (note.path, "") if note.exists else await self.vault.daily.ensure(day)
        await self.open_note.open(path)
        if warning:
            self.app.notify(warning, severity="warning")
        if not note.exists and (buffer := self.open_note.buffer):
            buffer.select(len(buffer.text))
            self.open_note.set_editing(True)

    async def _follow_address(self, address: str) -> None:
        """Another scheme can start any program, and notes are written by others too."""
        try:
            if not address.lower().startswith(WEB_SCHEMES):
                raise ZenithError("Only web and mail links are opened.")
            await programs.open_on_desktop(address, self.outer.env)
        except ZenithError as error:
            self.app.copy_to_clipboard(address)
            self.app.notify(f"{error} Copied {address}")

    def _show(self, finder: Dialog[bool]) -> None:
        self.app.push_screen(finder, lambda chosen: self.focus_tiles() if chosen else None)


def open_buffer(open_note: OpenNote) -> Buffer:
    if not (buffer := open_note.buffer):
        raise ZenithError("No note is open. Open one first.")
    return buffer


async def open_headings(open_note: OpenNote) -> list["Heading"]:
    buffer = open_buffer(open_note)
    if not (headings := await open_note.headings_of("", buffer)):
        raise ZenithError(f"{buffer.path} has no headings.")
    return headings
