"""Stress a real host, on loopback and in a temporary HOME. Exits with 1 if it finds a fault.

    python scripts/stress.py [--minutes 30] [--seed N] [--model FOLDER]

16 panes in 4 tabs flood, open and close; 50 MCP clients edit, alone and in batches; a tag is renamed;
terminals attach and leave; notes change outside; a private folder is renamed and its note trashed; the index
worker, clients and terminals are killed; the disk fills. With a model's folder, notes are embedded too. No
acknowledged edit may be lost, no note torn or leaked and no process left, and the host's memory and
descriptors must stay flat.

It needs a PTY. The full disk needs Linux namespaces too, and the report says if it was left out.
"""

import argparse
import asyncio
import contextlib
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import psutil

from scripts import stress_loads as loads
from scripts.stress_loads import Run
from tests.support.served import use_home
from tests.support.session import Zenith, using
from tests.support.waiting import wait_for
from zenith_tui import paths

TRANSPORTS = [loads.over_http] * 42 + [loads.over_websocket] * 5 + [loads.over_stdio] * 3
DISK_MEGABYTES = 256
MEMORY_SLACK = 1.15
DESCRIPTOR_SLACK = 25
SETTINGS = f"""\
max_sessions = {loads.PANES}
default_profile = "flood"
rate_limit = 1000000
session_budget = 1000000000
history_megabytes = 32
private_folders = ["Journal"]
"""
# The child in a session of its own is the kind that a careless close leaves behind.
FLOOD = """\
import itertools, subprocess, sys
subprocess.Popen(["sleep", "86400"], start_new_session=True)
for n in itertools.count():
    sys.stdout.write(f"\\x1b[3{n % 8}m{n}\\x1b[m 萝卜 and the quick brown fox\\n" * 100)
"""


def lay_out(home: Path, model: Path | None) -> Path:
    vault = home / "a vault 菜"
    for folder in (".obsidian", "Logs", "Own", "Outside", "Tagged", "Journal", ".trash"):
        (vault / folder).mkdir(parents=True)
    for who in range(len(TRANSPORTS)):
        (vault / "Own" / f"{who}.md").write_text(loads.sealed("radish"))
    (vault / "Diary.md").write_text(f"#HIDE radish diary {loads.CANARY}\n")
    (vault / "Journal" / "Monday.md").write_text(f"radish diary {loads.CANARY}\n")
    for number in range(loads.TAGGED_NOTES):
        (vault / "Tagged" / f"{number}.md").write_text("#round0\n")
    (home / "flood.py").write_text(FLOOD, encoding="utf-8")
    profile = paths.private_dir(paths.user_profiles_dir()) / "flood.toml"
    profile.write_text(f"command = {[sys.executable, '-S', str(home / 'flood.py')]}\nshell = true\n")
    paths.settings_file().write_text(SETTINGS + (f"semantic_model = {str(model)!r}\n" if model else ""))
    return vault


async def sample(run: Run, samples: list[tuple[float, int]]) -> None:
    """The host's megabytes and descriptors, each second."""
    while await run.pause(1, 1):
        samples.append((run.host.memory_info().rss / 2**20, run.host.num_fds()))
        if len(samples) % 60 == 0:
            print(
                f"{samples[-1][0]:.0f} MB, {samples[-1][1]} descriptors, {run.counts['calls']} calls",
                flush=True,
            )


async def apply_loads(run: Run, disk: Path | None, samples: list[tuple[float, int]]) -> None:
    await asyncio.gather(
        sample(run, samples),
        loads.churn_panes(run),
        loads.attach_and_leave(run),
        loads.look_for_torn_notes(run),
        loads.change_notes_outside(run),
        loads.rename_a_tag(run),
        loads.disturb_the_private_folder(run),
        loads.kill_the_worker(run),
        *([loads.fill_the_disk(run, disk)] if disk else []),
        *(loads.edit(run, who, transport) for who, transport in enumerate(TRANSPORTS)),
    )


def check_notes(run: Run) -> None:
    vault = run.zenith.root
    for log in (vault / "Logs").glob("*.md"):
        lines = Counter(filter(None, log.read_text().splitlines()))
        acknowledged = run.acknowledged.pop(f"Logs/{log.name}", [])
        run.faults["an acknowledged edit was lost"] += sum(line not in lines for line in acknowledged)
        run.faults["an edit landed twice"] += sum(count > 1 for count in lines.values())
        run.faults["a line was torn"] += sum(not re.fullmatch(r"- entry \d+-\d+ end", line) for line in lines)
    run.faults["a log is gone"] += len(run.acknowledged)
    run.faults["a note was torn"] += sum(
        not loads.is_whole(n.read_text()) for n in (vault / "Own").glob("*.md")
    )
    run.faults["a temporary file was left"] += sum(file.is_file() for file in vault.rglob(".*"))


