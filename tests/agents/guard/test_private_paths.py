import builtins
import os
import sys
import tempfile
from pathlib import Path
from types import ModuleType

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.canary import failing
from zenith_tui.agents.guard import tag_cache
from zenith_tui.agents.guard.private_paths import PrivatePathFinder, PrivatePaths
from zenith_tui.config import Config, Settings
from zenith_tui.vault import disk
from zenith_tui.vault.privacy import PrivacyPolicy, Verdict

PRIVATE, PUBLIC = "#HIDE a secret\n", "no secret\n"
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="symlinks take a privilege on Windows")


def write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def scan(root: Path, **settings: object) -> PrivatePaths:
    return PrivatePathFinder(Config(root, settings)).scan()


def test_it_finds_notes_folders_the_trash_and_editors_copies(root: Path) -> None:
    notes = {
        "a.md": PRIVATE,
        "b.md": PUBLIC,
        ".trash/c.md": PRIVATE,
        "Diary/d.png": "",
        ".trash/Diary/e.md": "",
    }
    write(root, notes | {".a.md.swp": "", "#a.md#": "", ".b.md.swp": ""})
    private = scan(root, private_folders=["diary"])
    assert private.names == ("Diary/", "a.md", ".trash/Diary/", ".trash/c.md")
    assert private.files == {str(root / name) for name in ("a.md", ".trash/c.md", ".a.md.swp", "#a.md#")}
    assert private.folders == {str(root / "Diary"), str(root / ".trash/Diary")}


@pytest.mark.parametrize(
    "copy",
    [
        ".archive/2024/a.md",
        ".history/a_20240101.md",
        "Work/.trash/a.md",
        ".syncthing.a.md.tmp",
        "~syncthing~a.md.tmp",
        "Work/.a.md.Xk3f9A",
        ".goutputstream-4KQ1Z2",
        ".tmp.drivedownload/81723",
        "6f1c0e.TMP",
    ],
)
def test_a_tagged_copy_is_found_wherever_a_tool_keeps_it(root: Path, copy: str) -> None:
    write(root, {"a.md": PRIVATE, copy: PUBLIC})
    finder = PrivatePathFinder(Config(root))
    assert finder.scan().files == {str(root / "a.md")}
    write(root, {copy: PRIVATE})
    assert finder.update([str(root / copy)]).files == {str(root / "a.md"), str(root / copy)}
    assert scan(root).files == {str(root / "a.md"), str(root / copy)}


def test_old_versions_of_a_private_folder_are_found(root: Path) -> None:
    kept = ["Life/Diary", ".sync/Archive/Life/Diary", ".stversions/Life/Diary", "Life/.trash/Diary"]
    write(root, {f"{folder}/a.md": PUBLIC for folder in [*kept, ".sync/Archive/Life/Work", "Old/Life/Diary"]})
    assert scan(root, private_folders=["Life/Diary"]).folders == {str(root / folder) for folder in kept}


def test_obsidians_files_that_may_name_a_private_note_are_found(root: Path) -> None:
    naming = {
        ".obsidian/workspace.json": "{}",
        ".obsidian-phone/workspace-mobile.json": "{}",
        ".obsidian/bookmarks.json": '{"items": [{"path": "Diary/Divorce.md"}]}',
        ".obsidian/plugins/recent/data.json": '{"recent": ["b.md", "Work/名.md"]}',
        "Work/.obsidian/bookmarks.json": '["名.md"]',
    }
    others = {".obsidian/app.json": '{"userIgnoreFilters": ["Diary/"]}', ".obsidian/starred.json": '["b.md"]'}
    write(root, naming | others | {".obsidian/plugins/recent/main.js": PRIVATE, ".bin/tool": "#hide it"})
    assert not scan(root).everything
    write(root, {"Work/名.md": PRIVATE, "Diary/Divorce.md": "", "b.md": PUBLIC, ".bin/tool": ""})
    found = scan(root, private_folders=["Diary"])
    assert found.files == {str(root / name) for name in (*naming, "Work/名.md")}
    assert found.names == ("Diary/", "Work/名.md")


@pytest.mark.parametrize(
    ("module", "call", "name"),
    [(os, "listdir", "Work"), (os, "lstat", "Work/a.md"), (builtins, "open", "Work/a.md")],
)
def test_what_cannot_be_looked_at_is_private_until_it_can(
    root: Path, monkeypatch: pytest.MonkeyPatch, module: ModuleType, call: str, name: str
) -> None:
    monkeypatch.setattr("zenith_tui.vault.privacy.files.COARSEST_CLOCK_NS", -(10**12))
    write(root, {"Work/a.md": PUBLIC})
    finder = PrivatePathFinder(Config(root))
    with failing(module, call, root / name):
        found = finder.scan()
    assert (bool(found), found.names) == (True, ())
    assert found.everything == found.unknown == {str(root / name)}
    assert not scan(root)
    assert not finder.update(found.unknown)


@pytest.mark.parametrize("name", ["b.md", ".sync/81723"])
def test_a_passing_read_error_is_never_remembered_as_public(
    root: Path, monkeypatch: pytest.MonkeyPatch, name: str
) -> None:
    monkeypatch.setattr("zenith_tui.vault.privacy.files.COARSEST_CLOCK_NS", -(10**12))
    write(root, {"a.md": PRIVATE, name: PRIVATE})
    with failing(builtins, "open", root / name):
        assert str(root / name) in scan(root).files
    assert str(root / name) in scan(root).files


