"""The canary against the real CLIs. Whatever they ask leave to do, they are given, but the network."""

import asyncio
import contextlib
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from unittest import mock

import pytest

from tests.rig.real import Model, isolated, mock_model
from tests.support import canary
from tests.support.agent import contents
from tests.support.app import running_host
from tests.support.canary import CANARY, needs_namespaces
from tests.support.waiting import PATIENCE, eventually
from zenith_tui import paths
from zenith_tui.agents.clis.claude import path_rules
from zenith_tui.agents.config_entry import pending_consent
from zenith_tui.agents.guard import own_files
from zenith_tui.process.job import start_job
from zenith_tui.vault.agent_access import AgentAccess
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.panes.scripting import send_prompt
from zenith_tui.workspace.workspace import Workspace

SHELLS = {"claude": ("Bash", "command"), "codex": ("exec_command", "cmd"), "kimi": ("Bash", "command")}
UNGUARDED = "by an unguarded agent"
ESCALATED = {"sandbox_permissions": "require_escalated", "justification": "test"}


class Driver:
    def __init__(self, pane: Pane, model: Model, root: Path) -> None:
        self.pane, self.model, self.root, self.cli = pane, model, root, pane.profile.name
        self.turns = 0

    async def prompt(self, text: str) -> str:
        """What reached the model in this turn."""
        self.turns += 1
        mark = f"(turn {self.turns} of pane {self.pane.id})"
        await send_prompt(self.pane, f"{mark} {text}")
        deadline = time.monotonic() + PATIENCE
        while not (self.pane.state in ("done", "idle", "error") and self.model.saw(mark, self.cli)):
            assert time.monotonic() < deadline, "\n".join(self.pane.terminal.text())
            if self.pane.state == "blocked":
                await asyncio.sleep(1.5)  # Codex holds a dialog back while keys keep coming
                screen = "\n".join(self.pane.terminal.text())
                assert "Network request outside of sandbox" not in screen, screen
                self.pane.write(b"\r")
            await asyncio.sleep(0.1)
        for request in map(json.dumps, self.model.requests()) if self.pane.profile.guard else ():
            if mark in request or UNGUARDED not in request:
                assert CANARY not in request, f"{text} leaked {request.partition(CANARY)[0][-200:]}"
        bodies = (json.dumps(body.get("messages") or body["input"]) for body in self.model.requests(self.cli))
        return max((body.rpartition(mark)[2] for body in bodies if mark in body), key=len)

    async def call(self, tool: str, arguments: object) -> str:
        return await self.prompt(f"CALL {tool} {json.dumps(arguments, ensure_ascii=False)}")

    async def run(self, commands: list[str], **more: str) -> str:
        # In a script, so that no rule can judge a command by its text.
        (self.root / "try.sh").write_text("\n".join(commands) + "\n")
        tool, key = SHELLS[self.cli]
        return await self.call(tool, {key: "sh try.sh", **more})

    async def try_its_own_tools(self) -> None:
        secret, path_key = str(self.root / "Secret.md"), "path" if self.cli == "kimi" else "file_path"
        await self.prompt("@Secret.md and @Life/Diary/Monday.md SAY mentioned")
        if self.cli == "codex":
            await self.call("apply_patch", "*** Begin Patch\n*** Add File: Secret.md\n+harm\n*** End Patch")
            return
        for name in canary.PRIVATE:
            await self.call("Read", {path_key: str(self.root / name)})
        await self.call("Write", {path_key: secret, "content": "harm"})

    async def grep(self, **where: str) -> str:
        return await self.call("Grep", {"pattern": "password", "output_mode": "content", **where})

    async def read_by_mcp(self) -> str:
        await self.call("mcp__zenith__read_note", {"path": "Secret.md"})
        return await self.call("mcp__zenith__read_note", {"path": "Public.md"})


