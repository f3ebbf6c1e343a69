"""A note stays the same file, and what other programs write to it meanwhile is kept."""

import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.agent import agent_in, put
from tests.support.waiting import wait_for
from zenith_tui.vault import in_place, overwrite

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="appends are atomic only under POSIX")

VERSIONS = ["a longer first line\n", "short\n", "equal\n", "first\nand more\n", ""]


async def test_edits_repairs_saves_and_undos_keep_the_file(root):
    put(root, {"n.md": "[[Old]] one\n", "Old.md": ""})
    note, outside = root / "n.md", root.parent / "outside.md"
    for name in (outside, root / "twin.md"):
        os.link(note, name)
    if sys.platform == "linux":
        os.setxattr(note, "user.tag", b"red")
    async with agent_in(root) as agent:
        await agent("str_replace", path="n.md", old_str="one", new_str="1")
        await agent.vault.as_user().save("n.md", "[[Old]] 1\ntyped\n", "[[Old]] 1\n")
        await agent.vault.history.undo([1])
        note.chmod(0o444)
        await agent("move_note", path="Old.md", new_path="Newer.md")
    assert outside.read_text() == "[[Newer]] one\ntyped\n"
    assert (note.stat().st_nlink, note.stat().st_mode & 0o777) == (3, 0o444)
    assert sys.platform != "linux" or os.getxattr(note, "user.tag") == b"red"


@pytest.mark.parametrize("after", VERSIONS)
@pytest.mark.parametrize("before_write", range(2))
def test_an_append_between_any_two_steps_is_kept(tmp_path, monkeypatch, after, before_write):
    """Through a file that is already open, which no lease holds back."""
    note, writes = tmp_path / "n.md", []
    note.write_text("first\n")

    def write(*args, real=os.write):
        if len(writes) == before_write:
            theirs.write(b"theirs\n")
        writes.append(args)
        return real(*args)

    with note.open("ab", buffering=0) as theirs, monkeypatch.context() as patch:
        patch.setattr(os, "write", write)
        in_place.rewrite(note, b"first\n", after.encode())
        if len(writes) <= before_write:
            theirs.write(b"theirs\n")
    assert note.read_text() in (after + "theirs\n", "first\ntheirs\nand more\n" if "more" in after else None)


@pytest.mark.parametrize(
    ("before", "current", "after", "result"),
    [
        ("a\n", "a\nb\n", "x\n", "x\nb\n"),
        ("a", "a\nb", "x", "x\nb"),
        ("a", "ab", "a\nx\n", None),
        ("a\n", "a\nb\n", "x", None),
        ("", "a note being saved\n", "x\n", None),
        ("a\n", "b\n", "x\n", None),
        ("a\n", "x\n", "x\n", None),
    ],
)
def test_only_whole_appended_lines_are_carried_over(tmp_path, before, current, after, result):
    (note := tmp_path / "n.md").write_text(current)
    with contextlib.nullcontext() if result else pytest.raises(in_place.Overtaken):
        in_place.rewrite(note, before.encode(), after.encode())
    assert note.read_text() == (result or current)


@given(st.binary(max_size=12), st.binary(max_size=12), st.integers(0, 24), st.integers(0, 24))
def test_a_kill_at_any_byte_is_taken_back_and_so_is_one_in_the_taking_back(before, after, first, second):
    def killed_after(left, work):
        def write(fd, data, real=os.write):
            nonlocal left
            if not left:
                raise KeyboardInterrupt
            left -= 1
            return real(fd, data[:1])

        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
            patch.setattr(os, "write", write)
            work(note, before, after)

    with tempfile.TemporaryDirectory() as folder:
        (note := Path(folder, "n.md")).write_bytes(before)
        killed_after(first, in_place.rewrite)
        killed_after(second, in_place.restore)
        in_place.restore(note, before, after)
        assert note.read_bytes() == before


@pytest.mark.parametrize(
    ("after", "found", "restored"),
    [
        ("1\n", "1\nappended\n", "one\ntwo\nappended\n"),
        ("one\ntwo\nthree\n", "one\ntwo\nthree\nappended\n", "one\ntwo\nappended\n"),
        ("one\ntwo\nthree\n", "one\ntwo\n\0\0\0", "one\ntwo\n"),
        ("one\nTWO\n", "one\nfoo\n", None),
        ("one\nTWO\n", "one\n", None),
        ("one\n", "one\nedited\n", None),
    ],
)
def test_what_others_did_after_a_kill_stays(tmp_path, after, found, restored):
    (note := tmp_path / "n.md").write_text(found)
    in_place.restore(note, b"one\ntwo\n", after.encode())
    assert note.read_text() == (restored or found)


def test_a_note_with_two_names_is_not_overwritten_either(tmp_path):
    (note := tmp_path / "n.md").write_text("theirs")
    os.link(note, tmp_path / "twin.md")
    with pytest.raises(in_place.Overtaken):
        in_place.rewrite(note, b"old", b"ours")


def test_what_takes_a_notes_place_as_it_is_opened_is_not_written(tmp_path, monkeypatch):
    def swapped(place, mode, real=in_place.FileIO):
        place.unlink()
        place.symlink_to(other)
        return real(place, mode)

    note, other = tmp_path / "n.md", tmp_path / "other.md"
    put(tmp_path, {"n.md": "a", "other.md": "a"})
    with pytest.raises(in_place.Overtaken):
        in_place.rewrite(tmp_path, b"a", b"b")
    monkeypatch.setattr(in_place, "FileIO", swapped)
    with pytest.raises(in_place.Overtaken):
        in_place.rewrite(note, b"a", b"b")


