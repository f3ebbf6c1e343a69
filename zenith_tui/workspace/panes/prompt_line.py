"""Whether a pane holds text that the user has typed and not submitted.

No program tells us, so this follows the keys and checks them against the cursor's line. In doubt
the answer is yes: a refused prompt can be sent again, and a submitted draft cannot be taken back.
"""

import re
import time

from zenith_tui.terminal.inputs import Key, Paste
from zenith_tui.terminal.terminal import Terminal
from zenith_tui.workspace.panes.sent_text import SentText

REMEMBERED = 200
RECOGNISED = 12
"""So many characters of the last prompt, right before the cursor, show that it is back there."""
KEY_PAUSE = 1.0
"""A key that follows another sooner may have come before its echo."""

_CLEARING = frozenset({"ctrl+c", "ctrl+u"})
_RECALLING = frozenset({"up", "ctrl+p", "ctrl+r", "ctrl+y", "ctrl+v", "ctrl+g", "tab"})


class PromptLine:
    def __init__(self, *, has_menus: bool = False) -> None:
        """With `has_menus`, a key that never shows is taken for the answer to one."""
        self._has_menus = has_menus
        self._screen_at_rest: list[str] = []
        self._typed = ""
        self._last_key = 0.0
        self._edited = False
        """Something other than plain typing changed the line, so `_typed` may not be all of it."""
        self._at_rest: tuple[str, str, bool] | None = None
        self._submitted = ""
        self.inputs = 0
        """How many keys and pastes the user has given."""
        self._left: SentText | None = None
        """A prompt that was pasted, and not submitted."""

    def follow(self, event: Key | Paste, terminal: Terminal) -> bool:
        """Call before the program's echo is drawn. Returns whether it submits a prompt."""
        self.inputs += 1
        if time.monotonic() - self._last_key > KEY_PAUSE:
            self._forget_answer(terminal)
        self._last_key = time.monotonic()
        name = event.name if isinstance(event, Key) else ""
        if name == "enter" and not self._typed.endswith("\\"):
            had_text = self._is_touched()
            self.submitted(self._typed)
            return had_text
        if name in _CLEARING and (name == "ctrl+c" or not self._edited):
            self.submitted("")
        elif name == "backspace":
            self._typed = self._typed[:-1]
        elif event.text or name in _RECALLING:
            if not self._is_touched():
                self._at_rest = _look(terminal)
                self._screen_at_rest = terminal.text() if self._has_menus else []
            self._edited |= not name or not event.text or len(self._typed) >= REMEMBERED
            self._typed = (self._typed + event.text[-REMEMBERED:])[-REMEMBERED:]
        elif self._is_touched():
            self._edited = True
            self._typed += "\n" if name.endswith("enter") else ""
        return False

    def submitted(self, text: str) -> None:
        self._typed, self._edited, self._left = "", False, None
        self._submitted = text.rstrip().rpartition("\n")[2][-RECOGNISED:]

    def leave(self, text: SentText) -> None:
        self._left = text

    def holds_text(self, terminal: Terminal, *, is_agent: bool) -> bool:
        self._forget_answer(terminal)
        if self._left and self._left.is_unsent():
            return True
        before, _, alternate = now = _look(terminal)
        if self._is_touched() and self._at_rest and alternate == self._at_rest[2]:
            # Plain typing counts even before its echo; after other keys, the screen decides.
            return not self._edited or now != self._at_rest
        # An agent puts an interrupted prompt back, and takes Enter on a completion as a choice.
        return is_agent and bool(self._submitted) and self._submitted in before

    def _forget_answer(self, terminal: Terminal) -> None:
        key = self._typed
        if not (self._has_menus and len(key) == 1 and key.isalnum()) or self._edited:
            return
        if (screen := terminal.text()) != self._screen_at_rest and not _look(terminal)[0].endswith(key):
            has_shown = any(re.findall(r"\w+", row) == [key] for row in screen)
            self._typed = key if has_shown else ""

    def _is_touched(self) -> bool:
        return bool(self._typed) or self._edited


def _look(terminal: Terminal) -> tuple[str, str, bool]:
    """The cursor's line before and after it, and which screen that is."""
    x, y = terminal.cursor
    line = terminal.row_text(terminal.screen.rows[y])
    return line[:x].ljust(x), line[x:], terminal.alternate
