"""`zenith-tui mcp`, which is also installed as `obsidian-mcp`."""

import os
import socket
import sys
from pathlib import Path

import click
from click.core import ParameterSource

from zenith_tui.cli.options import vault_at, vault_option
from zenith_tui.cli.printing import warn
from zenith_tui.errors import ZenithError

VAULT_VARIABLE = "OBSIDIAN_VAULT_PATH"


@click.command()
@vault_option
@click.pass_context
def mcp(ctx: click.Context, vault: Path) -> None:
    """Serve the vault tools on stdio.

    The vault is --vault, else OBSIDIAN_VAULT_PATH, else the one that holds the current folder.
    Calls go through the vault's host while one runs, and are served here while none does.
    """
    import asyncio

    from zenith_tui import host_files, paths
    from zenith_tui.client import control
    from zenith_tui.config import Config
    from zenith_tui.mcp.transports.stdio import Relay

    if ctx.get_parameter_source("vault") is ParameterSource.DEFAULT and "vault" not in ctx.meta:
        vault = _unnamed_vault()
    config = Config(vault)
    warn(*config.problems)
    if sys.stdin.isatty():
        warn("This is for an MCP client to run: see `zenith-tui connect`. Ctrl+D ends it.")

    address, claim = paths.control_socket(vault), paths.state_dir(vault) / host_files.RECORD_FILE

    def reach_host(name: str) -> socket.socket | None:
        # Asked before every call, and far quicker than failing to connect.
        if not os.path.exists(address) and not os.path.exists(claim):
            return None
        own = {
            key: getattr(config.settings, key) for key, at in config.sources.items() if at == "environment"
        }
        try:
            return control.open_stream(
                vault,
                "mcp",
                name=name,
                session_budget=own.get("session_budget"),
                rate_limit=own.get("rate_limit"),
                private_tags=own.get("private_tags", []),
            )
        except ZenithError:
            return None

    # Each read asks for 256 kB, which glibc maps and unmaps anew until it has once freed a larger block.
    bytes(1 << 19)
    asyncio.run(Relay(config, reach_host).run())


def _unnamed_vault() -> Path:
    """Never serve more than was meant: desktop apps start their servers in `/`, or in the home folder."""
    if named := os.environ.get(VAULT_VARIABLE):
        vault = vault_at(named)
        if not vault.samefile(Path(named).expanduser()):
            raise ZenithError(
                f"{VAULT_VARIABLE} names a folder inside the vault {vault}. Name the vault itself, "
                "and hide the rest with the private_folders setting."
            )
        return vault
    current = vault_at(Path.cwd())  # not the vault that a repository is a tab of
    if current in (Path.home().resolve(), Path(current.anchor)) and not (current / ".obsidian").is_dir():
        raise ZenithError(f"{current} is not a vault. Name yours with --vault or {VAULT_VARIABLE}.")
    return current
