"""What the Linux guard costs: time added to a launch, and how long a changed note stays readable.

Usage: python -m benchmarks.guard [--private 2000] [--public 2000]
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tests.support.canary import plain_launch
from zenith_tui.agents.guard.vault_guard import VaultGuard
from zenith_tui.agents.launch import Launch
from zenith_tui.config import Config
from zenith_tui.process.job import start_job
from zenith_tui.storage import write_atomically
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.privacy.files import COARSEST_CLOCK_NS

BODY = "Some words about the garden, and a [[link]] to another note.\n" * 30
RUNS = 7
CHANGES = 30
# Given a path, waits for it to exist and prints how long it could then be opened.
SPY = """
import sys, time
for path in sys.stdin:
    print(flush=True)
    first = last = 0
    while True:
        try:
            if b"#HIDE" in open(path.strip(), "rb").read():
                last = time.monotonic()
                first = first or last
        except FileNotFoundError:
            pass
        except PermissionError:
            if open("marker").read() == path.strip():
                break
    print(last - first, flush=True)
"""


def make_vault(root: Path, private: int, public: int) -> None:
    for number in range(private + public):
        note = root / f"Folder {number % 97}" / f"Note {number}.md"
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(BODY + "#HIDE\n" * (number < private))
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    time.sleep(COARSEST_CLOCK_NS / 1e9)


async def guarded(guard: VaultGuard, launch: Launch) -> Launch:
    await guard.for_launch()
    namespace = await guard.masked_namespace()
    assert namespace, guard.why_no_namespace
    return await namespace.enclose(launch)


async def launch_seconds(launch: Launch, guard: VaultGuard | None) -> float:
    start = time.perf_counter()
    launch = await guarded(guard, launch) if guard else launch
    job = await start_job(launch.argv, env=launch.env, cwd=launch.cwd)
    assert await job.wait() == 0
    return time.perf_counter() - start


async def exposures(config: Config, guard: VaultGuard, note: Callable[[int], Path]) -> list[float]:
    launch = await guarded(guard, plain_launch(config.vault, [sys.executable, "-S", "-c", SPY]))
    spy = await start_job(launch.argv, env=launch.env, cwd=launch.cwd)
    found = []
    for number in range(CHANGES):
        spy.stdin.write(f"{note(number)}\n".encode())
        await spy.stdout.readline()
        write_atomically(note(number), f"{BODY}#HIDE".encode())
        (config.vault / "marker").write_text(str(note(number)))
        found.append(float(await spy.stdout.readline()))
        await asyncio.sleep(0.1)
    await spy.close()
    return found


async def measure(root: Path) -> None:
    config = Config(root)
    true = plain_launch(config.vault, ["true"])
    bare = statistics.median([await launch_seconds(true, None) for _ in range(RUNS)])
    firsts = []
    for _ in range(1 + RUNS):
        firsts.append(await launch_seconds(true, guard := VaultGuard(config, VaultWatcher(root))))
        await guard.close()
    (changes := VaultWatcher(root)).start()
    await changes.state_changed.until(lambda: changes.is_watching)
    guard = VaultGuard(config, changes)
    later = [await launch_seconds(true, guard) for _ in range(1 + RUNS)][1:]
    for name, times in {
        "very first launch": firsts[:1],
        "a host's first": firsts[1:],
        "later ones": later,
    }.items():
        print(f"{name:28} +{(statistics.median(times) - bare) * 1000:6.0f} ms")
    (root / "marker").touch()
    for name, note in {
        "replaced by a save": lambda number: root / f"Folder {number}" / f"Note {number}.md",
        "newly private": lambda number: root / "Folder 0" / f"New {number}.md",
    }.items():
        times = await exposures(config, guard, note)
        print(
            f"readable when {name:19} median {statistics.median(times) * 1000:.1f} ms,",
            f"worst {max(times) * 1000:.1f} ms",
        )
    await guard.close()
    await changes.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--private", type=int, default=2000)
    parser.add_argument("--public", type=int, default=2000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith("XDG_")]:
            del os.environ[name]
        os.environ["HOME"] = str(Path(folder, "home"))
        make_vault(root := Path(folder, "vault").resolve(), options.private, options.public)
        print(f"{options.private:,} private notes among {options.private + options.public:,}")
        asyncio.run(measure(root))


if __name__ == "__main__":
    main()
