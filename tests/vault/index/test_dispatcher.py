import errno
import os
import pkgutil
import random
import sys
from contextlib import closing

import pytest

from tests.support.agent import put
from zenith_tui import paths
from zenith_tui.config import Settings
from zenith_tui.vault.index import index_requests as requests
from zenith_tui.vault.index.results import ChangedFile
from zenith_tui.vault.index.storage.index_file import open_tables, privacy_key
from zenith_tui.vault.index.worker import read_ahead
from zenith_tui.vault.index.worker.dispatcher import load_handlers

SECRET = (
    "---\ncanarykey: canaryvalue\naliases: [canaryalias]\n---\n"
    "# canaryhead\n#canarytag [[Public]] [[canarylink]]\n- [ ] canarytask in public\n"
)


def index_bytes(root):
    return b"".join(file.read_bytes() for file in paths.cache_dir(root).iterdir())


REQUESTS = [
    requests.SearchNotes("canaryhead canaryname"),
    requests.FindNames("canary", 10),
    requests.FindNames("", 10),
    requests.SuggestPaths("canarynam.md"),
    requests.FindFileIn("d"),
    requests.ResolveLink("canaryname"),
    requests.ListBacklinks("Public.md"),
    requests.ListBacklinks("d/canaryname.md"),
    requests.ListRelated("Public.md", 5),
    requests.ListRelated("d/canaryname.md", 5),
    requests.ListMentions("Public.md"),
    requests.ListLinks("Public.md"),
    requests.ListLinks("d/canaryname.md"),
    requests.DescribeNote("d/canaryname.md"),
    requests.DiagnoseNote("Public.md"),
    requests.FindDamagedLinks([ChangedFile("Public.md", None, "", "")]),
    requests.FindTags("canary", 5),
    requests.RunBase(text="views: [{order: [file.links, file.backlinks, canarykey]}]"),
    requests.DescribeIndex(),
    requests.ListUnresolved(),
    requests.ListOrphans(),
    requests.CountTags(),
    requests.CountProperties(),
    requests.SelectNotes("canaryhead"),
    requests.ListNotes(),
    requests.ListTasks(),
    requests.GrepNotes("canarytask"),
]


def test_every_request_has_a_handler_and_a_canary():
    bases = {requests.IndexRequest, requests.TracedRequest, requests.PagedRequest}
    declared = {kind for base in bases for kind in base.__subclasses__()} - bases
    of_no_note = [requests.ListSymlinks]  # test_damage has one in a private folder
    of_no_note += [requests.SelectPlannedNotes]  # it looks only at the notes that it is given
    load_handlers()
    assert declared == set(requests.HANDLERS) == {*map(type, REQUESTS), *of_no_note}


@pytest.mark.parametrize("asked", REQUESTS, ids=repr)
def test_a_note_tagged_a_moment_ago_is_as_if_deleted(root, indexed, asked):
    ask = indexed({"Public.md": "[[canaryname]]", "d/canaryname.md": SECRET})
    while_public = ask(asked)
    put(root, {"d/canaryname.md": SECRET + "#HIDE"})
    while_private = ask(asked)
    (root / "d/canaryname.md").unlink()
    assert while_private == indexed({})(asked) != while_public


@pytest.mark.parametrize("seed", range(4))  # whether a piece is left behind depends on how the pages split
def test_no_trace_of_a_private_note_stays_in_the_index_file(root, indexed, seed):
    rng = random.Random(seed)

    def note(number):
        words = [f"w{rng.randrange(3000)}" for _ in range(rng.randrange(5, 300))]
        return f"#tagq{number}q [[linkq{number}q]] bodyq{number}q {' '.join(words)}"

    indexed({f"nameq{number}q.md": note(number) for number in range(400)})
    indexed({f"nameq{number}q.md": note(number) for number in rng.sample(range(400), 200)})
    hidden = rng.sample(range(400), 100)
    assert all(f"bodyq{number}q".encode() in index_bytes(root) for number in hidden)
    for number in hidden[:50]:
        (root / f"nameq{number}q.md").unlink()
    indexed({f"renamed {number}.md": "#HIDE" for number in hidden[:50]})
    indexed({f"nameq{number}q.md": "#HIDE" for number in hidden[50:]})
    stored = index_bytes(root)
    assert [number for number in hidden if f"q{number}q".encode() in stored] == []


def test_only_the_user_is_answered_while_it_is_unknown_what_is_private(root, indexed):
    ask = indexed({"a.md": "kiwi"})
    put(paths.state_dir(root), {"privacy.json": "{"})
    for request in (requests.SearchNotes("kiwi"), requests.CountTags()):
        with pytest.raises(requests.QueryRefused, match=r"No note is served.*is damaged"):
            ask(request)
    assert ask(requests.FindNames("a", 1, for_user=True))[0].path == "a.md"


def test_the_user_still_finds_private_notes_by_name(indexed):
    ask = indexed({"Diary.md": "#HIDE", "a.md": "[[Diary]]"})
    assert [name.path for name in ask(requests.FindNames("dia", 5, for_user=True))] == ["Diary.md"]
    assert ask(requests.ResolveLink("diary", "", for_user=True)) == "Diary.md"
    assert [link.source for link in ask(requests.ListBacklinks("Diary.md", for_user=True))] == ["a.md"]
    assert ask(requests.DescribeIndex()).notes == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs symlinks, FIFOs and names that are not UTF-8")
