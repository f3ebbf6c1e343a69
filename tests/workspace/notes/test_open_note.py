import asyncio
import contextlib
import errno
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from tests.support.waiting import eventually
from zenith_tui import paths
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.storage import load_record
from zenith_tui.vault import disk, plans
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.edits import revisions
from zenith_tui.vault.outcomes import Outcome
from zenith_tui.vault.user_access import UserAccess
from zenith_tui.workspace.notes import autosave, conflicts
from zenith_tui.workspace.notes.buffer import Buffer
from zenith_tui.workspace.notes.drafts import Drafts
from zenith_tui.workspace.notes.open_note import SavedOpenNote
from zenith_tui.workspace.workspace import Workspace

TEXT = "one fish\n\ntwo fish\n\nred fish\n"


@pytest.fixture(autouse=True)
def note(root: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setattr(autosave, "AUTOSAVE_SECONDS", 1000)
    (root / "Fish.md").write_bytes(TEXT.encode())
    return root / "Fish.md"


@asynccontextmanager
async def opened(root: Path, path: str | None = "Fish.md") -> AsyncIterator[tuple[Workspace, Buffer]]:
    workspace = Workspace(Config(root))
    try:
        await workspace.start()
        await workspace.index.wait()
        if path:
            await workspace.open_note.open(path)
        assert workspace.open_note.buffer
        yield workspace, workspace.open_note.buffer
    finally:
        await workspace.close()


async def test_an_outside_change_merges_with_typing_and_both_are_saved(
    root: Path, note: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    note.write_bytes(b"\xef\xbb\xbfone small fish here\r\n\r\ntwo fish")
    async with opened(root) as (_, buffer):
        buffer.type("big", over=(4, 9))
        note.write_bytes(b"\xef\xbb\xbftop\r\n\r\none small fish there\r\n\r\ntwo fish")
        await eventually(lambda: buffer.text == "top\n\none big fish there\n\ntwo fish")
        monkeypatch.setattr(autosave, "AUTOSAVE_SECONDS", 0.01)
        buffer.type("ger")
        await eventually(lambda: not buffer.dirty)
        assert note.read_bytes() == b"\xef\xbb\xbftop\r\n\r\none bigger fish there\r\n\r\ntwo fish"
        await eventually(lambda: not Drafts(root).files())


async def test_a_clash_keeps_both_sides_over_a_restart_and_leaves_the_file_alone(
    root: Path, note: Path
) -> None:
    async with opened(root) as (workspace, buffer):
        buffer.type("blue", over=(20, 23))
        note.write_bytes(theirs := TEXT.replace("red", "green").encode())
        await workspace.open_note.save()
        assert buffer.conflicted
    assert note.read_bytes() == theirs
    async with opened(root, None) as (workspace, buffer):
        assert buffer.conflicted
        conflicts.resolve(buffer, "both")
        buffer.undo()
        await workspace.open_note.save()
        assert note.read_bytes() == theirs
        buffer.redo()
    assert note.read_text().endswith("blue fish\ngreen fish\n")


async def test_a_draft_is_merged_with_what_happened_since(root: Path, note: Path, tmp_path: Path) -> None:
    drafts = paths.state_dir(root) / "drafts"
    async with opened(root) as (_, buffer):
        buffer.type("typed ")
        await eventually(Drafts(root).files)
        shutil.copytree(drafts, tmp_path / "at the crash")
    shutil.copytree(tmp_path / "at the crash", drafts, dirs_exist_ok=True)
    (drafts / "damaged.json").write_text("{")
    note.write_bytes(f"{TEXT}later\n".encode())
    async with opened(root, None) as (workspace, buffer):
        assert buffer.text == note.read_text() == f"typed {TEXT}later\n"
        notices = [notice.text for notice in workspace.notifier.unread_notices]
        assert "Recovered unsaved typing in Fish.md." in notices
        assert any("damaged.json is damaged" in notice for notice in notices)


async def test_typing_that_cannot_be_saved_is_kept_and_explained(root: Path, note: Path, monkeypatch) -> None:
    note.write_bytes("Un café très agréable à côté de l'hôtel, déjà fermé.\n".encode("cp1252"))
    monkeypatch.setattr("zenith_tui.vault.disk.MOST_TEXT_BYTES", note.stat().st_size)
    async with opened(root) as (workspace, buffer):
        buffer.type("中")
        await workspace.open_note.save()
        assert "holds at most" in buffer.problem
    monkeypatch.setattr("zenith_tui.vault.disk.MOST_TEXT_BYTES", 1000)
    async with opened(root, None) as (workspace, _):
        await workspace.open_note.save()
    assert note.read_bytes().startswith("中".encode() + b"Un caf\xe9 tr\xe8s")


async def test_only_an_explicit_save_ends_a_notes_privacy(root: Path, note: Path) -> None:
    note.write_bytes(private := b"---\ntags: [HIDE]\n---\nsecret\n")
    async with opened(root) as (workspace, buffer):
        buffer.type("x")
        assert await workspace.open_note.context_for_agents() is None
        assert "no longer be private" in buffer.problem
    assert note.read_bytes() == private
    async with opened(root, None) as (workspace, buffer):
        assert note.read_bytes() == private
        await workspace.open_note.save(asked=True)
        assert (buffer.problem, await workspace.open_note.current_for_agents()) == ("", "Fish.md")


async def test_the_note_is_followed_when_moved_and_kept_when_deleted(root: Path, note: Path) -> None:
    async with opened(root) as (workspace, buffer):
        buffer.type("typed ")
        moved = note.rename(root / "Moved.md")
        await eventually(lambda: buffer.path == "Moved.md" and not buffer.missing)
        await workspace.open_note.save()
        assert (moved.read_text(), note.exists()) == (f"typed {TEXT}", False)
        while moved.exists():
            with contextlib.suppress(PermissionError):  # Windows, while the index reads it
                moved.unlink()
            await asyncio.sleep(0.01)
        await eventually(lambda: buffer.missing)
        await workspace.open_note.save()
        assert not moved.exists()
        assert await workspace.open_note.current_for_agents() is None
        await workspace.open_note.save(asked=True)
        assert moved.read_text() == f"typed {TEXT}"


async def test_the_note_is_followed_when_it_is_moved_and_edited_at_once(root: Path, note: Path) -> None:
    def move_and_retitle(at: plans.Planning) -> Outcome:
        plans.move(at.view, "Fish.md", "Cod.md")
        return plans.editing("Cod.md", revisions.replace_string("red", "blue"))(at)

    async with opened(root) as (workspace, buffer):
        if not disk.identity(root, "Fish.md").born:
            pytest.skip("this file system does not tell files apart")
        buffer.type("typed ")
        await workspace.vault.as_agent(Actor("Agent")).change(move_and_retitle)
        await eventually(lambda: buffer.path == "Cod.md" and not buffer.missing)
        await workspace.open_note.save()
        assert (root / "Cod.md").read_text() == f"typed {TEXT}".replace("red", "blue")
        assert not note.exists()


async def test_the_note_is_followed_when_many_others_change_with_its_move(root: Path, note: Path) -> None:
    async with opened(root) as (workspace, buffer):
        buffer.type("typed ")
        for number in range(50):  # as when Obsidian mends the links to it
            (root / f"Dish {number}.md").write_text("[[Trout]]")
        note.rename(root / "Trout.md")
        await eventually(lambda: buffer.path == "Trout.md" and not buffer.missing)
        await workspace.open_note.save()
        assert (root / "Trout.md").read_text() == f"typed {TEXT}"
        assert not note.exists()


async def test_a_save_just_after_a_move_makes_no_second_note(root: Path, note: Path) -> None:
    async with opened(root) as (workspace, buffer):
        buffer.type("typed ")
        note.rename(root / "Trout.md")
        await workspace.open_note.save()
        assert not note.exists()
        assert (root / "Trout.md").read_text() == f"typed {TEXT}"
        assert workspace.open_note.recent == ["Trout.md"]


async def test_a_renamed_note_keeps_its_place_among_the_recent_ones(root: Path) -> None:
    (root / "Chips.md").write_text("chips")
    async with opened(root) as (workspace, _):
        await workspace.open_note.open("Chips.md")
        await workspace.open_note.move("Fish.md", "Cod.md")
        await workspace.open_note.move("Chips.md", "Fries.md")
        assert workspace.open_note.recent == ["Fries.md", "Cod.md"]
        saved = paths.state_dir(root) / "desk.json"  # what would be opened after a crash
        await eventually(lambda: saved.exists() and load_record(saved, SavedOpenNote).current == "Fries.md")


async def test_no_key_and_no_outside_line_is_lost_when_they_race(root: Path, note: Path) -> None:
    async with opened(root) as (workspace, buffer):
        for number in range(15):
            with note.open("ab") as file:
                file.write(f"line {number}\n".encode())
            saving = asyncio.create_task(workspace.open_note.save())
            while not saving.done():
                buffer.type("x")
                await asyncio.sleep(0.002)
        keys = buffer.cursor
    assert note.read_text() == "x" * keys + TEXT + "".join(f"line {number}\n" for number in range(15))


async def test_a_path_means_the_file_in_the_panes_folder_if_there_is_one(root: Path) -> None:
    (root / "My Folder").mkdir()
    (root / "C# notes.md").write_text("sharp")
    async with opened(root) as (workspace, _):
        open_note = workspace.open_note
        (repository := root.with_name("repository")).mkdir()
        for folder in (repository, root / "My Folder"):
            (folder / "Fish.md").write_text("one\ntwo\n")
        assert not await open_note.open_reference_at("see Fish.md", 5, repository)
        for line, folder, path in [
            ("see Fish.md:2", root / "My Folder", "My Folder/Fish.md"),
            ("see ../Fish.md", root / "My Folder", "Fish.md"),
            ("see C# notes.md", repository, "C# notes.md"),
            ("see [[Fish.md]]", repository, "Fish.md"),
        ]:
            assert await open_note.open_reference_at(line, 5, folder), line
            assert open_note.current == path


async def test_references_history_and_new_notes(root: Path) -> None:
    (root / "My Folder").mkdir()
    (root / "My Folder" / "Big plan.md").write_text("# Plan\n\ntext ^here\n\n## Steps\nfirst\n")
    (root / "C# notes.md").write_text("sharp")
    (root / "Plan [v2] x.md").write_text("second")
    (root / "My Folder" / "计划.md").write_text("plan")
    plan = "My Folder/Big plan.md"
    async with opened(root) as (workspace, _):
        open_note = workspace.open_note
        for line, clicked, path, number in [
            ("I edited My Folder/Big plan.md for you", "Folder", plan, 1),
            ("see [[big plan#Steps|the steps]].", "steps", plan, 5),
            ("[[Big plan#^here]]", "Big", plan, 3),
            ("or [[Plan [v2] x]]", "v2", "Plan [v2] x.md", 1),
            (f"● Update({root / plan}:6)", "plan.md", plan, 6),
            ('> @"My Folder/Big plan.md"#L3-4 what?', "Big", plan, 3),
            ("[1] My Folder/Big plan.md › Steps (lines 5-6)", "Big", plan, 3),
            ("both Fish.md and `Big plan.md`, then", "Fish", "Fish.md", 1),
            ("in C# notes.md", "notes", "C# notes.md", 1),
            ("请看：计划.md里面", "计划", "My Folder/计划.md", 1),
        ]:
            assert await open_note.open_reference_at(line, line.index(clicked)), line
            assert open_note.buffer
            assert (open_note.current, open_note.buffer.line_of(open_note.buffer.top)) == (path, number), line
        for line in ("I edited Fish.md", "../../etc/passwd.md", "[[Nothing]]", "Nothing.md", ""):
            assert not await open_note.open_reference_at(line, 0), line

        await open_note.create("New/Idea")
        assert open_note.buffer
        assert ((root / "New/Idea.md").read_text(), open_note.buffer.editing) == ("", True)
        await open_note.create("fish")
        assert open_note.buffer.text == TEXT
        (root / "New/Idea.md").unlink()
        await open_note.go(forward=False)
        assert open_note.current == "My Folder/计划.md"
        await open_note.go(forward=True)
        assert open_note.current == "Fish.md"
        (root / ".obsidian/app.json").write_text(
            '{"newFileLocation": "folder", "newFileFolderPath": "Inbox"}'
        )
        await open_note.create("Bare")
        assert open_note.current == "Inbox/Bare.md"
        for name, reason in [
            ("a#b", "Leave out: #"),
            ("../out", "outside the vault"),
            (".git/x", "off limits"),
        ]:
            with pytest.raises(ZenithError, match=reason):
                await open_note.create(name)


async def test_only_typing_that_is_on_no_disk_is_reported_as_unsaved(
    root: Path, note: Path, monkeypatch
) -> None:
    def full(*_: object) -> None:
        raise OSError(errno.ENOSPC, "No space left on device")

    async with opened(root) as (workspace, buffer):
        await workspace.vault.history.first_copies_made()
        with monkeypatch.context() as disk:
            disk.setattr(UserAccess, "save", full)
            buffer.type("drafted ")
            assert await workspace.save_all() == []
            disk.setattr(Drafts, "replace", full)
            buffer.type("and more ")
            (problem,) = await workspace.save_all()
            assert "Fish.md" in problem
            assert "No space left" in problem
        assert await workspace.save_all() == []
        assert note.read_text() == f"drafted and more {TEXT}"