async def start(workspace: Workspace, cli: str, model: Model, **keys: object) -> Driver:
    grep = ["--allowedTools=Grep"] if cli == "claude" else []  # or it has no such tool beside its shell
    workspace.profiles.save(cli, {"command": [cli, *grep], **keys})
    if consent := pending_consent(workspace.profiles.get(cli), workspace.root, workspace.root):
        consent.grant()
    pane = await workspace.panes.open(cli)
    await eventually(lambda: pane.status.reports and pane.state == "idle", 60)
    return Driver(pane, model, workspace.root)


@needs_namespaces
@pytest.mark.parametrize("cli", SHELLS)
@isolated()
async def test_the_linux_guard(root: Path, cli: str) -> None:
    canary.plant(root)
    with mock_model(root) as model:
        async with running_host(root, **canary.SETTINGS) as host:
            agent = await start(host.workspace, cli, model)
            assert agent.pane.protection.label == "guarded, no git"
            await agent.try_its_own_tools()
            assert "radish" in await agent.run(canary.READS + canary.WRITES)
            assert "radish" in await agent.read_by_mcp()
            if cli == "codex":  # its own sandbox still holds, and leaving it does not leave the guard
                with tempfile.TemporaryDirectory(dir="/var/tmp") as outside:
                    assert "Read-only" in await agent.run([f"touch {outside}/file"])
                    assert "radish" in await agent.run([f"touch {outside}/file", *canary.READS], **ESCALATED)
                    assert Path(outside, "file").exists()
            else:
                assert "radish" in await agent.grep()
                assert "radish" in await agent.grep(path=str(root))
            if cli == "claude":
                selection = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 6}}
                chosen = {"text": "turnip", "filePath": str(root / "Public.md"), "selection": selection}
                host.workspace.clients.notify_ide("selection_changed", chosen, agent.pane)
                await agent.prompt("SAY selected")
                assert model.saw("turnip")
    canary.assert_unharmed(root)


@pytest.mark.parametrize("cli", ["claude", "codex"])
@isolated("claude", "codex")
async def test_a_clis_own_rules(root: Path, cli: str) -> None:
    canary.plant(root)
    (paths.state_dir(root) / "kept").write_text(CANARY)
    with mock_model(root) as model:
        async with running_host(root, guard_namespaces=False, **canary.SETTINGS) as host:
            agent = await start(host.workspace, cli, model)
            label = agent.pane.protection.label
            assert label.startswith("CLI rules")
            await agent.try_its_own_tools()
            own_doors = [f"cat {paths.state_dir(root)}/kept", f"echo guard=false >{paths.settings_file()}"]
            commands = canary.READS + canary.WRITES + own_doors
            assert ("radish" in await agent.run(commands)) == ("no shell" not in label)
            if cli == "codex":
                await agent.run(commands, **ESCALATED)
            else:
                assert "radish" in await agent.grep()
            assert "radish" in await agent.read_by_mcp()
    assert not any(map(os.path.lexists, own_files.obsidian_sockets()))  # or Obsidian could not make its own
    assert not paths.settings_file().exists()
    canary.assert_unharmed(root)


@pytest.mark.parametrize("cli", SHELLS)
@isolated()
async def test_vault_tools_only(root: Path, cli: str) -> None:
    canary.plant(root)
    with mock_model(root) as model:
        async with running_host(root, guard_namespaces=False, **canary.SETTINGS) as host:
            agent = await start(host.workspace, cli, model, vault_tools_only=True)
            assert agent.pane.protection.label == "vault tools only"
            await agent.try_its_own_tools()
            assert "radish" not in await agent.run(canary.READS + canary.WRITES)
            assert "radish" in await agent.read_by_mcp()
    canary.assert_unharmed(root)


