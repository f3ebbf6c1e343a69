"""The masks, seen from inside the namespace while the vault changes outside."""

import asyncio
import contextlib
import json
import os
import random
import shutil
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import pytest

from tests.support.canary import SECRET, failing, needs_namespaces, plain_launch
from tests.support.waiting import eventually
from zenith_tui import paths
from zenith_tui.agents.guard.namespace import Namespace
from zenith_tui.agents.guard.protected import Kind, Protected
from zenith_tui.agents.guard.vault_guard import VaultGuard
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.process.job import start_job
from zenith_tui.storage import write_atomically
from zenith_tui.vault.changes import VaultWatcher

pytestmark = needs_namespaces

READABLE = """
import json, os
files = [os.path.join(folder, name)[2:] for folder, _, names in os.walk(".") for name in names]
print(json.dumps(sorted(file for file in files if os.access(file, os.R_OK))))
"""
NAMES = [
    "a.md",
    "b c.md",
    "new\nline.md",
    "back\\040slash.md",
    "caf\udce9.md",
    "x/名.md",
    "x/y/z.md",
    ".trash/t.md",
]


@pytest.fixture
def changes(root: Path) -> VaultWatcher:
    """Never started: a test says what it reports."""
    return VaultWatcher(root)


@pytest.fixture
async def guard(
    root: Path, changes: VaultWatcher, monkeypatch: pytest.MonkeyPatch
) -> AsyncIterator[VaultGuard]:
    monkeypatch.setattr("zenith_tui.agents.guard.vault_guard.SETTLE", 0.1)
    monkeypatch.setattr("zenith_tui.agents.guard.vault_guard.RETRY", 0.05)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(Path.home() / "run"))
    (Path.home() / "run").mkdir()
    (root / "first.md").write_text(SECRET)
    guard = VaultGuard(Config(root), changes)
    await guard.for_launch()
    assert await guard.masked_namespace()
    yield guard
    await guard.close()


async def run(guard: VaultGuard, folder: Path, script: str) -> Any:
    """What the script prints as JSON, behind the masks."""
    argv = [sys.executable, "-S", "-c", script]
    launch = await guard.namespace.enclose(plain_launch(folder, argv))
    job = await start_job(launch.argv, env=launch.env, cwd=launch.cwd)
    try:
        return json.loads(await job.stdout.read())
    finally:
        await job.close()


async def readable(guard: VaultGuard, folder: Path) -> list[str]:
    return await run(guard, folder, READABLE)


async def until_readable(guard: VaultGuard, folder: Path, expected: list[str]) -> None:
    for _ in range(200):
        if (seen := await readable(guard, folder)) == expected:
            break
        await asyncio.sleep(0.05)
    assert seen == expected


async def settled(guard: VaultGuard) -> None:
    """Until it has lifted every mask that it is going to."""
    await guard.current()
    await eventually(lambda: not guard._settling or guard._settling.done())


@pytest.mark.parametrize("seed", range(3))
async def test_after_any_changes_exactly_the_private_notes_are_masked(
    guard: VaultGuard, root: Path, seed: int
) -> None:
    chance = random.Random(seed)
    for _ in range(150):
        note, other = (root / name for name in chance.sample(NAMES, 2))
        for each in (note, other):
            each.parent.mkdir(parents=True, exist_ok=True)
        text = chance.choice([SECRET, "public"])
        match chance.randrange(9):
            case 0 | 1:
                note.write_text(text)
            case 2 | 3:
                write_atomically(note, text.encode())
            case 4 | 5 if note.exists():
                note.replace(other)
            case 6:
                note.unlink(missing_ok=True)
            case 7 if (root / "x").exists():
                (root / "x").rename(root / f"moved {chance.random()}")
        await asyncio.sleep(chance.choice([0, 0, 0.004]))
    public = sorted(str(each.relative_to(root)) for each in root.rglob("*.md") if each.read_text() != SECRET)
    await until_readable(guard, root, public)


