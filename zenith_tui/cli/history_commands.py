"""`zenith-tui history` and `zenith-tui undo`."""

import re
import sys
from pathlib import Path
from typing import Any

import click

from zenith_tui.cli.options import json_option, vault_option
from zenith_tui.cli.printing import print_json, print_table, say, warn
from zenith_tui.client import control
from zenith_tui.errors import ZenithError, printable
from zenith_tui.wording import NOTES_ONLY

_SHOWN = 40
_MOST_IN_RANGE = 100_000
_COLORS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("number", metavar="[ID]", type=int, required=False)
@click.option("--pane", help="Only this pane's changes: its id, or an author's name.")
@click.option("--note", help="Only changes to notes whose path holds this.")
@click.option("--limit", type=click.IntRange(1), help=f"Most changes to list: {_SHOWN}, or all with --json.")
@click.option("--diff", is_flag=True, help="Show each change's diff.")
@click.option("--repair", is_flag=True, help="Rewrite the links that the move ID left broken.")
@json_option
@vault_option
def history(
    number: int | None,
    limit: int | None,
    diff: bool,
    repair: bool,
    as_json: bool,
    vault: Path,
    **only: str | None,
) -> None:
    """List the changes to notes, newest first, or show the diff of one."""
    if repair:
        if number is None:
            raise click.UsageError("--repair needs the ID of a move.")
        click.echo(f"Links rewritten: {_ask(vault, 'repair', numbers=[number])}.")
        return
    if number is not None:
        found = [_ask(vault, "show", number=number)]
    else:
        found = _ask(vault, "entries", limit=limit or (-1 if as_json else _SHOWN), **only)
        found = [_ask(vault, "show", number=entry["id"]) for entry in found] if diff else found
    if as_json:
        print_json(found if number is None else found[0])
    elif not found:
        warn("No changes.")
    elif number is not None or diff:
        for entry in found:
            _print_diffs(entry)
    else:
        _print_entries(found)
        if len(found) == _SHOWN and not limit:
            warn(f"These are the last {_SHOWN}. See more with --limit.")


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--pane", help="Undo the last turn of this pane: its id or name.")
@click.option(
    "--unattributed/--no-unattributed",
    default=None,
    help="With --pane: also undo the changes of that time whose author is unknown. Otherwise you are asked.",
)
@vault_option
def undo(ids: tuple[str, ...], pane: str | None, unattributed: bool | None, vault: Path) -> None:
    """Take changes back, keeping later edits. An ID may be a range, such as 12-20.

    Undo covers the vault's notes only. For a repository's files, use git.
    """
    if bool(ids) == bool(pane):
        raise click.UsageError("Give IDs from `zenith-tui history`, or --pane.")
    numbers = _last_turn(vault, pane, unattributed) if pane else [n for each in ids for n in _numbers(each)]
    done = _ask(vault, "undo", numbers=numbers)
    if done["id"] in numbers:
        click.echo("Undone. The note is private now, so history has not recorded this.")
    else:
        say(f"{done['summary'][0].upper()}{done['summary'][1:]}")
        click.echo(f"To take that back: zenith-tui undo {done['id']}")
    if pane:
        warn(NOTES_ONLY)


def _last_turn(vault: Path, pane: str, unattributed: bool | None) -> list[int]:
    turn = _ask(vault, "last_turn", who=pane)
    others = turn["unattributed"]
    if others and unattributed is None:
        click.echo("These changes of that time have no known author. They may be its shell's, or your own:")
        _print_entries(others)
        if sys.stdin.isatty():
            unattributed = click.confirm("Undo them too?")
        else:
            click.echo("They are left as they are. Undo them by their IDs, or add --unattributed.")
    chosen = turn["own"] + (others if unattributed else [])
    if not chosen:
        raise ZenithError(f"No change by {turn['author']} in its last turn is left to undo. {NOTES_ONLY}")
    return [entry["id"] for entry in chosen]


def _numbers(written: str) -> range:
    if found := re.fullmatch(r"([0-9]{1,15})(?:-([0-9]{1,15}))?", written):
        first, last = sorted([int(found[1]), int(found[2] or found[1])])
        if last - first < _MOST_IN_RANGE:
            return range(first, last + 1)
    raise ZenithError(f"{written} is not an ID, or a range of them. `zenith-tui history` lists them.")


def _print_entries(entries: list[dict[str, Any]]) -> None:
    print_table(["ID", "TIME", "AUTHOR", "CHANGE"], list(map(_cells, entries)))


def _cells(entry: dict[str, Any]) -> list[str]:
    author = entry["author"] + (f" (pane {entry['pane']})" if entry["pane"] else "")
    summary = entry["summary"] + (" [undone]" if entry["undone"] else "")
    return [str(entry["id"]), entry["time"][:19].replace("T", " "), author, summary]


def _print_diffs(entry: dict[str, Any]) -> None:
    click.secho(printable("  ".join(_cells(entry))), bold=True)
    for each in entry["diffs"]:
        click.secho(printable(each["name"]), underline=True)
        for line in printable(each["diff"], keep="\n\t").split("\n"):
            click.secho(line, fg=_COLORS.get(line[:1]))


def _ask(vault: Path, name: str, **arguments: object) -> Any:
    try:
        return control.call(vault, "history", name=name, arguments=arguments)
    except control.NoHost:
        import asyncio

        return asyncio.run(_answer(vault, name, arguments))


async def _answer(vault: Path, name: str, arguments: dict[str, object]) -> Any:
    from zenith_tui.config import Config
    from zenith_tui.vault.history.history import History
    from zenith_tui.vault.history.requests import REQUESTS
    from zenith_tui.vault.index.index_snapshot import IndexSnapshot
    from zenith_tui.vault.writer import Writer

    config = Config(vault)
    writer = Writer(config, snapshot=lambda: IndexSnapshot(config))
    try:
        return await REQUESTS[name](History(config, writer), **arguments)
    finally:
        await writer.close()
