"""The few things that we say to the user's terminal besides frames, and what it says back."""

import base64
import re
from collections.abc import Mapping

from zenith_tui.errors import printable
from zenith_tui.terminal.render import ColorDepth

CLEAR = "\x1b[0m\x1b[2J"
BELL = "\x07"
ASK_COLORS = "".join(f"\x1b]{slot};?\x1b\\" for slot in (10, 11, *(f"4;{index}" for index in range(16))))

_COLOR_REPLY = re.compile(rb"\x1b\](1[01]|4;\d{1,3});(rgb:(?:[0-9a-fA-F]{1,4}/){2}[0-9a-fA-F]{1,4})")
_SCHEME_CHANGED = re.compile(rb"\x1b\[\?997;[12]n")
_TRUE_COLOR_TERMS = ("direct", "kitty", "ghostty", "alacritty", "foot", "wezterm", "tmux")


def color_depth(env: Mapping[str, str]) -> ColorDepth:
    term = env.get("TERM", "")
    if env.get("NO_COLOR"):
        return "none"
    says_so = env.get("COLORTERM") in ("truecolor", "24bit") or "WT_SESSION" in env
    # tmux takes any colour, and reduces it for its own terminal.
    if says_so or "TMUX" in env or any(name in term for name in _TRUE_COLOR_TERMS):
        return "true"
    return "256" if "256" in term or not term else "16"


def parse_color(reply: bytes) -> dict[str, str]:
    found = _COLOR_REPLY.match(reply)
    return {found[1].decode(): found[2].decode()} if found else {}


def is_scheme_change(reply: bytes) -> bool:
    return bool(_SCHEME_CHANGED.match(reply))


def is_light(color: str) -> bool:
    red, green, blue = (
        int(part, 16) / (16 ** len(part) - 1) for part in color.removeprefix("rgb:").split("/")
    )
    return bool(0.299 * red + 0.587 * green + 0.114 * blue > 0.5)


def title(text: str) -> str:
    return f"\x1b]2;{printable(text)}\x1b\\"


def clipboard(text: str) -> str:
    return f"\x1b]52;c;{base64.b64encode(text.encode(errors='replace')).decode()}\x07"


def notification(env: Mapping[str, str], heading: str, message: str) -> str:
    """In the dialect of that terminal. The bell is for those with none, and for tmux."""
    heading, message = printable(heading), printable(message)
    if "kitty" in env.get("TERM", ""):
        return f"\x1b]99;i=zenith:d=0;{heading}\x1b\\\x1b]99;i=zenith:p=body;{message}\x1b\\"
    if "iTerm" in env.get("TERM_PROGRAM", "") + env.get("LC_TERMINAL", ""):
        return f"\x1b]9;{heading}: {message}\x1b\\"
    return f"\x1b]777;notify;{heading.replace(';', ',')};{message}\x1b\\{BELL}"