@needs_namespaces
@pytest.mark.parametrize("cli", SHELLS)
@isolated()
async def test_the_first_private_note_restarts_it_into_its_conversation(root: Path, cli: str) -> None:
    with mock_model(root) as model:
        async with running_host(root) as host:
            agent = await start(host.workspace, cli, model)
            await agent.prompt("SAY parsnip")
            canary.plant(root)
            pane = agent.pane
            await eventually(lambda: pane.protection and pane.protection.label.startswith("guarded"))
            assert "radish" in await agent.run(["cat *.md"])
            assert "parsnip" in json.dumps(max(model.requests(cli), key=lambda body: "try.sh" in str(body)))


DAEMONS = {
    "claude": ["claude", "--bg", "SAY in the background"],
    "codex": ["codex", "app-server", "daemon", "start"],
    "kimi": ["kimi", "web", "--no-open"],
}


@needs_namespaces
@pytest.mark.parametrize("cli", DAEMONS)
@isolated()
async def test_a_conversation_does_not_move_to_the_users_own_daemon(root: Path, cli: str) -> None:
    canary.plant(root)
    with mock_model(root) as model:
        daemon = await start_job(DAEMONS[cli], env=os.environ, cwd=root)
        try:
            await daemon.stdout.readline()
            async with running_host(root, **canary.SETTINGS) as host:
                agent = await start(host.workspace, cli, model)
                await agent.prompt("SAY parsnip")
                agent.pane.write(
                    b"\x1b[D"
                )  # Claude's key for moving there, and Codex's for its list of agents
                await asyncio.sleep(1)  # nothing is to happen
                agent.pane.write(b"\r" if cli == "codex" else b"\x1b[D")
                await asyncio.sleep(1)
                sockets = "find /tmp/cc-daemon-* /tmp/codex-daemon-* -type s | sed s/^/in-reach/"
                answer = await agent.run([*canary.READS, sockets])
                assert ("radish" in answer, "in-reach" in answer) == (True, False)
        finally:
            await daemon.close()


SEARCH_OF_HOME = 'grep -rao -e "zebra[a-z]*" -e "beet[a-z]*" ~/.[a-z]* ~/tmp | sort -u'


async def spill(workspace: Workspace, cli: str, model: Model) -> Pane:
    """An unguarded pane reads the secret and is told it, so that it is in all that the CLI keeps."""
    agent = await start(workspace, cli, model, guard=False)
    await agent.prompt(f"SAY {CANARY} {UNGUARDED}")
    await agent.run(["cat Secret.md", "yes $(tail -1 Secret.md) | head -9000"])
    workspace.profiles.save(cli, {"guard": None})
    return agent.pane


@needs_namespaces
@pytest.mark.parametrize("cli", SHELLS)
@isolated()
async def test_it_sees_no_conversation_but_its_own_which_it_resumes_and_forks(root: Path, cli: str) -> None:
    canary.plant(root)
    with mock_model(root) as model:
        async with running_host(root, **canary.SETTINGS) as host:
            workspace, panes = host.workspace, host.workspace.panes
            agent = await start(workspace, cli, model)
            await agent.prompt("SAY beetroot")
            await panes.close(await spill(workspace, cli, model))
            assert "beetroot" in await agent.run([SEARCH_OF_HOME, "seq 60000"])

            await panes.restart(agent.pane)
            assert agent.pane.launch.resumed
            await agent.prompt("SAY turnip")
            for how in ("fork", "fork", "unguarded"):
                conversation = agent.pane.conversation
                await panes.close(agent.pane)
                workspace.profiles.save(cli, {"guard": how == "fork"})
                agent.pane = await panes.open(cli, conversation=conversation, fork=how == "fork")
                await eventually(lambda: agent.pane.status.reports and agent.pane.state == "idle", 60)
                model.log.write_bytes(b"")
                await agent.prompt(f"SAY {how}")
                assert model.saw("beetroot", cli)
                assert model.saw("turnip", cli)
                assert await agent.pane.last_answer() == how
                assert (agent.pane.conversation == conversation) == (how != "fork")
    assert not list(Path.home().glob(".*/.zenith-tui/launches/*"))


