"""Gives each request to its handler, and is the one place that checks an answer against the disk."""

import itertools

from zenith_tui.errors import ZenithError
from zenith_tui.vault.index.index_requests import HANDLERS, Answer, IndexRequest, QueryRefused, TracedRequest
from zenith_tui.vault.index.worker import searches  # noqa: F401 - fills HANDLERS
from zenith_tui.vault.index.worker.index_view import IndexView

_ATTEMPTS_BEFORE_SWEEP = 3


def load_handlers() -> None:
    """All but the search's, since a search is often the first request, and should not wait for them."""
    from zenith_tui.vault.index.worker import base_runs, connections, handlers, listings  # noqa: F401


def dispatch(view: IndexView, request: IndexRequest[Answer]) -> Answer:
    indexer, attempts = view.indexer, itertools.count(1)
    if type(request) not in HANDLERS:
        load_handlers()
    if not request.for_user:
        try:
            indexer.privacy.require_known()
        except ZenithError as error:
            raise QueryRefused(str(error)) from None
    indexer.retry_unknown()
    if not isinstance(request, TracedRequest):
        indexer.sweep(request.scope)
        return _handle(view, request)
    while True:
        answer: Answer = _handle(view, request)
        sources = {*request.sources(answer), *view.graph.consulted}
        if indexer.confirm(sources):
            return answer
        if (attempt := next(attempts)) == _ATTEMPTS_BEFORE_SWEEP:
            indexer.sweep()  # so much has changed that each new answer would only find more
        elif attempt > _ATTEMPTS_BEFORE_SWEEP and all(map(view.tables.file, sources)):
            return answer  # of notes that never stop changing, and are still public


def _handle(view: IndexView, request: IndexRequest[Answer]) -> Answer:
    view.begin_answer(for_user=request.for_user)
    with view.tables.transaction("DEFERRED"):
        answer: Answer = HANDLERS[type(request)](view, request)
    return answer
