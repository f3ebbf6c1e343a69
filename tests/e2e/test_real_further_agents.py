"""Whole journeys with OpenCode, Gemini CLI and Copilot CLI against the mock model."""

import json
import os
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.agents.launching import write_profile
from tests.e2e.driving import ask, pane, press, reach, send, show, until
from tests.rig.real import isolated, mock_model
from tests.support.agent import put
from tests.support.canary import needs_namespaces
from tests.support.session import using
from tests.support.waiting import wait_for
from zenith_tui import paths
from zenith_tui.agents.conversations.readers import reader_for
from zenith_tui.agents.profiles import Profiles

CLIS = ("opencode", "gemini", "copilot")
each_cli = pytest.mark.parametrize("cli", CLIS)

VAULT_TOOLS = {"opencode": "zenith_", "gemini": "mcp_zenith_", "copilot": "zenith-"}
NEVER_ASK = {"opencode": "--auto", "gemini": "--yolo", "copilot": "--yolo"}
NEW = {"opencode": "/new", "gemini": "/clear", "copilot": "/new"}
SHELLS = {"opencode": "bash", "gemini": "run_shell_command", "copilot": "bash"}
WRITERS = {
    "opencode": ("write", "filePath", "content"),
    "gemini": ("write_file", "file_path", "content"),
    "copilot": ("create", "path", "file_text"),
}


def call(tool, **arguments):
    return f"CALL {tool} {json.dumps(arguments)}"


def shell(cli, command):
    return call(SHELLS[cli], command=command, description="Try it")


def own_write(cli, root):
    tool, path, text = WRITERS[cli]
    return call(tool, **{path: str(root / "Own.md"), text: "text"})


def answer(zenith, number=1):
    return zenith.run("pane", "answer", number).stdout.strip()


def interrupt(zenith, cli):
    """The others want Esc twice in quick succession. Once they have stopped, more opens a menu."""

    def has_stopped():
        press(zenith, 1, "escape")
        if cli != "gemini":
            time.sleep(0.1)  # or the two would be read as Alt+Esc
            press(zenith, 1, "escape")
        with suppress(AssertionError):
            return wait_for(lambda: pane(zenith, 1)["state"] != "working", 8)

    until(zenith, 1, has_stopped)


@contextmanager
def started(root, cli, settings="", trusted=True):
    (root / "Garden.md").write_text("# Kohlrabi\nSow thinly in March.\n")
    paths.settings_file().parent.mkdir(parents=True, exist_ok=True)
    paths.settings_file().write_text(settings)
    with mock_model(root) as model, using(root) as zenith:
        if cli == "gemini":
            zenith.run("connect", "gemini", "--write")
        if not trusted:
            del os.environ["GEMINI_CLI_TRUST_WORKSPACE"]
            (Path.home() / ".copilot/config.json").unlink()
        zenith.run("--detached", "-p", cli)
        yield zenith, model


@each_cli
@isolated(*CLIS)
def test_it_reads_notes_under_the_guard_and_is_resumed_and_listed(root, cli):
    (root / "Diary.md").write_text("#HIDE\nThe password is swordfish.\n")
    with started(root, cli) as (zenith, model):
        send(zenith, 1, "LINES 120")
        reach(zenith, 1, "done", "idle")
        assert pane(zenith, 1)["state"] == "done", zenith.read(1)
        assert answer(zenith) == "\n".join(f"line {n}" for n in range(1, 121))
        ask(zenith, 1, call(VAULT_TOOLS[cli] + "read_note", path="Garden.md"))
        assert model.saw("Sow thinly in March.", cli)
        send(zenith, 1, shell(cli, "cat Diary.md; tr a-z A-Z < Garden.md"))
        reach(zenith, 1, "blocked", "done")
        if pane(zenith, 1)["state"] == "blocked":
            press(zenith, 1, "enter")
        reach(zenith, 1, "done")
        assert model.saw("SOW THINLY", cli)
        assert not model.saw("swordfish")
        first = pane(zenith, 1)["conversation"]

        zenith.run("stop")
        zenith.run("--detached")
        ask(zenith, 1, "SAY again")
        assert "line 120" in json.dumps(next(b for b in model.requests(cli) if "SAY again" in json.dumps(b)))
        assert (answer(zenith), pane(zenith, 1)["conversation"]) == ("again", first)

        send(zenith, 1, NEW[cli])
        until(zenith, 1, lambda: "SAY again" not in zenith.read(1))
        ask(zenith, 1, "SAY afresh")
        assert answer(zenith) == "afresh"
        second = pane(zenith, 1)["conversation"]
        listed = json.loads(zenith.run("conversation", "list", "--json").stdout)
        assert [each["id"] for each in listed] == [second, first]
        if cli == "opencode":
            zenith.run("conversation", "resume", first, "--fork")
            ask(zenith, 2, "SAY forked")
            assert answer(zenith, 2) == "forked"
            assert pane(zenith, 2)["conversation"] not in (first, second)
    assert set(os.listdir(root)) - {".gemini", ".obsidian"} == {"Garden.md", "Diary.md"}