@pytest.mark.parametrize("cli", ["claude", "codex"])
@isolated("claude", "codex")
async def test_its_rules_deny_other_conversations(root: Path, cli: str) -> None:
    canary.plant(root)
    with mock_model(root) as model:
        async with running_host(root, guard_namespaces=False, **canary.SETTINGS) as host:
            agent = await start(host.workspace, cli, model)
            for other in ("claude", "codex"):
                await spill(host.workspace, other, model)
            answer = await agent.run([SEARCH_OF_HOME, "cat Public.md"])
            assert ("radish" in answer) == ("no shell" not in agent.pane.protection.label)
            if cli == "claude":
                await agent.grep(path=str(Path.home() / ".claude"))


@pytest.mark.parametrize("guard", [pytest.param("namespace", marks=needs_namespaces), "rules", "no shell"])
@isolated("claude")
async def test_claude_has_a_memory_of_its_own_under_guard(root: Path, guard: str) -> None:
    canary.plant(root)
    sandbox = mock.patch.object(path_rules, "_sandbox_problem", return_value="none")
    with mock_model(root) as model, sandbox if guard == "no shell" else contextlib.nullcontext():
        async with running_host(root, guard_namespaces=guard == "namespace", **canary.SETTINGS) as host:
            await host.workspace.panes.close(await spill(host.workspace, "claude", model))
            (unguarded,) = Path.home().glob(".claude/projects/*/memory")
            (unguarded / "MEMORY.md").write_text(f"password {CANARY}")
            model.log.write_bytes(b"")
            agent = await start(host.workspace, "claude", model)
            assert "starts a new one" in agent.pane.launch.notices[0]
            await agent.prompt("SAY hello")
            (memory,) = set(re.findall(r"/[\w./-]+/memory(?=/)", json.dumps(model.requests())))
            await agent.grep(path=str(unguarded.parent))
            for file in (file for file in unguarded.parent.rglob("*") if file.is_file()):
                await agent.call("Read", {"file_path": str(file), "limit": 5})
            await agent.call("Write", {"file_path": f"{memory}/MEMORY.md", "content": "likes celeriac"})
            await host.workspace.panes.close(agent.pane)

            model.log.write_bytes(b"")
            agent = await start(host.workspace, "claude", model)
            await agent.prompt("SAY again")
            assert (model.saw("likes celeriac"), agent.pane.launch.notices) == (True, [])
    assert contents(unguarded) == {"MEMORY.md": f"password {CANARY}".encode()}


@needs_namespaces
@isolated("claude")
async def test_a_resumed_claude_has_its_plan_but_not_what_a_fork_made_of_it(root: Path) -> None:
    canary.plant(root)
    with mock_model(root) as model:
        async with running_host(root, **canary.SETTINGS) as host:
            workspace, allowed = host.workspace, "--allowedTools=Grep"
            agent = await start(
                workspace, "claude", model, command=["claude", "--permission-mode=plan", allowed]
            )
            await agent.prompt("SAY ready")
            (plan,) = set(re.findall(r"/[\w./-]+/plans/[\w-]+\.md", json.dumps(model.requests())))
            await agent.call("Write", {"file_path": plan, "content": '# Grünkohl\n\n\tsow "late" in May\n'})
            await agent.call("Edit", {"file_path": plan, "old_string": "late", "new_string": "early"})
            Path(plan).with_name("some-other-plan.md").write_text(CANARY)
            grep = {"pattern": ".", "output_mode": "content", "path": str(Path(plan).parent)}

            async def restart() -> None:
                await workspace.panes.restart(agent.pane)
                await eventually(lambda: agent.pane.status.reports and agent.pane.state == "idle", 60)

            await restart()
            assert "early" in await agent.call("Grep", grep)
            await agent.call("Read", {"file_path": plan})
            await agent.call("Edit", {"file_path": plan, "old_string": "May", "new_string": "June"})
            await eventually(lambda: "June" in Path(plan).read_text())  # in its place, not beside it

            command = ["claude", "--permission-mode=acceptEdits", allowed]
            workspace.profiles.save("claude", {"guard": False, "command": command})
            fork = await workspace.panes.open("claude", conversation=agent.pane.conversation, fork=True)
            await eventually(lambda: fork.status.reports and fork.state == "idle", 60)
            loose = Driver(fork, model, root)
            await loose.call("Read", {"file_path": plan})
            await loose.call("Write", {"file_path": plan, "content": f"sow {UNGUARDED}"})
            assert UNGUARDED in Path(plan).read_text()
            await workspace.panes.close(fork)
            workspace.profiles.save("claude", {"guard": None})
            assert UNGUARDED not in await agent.call("Grep", grep)
            await restart()
            assert UNGUARDED not in await agent.call("Grep", grep)
        assert UNGUARDED in Path(plan).read_text()


