"""What passes between a stand-in and the CLI's real folder. No mount is needed for that."""

import errno
import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import pytest

from tests.support.agent import contents, put
from zenith_tui.agents.conversations.transcript_reader import StoredConversation, TranscriptReader
from zenith_tui.agents.guard.cli_storage import CliStorage
from zenith_tui.agents.guard.stand_ins import StandIn
from zenith_tui.agents.recipes import ConversationRecipe, Fragment, StorageRecipe
from zenith_tui.storage import write_atomically

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only the Linux guard has them")

RECIPE = StorageRecipe(
    folder="",
    conversations=["talks", "backups"],
    plans=["talks/plans"],
    memory=["talks/*/memory"],
    lists=["talks/typed*"],
    logs=["prompts"],
)
LONG = b"words " * 100


def made(real: Path, vault: str = "vault") -> tuple[StandIn, Path]:
    (storage := CliStorage(real, RECIPE, {}, is_own=True)).make_places()
    stand_in = StandIn.make(storage, Path.home() / vault)
    return stand_in, stand_in.binds([])[-1][0].parent


def stored(file: Path) -> tuple[TranscriptReader, StoredConversation]:
    reader = TranscriptReader(ConversationRecipe(resume=Fragment()), {})
    return reader, StoredConversation(file.stem, str(file), reader.stamp(file.stem, str(file)))


