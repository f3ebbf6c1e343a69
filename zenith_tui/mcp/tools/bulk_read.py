"""Reading many notes in one call: their texts, or their matching lines."""

from typing import Annotated

from msgspec import Meta

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call, tool
from zenith_tui.mcp.tools.paging import FOOTER_ROOM, PARTIAL, require_short, rest_hint
from zenith_tui.vault.agent_access import PdfText
from zenith_tui.vault.index.index_requests import GrepNotes, SelectNotes
from zenith_tui.vault.index.results import MatchingLine
from zenith_tui.vault.refusals import NoSuchNote
from zenith_tui.vault.view import Reading

Offset = Annotated[int, Meta(ge=0, le=10**9)]

FEWEST_CHARACTERS = 500
"""Of each note, unless the caller says how many."""
MOST_CONTEXT = 20

_CUT_ROOM = 90
_PDF_FRAME_ROOM = 150


@tool(read_only=True)
async def read_notes(
    call: Call,
    paths: list[str] | None = None,
    query: Annotated[str, Meta(description="Or the notes that match it all.")] = "",
    characters: Annotated[int, Meta(ge=1, description="Most of each note.")] | None = None,
    offset: Offset = 0,
) -> str:
    """Read many notes at once. Says which were cut short."""
    if not paths and not query.strip():
        raise ZenithError("Give `paths`, or a `query` such as path:Inbox.")
    require_short(call, query)
    named = dict.fromkeys(paths or ())
    selected = await call.index.ask(SelectNotes(query, with_pdfs=True)) if query.strip() else []
    wanted = [*(named | dict.fromkeys(selected))]
    if not wanted:
        return "No notes match. Every word of the query must be in a note."
    _require_within(offset, len(wanted), "notes")
    parts, left, reached = list[str](), call.room - FOOTER_ROOM, offset
    for given in wanted[offset:]:
        most = characters or max(left // (len(wanted) - reached) - _CUT_ROOM, FEWEST_CHARACTERS)
        try:
            reading = await call.vault.read_note_or_pdf(
                given, min(most + _PDF_FRAME_ROOM, left - _PDF_FRAME_ROOM)
            )
        except ZenithError as error:
            if len(wanted) == 1 and named:
                raise
            # One that the query selected may have become private this very moment.
            is_gone = isinstance(error, NoSuchNote) and given not in named
            part = "" if is_gone else f"=== {given[:200]} ===\n[{error}]\n\n"
            if parts and len(part) > left:
                break
        else:
            if isinstance(reading, PdfText):
                part = f"=== {reading.path} ===\n{reading.text}\n\n"
                if parts and max(len(part), min(most, FEWEST_CHARACTERS)) > left:
                    break
            else:
                room = left - len(reading.path) - len(reading.warning) - _CUT_ROOM
                if parts and min(most, len(reading.text)) > room:
                    break
                part = _shown(call, reading, max(min(most, room), 1))
        parts.append(part)
        left, reached = left - len(part), reached + 1
    title = f"Notes {offset + 1}-{reached} of {len(wanted)}\n\n"
    return "".join([title, *parts, *rest_hint(reached, len(wanted))]).strip()


def _shown(call: Call, reading: Reading, most: int) -> str:
    text, shown = reading.text, reading.text[:most]
    call.actor.saw(reading.path, text, shown, 0, reading.file)
    cut = f"\n[Cut at {most:,} of {len(text):,} characters: read_note, offset={most}.]" * (shown != text)
    return f"=== {reading.path} ===\n{reading.warning}{shown}".removesuffix("\n") + f"{cut}\n\n"


@tool(read_only=True)
async def grep_vault(
    call: Call,
    pattern: Annotated[str, Meta(description="A regular expression; (?i) ignores case.")],
    query: Annotated[str, Meta(description="Only in notes that match it all.")] = "",
    context: Annotated[int, Meta(ge=0, le=MOST_CONTEXT, description="Lines around each.")] = 0,
    offset: Offset = 0,
) -> str:
    """Every line of the notes that matches, as `path:line: text`, with the total."""
    if not pattern:
        raise ZenithError("The pattern is empty. Give a regular expression, such as TODO|FIXME.")
    require_short(call, pattern, "pattern")
    require_short(call, query)
    found = await call.index.ask(GrepNotes(pattern, query, context, offset))
    is_partial = call.index.progress or call.index.pdfs_waiting
    partial = PARTIAL if is_partial else ""
    if not found.total:
        return f"No lines match. {partial}".strip()
    _require_within(offset, found.total, "lines")
    rows: dict[tuple[str, int], str] = {}
    left, reached = call.room - FOOTER_ROOM, offset
    for match in found.items:
        own = _rows(match)
        new = {place: row for place, row in own.items() if place not in rows}
        if (size := sum(len(row) + 1 for row in new.values())) > left:
            if rows:
                break
            new = {}  # not even the first has room for its context
        rows |= new | {(match.path, match.line): own[match.path, match.line][:left]}
        left, reached = left - size, reached + 1
    title = f"Matching lines: {found.total}, in {len(found.paths)} note{'s' * (len(found.paths) > 1)}"
    return "\n".join(filter(None, [title, *rows.values(), *rest_hint(reached, found.total), partial]))


def _rows(match: MatchingLine) -> dict[tuple[str, int], str]:
    """As grep writes them: `:` marks a match, and `-` its context."""
    lines = sorted([(match.line, ":", match.text), *((line, "-", text) for line, text in match.around)])
    return {(match.path, line): f"{match.path}{mark}{line}{mark} {text}" for line, mark, text in lines}


def _require_within(offset: int, total: int, things: str) -> None:
    if offset >= total:
        raise ZenithError(f"offset {offset} is past the end: the number of {things} is {total}.")
