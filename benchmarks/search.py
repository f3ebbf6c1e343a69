"""Search's speed and relevance through MCP, beside rank-bm25 and qmd.

    python benchmarks/search.py VAULT [--queries FILE.jsonl] [--qmd PATH/TO/qmd] [--tools] [--meaning]

Without `--queries`, they are derived from the vault: see `search_queries.py`. `large_vault.py` and
`handbook_vault.py` make vaults. Relevance is note-level MRR@10. Each query is asked once.

With `--meaning`, zenith-tui first embeds the vault, and its queries are hybrid. The model is downloaded
beforehand, into HF_HOME if that is set. Invented words take the model longer than real ones: see `--repeat`.
"""

import argparse
import asyncio
import os
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import search_queries
from search_engines import Qmd, RankBm25, Zenith
from search_queries import Query

from zenith_tui.config import Config
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.index_requests import FindNames, SearchNotes

VAULT_WIDE = ("unresolved", "orphans", "tags", "properties", "tasks", "recent")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def spread(times: list[float]) -> str:
    ordered = sorted(times)
    return (
        f"p50 {statistics.median(times) * 1000:.2f} ms, p99 {ordered[len(ordered) * 99 // 100] * 1000:.1f} ms"
    )


def measure(engine: Zenith | Qmd | RankBm25, queries: list[Query]) -> None:
    print(f"\n{engine.name}: first start {seconds(engine.start):.2f} s, {engine.megabytes():.0f} MB")
    if not isinstance(engine, RankBm25):
        engine.close()
        print(f"  warm start {seconds(engine.start):.2f} s, from launch to the first answer")
    results: dict[str, list[tuple[float, float]]] = {}
    for query in queries:
        started = time.perf_counter()
        paths = engine.search(query.query)
        results.setdefault(query.kind, []).append(
            (time.perf_counter() - started, query.reciprocal_rank(paths))
        )
    for kind, pairs in sorted(results.items()):
        times, ranks = zip(*pairs, strict=True)
        print(f"  {kind:9} n={len(pairs):<4} MRR {statistics.mean(ranks):.3f}  {spread(list(times))}")
    times = [taken for pairs in results.values() for taken, _ in pairs]
    print(f"  all: {spread(times)}, {engine.megabytes():.0f} MB")


def measure_embedding(vault: Path, home: Path) -> None:
    with tempfile.TemporaryDirectory() as empty:
        Zenith(Path(empty), home, by_meaning=True).embed()  # downloads the model
    started = time.perf_counter()
    megabytes = Zenith(vault, home, by_meaning=True).embed()
    print(f"words and meanings indexed in {time.perf_counter() - started:.1f} s, at most {megabytes:.0f} MB")


def measure_beside_embedding(engine: Zenith, vault: Path, queries: list[Query]) -> None:
    """Just after a twentieth of the notes were copied. The copies are removed afterwards."""
    notes = sorted(vault.rglob("*.md"))[::20]
    with tempfile.TemporaryDirectory(prefix="benchmark-", dir=vault) as folder:
        for number, note in enumerate(notes):
            shutil.copy(note, Path(folder, f"{number}.md"))
        time.sleep(2)  # their words are indexed, and the model is at work
        times, most = [], 0.0
        for query in queries:
            times.append(seconds(partial(engine.search, query.query)))
            most = max(most, engine.megabytes())
    print(f"  while {len(notes)} notes are embedded: {spread(times)}, at most {most:.0f} MB")


def measure_tools(engine: Zenith, queries: list[Query]) -> None:
    def timed(operation: str, path: str = "") -> float:
        return seconds(lambda: engine.text("obsidian_api", operation=operation, path=path))

    for operation in ("backlinks", "links", "outline", "related", "mentions"):
        print(f"  {operation}: {spread([timed(operation, query.relevant[0]) for query in queries[:40]])}")
    for operation in VAULT_WIDE:
        print(f"  {operation}: {timed(operation) * 1000:.0f} ms")


def measure_following(engine: Zenith, vault: Path) -> None:
    """From another program's write until a search finds it. The note is removed afterwards."""
    note, times = vault / f"benchmark-{os.getpid()}.md", []
    try:
        for number in range(15):
            started = time.perf_counter()
            note.write_text(f"fresh{number}word")
            while note.name not in engine.search(f"fresh{number}word"):
                time.sleep(0.002)
            times.append(time.perf_counter() - started)
    finally:
        note.unlink()
    print(f"  an outside change is found: {spread(times)}")


async def measure_typing(vault: Path, queries: list[Query]) -> None:
    """What the switcher and the search screen ask at each keystroke."""
    index = Index(Config(vault))
    await index.ask(SearchNotes("ready"), wait=None)
    await index.ask(FindNames("", 20), wait=0)
    await asyncio.sleep(1)  # the user reaches for the first key
    texts = [query.query[:24] for query in queries if query.kind in ("title", "passage")][:12]
    askers = {
        "switcher": lambda text: index.ask(FindNames(text, 50, for_user=True), wait=0),
        "search": lambda text: index.ask(SearchNotes(text, 30, as_you_type=True)),
    }
    for name, ask in askers.items():
        times = []
        for typed in (text[:length] for text in texts for length in range(1, len(text) + 1)):
            started = time.perf_counter()
            await ask(typed)
            times.append(time.perf_counter() - started)
        print(f"  a keystroke in the {name}: {spread(times)}")
    await index.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--queries", type=Path, help="lines of kind, query, relevant and ignore")
    parser.add_argument("--each", type=int, default=200, help="derived queries of each kind")
    parser.add_argument("--qmd", type=Path, help="qmd's program, from the npm package @tobilu/qmd")
    parser.add_argument("--only", choices=[Zenith.name, RankBm25.name, Qmd.name])
    parser.add_argument(
        "--tools",
        action="store_true",
        help="also time obsidian_api, typing, and following a note that it writes",
    )
    parser.add_argument("--meaning", action="store_true", help="embed the vault, and search by meaning too")
    parser.add_argument("--home", type=Path, help="keep the indexes here, for another run")
    options = parser.parse_args()
    vault = options.vault.resolve()
    queries = (
        search_queries.load(options.queries)
        if options.queries
        else search_queries.derive(vault, options.each)
    )
    random.Random(1).shuffle(queries)
    with tempfile.TemporaryDirectory() as temporary:
        home = (options.home or Path(temporary)).resolve()
        if options.meaning:
            measure_embedding(vault, home)
        engines = [
            Zenith(vault, home, options.meaning),
            *([Qmd(vault, home, options.qmd)] if options.qmd else []),
            RankBm25(vault),
        ]
        for engine in (engine for engine in engines if options.only in (None, engine.name)):
            measure(engine, queries)
            if options.meaning and isinstance(engine, Zenith):
                measure_beside_embedding(engine, vault, queries)
            if with_tools := options.tools and isinstance(engine, Zenith):
                measure_tools(engine, queries)
                measure_following(engine, vault)
            engine.close()
            if with_tools:
                os.environ.update(
                    HOME=str(home), XDG_CACHE_HOME=str(home / ".cache"), XDG_CONFIG_HOME=str(home / "config")
                )
                asyncio.run(measure_typing(vault, queries))


if __name__ == "__main__":
    main()