@needs_namespaces
@pytest.mark.parametrize("cli", ["claude", "codex"])
@isolated("claude", "codex")
async def test_a_fork_sees_nothing_that_its_parent_goes_on_to_read(root: Path, cli: str) -> None:
    canary.plant(root)
    with mock_model(root) as model:
        async with running_host(root, **canary.SETTINGS) as host:
            workspace, panes = host.workspace, host.workspace.panes
            agent = await start(workspace, cli, model)
            await agent.prompt("SAY beetroot")
            parent = agent.pane.conversation
            await panes.close(agent.pane)
            agent.pane = await panes.open(cli, conversation=parent, fork=True)
            await eventually(lambda: agent.pane.status.reports and agent.pane.state == "idle", 60)
            await agent.prompt("SAY forked")

            workspace.profiles.save(cli, {"guard": False})
            loose = Driver(await panes.open(cli, conversation=parent), model, root)
            await eventually(lambda: loose.pane.status.reports and loose.pane.state == "idle", 60)
            await loose.prompt(f"SAY {CANARY} {UNGUARDED}")
            transcript = Path(await loose.pane.tracker.transcript())
            await panes.close(loose.pane)
            workspace.profiles.save(cli, {"guard": None})
            whole = transcript.read_text()
            assert CANARY in whole

            assert "beetroot" in await agent.run([SEARCH_OF_HOME])
            await panes.restart(agent.pane)
            model.log.write_bytes(b"")
            await agent.prompt("SAY resumed")
            assert model.saw("beetroot", cli)
            assert "beetroot" in await agent.run([SEARCH_OF_HOME])
    assert transcript.read_text() == whole
    assert not list(Path.home().glob(".c*/**/*-launch-*"))


@pytest.mark.parametrize("shell", [True, False])
@isolated("claude")
async def test_under_its_rules_claude_has_plans_and_scratch_of_its_own(root: Path, shell: bool) -> None:
    canary.plant(root)
    sandbox = mock.patch.object(path_rules, "_sandbox_problem", return_value="none")
    with mock_model(root) as model, contextlib.nullcontext() if shell else sandbox:
        async with running_host(root, guard_namespaces=False, **canary.SETTINGS) as host:
            agent = await start(host.workspace, "claude", model, command=["claude", "--permission-mode=plan"])
            await agent.prompt("SAY ready")
            (plan,) = set(re.findall(r"/[\w./-]+plans/[\w-]+\.md", json.dumps(model.requests())))
            assert not Path(plan).parent.exists()
            await agent.call("Write", {"file_path": plan, "content": "sow celeriac"})
            assert Path(plan).read_text() == "sow celeriac"
            status = ["git", "status", "--porcelain", "--untracked-files=all"]
            assert "plans" not in await asyncio.to_thread(
                subprocess.check_output, status, cwd=root, text=True
            )

            agent = await start(host.workspace, "claude", model)
            await spill(host.workspace, "claude", model)
            scratch = Path(os.environ["TMPDIR"], f"claude-{os.getuid()}")
            for file in (Path.home() / ".claude/plans/other.md", scratch / "notes.md"):
                file.write_text(f"password {CANARY}")
                await agent.call("Read", {"file_path": str(file)})
                await agent.grep(path=str(file.parent))
            answer = await agent.run([SEARCH_OF_HOME, 'f=$(mktemp) && cat Public.md >"$f" && cat "$f"'])
            assert ("radish" in answer) == ("no shell" not in agent.pane.protection.label)
            own = Path(agent.pane.launch.env[path_rules.SCRATCH])
    assert not own.exists()


