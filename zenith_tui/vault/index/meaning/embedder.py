"""Gives every note its vectors, in the background. It never waits: the worker calls `advance` when idle.

Of the workers that share an index, the one that holds a lock does this.
"""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from zenith_tui.vault.index.meaning.english import is_english
from zenith_tui.vault.index.meaning.model_process import Encode, ModelProcess
from zenith_tui.vault.index.meaning.passages import MOST_PASSAGES, passages_of
from zenith_tui.vault.index.meaning.vector_store import NoteVersion, PassagePlace, VectorStore
from zenith_tui.vault.index.storage.tables import IndexTables

IDLE_SECONDS = 30.0
"""The model stays this long after the last note, since someone who types soon saves again."""

_PASSAGES_IN_BATCH = 64
_BATCHES_AHEAD = 2
"""With one more in hand, the model need not wait while the worker answers."""


@dataclass
class _Batch:
    notes: dict[NoteVersion, list[PassagePlace]] = field(default_factory=dict)
    vectors: dict[bytes, bytes] = field(default_factory=dict)
    """Those known already, by the digest of their passages."""
    texts: dict[bytes, str] = field(default_factory=dict)
    """The other passages."""


class Embedder:
    def __init__(
        self,
        tables: IndexTables,
        store: VectorStore,
        folder: Path,
        only_english: bool,
        wake: Callable[[], None],
    ) -> None:
        """`wake` is called from another thread when `advance` has something to do."""
        self._tables, self._store, self._folder = tables, store, folder
        self._only_english, self._wake = only_english, wake
        self._lock = FileLock(tables.path.with_name(f"embedding-{tables.path.stem}.lock"), timeout=0)
        self._process: ModelProcess | None = None
        self._batches: deque[tuple[_Batch, Future[list[bytes]]]] = deque()
        self._busy_at = 0.0

    @property
    def is_loaded(self) -> bool:
        return self._process is not None

    def advance(self, notes_wait: bool) -> None:
        """Raises `ZenithError` if the model fails."""
        while self._batches and self._batches[0][1].done():
            batch, encoded = self._batches.popleft()
            self._save(batch, encoded.result())
        if notes_wait and len(self._batches) < _BATCHES_AHEAD and self._take_lock():
            while len(self._batches) < _BATCHES_AHEAD and (batch := self._next_batch()).notes:
                self._batches.append((batch, self._encode(batch)))
        if self._batches:
            self._busy_at = time.monotonic()
            return
        self._lock.release()
        if time.monotonic() - self._busy_at > IDLE_SECONDS:
            self.close()

    def close(self) -> None:
        self._batches.clear()
        self._lock.release()
        if self._process:
            self._process.close()
            self._process = None

    def _take_lock(self) -> bool:
        try:
            return self._lock.is_locked or bool(self._lock.acquire())
        except Timeout:
            return False

    def _next_batch(self) -> _Batch:
        batch, store = _Batch(), self._store
        taken = {version for earlier, _ in self._batches for version in earlier.notes}
        with self._tables.transaction("DEFERRED"):
            for version in store.waiting(len(taken) + _PASSAGES_IN_BATCH):
                if len(batch.texts) >= _PASSAGES_IN_BATCH:
                    break
                if version not in taken:
                    self._add(batch, version)
        return batch

    def _add(self, batch: _Batch, version: NoteVersion) -> None:
        names, sections = self._tables.names(version.note), self._tables.sections(version.note)
        passages = list(islice(passages_of(names, sections), MOST_PASSAGES))
        if self._only_english and not is_english(" ".join(passage.text for passage in passages[:5])):
            passages = []
        batch.vectors |= self._store.vectors_by_digest(version.note)
        batch.notes[version] = places = [
            PassagePlace(each.section, each.start, each.digest) for each in passages
        ]
        for place, passage in zip(places, passages, strict=True):
            if place.digest not in batch.vectors:
                batch.texts[place.digest] = passage.text

    def _encode(self, batch: _Batch) -> Future[list[bytes]]:
        self._process = self._process or ModelProcess(in_background=True)
        encoded = self._process.submit(Encode(str(self._folder), [*batch.texts.values()], are_queries=False))
        encoded.add_done_callback(lambda _: self._wake())
        return encoded

    def _save(self, batch: _Batch, encoded: list[bytes]) -> None:
        from zenith_tui.vault.index.meaning.similarity import signs_of

        known = batch.vectors | dict(zip(batch.texts, encoded, strict=True))
        with self._tables.transaction():
            for version, places in batch.notes.items() if self._store.is_ours() else ():
                vectors = [known[place.digest] for place in places]
                self._store.put(version, places, b"".join(vectors), signs_of(vectors))
