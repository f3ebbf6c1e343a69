"""Starting, attaching, losing terminals and stopping, with the real program."""

import json
import os
import shutil
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.session import PROGRAM, using
from tests.support.waiting import wait_for
from zenith_tui import paths
from zenith_tui.client import control, wire

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")


def is_gone(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_panes_outlive_detaching_hanging_up_and_a_killed_client(zenith):
    first = zenith.attach("-p", "shell", "--port", "0")
    first.see("Shell")
    first.write("echo still-$((6*7))\r")
    first.see("still-42")
    pid = zenith.panes()[0]["pid"]
    first.command("d")
    assert first.wait() == 0
    assert "Detached" in first.text()
    assert not first.terminal.alternate

    for ending in (signal.SIGHUP, signal.SIGKILL):
        session = zenith.attach(size=(80, 24))
        session.see("still-42")
        session.process.kill(ending)
        wait_for(lambda: zenith.call("status")["attached"] == 0)
    assert [(pane["pid"], pane["cols"]) for pane in zenith.panes()] == [(pid, 78)]


@pytest.mark.parametrize("relays", [False, True])
def test_the_client_leaves_quietly_when_its_terminal_closes(zenith, tmp_path, relays):
    # With its output on /dev/tty, which is another device, the host does not take the terminal over.
    script = f'trap "" HUP; "$@" {">/dev/tty" * relays} 2>"$0"; echo "status $?" >>"$0"'
    said = tmp_path / "said"
    session = zenith.on_pty(["/bin/sh", "-c", script, str(said), *PROGRAM, "-p", "shell", "--port", "0"])
    session.see("Shell")
    session.process.fileobj.close()
    assert wait_for(lambda: "status" in (text := said.read_text()) and text) == "status 0\n"
    assert len(wait_for(zenith.panes)) == 1


def test_the_terminal_is_restored_even_after_sigkill(zenith):
    import termios

    session = zenith.on_pty(["/bin/sh", "-c", '"$@"; echo after; read line', "sh", *PROGRAM, "-p", "shell"])
    session.see("Shell")
    psutil.Process(session.process.pid).children()[0].kill()
    session.until(lambda: termios.tcgetattr(session.process.fd)[3] & termios.ICANON)
    session.until(lambda: not session.terminal.alternate)
    assert not session.terminal.wants_mouse
    assert session.visible_cursor()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the client relays")
def test_the_host_serves_the_terminal_itself_and_has_let_go_when_the_shell_gets_it_back(zenith):
    script = '"$@"; echo after; read line; echo "got $line"; read line'
    session = zenith.on_pty(["/bin/sh", "-c", script, "sh", *PROGRAM, "-p", "shell", "--port", "0"])
    session.see("Shell")
    client = psutil.Process(session.process.pid).children()[0]
    client.suspend()
    session.write("yes flood-$((6*7))\r")
    session.see("flood-42")
    client.terminate()
    client.resume()
    session.see("after")
    session.write("typed\r")
    session.see("got typed")
    assert session.text().split() == ["Detached.", "after", "typed", "got", "typed"]

    # A path that names another device here, as from a container, is left alone.
    arguments = {"cols": 80, "rows": 24, "profiles": [], "fresh": False}
    with control.open_stream(zenith.root, "attach", **arguments) as host:
        offer = json.dumps([psutil.Process(session.process.pid).terminal(), [0, 0]])
        host.sendall(wire.frame(wire.DEVICE, offer.encode()))
        assert wire.receive(host)[0] == wire.OUTPUT


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the client relays")
@pytest.mark.parametrize("next_comes", ["a key", "a frame"])
def test_the_host_leaves_the_terminal_to_a_shell_that_took_it_from_a_stopped_client(zenith, next_comes):
    # The shell reads nothing until `go` is there, so that it cannot just win the race for the keys.
    script = '"$@"; echo back; until [ -e go ]; do sleep 0.02; done; head -c 5; fg > /dev/null; read line'
    session = zenith.on_pty(["/bin/sh", "-mc", script, "sh", *PROGRAM, "-p", "shell", "--port", "0"])
    session.see("Shell")
    session.write("echo ready-$((6*7))\r")
    session.see("ready-42")
    psutil.Process(session.process.pid).children()[0].suspend()
    session.see("back")
    if next_comes == "a key":
        session.write("mine\n")
    else:
        zenith.call("pane.send", panes=["1"], text="echo unseen")
    session.until(lambda: zenith.call("status")["attached"] == 0)
    assert "unseen" not in session.text()
    if next_comes == "a frame":
        session.write("mine\n")
    (zenith.root / "go").touch()
    session.see("Detached.")
    assert "mine" not in zenith.read(1)


def test_the_client_relays_for_a_terminal_that_the_host_cannot_open(zenith):
    script = (
        "import os, runpy; os.ttyname = lambda _: '/gone'; runpy.run_module('zenith_tui', {}, '__main__')"
    )
    session = zenith.on_pty([sys.executable, "-P", "-c", script, "-p", "shell", "--port", "0"])
    session.see("Shell")
    session.write("echo relayed-$((6*7))\r")
    session.see("relayed-42")
    session.command("d")
    assert session.wait() == 0


def test_a_killed_host_is_reported_and_replaced(zenith):
    session = zenith.attach("-p", "shell", "--port", "0")
    session.see("Shell")
    os.kill(zenith.call("status")["pid"], signal.SIGKILL)
    assert session.wait() == 1
    assert "ended unexpectedly" in session.text()
    assert not session.terminal.alternate
    assert "not running" in zenith.fails("status")
    zenith.run("--no-panes")


def test_two_starts_at_once_make_one_host(zenith):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: zenith.run("--detached", "-p", "shell", "--port", 0), range(2)))
    assert len(zenith.json("ls")) == len(zenith.panes()) == 1
    assert stat.S_IMODE(paths.control_socket(zenith.root).parent.stat().st_mode) == 0o700


