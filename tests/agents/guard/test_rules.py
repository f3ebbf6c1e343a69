"""What each CLI is told. That it obeys is shown in tests/e2e/test_real_guard.py."""

import asyncio
import dataclasses
import json
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

import msgspec
import pytest

from tests.agents.launching import prepare_launch
from tests.support.waiting import eventually
from zenith_tui import paths
from zenith_tui.agents.clis import sandbox_trial
from zenith_tui.agents.clis.claude import path_rules
from zenith_tui.agents.guard import rules
from zenith_tui.agents.guard.diagnosis import diagnose
from zenith_tui.agents.guard.private_paths import PrivatePaths
from zenith_tui.agents.launch import Launch, LaunchContext
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config, Settings
from zenith_tui.errors import ZenithError
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.protection.protection import Caller, Protection

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX paths, and Codex has no rules there")

PRIVATE = PrivatePaths(("a",), frozenset({'/v/[a] "b".md'}), frozenset({"/v/Diary"}), frozenset({"/v/.git"}))


@pytest.fixture(autouse=True)
def codex_has_a_sandbox(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sandbox_trial, "any_bubblewrap_works", lambda _: True)


async def launch_of(root: Path, cli: str, **settings: bool) -> Launch:
    profile = msgspec.structs.replace(Profiles().get(cli), command=["sh", "-c", "echo 99.0"])
    context = LaunchContext(root, os.environ, "", "http://127.0.0.1:1/mcp", None, Settings(**settings))
    return await prepare_launch(profile, context)


def settings_of(launch: Launch) -> dict[str, Any]:
    (file,) = [arg.partition("=")[2] for arg in launch.argv if arg.startswith("--settings")]
    return json.loads(Path(file).read_text())


@pytest.mark.parametrize("shell", [True, False])
async def test_claude_gets_one_settings_file_with_a_sandbox_or_no_shell(root: Path, shell: bool) -> None:
    launch = await rules.with_rules(await launch_of(root, "claude"), PRIVATE, shell=shell)
    settings = settings_of(launch)
    deny = set(settings["permissions"]["deny"])
    assert {'Read(//v/?a? "b".md)', "Edit(//v/Diary/**)", "Read(//v/.git/**)"} <= deny
    assert {f"Read(/{paths.state_root().resolve()}/**)", f"Edit(/{paths.config_dir().resolve()}/**)"} <= deny
    assert {'Edit(//v/?a? "b".md)', f"Read(/{Path.home().resolve()}/.obsidian-cli.sock)"} <= deny
    assert {"ListAgents", f"Read(/{Path('/tmp').resolve()}/cc-daemon-{os.getuid()}/**)"} <= deny
    assert deny & {"Bash", "PowerShell", "Monitor"} == (set() if shell else {"Bash", "PowerShell", "Monitor"})
    sandbox = {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "autoAllowBashIfSandboxed": False,
    }
    assert settings.get("sandbox") == (sandbox if shell else None)
    assert launch.env["CLAUDE_CODE_DISABLE_AGENT_VIEW"] == "1"  # or a key moves it to an unguarded daemon
    assert set(settings["hooks"]) == {"PreToolUse", "PostToolUse"}
    assert '"http"' not in json.dumps(settings["hooks"])  # its sandbox would ask about each


@pytest.mark.parametrize(
    ("users", "projects", "kept"),
    [("Plans", None, True), ("../Plans", "Plans", True), ("Plans", "../Plans", False), (None, 3, False)],
)
async def test_claude_keeps_a_plans_folder_of_the_users_that_it_can_use(
    root: Path, home: Path, users: object, projects: object, kept: bool
) -> None:
    for place, folder in ((home, users), (root, projects)):
        (place / ".claude").mkdir(exist_ok=True)
        (place / ".claude/settings.json").write_text(json.dumps({"plansDirectory": folder} if folder else {}))
    launch = await rules.with_rules(await launch_of(root, "claude"), PRIVATE, shell=True)
    launch.clean_up()
    assert settings_of(launch).get("plansDirectory") == (None if kept else path_rules.PLANS)


@pytest.mark.parametrize(("review", "base"), [(False, ":workspace"), (True, ":read-only")])
async def test_codex_gets_no_flag_that_would_cancel_its_rules(root: Path, review: bool, base: str) -> None:
    (Path.home() / ".obsidian-cli.sock").touch()
    launch = await rules.with_rules(
        await launch_of(root, "codex", require_approval=review), PRIVATE, shell=True
    )
    permissions = tomllib.loads(launch.argv[-1])["permissions"]["zenith"]
    assert permissions["extends"] == base
    own = (paths.state_root(), paths.cache_root(), paths.config_dir(), Path.home() / ".obsidian-cli.sock")
    denied = ['/v/?a? "b".md', "/v/Diary", "/v/.git", *(str(each.resolve()) for each in own)]
    assert {permissions["filesystem"][place] for place in denied} == {"deny"}
    assert launch.argv[-4:-1] == ["-c", 'default_permissions="zenith"', "-c"]
    assert "--no-daemon" in launch.argv
    assert not any(arg.startswith("--sandbox") for arg in launch.argv)


