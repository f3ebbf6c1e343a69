"""Showing a host's interface in this terminal."""

import os
from pathlib import Path

from zenith_tui import paths
from zenith_tui.client import console, control
from zenith_tui.errors import ZenithError


def attach(vault: Path, profiles: list[str], fresh: bool, **place: str) -> str:
    """Returns, with the terminal restored, the reason why the session ended. `place` may name a `cwd`."""
    cols, rows = os.get_terminal_size()
    with (
        control.open_stream(
            vault, "attach", cols=cols, rows=rows, profiles=profiles, fresh=fresh, **place
        ) as host,
        console.raw_terminal(host),
    ):
        try:
            return console.relay(host)
        except (EOFError, ConnectionError):
            raise ZenithError(
                f"The host ended unexpectedly; its log is {paths.log_file(vault)}. "
                "Run `zenith-tui` to bring your panes back."
            ) from None
