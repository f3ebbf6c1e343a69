"""Printing for people and for scripts. Text may come from a note or a file name, so it is made printable."""

import json
from collections.abc import Sequence

import click

from zenith_tui.errors import printable


def say(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))


def warn(*lines: str) -> None:
    """On stderr, with all else that is not a command's result."""
    for line in lines:
        click.echo(printable(line), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def print_saved(path: str, why_private: str) -> None:
    say(path)
    if why_private:
        warn(f"It is private, as {why_private}.")


def print_table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    from rich.cells import cell_len  # slow to import

    cells = [[printable(str(cell)) for cell in row] for row in (heading, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        click.echo("  ".join(padded).rstrip())
