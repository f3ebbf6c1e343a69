"""The answers about many notes: those that a query selects, and their tasks, lines, tags and broken links.

Here every word of a query must hold, as typed.
"""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from zenith_tui.vault.disk import fold
from zenith_tui.vault.index import index_requests as requests
from zenith_tui.vault.index.index_requests import QueryRefused
from zenith_tui.vault.index.results import Listed, MatchingLines, Page, TaskEntry, Unresolved
from zenith_tui.vault.index.search.conditions import Conditions
from zenith_tui.vault.index.search.grep import grep
from zenith_tui.vault.index.search.query import parse_filter
from zenith_tui.vault.index.search.query_syntax import HasProperty, QuotedPhrase, Word, walk
from zenith_tui.vault.index.search.text_tests import is_key, sort_key
from zenith_tui.vault.index.storage.extraction import extract, make_rows
from zenith_tui.vault.index.storage.table_rows import NO_PDF, FileRecord, FileStatus
from zenith_tui.vault.index.storage.tables import IndexTables
from zenith_tui.vault.index.worker.index_view import IndexView
from zenith_tui.vault.kinds import is_note, note_name
from zenith_tui.vault.markdown.task_fields import is_open, task_fields
from zenith_tui.vault.text import decode

T = TypeVar("T")

PAGE_ITEMS = 1000
_IN_SCOPE = f"kind = {FileStatus.NOTE:d} AND {NO_PDF} AND instr(path, ?) = 1"
NoteRow = tuple[int, str, float]
"""Id, path and time."""


@requests.ListUnresolved.handler
def _list_unresolved(view: IndexView, request: requests.ListUnresolved) -> Page[Unresolved]:
    return _page_of(view.graph.unresolved(request.prefix, view.note), request)


@requests.ListOrphans.handler
def _list_orphans(view: IndexView, request: requests.ListOrphans) -> Page[str]:
    return _page_of(view.graph.orphans(request.prefix), request)


@requests.CountTags.handler
def _count_tags(view: IndexView, request: requests.CountTags) -> Page[tuple[str, int]]:
    sql = (
        "SELECT min(spelled), count(*) FROM tags JOIN files ON id = note"
        f" WHERE {_IN_SCOPE} GROUP BY tag ORDER BY 2 DESC, tag"
    )
    return _page_of(view.tables.db.execute(sql, (request.prefix,)).fetchall(), request)


@requests.CountProperties.handler
def _count_properties(view: IndexView, request: requests.CountProperties) -> Page[tuple[str, int]]:
    sql = (
        "SELECT held.key, count(DISTINCT note) FROM properties_and_fields AS held JOIN files ON id = note"
        f" WHERE {_IN_SCOPE} GROUP BY 1 ORDER BY 2 DESC, 1"
    )
    return _page_of(view.tables.db.execute(sql, (request.prefix,)).fetchall(), request)


def _page_of(items: list[T], request: requests.PagedRequest[Any]) -> Page[T]:
    return Page(items[request.offset : request.offset + PAGE_ITEMS], len(items))


@requests.SelectNotes.handler
def _select_notes(view: IndexView, request: requests.SelectNotes) -> list[str]:
    if view.indexer.pending:
        raise QueryRefused("The vault is still being indexed, so notes would be missed. Try again shortly.")
    if not request.query.strip():
        raise QueryRefused("The query is empty. Give words or operators, such as tag:name.")
    return _selected(view.tables, request.query, with_pdfs=request.with_pdfs)


@requests.SelectPlannedNotes.handler
def _select_planned_notes(view: IndexView, request: requests.SelectPlannedNotes) -> list[str]:
    """They are indexed apart from the vault's own."""
    with tempfile.TemporaryDirectory(dir=view.tables.path.parent) as folder:
        tables = IndexTables(Path(folder, "planned.db"))
        with contextlib.closing(tables.db), tables.transaction():
            for path, data in request.files.items():
                if not view.indexer.scanner.is_excluded(path):
                    rows = make_rows(extract(path, data), tables.analyzer, searchable=True)
                    tables.put(path, None, FileRecord(FileStatus.NOTE, rows=rows))
            return _selected(tables, request.query, with_pdfs=False)


def _selected(tables: IndexTables, query: str, *, with_pdfs: bool) -> list[str]:
    conditions = Conditions(tables, parse_filter(query), as_typed=True)
    sql = f"SELECT id, path FROM files WHERE kind = ? AND (? OR {NO_PDF}) ORDER BY path"
    rows = tables.db.execute(sql, (FileStatus.NOTE, with_pdfs)).fetchall()
    return [path for note, path in rows if conditions.accepts(note)]


