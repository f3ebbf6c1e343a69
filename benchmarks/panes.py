"""Panes beside those of tmux and zellij (whichever are on PATH), each attached to a real PTY.

    python benchmarks/panes.py [output] [echo] [many] [memory]

Every time runs from our write to the moment that the result reaches our terminal.

The recordings in the repository are short and are looped, which favours caches. For fair figures, make long
ones with `pane_recorder.py` and give `--recordings`: each is then played once to a new multiplexer.
"""

import argparse
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pane_contenders import CONTENDERS, Session, running
from pane_workloads import PICTURE, write_workloads

ONE_PANE, LARGE = (122, 43), (242, 62)
AGENTS = ("claude", "codex", "kimi")

Figures = dict[str, float]
Workloads = dict[str, Path]


def timed(session: Session, act: Callable[[], object]) -> float:
    started = time.perf_counter()
    act()
    session.wait_for_mark()
    return time.perf_counter() - started


def play(session: Session, file: Path) -> float:
    session.order(session.focused, "rest")
    session.order(session.focused, "play", file)
    session.idle(0.05)
    return timed(session, lambda: session.focused.sendall(b"go"))


def output(name: str, workloads: Workloads, options: argparse.Namespace) -> Figures:
    times: dict[str, list[float]] = {title: [] for title in workloads}
    stops = []
    for _ in range(options.runs):
        with running(name, 1, ONE_PANE) as session:  # a new one, which has seen none of the output
            session.idle(0.5)  # until the key that found the focused pane is forgotten
            for title, file in workloads.items():
                times[title].append(play(session, file))
            session.order(session.focused, "rest")
            session.order(session.focused, "flood", workloads["256 colours"])
            session.idle(0.2)
            stops.append(timed(session, partial(os.write, session.client.fd, b"\x03")))
    rates = {
        f"{title}, MB/s": file.stat().st_size / 1e6 / statistics.median(times[title])
        for title, file in workloads.items()
    }
    picture = rates.pop(f"{PICTURE}, MB/s")
    return rates | {
        "geometric mean, MB/s": statistics.geometric_mean(rates.values()),
        f"{PICTURE} (not in the mean), MB/s": picture,
        "Ctrl+C stops a flood, ms": statistics.median(stops) * 1e3,
    }


def typing(session: Session, label: str, keys: int) -> Figures:
    draw, times = random.Random(1), []
    session.order(session.focused, "echo")
    session.idle(0.3)
    for _ in range(keys):
        times.append(timed(session, lambda: os.write(session.client.fd, b"x")) * 1e3)
        session.idle(draw.uniform(0.005, 0.025))
    return {
        f"{label}, p50 ms": statistics.median(times),
        f"{label}, p99 ms": statistics.quantiles(times, n=100, method="inclusive")[98],
    }


def echo(name: str, workloads: Workloads, options: argparse.Namespace, count: int = 4) -> Figures:
    with running(name, count, LARGE) as session:
        figures = typing(session, "echo, quiet", options.keys)
        for pane, agent in zip(session.others, AGENTS, strict=False):
            session.order(pane, "stream", workloads[agent])
        figures |= typing(session, "echo beside 3 agents", options.keys)
        for pane, flood in zip(session.others, ("logs", "256 colours", "kimi"), strict=False):
            session.order(pane, "rest")
            session.order(pane, "flood", workloads[flood])
        try:
            return figures | typing(session, "echo beside 3 floods", options.keys)
        except TimeoutError:
            print(f"{name} lost an echo beside floods, so it has no figure there.", file=sys.stderr)
            return figures


def many(name: str, workloads: Workloads, options: argparse.Namespace) -> Figures:
    return {f"16 panes: {label}": value for label, value in echo(name, workloads, options, 16).items()}


def fill(session: Session, file: Path) -> None:
    for pane in session.panes:
        session.order(pane, "play", file)
        pane.sendall(b"go")
        session.order(pane, "rest")


def memory(name: str, workloads: Workloads, options: argparse.Namespace) -> Figures:
    with running(name, 4, LARGE) as session:
        server, logs = session.server, workloads["256 colours"]
        fill(session, logs)
        figures = {"4 full scrollbacks, MB": server.memory_info().rss / 1e6}
        session.order(session.focused, "echo")
        resizes = []
        for cols in (180, 242, 150, 242, 200):
            session.idle(0.3)
            resizes.append(timed(session, lambda cols=cols: session.client.setwinsize(LARGE[1], cols)))
            session.idle(0.3)
            session.order(session.focused, "echo")
        figures["resize with them, ms"] = statistics.median(resizes) * 1e3
        if name == "zenith-tui":
            for _ in range(round(options.gigabytes * 1e9 / (4 * logs.stat().st_size))):
                fill(session, logs)
            figures[f"after {options.gigabytes:g} GB more, MB"] = server.memory_info().rss / 1e6
    return figures


PARTS = {part.__name__: part for part in (output, echo, many, memory)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="all of them, if none is named")
    parser.add_argument("--only", action="append", choices=CONTENDERS, help="leave out the other contenders")
    parser.add_argument("--megabytes", type=float, default=4, help="of each workload")
    parser.add_argument("--recordings", type=Path, help="a folder that pane_recorder.py filled")
    parser.add_argument("--runs", type=int, default=3, help="of each workload; the median counts")
    parser.add_argument("--keys", type=int, default=200, help="typed for each echo figure")
    parser.add_argument(
        "--gigabytes", type=float, default=1, help="of output before memory is measured again"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no part is called {unknown.pop()}")
    names = options.only or [name for name in CONTENDERS if name == "zenith-tui" or shutil.which(name)]
    with tempfile.TemporaryDirectory() as folder:
        workloads = write_workloads(Path(folder), int(options.megabytes * 1e6), options.recordings)
        print(f"Recordings are {'played once' if options.recordings else 'looped'}.\n")
        print(f"| | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
        for part in options.parts or PARTS:
            columns = [PARTS[part](name, workloads, options) for name in names]
            for label in dict.fromkeys(label for column in columns for label in column):
                cells = (f"{column[label]:.3g}" if label in column else "" for column in columns)
                print(f"| {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
