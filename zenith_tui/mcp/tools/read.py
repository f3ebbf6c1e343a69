"""Reading one note, or a part of it."""

import re
from typing import Annotated

from msgspec import Meta

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call, Illustrated, Image, tool
from zenith_tui.mcp.tools.base_text import base_hint
from zenith_tui.mcp.tools.listing import folder_contents
from zenith_tui.vault.diffs import lines_of
from zenith_tui.vault.edits.sections import find_part, text_of
from zenith_tui.vault.kinds import is_pdf
from zenith_tui.vault.links import parse_link
from zenith_tui.vault.markdown.note import Note, parse
from zenith_tui.vault.pdf.excerpts import excerpt
from zenith_tui.vault.pdf.pdf_pages import PdfDocument, linked_page
from zenith_tui.vault.refusals import NoSuchNote
from zenith_tui.vault.view import Reading, View
from zenith_tui.workspace.notes.sharing import open_in_obsidian

_IMAGE_NAME = re.compile(r"\.(?:png|jpe?g|gif|webp)$", re.IGNORECASE)
# By contents: a model's API rejects the whole conversation if an image is not of the type given.
_IMAGE_TYPE = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8)|(?P<webp>RIFF....WEBP)", re.S
)
_MOST_IMAGE_BYTES = 5_000_000
_MOST_PAGE_PICTURES = 3
_HINT_ROOM = 140
_OUTLINE_SHARE = 5


@tool(read_only=True)
async def read_note(
    call: Call,
    path: Annotated[str, Meta(description="A path in the vault, or a name as in a [[link]].")],
    heading: Annotated[
        str, Meta(description="Only this section (`Title`, `Parent > Title`) or `^block`.")
    ] = "",
    offset: Annotated[int, Meta(ge=0, description="Go on from this character, as a cut result says.")] = 0,
    pages: Annotated[str | int, Meta(description="Of a PDF: 3, 2-5 or 7-.")] = "",
) -> str | Image | Illustrated:
    """Read a note, whole or one section, a PDF or an image. A long one comes in parts."""

    def read(view: View, name: str) -> str | Image | Illustrated:
        try:
            found = _open(view, name)
        except NoSuchNote:
            if view.folder(name) is None:
                raise
            raise ZenithError(f"{name} is a folder. See its notes with list_notes.") from None
        if isinstance(found, Image):
            return found
        part = heading or (parse_link(path).subpath if name != path else "")
        title = "" if name == path else f"[{found.path}]\n"
        if isinstance(found, PdfDocument):
            if (linked := linked_page(part)) is None and heading:
                raise ZenithError(f"{found.path} is a PDF. Choose a part of it with `pages`.")
            chosen = str(linked if pages == "" and linked is not None else pages)
            return _pdf_pages(found, title, chosen, offset, call.room)
        title += found.warning
        return title + _page(call, found, part, offset, call.room - len(title))

    return await call.vault.by_name(path, read)


@tool(read_only=True)
async def view(
    call: Call,
    path: Annotated[str, Meta(description="A file or folder in the vault.")],
    view_range: Annotated[
        list[int] | None, Meta(description="[first, last] line, from 1; -1 is the end.")
    ] = None,
) -> str | Image | Illustrated:
    """Show a file with line numbers, for use with insert; or what is directly in a folder."""

    def show(vault: View, name: str) -> str | Image | Illustrated:
        if (folder := vault.folder(name)) is not None:
            return folder_contents(vault, folder, call.room)
        found = _open(vault, name)
        if isinstance(found, Image):
            return found
        title = "" if name == path else f"[{found.path}]\n"
        if isinstance(found, PdfDocument):
            return _pdf_pages(found, title, "", 0, call.room)
        title += found.warning
        return title + _numbered(call, found, view_range or [1, -1], call.room - len(title))

    return await call.vault.by_name(path, show)


@tool(read_only=True)
async def get_current_file(call: Call) -> str:
    """The note that the user has open. Use it when they say "this note"."""
    path = await (call.open_note.current_for_agents() if call.open_note else open_in_obsidian(call.vault))
    return f"Current file: {path}" if path else "No file is currently open."


