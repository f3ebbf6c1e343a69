"""What people use Obsidian's JavaScript API for, as typed operations. All of them only read."""

import json
from collections.abc import Awaitable, Callable
from typing import Annotated, Literal, get_args

from msgspec import Meta

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call, tool
from zenith_tui.mcp.tools.api_listings import matching_notes, mentions, notes, recent, related, tasks
from zenith_tui.mcp.tools.api_question import ApiQuestion, TaskStatus, day_named, suggestion
from zenith_tui.mcp.tools.base_text import base_rows
from zenith_tui.mcp.tools.paging import FOOTER_ROOM, require_short
from zenith_tui.vault.daily import find_daily_note, first_text
from zenith_tui.vault.index.index_requests import (
    CountProperties,
    CountTags,
    DescribeNote,
    ListBacklinks,
    ListLinks,
    ListOrphans,
    ListUnresolved,
    ResolveLink,
)
from zenith_tui.vault.index.results import Backlink, NoteFacts, OutLink, Page
from zenith_tui.vault.kinds import is_markdown
from zenith_tui.vault.links import parse_link
from zenith_tui.vault.obsidian import DailyNotes

Operation = Literal[
    "backlinks", "links", "resolve", "unresolved", "orphans", "outline",
    "tags", "properties", "notes", "tasks", "recent", "daily_note", "base", "related", "mentions",
]  # fmt: skip
_NO_JAVASCRIPT = f"JavaScript cannot run here. Pass `operation`, one of: {', '.join(get_args(Operation))}."


@tool(read_only=True, refuse={"functionBody": _NO_JAVASCRIPT})
async def obsidian_api(
    call: Call,
    operation: Operation,
    path: Annotated[str, Meta(description="A note's path or name; for a listing, a folder.")] = "",
    query: Annotated[
        str,
        Meta(
            description="All must hold: `tag:book [rating:>3] [date:>=2024-05]`; of a task: `[due:<today]`."
        ),
    ] = "",
    source: Annotated[str, Meta(description="resolve: the linking note; base: `this`.")] = "",
    keys: Annotated[list[str], Meta(description="Properties to show.")] | None = None,
    sort: Annotated[
        str, Meta(description="modified, name, or a property or task field; `-` first reverses.")
    ] = "",
    since: Annotated[str, Meta(description="notes changed from this date.")] = "",
    until: str = "",
    status: Annotated[TaskStatus, Meta(description="Of tasks.")] = "all",
    date: Annotated[str, Meta(description="daily_note: YYYY-MM-DD, yesterday or tomorrow.")] = "",
    view: str = "",
    offset: Annotated[int, Meta(ge=0, le=100_000_000)] = 0,
    limit: Annotated[int, Meta(ge=1)] | None = None,
) -> str:
    """Ask about the vault's structure. Of the note at `path`: backlinks, links, outline, resolve (a link),
    related (similar notes), mentions (unlinked).
    Of a note, folder or the vault: tags, properties, tasks (own text, tag, due, scheduled, done, priority),
    unresolved (links). Of a folder or the vault: notes (by `query`, with the total), recent, orphans.
    daily_note gives a day's note or template. base runs a `view` of a .base, or of a note's base.
    """
    require_short(call, query)
    if (since or until) and operation not in ("notes", "recent"):
        raise ZenithError(
            "`since` and `until` are for notes and recent. In `query`, write [due:>=2024-05-01]."
        )
    path, query, sort, view = map(str.strip, (path, query, sort, view))
    question = ApiQuestion(
        call, path, query, source, keys or [], status, date, offset, limit, sort, since, until, view
    )
    return await _OPERATIONS[operation](question)


async def _backlinks(question: ApiQuestion) -> str:
    path, subpath = await question.file(), parse_link(question.path).subpath
    subpath = "" if f"#{subpath}" in path else subpath  # the file's own name has the `#`
    links = await question.call.index.ask(ListBacklinks(path, subpath))
    title = f"Notes that link to {path}{'#' * bool(subpath)}{subpath}"
    return question.whole(title, [_backlink_line(link) for link in links])


def _backlink_line(link: Backlink) -> str:
    line = f"{link.source} (line {link.line}): {link.context}".rstrip(": ")
    parts = [
        f"#{subpath}" if is_there else f"#{subpath} (missing)"
        for subpath, is_there in link.subpaths
        if not is_there or f"#{subpath}" not in link.context
    ]
    return f"{line} -> {', '.join(parts)}" if parts else line


async def _links(question: ApiQuestion) -> str:
    path = await question.file()
    return question.whole(
        f"Links in {path}", [_link_line(link) for link in await question.call.index.ask(ListLinks(path))]
    )


def _link_line(link: OutLink) -> str:
    written = f"{'!' * link.embed}[[{link.target}{'#' * bool(link.subpath)}{link.subpath}]]"
    lacking = f", which has no #{link.subpath}" if link.lacks_subpath else ""
    return f"line {link.line}: {written} -> {link.path or 'unresolved'}{lacking}"


