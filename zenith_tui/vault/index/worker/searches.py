"""Answers `SearchNotes`: the best notes, how many match in all, and the attachments that it names."""

from itertools import filterfalse

from zenith_tui.vault.index import index_requests as requests
from zenith_tui.vault.index import results
from zenith_tui.vault.index.search.conditions import Conditions
from zenith_tui.vault.index.search.query import Query
from zenith_tui.vault.index.search.query_syntax import AllOf, AnyOf, Node, Operator
from zenith_tui.vault.index.storage.table_rows import FileStatus
from zenith_tui.vault.index.storage.tables import IndexTables
from zenith_tui.vault.index.worker.index_view import IndexView


@requests.SearchNotes.handler
def _search(view: IndexView, request: requests.SearchNotes) -> results.SearchResults:
    hits = view.searcher.search(
        request.query, request.also, request.limit, request.snippet, request.as_you_type
    )
    found = results.SearchResults(hits, partial=bool(view.indexer.pending or view.indexer.pdfs.waiting))
    if request.counted or (len(hits) < request.limit and ":" in request.query):
        query = view.searcher.parse(request.query, request.as_you_type)
        files = list(filterfalse(view.indexer.scanner.is_excluded, _named_attachments(view.tables, query)))
        found.hits += [results.Hit(path, "", 0, 0, 0, "", []) for path in files[: request.limit - len(hits)]]
        found.total = view.searcher.count(query) + len(files) if request.counted else None
    return found


def _named_attachments(tables: IndexTables, query: Query) -> list[str]:
    """As in Obsidian, `path:` and `file:` match any file. Nothing else does."""
    if query.has_optional_words or not query.condition or not _names_files(query.condition):
        return []
    conditions = Conditions(tables, query.condition)
    files = tables.db.execute(
        "SELECT id, path FROM files WHERE kind = ? ORDER BY path", (FileStatus.ATTACHMENT,)
    )
    return [path for file, path in files.fetchall() if conditions.accepts(file)]


def _names_files(node: Node) -> bool:
    if isinstance(node, AllOf | AnyOf):
        return any(map(_names_files, node.terms))
    return isinstance(node, Operator) and (
        node.name in ("path", "file") or (node.name.endswith("-case") and _names_files(node.term))
    )