def test_only_the_vaults_own_files_are_indexed(root, indexer, indexed):
    put(root.parent, {"outside/x.md": "kiwi"})
    (root / "folder").symlink_to(root.parent / "outside")
    (root / "link.md").symlink_to(root.parent / "outside/x.md")
    os.mkfifo(root / "pipe.md")
    ask = indexed(
        {".trash/a.md": "kiwi", "d/.git/b.md": "kiwi", os.fsdecode(b"\xff.md"): "kiwi", "ok.md": "kiwi"}
    )
    indexer.update(["folder/x.md", "folder", "link.md", "../outside/x.md", ".trash/a.md", "pipe.md"])
    assert [hit.path for hit in ask(requests.SearchNotes("kiwi")).hits] == ["ok.md"]
    assert ask(requests.FindFileIn("folder")) is None
    assert ask(requests.ListLinks("folder/x.md")) == []


@pytest.mark.parametrize(
    ("call", "name"), [("os.lstat", "a.md"), ("builtins.open", "a.md"), ("os.scandir", "d")]
)
def test_a_passing_read_error_is_not_remembered(root, indexed, monkeypatch, call, name):
    working = pkgutil.resolve_name(call)

    def failing(path, *arguments, **options):
        if os.path.basename(path) == name:
            raise OSError(errno.EIO, "Input/output error")
        return working(path, *arguments, **options)

    put(root, {"d/a.md": "kiwi"})
    with monkeypatch.context() as patch:
        patch.setattr("zenith_tui.vault.index.worker.file_reader._CLOCK_TICK_NS", 0)
        patch.setattr(call, failing)
        ask = indexed({})
        assert ask(requests.SearchNotes("kiwi")).hits == []
    assert [hit.path for hit in ask(requests.SearchNotes("kiwi")).hits] == ["d/a.md"]


@pytest.mark.parametrize("suffix", [None, "", "-wal"])
def test_a_folder_in_the_place_of_a_cache_file_is_removed(root, suffix):
    name = "index.lock" if suffix is None else f"index-{privacy_key(Settings()):08x}.db{suffix}"
    put(paths.cache_dir(root), {f"{name}/stray": ""})
    with closing(open_tables(root, Settings()).db) as db:
        assert db.execute("SELECT count(*) FROM files").fetchone() == (0,)


def test_an_answer_is_whole_after_many_of_its_sources_turn_private(root, indexed):
    ask = indexed({f"n{n}.md": "kiwi kiwi" for n in range(40)} | {"public.md": "kiwi and more words"})
    put(root, {f"n{n}.md": "kiwi #HIDE" for n in range(40)})
    assert [hit.path for hit in ask(requests.SearchNotes("kiwi", 2)).hits] == ["public.md"]


def test_a_total_over_most_of_the_vault_is_checked_against_the_disk(root, indexed, monkeypatch):
    monkeypatch.setattr("zenith_tui.vault.index.worker.indexer.MANY_TO_CONFIRM", 2)
    ask = indexed({f"n{n}.md": "kiwi" for n in range(9)})
    put(root, {"n8.md": "kiwi #HIDE"})
    assert ask(requests.GrepNotes("kiwi")).total == 8


def test_names_rank_whole_then_start_then_word_then_letters(indexed):
    files = [
        "Plan.md",
        "Planet.md",
        "My plan.md",
        "Airplane.md",
        "plan/Other.md",
        "Pull an oar.md",
        "Unrelated.md",
    ]
    ask = indexed(dict.fromkeys(files, "") | {"x/Café.md": "---\naliases: [Bistro]\n---\n", "y/Café.md": ""})
    assert [name.path for name in ask(requests.FindNames("plan", 10))] == files[:-1]
    assert [name.path for name in ask(requests.FindNames("oar pull", 10))] == ["Pull an oar.md"]
    assert [(n.path, n.alias, n.target) for n in ask(requests.FindNames("bstr", 10))] == [
        ("x/Café.md", "Bistro", "x/Café")
    ]
    assert [name.path for name in ask(requests.FindNames("y/cafe", 10))] == ["y/Café.md"]
    assert ask(requests.SuggestPaths("notes/Airplaen.md", 1)) == ["Airplane.md"]
    assert ask(requests.SuggestPaths("zzzz.md", 3)) == []


def test_diagnostics(indexed):
    text = "---\ntags: one\nup: [[B]]\na: [\n---\n"
    text += "[[B#There]] [[B#^id]] [[#Own]] [[{{date}}]]\n# Own\né [[No]] [[B#No]] [[B#^no]]"
    ask = indexed({"A.md": text, "B.md": "# There\nx ^id"})
    found = ask(requests.DiagnoseNote("A.md"))
    assert [each.code for each in found[:3]] == ["invalid-properties"] * 3
    assert [(each.code, each.line, each.column, each.end_column) for each in found[3:]] == [
        ("broken-link", 8, 2, 8),
        ("missing-heading", 8, 9, 17),
        ("missing-block", 8, 18, 27),
    ]
    assert ask(requests.DiagnoseNote("A.md", "[[B]]")) == []


@pytest.mark.parametrize("readers_work", [True, False])
def test_many_files_are_read_by_other_processes_or_failing_that_here(indexed, monkeypatch, readers_work):
    monkeypatch.setattr("zenith_tui.vault.index.worker.indexer.WORTH_PROCESSES", 5)
    monkeypatch.setattr("zenith_tui.vault.index.worker.file_reader._CLOCK_TICK_NS", 0)
    if readers_work:
        monkeypatch.setattr("zenith_tui.vault.index.worker.file_reader.make_rows", None)
    else:
        monkeypatch.setattr(read_ahead.messages, "command", lambda _: [sys.executable, "-c", ""])
    ask = indexed(
        {f"n{n}.md": f"organization w{n}" for n in range(9)} | {"p.md": "organization #HIDE", "i.png": ""}
    )
    assert len(ask(requests.SearchNotes("organiz*", 20, 800)).hits) == 9
    assert [hit.path for hit in ask(requests.SearchNotes("w7", 20, 800)).hits] == ["n7.md"]