async def test_a_note_that_a_save_has_emptied_keeps_its_mask_for_a_while(
    guard: VaultGuard, root: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("zenith_tui.agents.guard.vault_guard.SETTLE", 60)
    (root / "first.md").write_text("")
    assert not await guard.current()
    assert await readable(guard, root) == []
    assert guard._judge({str(root / "first.md")}) == ([], True)


async def test_a_large_vault_is_known_from_its_watcher_while_that_works(
    root: Path, changes: VaultWatcher, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("zenith_tui.agents.guard.vault_guard.LARGE_VAULT", -1)
    guard, changes.is_watching = VaultGuard(Config(root), changes), True
    assert not await guard.current()
    for name in ("reported.md", ".reported.md", "unreported.md"):
        (root / name).write_text(SECRET)
    changes.files_changed.emit(["reported.md"])
    changes.dot_files_changed.emit([".reported.md"])
    assert (await guard.current()).names == ("reported.md", ".reported.md")
    changes.is_watching = False
    assert "unreported.md" in (await guard.current()).names
    await guard.close()


def write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


async def test_no_mask_is_lifted_from_a_vault_that_left_and_its_copy_gets_its_own(
    guard: VaultGuard, root: Path
) -> None:
    write(root, {"Life/Diary/Monday.md": "untagged", ".git/HEAD": "", ".first.md.swp": "", "public.md": ""})
    guard._config.set("private_folders", ["Life/Diary"])
    before, shown = await guard.current(), [".git/WHY-IS-THIS-EMPTY", "public.md"]
    moved = root.rename(root.with_name("moved"))
    await settled(guard)
    assert guard.private == before
    with pytest.raises(ZenithError, match="vault is gone"):
        await guard.for_launch()
    write_atomically(moved / "first.md", SECRET.encode())
    await until_readable(guard, moved, shown)

    write(moved, {"second.md": SECRET})
    shutil.copytree(moved, root)
    (moved / "second.md").unlink()
    await until_readable(guard, root, shown)
    assert (await guard.for_launch()).names == ("Life/Diary/", "first.md", "second.md")
    await settled(guard)
    assert await readable(guard, moved) == await readable(guard, root) == shown
    assert await run(guard, root, "import os; print(os.system('mv Life X 2>&-'))")


async def test_masks_cover_all_that_the_policy_hides(guard: VaultGuard, root: Path) -> None:
    write(root, {"Diary/Monday.md": "one", "Diary/Tuesday.md": "two", "Inner/Letters/a.md": "three"})
    write(root, {"Inner/.obsidian/app.json": "{}", "scan.png": "x", "public.md": ""})
    Config(root / "Inner").set("private_folders", ["Letters"], "vault")
    guard._config.set("private_folders", ["Diary"])
    await guard.current()
    shown = ["Inner/.obsidian/app.json", "public.md"]
    await until_readable(guard, root, [*shown, "scan.png"])

    write(root, {"first.md": f"{SECRET}![[scan.png]]"})
    await until_readable(guard, root, shown)
    (root / ".trash").mkdir()
    (root / "Diary/Monday.md").rename(root / ".trash/Monday.md")
    await until_readable(guard, root, shown)
    (root / "Diary").rename(root / "Journal")
    await eventually(lambda: "Journal/" in guard.private.names)
    write(root, {"Journal/Wednesday.md": "four"})
    await settled(guard)
    assert await readable(guard, root) == shown
    write(root, {"public.md": "![[scan.png]]"})
    await until_readable(guard, root, [*shown, "scan.png"])


async def test_what_arrives_is_masked_without_waiting_for_the_host(
    guard: VaultGuard, root: Path, home: Path
) -> None:
    write(root, {"Diary/a.md": "a", "Diary/2024/b.md": "b", "Work/c.md": SECRET, "public.md": ""})
    guard._config.set("private_folders", ["Diary"])
    await settled(guard)
    async with guard._lock:
        (root / "Diary/a.md").rename(root / "Renamed.md")
        (root / ".trash").mkdir()
        (root / "Diary/2024/b.md").rename(root / ".trash/b.md")
        await until_readable(guard, root, ["public.md"])
        write(home, {"backup/c.md": SECRET})
        shutil.rmtree(root / "Work")
        (home / "backup").rename(root / "Work")
        await until_readable(guard, root, ["public.md"])


async def test_no_mask_is_lifted_from_a_copy_that_is_still_being_made(
    guard: VaultGuard, root: Path, changes: VaultWatcher
) -> None:
    changes.is_present = False
    (root / "first.md").write_text("")
    await settled(guard)
    assert await readable(guard, root) == []
    changes.is_present = True
    await until_readable(guard, root, ["first.md"])


async def test_a_folder_that_cannot_be_listed_is_masked_until_it_can(guard: VaultGuard, root: Path) -> None:
    with failing(os, "listdir", root / "New"):
        write(root, {"New/private.md": SECRET, "New/public.md": ""})
        await settled(guard)
        assert await readable(guard, root) == []
    await until_readable(guard, root, ["New/public.md"])
    with failing(os, "listdir", root), pytest.raises(ZenithError, match="cannot be listed"):
        await guard.for_launch()
    await eventually(lambda: not guard.why_unknown)
    assert await readable(guard, root) == ["New/public.md"]


async def test_while_a_fault_hides_what_is_private_everything_is_masked(
    guard: VaultGuard, root: Path
) -> None:
    write(root, {"Diary/Monday.md": "untagged", "public.md": ""})
    write_atomically(paths.settings_file(), b'private_folders = ["Diary"')
    guard._config.reload()
    await until_readable(guard, root, [])
    write_atomically(paths.settings_file(), b'private_folders = ["Diary"]')
    guard._config.reload()
    await until_readable(guard, root, ["public.md"])


async def test_nothing_is_launched_while_a_mask_is_missing(
    guard: VaultGuard, root: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    async def refuse(*_: object) -> None:
        raise ZenithError("no space left for mounts")

    with monkeypatch.context() as patch:
        patch.setattr(Namespace, "hide", refuse)
        patch.setattr(Namespace, "hide_files", refuse)
        write(root, {"second.md": SECRET})
        await guard.for_launch()
        with pytest.raises(ZenithError, match="cannot be hidden: no space left"):
            await guard.masked_namespace()
        running = Protected(plain_launch(root, []), Kind.NAMESPACE, guard)
        assert running.label == "unprotected"
    await eventually(lambda: running.label == "guarded")
    assert await readable(guard, root) == []
    with pytest.raises(ZenithError, match="name too long"):  # the daemon does report a failure
        await guard.namespace.hide_files([str(root / ("x" * 300))])


async def test_a_namespace_that_failed_once_is_tried_again(
    root: Path, changes: VaultWatcher, monkeypatch: pytest.MonkeyPatch
) -> None:
    async def refuse(_: Namespace) -> None:
        raise ZenithError("too many open files")

    write(root, {"first.md": SECRET})
    guard = VaultGuard(Config(root), changes)
    with monkeypatch.context() as patch:
        patch.setattr(Namespace, "start", refuse)
        await guard.for_launch()
        assert not await guard.masked_namespace()
    await guard.for_launch()
    assert await guard.masked_namespace()
    assert await readable(guard, root) == []
    await guard.close()


async def connects(guard: VaultGuard, place: Path) -> bool:
    script = f"import socket; print(socket.socket(socket.AF_UNIX).connect_ex({place.name!r}))"
    return await run(guard, place.parent, script) == 0


def listening(place: Path) -> socket.socket:
    place.parent.mkdir(parents=True, exist_ok=True)
    place.unlink(missing_ok=True)
    server = socket.socket(socket.AF_UNIX)
    with contextlib.chdir(place.parent):  # its whole path may be too long for a socket
        server.bind(place.name)
    server.listen()
    return server


async def test_obsidians_socket_is_masked_whenever_it_is_made(guard: VaultGuard, home: Path) -> None:
    with listening(home / "other.sock"):
        assert await connects(guard, home / "other.sock")
    for folder in (".", ".", "run", "run/.flatpak/md.obsidian.Obsidian/xdg-run"):
        with listening(place := home / folder / ".obsidian-cli.sock"):
            await settled(guard)
            assert not await connects(guard, place)


async def test_agents_have_their_own_folders_for_tmux_and_the_clis_daemons(
    guard: VaultGuard, root: Path
) -> None:
    folders = [f"/tmp/{name}-{os.getuid()}" for name in ("tmux", "cc-daemon", "codex-daemon", "cc-socks")]
    folders += ["/tmp/cc-socks"] if os.access("/tmp/cc-socks", os.W_OK) else []  # it may be another user's
    inside = await run(guard, root, f"import os; print([os.stat(each).st_dev for each in {folders}])")
    assert {os.stat(each).st_dev for each in folders}.isdisjoint(inside)


async def test_the_hosts_new_socket_is_shown_and_no_other(
    root: Path, changes: VaultWatcher, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(paths, "runtime_dir", lambda: paths.private_dir(tmp_path / "run/user"))
    write(root, {"first.md": SECRET})
    guard = VaultGuard(Config(root), changes)
    await guard.for_launch()
    namespace = await guard.masked_namespace()
    for mishap in ("none", "the daemon is killed", "the folder is removed", "the daemon is killed"):
        if "killed" in mishap:
            namespace._daemon.kill()
            killed = namespace._daemon
            await eventually(lambda: namespace._daemon is not killed)  # noqa: B023
        elif "removed" in mishap:
            shutil.rmtree(tmp_path / "run")
        with listening(ours := paths.control_socket(root)), listening(other := ours.with_name("other.sock")):
            await namespace.cover_again()
            assert (await connects(guard, ours), await connects(guard, other)) == (True, False)
    daemon = namespace._daemon
    shutil.rmtree(tmp_path / "run")
    (tmp_path / "run").touch()  # which nothing can cover
    with pytest.raises(ZenithError, match="Not a directory"):
        await namespace.cover_again()
    assert await readable(guard, root) == []
    assert namespace._daemon is daemon
    await guard.close()


async def test_a_cleaner_that_removes_the_cache_uncovers_nothing(guard: VaultGuard, root: Path) -> None:
    shutil.rmtree(paths.cache_root().parent)
    (paths.cache_dir(root) / "index").write_text(SECRET)
    write(root, {"second.md": SECRET})
    await settled(guard)
    assert await readable(guard, root) == await readable(guard, paths.cache_root()) == []


async def test_it_is_reported_when_no_more_masks_can_be_made(guard: VaultGuard, root: Path) -> None:
    shutil.rmtree(paths.state_root())
    write(root, {"second.md": SECRET})
    await guard.current()
    assert "state folder was removed" in guard.problem


async def test_a_clis_databases_and_logs_are_masked_whenever_they_are_made(
    guard: VaultGuard, root: Path, home: Path
) -> None:
    codex = home / ".codex"
    write(codex, {"config.toml": "", "state_5.sqlite": SECRET, "goals_1.sqlite": "", "history.jsonl": SECRET})
    script = f"import os; print(flush=True); input(); os.chdir({str(codex)!r}){READABLE}"
    launch = plain_launch(root, [sys.executable, "-S", "-c", script])
    launch = await guard.namespace.enclose(launch, [Profiles().get("codex")])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    agent = await asyncio.create_subprocess_exec(*launch.argv, **pipes)
    await agent.stdout.readline()
    write(codex, {"state_5.sqlite-wal": SECRET, "sessions/later.jsonl": SECRET})
    write_atomically(codex / "history.jsonl", SECRET.encode())
    await settled(guard)
    seen = json.loads((await agent.communicate(b"\n"))[0])
    launch.clean_up()
    assert seen == [".zenith-tui/goals_1.sqlite", "config.toml", "goals_1.sqlite", "session_index.jsonl"]
    assert launch.env["CODEX_SQLITE_HOME"] == str(codex.resolve() / ".zenith-tui")
