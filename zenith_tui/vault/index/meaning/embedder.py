"""Gives every note its vectors, in the background. It never waits: the worker calls `advance` when idle.

Of the workers that share an index, the one that holds a lock does this.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import islice

from filelock import FileLock, Timeout

from zenith_tui.vault.index.meaning.english import is_english
from zenith_tui.vault.index.meaning.model_process import Vectors
from zenith_tui.vault.index.meaning.passages import MOST_PASSAGES, passages_of
from zenith_tui.vault.index.meaning.vector_store import NoteVersion, PassagePlace, VectorStore
from zenith_tui.vault.index.storage.tables import IndexTables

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
        encode: Callable[[list[str]], Future[Vectors]],
        only_english: bool,
    ) -> None:
        self._tables, self._store, self._encode, self._only_english = tables, store, encode, only_english
        self._lock = FileLock(tables.path.with_name(f"embedding-{tables.path.stem}.lock"), timeout=0)
        self._batches: deque[tuple[_Batch, Future[Vectors]]] = deque()

    def advance(self, notes_wait: bool) -> bool:
        """Whether the model is at work. Raises `ZenithError` if it fails."""
        while self._batches and self._batches[0][1].done():
            batch, encoded = self._batches.popleft()
            self._save(batch, encoded.result().vectors)
        if notes_wait and len(self._batches) < _BATCHES_AHEAD and self._take_lock():
            while len(self._batches) < _BATCHES_AHEAD and (batch := self._next_batch()).notes:
                self._batches.append((batch, self._encode([*batch.texts.values()])))
        if not self._batches:
            self.close()
        return bool(self._batches)

    def close(self) -> None:
        self._lock.release()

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

    def _save(self, batch: _Batch, encoded: list[bytes]) -> None:
        from zenith_tui.vault.index.meaning.similarity import signs_of

        known = batch.vectors | dict(zip(batch.texts, encoded, strict=True))
        with self._tables.transaction():
            for version, places in batch.notes.items() if self._store.is_ours() else ():
                vectors = [known[place.digest] for place in places]
                self._store.put(version, places, b"".join(vectors), signs_of(vectors))