def test_stop_ends_every_process(zenith):
    zenith.run("--detached", "-p", "shell", "--port", 0)
    zenith.run("pane", "send", 1, "(setsid nohup sh -c 'echo $$ > pid; exec sleep 600' >/dev/null 2>&1 &)")
    pid_file = zenith.root / "pid"
    stray = int(wait_for(lambda: pid_file.exists() and pid_file.read_text()))
    host = psutil.Process(zenith.json("status")["pid"])
    family = [stray, host.pid, *(child.pid for child in host.children(recursive=True))]
    zenith.run("stop")
    wait_for(lambda: all(map(is_gone, family)))
    assert "not running" in zenith.fails("stop")


def test_a_stalled_client_holds_nobody_up_and_catches_up(zenith):
    stalled = zenith.attach("-p", "shell", "--port", "0")
    stalled.see("Shell")
    stalled.process.kill(signal.SIGSTOP)
    other = zenith.attach()
    other.see("Shell")
    other.write("seq 1 300000; echo end-$((6*7))\r")
    other.see("end-42")
    stalled.process.kill(signal.SIGCONT)
    stalled.see("end-42")


def test_a_failed_start_says_why(zenith):
    address = paths.control_socket(zenith.root)
    address.mkdir()
    try:
        message = zenith.fails("--detached")
    finally:
        address.rmdir()
    assert "could not start" in message
    assert str(paths.log_file(zenith.root)) in message


def test_an_unknown_profile_leaves_no_host(zenith):
    assert "Did you mean shell?" in zenith.fails("--detached", "-p", "shel")
    assert zenith.json("ls") == []


def test_the_home_folder_asks_first(home):
    with using(home.resolve()) as zenith:
        assert "every note under" in zenith.fails("--detached")
        session = zenith.attach()
        session.see("every note under")
        session.write("n\r")
        assert session.wait() == 1
        assert zenith.json("ls") == []


def test_starting_inside_a_pane_is_refused(zenith):
    assert "already a zenith-tui pane" in zenith.fails("--detached", env=os.environ | {"ZENITH_PANE": "1"})


def test_one_host_is_found_without_its_socket_and_after_a_rename(zenith):
    (zenith.root / "Plan.md").write_text("a plan")
    zenith.run("--no-panes", "--port", 0)
    pid, token = zenith.call("status")["pid"], zenith.run("token").stdout
    shutil.rmtree(paths.runtime_dir())  # of this test's own HOME
    zenith.run("--no-panes")
    assert [host["pid"] for host in control.running_hosts()] == [pid]

    old, zenith.root = zenith.root, zenith.root.rename(zenith.root.with_name("renamed"))
    assert wait_for(lambda: (status := zenith.call("status"))["present"] is False and status)["pid"] == pid
    assert "has been moved" in zenith.run("--no-panes").stderr
    assert zenith.run("token").stdout == token
    zenith.run("stop", "--vault", old)
    assert control.running_hosts() == []
