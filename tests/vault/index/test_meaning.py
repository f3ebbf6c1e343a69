import itertools
import os
import shutil
import subprocess
import sys
import threading
import time
from functools import partial

import msgspec
import psutil
import pytest

from tests.support.agent import put
from tests.support.pdfs import pdf
from tests.support.sentence_model import NOTES, cached_model
from zenith_tui import paths
from zenith_tui.config import Config
from zenith_tui.config.settings import DEFAULT_MODEL
from zenith_tui.storage import write_atomically
from zenith_tui.vault.index import messages
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.index_requests import ListRelated, SearchNotes
from zenith_tui.vault.index.meaning import meanings, model_files
from zenith_tui.vault.index.meaning.english import is_english
from zenith_tui.vault.index.meaning.meanings import Meanings
from zenith_tui.vault.index.meaning.model_process import Encode, ModelProcess, Vectors
from zenith_tui.vault.index.meaning_status import MeaningStatus
from zenith_tui.vault.index.messages import MeaningSetup
from zenith_tui.vault.index.worker.dispatcher import dispatch
from zenith_tui.vault.index.worker.index_view import IndexView

REWORDED = "exhaustion from overwork"
GERMAN = "Der Hund ist mit dem Ball in den Garten gelaufen, und das war nicht das erste Mal."


class Worker:
    """The worker's part in search by meaning, driven by hand."""

    def __init__(self, indexer, is_wanted=None, model=DEFAULT_MODEL, embeds=True):
        self._woken = threading.Event()
        self.meanings = Meanings(indexer.tables, MeaningSetup(is_wanted, model, embeds), self._woken.set)
        self.ask = partial(dispatch, IndexView(indexer, self.meanings))

    def finish(self):
        while (status := self.meanings.advance()).is_busy:
            self._woken.wait(self.meanings.patience)
            self._woken.clear()
        return status

    def paths(self, query, **options):
        return [hit.path for hit in self.ask(SearchNotes(query, **options)).hits]


@pytest.fixture
def start(indexer):
    started = []

    def start(**options):
        started.append(Worker(indexer, **options))
        return started[-1]

    yield start
    for worker in started:
        worker.meanings.close()


@pytest.fixture
def model(request, monkeypatch):
    folder = cached_model(request, monkeypatch)
    write_atomically(model_files.download_record(DEFAULT_MODEL), os.fsencode(folder))
    return folder


@pytest.fixture
def embedded_texts(monkeypatch):
    texts, submit = [], ModelProcess.submit

    def recording(process, request):
        texts.extend([] if request.are_queries else request.texts)
        return submit(process, request)

    monkeypatch.setattr(ModelProcess, "submit", recording)
    return texts


def model_processes():
    children = psutil.Process().children()
    return [each for each in children if each.status() != "zombie" and "meaning" in " ".join(each.cmdline())]


def test_a_vaults_life_with_the_model(root, indexer, indexed, start, model, embedded_texts, monkeypatch):
    put(root, NOTES | {"Hund.md": GERMAN, "Secret.md": "#HIDE I am worn out by zebrafinch overtime."})
    os.utime(root / "Raft.md", (2e9, 2e9))
    by_words = indexed({})
    worker = start()
    assert worker.paths(REWORDED) == []  # nothing is embedded yet
    assert worker.finish() == MeaningStatus("ready", 5, 5)
    assert embedded_texts[0] == "Raft"
    assert not [text for text in embedded_texts if "zebrafinch" in text or "Hund" in text]

    assert by_words(SearchNotes(REWORDED)).hits == []
    assert (
        worker.paths(REWORDED)
        == worker.paths("exhaustion from overw", as_you_type=True)
        == ["Burnout.md", "Rest.md"]
    )
    assert worker.paths(f"{REWORDED} -tag:health") == ["Rest.md"]
    assert worker.ask(SearchNotes("cooking temperature for dough")).hits[0].heading == "Oven"
    assert worker.paths("the moons of Jupiter") == worker.paths("E1103") == worker.paths("exhaust*") == []
    assert worker.paths("Ball Garten")[0] == "Hund.md"
    related = worker.ask(ListRelated("Burnout.md", 5))
    assert ([note.path for note in related.notes], related.by_meaning) == (["Rest.md"], True)

    embedded_texts.clear()
    indexed({"Bread.md": NOTES["Bread.md"].replace("iron", "clay"), "New.md": "Overwork and exhaustion."})
    assert worker.paths(REWORDED)[:2] == ["New.md", "Burnout.md"]  # found before it has a vector
    assert worker.finish() == MeaningStatus("ready", 6, 6)
    assert sorted(embedded_texts) == [
        "New",
        "Oven Bake the loaf in a hot clay pot.",
        "Overwork and exhaustion.",
    ]

    def stored():
        return b"".join(file.read_bytes() for file in paths.cache_dir(root).iterdir())

    sql = "SELECT vectors, signs FROM vectors JOIN signs USING (note) WHERE note = ?"
    traces = indexer.tables.db.execute(sql, (indexer.tables.file("Burnout.md").id,)).fetchone()
    assert all(trace[:32] in stored() for trace in traces)
    put(root, {"Burnout.md": NOTES["Burnout.md"] + " #HIDE"})  # and nobody tells the index
    assert "Burnout.md" not in worker.paths(REWORDED)
    assert "Burnout.md" not in [note.path for note in worker.ask(ListRelated("Rest.md", 5)).notes]
    indexed({})
    assert not any(trace[:32] in stored() for trace in traces)

    indexed({"Late.md": "Tagged while the model reads it."})
    worker.meanings.advance()
    indexed({"Late.md": "#HIDE"})
    indexed({"Other.md": "This one may be given the same id."})
    assert worker.finish() == MeaningStatus("ready", 6, 6)
    assert indexer.tables.value("SELECT count(*) FROM vectors") == 6
    assert "Other.md" not in worker.paths("labelled during machine reading")

    monkeypatch.setattr(meanings, "IDLE_SECONDS", 0)
    monkeypatch.setattr(meanings, "IDLE_SECONDS_AFTER_NOTES", 0)
    running = model_processes()
    worker.paths(REWORDED)
    worker.finish()
    assert (len(running), psutil.wait_procs(running, 30)[1], worker.meanings.patience) == (1, [], None)


