"""Daily notes, where and as Obsidian's settings say. The functions that take a view block."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk, plans
from zenith_tui.vault.changeset import Changeset
from zenith_tui.vault.daily_names import DailyNames
from zenith_tui.vault.history.entries import USER, Attribution
from zenith_tui.vault.kinds import note_name
from zenith_tui.vault.links import Resolver, parse_link
from zenith_tui.vault.moment import format_moment, parse_day
from zenith_tui.vault.obsidian import DailyNotes, Templates
from zenith_tui.vault.refusals import NoSuchNote
from zenith_tui.vault.text import decode, with_lf
from zenith_tui.vault.user_access import UserAccess
from zenith_tui.vault.view import View
from zenith_tui.vault.writer import Writer


class DailyNote(NamedTuple):
    day: date
    path: str
    exists: bool


def find_daily_note(view: View, day: date) -> DailyNote:
    """The day's note, even if it is named in another language; or else the path that it is to have."""
    settings, when = DailyNotes.of(view.root), _now_on(day)
    names, path = _daily_names(view, settings), disk.locate(view.root, settings.path(when))
    is_there = names.day_of(format_moment(when, settings.format)) == day and any(view.visible([path]))
    if names.depend_on_language and not is_there:
        others = _existing(view, settings, names)
        name = others.get(day) or names.name_of(when, others)
        path = disk.locate(view.root, f"{settings.folder}/{name}.md".lstrip("/"))
    return DailyNote(day, path, any(view.visible([path])))


def first_text(view: View, note: DailyNote) -> str | None:
    """Its template, filled in. None if the settings name one that is not there."""
    if not (name := parse_link(DailyNotes.of(view.root).template).target):
        return ""
    try:
        template = view.read(name)
    except NoSuchNote:
        namesakes = Resolver(disk.walk(view.root)).namesakes(name)
        if (path := Resolver(view.visible(namesakes)).resolve(name)) is None:
            return None
        template = view.read(path)
    return Templates.of(view.root).fill(template.text, _now_on(note.day), note_name(note.path))


class UserDailyNotes:
    """As the user has them: private ones too, and with no review."""

    def __init__(self, config: Config, writer: Writer) -> None:
        self._config, self._writer = config, writer
        self._user = UserAccess(config, writer)

    async def find(self, day: date) -> DailyNote:
        return await self._user.look(lambda view: find_daily_note(view, day))

    async def find_typed(self, typed: str) -> DailyNote | None:
        """The note of a date, which may also be written as the notes' own names are."""

        def find(view: View) -> DailyNote | None:
            settings = DailyNotes.of(view.root)
            day = _daily_names(view, settings).day_of(typed)
            if not day and re.search("Y.*D|D.*Y|LL|ll", name := settings.format.rpartition("/")[2]):
                day = DailyNames(name).day_of(typed)
            day = day or (parse_day(typed) if re.fullmatch(r"\d+-\d+-\d+|\D+", typed) else None)
            return find_daily_note(view, day) if day else None

        return await self._user.look(find)

    async def all(self) -> dict[date, str]:
        def find(view: View) -> dict[date, str]:
            settings = DailyNotes.of(view.root)
            folder = disk.locate(view.root, settings.folder)
            existing = _existing(view, settings, _daily_names(view, settings))
            return {day: f"{folder}/{name}.md".lstrip("/") for day, name in existing.items()}

        return await self._user.look(find)

    async def ensure(self, day: date, addition: str = "") -> tuple[str, str]:
        """Make the day's note if need be, and append to it. Gives its path, and a warning or nothing."""

        def plan(changeset: Changeset) -> tuple[str, str]:
            from zenith_tui.vault.edits.sections import add_to_note  # brings in the parsers
            from zenith_tui.vault.markdown.note import parse

            view = View(self._config, as_user=True)
            note = find_daily_note(view, day)
            data = changeset.read(note.path)
            first = first_text(view, note) if data is None else decode(data).text
            text = add_to_note(parse(first or ""), "append", with_lf(addition)) if addition else first or ""
            if addition or data is None:
                plans.put(changeset, note.path, data, text)
            missing = f"The daily notes' template, {DailyNotes.of(view.root).template}, is missing."
            return note.path, missing if first is None else ""

        return (await self._writer.apply(Attribution(USER), plan)).result

    async def capture(self, text: str) -> tuple[str, str]:
        if not text.strip() or "\0" in text:
            raise ZenithError("There is no text to capture. Give it as an argument, or pipe it in.")
        return await self.ensure(date.today(), text.strip("\r\n") + "\n")


def _daily_names(view: View, settings: DailyNotes) -> DailyNames:
    return DailyNames(
        settings.format, (name for name, path in _notes(view, settings) if not view.hides(path))
    )


def _existing(view: View, settings: DailyNotes, names: DailyNames) -> dict[date, str]:
    found: dict[date, str] = {}
    for name, path in _notes(view, settings):
        if (day := names.day_of(name)) and not view.hides(path):
            found.setdefault(day, name)
    return found


def _notes(view: View, settings: DailyNotes) -> Iterator[tuple[str, str]]:
    """Names and paths. A name is below the daily notes' folder, and without `.md`."""
    folder = disk.locate(view.root, settings.folder)
    is_nested = "/" in format_moment(datetime.now(), settings.format)
    for path in disk.walk(view.root, folder) if is_nested else disk.children(view.root, folder)[0]:
        if path.endswith(".md"):
            yield path.removeprefix(folder).lstrip("/").removesuffix(".md"), path


def _now_on(day: date) -> datetime:
    return datetime.combine(day, datetime.now().time())