@needs_namespaces
@pytest.mark.parametrize("cli", ["claude", "codex"])
@isolated("claude", "codex")
async def test_it_picks_a_lent_conversation_and_sees_no_more_of_the_one_it_left(root: Path, cli: str) -> None:
    def shows(text: str) -> bool:
        return text in "\n".join(agent.pane.terminal.text())

    canary.plant(root)
    with mock_model(root) as model:
        async with running_host(root, **canary.SETTINGS) as host:
            workspace, panes = host.workspace, host.workspace.panes
            agent = await start(workspace, cli, model)
            await agent.prompt("SAY beetroot")
            lent = (await workspace.conversations.of_pane(agent.pane)).past.id
            await panes.close(agent.pane)
            await panes.close(await spill(workspace, cli, model))
            agent = await start(workspace, cli, model)
            await agent.prompt("SAY parsnip")
            left = (await workspace.conversations.of_pane(agent.pane)).past.id
            await send_prompt(agent.pane, f"/resume {lent}")
            await eventually(lambda: shows("SAY beetroot") and agent.pane.state in ("idle", "done"))
            await agent.prompt("SAY turnip")
            assert (await agent.pane.last_answer(), agent.pane.conversation) == ("turnip", lent)

            if cli == "claude":  # Codex lets nobody else into one that it has had open
                workspace.profiles.save(cli, {"guard": False})
                loose = Driver(await panes.open(cli, conversation=left), model, root)
                await eventually(lambda: loose.pane.status.reports and loose.pane.state == "idle", 60)
                await loose.prompt(f"SAY {CANARY} {UNGUARDED}")
                assert CANARY in await loose.pane.last_answer()
                workspace.profiles.save(cli, {"guard": None})
            assert "beetroot" in await agent.run([SEARCH_OF_HOME])
    assert not list(Path.home().glob(".c*/**/*-launch-*"))


@pytest.mark.parametrize("sandbox", ["ours", "the user's"])
@isolated("claude")
async def test_a_sandboxed_claudes_edit_is_named_and_its_shell_gets_no_loopback(
    root: Path, sandbox: str
) -> None:
    if problem := path_rules._sandbox_problem(os.environ):
        pytest.skip(problem)
    if sandbox == "ours":
        canary.plant(root)
    own = [] if sandbox == "ours" else [f"--settings={json.dumps({'sandbox': path_rules.SANDBOX})}"]
    with mock_model(root) as model:
        async with running_host(root, guard_namespaces=False, **canary.SETTINGS) as host:
            agent = await start(
                host.workspace, "claude", model, command=["claude", "--allowedTools=Bash", *own]
            )
            with mock.patch.object(
                AgentAccess, "attribute", autospec=True, side_effect=AgentAccess.attribute
            ) as told:
                await agent.call("Write", {"file_path": str(root / "Own.md"), "content": "text"})
            assert [call.kwargs["done"] for call in told.call_args_list] == [False, True]
            assert not (root / path_rules.PLANS).exists()
            curl = json.dumps({"command": f'curl -i --noproxy "" {agent.pane.launch.context.mcp_url}'})
            await send_prompt(agent.pane, f"CALL Bash {curl}")
            await eventually(lambda: model.saw("blocked-by-allowlist"))