def test_a_disk_that_fills_during_the_append_leaves_the_note_as_it_was(tmp_path, monkeypatch):
    def write(fd, data, real=os.write):
        if note.stat().st_size > 6:
            raise OSError("full")
        return real(fd, data[:2])

    (note := tmp_path / "n.md").write_text("first\n")
    monkeypatch.setattr(os, "write", write)
    with pytest.raises(OSError, match="full"):
        in_place.rewrite(note, b"first\n", b"a longer first line\n")
    assert note.read_text() == "first\n"


def test_a_locked_note_is_waited_for_and_a_symlink_is_not_followed(tmp_path, monkeypatch):
    import fcntl

    (note := tmp_path / "n.md").write_text("a")
    (tmp_path / "link.md").symlink_to(note)
    with pytest.raises(in_place.Overtaken):
        in_place.rewrite(tmp_path / "link.md", b"a", b"b")
    monkeypatch.setattr(in_place, "_LOCK_PATIENCE", 0.01)
    with note.open() as other:
        fcntl.flock(other, fcntl.LOCK_EX)
        with pytest.raises(TimeoutError):
            in_place.rewrite(note, b"a", b"b")
    assert note.read_text() == "a"


@pytest.mark.skipif(sys.platform != "linux", reason="leases")
def test_no_program_opens_a_note_while_it_is_half_written(tmp_path, monkeypatch):
    def write(*args, real=os.write):
        with pytest.raises(BlockingIOError):
            os.open(note, os.O_RDONLY | os.O_NONBLOCK)
        return real(*args)

    (note := tmp_path / "n.md").write_text("one")
    monkeypatch.setattr(os, "write", write)
    in_place.rewrite(note, b"one", b"three")
    assert note.read_text() == "three"


async def test_a_script_that_keeps_appending_loses_nothing_and_holds_up_no_edit(root):
    put(root, {"log.md": "status: 0\n"})
    loop = "n=0; while [ ! -e ../stop ]; do echo line $n >> log.md; n=$((n+1)); sleep 0.002; done; echo $n"
    script = await asyncio.create_subprocess_exec("sh", "-c", loop, cwd=root, stdout=subprocess.PIPE)
    try:
        async with agent_in(root) as agent:
            for old, new in [("0", "much longer"), ("much longer", "0")] * 10:
                await agent("str_replace", path="log.md", old_str=f": {old}", new_str=f": {new}")
    finally:
        (root.parent / "stop").touch()
        count = int((await script.communicate())[0])
    assert (root / "log.md").read_text().splitlines() == ["status: 0", *(f"line {n}" for n in range(count))]


async def test_nested_vaults_lose_none_of_each_others_edits(root):
    put(root, {"inner/log.md": "top\n"})

    async def add(vault, path):
        async with agent_in(vault) as agent:
            for n in range(15):
                await agent("vault_edit", path=path, operation="append", content="same")
                await agent("str_replace", path=path, old_str="top\n", new_str=f"top\n{path} {n}\n")

    await asyncio.gather(add(root, "inner/log.md"), add(root / "inner", "log.md"))
    added = [f"{path} {n}" for path in ("inner/log.md", "log.md") for n in range(15)]
    assert sorted((root / "inner/log.md").read_text().splitlines()) == sorted(["top", *added, *["same"] * 30])


LARGE_REWRITE = """
import resource, sys
from pathlib import Path
from zenith_tui.vault import in_place
note, limit = Path(sys.argv[1]), int(sys.argv[2])
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
before = note.read_bytes()
in_place.rewrite(note, before, b"a new first line\\n" + before, in_place.OverwriteProcess())
"""


def test_a_large_note_is_whole_right_after_a_kill_or_a_full_disk(tmp_path):
    import fcntl

    (note := tmp_path / "n.md").write_bytes(before := b"a line of text\n" * 1_000_000)
    command = [sys.executable, "-c", LARGE_REWRITE, note]
    assert (
        b"too large"
        in subprocess.run([*command, str(len(before) + 5)], capture_output=True, check=False).stderr
    )
    assert note.read_bytes() == before
    with subprocess.Popen([*command, str(2**30)]) as writer:
        while note.stat().st_size == len(before) and writer.poll() is None:
            time.sleep(0.0005)
        writer.kill()
    with note.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert file.read() == b"a new first line\n" + before


async def test_no_change_past_one_page_is_written_by_the_process_that_may_be_killed(root, monkeypatch):
    def writers():
        return [each for each in psutil.Process().children() if overwrite.__file__ in each.cmdline()]

    def write_here(file, start, size, new, real=overwrite.overwrite):
        written_here.append(new)
        real(file, start, size, new)

    written_here, filler = [], "a line\n" * 1000
    put(root, {"n.md": f"top\n{filler}end\n"})
    monkeypatch.setattr(overwrite, "overwrite", write_here)
    async with agent_in(root) as agent:
        await agent("str_replace", path="n", old_str="end", new_str="the end")
        assert (written_here, writers()) == ([b"the end\n"], [])
        for old, new in [("top", "the top"), ("the top", "1"), ("1", "2")]:
            await agent("str_replace", path="n", old_str=old, new_str=new)
            assert agent.text("n.md") == f"{new}\n{filler}the end\n"
            if new == "1":  # one that dies is replaced
                (writer,) = writers()
                writer.kill()
                wait_for(lambda killed=writer: killed.status() == psutil.STATUS_ZOMBIE)
    assert (len(written_here), writers()) == (1, [])
