"""Shell completion: the script that turns it on, and the names that it offers."""

from typing import Any

import click
from click.shell_completion import CompletionItem, get_completion_class

from zenith_tui import paths
from zenith_tui.cli.options import vault_at
from zenith_tui.client import control
from zenith_tui.errors import ZenithError


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the shell's completion script.

    \b
    bash, zsh:  eval "$(zenith-tui completion bash)"
    fish:       zenith-tui completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(ctx.find_root().command, {}, "zenith-tui", "_ZENITH_TUI_COMPLETE").source())


def complete_profile(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    folders = paths.shipped_profiles_dir(), paths.user_profiles_dir()
    names = {file.stem for folder in folders for file in folder.glob("*.toml")}
    return sorted(name for name in names if name.startswith(typed))


def complete_tab(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    return [tab["name"] for tab in _listed(ctx, "tab.list") if tab["name"].startswith(typed)]


def complete_pane(ctx: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
    panes = _listed(ctx, "pane.list")
    return [CompletionItem(str(p["id"]), help=p["name"]) for p in panes if str(p["id"]).startswith(typed)]


def _listed(ctx: click.Context, command: str) -> Any:
    try:
        return control.call(ctx.params.get("vault") or vault_at(None), command)
    except ZenithError:
        return []
