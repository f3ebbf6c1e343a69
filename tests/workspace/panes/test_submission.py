import asyncio
import os
import signal
import sys
from pathlib import Path

import pytest

from tests.agents.launching import write_profile
from tests.support import scripted_agent
from tests.support.waiting import eventually
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.workspace.panes import jobs, scripting, submission
from zenith_tui.workspace.panes.scripting import press_keys, send_prompt, send_when_idle
from zenith_tui.workspace.workspace import Workspace

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")

ASKING = Path(scripted_agent.__file__).with_name("asking_program.py")
LONG = "a line of a long prompt\n" * 30 + "the end"


@pytest.fixture
async def workspace(root, monkeypatch):
    monkeypatch.setattr(jobs, "DELAY", 0.02)
    scripted_agent.install()
    workspace = Workspace(Config(root, {"guard": False}))
    workspace.complete()
    yield workspace
    await workspace.panes.close_all()
    await workspace.protection.guard.close()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(submission, "ECHO_PATIENCE", 0.3)


async def run(workspace, *command, shows="", keys=""):
    write_profile("program", f"command = {[*map(str, command)]!r}\n{keys}")
    workspace.settings_files.reload()
    pane = await workspace.panes.open("program")
    await see(pane, shows)
    return pane


async def asking(workspace, habits):
    shows = "No" if "asks" in habits else ">"
    return await run(workspace, sys.executable, "-IS", ASKING, *habits.split(), shows=shows)


async def see(pane, text):
    await eventually(lambda: text in "\n".join(pane.terminal.text()))


def heard(root):
    return (root / "heard").read_text(encoding="utf-8") if (root / "heard").exists() else ""


@pytest.mark.parametrize(
    ("habits", "text"),
    [
        ("asks", "1"),
        ("asks brackets", "yes, try again"),
        ("asks brackets", ""),
        ("asks brackets runs", "see line 1"),
        ("asks ticks paints", "1"),
    ],
)
async def test_no_text_answers_a_question(workspace, root, impatient, habits, text):
    pane = await asking(workspace, habits)
    with pytest.raises(ZenithError, match="may be asking a question"):
        await send_prompt(pane, text)
    assert heard(root) == ""
    await press_keys(pane, ["y"])
    assert await eventually(lambda: heard(root)) == "approved\n"


@pytest.mark.parametrize(
    ("script", "shows", "cause"),
    [
        ("printf Delete?[Y/n]; read a", "Y/n", "a yes or a no"),
        ("stty -icanon; printf 'Run? (Y)es/(N)o: '; read a", "(N)o", "a yes or a no"),
        ("echo Press Enter to approve; read a", "approve", "a key"),
        ("stty raw; echo Press any key; head -c1", "any key", "a key"),
        ("echo '1) Yes'; echo '2) No'; printf 'Choice: '; read a", "Choice", "a choice"),
        ("stty -echo; echo Key:; read a", "Key", "hides"),
    ],
)
async def test_nor_one_that_is_asked_a_line_at_a_time(workspace, script, shows, cause):
    pane = await run(workspace, "sh", "-c", script, shows=shows)
    with pytest.raises(ZenithError, match=cause):
        await send_prompt(pane, "yes")
    assert pane.running


@pytest.mark.parametrize("habits", ["brackets", "brackets paints keeps"])
async def test_nor_one_that_comes_after_the_text_has_shown(workspace, root, monkeypatch, habits):
    async def while_it_computes(_):
        os.kill(pane.pid, signal.SIGUSR1)
        await see(pane, "1. Yes")

    monkeypatch.setattr(submission.Submission, "_until_quiet", while_it_computes)
    monkeypatch.setattr(submission, "REDRAW_PATIENCE", 0.05)
    pane = await asking(workspace, habits)
    with pytest.raises(ZenithError, match="may be asking a question"):
        await send_prompt(pane, "summarize the notes")
    assert heard(root) == ""


async def test_prose_that_looks_like_a_question_refuses_nothing(workspace):
    script = "echo 'Is it y/n?'; echo 1. Yes; echo 2. No; printf 'You: '; read a; echo got $a; read a"
    pane = await run(workspace, "sh", "-c", script, shows="You:")
    await send_prompt(pane, "more")
    await see(pane, "got more")


async def test_a_command_in_a_shell_takes_only_a_bare_answer_to_its_question(workspace):
    pane = await run(workspace, "sh", "-i", keys="shell = true")
    await send_prompt(pane, "sh -c 'printf [Y/%s] n; read a; echo got $a'")
    await see(pane, "[Y/n]")
    with pytest.raises(ZenithError, match="a yes or a no"):
        await send_prompt(pane, "yarn test")
    await send_prompt(pane, "n")
    await see(pane, "got n")