def test_gibberish_finds_nothing_by_meaning(indexed, start, model):
    indexed(NOTES | {"Kafka.md": "A log of events.", "FOAF.md": "Friend of a friend, in RDF and XML."})
    worker = start()
    worker.finish()
    assert worker.paths("wdkms agfk") == worker.paths("nfwnaf fqafgf") == []
    assert worker.paths("exhaustion overwork")[0] == "Burnout.md"  # the vault lacks these words too


def test_jargon_that_the_model_spells_out_is_still_found(indexed, start, model):
    notes = {
        "Antidepressants.md": "The doctor raised my sertraline to 100 mg for depression and anxiety.",
        "Japanese food.md": "In Tokyo we ate raw fish on rice and bowls of noodle soup.",
        "Learning Japanese.md": "The writing system has Chinese characters and two syllabaries.",
    }
    indexed(notes)
    worker = start()
    worker.finish()
    queries = "SSRI dosage", "sushi ramen", "kanji hiragana"
    assert [worker.paths(query)[:1] for query in queries] == [[path] for path in notes]


def test_a_script_with_a_token_for_each_letter_is_no_gibberish(model):
    from zenith_tui.vault.index.meaning.sentence_encoder import Encoder  # its libraries may be missing

    encoder = Encoder(model)
    assert [text for text in ("빵 굽기", "сон кот", "wdkms agfk") if encoder.is_gibberish(text)] == [
        "wdkms agfk"
    ]


def test_empty_notes_are_not_related_to_each_other(indexed, start, model):
    stubs = {"Untitled.md": "", "Untitled 1.md": "todo", "Untitled 2.md": "# Untitled 2\n\n- [ ] todo later"}
    by_words = indexed(NOTES | stubs | {"Exhaustion at work.md": ""})
    worker = start()
    worker.finish()
    for ask, path in itertools.product((by_words, worker.ask), stubs):
        assert ask(ListRelated(path, 5)).notes == []
    assert worker.ask(ListRelated("Exhaustion at work.md", 5)).notes[0].path == "Burnout.md"


def test_a_note_that_opens_with_the_subject_beats_one_that_ends_with_it(indexed, start, model):
    subject, others = NOTES["Burnout.md"], [NOTES["Raft.md"], "Bake the loaf in a hot iron pot."]
    # If all passages weighed alike, the shorter note would be the closer.
    orders = {"ends/Notes.md": [*others, subject], "opens/Notes.md": [subject, *others, "Jupiter has moons."]}
    indexed({path: "".join(f"#\n{text}\n\n" for text in texts) for path, texts in orders.items()})
    worker = start()
    worker.finish()
    assert worker.paths(REWORDED) == ["opens/Notes.md", "ends/Notes.md"]


def test_a_query_overtakes_passages_which_alone_have_the_lowest_priority(model):
    process = ModelProcess()
    try:
        process.submit(Encode(str(model), ["first"], are_queries=False)).result(60)
        passages = process.submit(Encode(str(model), [NOTES["Burnout.md"] * 20] * 5000, are_queries=False))
        assert len(process.submit(Encode(str(model), [REWORDED], are_queries=True)).result(60).vectors) == 1
        assert not passages.done()
        if sys.platform == "linux":
            (child,) = model_processes()
            assert child.nice() == os.nice(0)
            assert 19 in [os.getpriority(os.PRIO_PROCESS, thread.id) for thread in child.threads()]
    finally:
        process.close()
    assert "stopped" in str(passages.exception(60))
    assert "stopped" in str(process.submit(Encode(str(model), ["late"], are_queries=True)).exception(60))


@pytest.fixture
def bare_process():
    """The model's, with nothing between the test and its pipes."""
    command, environment = messages.command(meanings.__package__), os.environ | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    ) as process:
        yield process
        process.kill()


