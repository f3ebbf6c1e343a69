"""Starting, attaching, idling, each command and each screen, on a small vault and a large one. Needs a PTY.

python benchmarks/host.py [--notes 50000] [start] [idle] [commands] [screens] [review]
"""

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from subprocess import PIPE

sys.path.insert(0, str(Path(__file__).parents[1]))

import psutil

import zenith_tui
from benchmarks.large_vault import make_vault
from benchmarks.pauses import Pauses
from tests.support import scripted_agent
from tests.support.served import hello, tool_call
from tests.support.session import PROGRAM, Session, Zenith, using
from tests.support.waiting import wait_for

RUNS = 7
IDLE_SECONDS = 20
SIZE = 160, 48
INDEXING_PATIENCE = 600
PANES = ["-p", "scripted", "-p", "scripted", "-p", "shell", "-p", "shell", "--port", "0"]
SCREENS = {
    "hint panel (250 ms of it on purpose)": ([], "Next layout"),
    "help": (["?"], "then a key"),
    "palette": ([":"], "Type to filter"),
    "profile picker": (["n"], "Type to filter"),
    "agent sidebar": (["w"], "Enter goes there"),
    "settings": (["s"], "max_sessions"),
    "history": (["u"], "History"),
    "clients": (["M"], "MCP clients"),
    "note switcher": (["o"], "Open a note"),
    "search": (["/"], "Search"),
    "new tab": (["t"], "New tab"),
    "privacy": (["P"], "Private notes"),
    "conversations": (["H"], "any prompt or answer"),
    "doctor": (["D"], "Doctor"),
}


def report(name: str, seconds: list[float], more: str = "") -> None:
    median, worst = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"{name:<40}{median:7.0f} ms   worst {worst:<4.0f}{more}", flush=True)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def running(zenith: Zenith) -> Session:
    """Attached, with four quiet panes and the index complete."""
    session = zenith.attach(*PANES, size=SIZE)
    session.until(lambda: session.text().count("ready") == 2)
    zenith.run("search", "anything", check=False, timeout=INDEXING_PATIENCE)
    session.until(lambda: not zenith.call("status")["indexing"], INDEXING_PATIENCE)
    session.until(lambda: session.text().count("○ idle") == 4)
    return session


def start(zenith: Zenith) -> None:
    frames, panes, stops, attaches = [], [], [], []
    for _ in range(RUNS):
        started = time.perf_counter()
        session = zenith.attach("-p", "scripted", "--fresh", "--port", "0", size=SIZE)
        session.see("menu")
        frames.append(time.perf_counter() - started)
        session.see("ready")
        panes.append(time.perf_counter() - started)
        stops.append(timed(lambda: zenith.run("stop")))
    running(zenith).close()
    for _ in range(RUNS):
        attaches.append(timed(lambda: zenith.attach(size=SIZE).see("ready")))
        zenith.sessions[-1].close()
        wait_for(lambda: not zenith.call("status")["attached"])
    report("first frame", frames)
    report("first agent drawn", panes)
    report("re-attach", attaches)
    report("stop, just after a start", stops)


def idle_share(zenith: Zenith, session: Session, seconds: float) -> float:
    """Of one core, for the host, its helpers and the client."""
    host = psutil.Process(zenith.call("status")["pid"])
    panes = {pane["pid"] for pane in zenith.panes()}
    ours = [host, psutil.Process(session.process.pid), *(p for p in host.children() if p.pid not in panes)]
    before = sum(sum(process.cpu_times()[:2]) for process in ours)
    rest(session, seconds)
    return float(sum(sum(process.cpu_times()[:2]) for process in ours) - before) / seconds


def rest(session: Session, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        session.read(left)


def idle(zenith: Zenith) -> None:
    session = running(zenith)
    rest(session, IDLE_SECONDS)  # lets the history's baseline finish
    print(f"{'idle CPU of host, helpers and client':<40}{idle_share(zenith, session, IDLE_SECONDS):9.2%}")
    session.command("w")
    rest(session, 3)
    print(f"{'  with the agent sidebar open':<40}{idle_share(zenith, session, IDLE_SECONDS):9.2%}")
    host = psutil.Process(zenith.call("status")["pid"])
    print(f"{'host memory':<40}{host.memory_info().rss / 2**20:7.0f} MB")


def commands(zenith: Zenith) -> None:
    running(zenith).close()
    words = next(zenith.root.rglob("*.md")).stem
    for line in ("--version", "status", "ls", "pane list", "pane read 1", "pane send 1 hi", "pane wait 1"):
        report(line, [timed(partial(zenith.run, *line.split())) for _ in range(RUNS)])
    for arguments in (
        ["search", words],
        ["history"],
        ["token"],
        ["connect", "cursor"],
        ["config"],
        ["doctor"],
    ):
        report(arguments[0], [timed(partial(zenith.run, *arguments, check=False)) for _ in range(3)])


def screens(zenith: Zenith) -> None:
    session = running(zenith)

    def shown_after(act: Callable[[], object], text: str) -> float:
        return timed(lambda: (act(), session.see(text)))

    changes = []
    for _ in range(RUNS):
        changes.append(shown_after(lambda: session.write("ASK\r"), "! blocked"))
        session.write("y")
        session.see_no("! blocked")
    report("state change on screen", changes)
    pauses = Pauses(zenith.root)
    for name, (keys, text) in SCREENS.items():
        times = []
        for _ in range(3):
            with pauses.during(name):
                times.append(shown_after(partial(session.command, *keys), text))
                rest(session, 0.1)
                session.press("escape")
                session.see_no(text)
        report(name, times, f"   longest pause {pauses.longest[name]:.0f}")


def review(zenith: Zenith) -> None:
    """One job that changes the headings of most notes: opened, paged through, and left waiting."""
    session, pauses = running(zenith), Pauses(zenith.root)
    session.command("R")
    session.see("review on")
    job = {"operation": "replace", "query": "path:Area", "old": "# ", "new": "# Draft: "}
    with subprocess.Popen([*PROGRAM, "mcp"], cwd=zenith.root, stdin=PIPE, stdout=PIPE, text=True) as agent:
        for message in (hello(), tool_call("vault_refactor", **job)):
            print(json.dumps(message), file=agent.stdin, flush=True)
        session.see("1 to review", INDEXING_PATIENCE)
        times = []
        for _ in range(3):
            with pauses.during("review"):
                times.append(timed(lambda: (session.command("r"), session.see("## Draft:"))))
                for key, place in (("J", 2), ("}", 22)):
                    session.write(key)
                    session.see(f" {place} of ")
                rest(session, 0.1)
                session.press("escape")
                session.see_no("Asked by")
        agent.kill()
    report("review of a job on most notes", times, f"   longest pause {pauses.longest['review']:.0f}")
    session.command("R")
    session.see_no("review on")


PARTS = {part.__name__: part for part in (start, idle, commands, screens, review)}


@contextmanager
def scratch_vault(notes: int) -> Iterator[Path]:
    """In a HOME of its own, with the scripted agent."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "vault"
        for name in [name for name in os.environ if name.startswith(("XDG_", "ZENITH_"))]:
            del os.environ[name]
        os.environ.update(HOME=folder, SHELL="/bin/sh")
        compileall.compile_dir(Path(zenith_tui.__file__).parent, quiet=1)  # as an installer does
        make_vault(root, notes)
        scripted_agent.install()
        yield root


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--notes", type=int, default=500)
    options = parser.parse_args()
    with scratch_vault(options.notes) as root:
        for part in options.parts:
            with using(root) as zenith:
                PARTS[part](zenith)


if __name__ == "__main__":
    main()
