"""The real CLIs' transcripts: read, saved, forked and handed over."""

import json
from pathlib import Path

import pytest

from tests.agents.launching import write_profile
from tests.e2e.driving import crash, press, reach, until
from tests.rig.real import CLIS, isolated, mock_model
from tests.support.canary import needs_namespaces
from tests.support.session import using


@pytest.mark.parametrize("cli", CLIS)
@isolated()
def test_a_conversation_is_saved_forked_and_handed_over(root, cli):
    def ask(pane, prompt):
        zenith.run("pane", "send", pane, prompt)
        reach(zenith, pane, "done")
        return zenith.run("pane", "answer", pane).stdout

    def note_of(pane):
        done = zenith.run("pane", "save", pane)
        assert not done.stderr  # which would say that it is private
        return (root / done.stdout.strip()).read_text("utf-8")

    with mock_model(root) as model, using(root) as zenith:
        zenith.run("connect", "kimi", "--write")
        zenith.run("--detached", "--profile", cli)
        assert ask(1, "LINES 150") == "".join(f"line {n}\n" for n in range(1, 151))
        (listed,) = zenith.json("conversation", "list", "line 150")
        assert (listed["profile"], listed["cwd"], listed["tokens"] > 0) == (cli, str(root), True)

        zenith.run("pane", "close", 1)  # Kimi forks no conversation that is open
        fork = int(zenith.run("conversation", "resume", listed["id"], "--fork").stdout)
        assert ask(fork, "SAY kohlrabi") == "kohlrabi\n"
        assert "line 150\n\n## You\n\n> SAY kohlrabi" in note_of(fork)
        (copy,) = zenith.json("conversation", "list", "kohlrabi")
        assert copy["id"] != listed["id"]

        other = CLIS[CLIS.index(cli) - 1]
        successor = int(zenith.run("pane", "handoff", fork, other).stdout)
        reach(zenith, successor, "done")
        assert model.saw("line 150", other)
        assert "Taking over" in note_of(successor)


@needs_namespaces
@pytest.mark.parametrize("cli", CLIS)
@isolated()
def test_a_guarded_conversation_outlasts_a_killed_host(root, cli):
    def say(pane, word):
        zenith.run("pane", "send", pane, f"SAY {word}")
        reach(zenith, pane, "done")
        assert zenith.run("pane", "answer", pane).stdout == f"{word}\n"

    (root / "Secret.md").write_text("#HIDE\n")
    with mock_model(root), using(root) as zenith:
        zenith.run("connect", "kimi", "--write")
        zenith.run("--detached", "--profile", cli)
        say(1, "parsnip")
        zenith.run("pane", "save", 1, "--to", "Start")  # waits until the turn is on record as guarded
        crash(zenith)
        zenith.run("--detached")
        say(1, "turnip")
        zenith.run("pane", "close", 1)
        (listed,) = zenith.json("conversation", "list", "parsnip turnip")
        resumed = int(zenith.run("conversation", "resume", listed["id"]).stdout)
        say(resumed, "leek")
        saved = zenith.run("pane", "save", resumed, "--to", "Talk")  # Kimi shows the model the notes' names
        assert not saved.stderr
        assert (root / saved.stdout.strip()).read_text("utf-8").count("> SAY") == 3
        zenith.run("pane", "close", resumed)
        say(another := int(zenith.run("pane", "new", cli).stdout), "kale")
        zenith.run("pane", "close", another)
    assert not list(Path.home().glob(".[ck]*/**/*launch-*"))  # no stand-in, and no file kept twice


@pytest.mark.parametrize("cli", CLIS)
@isolated()
def test_a_script_may_have_read_any_note_and_a_plain_command_has_not(root, cli):
    def run(command):
        tool, key = ("exec_command", "cmd") if cli == "codex" else ("Bash", "command")
        zenith.run("pane", "send", 1, f"CALL {tool} {json.dumps({key: command})}")
        until(zenith, 1, is_done)

    def is_done():
        if (state := zenith.json("pane", "list")[0]["state"]) == "blocked":
            press(zenith, 1, "enter")
        return state == "done"

    for name in ("A", "B", "C"):
        (root / f"{name}.md").write_text("Kale.\n")
    (root / "Secret.md").write_text("#HIDE\n")
    (root / "show.sh").write_text("cat C*\n")
    with mock_model(root), using(root) as zenith:
        zenith.run("connect", "kimi", "--write")
        zenith.run("--detached", "--profile", cli)
        run("cat A.md")
        (root / "B.md").write_text("#HIDE\n")
        assert not zenith.run("pane", "save", 1).stderr
        run("sh show.sh")
        (root / "C.md").write_text("#HIDE\n")
        assert "a program that it ran may have read" in zenith.run("pane", "save", 1).stderr


CONTINUE = {"codex": ["resume", "--last"], "gemini": ["--resume=latest"]}


@needs_namespaces
@pytest.mark.parametrize("cli", [*CLIS, "gemini", "copilot"])
@isolated(*CLIS, "gemini", "copilot")
def test_a_guarded_cli_continues_the_last_public_conversation_by_itself(root, cli):
    def say(profile, word):
        pane = int(zenith.run("pane", "new", profile).stdout)
        zenith.run("pane", "send", pane, f"SAY {word}")
        reach(zenith, pane, "done")
        assert zenith.run("pane", "answer", pane).stdout == f"{word}\n"
        saved = zenith.run("pane", "save", pane, "--to", f"Talk {pane}")
        zenith.run("pane", "close", pane)
        return (root / saved.stdout.strip()).read_text("utf-8").count("> SAY"), bool(saved.stderr)

    (root / "Secret.md").write_text("#HIDE\n")
    write_profile("loose", f'extends = "{cli}"\nguard = false')
    command = json.dumps([cli, *CONTINUE.get(cli, ["--continue"])])
    write_profile("again", f'extends = "{cli}"\ncommand = {command}\nconversation.start.args = []')
    with mock_model(root) as model, using(root) as zenith:
        for each in ("kimi", "gemini"):
            zenith.run("connect", each, "--write")
        zenith.run("--detached", "--profile", "shell")
        assert (say(cli, "parsnip"), say("loose", "swordfish")) == ((1, False), (1, True))
        model.log.write_bytes(b"")
        assert say("again", "turnip") == (2, False)
        assert (model.saw("parsnip"), model.saw("swordfish")) == (True, False)
    assert not list(Path.home().glob(".[ckg]*/**/*launch-*"))
