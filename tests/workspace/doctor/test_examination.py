import json
import os
import socket
import sys
import tomllib

import pytest

from tests.agents.launching import bare_env, context, program, write_profile
from tests.support.agent import put
from tests.support.app import running_app
from zenith_tui import paths
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import Login
from zenith_tui.config import Settings
from zenith_tui.workspace.doctor import agent_checks, examination, system_checks, terminal_checks

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts")

ODD = Profile(
    name="odd",
    kind="odd",
    title="Odd",
    command=["odd", "--for-a-session"],
    version=["--version"],
    login=Login(args=["whoami"], expect="Account", fix="odd login"),
    install_hint="pip install odd",
)


@pytest.fixture
def stand_ins(home, monkeypatch):
    """In front of this machine's own CLIs, which no test may run with its network."""
    for name in ("claude", "codex", "kimi"):
        program(home / "bin" / name, "echo 1.2.3")
    monkeypatch.setenv("PATH", bare_env()["PATH"])


@pytest.mark.parametrize(
    ("script", "level", "text", "fix"),
    [
        ('[ $1 = whoami ] && echo "Account: secret" || echo "odd v4.5.6"', "ok", "Odd 4.5.6, logged in", ""),
        ("[ $1 = --version ] && echo 4.5.6", "warning", "Odd 4.5.6, not logged in", "odd login"),
        ("echo 4.5.6", "warning", "not logged in", "odd login"),
        (
            "echo needs a newer node; exit 1",
            "problem",
            "does not run (needs a newer node)",
            "pip install odd",
        ),
        (None, "warning", "Odd is not installed", "pip install odd"),
    ],
)
async def test_a_cli_is_asked_for_its_version_and_login(home, root, script, level, text, fix):
    if script:
        program(home / "bin/odd", script)
    (finding,) = await agent_checks.examine(ODD, context(root))
    assert (finding.level, text in finding.text, fix in finding.fix) == (level, True, True)
    assert "secret" not in finding.text


async def test_the_back_end_is_really_tried(root):
    levels = [
        (await system_checks.backend(context(root, settings=Settings(pty_backend=name))))[0].level
        for name in ("auto", "pipes", "conpty")
    ]
    assert levels == ["ok", "warning", "problem"]


def test_a_taken_port_is_found():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = Settings(port=taken.getsockname()[1])
        assert "is taken" in system_checks.free_port(settings)[0].text
    assert "is free" in system_checks.free_port(settings)[0].text


def test_stale_and_missing_lock_files_are_found(home):
    (folder := home / ".claude/ide").mkdir(parents=True)
    lock = {"workspaceFolders": [], "ideName": "zenith-tui", "transport": "ws", "authToken": "secret"}
    (folder / "1.lock").write_text(json.dumps(lock | {"pid": 2**22 + 1}))
    (folder / "2.lock").write_text(json.dumps(lock | {"pid": os.getpid()}))
    assert [finding.level for finding in system_checks.lock_files({}, 2)] == ["warning", "ok"]
    assert [finding.level for finding in system_checks.lock_files({}, 3)] == ["warning", "problem"]


def test_a_terminal_is_judged_by_its_replies():
    able = list(terminal_checks.examine({}, "true", "\x1bP>|foot(1.2)\x1b\\\x1b[?0u\x1b[?2026;2$y\x1b[?62c"))
    plain = list(terminal_checks.examine({"TMUX": "1"}, "256", "\x1b[?1;2c"))
    assert ([finding.level for finding in able], able[0].text) == (["ok"] * 3, "foot(1.2): 24-bit colour.")
    assert "extended-keys" in plain[1].fix


def test_the_command_names_each_problem_with_its_fix(root, zenith, stand_ins):
    (root / "open.md").write_text("radish")
    (root / "diary.md").write_text("#HIDE canary")
    write_profile("bad", "command = 3")
    paths.settings_file().write_text('port = 0\nguard_namespaces = false\nkeys.zom = "Z"')
    done = zenith.run("doctor", check=False)
    assert done.returncode == 1
    wanted = [
        "Claude 1.2.3",
        "bad.toml: command",
        "no action zom",
        "1 note in the index",
        "diary.md",
        "Fix: ",
    ]
    assert [text for text in wanted if text not in done.stdout] == []
    assert "canary" not in done.stdout
    zenith.run("--no-panes")
    assert "no action zom" in zenith.run("doctor", check=False).stdout


async def test_the_interface_shows_the_running_server(root, stand_ins):
    async with running_app(root, (100, 50)) as (app, user):
        await user.command("D")
        await user.see(f"MCP is served at {app.workspace.endpoints.mcp_url}")
        await user.see(f"IDE port {app.workspace.endpoints.ide_port}")
        await user.see("Kimi has no vault tools")


async def test_a_finding_wraps_beside_its_mark_at_any_width(root, stand_ins):
    async with running_app(root, (100, 50)) as (_, user):
        await user.command("D")
        await user.see("✓ It draws each frame whole.")
        user.resize(30, 100)
        await user.see("│ ✓ It draws each frame      │")
        await user.see("│   whole.  ")


def test_config_prints_paths_and_values_as_toml(root, zenith):
    paths.vault_settings_file(root).parent.mkdir(parents=True)
    paths.vault_settings_file(root).write_text("max_sessions = 7\nlayout = 1")
    done = zenith.run("config")
    assert f"max_sessions = 7  # from {paths.vault_settings_file(root)}" in done.stdout
    assert str(paths.settings_file()) in done.stdout
    assert tuple(tomllib.loads(done.stdout)) == Settings.__struct_fields__
    assert "layout" in done.stderr


def test_notes_that_are_not_utf8_are_listed(root):
    put(root, {"old.md": b"caf\xe9", "wide.md": "é".encode("utf-16"), "ok.md": "é", "a.png": b"\xff"})
    (finding,) = examination._encodings(root)
    assert finding.text == "1 note not in valid UTF-8: old.md"
