"""`zenith-tui conversation ...`: past conversations of every agent and the chat."""

import os
from pathlib import Path
from typing import Any

import click

from zenith_tui.cli.options import json_option, vault_option
from zenith_tui.cli.printing import print_json, print_saved, print_table
from zenith_tui.client import control


@click.group()
def conversation() -> None:
    """Find, resume and save past conversations."""


@conversation.command("list")
@click.argument("query", nargs=-1)
@vault_option
@json_option
def list_conversations(query: tuple[str, ...], vault: Path, as_json: bool) -> None:
    """List conversations, newest first; or those with every word of QUERY, best first."""
    try:
        found = control.call(vault, "conversation.list", query=" ".join(query))
    except control.NoHost:
        found = _list_here(vault, " ".join(query))
    if as_json:
        print_json(found)
        return
    rows = [
        [
            c["id"],
            c["profile"],
            c["time"][:16].replace("T", " "),
            c["tokens"],
            Path(c["cwd"]).name,
            c["title"],
        ]
        for c in found
    ]
    print_table(["ID", "PROFILE", "TIME", "TOKENS", "FOLDER", "TITLE"], rows)


@conversation.command()
@click.argument("target", metavar="ID")
@click.option("--fork", is_flag=True, help="Go on in a copy, and leave the original as it is.")
@vault_option
def resume(target: str, fork: bool, vault: Path) -> None:
    """Resume a conversation in a pane, and print the pane's id."""
    click.echo(control.call(vault, "conversation.resume", conversation=target, fork=fork))


@conversation.command()
@click.argument("target", metavar="ID")
@vault_option
def save(target: str, vault: Path) -> None:
    """Save a conversation as a note, or add its new turns, and print the note's path."""
    print_saved(*control.call(vault, "conversation.save", conversation=target))


def _list_here(vault: Path, query: str) -> list[dict[str, Any]]:
    import asyncio  # these are slow to import

    from zenith_tui.agents.profiles import Profiles
    from zenith_tui.workspace.conversations.conversation_list import ConversationList
    from zenith_tui.workspace.conversations.sources import find_stores

    listing = ConversationList(
        vault, lambda: asyncio.to_thread(find_stores, vault, Profiles().all, os.environ)
    )
    return asyncio.run(listing.for_scripts(query))
