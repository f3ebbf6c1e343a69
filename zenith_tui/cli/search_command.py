"""`zenith-tui search`."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import click

from zenith_tui.cli.index_command import show_progress
from zenith_tui.cli.options import FREE_TEXT, json_option, vault_option
from zenith_tui.cli.printing import print_json, warn
from zenith_tui.errors import printable

if TYPE_CHECKING:
    from zenith_tui.vault.index.results import Hit, SearchResults

SNIPPET_LINES = 4
_INDENT = "    "


@click.command(context_settings=FREE_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="Most notes to show."
)
@json_option
@vault_option
def search(query: tuple[str, ...], limit: int, as_json: bool, vault: Path) -> None:
    """Search the notes, as agents do.

    \b
    Words are optional, and rank the results. These narrow them:
      "exact phrase"  -word  word*  tag:name  path:folder  file:name  [property:value]
    """
    import asyncio

    import msgspec

    if mistaken := [word for word in query if word.startswith("--") and " " not in word]:
        raise click.NoSuchOption(mistaken[0], possibilities=["--json", "--limit", "--vault"])
    size = 800 if as_json else 100 + shutil.get_terminal_size().columns * 2
    hits = asyncio.run(_search(vault, " ".join(query), limit, size)).hits
    if as_json:
        print_json([msgspec.structs.asdict(hit) | ({"page": hit.page} if hit.page else {}) for hit in hits])
        return
    if not hits:
        warn("No notes match.")
    for number, hit in enumerate(hits, 1):
        click.secho(f"[{number}] {printable(hit.title)}", bold=True)
        click.echo("".join(f"{_INDENT}{line}\n" for line in _highlighted(hit)))


async def _search(vault: Path, query: str, limit: int, size: int) -> "SearchResults":
    from zenith_tui.config import Config
    from zenith_tui.vault.index.index import Index
    from zenith_tui.vault.index.index_requests import SearchNotes

    index = Index(Config(vault))
    show_progress(index)
    try:
        if await index.wait(None):
            await index.wait_for_pdfs()  # with no host, nothing else would ever index them
        found = await index.ask(SearchNotes(query, limit, snippet=size), wait=None)
        if index.pdfs_waiting:
            warn("Some PDFs are not indexed yet. `zenith-tui index --wait` reads them.")
        return found
    finally:
        await index.close()


def _highlighted(hit: "Hit") -> list[str]:
    """The snippet's lines, those with matches first in line for the room."""
    text, pieces, position = printable(hit.snippet.replace("\t", " "), keep="\n"), list[str](), 0
    for start, end in hit.marks:
        pieces += text[position:start], click.style(text[start:end], fg="red", bold=True)
        position = end
    lines = [line for line in "".join([*pieces, text[position:]]).split("\n") if line.strip()]
    kept = sorted(range(len(lines)), key=lambda number: "\x1b" not in lines[number])[:SNIPPET_LINES]
    return [lines[number] for number in sorted(kept)]
