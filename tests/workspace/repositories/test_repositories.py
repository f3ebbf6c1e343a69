import os
import shutil
import subprocess
import sys

import pytest

from tests.support import scripted_agent
from tests.support.app import running_app, running_host
from tests.support.canary import CANARY, SECRET, needs_namespaces
from tests.support.waiting import eventually
from tests.workspace.test_protection import ask
from zenith_tui.errors import ZenithError
from zenith_tui.workspace.repositories import checkout_diff, worktrees
from zenith_tui.workspace.repositories.git import Repository
from zenith_tui.workspace.repositories.worktrees import HoldsIgnoredFiles, Worktree

pytestmark = pytest.mark.skipif(sys.platform == "win32" or not shutil.which("git"), reason="needs git and sh")


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


def commit(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "files")
    return folder


@pytest.fixture
def project(tmp_path):
    files = {name: f"the text of {name}\n" for name in ("edited", "gone", "moved", "staged", "src/run")}
    return commit(tmp_path.resolve() / "project", files | {".gitignore": "*.log\n"})


def add(project, branch="fix/one"):
    worktree = Worktree(worktrees.folder_for(project, branch, project.with_name("notes")), branch)
    worktrees.add(Repository(project), branch, worktree.folder)
    return worktree


def shown(folder, since=""):
    repository = Repository(folder)
    differences = [
        checkout_diff.difference(repository, file) for file in checkout_diff.changed_files(repository, since)
    ]
    return {each.name: (each.before, each.after) for each in differences}


def test_every_kind_of_change_is_shown_and_the_repository_is_left_alone(project):
    (project / "edited").write_text("new words\n")
    (project / "gone").unlink()
    (project / "moved").rename(project / "there")
    git(project, "mv", "--", "staged", "-staged é")
    (project / "src/run").chmod(0o755)
    (project / "picture").write_bytes(b"\x89PNG\0")
    (project / "huge").write_bytes(b"x" * 2_000_000)
    (project / "link").symlink_to("edited")
    (project / "build.log").write_text("ignored")
    git(project, "init", "-q", "nested")
    index = (project / ".git/index").read_bytes()
    assert shown(project / "src") == {
        "staged → -staged é (renamed)": ("the text of staged\n",) * 2,
        "edited (modified)": ("the text of edited\n", "new words\n"),
        "gone (deleted)": ("the text of gone\n", ""),
        "huge (untracked): too large to show, 0 → 2,000,000 bytes": (None, None),
        "link (untracked)": ("", "edited"),
        "nested/ (untracked): a repository of its own": (None, None),
        "picture (untracked): binary, 0 → 5 bytes": (None, None),
        "src/run (modified): mode 100644 → 100755": ("the text of src/run\n",) * 2,
        "moved → there (renamed)": ("the text of moved\n",) * 2,
    }
    assert (project / ".git/index").read_bytes() == index


@pytest.mark.parametrize("options", [[], ["--object-format=sha256"]])
def test_a_repository_with_no_commit(tmp_path, options):
    git(tmp_path, "init", "-q", *options, "new")
    (tmp_path / "new/a").write_text("a")
    git(tmp_path / "new", "add", "a")
    assert shown(tmp_path / "new") == {"a (added)": ("", "a")}
    with pytest.raises(ZenithError, match="no commit yet"):
        add(tmp_path / "new")


def test_nothing_in_a_repository_runs_a_command(project, tmp_path):
    ran, script = tmp_path / "ran", tmp_path / "script"
    script.write_text(f'#!/bin/sh\necho "$0" >> {ran}; cat "$@" 2>/dev/null; true')
    script.chmod(0o755)
    commit(project / "module", {"a": "a", ".gitattributes": "* filter=x"})
    git(project, "-c", "advice.addEmbeddedRepo=false", "add", "--no-warn-embedded-repo", "module")
    commit(project, {".gitattributes": "* filter=x diff=x\nedited filter=mine"})
    git(project, "config", "--global", "filter.mine.clean", script)
    keys = ("core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x.clean", "filter.x.smudge")
    for folder in (project, project / "module"):
        for key in keys:
            git(folder, "config", key, script)
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        shutil.copy(script, project / ".git/hooks" / hook)
    for file in (project / "edited", project / "gone", project / "module/a"):
        file.write_text(file.read_text().upper())

    assert list(shown(project)) == ["edited (modified)", "gone (modified)"]
    worktree = add(project)
    os.utime(worktree.folder / "gone", (1, 1))
    assert shown(worktree.folder) == {}
    worktrees.remove(Repository(project), worktree)
    assert not ran.exists()
    subprocess.run(["git", "diff"], cwd=project, input=b"", capture_output=True, check=False)
    assert ran.exists()


@pytest.mark.parametrize(
    "work",
    [
        "echo x > edited",
        "echo x > new",
        "echo x > new && git add new && rm new",
        "git update-index --assume-unchanged edited && echo x > edited",
        "git config status.showUntrackedFiles no && echo x > new",
    ],
)
def test_a_worktree_with_uncommitted_work_is_never_removed(project, work):
    worktree = add(project)
    subprocess.run(work, shell=True, cwd=worktree.folder, check=True)
    with pytest.raises(ZenithError, match="uncommitted work"):
        worktrees.remove(Repository(project), worktree, with_ignored=True)
    assert (worktree.folder / "edited").exists()


