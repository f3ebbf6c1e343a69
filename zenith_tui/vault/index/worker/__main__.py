"""The worker process. It answers in order, indexes between answers, and ends when its input does.

One thread does all the work; another only queues messages for it.
"""

import gc
import logging
import os
import signal
import sqlite3
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from operator import or_
from queue import Empty, SimpleQueue
from typing import BinaryIO

import msgspec

from zenith_tui import paths
from zenith_tui.errors import ZenithError
from zenith_tui.vault.index import messages
from zenith_tui.vault.index.index_requests import (
    FindNames,
    IndexRequest,
    PagedRequest,
    QueryRefused,
    TracedRequest,
)
from zenith_tui.vault.index.meaning.meanings import Meanings
from zenith_tui.vault.index.meaning_status import MeaningStatus
from zenith_tui.vault.index.storage.index_file import is_damage, open_tables
from zenith_tui.vault.index.storage.tables import IndexTables
from zenith_tui.vault.index.worker.dispatcher import dispatch, load_handlers
from zenith_tui.vault.index.worker.index_view import IndexView
from zenith_tui.vault.index.worker.indexer import Indexer

log = logging.getLogger(__name__)

INDEXED_AT_ONCE = 50
"""More changed files than this are indexed in the background, with progress shown."""

_FAULTS = (sqlite3.Error, OSError, ZenithError)
_IDLE_SECONDS = 0.1
"""With nothing asked for so long, it loads what later requests would wait for."""
_REQUESTS = [each for kind in (IndexRequest, TracedRequest, PagedRequest) for each in kind.__subclasses__()]
_decode_request = msgspec.msgpack.Decoder(reduce(or_, _REQUESTS)).decode


