"""Junctions, shares and long paths: real ones on Windows, and elsewhere as Python shows them there."""

import contextlib
import os
import re
import stat
import sys
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

import zenith_tui
from tests.support.agent import put
from zenith_tui import windows_paths
from zenith_tui.agents.conversations.past import PastTurn
from zenith_tui.agents.guard import copies, rules
from zenith_tui.agents.guard.private_paths import PrivatePaths
from zenith_tui.config import Config, Settings
from zenith_tui.errors import ZenithError
from zenith_tui.mcp.host_tools import ide
from zenith_tui.vault import disk
from zenith_tui.vault.file_stamps import FileStamps
from zenith_tui.vault.index import index_requests
from zenith_tui.vault.index.index_snapshot import IndexSnapshot
from zenith_tui.vault.index.storage.index_file import open_tables
from zenith_tui.vault.index.worker.dispatcher import dispatch
from zenith_tui.vault.index.worker.index_view import IndexView
from zenith_tui.vault.index.worker.indexer import Indexer
from zenith_tui.vault.privacy.files import entries_below
from zenith_tui.vault_marks import marks_of
from zenith_tui.workspace.conversations.seen_notes import notes_seen

UNDER_WINE = "WINEPREFIX" in os.environ and sys.platform == "win32"
MOUNT_POINT, ONEDRIVE = 0xA000_0003, 0x9000_601A


@pytest.fixture(autouse=True)
def on_windows(monkeypatch):
    monkeypatch.setattr(windows_paths, "ON_WINDOWS", True)


class Entry:
    """A symlink to a folder poses as a junction: a folder with a reparse tag."""

    def __init__(self, entry):
        self.name, self.path, self.inode, self.is_file = entry.name, entry.path, entry.inode, entry.is_file

    def is_dir(self, follow_symlinks=True):
        return os.path.isdir(self.path)

    def is_symlink(self):
        return False

    def stat(self, follow_symlinks=True):
        return os.stat(self.path) if follow_symlinks else os.lstat(self.path)


class Listing(list, contextlib.AbstractContextManager):
    def __exit__(self, *_):
        pass


@pytest.fixture
def junction(monkeypatch):
    if UNDER_WINE:
        pytest.skip("Wine has no junctions")
    if sys.platform == "win32":
        import _winapi

        yield lambda target, link: _winapi.CreateJunction(str(target), str(link))
        return
    lstat, scandir, realpath = os.lstat, os.scandir, os.path.realpath

    def tagged(place, **options):
        found = lstat(place, **options)
        if not stat.S_ISLNK(found.st_mode):
            return found
        fields = {name: getattr(found, name) for name in dir(found) if name.startswith("st_")}
        return SimpleNamespace(**fields | {"st_mode": stat.S_IFDIR | 0o777, "st_reparse_tag": MOUNT_POINT})

    def followed(place, **options):
        with monkeypatch.context() as patch:
            patch.setattr(os, "lstat", lstat)
            return realpath(place, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "lstat", tagged)
        patch.setattr(os, "scandir", lambda folder: Listing(map(Entry, scandir(folder))))
        patch.setattr(os.path, "realpath", followed)
        yield os.symlink


def test_no_walk_enters_a_junction(root, tmp_path, junction):
    put(root, {"Open.md": "radish", "Diary/Monday.md": "radish"})
    put(tmp_path, {"outside/Far.md": "radish"})
    marks = marks_of(root)
    junction(tmp_path / "outside", root / "Out")
    junction(root / "Diary", root / "Alias")
    junction(root, root / "Circle")
    own = {"Open.md", "Diary/Monday.md"}

    assert set(disk.walk(root)) == own
    inodes = {place.stat().st_ino for place in (root / "Diary/Monday.md", tmp_path / "outside/Far.md")}
    assert list(disk.with_inodes(root, inodes)) == ["Diary/Monday.md"]
    assert {path for path, _ in entries_below(f"{root}/", "", [])} == {*own, "Diary"}
    assert {path for path in FileStamps(root).scan() if path.endswith(".md")} == own
    assert len(marks_of(root)) == len(marks) + 3
    with IndexSnapshot(Config(root)) as snapshot:
        assert set(snapshot.compare()) == own

    settings = Settings(private_folders=["Diary"])
    indexer = Indexer(root, open_tables(root, settings), settings)
    with contextlib.closing(indexer.tables.db):
        indexer.catch_up()
        indexer.update(["Out", "Alias", "Alias/Monday.md"])
        while indexer.pending:
            indexer.index_some(lambda: False)
        view = IndexView(indexer)
        assert [hit.path for hit in dispatch(view, index_requests.SearchNotes("radish")).hits] == ["Open.md"]
        assert dispatch(view, index_requests.ListSymlinks()) == ["Out"]


