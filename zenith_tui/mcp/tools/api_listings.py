"""The operations of `obsidian_api` that list notes, tasks, and links that could be made."""

import math
from datetime import datetime, time

from zenith_tui.mcp.tools.api_question import ApiQuestion, day_named
from zenith_tui.vault.index.index_requests import ListMentions, ListNotes, ListRelated, ListTasks
from zenith_tui.vault.index.results import Listed, Page

RECENT_NOTES = 20
RELATED_NOTES = 10
MOST_RELATED = 100


async def notes(question: ApiQuestion) -> str:
    return await matching_notes(question, await question.only_folder(), question.query)


async def matching_notes(question: ApiQuestion, folder: str, query: str) -> str:
    page = await _ask(question, folder, query, "path")
    is_timed = bool(question.since or question.until) or _sort(question, "").endswith("modified")
    return question.page("Matching notes", [_line(note, is_timed) for note in page.items], page.total)


async def recent(question: ApiQuestion) -> str:
    page = await _ask(question, await question.only_folder(), question.query, "-modified")
    lines = [_line(note, True) for note in page.items[: question.limit or RECENT_NOTES]]
    return question.page("Notes" if question.sort else "Notes, the last changed first", lines, page.total)


async def tasks(question: ApiQuestion) -> str:
    done = {"open": False, "done": True, "all": None}[question.status]
    folder = await question.folder()
    note = await question.file() if folder is None else ""
    request = ListTasks(folder or "", question.offset, question.query, done, _sort(question, "path"), note)
    page = await question.call.index.ask(request)
    lines = [f"{task.path} (line {task.line}): - [{task.status}] {task.text}" for task in page.items]
    return question.page(f"Tasks in {note}" if note else "Tasks", lines, page.total)


async def related(question: ApiQuestion) -> str:
    path = await question.file()
    wanted = min(question.offset + (question.limit or RELATED_NOTES), MOST_RELATED)
    found = await question.call.index.ask(ListRelated(path, wanted, question.query))
    lines = [
        f"{note.path}{' (linked)' * note.is_linked}: {note.opening}".rstrip(": ") for note in found.notes
    ]
    return question.whole(f"Notes like {path} in {'meaning' if found.by_meaning else 'words'}", lines)


async def mentions(question: ApiQuestion) -> str:
    path = await question.file()
    found = await question.call.index.ask(ListMentions(path, question.query))
    lines = [
        f"{each.path} (line {each.line}): {each.before}{each.written}{each.after}" for each in found.mentions
    ]
    answer = question.whole(f"Unlinked mentions of {path}", list(dict.fromkeys(lines)))
    if found.is_cut:
        answer += "\nOlder notes may have more. Narrow them with `query`."
    return answer + (f"\nLink one as [[{found.target}|its words]]." if lines else "")


async def _ask(question: ApiQuestion, folder: str, query: str, default_sort: str) -> Page[Listed]:
    since = _moment(question.since, "since", time.min) if question.since else -math.inf
    until = _moment(question.until, "until", time.max) if question.until else math.inf
    sort = _sort(question, default_sort)
    return await question.call.index.ask(
        ListNotes(folder, question.offset, query, question.keys, sort, (since, until))
    )


def _sort(question: ApiQuestion, default: str) -> str:
    """Models also write it as Dataview does: `rating desc`."""
    key, _, direction = question.sort.lower().rpartition(" ")
    if direction in ("asc", "desc") and key:
        return "-" * (direction == "desc") + key
    return question.sort.lower() or default


def _moment(written: str, argument: str, time_of_day: time) -> float:
    day = max(day_named(written, argument), datetime(1971, 1, 1).date())  # Windows knows none earlier
    return datetime.combine(day, time_of_day).timestamp()


def _line(note: Listed, is_timed: bool) -> str:
    changed = f"{datetime.fromtimestamp(max(note.modified, 0)):%Y-%m-%d %H:%M} " if is_timed else ""
    values = (f"{key}: {', '.join(values)}" for key, values in note.properties.items())
    return changed + " | ".join([note.path, *values])
