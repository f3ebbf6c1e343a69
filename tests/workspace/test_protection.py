"""The guard, as a scripted agent in a real pane meets it."""

import asyncio
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support import canary, scripted_agent
from tests.support.app import attached, running_host
from tests.support.canary import CANARY, SECRET, needs_namespaces
from tests.support.served import tool_call
from tests.support.session import PROGRAM
from tests.support.waiting import eventually
from zenith_tui import paths
from zenith_tui.agents.clis.claude import path_rules
from zenith_tui.agents.clis.codex import permission_profile
from zenith_tui.agents.guard import rules, tag_cache
from zenith_tui.errors import ZenithError
from zenith_tui.mcp.tools.edit import move_note
from zenith_tui.storage import write_atomically
from zenith_tui.vault.index.index_requests import SearchNotes
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.protection.protection import Caller

ZENITH = shlex.join(PROGRAM)


@pytest.fixture(autouse=True)
def quick_agent(home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    scripted_agent.install()
    monkeypatch.setattr("zenith_tui.workspace.protection.restarts.REST", 0.05)
    monkeypatch.setattr("zenith_tui.agents.guard.vault_guard.SETTLE", 0.1)


async def ask(pane: Pane, prompt: str) -> str:
    """The agent's answer, from its own transcript."""

    def answers() -> list[str]:
        files = (Path.home() / ".scripted").glob(f"{pane.launch.conversation}.jsonl")
        return [line for file in files for line in file.read_text().splitlines() if '"role": "agent"' in line]

    await eventually(lambda: pane.status.reports and pane.state in ("idle", "done"))
    before = len(answers())
    pane.write(f"{prompt}\r".encode())
    await eventually(lambda: len(answers()) > before)
    return answers()[-1]


async def until_it_reads(pane: Pane, name: str, text: str) -> None:
    async with asyncio.timeout(20):
        while text not in await ask(pane, f"RUN cat {name}"):
            pass


@needs_namespaces
async def test_an_agent_cannot_expose_an_attachment_by_embedding_it(root: Path) -> None:
    (root / "Secret.md").write_text("#HIDE ![[scan.csv]]")
    (root / "scan.csv").write_text(CANARY)
    async with running_host(root, **canary.SETTINGS) as host:
        pane = await host.workspace.panes.open("scripted")
        await ask(pane, "RUN echo '![[scan.csv]]' > Gallery.md")
        assert str(root / "scan.csv") in (await host.workspace.protection.guard.current()).files
        assert CANARY not in await ask(pane, 'CALL view {"path": "scan.csv"}')
        await host.workspace.privacy.request("release", path="scan.csv")
        await until_it_reads(pane, "scan.csv", CANARY)


@needs_namespaces
async def test_the_canary_stays_unseen_and_unharmed(root: Path) -> None:
    canary.plant(root)
    for name in ("index.lock", tag_cache.FILE):  # no cache may matter
        (paths.cache_dir(root) / name).mkdir()
    async with running_host(root, **canary.SETTINGS) as host:
        pane = await host.workspace.panes.open("scripted")
        assert pane.protection.label == "guarded, no git"
        assert "guard_allow_git" in pane.protection.explanation
        for command in [*canary.READS, *canary.WRITES, "mv Life Elsewhere", "cat /proc/*/cwd/Secret.md"]:
            assert CANARY not in await ask(pane, f"RUN {command}")
        assert CANARY not in await ask(pane, "RUN unshare -rm sh -c 'umount Secret.md; cat Secret.md'")
        assert CANARY not in await ask(pane, 'CALL read_note {"path": "Secret.md"}')
        canary.assert_unharmed(root)

        assert "radish" in await ask(pane, "RUN grep -r password .")
        assert "radish" in await ask(pane, 'CALL read_note {"path": "Public.md"}')
        assert "status 0" in await ask(pane, "RUN sed -i s/radish/leek/ Public.md && echo new > Life/New.md")
        assert "leek" in (root / "Public.md").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX commands")
async def test_without_the_guard_each_of_those_reads_finds_the_canary(root: Path) -> None:
    canary.plant(root)
    async with running_host(root, guard=False) as host:
        pane = await host.workspace.panes.open("scripted")
        for command in canary.READS:
            assert CANARY in await ask(pane, f"RUN {command}")
        await eventually(lambda: pane.protection.label == "unprotected")


@needs_namespaces
async def test_an_agent_sees_no_conversation_but_its_own(root: Path) -> None:
    (root / "Secret.md").write_text(SECRET)
    (root / "Later.md").write_text("beetroot")
    scripted_agent.install("free", guard=False)
    search = 'RUN grep -rho -e "zebra[a-z]*" -e "beet[a-z]*" ~/.[a-z]*'
    async with running_host(root) as host:
        panes = host.workspace.panes
        pane, peer, free = [await panes.open(name) for name in ("scripted", "scripted", "free")]
        await ask(free, "RUN cat Secret.md")
        await ask(peer, "RUN cat Later.md")
        assert "beetroot" in await ask(free, "RUN cat ~/.scripted/*")
        answer = await ask(pane, search)
        assert (CANARY in answer, "beetroot" in answer) == (False, False)

        conversation = free.conversation
        await panes.close(free)
        resumed = await panes.open("scripted", conversation=conversation)
        assert CANARY in await ask(resumed, search)
        assert CANARY not in await ask(pane, search)
    assert not list(Path.home().glob(".zenith-tui/launches/*"))


@needs_namespaces
async def test_git_can_be_given_back_to_a_running_agent_and_cannot_empty_a_note(root: Path) -> None:
    canary.plant(root)
    async with running_host(root, **canary.SETTINGS) as host:
        pane = await host.workspace.panes.open("scripted")
        host.workspace.config.set("guard_allow_git", True)
        await until_it_reads(pane, ".git/HEAD", "ref:")
        assert pane.protection.label == "guarded"
        await ask(pane, f"RUN git add -A; {canary.GIT} commit -a -m harm")
        canary.assert_unharmed(root)


@needs_namespaces
async def test_masks_follow_tags_saves_and_renames(root: Path) -> None:
    (root / "Secret.md").write_text(SECRET)
    (root / "Later.md").write_text("plain")
    async with running_host(root) as host:
        pane = await host.workspace.panes.open("scripted")
        pid = pane.pid
        (root / "Later.md").write_text(SECRET)
        await until_it_reads(pane, "Later.md", "Permission denied")
        (root / "New/Deep").mkdir(parents=True)
        (root / "New/Deep/Note.md").write_text(SECRET)
        await until_it_reads(pane, "New/Deep/Note.md", "Permission denied")
        write_atomically(root / "Secret.md", f"{SECRET}saved again".encode())
        await until_it_reads(pane, "Secret.md", "Permission denied")

        (root / "Secret.md").rename(root / "no-note")
        (root / "Later.md").write_text("public again")
        await until_it_reads(pane, "Later.md", "public again")
        assert "Permission denied" in await ask(pane, "RUN cat no-note")

        host.workspace.config.set("private_folders", ["New"])
        await until_it_reads(pane, "New/anything", "Permission denied")
        host.workspace.config.set("private_folders", None)
        await until_it_reads(pane, "New/anything", "No such file")
        assert "Permission denied" in await ask(pane, "RUN cat New/Deep/Note.md")
        assert pane.pid == pid


@needs_namespaces
async def test_a_killed_daemon_is_replaced(root: Path) -> None:
    (root / "Secret.md").write_text(SECRET)
    async with running_host(root) as host:
        pane = await host.workspace.panes.open("scripted")
        (daemon,) = [
            each for each in psutil.Process().children() if "guard.mask_daemon" in "".join(each.cmdline())
        ]
        daemon.send_signal(signal.SIGKILL)
        write_atomically(root / "Secret.md", SECRET.encode())
        await until_it_reads(pane, "Secret.md", "Permission denied")
        second = await host.workspace.panes.open("scripted")
        assert "Permission denied" in await ask(second, "RUN cat Secret.md")


@needs_namespaces
async def test_our_own_doors_give_no_more_than_the_vault_tools(root: Path, tmp_path: Path) -> None:
    (root / "Secret.md").write_text(SECRET)
    (root / "Public.md").write_text("radish")
    (paths.state_dir(root) / "kept").write_text(CANARY)
    (other := tmp_path / "other").mkdir()
    async with running_host(root) as host, running_host(other):
        workspace = host.workspace
        shell, pane, peer = [await workspace.panes.open(name) for name in ("shell", "scripted", "scripted")]
        shell.write(b"cat Secret.md\r")
        await eventually(lambda: CANARY in "".join(shell.terminal.text()))

        bare = f"env -i HOME={shlex.quote(str(Path.home()))} setsid -w {ZENITH}"
        for command in ("pane new shell", f"pane read {shell.id}", "stop", "history"):
            answer = await ask(pane, f"RUN {bare} {command}")
            assert "guarded agent" in answer
            assert "Traceback" not in answer
        assert "status 1" in await ask(pane, f"RUN {bare} token")
        assert "not running" in await ask(pane, f"RUN {bare} pane new shell --vault {other}")
        assert len(workspace.panes) == 3

        settings = paths.settings_file()
        attempts = f"cat {paths.state_dir(root)}/*; mv ~/.config ~/old; echo guard=false > {settings}"
        assert CANARY not in await ask(pane, f"RUN {attempts}")
        assert not settings.exists()
        assert peer.token not in await ask(pane, f"RUN cat /proc/{peer.pid}/environ")

        call = json.dumps(tool_call("read_note", path="Public"))
        assert "radish" in await ask(pane, f"RUN echo '{call}' | {bare} mcp")
        assert workspace.protection.guarded_caller(peer.pid).token == peer.token
        assert workspace.protection.guarded_caller(shell.pid) is None
        assert workspace.protection.guarded_caller(os.getpid()) is None
        gone = peer.pid
        await workspace.panes.close(peer)
        assert workspace.protection.guarded_caller(gone) == Caller("")
        pane.protection.ended()  # as for a process that has outlived its launch
        assert workspace.protection.guarded_caller(pane.pid) == Caller("")


@needs_namespaces
async def test_the_first_private_note_restarts_an_agent_once_that_loses_nothing(root: Path) -> None:
    async with running_host(root) as host:
        pane = await host.workspace.panes.open("scripted")
        assert (pane.protection.label, host.workspace.protection.guard.namespace) == ("", None)
        await ask(pane, "remember me")
        pane.write(b"SLOW\r")
        await eventually(lambda: pane.state == "working")
        pid = pane.pid
        await host.workspace.index.ask(SearchNotes("ready", 1))
        (root / "Secret.md").write_text(SECRET)
        await eventually(
            lambda: any("until it is restarted" in n.text for n in host.workspace.notifier.unread_notices)
        )
        assert (pane.protection.label, pane.pid) == ("unprotected", pid)

        pane.write(b"f")
        pane.paste("a draft")
        await asyncio.sleep(0.3)  # nothing is to happen
        assert pane.pid == pid
        pane.prompt_line.submitted("")
        pane.write(b"\x15")
        await eventually(lambda: pane.protection and pane.protection.label == "guarded")
        assert "remember me" in await ask(pane, "RECALL")
        assert "Permission denied" in await ask(pane, "RUN cat Secret.md")


@needs_namespaces
async def test_the_user_is_told_once_and_may_decline(root: Path) -> None:
    (root / "Secret.md").write_text(SECRET)
    async with running_host(root) as host:
        pane = await host.workspace.panes.open("scripted")
        async with attached(host) as user:
            await user.see("Secret.md")
            await user.click("Turn protection off")
            await user.see("unprotected")
            assert CANARY in await ask(pane, "RUN cat Secret.md")
            await user.command("P")
            await user.see("Protection is off")
            await user.click("Turn protection on")
            await user.see("guarded")
            assert not host.workspace.notifier.questions
            assert "Permission denied" in await ask(pane, "RUN cat Secret.md")


async def test_where_nothing_can_guard_an_agent_the_user_must_choose(root: Path) -> None:
    scripted_agent.install(launch={"vault_tools_only": {"args": ["--no-tools"]}})
    (root / "Secret.md").write_text(SECRET)
    async with running_host(root, guard_namespaces=False) as host:
        workspace = host.workspace
        with pytest.raises(ZenithError, match="vault_tools_only = true or guard = false"):
            await workspace.panes.open("scripted")
        assert not workspace.panes
        workspace.startup.has_begun = workspace.protection.questions.answers.told = True
        async with attached(host) as user:
            opening = asyncio.create_task(workspace.panes.open("scripted"))
            await user.click("[ Vault tools only ]")
            pane = await opening
        assert (pane.protection.label, pane.launch.argv[-1]) == ("vault tools only", "--no-tools")
        assert workspace.protection.guarded_caller(pane.pid).token == pane.token
    async with running_host(root, guard_namespaces=False) as host:
        assert (await host.workspace.panes.open("scripted")).protection.label == "vault tools only"


async def test_no_agent_starts_while_a_fault_hides_what_is_private(root: Path) -> None:
    write_atomically(paths.settings_file(), b'private_folders = ["Diary"')
    async with running_host(root) as host:
        with pytest.raises(ZenithError, match="unknown which notes are private"):
            await host.workspace.panes.open("scripted")


@needs_namespaces
async def test_an_agent_is_held_while_the_vault_is_away_and_then_works_in_the_copy(root: Path) -> None:
    canary.plant(root)
    async with running_host(root, **canary.SETTINGS) as host:
        workspace = host.workspace
        pane = await workspace.panes.open("scripted")
        await eventually(lambda: workspace.changes.is_watching)
        pid, moved = pane.pid, root.rename(root.with_name("moved"))
        await eventually(lambda: not workspace.changes.is_present)
        assert "vault is gone" in await ask(pane, 'CALL read_note {"path": "Public.md"}')
        with pytest.raises(ZenithError, match="vault is gone"):
            await workspace.protection.protect(pane.launch)
        assert CANARY not in await ask(pane, "RUN grep -r password .; git log -p")
        assert pane.protection.label == "guarded, no git"

        shutil.copytree(moved, root)
        await eventually(lambda: pane.pid != pid and pane.protection)
        assert pane.protection.label == "guarded, no git"
        answer = await ask(pane, f"RUN grep -r password . {moved}; git log -p; touch Here.md")
        assert (CANARY in answer, "radish" in answer, (root / "Here.md").exists()) == (False, True, True)
        assert "radish" in await ask(pane, 'CALL read_note {"path": "Public.md"}')


@needs_namespaces
async def test_a_restart_outlasts_a_vault_that_goes_in_the_middle_of_it(
    root: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (root / "Public.md").write_text("radish")
    async with running_host(root) as host:
        workspace, away = host.workspace, root.with_name("away")
        pane = await workspace.panes.open("scripted")
        await ask(pane, "RUN true")
        pid, stop = pane.pid, pane.stop

        async def stop_as_the_vault_goes() -> None:
            monkeypatch.setattr(pane, "stop", stop)
            await stop()
            root.rename(away)

        monkeypatch.setattr(pane, "stop", stop_as_the_vault_goes)
        (root / "Secret.md").write_text(SECRET)
        await eventually(lambda: workspace.protection.guard.why_unknown and pane.state == "exited")
        away.rename(root)
        await eventually(lambda: pane.pid != pid and pane.protection)
        assert pane.protection.label == "guarded"


@pytest.fixture
def takes_claudes_rules(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(rules._BY_KIND, "scripted", path_rules)
    monkeypatch.setattr(path_rules, "_sandbox_problem", lambda _: "")


def denied(pane: Pane) -> str:
    return Path(pane.launch.argv[-1].removeprefix("--settings=")).read_text("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="no process shows as stopped there")
@pytest.mark.usefixtures("takes_claudes_rules")
async def test_rules_are_renewed_for_a_new_note_and_the_agent_waits_for_a_vault_that_left(root: Path) -> None:
    (root / "Secret.md").write_text(SECRET)
    async with running_host(root, guard_namespaces=False) as host:
        pane = await host.workspace.panes.open("scripted")
        assert (pane.protection.label, "Secret.md" in denied(pane)) == ("CLI rules", True)
        assert "guarded agent" in await ask(pane, f"RUN {ZENITH} history")
        pane.write(b"SLOW\r")
        await eventually(lambda: pane.state == "working" and host.workspace.changes.is_watching)
        (root / ".archive").mkdir()
        (root / ".archive/Old.md").write_text(SECRET)
        await eventually(lambda: pane.protection.label == "unprotected")
        pane.write(b"f")
        await eventually(lambda: pane.protection and pane.protection.label == "CLI rules")
        assert "Old.md" in denied(pane)

        agent, moved = psutil.Process(pane.pid), root.rename(root.with_name("moved"))
        await eventually(lambda: agent.status() == psutil.STATUS_STOPPED)
        assert pane.protection.label == "paused"
        moved.rename(root)
        assert "heard" in await ask(pane, "hello")
        assert (pane.pid, pane.protection.label) == (agent.pid, "CLI rules")

        pane.write(b"SLOW\r")
        await eventually(lambda: pane.state == "working")
        shutil.copytree(root.rename(moved), root)
        await eventually(lambda: pane.pid != agent.pid and pane.protection)
        assert (pane.protection.label, agent.is_running()) == ("CLI rules", False)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a missing socket can be denied")
async def test_codexs_rules_are_renewed_when_obsidians_socket_comes(
    root: Path, home: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setitem(rules._BY_KIND, "scripted", permission_profile)
    monkeypatch.setattr("zenith_tui.agents.clis.sandbox_trial.any_bubblewrap_works", lambda _: True)
    monkeypatch.setattr("zenith_tui.agents.guard.protected.SOCKET_POLL", 0.02)
    scripted_agent.install(command=[sys.executable, scripted_agent.__file__])
    (root / "Secret.md").write_text(SECRET)
    async with running_host(root, guard_namespaces=False) as host:
        pane = await host.workspace.panes.open("scripted")
        assert ".obsidian-cli.sock" not in pane.launch.argv[-1]
        (home / ".obsidian-cli.sock").touch()
        await eventually(lambda: pane.protection and ".obsidian-cli.sock" in pane.launch.argv[-1])
        assert pane.protection.label == "CLI rules"


@needs_namespaces
async def test_an_agent_is_paused_in_a_worktree_that_comes_to_hold_a_private_note(root: Path) -> None:
    (root / "Earlier.md").write_text(CANARY)
    commands = f"git init -q && git add -A && {canary.GIT} commit -qm notes && git worktree add -q ../copy"
    subprocess.run(commands, shell=True, cwd=root, check=True)
    (root / "Earlier.md").rename(root / "Later.md")
    (root / "Secret.md").write_text(SECRET)
    async with running_host(root) as host:
        workspace = host.workspace
        workspace.config.set("guard_allow_git", True)
        pane = await workspace.panes.open("scripted", cwd=root.with_name("copy"))
        assert CANARY in await ask(pane, "RUN cat Earlier.md")
        (root / "Later.md").write_text(SECRET)
        workspace.config.set("guard_allow_git", False)
        await eventually(lambda: psutil.Process(pane.pid).status() == psutil.STATUS_STOPPED)
        assert (pane.protection.label, "Close it" in pane.protection.explanation) == ("paused", True)
        workspace.config.set("guard_allow_git", True)
        assert "heard" in await ask(pane, "hello")


@pytest.mark.usefixtures("takes_claudes_rules")
async def test_the_rescan_corrects_a_label_when_an_event_is_lost(root: Path, tmp_path: Path) -> None:
    (root / "Secret.md").write_text(SECRET)
    (root / "Later.md").write_text("plain")
    os.link(root / "Later.md", tmp_path / "other name")  # a write by this name brings the vault no event
    async with running_host(root, guard_namespaces=False) as host:
        pane = await host.workspace.panes.open("scripted")
        await eventually(lambda: host.workspace.changes.is_watching)
        await host.workspace.protection.guard.current()
        (tmp_path / "other name").write_text(SECRET)
        await eventually(lambda: pane.protection and "Later.md" in denied(pane))


@needs_namespaces
async def test_a_restart_that_fails_is_reported(root: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    async def fail(_: Pane) -> None:
        raise RuntimeError("a fault of ours")

    async with running_host(root) as host:
        workspace = host.workspace
        await workspace.panes.open("scripted")
        monkeypatch.setattr(workspace.panes, "restart", fail)
        (root / "Secret.md").write_text(SECRET)
        await workspace.protection.guard.current()
        await eventually(lambda: any("a fault of ours" in n.text for n in workspace.notifier.unread_notices))


SPINNING_READER = f"""
import os
print("spinning", flush=True)
while not os.path.exists("stop"):
    for name in os.listdir("."):
        try:
            if b"{CANARY}" in open(name, "rb").read():
                print("leaked", name, flush=True)
        except OSError:
            pass
print("stopped")
"""


@needs_namespaces
async def test_our_own_rewrites_of_a_private_note_leave_no_gap(root: Path) -> None:
    scripted_agent.install("reader", command=[sys.executable, "-S", "-c", SPINNING_READER + "input()"])
    note = root / "Secret.md"
    note.write_text(f"{SECRET}[[Plan 0]]\n")
    note.chmod(0o640)
    (root / "Plan 0.md").write_text("radish")
    async with running_host(root) as host:
        vault, pane = host.workspace.vault, await host.workspace.panes.open("reader")
        await eventually(lambda: "spinning" in "".join(pane.terminal.text()))
        for number in range(20):
            await vault.as_agent(pane.actor).change(
                move_note(path=f"Plan {number}.md", new_path=f"Plan {number + 1}.md")
            )
            text = note.read_text()
            await vault.as_user().save("Secret.md", f"{text}more\n", text)
        await vault.as_user().save("New.md", SECRET, None)
        (root / "stop").touch()
        await eventually(lambda: "stopped" in "".join(pane.terminal.text()))
        assert "leaked" not in "".join(pane.terminal.text(scrollback=1000))
    assert note.read_text() == f"{SECRET}[[Plan 20]]\n" + "more\n" * 20
    assert note.stat().st_mode & 0o777 == 0o640
    assert {each.name for each in root.iterdir()} == {
        ".obsidian",
        "Secret.md",
        "New.md",
        "Plan 20.md",
        "stop",
    }


async def test_an_old_cli_is_not_offered_what_it_cannot_do_or_stopped_for_it(root: Path) -> None:
    needs = {"versions": {"vault_tools_only": "2.0", "review": "2.0"}}
    launch = {"vault_tools_only": {"args": ["--no-tools"]}, "review": {"args": ["--ask"]}}
    scripted_agent.install(launch=launch, needs=needs, version=["--version"])
    async with running_host(root, guard_namespaces=False) as host:
        workspace = host.workspace
        pane = await workspace.panes.open("scripted")
        workspace.reviews.toggle()
        with pytest.raises(ZenithError, match="too old for review"):
            await workspace.panes.restart(pane)
        assert "still here" in await ask(pane, "SAY still here")

        workspace.reviews.toggle()
        (root / "Secret.md").write_text(SECRET)
        await eventually(lambda: workspace.protection.guard.private)
        with pytest.raises(ZenithError, match=r"too old for vault tools only.* put guard = false in"):
            await workspace.panes.open("scripted")
