"""Frames that would be wiped before anyone sees them are not drawn.

The alternate screen has no scrollback, so a program that clears it leaves nothing of what it drew but a few
settings. Output after a clear therefore waits here, until somebody looks or the next clear replaces it.
"""

import re

from pyte.modes import DECOM

from zenith_tui.terminal.backlog import Backlog, holds_more, last_uses, styling
from zenith_tui.terminal.screen import Screen

LONGEST = 1 << 15
"""Characters that may wait, since they are all drawn at once if no clear follows."""

_CLEARS = ("\x1b[H\x1b[2J", "\x1b[H\x1b[J", "\x1b[2J\x1b[H", "\x1b[1;1H\x1b[2J", "\x1b[2J\x1b[1;1H")
_END_FRAME = "\x1b[?2026l"
_SETTING = re.compile(r"\x1b(?:\[[0-9;]*+r|\[\?25[hl]|\([B0])")
_DOES_MORE = re.compile(r"\x1b(?!\[[0-9;:]{0,256}+[@A-MPSTXdfmr]|\[\?(?:12|25|2026)[hl]|\([B0]|M)")


class Redraws:
    def __init__(self, screen: Screen, backlog: Backlog) -> None:
        self._screen, self._backlog = screen, backlog
        self._waiting = ""

    def feed(self, text: str) -> None:
        screen = self._screen
        may_wait = self._waiting or (screen.alternate and DECOM not in screen.mode and _last_clear(text) >= 0)
        if may_wait and not holds_more(text, _DOES_MORE):
            self._waiting = _without_wiped(self._waiting + text)
            if len(self._waiting) > LONGEST:
                self._release()
        else:
            self._release()
            self._backlog.feed(text)

    def settle(self) -> None:
        """Bring the screen up to date."""
        self._release()
        self._backlog.settle()

    def _release(self) -> None:
        if self._waiting:
            text, self._waiting = self._waiting, ""
            self._backlog.feed(text)


def _last_clear(text: str) -> int:
    if "J" not in text or ("[2J" not in text and "[J" not in text):
        return -1
    return max(text.rfind(clear) for clear in _CLEARS)


def _without_wiped(text: str) -> str:
    cut = _last_clear(text)
    if cut > 0 and "\x1b[?2026" in text[:cut]:
        # Until a synchronized frame ends, it is the one before that shows.
        cut = _last_clear(text[: max(text.rfind(_END_FRAME), 0)])
    if cut <= 0:
        return text
    wiped = text[:cut]
    return "".join([*last_uses(_SETTING.findall(wiped)), *styling(wiped), text[cut:]])
