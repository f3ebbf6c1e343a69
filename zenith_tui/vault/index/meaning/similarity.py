"""Which notes are near a vector.

Only the sign of each dimension is kept in memory, 48 bytes a passage for the default model. The signs pick
a shortlist, whose whole vectors are then read from the index file.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zenith_tui.vault.index.meaning.passages import MOST_PASSAGES
from zenith_tui.vault.index.meaning.vector_store import VectorStore
from zenith_tui.vault.index.meaning.vectors import Vector, as_bytes, unit

SHORTLIST = 50
"""Notes beyond those asked for."""

_BEST_SHARE = 0.35
_GIST_WEIGHTS = np.array([0.3, *1 / np.arange(1, MOST_PASSAGES)], np.float32)
"""Of its names, and then of its passages in order: a note mostly opens with what it is about."""
_WORD_BITS = 64
_PASSAGES_AT_ONCE = 12_000
"""So that what numpy makes on the way stays in the processor's cache."""


class Nearness(NamedTuple):
    best: float
    """The cosine of the note's nearest passage."""
    whole: float
    """The cosine of its `gist`."""
    passage: int

    @property
    def overall(self) -> float:
        return _BEST_SHARE * self.best + (1 - _BEST_SHARE) * self.whole


def gist(passages: Vector) -> Vector:
    """One vector for a whole note, of any length."""
    return _GIST_WEIGHTS[: len(passages)] @ passages


def signs_of(vectors: list[bytes]) -> bytes:
    return _signs(unit(b"".join(vectors), len(vectors[0]))).tobytes() if vectors else b""


class Similarity:
    def __init__(self, store: VectorStore) -> None:
        self._store = store
        self.place_of = store.place_of
        self._version: tuple[int, int] | None = None
        self._serial = 0
        self._signs: dict[int, bytes] = {}
        self._notes = self._starts = np.empty(0, np.int64)
        self._columns = np.empty((0, 0), np.uint64)
        """Every passage's signs, a row for each 64 dimensions."""

    def vector_of(self, note: int) -> bytes | None:
        """Its `gist`."""
        if not (vectors := list(self._store.vectors_by_digest(note, only_current=True).values())):
            return None
        return as_bytes(gist(unit(b"".join(vectors), len(vectors[0]))))

    def near(
        self, vector: bytes, count: int, accepts: Callable[[int], bool], others: list[int]
    ) -> dict[int, Nearness]:
        """Of some more than the nearest `count` notes that are accepted, and of the `others`."""
        query = unit(vector, len(vector))
        shortlist = islice(filter(accepts, self._by_signs(query, count + SHORTLIST)), count + SHORTLIST)
        if not (rows := self._store.vectors_of([*{*shortlist, *others}])):
            return {}
        passages = unit(b"".join(vectors for _, vectors in rows), len(vector))
        cosines, found, end = passages @ query[0], {}, 0
        for note, vectors in rows:
            start, end = end, end + len(vectors) // len(vector)
            best, total = int(cosines[start:end].argmax()), gist(passages[start:end])
            whole = float(total.dot(query[0])) / (float(total.dot(total)) ** 0.5 or 1)
            found[note] = Nearness(float(cosines[start + best]), whole, best)
        return found

    def _by_signs(self, query: Vector, first: int) -> Iterator[int]:
        """Every note, the nearest first. Mostly only the `first` are taken, so the rest are sorted later."""
        signs = _signs(query)[0]
        self._catch_up(len(signs))
        if not len(self._notes):
            return
        differing = np.zeros(self._columns.shape[1], np.uint16)
        for start in range(0, len(differing), _PASSAGES_AT_ONCE):
            part = slice(start, start + _PASSAGES_AT_ONCE)
            for column, word in zip(self._columns, signs, strict=True):
                differing[part] += np.bitwise_count(column[part] ^ word)
        nearest = np.minimum.reduceat(differing, self._starts)
        place = min(first, len(nearest) - 1)
        bound = np.partition(nearest, place)[place]
        for is_chosen in (nearest <= bound, nearest > bound):
            chosen = np.flatnonzero(is_chosen)
            yield from self._notes[chosen[nearest[chosen].argsort(kind="stable")]].tolist()

    def _catch_up(self, words: int) -> None:
        store = self._store
        if self._version == store.version:
            return
        self._version = store.version
        for serial, note, signs in store.signs_after(self._serial):
            self._serial, self._signs[note] = serial, signs
        if len(self._signs) != store.counts()[0]:
            self._signs = {note: self._signs[note] for note in store.embedded_notes()}
        sizes = np.fromiter(map(len, self._signs.values()), np.int64) // (words * _WORD_BITS // 8)
        self._notes = np.fromiter(self._signs, np.int64)[sizes > 0]
        self._starts = (sizes.cumsum() - sizes)[sizes > 0]
        self._columns = np.frombuffer(b"".join(self._signs.values()), np.uint64).reshape(-1, words).T.copy()


def _signs(rows: Vector) -> NDArray[np.uint64]:
    bits = np.zeros((len(rows), rows.shape[1] + -rows.shape[1] % _WORD_BITS), np.bool_)
    bits[:, : rows.shape[1]] = rows > 0
    return np.packbits(bits, axis=1).view(np.uint64)