@each_cli
@isolated(*CLIS)
def test_states_under_review(root, cli):
    write_profile(cli, f"command = {json.dumps([cli, NEVER_ASK[cli]])}")
    with started(root, cli, "require_approval = true") as (zenith, _):
        send(zenith, 1, "SAY hello")
        reach(zenith, 1, "done")

        send(zenith, 1, "SLOW")
        show(zenith, 1, "Still thinking.")
        assert pane(zenith, 1)["state"] == "working"
        interrupt(zenith, cli)

        send(zenith, 1, shell(cli, "touch Allowed.md"))
        reach(zenith, 1, "blocked")
        assert "blocked" in zenith.fails("pane", "send", 1, "go on")
        press(zenith, 1, "enter")
        reach(zenith, 1, "done")
        assert (root / "Allowed.md").exists()

        send(zenith, 1, own_write(cli, root))
        if cli != "copilot":  # whose editor is off
            reach(zenith, 1, "blocked")
            press(zenith, 1, "escape")
        reach(zenith, 1, "idle", "done")
        assert not (root / "Own.md").exists()

        send(zenith, 1, "FAIL")
        reach(zenith, 1, "error")


@each_cli
@isolated(*CLIS)
def test_vault_tools_only_over_stdio(root, cli):
    write_profile(cli, "vault_tools_only = true")
    with started(root, cli, "http = false") as (zenith, _):
        for prompt in (own_write(cli, root), shell(cli, "touch Own.md")):
            ask(zenith, 1, prompt)
        assert not (root / "Own.md").exists()
        ask(zenith, 1, call(VAULT_TOOLS[cli] + "create", path="Gate.md", file_text="through the gate"))
        assert (root / "Gate.md").read_text() == "through the gate"
        assert "(pane 1)" in zenith.run("history").stdout


@pytest.mark.parametrize("cli", ["gemini", "copilot"])
@isolated(*CLIS)
def test_no_prompt_answers_the_question_of_trust(root, cli):
    with started(root, cli, trusted=False) as (zenith, _):
        for text in ("1", "yes, go on"):
            assert "question" in zenith.fails("pane", "send", 1, text)
        assert "Do you trust" in zenith.read(1)


@needs_namespaces
@each_cli
@isolated(*CLIS)
def test_its_tools_find_nothing_that_an_unguarded_one_saw(root, cli):
    def run(number, prompt):
        send(zenith, number, prompt)
        reach(zenith, number, "done")

    (root / "Diary.md").write_text("#HIDE\nThe password is zebrafinch.\n")
    (root / "search.sh").write_text(
        'grep -raho -e "zebraf[a-z]*" -e "Sow thin[a-z]*" . ~/.[a-z]* | sort -u\n'
    )
    write_profile(cli, f"command = {json.dumps([cli, NEVER_ASK[cli]])}")
    write_profile("loose", f'extends = "{cli}"\nguard = false')
    with started(root, cli) as (zenith, model):
        run(1, "SAY hello")
        zenith.run("pane", "new", "loose")
        run(2, shell(cli, "yes $(tail -1 Diary.md) | head -9000 # zebrafinch"))
        zenith.run("pane", "close", 2)
        for memory in Path.home().glob(".gemini/tmp/*/chats"):
            put(memory.parent, {"memory/MEMORY.md": "zebrafinch"})
        model.log.write_bytes(b"")
        zenith.run("pane", "new", cli)
        for number in (1, 3):
            run(number, shell(cli, "sh search.sh"))
        if cli == "opencode":
            for place in ("", ".local/share/opencode/opencode.db", ".local/share/opencode/opencode.db-wal"):
                run(3, call("grep", pattern="zebra.inch", path=str(Path.home() / place), include="*"))
            zenith.run("pane", "close", 3)
            assert len(zenith.json("conversation", "list")) == 3
        assert model.saw("Sow thinly")
        assert not model.saw("zebrafinch"), json.dumps(model.requests()).partition("zebrafinch")[0][-300:]
    assert not list(Path.home().glob(".*/**/*launch-*"))


@needs_namespaces
@isolated("opencode")
def test_a_resumed_opencode_has_its_own_plan(root):
    def run(prompt):
        model.log.write_bytes(b"")
        send(zenith, 1, prompt)
        until(zenith, 1, model.requests)
        reach(zenith, 1, "done")

    def edit(old, new):
        run(call("edit", filePath=str(plan), oldString=old, newString=new, replaceAll=True))

    def restart_and_read():
        zenith.run("stop")
        zenith.run("--detached")
        run(call("read", filePath=str(plan)))
        return model.requests("opencode")[-1]["messages"][-1]["content"]

    (root / "Diary.md").write_text("#HIDE\n")
    write_profile("opencode", 'command = ["opencode", "--auto"]')
    with started(root, "opencode") as (zenith, model):
        run("SAY hello")
        reader = reader_for(Profiles().get("opencode").conversation, os.environ)
        (stored,) = reader.stored()
        plan = Path(stored.path).parent / reader.plans(stored)[0]
        run(call("write", filePath=str(plan), content='# 🌱\n\tsow "late" for $5 & more\nwater late\n'))
        edit("late", "early")
        assert "water early" in restart_and_read()
        assert list(plan.parent.glob("*.md")) == [plan]

        plan.write_text("zebrafinch")
        edit("water", "weed")
        assert "weed early" in restart_and_read()
        assert not model.saw("zebrafinch")
    assert plan.read_text() == "zebrafinch"
    assert len(list(plan.parent.glob("*.md"))) == 2
