"""`zenith-tui pane ...`: driving panes from a script."""

import sys
from pathlib import Path

import click

from zenith_tui.cli.completion import complete_pane, complete_profile, complete_tab
from zenith_tui.cli.options import FREE_TEXT, cwd_option, json_option, vault_option
from zenith_tui.cli.printing import print_json, print_saved, print_table, warn
from zenith_tui.client import control
from zenith_tui.errors import printable

STATES = ("working", "blocked", "done", "idle", "error", "exited")

pane_argument = click.argument("target", metavar="ID", shell_complete=complete_pane)


@click.group()
def pane() -> None:
    """List, open, prompt and read panes. ID is a pane's number or name."""


@pane.command("list")
@vault_option
@json_option
def list_panes(vault: Path, as_json: bool) -> None:
    """List the panes in order of creation."""
    panes = control.call(vault, "pane.list")
    if as_json:
        print_json(panes)
        return
    rows = [
        [p["id"], p["profile"], p["state"], p["pid"], f"{p['cols']}x{p['rows']}", p["name"]] for p in panes
    ]
    heading = ["ID", "PROFILE", "STATE", "PID", "SIZE", "NAME"]
    if len({p.get("tab") for p in panes}) > 1:
        heading, rows = [*heading, "TAB"], [[*row, p["tab"]] for row, p in zip(rows, panes, strict=True)]
    print_table(heading, rows)


@pane.command()
@click.argument("profile", required=False, shell_complete=complete_profile)
@cwd_option("Its folder; by default its tab's.")
@click.option("--tab", metavar="NAME", shell_complete=complete_tab, help="Its tab, which is made if need be.")
@click.option(
    "--worktree", metavar="BRANCH", help="In a git worktree of this branch; both are made if need be."
)
@click.option("--name", metavar="NAME", help="Its name.")
@click.option("--prompt", metavar="TEXT", help="Send this once it has started; - is standard input.")
@click.option("--no-focus", is_flag=True, help="Leave the focus where it is.")
@vault_option
def new(prompt: str | None, no_focus: bool, vault: Path, **choices: str | None) -> None:
    """Open a pane, and print its id."""
    text = prompt and _given(prompt)
    opened = control.call(vault, "pane.new", focus=not no_focus, **choices)
    click.echo(opened["id"])  # first, since the pane stays even if it refuses the prompt
    if text:
        target = str(opened["id"])
        asks = control.call(vault, "pane.wait", pane=target, states=STATES, timeout=None) == "blocked"
        control.call(vault, "pane.send", panes=[target], text=text, when_idle=asks)
        if asks:  # such as whether to trust its folder
            warn(f"Pane {target} asks a question. The prompt follows once that is answered.")


@pane.command()
@pane_argument
@click.argument("tab", shell_complete=complete_tab)
@vault_option
def move(target: str, tab: str, vault: Path) -> None:
    """Move a pane to a tab, which is made if need be."""
    control.call(vault, "pane.move", pane=target, tab=tab)


@pane.command()
@pane_argument
@vault_option
def close(target: str, vault: Path) -> None:
    """Close a pane, and end everything that it started."""
    control.call(vault, "pane.close", pane=target)


@pane.command(context_settings=FREE_TEXT)
@pane_argument
@click.argument("text")
@click.option("--when-idle", is_flag=True, help="Queue it, if the pane is not free.")
@vault_option
def send(target: str, text: str, when_idle: bool, vault: Path) -> None:
    """Paste a prompt and submit it.

    ID may be several (1,3) or `all` for every agent. TEXT may be - for standard input.
    A pane that asks a question, or holds half-typed text, refuses.
    """
    control.call(vault, "pane.send", panes=target.split(","), text=_given(text), when_idle=when_idle)


@pane.command()
@pane_argument
@click.argument("names", metavar="KEY...", nargs=-1, required=True)
@vault_option
def keys(target: str, names: tuple[str, ...], vault: Path) -> None:
    """Press keys, such as enter, ctrl+c or y."""
    control.call(vault, "pane.keys", pane=target, names=names)


@pane.command()
@pane_argument
@click.option("--history", type=click.IntRange(0), default=0, metavar="N", help="Add N lines of scrollback.")
@vault_option
def read(target: str, history: int, vault: Path) -> None:
    """Print the screen as plain text, a line a row."""
    click.echo("\n".join(control.call(vault, "pane.read", pane=target, history=history)))


@pane.command()
@pane_argument
@click.option("--state", "states", type=click.Choice(STATES), multiple=True, help="May be repeated.")
@click.option("--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Fail after this long.")
@vault_option
def wait(target: str, states: tuple[str, ...], timeout: float | None, vault: Path) -> None:
    """Wait until a pane stops working, or reaches a state. Prints the state.

    ID may be several (1,3) or `all` for every agent: then each line is an id and its state.
    """
    click.echo(control.call(vault, "pane.wait", pane=target, states=states, timeout=timeout))


@pane.command()
@pane_argument
@vault_option
def answer(target: str, vault: Path) -> None:
    """Print the agent's last answer, whole."""
    text = control.call(vault, "pane.answer", pane=target)
    click.echo(printable(text.replace("\r\n", "\n"), keep="\n\t"))


@pane.command()
@pane_argument
@click.option("--last", is_flag=True, help="Only its last answer.")
@click.option("--to", metavar="PATH", help="The note, from the vault's root.")
@vault_option
def save(target: str, last: bool, to: str | None, vault: Path) -> None:
    """Save the conversation as a note, or add its new turns, and print the note's path."""
    print_saved(*control.call(vault, "pane.save", pane=target, last=last, to=to))


@pane.command()
@pane_argument
@click.argument("profile", shell_complete=complete_profile)
@vault_option
def handoff(target: str, profile: str, vault: Path) -> None:
    """Continue the work in a new pane of another agent, and print its id."""
    click.echo(control.call(vault, "pane.handoff", pane=target, profile=profile))


def _given(text: str) -> str:
    return sys.stdin.read().removesuffix("\n") if text == "-" else text
