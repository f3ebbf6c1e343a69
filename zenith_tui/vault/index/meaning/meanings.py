"""Search by meaning as a whole, in the index worker: what it still needs, or why it cannot work."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from zenith_tui.config.settings import DEFAULT_MODEL
from zenith_tui.errors import ZenithError
from zenith_tui.vault.index.meaning import model_files
from zenith_tui.vault.index.meaning.english import is_english, is_english_vault
from zenith_tui.vault.index.meaning.model_process import Download, Encode, ModelProcess, Vectors
from zenith_tui.vault.index.meaning.vector_store import VectorStore
from zenith_tui.vault.index.meaning_status import MeaningStatus
from zenith_tui.vault.index.messages import MeaningSetup
from zenith_tui.vault.index.storage.tables import IndexTables

if TYPE_CHECKING:
    from zenith_tui.vault.index.meaning.embedder import Embedder
    from zenith_tui.vault.index.meaning.similarity import Similarity

IDLE_SECONDS = 300.0
"""After this long with no query, the model and the vectors leave memory."""
IDLE_SECONDS_AFTER_NOTES = 30.0
"""Someone who types soon saves again."""
RETRY_SECONDS = 300.0
LOOK_SECONDS = 2.0
"""How often to look whether another process has downloaded the model."""
POLL_SECONDS = 0.25
QUERY_PATIENCE = 20.0
_UNRELATED = [
    "how to bake sourdough bread",
    "quarterly tax deadline",
    "the moons of Jupiter",
    "fixing a memory leak",
    "my grandmother's funeral",
    "offside rule in football",
    "medieval trade routes",
    "chords for a folk song",
]


class QueryVector(NamedTuple):
    vector: bytes
    is_gibberish: bool
    baseline: float
    """The cosine of texts that have nothing in common, which is about 0 in some models and 0.7 in others."""
    similarity: "Similarity"

    def scaled(self, cosine: float) -> float:
        """From 0 for another subject to 1, in any model."""
        return (cosine - self.baseline) / (1 - self.baseline)


class Meanings:
    def __init__(self, tables: IndexTables, setup: MeaningSetup, wake: Callable[[], None]) -> None:
        self._tables, self._setup, self._wake = tables, setup, wake
        self._status = MeaningStatus("off")
        self._look_at = 0.0
        self._language: tuple[int, bool] | None = None
        """The vault's order of size, and whether the model could read it then."""
        self._folder = Path()
        self._store: VectorStore | None = None
        self._counted: tuple[int, int] | None = None
        self._embedder: Embedder | None = None
        self._process: ModelProcess | None = None
        self._download: Future[Vectors] | None = None
        self._unrelated: Future[Vectors] | None = None
        self._baseline: float | None = None
        self._similarity: Similarity | None = None
        self._loaded_until = 0.0

    @property
    def patience(self) -> float | None:
        """How long the worker may sleep before it calls `advance` again."""
        if self._setup.embeds and self._status.is_busy:
            return POLL_SECONDS
        return LOOK_SECONDS if self._process or self._similarity else None

    def advance(self) -> MeaningStatus:
        """Does what can be done without waiting. Call it only once the words are indexed."""
        if self._status.is_busy:
            self._tables.catch_up()  # another process may be doing the work
        self._look()
        if self._download:
            self._follow_download(self._download)
        if self._store and self._setup.embeds:
            self._embed(self._store)
        if not self._download and time.monotonic() > self._loaded_until:
            self._unload()
        return self._status

    def encode(self, query: str) -> Callable[[], QueryVector | None] | None:
        """Starts on a query's vector, and gives a function that waits for it. None if it goes by words."""
        if not query or not (store := self._usable_store()):
            return None
        if self._setup.model == DEFAULT_MODEL and not is_english(query):
            return None
        self._load_for_queries()
        return partial(self._await_vector, store, self._encode_queries([query]))

    def load(self) -> None:
        """For a query that is on its way. Returns at once."""
        if self._usable_store():
            self._load_for_queries()

    def vector_of(self, note: int) -> QueryVector | None:
        """To find the notes like this one."""
        store = self._usable_store()
        vector = store and self._similarity_in(store).vector_of(note)
        if not store or not vector:
            return None
        known = Future[Vectors]()
        known.set_result(Vectors([vector]))
        return self._await_vector(store, known)

    def close(self) -> None:
        self._unload()
        if self._embedder:
            self._embedder.close()
        self._store = self._embedder = self._download = self._counted = self._baseline = None

    def _usable_store(self) -> VectorStore | None:
        if self._store or self._language is None:
            self._look()
        if not self._store or not self._status.is_usable:
            return None
        self._loaded_until = time.monotonic() + IDLE_SECONDS
        return self._store

    def _model(self) -> ModelProcess:
        """One that was killed while idle, as for its memory, has failed at nothing and is replaced."""
        if not self._process or self._process.has_ended:
            self._process = ModelProcess()
        return self._process

    def _load_for_queries(self) -> Future[Vectors]:
        self._unrelated = self._unrelated or self._encode_queries(_UNRELATED)
        return self._unrelated

    def _encode_queries(self, texts: list[str]) -> Future[Vectors]:
        return self._model().submit(Encode(str(self._folder), texts, are_queries=True))

    def _encode_passages(self, texts: list[str]) -> Future[Vectors]:
        encoded = self._model().submit(Encode(str(self._folder), texts, are_queries=False))
        encoded.add_done_callback(lambda _: self._wake())
        return encoded

    def _similarity_in(self, store: VectorStore) -> "Similarity":
        if not self._similarity:
            from zenith_tui.vault.index.meaning.similarity import Similarity

            self._similarity = Similarity(store)
        return self._similarity

    def _await_vector(self, store: VectorStore, encoded: Future[Vectors]) -> QueryVector | None:
        if store is not self._store:  # the model has failed on another wording
            return None
        similarity = self._similarity_in(store)
        try:
            if self._baseline is None:
                from zenith_tui.vault.index.meaning.vectors import mean_cosine

                self._baseline = min(
                    0.99, mean_cosine(self._load_for_queries().result(QUERY_PATIENCE).vectors)
                )
            answer = encoded.result(QUERY_PATIENCE)
            return QueryVector(answer.vectors[0], answer.is_gibberish, self._baseline, similarity)
        except (ZenithError, TimeoutError) as error:
            self._fail(f"the model {self._setup.model} cannot be run: {str(error) or 'it is too slow'}.")
            return None

    def _look(self) -> None:
        """Brings the status up to date. It is quick if nothing has changed."""
        if self._setup.is_wanted is False:
            return
        is_changed = self._store and self._counted != self._store.version
        if self._store and is_changed and not (self._store.is_ours() and self._suits_vault()):
            self.close()
            self._look_at = 0.0
        if not self._store and not self._download and time.monotonic() >= self._look_at:
            self._look_at = time.monotonic() + LOOK_SECONDS
            self._status = self._open()
        if self._store and self._counted != self._store.version:
            self._counted, (done, waiting) = self._store.version, self._store.counts()
            if not waiting:
                self._status = MeaningStatus("ready", done, done)
            else:
                self._status = self._earlier_failure() or MeaningStatus("embedding", done, done + waiting)

    def _open(self) -> MeaningStatus:
        model = self._setup.model
        if not self._suits_vault():
            return MeaningStatus("foreign")
        if missing := model_files.missing_libraries():
            return MeaningStatus("unsupported", reason=", ".join(missing))
        if folder := model_files.find_model(model):
            if (store := VectorStore(self._tables, model_files.identity(folder))).claim():
                self._folder, self._store = folder, store
            else:
                self._look_at = 0.0
            return MeaningStatus("embedding")
        if model_files.is_folder(model):
            return MeaningStatus("failed", reason=f"{model} does not hold model.onnx and tokenizer.json.")
        if model.startswith("."):
            return MeaningStatus("failed", reason=f"the folder {model} must be given by its absolute path.")
        if not self._setup.is_wanted:
            return MeaningStatus("unasked", total=self._last_file())
        if not self._setup.embeds:
            return self._earlier_failure() or MeaningStatus("downloading")
        self._download = self._model().submit(Download(model))
        return MeaningStatus("downloading")

    def _last_file(self) -> int:
        """About how many there are, and much quicker than counting them."""
        return self._tables.value("SELECT max(id) FROM files") or 0

    def _suits_vault(self) -> bool:
        """Decided again each time the vault has doubled."""
        size = self._last_file().bit_length()
        if not self._language or self._language[0] != size:
            self._language = size, self._setup.model != DEFAULT_MODEL or is_english_vault(self._tables)
        return self._language[1]

    def _follow_download(self, download: Future[Vectors]) -> None:
        if not download.done():
            self._status = MeaningStatus("downloading", *self._model().downloaded)
        elif error := download.exception():
            self._fail(f"the model {self._setup.model} could not be downloaded: {error}.")
        else:
            self.close()
            self._look_at = 0.0
            self._look()

    def _embed(self, store: VectorStore) -> None:
        notes_wait = self._status.state == "embedding"
        if notes_wait and not self._embedder:
            from zenith_tui.vault.index.meaning.embedder import Embedder  # its lock is slow to import

            self._tables.set_meta("model failure", None)
            only_english = self._setup.model == DEFAULT_MODEL
            self._embedder = Embedder(self._tables, store, self._encode_passages, only_english)
        try:
            if self._embedder and self._embedder.advance(notes_wait):
                self._loaded_until = max(self._loaded_until, time.monotonic() + IDLE_SECONDS_AFTER_NOTES)
        except ZenithError as error:
            self._fail(f"the model {self._setup.model} cannot be run: {error}.")
        self._look()

    def _fail(self, reason: str) -> None:
        self.close()
        self._status, self._look_at = MeaningStatus("failed", reason=reason), time.monotonic() + RETRY_SECONDS
        if self._setup.embeds and not self._tables.db.in_transaction:
            self._tables.set_meta("model failure", reason)

    def _earlier_failure(self) -> MeaningStatus | None:
        """For a process that only looks, such as `doctor`: what stopped the last one that tried."""
        reason = None if self._setup.embeds else self._tables.meta("model failure")
        return MeaningStatus("failed", reason=reason) if reason and self._setup.model in reason else None

    def _unload(self) -> None:
        if self._process:
            self._process.close()
        self._process = self._unrelated = self._similarity = None