async def _resolve(question: ApiQuestion) -> str:
    index, link = question.call.index, question.path or question.query
    if not link:
        raise ZenithError("This operation needs `path`: the link, such as [[Note#Heading]].")
    target, subpath, _ = parse_link(link)
    source = await index.ask(ResolveLink(parse_link(question.source).target)) or question.source
    if (path := await index.ask(ResolveLink(target, source))) is None:
        return f"{link} is unresolved.{await suggestion(question.call, target)}"
    if not subpath or not is_markdown(path):
        return path
    line = (await index.ask(DescribeNote(path, subpath))).located
    return f"{path} (line {line})" if line else f"{path}, which has no #{subpath}. See its outline."


async def _unresolved(question: ApiQuestion) -> str:
    index = question.call.index
    if (folder := await question.folder()) is None:
        path = await question.file()
        links = await index.ask(ListLinks(path))
        lines = [_link_line(link) for link in links if not link.path or link.lacks_subpath]
        return question.whole(f"Unresolved links in {path}", lines)
    page = await index.ask(ListUnresolved(folder, question.offset))
    lines = [
        f"[[{each.target}]] in {', '.join(each.sources)}"
        + (f" and {others} more" if (others := each.count - len(each.sources)) else "")
        for each in page.items
    ]
    return question.page("Unresolved link targets", lines, page.total)


async def _orphans(question: ApiQuestion) -> str:
    page = await question.call.index.ask(ListOrphans(await question.only_folder(), question.offset))
    return question.page("Notes that nothing links to", page.items, page.total)


async def _facts(question: ApiQuestion) -> tuple[str, NoteFacts]:
    path = await question.file()
    return path, await question.call.index.ask(DescribeNote(path))


async def _outline(question: ApiQuestion) -> str:
    path, facts = await _facts(question)
    lines = [f"{'#' * level} {text} (lines {first}-{last})" for level, text, first, last in facts.headings]
    return question.whole(f"Headings in {path}", lines)


async def _tags(question: ApiQuestion) -> str:
    if (folder := await question.folder()) is None:
        path, facts = await _facts(question)
        return question.whole(f"Tags in {path}", [f"#{tag}" for tag in facts.tags])
    if query := question.query:
        return await matching_notes(
            question, folder, query if " " in query or ":" in query else f"tag:{query}"
        )
    page = await question.call.index.ask(CountTags(folder, question.offset))
    return question.page("Tags, with how many notes have each", _with_counts(page, "#"), page.total)


async def _properties(question: ApiQuestion) -> str:
    if (folder := await question.folder()) is None:
        path, facts = await _facts(question)
        lines = [f"{key}: {_value(value)}".rstrip() for key, value in facts.properties.items()]
        problem = [f"The rest cannot be read: {facts.problem}."] if facts.problem else []
        return "\n".join([question.whole(f"Properties of {path}", lines), *problem])
    if question.query or question.keys:
        return await matching_notes(question, folder, question.query)
    page = await question.call.index.ask(CountProperties(folder, question.offset))
    title = "Properties, with how many notes have each (list notes with query=[key:value])"
    return question.page(title, _with_counts(page, ""), page.total)


async def _daily_note(question: ApiQuestion) -> str:
    call, day = question.call, day_named(question.date or question.path or question.query or "today")
    daily = await call.vault.look(lambda view: find_daily_note(view, day))
    if daily.exists:
        note = await call.vault.read(daily.path)
        lead = f"{note.path} exists. Add to it with vault_edit. It holds:"
        answer, shown = _with_text(call, lead, note.text, note.path)
        call.actor.saw(note.path, note.text, shown, file=note.file)
        return answer
    missing = f"{daily.path} does not exist yet. Make it with create"
    template = DailyNotes.of(call.index.root).template
    if not (text := await call.vault.look(lambda view: first_text(view, daily))):
        return f"{missing}." + (f" Its template, {template}, is missing." if text is None else "")
    return _with_text(call, f"{missing}, and this text from its template:", text, template)[0]


def _with_text(call: Call, lead: str, text: str, path: str) -> tuple[str, str]:
    """The answer, and as much of the text as it holds."""
    shown = text[: max(0, call.room - len(lead) - len(path) - FOOTER_ROOM)]
    rest = "" if shown == text else f"\n\nCut short. See all of {path} with read_note."
    return f"{lead}\n\n{shown}{rest}", shown


def _with_counts(page: Page[tuple[str, int]], mark: str) -> list[str]:
    return [f"{mark}{name} ({count})" for name, count in page.items]


def _value(value: object) -> str:
    is_plain = value is None or (isinstance(value, str) and "\n" not in value)
    return str(value or "") if is_plain else json.dumps(value, ensure_ascii=False)


_OPERATIONS: dict[Operation, Callable[[ApiQuestion], Awaitable[str]]] = {
    "backlinks": _backlinks,
    "links": _links,
    "related": related,
    "mentions": mentions,
    "resolve": _resolve,
    "unresolved": _unresolved,
    "orphans": _orphans,
    "outline": _outline,
    "tags": _tags,
    "properties": _properties,
    "notes": notes,
    "tasks": tasks,
    "recent": recent,
    "daily_note": _daily_note,
    "base": base_rows,
}