@pytest.fixture(params=["links", "copies"])
def either_disk(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> None:
    if request.param == "copies":
        monkeypatch.setattr(os, "link", mock.Mock(side_effect=OSError(errno.EXDEV, "another disk")))


@pytest.mark.usefixtures("either_disk")
def test_one_conversation_goes_in_and_all_that_is_written_comes_out(tmp_path: Path) -> None:
    own = {"talks/p/one.jsonl": LONG, "talks/p/one/state": b"old", "backups/one/file": LONG}
    others = {"talks/p/two.jsonl": b"two", "talks/index": b"of all", "talks/.cache/scan": b"of all"}
    put(tmp_path, own | others | {"prompts": b"earlier\n"})
    stand_in, inside = made(tmp_path)
    stand_in.bring(*stored(tmp_path / "talks/p/one.jsonl"))
    assert contents(inside) == own | {"prompts": b"", ".lock": b""}

    put(inside, {"talks/p/one.jsonl": LONG * 2, "talks/index": "of one", "talks/mark": "", "prompts": "a\nb"})
    write_atomically(inside / "talks/p/one/state", b"newer")
    stand_in.publish()
    assert (tmp_path / "talks/mark").exists()
    for gone in ("talks/mark", "backups/one/file"):
        (inside / gone).unlink()
    put(inside, {"prompts": "a\nbc\n", "talks/.cache/scan": "of one"})
    stand_in.close()
    written = {"talks/p/one.jsonl": LONG * 2, "talks/p/one/state": b"newer", "prompts": b"earlier\na\nbc\n"}
    assert contents(tmp_path) == own | others | written | {f"talks/index-{inside.name}": b"of one"}


@pytest.mark.usefixtures("either_disk")
def test_the_next_launch_finishes_for_a_killed_host(tmp_path: Path) -> None:
    put(tmp_path, {"talks/one.jsonl": LONG, "talks/one/state": "old", "talks/one/small": "kept"})
    killed, inside = made(tmp_path)
    killed.bring(*stored(tmp_path / "talks/one.jsonl"))
    put(inside, {"prompts": "a\n", "talks/p/caf\udce9.md": "leek"})
    killed.publish()
    put(inside, {"prompts": "a\nb\n", "talks/one.jsonl": LONG * 2})
    write_atomically(inside / "talks/one/state", b"new")
    (inside / "talks/one/small").unlink()
    killed._lock.lock.release()

    StandIn.finish_abandoned(CliStorage(tmp_path, RECIPE, {}, is_own=True))
    assert contents(tmp_path) == {
        "backups/.keep": b"",
        "prompts": b"a\nb\n",
        "talks/one.jsonl": LONG * 2,
        "talks/one/state": b"new",
        "talks/one/small": b"kept",
        "talks/p/caf\udce9.md": b"leek",
    }


@pytest.mark.usefixtures("either_disk")
@pytest.mark.parametrize(("ours", "kept"), [("rewritten", [b"ours"]), ("removed", []), ("untouched", [])])
def test_what_another_has_written_since_stays(tmp_path: Path, ours: str, kept: list[bytes]) -> None:
    stand_in, inside = made(tmp_path)
    put(inside, {(name := "talks/p/plan.md"): "first"})
    stand_in.publish()
    write_atomically(tmp_path / name, b"theirs")
    if ours == "rewritten":
        write_atomically(inside / name, b"ours")
    elif ours == "removed":
        (inside / name).unlink()
    stand_in.close()
    found = contents(tmp_path / "talks/p")
    assert (found.pop("plan.md"), list(found.values())) == (b"theirs", kept)


def test_a_vaults_guarded_launches_share_a_memory_of_their_own(tmp_path: Path) -> None:
    put(tmp_path, {"talks/p/memory/MEMORY.md": "unguarded"})
    for text, (stand_in, inside) in {"one": made(tmp_path), "two": made(tmp_path)}.items():
        put(inside, {"talks/p/memory/MEMORY.md": text})
        stand_in.close()
    assert contents(tmp_path / "talks/p/memory") == {"MEMORY.md": b"unguarded"}
    for vault, expected in {"vault": [b"one", b"two"], "another": []}.items():
        later, _ = made(tmp_path, vault)
        shown = [source for source, target in later.binds([]) if target.name == "memory"]
        assert sorted(data for each in shown for data in contents(each).values()) == expected
        later.close()


@pytest.mark.parametrize(("name", "spelled"), [("typed.json", json.dumps), ("typed", "\n".join)])
def test_a_list_is_merged_and_shows_nothing_that_others_add(
    tmp_path: Path, name: str, spelled: Callable[[list[str]], str]
) -> None:
    stand_in, inside = made(tmp_path)
    put(inside / "talks", {name: spelled(["first"])})
    stand_in.publish()
    put(tmp_path / "talks", {name: spelled(["first", "theirs"])})
    assert (inside / "talks" / name).read_text() == spelled(["first"])
    put(inside / "talks", {name: spelled(["first", "second"])})
    stand_in.close()
    found = contents(tmp_path / "talks")
    assert found.keys() == {name, ".keep"}
    assert re.findall(rb"\w+", found[name]) == [b"first", b"theirs", b"second"]


def test_nothing_is_lost_with_a_stand_in_that_is_removed(tmp_path: Path) -> None:
    stand_in, inside = made(tmp_path)
    put(inside, {"talks/short.jsonl": "hello"})
    stand_in.publish()
    shutil.rmtree(inside)
    stand_in.close()
    assert (tmp_path / "talks/short.jsonl").read_text() == "hello"


def test_what_could_not_be_published_is_by_the_next_launch(tmp_path: Path) -> None:
    (running, in_use), (failed, left) = made(tmp_path), made(tmp_path)
    running.publish()
    failed.publish()
    put(left, {"talks/one.jsonl": "hello"})
    with mock.patch.object(os, "replace", side_effect=OSError(errno.ENOSPC, "full")):
        failed.close()
    assert not (tmp_path / "talks/one.jsonl").exists()
    made(tmp_path)[0].close()
    assert (tmp_path / "talks/one.jsonl").read_text() == "hello"
    assert (left.exists(), in_use.exists()) == (False, True)
    running.close()


def test_a_lent_conversation_shows_nothing_later_and_can_be_gone_on_with(tmp_path: Path) -> None:
    names = ("grows", "grown", "resumed", "deleted")
    put(tmp_path, {f"talks/{name}.jsonl": "public" for name in names})
    stand_in, inside = made(tmp_path)
    judged = [stored(tmp_path / f"talks/{name}.jsonl") for name in names]
    put(tmp_path, {"talks/grown.jsonl": "public, then private"})
    loans = [stand_in.lend(*each) for each in judged]
    put(tmp_path, {"talks/grows.jsonl": "public, then private"})
    (tmp_path / "talks/deleted.jsonl").unlink()
    put(inside, {"talks/resumed.jsonl": "public, and more"})
    stand_in.publish()
    resumed = {"resumed.jsonl": b"public, and more"}
    assert contents(inside / "talks") == resumed | dict.fromkeys(["grows.jsonl", "deleted.jsonl"], b"public")
    for take_back in filter(None, loans):
        take_back()
    assert contents(inside / "talks") == resumed
    stand_in.close()
    private = dict.fromkeys(["grows.jsonl", "grown.jsonl"], b"public, then private")
    assert contents(tmp_path / "talks") == resumed | private


def test_the_start_of_a_conversation_never_replaces_the_whole(tmp_path: Path) -> None:
    put(tmp_path, {"talks/parent.jsonl": "public, then private"})
    stand_in, inside = made(tmp_path)
    stand_in.bring_start(stored(tmp_path / "talks/parent.jsonl")[1], len("public"))
    assert contents(inside / "talks") == {"parent.jsonl": b"public"}
    put(inside, {"talks/parent.jsonl": "public, and more"})
    stand_in.close()
    beside = {f"parent-{inside.name}.jsonl": b"public, and more"}
    assert contents(tmp_path / "talks") == {"parent.jsonl": b"public, then private"} | beside


def test_a_conversation_that_was_left_is_still_published_and_shows_nothing_later(tmp_path: Path) -> None:
    stand_in, inside = made(tmp_path)
    put(inside, {(name := "talks/one.jsonl"): "public"})
    stand_in.publish()
    with open(inside / name, "a") as still_open:
        stand_in.leave("one")
        still_open.write(", late")
    stand_in.publish()
    with open(tmp_path / name, "a") as elsewhere:
        elsewhere.write(", private")
    assert (inside / name).read_text() == "public, late"
    stand_in.close()
    assert contents(tmp_path / "talks") == {"one.jsonl": b"public, late, private", ".keep": b""}


def test_a_plan_shows_nothing_that_others_write_to_it(tmp_path: Path) -> None:
    stand_in, inside = made(tmp_path)
    for text in ("sow", "sow kale"):
        put(inside, {(plan := "talks/plans/plan.md"): text})
        stand_in.publish()
        assert (tmp_path / plan).read_text() == text
    (tmp_path / plan).write_text("private")
    assert (inside / plan).read_text() == "sow kale"
    stand_in.close()
    assert contents(tmp_path / "talks/plans") == {"plan.md": b"private"}


@pytest.mark.parametrize("way", [StandIn.bring, StandIn.lend])
@pytest.mark.parametrize(
    ("plan", "is_shown"),
    [
        ('# Grünkohl\n\n\tsow "early"\n', True),
        ("\ufeff# Grünkohl\r\n", True),
        ("# Grünkohl\nprivate", False),
        ("said of something else", False),
    ],
)
def test_a_plan_comes_in_only_if_it_tells_nothing_new(
    tmp_path: Path, way: Callable[..., object], plan: str, is_shown: bool
) -> None:
    records = [
        {"file": "talks/plans/plan.md", "text": '# Grünkohl\n\n\tsow "early"'},
        "said of something else",
    ]
    transcript = "\n".join(json.dumps(each, ensure_ascii=False) for each in records)
    put(tmp_path, {"talks/plans/plan.md": plan.encode(), "talks/one.jsonl": transcript.encode()})
    reader, conversation = stored(tmp_path / "talks/one.jsonl")
    stand_in, inside = made(tmp_path)
    with mock.patch.object(
        reader, "plans", return_value=[Path("talks/plans/plan.md"), Path("talks/plans/none.md")]
    ):
        assert way(stand_in, reader, conversation)
    assert contents(inside / "talks/plans") == ({"plan.md": plan.encode()} if is_shown else {})
    put(inside, {"talks/plans/plan.md": "revised"})
    stand_in.close()
    kept = {file.read_bytes() for file in tmp_path.glob("talks/plans/*.md")}
    assert kept == ({b"revised"} if is_shown else {b"revised", plan.encode()})


def test_a_plan_that_was_kept_beside_anothers_comes_back(tmp_path: Path) -> None:
    plan, versions = "talks/plans/plan.md", ["sow", "sow kale", "sow kale early"]
    put(tmp_path, {plan: "private", "talks/one.jsonl": json.dumps([plan, *versions])})
    reader, conversation = stored(tmp_path / "talks/one.jsonl")
    for number, text in enumerate(versions):
        stand_in, inside = made(tmp_path)
        with mock.patch.object(reader, "plans", return_value=[Path(plan)]):
            stand_in.bring(reader, conversation)
        assert [file.read_text() for file in inside.glob(plan)] == versions[:number][-1:]
        put(inside, {plan: text})
        os.utime(inside / plan, (number, number))
        stand_in.close()
    assert (tmp_path / plan).read_text() == "private"
    assert {file.read_text() for file in tmp_path.glob("talks/plans/*-launch-*")} == set(versions)
