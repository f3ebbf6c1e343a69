"""Search's relevance by words and with meaning, beside plain BM25. It does not depend on the machine's load.

    python benchmarks/search_relevance.py VAULT [QUERIES.jsonl ...] [--home FOLDER]
    python benchmarks/search_relevance.py --judged FILE.json.xz [--home FOLDER]

`search_questions.jsonl` has two sets of 100 model-labelled questions for the notes of
jackyzha0/jackyzha0.github.io. The hard ones avoid the note's words; the plain ones only its name.
Half of each was held out of the tuning.
With no file, queries are derived from the vault. A judged file has sets by name, each with `notes` (text
by path) and `questions` (`query` and `answers`). The model goes into HF_HOME, or else `--home`.
"""

import argparse
import asyncio
import json
import lzma
import os
import re
import sqlite3
import statistics
import tempfile
from pathlib import Path

import search_queries
from search_engines import WANTED, environment, heading_chunks
from search_queries import Query

from zenith_tui.config import Config
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.index_requests import SearchNotes


def plain_bm25(vault: Path, queries: list[Query]) -> list[list[str]]:
    """FTS5 with its Porter stemmer, and any of the query's words."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE chunks USING fts5(path UNINDEXED, text, tokenize='porter unicode61')")
    db.executemany("INSERT INTO chunks VALUES (?, ?)", heading_chunks(vault))
    sql = "SELECT path FROM chunks WHERE chunks MATCH ? ORDER BY rank LIMIT 200"
    expressions = (" OR ".join(f'"{word}"' for word in re.findall(r"\w+", query.query)) for query in queries)
    return [[path for (path,) in db.execute(sql, (expression or '""',))] for expression in expressions]


async def zenith(vault: Path, queries: list[Query], by_meaning: bool) -> list[list[str]]:
    index = Index(Config(vault, {"semantic_search": by_meaning}), embeds=True)
    try:
        print(" ", (await index.wait_for_meaning(to_finish=True)).explain()[0])
        answers = [await index.ask(SearchNotes(query.query, WANTED)) for query in queries]
    finally:
        await index.close()
    return [[hit.path for hit in answer.hits] for answer in answers]


def compare(vault: Path, queries: list[Query]) -> None:
    print(vault.name)
    rankings = {
        "plain BM25": plain_bm25(vault, queries),
        "words": asyncio.run(zenith(vault, queries, by_meaning=False)),
        "with meaning": asyncio.run(zenith(vault, queries, by_meaning=True)),
    }
    for kind in dict.fromkeys(query.kind for query in queries):
        for name, found in rankings.items():
            pairs = [
                (query, paths) for query, paths in zip(queries, found, strict=True) if query.kind == kind
            ]
            gain = statistics.mean(query.normalized_gain(paths) for query, paths in pairs)
            rank = statistics.mean(query.reciprocal_rank(paths) for query, paths in pairs)
            print(f"  {kind:14} n={len(pairs):<4} {name:13} nDCG@10 {gain:.3f}  MRR@10 {rank:.3f}")


def compare_judged(file: Path, home: Path) -> None:
    for name, judged in json.loads(lzma.decompress(file.read_bytes())).items():
        for path, text in judged["notes"].items():
            if not (note := home / name / path).exists():
                note.parent.mkdir(parents=True, exist_ok=True)
                note.write_text(text, "utf-8")
        compare(home / name, [Query(name, each["query"], each["answers"]) for each in judged["questions"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("vault", type=Path, nargs="?")
    parser.add_argument("queries", type=Path, nargs="*")
    parser.add_argument("--judged", type=Path)
    parser.add_argument("--home", type=Path, help="keep the indexes and vectors here, for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        home = (options.home or Path(temporary)).resolve()
        isolated = environment(home)
        os.environ.clear()
        os.environ.update(isolated)
        if options.judged:
            compare_judged(options.judged, home)
        if options.vault:
            vault = options.vault.resolve()
            loaded = [query for file in options.queries for query in search_queries.load(file)]
            compare(vault, loaded or search_queries.derive(vault, 200))


if __name__ == "__main__":
    main()