def test_every_walk_asks_the_one_function():
    mistakes = re.compile(r"is_dir\(follow_symlinks=False\)|path\.islink\(")
    sources = Path(zenith_tui.__file__).parent.rglob("*.py")
    assert [file.name for file in sources if mistakes.search(file.read_text("utf-8"))] == ["windows_paths.py"]


def test_a_onedrive_folder_is_no_link():
    assert not windows_paths.is_link_status(SimpleNamespace(st_mode=stat.S_IFDIR, st_reparse_tag=ONEDRIVE))


@pytest.mark.parametrize(
    "given",
    [
        *(r"\\host\share\a.md", "//host/share/a.md", r"/\host/share/a.md", r"\\?\UNC\host\share\a.md"),
        *(
            r"\\.\pipe\a.md",
            r"\\?\C:\a.md",
            r"\??\UNC\host\share\a.md",
            "C:/Temp/COM1.md",
            "conin$",
            "a/nul .md",
        ),
    ],
)
def test_a_share_or_device_is_refused_before_the_disk_is_asked(root, given, monkeypatch):
    def asked(place, **_):
        pytest.fail(f"{place} was opened")

    turn = PastTurn("", shown=[f"see {given}"])
    with monkeypatch.context() as patch:
        for module, name in ((os, "stat"), (os, "lstat"), (os.path, "realpath")):
            patch.setattr(module, name, asked)
        for locate in (disk.locate, ide.vault_path, ide._locate):
            with pytest.raises(ZenithError, match="network share or a device"):
                locate(root, given)
        patch.setattr(os.path, "isfile", lambda place: place.startswith(given) and asked(place))
        assert notes_seen(root, "", turn, PrivatePaths()) == {}


def test_a_git_file_does_not_lead_to_a_share(root, tmp_path):
    put(tmp_path, {"elsewhere/HEAD": ""})
    put(root, {".git": f"gitdir: //{tmp_path.as_posix().lstrip('/')}/elsewhere"})
    assert str(tmp_path / "elsewhere") not in copies.histories([str(root)])


def test_the_share_of_the_vault_and_plain_names_pass():
    root = PureWindowsPath(r"\\nas\home\Notes")
    for given in (
        r"\\NAS\home\Notes\a.md",
        "//nas/home/Notes/a.md",
        r"Z:\a.md",
        "Console.md",
        "/a/Aux list.md",
    ):
        assert not windows_paths.is_share_or_device(given, root)
    assert windows_paths.is_share_or_device(r"\\nas\home2\a.md", root)


def test_a_share_is_known_by_its_mapped_drives(monkeypatch):
    shares = {"Y:": r"\\nas\home2", "Z:": r"\\NAS\home", "N:": r"\\nas\home\Notes"}
    monkeypatch.setattr(windows_paths, "_share_of", lambda drive: shares.get(drive, ""))
    note = r"\\nas\home\Notes\a.md"
    assert rules._under_every_name([note, r"C:\b"], []) == [r"C:\b", note, r"N:\a.md", r"Z:\Notes\a.md"]
    assert [windows_paths.on_share(each) for each in (r"n:\a.md", r"C:\b")] == [note, r"C:\b"]


@pytest.mark.skipif(sys.platform != "win32", reason="asks Windows")
def test_an_unmapped_share_has_no_drive():
    assert windows_paths.on_mapped_drives(r"\\nas\none") == []


def test_a_long_path_is_read(root):
    if sys.platform == "win32":
        import ctypes

        peb = ctypes.WinDLL("ntdll").RtlGetCurrentPeb
        peb.restype = ctypes.c_void_p
        assert ctypes.string_at(peb(), 4)[3] & 0x80
    path = "/".join(["folder" * 20] * 3) + "/a.md"
    put(root, {path: "far"})
    assert [disk.read_bytes(root, each) for each in disk.walk(root)] == [b"far"]
    if not UNDER_WINE:  # its GetFinalPathNameByHandle fails on a long path
        assert disk.locate(root, path) == path