class Worker:
    def __init__(self, setup: messages.WorkerSetup, output: BinaryIO) -> None:
        self._root, self._settings = setup.vault, setup.settings
        self._meaning_setup = setup.meaning
        self._send = partial(messages.send, output)
        self._inbox: SimpleQueue[messages.ToWorker | None] = SimpleQueue()
        self._withdrawn: set[int] = set()
        self._hints: set[str] = set()
        self._has_been_idle = False
        self._open()

    def _open(self, damaged: IndexTables | None = None) -> None:
        self._indexer = Indexer(self._root, open_tables(self._root, self._settings, damaged), self._settings)
        self._meanings = Meanings(self._indexer.tables, self._meaning_setup, self._wake)
        self._view = IndexView(self._indexer, self._meanings)
        self._reported_meaning: MeaningStatus | None = None
        self._reported: messages.IndexProgress | None = None
        self._reported_pdfs: int | None = None
        self._must_scan = True

    def _wake(self) -> None:
        self._inbox.put(messages.Wake())

    def receive(self, source: BinaryIO) -> None:
        decode = msgspec.msgpack.Decoder(messages.ToWorker).decode
        while data := messages.receive(source):
            if isinstance(message := decode(data), messages.Withdraw):
                self._withdrawn.add(message.number)
            else:
                self._inbox.put(message)
        self._inbox.put(None)

    def run(self) -> None:
        while True:
            if self._inbox.empty():
                self._attempt(self._work_until_asked)
            match self._next_message():
                case messages.Ask(number, request):
                    self._attempt(self._take_in_changes)
                    self._answer(number, request)
                case messages.Refresh(paths):
                    self._attempt(partial(self._indexer.update, paths))
                case messages.ChangeHints(paths):
                    self._hints.update(paths)
                case messages.Rescan(report):
                    self._must_scan, self._reported = True, None if report else self._reported
                case None:
                    break
        self._indexer.stop_reading()
        self._meanings.close()
        self._indexer.tables.db.close()

    def _next_message(self) -> messages.ToWorker | None:
        if not self._has_been_idle and not self._must_scan:
            with suppress(Empty):
                return self._inbox.get(timeout=_IDLE_SECONDS)
            self._has_been_idle = True
            self._attempt(self._load_ahead)
        try:
            return self._inbox.get(timeout=None if self._must_scan else self._meanings.patience)
        except Empty:
            return messages.Wake()

    def _load_ahead(self) -> None:
        load_handlers()
        if self._indexer.tables.value("SELECT 1 FROM files WHERE path LIKE '%.base' LIMIT 1"):
            from zenith_tui.vault.bases import syntax, views  # noqa: F401

            syntax.parse_formula("true")  # which would slow the first run by half

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            work()
        except _FAULTS as error:
            self._recover(error)

    def _take_in_changes(self) -> None:
        hints, self._hints = self._hints, set()
        if self._must_scan or len(hints) > INDEXED_AT_ONCE:
            self._indexer.catch_up()
            self._must_scan = False
        if 0 < len(hints) <= INDEXED_AT_ONCE:
            self._indexer.update(sorted(hints))
        self._report_progress()

    def _work_until_asked(self) -> None:
        self._take_in_changes()
        indexer = self._indexer
        while self._inbox.empty() and (indexer.pending or indexer.needs_merge()):
            if indexer.pending:
                indexer.index_some(lambda: not self._inbox.empty())
                self._report_progress()
            else:
                indexer.merge_some()
        if not indexer.pending:
            indexer.index_pdfs(lambda: not self._inbox.empty())
            indexer.pdfs.start(indexer.tables.analyzer, self._wake)
            self._report_pdfs()
            if indexer.needs_merge():
                self._wake()
        if not indexer.pending and (status := self._meanings.advance()) != self._reported_meaning:
            self._reported_meaning = status
            self._send(status)

    def _answer(self, number: int, encoded: msgspec.Raw) -> None:
        if self._withdrawn:
            self._withdrawn -= {each for each in self._withdrawn.copy() if each < number}
            if number in self._withdrawn:
                return
        request = _decode_request(encoded)
        try:
            answer = dispatch(self._view, request)
            self._report_pdfs()
            self._send(messages.Answered(number, msgspec.Raw(msgspec.msgpack.encode(answer))))
            if isinstance(request, FindNames):  # the switcher has opened, and the first letter is on its way
                self._view.name_list()
        except QueryRefused as error:
            self._send(messages.NotAnswered(number, str(error)))
        except _FAULTS as error:
            self._recover(error)
            self._send(messages.NotAnswered(number, _explain(error), retry=is_damage(error)))
        except Exception as error:
            log.exception("The index failed to answer %s", type(request).__name__)
            reason = f"The index failed ({error!r}). Please report this as a bug."
            self._send(messages.NotAnswered(number, reason))

    def _recover(self, error: Exception) -> None:
        """Damage has the index rebuilt. After a full disk, the next message finds what was missed."""
        log.warning("The index failed: %s", error)
        self._must_scan, self._reported = True, None
        self._indexer.stop_reading()
        if is_damage(error):
            self._meanings.close()
            self._indexer.tables.db.close()
            self._open(damaged=self._indexer.tables)
            self._send(messages.IndexProgress(0, 1, is_restart=True))
            self._inbox.put(messages.Rescan())
        else:
            self._send(messages.Stalled(_explain(error)))

    def _report_pdfs(self) -> None:
        if (waiting := len(self._indexer.pdfs.waiting)) != self._reported_pdfs:
            self._reported_pdfs, self._reported_meaning = waiting, None
            self._send(messages.PdfProgress(waiting))

    def _report_progress(self) -> None:
        self._report_pdfs()
        waiting, total = len(self._indexer.pending), self._indexer.total
        progress = messages.IndexProgress(total - waiting, total) if waiting else messages.IndexProgress(0, 0)
        if progress != self._reported:
            self._reported, self._reported_meaning = progress, None
            self._send(progress)


def _explain(error: Exception) -> str:
    if isinstance(error, ZenithError):
        return str(error)
    return f"The search index cannot be used ({error}). Check that {paths.cache_root()} can be written to."


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy's threads would spin after each small product
    gc.freeze()
    gc.set_threshold(20_000)  # indexing makes millions of short-lived objects, and next to no cycles
    source, output = sys.stdin.buffer, sys.stdout.buffer
    setup = msgspec.msgpack.decode(messages.receive(source), type=messages.WorkerSetup)
    try:
        worker = Worker(setup, output)
    except _FAULTS as error:
        messages.send(output, messages.Stalled(_explain(error)))
        return
    threading.Thread(target=worker.receive, args=(source,), daemon=True).start()
    try:
        worker.run()
    except BrokenPipeError:
        pass
    except Exception:
        log.exception("The index worker failed")
    os._exit(0)  # the other thread is blocked in a native call, and would upset an orderly exit


if __name__ == "__main__":
    main()