def test_a_reply_to_a_query_never_lands_inside_another(model, bare_process):
    source, sink = bare_process.stdout, bare_process.stdin
    messages.send(sink, (0, Encode(str(model), ["a"] * 600, are_queries=False)))  # several pipefuls
    size = int.from_bytes(source.read(messages.LENGTH_BYTES), "big")
    messages.send(sink, (1, Encode(str(model), [REWORDED], are_queries=True)))
    slowly_read = b"".join(source.read(1) for _ in range(size))
    _, passages = msgspec.msgpack.decode(slowly_read, type=tuple[int, Vectors])
    assert passages.vectors == passages.vectors[:1] * 600


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_model_that_hangs_on_a_query_ends_with_its_worker(tmp_path, model, bare_process):
    folder = shutil.copytree(model, tmp_path / "model")
    os.mkfifo(folder / model_files.PROMPTS)  # reading it never ends, as on a share that has gone
    messages.send(bare_process.stdin, (0, Encode(str(folder), [REWORDED], are_queries=True)))
    with open(folder / model_files.PROMPTS, "wb"):  # returns once the model reads it
        bare_process.stdin.close()
        assert bare_process.wait(10) == 0


async def test_a_pdf_is_found_by_meaning_at_its_page_until_it_is_tagged(root, model):
    pages = "Contents", "Bees gather nectar from flowers and make honey."
    put(root, {"hive.pdf": pdf(*pages), "Raft.md": NOTES["Raft.md"]})
    index = Index(Config(root), embeds=True)
    try:
        await index.wait()
        await index.wait_for_pdfs(None)
        assert await index.wait_for_meaning(to_finish=True) == MeaningStatus("ready", 2, 2)
        question = SearchNotes("insects producing a sweet food")
        assert [(hit.path, hit.page) for hit in (await index.ask(question)).hits] == [("hive.pdf", 2)]
        put(root, {"hive.pdf": pdf(*pages, comment="#HIDE")})
        assert (await index.ask(question)).hits == []
    finally:
        await index.close()


def test_embedding_resumes_and_half_a_vault_goes_by_words(root, indexed, start, model, embedded_texts):
    indexed({f"{number}.md": "" for number in range(100)} | NOTES)
    first = start(model=str(model))
    while not (status := first.meanings.advance()).done:
        time.sleep(0.01)
    if status.is_busy:  # both batches may have been done at one look
        assert first.paths(REWORDED) == []
        assert status.explain()[0].startswith("Search goes by words alone: only ")
    second = start(model=str(model))
    sent = len(embedded_texts)
    assert (second.meanings.advance(), len(embedded_texts)) == (status, sent)  # the first has the lock
    first.meanings.close()
    assert second.finish() == MeaningStatus("ready", 104, 104)
    assert embedded_texts.count("Burnout") == 1


def test_a_model_that_fails_leaves_search_by_words(tmp_path, indexed, start, model):
    indexed(NOTES)
    assert "does not hold model.onnx" in start(model=str(tmp_path)).finish().reason
    assert "by its absolute path" in start(model="./model", is_wanted=True).finish().reason
    put(tmp_path, {"model.onnx": "not a network", "tokenizer.json": "{}"})
    worker = start(model=str(tmp_path))
    failed = worker.finish()
    assert (failed.state, worker.paths("election")) == ("failed", ["Raft.md"])
    assert f"{tmp_path} cannot be run" in failed.reason
    assert start(model=str(tmp_path), embeds=False).meanings.advance() == failed  # as `doctor` sees it


def test_a_model_that_was_killed_while_idle_is_started_again(indexed, start, model):
    indexed(NOTES)
    worker = start()
    worker.finish()
    assert worker.paths(REWORDED)[0] == "Burnout.md"
    (child,) = model_processes()
    child.kill()
    child.wait(30)
    assert worker.paths(REWORDED)[:1] == ["Burnout.md"]


def test_nothing_is_downloaded_unasked_or_in_vain(indexed, start, monkeypatch):
    monkeypatch.setattr(ModelProcess, "__init__", None)
    monkeypatch.setattr(model_files, "LIBRARIES", ())
    indexed(NOTES)
    assert (start().finish().state, start(is_wanted=False).finish().state) == ("unasked", "off")
    monkeypatch.setattr(model_files, "LIBRARIES", ("json", "no_such_wheel"))
    assert "lacks no_such_wheel" in start(is_wanted=True).finish().explain()[0]
    indexed({f"笔记{number}.md": "长时间工作让我筋疲力尽。" for number in range(9)})
    assert start(is_wanted=True).finish().state == "foreign"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (REWORDED, True),
        ("Gödel’s theorem — a café talk about the limits of what formal systems can prove", True),
        (GERMAN, False),
        ("усталость от работы", False),
        ("kiệt sức vì làm việc", False),
        ("uchovu kutokana na kazi nyingi " * 30, False),
    ],
)
def test_only_english_is_given_to_the_default_model(text, expected):
    assert is_english(text) is expected
