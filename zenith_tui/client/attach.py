"""Showing a host's interface in this terminal."""

import os
import sys
from pathlib import Path

from zenith_tui import paths
from zenith_tui.client import control
from zenith_tui.errors import ZenithError

if sys.platform == "win32":
    from zenith_tui.client.console_windows import raw_terminal, relay
else:
    from zenith_tui.client.console_posix import raw_terminal, relay


def attach(vault: Path, profiles: list[str], fresh: bool, **place: str) -> str:
    """Returns, with the terminal restored, the reason why the session ended. `place` may name a `cwd`."""
    cols, rows = os.get_terminal_size()
    host = control.open_stream(vault, "attach", cols=cols, rows=rows, profiles=profiles, fresh=fresh, **place)
    with host, raw_terminal(host):
        try:
            return relay(host)
        except (EOFError, ConnectionError):
            raise ZenithError(
                f"The host ended unexpectedly; its log is {paths.log_file(vault)}. "
                "Run `zenith-tui` to bring your panes back."
            ) from None
        except OSError:
            if os.isatty(1):
                raise
            return "The terminal has closed."