@requests.GrepNotes.handler
def _grep_notes(view: IndexView, request: requests.GrepNotes) -> MatchingLines:
    notes = view.tables.column("SELECT id FROM files WHERE kind = ?", FileStatus.NOTE)
    if conditions := Conditions(view.tables, parse_filter(request.where), as_typed=True):
        notes = list(filter(conditions.accepts, notes))
    unindexed = _unindexed_notes(view, conditions)
    return grep(view.tables, notes, unindexed, request.pattern, request.context, request.offset)


def _unindexed_notes(view: IndexView, conditions: Conditions) -> Iterator[tuple[int, str]]:
    """The text of bases and text files, of which the index has only the names."""
    files = view.tables.db.execute("SELECT id, path FROM files WHERE kind = ?", (FileStatus.ATTACHMENT,))
    for file, path in files.fetchall():
        is_wanted = is_note(path) and conditions.accepts(file) and not view.indexer.scanner.is_excluded(path)
        if is_wanted and (data := view.read(path)) and not (note := decode(data)).binary:
            yield file, note.text


@requests.ListNotes.handler
def _list_notes(view: IndexView, request: requests.ListNotes) -> Page[Listed]:
    since, until = request.changed_between
    conditions = Conditions(view.tables, condition := parse_filter(request.where), as_typed=True)
    sql = f"SELECT id, path, modified FROM files WHERE {_IN_SCOPE} ORDER BY path"
    rows = view.tables.db.execute(sql, (request.prefix,)).fetchall()
    notes = [row for row in rows if since <= row[2] < until and conditions.accepts(row[0])]
    by = request.sort.removeprefix("-")
    page = _page_of(_sorted(notes, request.sort, _note_order(view, by)), request)
    named = [node.key for node in walk(condition) if isinstance(node, HasProperty)]
    keys = request.keys or [key.text for key in named if isinstance(key, Word | QuotedPhrase)]
    wanted = [is_key(key) for key in (keys if by in ("path", "name", "modified") else [*keys, by])]
    listed = []
    for note, path, modified in page.items:
        values: dict[str, list[str]] = {}
        sql = "SELECT key, value FROM properties_and_fields WHERE note = ? AND value != ''"
        for key, value in view.tables.db.execute(sql, (note,)) if wanted else ():
            if any(is_wanted(key) for is_wanted in wanted):
                values.setdefault(key, []).append(value)
        listed.append(Listed(path, modified, values))
    return Page(listed, page.total)


@requests.ListTasks.handler
def _list_tasks(view: IndexView, request: requests.ListTasks) -> Page[TaskEntry]:
    conditions = Conditions(view.tables, parse_filter(request.where), as_typed=True, of_tasks=True)
    sql = (
        "SELECT note, path, line, status, text FROM files JOIN tasks ON note = id"
        f" WHERE {'path = ?' if request.note else _IN_SCOPE} ORDER BY path, line"
    )
    rows = view.tables.db.execute(sql, (request.note or request.prefix,)).fetchall()
    tasks = [
        TaskEntry(path, line, status, text)
        for note, path, line, status, text in rows
        if request.done != is_open(status) and conditions.accepts_task(note, text)
    ]
    by = fold(request.sort.removeprefix("-"))

    def order(task: TaskEntry) -> object:
        if by == "path":
            return task.path
        return sort_key(value) if (value := task_fields(task.text).get(by)) else None

    return _page_of(_sorted(tasks, request.sort, order), request)


def _note_order(view: IndexView, by: str) -> Callable[[NoteRow], object]:
    if by in ("path", "modified"):
        return lambda row: row[1 if by == "path" else 2]
    if by == "name":
        return lambda row: fold(note_name(row[1]))
    sql = (
        "SELECT note, value FROM properties_and_fields"
        " WHERE ? IN (key, replace(key, ' ', '-')) AND value != '' ORDER BY place DESC"
    )
    first_values = {note: sort_key(value) for note, value in view.tables.db.execute(sql, (fold(by),))}
    if not first_values:
        raise QueryRefused(f"No note has a value for `{by}`. Sort by path, name, modified or a property.")
    return lambda row: first_values.get(row[0])


def _sorted(items: list[T], sort: str, order: Callable[[T], Any]) -> list[T]:
    """Those without a value come last, in either direction."""
    keyed = [(order(item), item) for item in items]
    having = sorted(
        (each for each in keyed if each[0] is not None), key=itemgetter(0), reverse=sort[:1] == "-"
    )
    return [item for _, item in having] + [item for key, item in keyed if key is None]