@pytest.mark.skipif(sys.platform != "linux", reason="only there does its sandbox make stand-ins")
async def test_codex_is_not_told_of_a_socket_that_is_not_there(root: Path) -> None:
    launch = await rules.with_rules(await launch_of(root, "codex"), PRIVATE, shell=True)
    assert ".obsidian-cli.sock" not in launch.argv[-1]


@pytest.mark.parametrize("own", ['sandbox_mode = "read-only"', '\ufeffdefault_permissions = ":read-only"'])
async def test_codex_stays_read_only_if_the_user_has_it_so(root: Path, home: Path, own: str) -> None:
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(own, "utf-8")
    launch = await rules.with_rules(await launch_of(root, "codex"), PRIVATE, shell=True)
    assert 'extends=":read-only"' in launch.argv[-1]


def test_on_windows_claude_has_no_shell_and_codex_no_rules(monkeypatch: pytest.MonkeyPatch) -> None:
    profiles = [Profiles().get(cli) for cli in ("claude", "codex")]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        claude, codex = (rules.reach(profile, PRIVATE, {}) for profile in profiles)
    assert (claude.files, claude.shell, codex.files, codex.shell) == (True, False, False, False)
    assert "Windows" in claude.why_not


@pytest.mark.parametrize("own", [["-s", "workspace-write"], ["--yolo"], ["-c", 'sandbox_mode="read-only"']])
def test_a_sandbox_that_the_user_gives_codex_leaves_no_rules(own: list[str]) -> None:
    codex = Profiles().get("codex")
    assert rules.reach(codex, PRIVATE, {}).files
    assert not rules.reach(msgspec.structs.replace(codex, command=["codex", *own]), PRIVATE, {}).files


@pytest.mark.parametrize(("count", "name"), [(rules.MOST_PATHS + 1, ""), (100, "名" * 80)])
def test_with_many_notes_claude_loses_its_shell_and_codex_its_rules(count: int, name: str) -> None:
    many = PrivatePaths(("a",), frozenset(f"/v/{name}{number}.md" for number in range(count)))
    claude, codex = (rules.reach(Profiles().get(cli), many, {}) for cli in ("claude", "codex"))
    assert (claude.files, claude.shell, codex.files) == (True, False, False)
    assert "so many paths" in claude.why_not


async def test_doctor_says_what_each_agent_would_get(root: Path) -> None:
    (root / "Secret.md").write_text("#HIDE")
    found = await diagnose(Config(root, {"guard_namespaces": False}), Profiles().all.values())
    assert {sentence.partition(":")[0]: ok for ok, sentence in found[1:]} == {
        "Claude": True,
        "Codex": True,
        **dict.fromkeys(["Kimi", "Copilot", "Gemini", "OpenCode"], False),
    }


async def test_settings_that_are_links_are_protected_where_they_lie(root: Path, home: Path) -> None:
    (home / "dotfile").touch()
    (paths.private_dir(paths.config_dir()) / "config.toml").symlink_to(home / "dotfile")
    launch = await rules.with_rules(await launch_of(root, "codex"), PRIVATE, shell=True)
    assert f'"{home.resolve()}/dotfile"="deny"' in launch.argv[-1]


async def test_a_cli_too_old_for_its_rules_does_not_start(root: Path) -> None:
    launch = await launch_of(root, "codex")
    needs = msgspec.structs.replace(launch.profile.needs, versions={"path_rules": "100.0"})
    launch = dataclasses.replace(launch, profile=msgspec.structs.replace(launch.profile, needs=needs))
    with pytest.raises(ZenithError, match="too old"):
        await rules.with_rules(launch, PRIVATE, shell=True)


@pytest.mark.parametrize(
    ("no_sandbox", "wants_shell", "label"),
    [("", True, "CLI rules"), ("", False, "vault tools only"), ("it has none", True, "CLI rules, no shell")],
)
async def test_the_label_says_what_the_rules_really_leave(
    root: Path, monkeypatch: pytest.MonkeyPatch, no_sandbox: str, wants_shell: bool, label: str
) -> None:
    monkeypatch.setattr(path_rules, "_sandbox_problem", lambda _: no_sandbox)
    (root / "Secret.md").write_text("#HIDE")
    config, outer = Config(root, {"guard_namespaces": False}), OuterTerminal()
    reviewed = asyncio.Event()
    protection = Protection(config, Profiles(), VaultWatcher(root), Notifier(outer), outer, reviewed.set)
    launch = await launch_of(root, "claude")
    assert await protection.allows_shell(launch.profile, {}) == (not no_sandbox)
    protected = await protection.protect(launch, headless=True, shell=wants_shell)
    assert protected.label == label
    assert ("Bash" in settings_of(protected.launch)["permissions"]["deny"]) == (label != "CLI rules")

    orphaning = ["sh", "-c", "sleep 60 >&- & echo $!"]
    with subprocess.Popen(orphaning, stdout=subprocess.PIPE, start_new_session=True) as agent:
        reviewed.clear()
        protected.started(agent.pid)
        orphan = int(agent.stdout.read())
    assert protection.guarded_caller(orphan) is not None
    os.kill(orphan, signal.SIGKILL)
    await eventually(reviewed.is_set)  # for a note that became private during the spawn
    assert protection.guarded_caller(agent.pid) == Caller("")  # it can no longer be placed
    assert protection.guarded_caller(os.getpid()) is None
    await protection.guard.close()
