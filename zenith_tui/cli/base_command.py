"""`zenith-tui base`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zenith_tui.cli.options import json_option, path_in_vault, vault_option
from zenith_tui.cli.printing import print_json, print_table, say, warn

if TYPE_CHECKING:
    from zenith_tui.vault.bases.table import BaseTable, TableCell


@click.command()
@click.argument("file")
@click.option("--view", default="", metavar="NAME", help="The view to show, if not the first.")
@click.option("--this", default="", metavar="NOTE", help="The note that `this` means, if not FILE itself.")
@json_option
@vault_option
def base(file: str, view: str, this: str, as_json: bool, vault: Path) -> None:
    """Show a base as a table, without private notes.

    FILE is a .base file, or a note that embeds a base.
    """
    import asyncio

    table = asyncio.run(_run(vault, _in_vault(vault, file), view, _in_vault(vault, this)))
    warn(*table.problems)
    if as_json:
        print_json(_as_json(table))
    else:
        _print(table)


def _in_vault(vault: Path, name: str) -> str:
    """What is no file is looked up as a link is, even if a folder has its name."""
    return path_in_vault(vault, name) if os.path.isfile(os.path.expanduser(name)) else name


async def _run(vault: Path, path: str, view: str, this: str) -> "BaseTable":
    from zenith_tui.config import Config
    from zenith_tui.vault.index.index import Index
    from zenith_tui.vault.index.index_requests import RunBase

    index = Index(Config(vault))
    try:
        return await index.ask(RunBase(path, view=view, this=this), wait=None)
    finally:
        await index.close()


def _as_json(table: "BaseTable") -> dict[str, Any]:
    def values(cells: "dict[str, TableCell]") -> dict[str, Any]:
        return {column: cell.value for column, cell in cells.items()}

    columns = [column.id for column in table.columns]
    result: dict[str, Any] = {
        "columns": columns,
        "rows": [
            {"path": row.path, "values": values(dict(zip(columns, row.cells, strict=True)))}
            for row in table.rows
        ],
    }
    if table.grouped_by:
        result["groups"] = [
            {
                "value": group.key and group.key.value,
                "count": group.total,
                "summaries": values(group.summaries),
            }
            for group in table.groups
        ]
    if table.summaries:
        result["summaries"] = values(table.summaries)
    return result


def _print(table: "BaseTable") -> None:
    titles = [column.title for column in table.columns]
    for group in table.groups:
        if table.grouped_by and group.key:
            say(f"{table.grouped_by.title}: {group.key.text or 'none'} ({group.total:,})")
        print_table(titles, [[" ".join(cell.text.split()) for cell in row.cells] for row in group.rows])
        if group.summaries:
            say(table.summary_text(group.summaries))
        click.echo()
    say("; ".join(filter(None, (table.count, table.summary_text(table.summaries)))))
