"""Gives each request to its handler, and is the one place that checks an answer against the disk."""

import functools
import itertools
import operator

import msgspec

from zenith_tui.vault.index.index_requests import HANDLERS, Answer, IndexRequest, TracedRequest
from zenith_tui.vault.index.worker import base_runs, connections, filters, handlers, listings  # noqa: F401 - fill HANDLERS
from zenith_tui.vault.index.worker.index_view import IndexView

decode_request = msgspec.msgpack.Decoder(functools.reduce(operator.or_, HANDLERS)).decode

_ATTEMPTS_BEFORE_SWEEP = 3


def dispatch(view: IndexView, request: IndexRequest[Answer]) -> Answer:
    indexer, attempts = view.indexer, itertools.count(1)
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
