"""`grep_vault` beside ripgrep, and the tools that a query filters. Each total is checked against ripgrep's.

python benchmarks/queries.py [--notes N] [--repeat VAULT]
"""

import argparse
import asyncio
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.large_vault import make_vault, repeat_vault
from tests.support.agent import agent_in
from tests.support.served import use_home

RUNS = 5
PATTERNS = [
    "nowhere at all",
    "topic/17\\b",
    "(?i)rating: 7",
    "TODO|FIXME",
    r"^- \[ \]",
    r"\d{4}-\d\d-\d\d",
    r"\[\[",
    r"[a-z]+ation\.$",
    r"(?i)\w+(ation|ition)\b",
]
FILTERS = ["tag:topic/7", "[rating:>7] -[status:done]", "line:(can you)", "block:(can you)", r"/\d{5}/"]


async def timed(work: Callable[[], Awaitable[str]]) -> tuple[float, str]:
    times, answer = [], ""
    for _ in range(RUNS):
        started = time.perf_counter()
        answer = await work()
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000, answer


def ripgrep(vault: Path, pattern: str) -> str:
    command = ["rg", "--no-config", "--no-ignore", "--line-number", "--glob=*.md", "--regexp", pattern, "."]
    return str(subprocess.run(command, cwd=vault, capture_output=True, check=False).stdout.count(b"\n"))


async def measure(vault: Path) -> None:
    async with agent_in(vault) as agent:
        await agent.index.wait(None)
        print(f"{'grep_vault':<30}{'lines':>9}{'ms':>9}{'rg ms':>9}{'ratio':>7}")
        for pattern in PATTERNS:
            ours, answer = await timed(partial(agent, "grep_vault", pattern=pattern))
            theirs, lines = await timed(partial(asyncio.to_thread, ripgrep, vault, pattern))
            total = found[1] if (found := re.match(r"Matching lines: (\d+)", answer)) else "0"
            differs = "" if total == lines else f"  ripgrep finds {lines}"
            print(f"{pattern:<30}{total:>9}{ours:>9.0f}{theirs:>9.0f}{ours / theirs:>7.1f}{differs}")
        print(f"\n{'query':<30}{'notes':>9}{'list ms':>9}{'search':>9}")
        for query in FILTERS:
            listing, answer = await timed(partial(agent, "obsidian_api", operation="notes", query=query))
            search, _ = await timed(partial(agent, "search_vault", query=query))
            print(f"{query:<30}{answer.split()[2]:>9}{listing:>9.0f}{search:>9.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--notes", type=int, default=6_500)
    parser.add_argument("--repeat", type=Path, metavar="VAULT", help="copy these notes, and invent none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        use_home(Path(home))
        vault = Path(home).resolve() / "vault"
        if options.repeat:
            repeat_vault(vault, options.notes, options.repeat)
        else:
            make_vault(vault, options.notes)
        asyncio.run(measure(vault))


if __name__ == "__main__":
    main()
