"""Ticking and unticking a task, as the Tasks plugin would where the task is in one of its two formats."""

import re
from datetime import date, timedelta

from zenith_tui.errors import ZenithError
from zenith_tui.vault.markdown.note import BLOCK_ID, Note, Task
from zenith_tui.vault.moment import add_months

_DAY = r"\d{4}-\d\d-\d\d"
_BOX = re.compile(r"\[.\]")
_EMOJI_FIELD = re.compile(rf"[📅📆🗓⏳⌛🛫➕✅❌]\ufe0f? *{_DAY}|[🔁🔺⏫🔼🔽⏬]")
_DATAVIEW_FIELD = re.compile(r"[\[(](?:due|scheduled|start|created|completion|cancelled|priority|repeat)::")
_CLOSING_DATE = re.compile(rf" *(?:[✅❌]\ufe0f? *{_DAY}|[\[(](?:completion|cancelled):: *{_DAY} *[\])])")
_PLANNED_DATES = [
    re.compile(rf"((?:[{emoji}]\ufe0f?|[\[(]{name}::) *)({_DAY})")
    for emoji, name in (("📅📆🗓", "due"), ("⏳⌛", "scheduled"), ("🛫", "start"))
]
"""The first that a task has is the one that its recurrence counts from."""
_RECURRENCE = re.compile(r"(?:🔁\ufe0f?|[\[(]repeat::) *([A-Za-z0-9, !]+)")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_EVERY_PERIOD = re.compile(r"every (?:([1-9]\d{0,2}) )?(day|week|month|year)s?")
_EVERY_WEEKDAY = re.compile(rf"every (?:week on )?((?:(?:{'|'.join(_WEEKDAYS)}|weekday|and),? ?)+)")
_AS_LISTED = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?\[.\]\s+")


def find_task(note: Note, line: int, wording: str, known: Note | None) -> Task:
    """The task that was at `line` for the asker, who gives its words, or has read the note as `known`."""
    if listed := _AS_LISTED.match(wording):
        wording = wording[listed.end() :]
    if wording := _words(wording.removesuffix("…")):  # a listing cuts long lines so
        alike = [task for task in note.tasks if _words(task.text) == wording]
        alike = alike or [task for task in note.tasks if wording in _words(task.text)]
        # Part of a text could be part of another task's, so it does not follow a task that has moved.
        had_twins = known and sum(_words(task.text) == wording for task in known.tasks) > 1
        if len(alike) == 1 and not had_twins and (alike[0].line == line or _words(alike[0].text) == wording):
            return alike[0]
        if not any(task.line == line for task in alike):
            raise _not_there(note, line)
    if known is None:
        raise ZenithError(
            "Nothing was written: several tasks say that. Read the note, then give the line."
            if wording
            else "Give the task's text as content, so that no other is changed if lines have moved."
        )
    task, then = _at(note, line), _at(known, line)
    if task is None or then is None or _twins(note, task) != _twins(known, then):
        raise _not_there(note, line)
    return task


def with_status(text: str, task: Task, done: bool, today: date) -> str:
    if task.status in ("xX" if done else " "):
        return text
    lines = text.split("\n")
    written = lines[task.line - 1]
    block_id = BLOCK_ID.search(written)
    end = len(written[: block_id.start() if block_id else None].rstrip())
    opened, rest = _CLOSING_DATE.sub("", _BOX.sub("[ ]", written[:end], count=1)), written[end:]
    if done:
        ticked = _BOX.sub("[x]", opened, count=1) + _done_date(task.text, today) + rest
        lines[task.line - 1 : task.line] = [*_next_occurrence(opened, today), ticked]
    else:
        lines[task.line - 1] = opened + (rest or " " * opened.endswith("[ ]"))
    return "\n".join(lines)


def _at(note: Note, line: int) -> Task | None:
    return next((task for task in note.tasks if task.line == line), None)


def _words(text: str) -> str:
    """What stays the same when a task is ticked."""
    return " ".join(_CLOSING_DATE.sub("", text).split())


def _twins(note: Note, task: Task) -> list[tuple[int, str, list[str]]]:
    """Where each task with the same words is; and if there are several, under which headings."""
    words = _words(task.text)
    lines = [each.line for each in note.tasks if _words(each.text) == words]
    headings = note.headings if lines[1:] else []
    return [(line, words, [each.text for each in headings if each.line < line]) for line in lines]


def _not_there(note: Note, line: int) -> ZenithError:
    task = _at(note, line)
    now = f"holds another task now: {task.text[:200]}" if task else "holds no task"
    return ZenithError(f"Nothing was written: line {line} {now}. List the tasks or read the note again.")


def _done_date(text: str, today: date) -> str:
    if _EMOJI_FIELD.search(text):
        return f" ✅ {today}"
    return f"  [completion:: {today}]" if _DATAVIEW_FIELD.search(text) else ""


def _next_occurrence(line: str, today: date) -> list[str]:
    """Without it, ticking a task that repeats would end the series."""
    if not (recurrence := _RECURRENCE.search(line)):
        return []
    rule = recurrence[1].strip().lower()
    try:
        planned = [date.fromisoformat(found[2]) for each in _PLANNED_DATES if (found := each.search(line))]
        if not planned:
            return [line]
        start = today if rule.endswith(" when done") else planned[0]
        shift = _after(start, rule.removesuffix(" when done")) - planned[0]
        for pattern in _PLANNED_DATES:
            line = pattern.sub(lambda found: f"{found[1]}{date.fromisoformat(found[2]) + shift}", line)
    except (ValueError, OverflowError):
        raise ZenithError(
            f"Nothing was written: this task repeats ({rule}), and its next date cannot be worked out here. "
            "Tick it with str_replace, and add its next occurrence above it."
        ) from None
    return [line]


def _after(day: date, rule: str) -> date:
    if period := _EVERY_PERIOD.fullmatch(rule):
        count, unit = int(period[1] or 1), period[2]
        if unit in ("day", "week"):
            return day + timedelta(days=count * (7 if unit == "week" else 1))
        return add_months(day, count * (12 if unit == "year" else 1))
    if named := _EVERY_WEEKDAY.fullmatch(rule):
        names = named[1].replace("weekday", " ".join(_WEEKDAYS[:5]))
        for later in (day + timedelta(days=ahead) for ahead in range(1, 8)):
            if _WEEKDAYS[later.weekday()] in names:
                return later
    raise ValueError(rule)