def check_recovery(run: Run) -> None:
    """After all that, the index and the history must still follow the vault."""
    (run.zenith.root / "Last.md").write_text("kohlrabi\n")
    for command in (("search", "kohlrabi"), ("history",)):
        try:
            wait_for(lambda command=command: "Last.md" in run.zenith.run(*command, check=False).stdout)
        except AssertionError:
            run.faults[f"{command[0]} no longer follows the vault"] += 1


def check_flat(run: Run, samples: list[tuple[float, int]]) -> None:
    """The first half is for filling scrollback and caches. The two quarters after it must agree."""
    quarter = len(samples) // 4
    earlier, later = samples[-2 * quarter : -quarter], samples[-quarter:]
    (memory, files), (memory_then, files_then) = (
        map(statistics.median, zip(*part, strict=True)) for part in (later, earlier)
    )
    print(f"last quarters: {memory_then:.0f} to {memory:.0f} MB, {files_then:.0f} to {files:.0f} descriptors")
    run.faults["memory grows"] += memory > memory_then * MEMORY_SLACK
    run.faults["descriptors grow"] += files > files_then + DESCRIPTOR_SLACK


def survivors(home: Path) -> list[psutil.Process]:
    """Only what this run started has its HOME."""
    everyone = psutil.process_iter(["environ", "status", "cmdline"])
    ours = [each for each in everyone if (each.info["environ"] or {}).get("HOME") == str(home)]
    return [each for each in ours if each.pid != os.getpid() and each.info["status"] != psutil.STATUS_ZOMBIE]


def check_log(run: Run) -> None:
    log = paths.log_file(run.zenith.root).read_text(errors="replace")
    for frames, error in re.findall(r"^Traceback .*\n((?: .*\n)+)(.*)", log, re.MULTILINE):
        # The log is on the full disk too, which cuts some entries short.
        if not re.search("No space left|disk is full|^Traceback", error):
            run.faults[f"in the host's log:\n{frames}{error[:200]}"] += 1


def stress(zenith: Zenith, home: Path, seconds: float, seed: int, disk: Path | None) -> Run:
    zenith.run("--detached", "--no-panes", "--port", 0)
    status = zenith.call("status")
    url = f"{status['mcp_url']}?token={zenith.run('token').stdout.strip()}"
    (lock,) = (home / ".claude" / "ide").glob("*.lock")
    run = Run(
        zenith,
        psutil.Process(status["pid"]),
        url,
        int(lock.stem),
        time.monotonic() + seconds,
        random.Random(seed),
    )
    samples: list[tuple[float, int]] = []
    asyncio.run(apply_loads(run, disk, samples))
    check_recovery(run)
    zenith.run("stop")
    with contextlib.suppress(AssertionError):
        wait_for(lambda: not survivors(home), 5)
    for process in survivors(home):
        run.faults[f"a process was left: {process.info['cmdline']}"] += 1
        process.kill()
    check_notes(run)
    check_flat(run, samples)
    check_log(run)
    run.faults["no edit was acknowledged"] += not run.counts["edits acknowledged"]
    return run


def on_a_small_disk(folder: str) -> list[str] | None:
    """A command prefix under which `folder` is a small disk that nobody else sees."""
    unprivileged = ["--user", "--map-current-user", "--keep-caps"] if os.getuid() else []
    mount = f'mount -t tmpfs -o size={DISK_MEGABYTES}m stress "$0" && exec "$@"'
    prefix = ["unshare", *unprivileged, "--mount", "sh", "-c", mount, folder]
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        subprocess.run([*prefix, "true"], check=True, capture_output=True)
        return prefix
    return None


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model", type=lambda given: Path(given).resolve())
    parser.add_argument("--disk", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.disk) as folder:
        if not options.disk and (prefix := on_a_small_disk(folder)):
            return subprocess.run([*prefix, sys.executable, *sys.argv, "--disk", folder]).returncode
        use_home(home := Path(folder).resolve())
        with using(lay_out(home, options.model)) as zenith:
            run = stress(zenith, home, options.minutes * 60, options.seed, options.disk)
    for name, count in sorted(run.counts.items()):
        print(f"{count:9,} {name}")
    if seconds := run.append_seconds:
        print(f"An append took {statistics.median(seconds):.2f} s at p50, {max(seconds):.2f} s at most.")
    if not options.disk:
        print("The full disk was left out: no file system can be mounted here.")
    for fault, count in (faults := +run.faults).items():
        print(f"FAULT, {count} times: {fault}")
    print("Failed." if faults else "Passed.")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