@pytest.mark.parametrize(
    ("habits", "texts"),
    [
        ("", ["1", "日本 " * 40 + "wraps"]),
        ("brackets folds completes", [LONG, "ends in \\", "read @Home.md", "?"]),
        ("brackets paints folds", ["y", "Yes, answer y/n", LONG]),
    ],
)
async def test_a_prompt_is_submitted_once_it_shows(workspace, root, habits, texts):
    pane = await asking(workspace, habits)
    for text in texts:
        await send_prompt(pane, text)
    await eventually(lambda: heard(root) == "".join(f"{text}\n" for text in texts))


@pytest.mark.parametrize("habits", ["brackets deaf", "brackets deaf paints ticks"])
async def test_a_prompt_that_stays_in_the_input_is_an_error_and_is_not_added_to(
    workspace, monkeypatch, habits
):
    monkeypatch.setattr(submission, "TAKE_PATIENCE", 0.3)
    pane = await asking(workspace, habits)
    with pytest.raises(ZenithError, match="did not take the prompt"):
        await send_prompt(pane, "first")
    with pytest.raises(ZenithError, match="half-typed"):
        await send_prompt(pane, "second")


@pytest.mark.parametrize("command", [["sh"], ["bash", "--norc"]])
async def test_a_shell_takes_commands_even_while_it_runs_one(workspace, command):
    pane = await run(workspace, *command)
    for text in ("sleep 0.2", "echo one\\", "two $((6 * 7))", "", "echo a\necho $((7 * 7))"):
        await send_prompt(pane, text)
    await see(pane, "onetwo 42")
    await see(pane, "49")


async def test_queued_prompts_go_in_order_and_a_wait_covers_them(workspace):
    pane = await workspace.panes.open("scripted")
    for text in ("SLOW", "SAY one", "RECALL"):
        await send_when_idle(pane, text, workspace.notifier)
    assert list(pane.queued) == ["SAY one", "RECALL"]
    waiting = asyncio.create_task(scripting.wait_for_each([pane], scripting.AT_REST, None))
    pane.write(b"f")
    assert await waiting == {1: "done"}
    assert await pane.last_answer() == 'recalled ["SLOW", "SAY one"]'

    for text in ("SLOW", "EXIT 3", "SAY lost"):
        await send_when_idle(pane, text, workspace.notifier)
    pane.write(b"f")
    await eventually(lambda: not pane.queued)
    with pytest.raises(ZenithError, match="Queued prompts dropped: 1"):
        await scripting.wait_for_each([pane], scripting.AT_REST, None)


@pytest.mark.parametrize("script", ["kill -STOP $$", "sh -c 'echo x; kill -STOP $$'"])
async def test_a_program_that_stops_itself_continues(workspace, script):
    if "sh -c" in script and sys.platform != "linux":
        pytest.skip("only Linux lists a process's children")
    await see(await run(workspace, "sh", "-c", f"{script}; echo went on; read a"), "went on")


async def test_one_that_only_waits_to_be_continued_after_ctrl_z_continues(workspace):
    script = (
        "import os, signal, tty; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT]); tty.setraw(0); "
        "print(1 + 1); os.read(0, 1); os.kill(0, signal.SIGTSTP); signal.sigwait([signal.SIGCONT]); "
        "print(6 * 7); os.read(0, 1)"
    )
    pane = await run(workspace, sys.executable, "-ISuc", script, shows="2")
    await press_keys(pane, ["ctrl+z"])
    await see(pane, "42")


async def test_an_agent_started_by_hand_is_labelled_while_it_runs(workspace, root, tmp_path):
    (root / "Diary.md").write_text("#HIDE")
    (claude := tmp_path / "claude").write_text("echo started; read a")
    await workspace.protection.guard.for_launch()
    pane = await run(workspace, "sh", "-i", keys="shell = true")
    await send_prompt(pane, f"sh {claude}")
    await eventually(lambda: pane.protection.label == "unprotected")
    assert "Claude was started in your shell" in pane.protection.explanation
    await press_keys(pane, ["enter"])
    await eventually(lambda: pane.protection.label == "")


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("node --no-warnings /usr/lib/codex/bin/codex.js", "Codex"),
        ("kimi-code", "Kimi"),
        ("vim claude", ""),
        ("python3", ""),
    ],
)
async def test_which_commands_are_agents(workspace, line, title):
    assert jobs.agent_among([line.split()], workspace.profiles.all.values()) == title
