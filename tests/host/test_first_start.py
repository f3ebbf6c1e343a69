"""What a new user meets: the demo's tour, and a bare first start."""

import subprocess
import sys

from tests.support.waiting import wait_for
from zenith_tui import paths
from zenith_tui.client import control


def test_the_first_frame_loads_no_feature_and_textual_only_with_its_settings():
    code = (
        "import sys, zenith_tui.host.host; early = 'textual' in sys.modules; import zenith_tui.ui.app;"
        "print(early, *sys.modules)"
    )
    early, *loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert early == "False"
    later = ("ui.feature", "ui.panes", "vault.gate", "workspace.chat", "workspace.conversations")
    assert not {f"zenith_tui.{name}" for name in later} & set(loaded)


def test_keys_pressed_at_the_first_frame_wait_for_their_actions(zenith):
    session = zenith.attach("-p", "shell", "--port", "0")
    session.see("menu")
    session.command("?")
    session.see("then a key")


def test_a_stop_at_the_first_frame_keeps_the_saved_panes(zenith):
    zenith.run("--detached", "-p", "shell", "-p", "shell", "--port", "0")
    zenith.run("stop")
    zenith.attach("--port", "0").see("menu")
    control.stop(zenith.root)
    zenith.run("--detached", "--port", "0")
    assert [pane["name"] for pane in zenith.panes()] == ["Shell", "Shell 2"]


def test_a_start_that_fails_after_the_first_frame_says_so(zenith, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['zenith_tui.vault.gate'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    message = zenith.fails("--detached", "--port", "0")
    assert "could not start" in message
    assert "zenith_tui.vault.gate" in message

    session = zenith.attach("--port", "0", size=(300, 30))
    assert session.wait() == 1
    assert session.find(str(paths.log_file(zenith.root)))


def test_the_demo_tour_needs_no_agent_and_leaves_nothing(zenith, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    session = zenith.attach(
        "--demo", "--port", "0", size=(100, 36), TMPDIR=str(temporary), PATH="/usr/bin:/bin"
    )
    session.see("demo: deleted when you leave")
    session.see("planned")
    (beans,) = temporary.glob("*/Demo/Garden/Beans.md")
    before = beans.read_text()

    session.command("R")
    session.see("1 to review")
    assert beans.read_text() == before
    session.command("r")
    session.see("status:")
    session.write("a")
    session.until(lambda: "status: sown" in beans.read_text())
    session.see_no("planned")

    session.command("u")
    session.see("Scripted agent")
    session.write("u")
    session.until(lambda: beans.read_text() == before)

    session.command("S")
    session.see("1 Shell")
    session.command("d")
    session.see("End the demo?")
    session.press("enter")
    assert session.wait() == 0
    assert session.find("its sample vault is deleted")
    wait_for(lambda: not list(temporary.iterdir()))
    assert not list(paths.config_dir().glob("vaults/*.toml"))


def test_the_first_start_explains_itself_once_and_leaves_the_pane_its_keys(zenith):
    paths.private_dir(paths.config_dir())
    paths.settings_file().write_text('default_profile = "shell"\nprefix = ["ctrl+\\\\", "f9"]\n')
    session = zenith.attach("--port", "0")
    session.see("or F9 and wait")
    session.write("echo $((6 * 7))x\r")
    session.see("42x")
    assert session.find("Welcome to zenith-tui")
    session.command("z")
    session.see_no("Welcome to zenith-tui")
    zenith.run("stop")

    session = zenith.attach("--port", "0")
    session.see("1 Shell")
    session.write("echo $((6 * 8))x\r")
    session.see("48x")
    assert not session.find("Welcome to zenith-tui")


def test_the_welcome_waits_for_a_pane_if_the_default_agent_is_missing(zenith):
    paths.private_dir(paths.user_profiles_dir())
    (paths.user_profiles_dir() / "odd.toml").write_text('title = "Odd"\ncommand = ["odd-agent"]\n')
    paths.settings_file().write_text('default_profile = "odd"\n')
    session = zenith.attach("--port", "0")
    session.see("not installed")
    assert not session.find("Welcome to zenith-tui")
    session.click("Shell")
    session.see("Welcome to zenith-tui")
