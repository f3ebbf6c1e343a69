"""The commands. A command's module is imported only when it runs, so that attaching stays instant."""

import atexit
import errno
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from zenith_tui import __version__
from zenith_tui.errors import GUARDED, ZenithError, printable

MODULES = {
    "start": "start",
    "status": "hosts",
    "ls": "hosts",
    "stop": "hosts",
    "pane": "pane_commands",
    "conversation": "conversation_commands",
    "tab": "tab_commands",
    "worktree": "worktree_commands",
    "search": "search_command",
    "base": "base_command",
    "capture": "capture",
    "index": "index_command",
    "history": "history_commands",
    "undo": "history_commands",
    "privacy": "privacy_commands",
    "mcp": "mcp",
    "connect": "connect",
    "token": "connect",
    "doctor": "doctor",
    "config": "config",
    "completion": "completion",
}
OWN_OPTIONS = ("-h", "--help", "--version")


class LazyCommands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        _use_utf8()
        # On Windows, click would expand `*`, `~` and `$HOME` in every argument, a prompt included.
        return super().main(*args, **options, windows_expand_args=False)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        found: click.Command = getattr(importlib.import_module(f"{__name__}.{MODULES[cmd_name]}"), cmd_name)
        return found

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no command, start. `--vault` may also come before the command."""
        vault_words = 2 if args[:1] == ["--vault"] else int(bool(args) and args[0].startswith("--vault="))
        vault, rest = args[:vault_words], args[vault_words:]
        if vault and rest and rest[0] in MODULES:
            ctx.meta["vault"] = vault[-1].removeprefix("--vault=")
            args = rest
        elif not (args[0] in (*MODULES, *OWN_OPTIONS) if args else ctx.resilient_parsing):
            args = ["start", *args]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        start = self.get_command(ctx, "start")
        assert start
        options = [*start.params, *self.get_params(ctx)]
        with formatter.section("Options"):
            formatter.write_dl([row for option in options if (row := option.get_help_record(ctx))])
        self.format_commands(ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ZenithError, OSError) as error:
            if getattr(error, "errno", None) == errno.EROFS and "ZENITH_PANE" in os.environ:
                raise click.ClickException(GUARDED) from error  # our state is read-only behind the guard
            raise click.ClickException(printable(str(error), keep="\n")) from error


def _use_utf8() -> None:
    """Windows gives files, pipes and NUL a code page with few characters. PowerShell may send a BOM."""
    for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")


@click.group(
    "zenith-tui",
    cls=LazyCommands,
    subcommand_metavar="[VAULT] | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="zenith-tui", message="%(prog)s %(version)s")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Tiled terminals for Claude Code, Codex and Kimi Code, connected to your notes.

    With no command, start in the vault that holds the current folder, or attach if it runs already.
    Inside, press Ctrl+\\ then ? for the keys.
    """
    if os.environ.get("NO_COLOR"):
        ctx.color = False
    atexit.register(gc.freeze)  # the collections at exit would take a sixth of a short command's time


def obsidian_mcp() -> None:
    main(["mcp", *sys.argv[1:]])