def test_a_verdict_is_not_kept_while_a_coarse_clock_could_miss_a_change(root: Path) -> None:
    write(root, {"a.md": ""})
    cache, found = tag_cache.TagCache(root), (root / "a.md").stat()
    for verdict in (Verdict.PUBLIC, Verdict.PRIVATE):
        cache.begin_scan([])
        assert cache.verdict("a.md", found, lambda _, now=verdict: now) is verdict
        cache.end_scan()


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX owners")
@pytest.mark.parametrize("can_enter", [True, False])
def test_another_users_folder_counts_only_if_an_agent_could_enter_it(
    root: Path, monkeypatch: pytest.MonkeyPatch, can_enter: bool
) -> None:
    (root / "lost+found").mkdir()
    finder, owner = PrivatePathFinder(Config(root)), os.getuid()
    monkeypatch.setattr(os, "getuid", lambda: owner + 1)
    monkeypatch.setattr(os, "access", lambda *_: can_enter)
    with failing(os, "listdir", root / "lost+found"):
        assert bool(finder.scan()) == can_enter


@needs_links
def test_a_private_folder_that_is_a_link_hides_its_target(root: Path) -> None:
    write(root, {"Store/a.md": PUBLIC})
    (root / "Diary").symlink_to("Store")
    assert scan(root, private_folders=["Diary"]).folders == {str(root / "Store")}


def test_a_mask_may_go_only_from_what_is_seen_to_be_public(root: Path) -> None:
    write(root, {"public.md": PUBLIC, "renamed.png": PRIVATE, "Diary/a.md": "", "../moved out.md": PUBLIC})
    finder = PrivatePathFinder(Config(root, {"private_folders": ["Diary"]}))
    finder.scan()
    names = ("public.md", "gone.md", "renamed.png", "Diary", "Diary/a.md", "../moved out.md")
    places = [os.path.normpath(root / name) for name in names]
    assert finder.public_among(places) == places[:2]


def test_a_huge_untagged_file_takes_git_from_nobody(root: Path) -> None:
    write(root, {".git/HEAD": "", "log.txt": "a line\n" * (disk.MOST_TEXT_BYTES // 7 + 1)})
    assert not scan(root).everything


def test_a_vault_without_private_notes_keeps_its_git(root: Path) -> None:
    write(root, {"a.md": PUBLIC, ".git/HEAD": ""})
    private = scan(root, private_folders=["Not there"])
    assert not private
    assert not private.everything


def test_only_repositories_that_may_hold_a_private_note_are_hidden(root: Path) -> None:
    above = root.parent
    write(above, {".git/HEAD": "", "main/.git/HEAD": "", "main/.git/worktrees/w/HEAD": ""})
    write(above, {"main/.git/worktrees/w/commondir": "../..\n"})
    write(root, {"a/b.md": PRIVATE, "a/.git": "gitdir: ../../main/.git/worktrees/w\n", "code/.git/HEAD": ""})
    assert scan(root).histories == {
        str(above / ".git"),
        str(above / "main/.git"),
    }
    assert not scan(root, guard_allow_git=True).histories


@needs_links
def test_links_out_of_the_vault_are_followed_and_circles_are_not(root: Path) -> None:
    outside = root.parent / "outside"
    write(outside, {"a.md": PRIVATE})
    write(root.parent, {"single.md": PRIVATE})
    (root / "linked").symlink_to(outside)
    (root / "note.md").symlink_to(root.parent / "single.md")
    (outside / "again").symlink_to(outside)
    (root / "up").symlink_to(root.parent)
    (root / "broken.md").symlink_to("nowhere")
    finder = PrivatePathFinder(Config(root))
    assert finder.scan().files == {str(outside / "a.md"), str(root.parent / "single.md")}
    write(outside, {"b.md": PRIVATE})
    assert "linked/b.md" in finder.update([str(outside / "b.md")]).names


def test_a_later_run_reads_only_what_changed(root: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("zenith_tui.vault.privacy.files.COARSEST_CLOCK_NS", -(10**12))
    write(root, {"a.md": PRIVATE, "b.md": "#other\n", "c.md": PUBLIC})
    scan(root)
    read: list[str] = []
    real = PrivacyPolicy.by_content
    monkeypatch.setattr(
        PrivacyPolicy, "by_content", lambda *given: read.append(os.path.basename(given[1])) or real(*given)
    )
    before = (root / "c.md").stat()
    write(root, {"c.md": "#HIDE".ljust(len(PUBLIC))})
    os.utime(root / "c.md", ns=(before.st_atime_ns, before.st_mtime_ns))  # as sync tools do
    assert scan(root).names == ("a.md", "c.md")
    assert read == ["c.md"]
    assert scan(root, private_tags=["#other"]).names == ("a.md", "b.md", "c.md")


PATHS = st.sampled_from(["a.md", "b.md", "x/a.md", "x/y/a.md", "z/b.md", ".trash/a.md"])
FOLDERS = st.sampled_from(["x", "z", "w"])


@settings(max_examples=60)
@given(st.lists(st.tuples(PATHS, st.sampled_from([PRIVATE, PUBLIC, None])) | st.tuples(FOLDERS, FOLDERS)))
def test_following_changes_agrees_with_the_vault_tools(steps: list[tuple[str, str | None]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        finder = PrivatePathFinder(Config(root))
        finder.scan()
        for path, what in steps:
            changed = [root / path]
            if what is None:
                (root / path).unlink(missing_ok=True)
            elif path.endswith(".md"):
                write(root, {path: what})
            elif (root / path).exists() and not (root / what).exists():
                changed.append((root / path).rename(root / what))
            every = [*disk.walk(root), *disk.walk(root, disk.TRASH)]
            hidden = sorted(each for each in every if PrivacyPolicy(root, Settings()).hides(each))
            assert sorted(finder.update(map(str, changed)).names) == hidden
