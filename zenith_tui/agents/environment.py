"""The environment that a profile's program starts with, its account, and the user's shell."""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from zenith_tui import __version__
from zenith_tui.agents.clis import claude, codex, kimi
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.templates import expanded

# What says "you are in tmux", "in kitty" or "under another agent" is untrue in a pane, and programs act
# on it: Kimi reports no status under TMUX, and Claude would connect to the outer editor.
OUTER_MARKERS = re.compile(
    rf"""TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|TERMCAP|ZELLIJ(_SESSION_NAME|_PANE_ID)?|COLUMNS|LINES|INSIDE_EMACS
    |TERM_(PROGRAM.*|SESSION_ID|FEATURES)|LC_TERMINAL.*|TERMINAL_EMULATOR|VTE_VERSION|XTERM_VERSION
    |(KITTY|WEZTERM|GHOSTTY|ITERM|KONSOLE|ALACRITTY|WARP|WT|GNOME_TERMINAL|ZENITH)_.*
    |VSCODE_(PID|INJECTION)|CURSOR_TRACE_ID|ENABLE_IDE_INTEGRATION
    |{claude.SESSION_VARIABLES}|{codex.SESSION_VARIABLES}|{kimi.SESSION_VARIABLES}""",
    re.VERBOSE,
)
OUR_TERMINAL = {
    "TERM": "xterm-256color",
    "COLORTERM": "truecolor",
    "TERM_PROGRAM": "zenith-tui",
    "TERM_PROGRAM_VERSION": __version__,
}

PROXY_VARIABLES = frozenset({"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"})
LOOPBACK = ("localhost", "127.0.0.1", "::1")

Account = dict[str, str | None]
"""The variables that choose a CLI's account. None stands for one that was not set, which chooses too."""

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH|HEADER|COOKIE", re.IGNORECASE)
_URL_WITH_SECRET = re.compile(r"://.*[@?]")


def environment_for(profile: Profile, outer: Mapping[str, str]) -> dict[str, str]:
    env = {name: value for name, value in outer.items() if not OUTER_MARKERS.fullmatch(name)} | OUR_TERMINAL
    return env | {name: expanded(str(value), env) for name, value in profile.env.items()}


def account_of(profile: Profile, env: Mapping[str, str]) -> Account:
    """It is stored, so what looks like a secret is left out, whatever the profile says."""
    return {
        name: env.get(name)
        for name in profile.account_env
        if not _SECRET_NAME.search(name) and not _URL_WITH_SECRET.search(env.get(name, ""))
    }


def with_account(env: Mapping[str, str], account: Account) -> dict[str, str]:
    return {name: value for name, value in {**env, **account}.items() if value is not None}


def proxy_exceptions(env: Mapping[str, str], mcp_url: str | None) -> dict[str, str]:
    """Through a proxy, an agent would lose the vault tools and give away its token."""
    if not any(value and name.upper() in PROXY_VARIABLES for name, value in env.items()):
        return {}
    hosts = [*LOOPBACK, urlsplit(mcp_url or "").hostname]
    # Programs differ in the spelling that they prefer, and fall back on the other.
    given = {name: value for name, value in env.items() if name.upper() == "NO_PROXY" and value.strip()}
    exceptions = {}
    for name in given.keys() | ({"NO_PROXY"} if sys.platform == "win32" else {"NO_PROXY", "no_proxy"}):
        entries = (given.get(name) or ",".join(given.values())).replace(",", " ").split()
        # A star means every host only while it stands alone.
        exceptions[name] = (
            "*" if entries == ["*"] else ",".join(dict.fromkeys(filter(None, [*entries, *hosts])))
        )
    return exceptions


def user_shell(env: Mapping[str, str]) -> str:
    if sys.platform == "win32":
        return "pwsh.exe" if shutil.which("pwsh.exe", path=env.get("PATH")) else "powershell.exe"
    return env["SHELL"] if shutil.which(env.get("SHELL", ""), path=env.get("PATH")) else "/bin/sh"


def posix_shell(env: Mapping[str, str]) -> Path:
    """Agents write their commands for one, whatever the user's own is."""
    own = user_shell(env)
    name = own if Path(own).name in ("bash", "zsh", "ksh", "dash", "sh") and "SHELL" in env else "bash"
    return Path(shutil.which(name, path=env.get("PATH")) or "/bin/sh")


def shell_arguments(line: str, args: Sequence[str]) -> list[str]:
    """What makes the user's shell run `line`, with `args` added to its last command as plain text."""
    if sys.platform == "win32":
        quoted = ("'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", arg) + "'" for arg in args)
        return ["-NoLogo", "-Command", " ".join([line.strip(), *quoted])]
    return ["-c", " ".join([line.strip(), *map(shlex.quote, args)])]
