"""Where settings, state and Claude Desktop's file are on macOS and Windows."""

import sys
from types import SimpleNamespace

import pytest

from tests.support.agent import put
from zenith_tui import paths
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.mcp import client_entries

SUPPORT = "Library/Application Support"
PRIVATE = 'private_folders = ["Diary"]'


@pytest.fixture
def shell(home, monkeypatch):
    """A Mac with XDG variables. After `undo()`, it is a desktop app on that Mac."""
    if sys.platform == "win32":
        pytest.skip("makes symlinks")
    for module in (paths, client_entries):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="darwin"))
    with pytest.MonkeyPatch.context() as variables:
        for kind in ("config", "state", "cache", "data"):
            variables.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
        yield variables


def folders():
    return [paths.config_dir(), paths.state_root(), paths.cache_root(), paths.data_dir()]


def test_a_shell_and_a_desktop_app_use_the_same_folders(shell, home):
    in_shell = folders()
    assert in_shell[:2] == [home / SUPPORT / "zenith-tui", home / SUPPORT / "zenith-tui/state"]
    assert client_entries.outside_clients()["claude-desktop"].file.path.parent == home / SUPPORT / "Claude"
    shell.undo()
    assert folders() == in_shell


def test_what_is_in_an_xdg_folder_stays_in_force_for_both(shell, home, root):
    put(home, {"config/zenith-tui/config.toml": PRIVATE, "state/zenith-tui/key/history.db": ""})
    in_shell = folders()
    assert paths.settings_file().resolve() == home / "config/zenith-tui/config.toml"
    assert paths.state_root() == home / "state/zenith-tui"
    shell.undo()
    assert folders() == in_shell
    assert list(Config(root).settings.private_folders) == ["Diary"]


def test_a_desktop_app_that_runs_first_finds_the_usual_xdg_folder(shell, home):
    shell.undo()
    put(home, {".config/zenith-tui/config.toml": PRIVATE})
    assert paths.settings_file().read_text() == PRIVATE


@pytest.mark.parametrize("name", ["config.toml", "vaults/a.toml"])
@pytest.mark.parametrize("second", [f"{SUPPORT}/zenith-tui", ".config/zenith-tui"])
def test_the_same_settings_in_two_places_are_refused(shell, home, name, second):
    put(home, {f"config/zenith-tui/{name}": PRIVATE, f"{second}/{name}": ""})
    with pytest.raises(ZenithError, match="settings in both"):
        paths.config_dir()


@pytest.mark.parametrize("first", ["config/zenith-tui", f"{SUPPORT}/zenith-tui"])
@pytest.mark.parametrize("later", ["config/zenith-tui", ".config/zenith-tui", f"{SUPPORT}/zenith-tui"])
def test_settings_that_are_added_later_count_in_any_of_the_places(shell, home, root, first, later):
    put(home, {f"{first}/profiles/mine.toml": "", f"{SUPPORT}/zenith-tui/vaults/.DS_Store": ""})
    folders()
    put(home, {f"{later}/config.toml": PRIVATE, "config/zenith-tui/vaults/a.toml": ""})
    assert Config(root).settings.private_folders == ["Diary"]
    assert (paths.user_profiles_dir() / "mine.toml").exists()
    assert (paths.config_dir() / "vaults/a.toml").exists()


def test_the_state_that_a_shell_kept_one_folder_up_is_taken_over(shell, home):
    key = "0123456789abcdef"
    put(home / SUPPORT / "zenith-tui", {f"{key}/chat.json": "shell", f"state/{key}/chat.json": "desktop"})
    assert (paths.state_root() / key / "chat.json").read_text() == "shell"
    assert (paths.state_root() / f"{key}.desktop/chat.json").read_text() == "desktop"


USUAL = "Roaming/Claude/claude_desktop_config.json"
PACKAGE = "Local/Packages/Claude_pzs8sxrjxfjjc"
PACKAGED = f"{PACKAGE}/LocalCache/{USUAL}"


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ([], USUAL),
        ([f"{PACKAGE}/a"], PACKAGED),
        ([USUAL, PACKAGED], PACKAGED),
        ([USUAL, f"{PACKAGE}/a"], USUAL),
    ],
)
def test_claude_desktop_on_windows_gets_the_file_that_it_reads(home, monkeypatch, files, chosen):
    put(home, dict.fromkeys(files, "{}"))
    app_data = SimpleNamespace(
        user_config_path=lambda name, **_: home / "Roaming" / name, user_data_path=lambda: home / "Local"
    )
    monkeypatch.setattr(client_entries, "platformdirs", app_data)
    monkeypatch.setattr(client_entries, "sys", SimpleNamespace(platform="win32"))
    assert client_entries.outside_clients()["claude-desktop"].file.path == home / chosen
