"""The answers about a few files: names and links. Those about many are in `listings`."""

import os
from functools import cache
from itertools import islice
from pathlib import Path

from zenith_tui.vault.disk import fold
from zenith_tui.vault.index import index_requests as requests
from zenith_tui.vault.index import results
from zenith_tui.vault.index.search.link_damage import damaged_links
from zenith_tui.vault.index.search.note_problems import diagnose
from zenith_tui.vault.index.storage.extraction import extract
from zenith_tui.vault.index.storage.table_rows import NO_PDF, FileStatus
from zenith_tui.vault.index.worker.index_view import IndexView
from zenith_tui.vault.kinds import is_canvas, is_markdown
from zenith_tui.vault.links import link_key
from zenith_tui.vault.markdown.note import parse
from zenith_tui.vault.privacy import Verdict
from zenith_tui.vault.text import decode


@requests.FindNames.handler
def _find_names(view: IndexView, request: requests.FindNames) -> list[results.NameMatch]:
    if request.typed.strip():
        matches = view.name_list().match(request.typed)
        found = (each for each in matches if request.for_user or view.tables.file(each[0]))
    else:
        sql = f"SELECT path, NULL FROM files WHERE kind = ? AND {NO_PDF} ORDER BY modified DESC LIMIT ?"
        found = (row for row in view.tables.db.execute(sql, (FileStatus.NOTE, request.limit)).fetchall())
    names = [
        results.NameMatch(path, alias, view.graph.shortest_target(path))
        for path, alias in islice(found, request.limit)
    ]
    if request.for_user:
        view.graph.consulted.clear()  # a keystroke in the switcher does not wait for the disk
    return names


@requests.FindTags.handler
def _find_tags(view: IndexView, request: requests.FindTags) -> list[tuple[str, str]]:
    sql = (
        "SELECT min(spelled), (SELECT path FROM files WHERE id = note) FROM tags"
        " WHERE instr('/' || tag, '/' || ?1) GROUP BY tag"
        " ORDER BY tag != ?1, instr(tag, ?1) != 1, count(*) DESC, tag LIMIT ?2"
    )
    return view.tables.db.execute(sql, (fold(request.typed), request.limit)).fetchall()


@requests.ListSymlinks.handler
def _list_symlinks(view: IndexView, _: requests.ListSymlinks) -> list[str]:
    root, privacy = view.indexer.root, view.indexer.privacy
    return [
        path
        for path in sorted(view.indexer.symlinks)
        if os.path.isdir(root / path)
        and not Path(os.path.realpath(root / path)).is_relative_to(root)
        and privacy.by_place(path) is Verdict.PUBLIC
    ]


@requests.SuggestPaths.handler
def _suggest_paths(view: IndexView, request: requests.SuggestPaths) -> list[str]:
    return list(islice(filter(view.tables.file, view.name_list().near(request.path)), request.limit))


@requests.FindFileIn.handler
def _find_file_in(view: IndexView, request: requests.FindFileIn) -> str | None:
    sql = "SELECT path FROM files WHERE path > ?1 || '/' AND path < ?1 || '0' LIMIT 1"
    return next(iter(view.tables.column(sql, request.folder)), None)


@requests.ResolveLink.handler
def _resolve_link(view: IndexView, request: requests.ResolveLink) -> str | None:
    if request.for_user:
        key = link_key(request.target)
        view.graph.include(path for path in view.indexer.pending if link_key(path) == key)
    return view.graph.resolve(request.target, request.source)


@requests.ListBacklinks.handler
def _list_backlinks(view: IndexView, request: requests.ListBacklinks) -> list[results.Backlink]:
    return view.graph.backlinks(request.path, request.subpath, view.note)


@requests.ListLinks.handler
def _list_links(view: IndexView, request: requests.ListLinks) -> list[results.OutLink]:
    path, written = request.path, []
    if note := view.note(path):
        written = [(link.target, link.subpath, link.line, link.embed) for link in note.links]
    elif is_canvas(path) and (data := view.read(path)):
        written = [(target, "", line, False) for target, line in extract(path, data).links.items()]
    links, load = [], cache(view.note)
    for target, subpath, line, embed in written:
        found = view.graph.resolve(target, path)
        lacks_subpath = bool(found and subpath and (linked := load(found)) and not linked.locate(subpath))
        links.append(results.OutLink(target, subpath, line, embed, found, lacks_subpath))
    return links


@requests.FindDamagedLinks.handler
def _find_damaged_links(view: IndexView, request: requests.FindDamagedLinks) -> list[results.DamagedLink]:
    return damaged_links(view.graph, request.files, lambda path: decode(view.read(path) or b"").text)


@requests.DescribeNote.handler
def _describe_note(view: IndexView, request: requests.DescribeNote) -> results.NoteFacts:
    path = request.path
    if (note := view.note(path)) is None:
        data = view.read(path) if is_canvas(path) else None
        return results.NoteFacts(tags=list(dict.fromkeys(extract(path, data).tags)) if data else [])
    problem, located = note.front_matter.problem, note.locate(request.subpath) if request.subpath else None
    return results.NoteFacts(
        headings=[(each.level, each.text, each.line, note.line_of(each.end - 1)) for each in note.headings],
        tags=note.tags,
        properties=note.properties,
        problem=problem and f"{problem[1]} (line {problem[0]})",
        tasks=[results.TaskEntry(path, task.line, task.status, task.text) for task in note.tasks],
        located=located.line if located else None,
    )


@requests.DiagnoseNote.handler
def _diagnose_note(view: IndexView, request: requests.DiagnoseNote) -> list[results.Diagnostic]:
    path = request.path
    note = view.note(path) if request.text is None else parse(request.text)
    if note is None or not is_markdown(path):
        return []
    return diagnose(path, note, lambda target: view.graph.resolve(target, path), view.note)


@requests.DescribeIndex.handler
def _describe_index(view: IndexView, _: requests.DescribeIndex) -> results.IndexSummary:
    tables, count = view.tables, "SELECT count(*) FROM files WHERE kind != ?"
    return results.IndexSummary(
        notes=tables.value(f"{count} AND {NO_PDF}", FileStatus.ATTACHMENT),
        pdfs=tables.value(f"{count} AND NOT {NO_PDF}", FileStatus.ATTACHMENT),
        unreadable=sorted(view.indexer.unreadable),
        bytes=tables.value("PRAGMA page_count") * tables.value("PRAGMA page_size"),
        path=str(tables.path),
    )
