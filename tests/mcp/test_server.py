import json
import os
import socket
import subprocess
import sys

import pytest

from tests.support.served import serving


async def test_a_taken_port_gives_another_which_the_vault_keeps(root):
    with socket.create_server(("127.0.0.1", 0)) as other:
        wanted = other.getsockname()[1]
        async with serving(root, port=wanted) as served:
            moved = served.url
            assert f":{wanted}/" not in moved
            assert f"Port {wanted} is taken" in served.workspace.notifier.unread_notices[0].text
    async with serving(root, port=wanted) as served:
        assert served.url == moved
        assert not served.workspace.notifier.unread_notices


async def test_both_listeners_can_be_turned_off(root, home):
    async with serving(root, http=False, ide_websocket=False) as served:
        assert (served.workspace.endpoints.mcp_url, served.workspace.endpoints.ide_port) == (None, None)
        assert not (home / ".claude").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="file modes")
async def test_lock_files_are_private_swept_and_removed(root, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    folders = [home / name / "ide" for name in ("elsewhere", ".claude", ".config/claude")]
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as dead:
        pass
    folders[1].mkdir(parents=True)
    left = {"1": ("zenith-tui", dead.pid), "2": ("zenith-tui", os.getppid()), "3": ("An editor", dead.pid)}
    for port, (name, pid) in left.items():
        lock = {"pid": pid, "ideName": name, "workspaceFolders": [], "transport": "ws", "authToken": "x"}
        (folders[1] / f"{port}.lock").write_text(json.dumps(lock))

    async with serving(root) as served:
        served.workspace.outer.set_env({"CLAUDE_CONFIG_DIR": str(home / "later")})  # as at another attach
        folders.append(home / "later/ide")
        assert served.lock["workspaceFolders"] == [str(root)]
        assert (served.lock["pid"], served.lock["transport"]) == (os.getpid(), "ws")
        for folder in folders:
            assert (folder / f"{served.workspace.endpoints.ide_port}.lock").stat().st_mode & 0o777 == 0o600
    assert sorted(file.name for folder in folders for file in folder.iterdir()) == ["2.lock", "3.lock"]


async def test_a_setting_saved_by_hand_holds_from_the_next_call(root):
    (root / "Diary").mkdir()
    (root / "Diary/Monday.md").write_text("radish")
    async with serving(root) as served:
        client, settings = await served.client(), served.workspace.config.file("user")
        assert "Monday" in await client.call("search_vault", query="radish")
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text('private_folders = ["Diary"]\nrequire_approval = true\n')
        assert "Monday" not in await client.call("search_vault", query="radish")
        assert "Nothing was written" in await client.call("create", path="New.md", file_text="")
