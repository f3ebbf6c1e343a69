"""The watcher, on real files."""

import os
import shutil
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.support.waiting import eventually
from zenith_tui.vault import watch_process
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.file_stamps import FileStamps
from zenith_tui.vault.inotify import Inotify
from zenith_tui.vault.presence import Presence, VaultGone


@pytest.fixture(autouse=True)
def notes(root: Path) -> None:
    (root / "Work/Deep").mkdir(parents=True)
    for name in ("Inbox.md", "Work/Deep/Plan.md"):
        (root / name).write_text(name)


@pytest.fixture
async def watcher(root: Path) -> AsyncIterator[VaultWatcher]:
    watcher = VaultWatcher(root)
    watcher.start()
    await eventually(lambda: watcher.is_watching)
    yield watcher
    await watcher.close()


async def test_changes_are_reported_through_a_kill_and_a_replaced_vault(root, watcher):
    files, dot_files, states = set(), set(), []
    watcher.files_changed.connect(files.update)
    watcher.dot_files_changed.connect(dot_files.update)
    watcher.state_changed.connect(lambda: states.append(watcher.problem))
    watcher.restarted.connect(lambda: states.append("restarted"))
    (root / ".git").mkdir()
    (root / ".git/HEAD").touch()
    (root / "Work").rename(root / ".trash")
    await eventually(lambda: files == {"Work", "Work/Deep", "Work/Deep/Plan.md"})
    await eventually(lambda: dot_files == {".trash", ".trash/Deep", ".trash/Deep/Plan.md"})

    os.kill(watcher.pid, signal.SIGTERM)
    await eventually(lambda: len(states) == 3)
    assert "not being noticed" in states[0]
    assert states[1:] == ["restarted", None]

    files.clear()
    away = root.rename(root.with_name("away"))
    await eventually(lambda: not watcher.is_present)
    shutil.copytree(away, root)
    await eventually(lambda: watcher.is_present)
    assert states[3:] == [str(VaultGone(root)), "restarted", None]
    (root / "Inbox.md").write_text("in the copy")
    await eventually(lambda: files == {"Inbox.md"})


@pytest.mark.skipif(sys.platform == "win32", reason="stops a process")
async def test_a_watcher_that_hangs_is_noticed_and_replaced(root, watcher, monkeypatch):
    monkeypatch.setattr("zenith_tui.vault.changes._SILENCE_SECONDS", 1)
    os.kill(watcher.pid, signal.SIGTERM)  # the next has that limit
    await watcher.state_changed.until(lambda: not watcher.is_watching)
    await watcher.state_changed.until(lambda: watcher.is_watching)
    monkeypatch.setattr("zenith_tui.vault.changes._SILENCE_SECONDS", 60)
    os.kill(hung := watcher.pid, signal.SIGSTOP)
    await watcher.state_changed.until(lambda: not watcher.is_watching)
    assert "has not answered" in watcher.problem
    await eventually(lambda: watcher.is_watching)
    assert not psutil.pid_exists(hung)


def reports(root, monkeypatch, *steps):
    """What the watch sends, as each step follows the last report. The vault then leaves, which ends it."""
    sent, waiting = [], [*steps, lambda: root.rename(root.with_name("away"))]

    def send(event, paths=()):
        sent.append((event, *sorted(paths)))
        if waiting:
            waiting.pop(0)()

    monkeypatch.setattr(watch_process, "_send", send)
    watch_process.FolderWatch(root, Presence(root)).run()
    return sent


@pytest.mark.skipif(sys.platform != "linux", reason="other systems split and repeat events")
@pytest.mark.parametrize("uses_inotify", [True, False])
def test_folders_are_followed_as_they_come_move_and_leave(root, monkeypatch, uses_inotify):
    monkeypatch.setattr(watch_process, "_USES_INOTIFY", uses_inotify)
    monkeypatch.setattr(watch_process, "_PRESENCE_MS", 100)
    for name in ("RESCAN_SECONDS", "HEARTBEAT_SECONDS"):
        monkeypatch.setattr(watch_process, name, 600)
    outside = root.with_name("outside")
    sent = reports(
        root,
        monkeypatch,
        lambda: (root / "Work").rename(root / "Job"),
        (root / "Job/Deep/New.md").touch,
        lambda: (root / "Job/Deep").rename(outside),
        lambda: outside.rename(root / "Back"),
        (root / "Back/New.md").unlink,
    )
    assert sent == [
        ("watching",),
        ("files", "Job", "Job/Deep", "Job/Deep/Plan.md", "Work", "Work/Deep", "Work/Deep/Plan.md"),
        ("files", "Job/Deep/New.md"),
        ("files", "Job/Deep", "Job/Deep/New.md", "Job/Deep/Plan.md"),
        ("files", "Back", "Back/New.md", "Back/Plan.md"),
        ("files", "Back/New.md"),
    ]


def test_a_quiet_watch_says_that_it_is_alive(root, monkeypatch):
    monkeypatch.setattr(watch_process, "_PRESENCE_MS", 10)
    monkeypatch.setattr(watch_process, "HEARTBEAT_SECONDS", 0.05)
    assert reports(root, monkeypatch, *[lambda: None] * 5)[-1] == ("alive",)


@pytest.mark.parametrize(("refusal", "state"), [(None, "watching"), (OSError("no watches left"), "polling")])
def test_a_rescan_finds_what_no_event_told(root, monkeypatch, refusal, state):
    def watch_that_drops_everything(*_, **__):
        if refusal:
            raise refusal
        while True:
            yield set()

    monkeypatch.setattr(watch_process, "_USES_INOTIFY", False)
    monkeypatch.setattr("watchfiles.watch", watch_that_drops_everything)
    monkeypatch.setattr(watch_process, "_PRESENCE_MS", 10)
    for name, value in [("SECONDS", 0), ("CPU_SHARE", 1)]:
        monkeypatch.setattr(watch_process, f"RESCAN_{name}", value)
        monkeypatch.setattr(watch_process, f"POLL_{name}", value)
    sent = reports(root, monkeypatch, lambda: (root / "Inbox.md").write_text("unannounced"))
    assert sent == [(state,), ("files", "Inbox.md")]


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
def test_events_that_the_system_dropped_ask_for_a_scan(root):
    most = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if most > 20_000:
        pytest.skip("this system's queue takes too long to fill")
    with closing(Inotify(str(root))) as inotify:
        inotify.add("")
        for number in range(most + 1):
            os.utime(root / ("Inbox.md", "Work")[number % 2])  # the same event twice would count once
        assert inotify.wait(0, 0) == {"Inbox.md", "Work", ""}


def test_a_folder_that_cannot_be_listed_is_not_gone(root, monkeypatch):
    stamps = FileStamps(root)
    stamps.scan()

    def refuse(_):
        raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        assert stamps.scan() == []
    (root / "Work/Deep/Plan.md").unlink()
    assert stamps.scan() == ["Work/Deep/Plan.md"]


def test_neither_an_empty_folder_nor_another_vault_is_the_vault(root):
    presence = Presence(root)
    away = root.rename(root.with_name("away"))
    for step in (lambda: None, root.mkdir, (root / ".obsidian").mkdir, (root / "Recipes.md").touch):
        step()
        with pytest.raises(VaultGone):
            presence.require()
    shutil.rmtree(root)
    away.rename(root)
    presence.require()