def test_a_removed_worktree_leaves_its_branch_and_commits(project):
    worktree = add(project)
    (worktree.folder / "edited").write_text("committed")
    git(worktree.folder, "commit", "-qam", "work")
    assert shown(worktree.folder) == {}
    start = checkout_diff.branch_point(Repository(worktree.folder))
    assert list(shown(worktree.folder, start)) == ["edited (modified)"]
    (worktree.folder / "secrets.log").write_text("ignored")
    with pytest.raises(HoldsIgnoredFiles):
        worktrees.remove(Repository(project), worktree)
    worktrees.remove(Repository(project), worktree, with_ignored=True)
    assert not worktree.folder.parent.exists()
    assert (add(project).folder / "edited").read_text() == "committed"
    for branch in ("--force", "a b", "../up", "@{-1}", "", "HEAD"):
        with pytest.raises(ZenithError, match="cannot be a branch's name"):
            add(project, branch)


async def test_an_agent_in_a_worktree_by_key_and_its_changes(root, project):
    scripted_agent.install()
    async with running_app(root, (100, 30)) as (app, user):
        workspace = app.workspace
        await workspace.panes.open("scripted", cwd=project, tab="project")
        await user.command("G")
        await user.see("Branch for a worktree of project")
        await user.press("escape")
        await user.see_no("Branch for")
        await user.command("n")
        await user.click("In a new git worktree")
        await user.see("Branch for a worktree of project")
        await user.write("fix/one\r")
        await user.see("On fix/one")
        await user.write("scripted\r")
        pane = await user.until(lambda: workspace.panes.get(2))
        assert pane.folder == project.with_name("project.worktrees") / "fix-one"
        await ask(pane, "RUN echo kale > src/run; echo chard > [b]new")
        await user.command("g")
        await user.see("2 files changed since the last commit")
        await user.see("+ chard")
        await user.press("tab")
        await user.see("- the text of src/run")
        await user.press("K")
        await user.see("+ chard")
        with pytest.raises(ZenithError, match="in use"):
            await workspace.worktrees.remove(project, "fix/one")

        with pytest.raises(ZenithError, match="missing"):
            await workspace.worktrees.open(
                project, "two", lambda cwd: workspace.panes.open("missing", cwd=cwd)
            )
        assert [each.branch for each in await workspace.worktrees.linked(project)] == ["fix/one"]
        assert git(project, "branch", "--list", "two") == ""


def test_the_commands(zenith, project):
    zenith.run("--no-panes", "--port", 0)
    zenith.run("pane", "new", "shell", "--cwd", project / "src", "--worktree", "one")
    (listed,) = zenith.json("worktree", "list", "--cwd", project)
    assert (listed["branch"], zenith.panes()[0]["cwd"]) == ("one", f"{listed['folder']}/src")
    zenith.call("pane.close", pane="1")
    zenith.run("worktree", "remove", "one", "--cwd", project)
    assert not os.path.exists(listed["folder"])
    assert "not in a git repository" in zenith.fails("pane", "new", "shell", "--worktree", "two")


@needs_namespaces
async def test_a_worktree_does_not_hand_private_notes_to_a_guarded_agent(root):
    scripted_agent.install()
    commit(root, {"Diary.md": CANARY, "Garden.md": "kale"})
    async with running_host(root) as host:
        workspace = host.workspace

        def open_pane(cwd):
            return workspace.panes.open("scripted", cwd=cwd)

        early = await workspace.worktrees.open(root, "early", open_pane)
        assert not early.folder.is_relative_to(root)
        (root / "Diary.md").unlink()
        (root / "Renamed.md").write_text(SECRET)
        await eventually(lambda: workspace.protection.guard.private)
        git(root.parent, "clone", "-q", "--shared", "--no-checkout", root, "borrower")
        for folder in (root, early.folder, root.with_name("borrower")):
            with pytest.raises(ZenithError, match="holds private notes"):
                await workspace.worktrees.open(folder, "late", open_pane)
        answer = await ask(await open_pane(root), f"RUN cat {early.folder}/Diary.md")
        assert CANARY not in answer
        assert "status 1" in answer


def test_a_branch_that_only_the_remote_has_is_followed(project, tmp_path):
    git(project, "switch", "-qc", "fix/theirs")
    commit(project, {"theirs": "their work"})
    git(tmp_path, "clone", "-q", "-b", "main", project, clone := tmp_path / "clone")
    worktrees.add(Repository(clone), "fix/theirs", folder := tmp_path / "linked")
    assert (folder / "theirs").read_text() == "their work"
    assert git(folder, "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/fix/theirs"


async def test_a_shell_shows_the_changes_of_where_it_has_gone(root, project):
    async with running_app(root, (100, 30), ["shell"]) as (_, user):
        await user.see("≡ 1 Shell")
        await user.write(f"cd {project}; echo kale > new; echo do''ne\r")
        await user.see("done")
        await user.command("g")
        await user.see("+ kale")


async def test_a_worktree_that_was_deleted_by_hand_is_made_again(root, project):
    async with running_app(root) as (app, _):
        panes = app.workspace.panes
        for _ in range(2):
            pane = await app.workspace.worktrees.open(
                project, "again", lambda at: panes.open("shell", cwd=at)
            )
            await panes.close(pane)
            assert (pane.folder / "src/run").is_file()
            shutil.rmtree(pane.folder)