def _open(view: View, name: str) -> Reading | Image | PdfDocument:
    if _IMAGE_NAME.search(name):
        data = view.read_bytes(name, _MOST_IMAGE_BYTES)[1]
        if kind := _IMAGE_TYPE.match(data):
            return Image(data, f"image/{kind.lastgroup}")
    path = view.find(name)
    return view.open_pdf(path) if is_pdf(path) else view.read_found(path, name)


def _pdf_pages(pdf: PdfDocument, title: str, pages: str, offset: int, room: int) -> str | Illustrated:
    found = excerpt(pdf, pages, room - len(title), offset=offset, pictures=_MOST_PAGE_PICTURES)
    images = [Image(pdf.jpeg(number), "image/jpeg") for number in found.pictured]
    return Illustrated(title + found.text, images) if images else title + found.text


def _page(call: Call, reading: Reading, part: str, offset: int, room: int) -> str:
    note = parse(reading.text)
    section = find_part(note, part) if part else None
    text = text_of(note, section) if section else note.text
    if offset and offset >= len(text):
        raise ZenithError(f"offset {offset} is past the end: there are {len(text):,} characters.")
    hint = "" if offset else base_hint(reading.path, note)
    room -= len(hint)
    shown = text[offset : offset + room + 1]
    footer = ""
    if len(shown) > room:
        outline = "" if offset or part else _outline(note, room // _OUTLINE_SHARE)
        shown = shown[: max(room - len(outline) - _HINT_ROOM, 1)]
        shown = shown[: shown.rfind("\n", len(shown) // 2) + 1] or shown
        end = offset + len(shown)
        footer = f"\n[Cut short at character {end:,} of {len(text):,}. Go on with offset={end}.]{outline}"
    call.actor.saw(
        reading.path, reading.text, shown, offset + (section.start if section else 0), reading.file
    )
    return shown + footer + hint if text else "[This note is empty.]"


def _outline(note: Note, room: int) -> str:
    """The deepest levels are the first to be left out."""
    title, lines = "\n[Or read one section with `heading`. Outline:]", []
    for level in sorted({heading.level for heading in note.headings}, reverse=True):
        lines = [f"\n{'#' * each.level} {each.text[:80]}" for each in note.headings if each.level <= level]
        if len(title) + sum(map(len, lines)) <= room:
            return title + "".join(lines)
        if len({each.text for each in note.headings if each.level < level}) < 2:
            break  # what is left would be the title alone
    kept = "".join(lines)[: max(room - 2 * len(title), 0)].rpartition("\n")[0]
    return f"{title}{kept}\n[The rest: obsidian_api, operation outline.]" if kept else ""


def _numbered(call: Call, reading: Reading, wanted: list[int], room: int) -> str:
    lines = lines_of(reading.text)
    if not lines:
        call.actor.saw(reading.path, reading.text, file=reading.file)
        return "[This note is empty.]"
    first, last = wanted if len(wanted) == 2 else (0, 0)
    if not 1 <= first <= len(lines) or (last < first and last != -1):
        raise ZenithError(f"view_range is [first, last], from 1 to {len(lines)}; last may be -1 for the end.")
    last = len(lines) if last == -1 else min(last, len(lines))
    shown: list[str] = []
    left, part_of_line = room - _HINT_ROOM, ""
    for number in range(first, last + 1):
        line = f"{number}: {lines[number - 1]}"
        if len(line) > left:
            if shown:
                hint = f"[Cut short: it has {len(lines)} lines. Go on with view_range=[{number}, {last}].]"
            else:
                shown.append(line[: max(left, 20)])
                part_of_line = shown[0].partition(": ")[2]
                offset = sum(len(each) + 1 for each in lines[: number - 1]) + len(part_of_line)
                hint = f"[Cut short within line {number}. Go on with read_note, offset={offset}.]"
            shown.append(hint)
            last = number - 1
            break
        shown.append(line)
        left -= len(line) + 1
    start = sum(len(line) + 1 for line in lines[: first - 1])
    call.actor.saw(
        reading.path, reading.text, "\n".join(lines[first - 1 : last]) + part_of_line, start, reading.file
    )
    return "\n".join(shown)
