"""`zenith-tui capture`."""

import os
import re
import sys
from pathlib import Path

import click

from zenith_tui.cli.options import FREE_TEXT, vault_option
from zenith_tui.cli.printing import say, warn
from zenith_tui.client import control
from zenith_tui.errors import ZenithError

MOST_BYTES = 100_000


@click.command(context_settings=FREE_TEXT)
@click.argument("words", metavar="TEXT", nargs=-1)
@vault_option
def capture(words: tuple[str, ...], vault: Path) -> None:
    """Append TEXT, or what is piped in, to today's daily note."""
    if words == ("-h",):
        click.echo(click.get_current_context().get_help())
        return
    if option := next((word for word in words if re.fullmatch(r"--[a-z][a-z-]*(=\S*)?", word)), None):
        raise click.NoSuchOption(option)
    is_piped = words == ("-",) or not (words or sys.stdin.isatty())
    data = sys.stdin.buffer.read(MOST_BYTES + 1) if is_piped else os.fsencode(" ".join(words))
    if len(data) > MOST_BYTES:
        raise ZenithError(f"capture takes at most {MOST_BYTES:,} bytes. Save the text as a note of its own.")
    text = data.decode("utf-8-sig", "replace")
    try:
        path, warning = control.call(vault, "capture", text=text)
    except control.NoHost:
        import asyncio

        path, warning = asyncio.run(_without_host(vault, text))
    if warning:
        warn(warning)
    say(path)


async def _without_host(vault: Path, text: str) -> tuple[str, str]:
    from zenith_tui.config import Config
    from zenith_tui.vault.daily import UserDailyNotes
    from zenith_tui.vault.writer import Writer

    writer = Writer(config := Config(vault))
    try:
        return await UserDailyNotes(config, writer).capture(text)
    finally:
        await writer.close()
