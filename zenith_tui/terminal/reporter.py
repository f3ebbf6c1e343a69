"""Everything in a program's output that is not drawing: questions to answer and news to pass on."""

import binascii
import re
from base64 import b64decode
from collections import deque
from collections.abc import Callable
from functools import partial

from pyte.modes import DECOM

from zenith_tui import __version__
from zenith_tui.errors import printable
from zenith_tui.terminal import modes
from zenith_tui.terminal.events import Bell, Clipboard, Event, Notification, ProgramStatus
from zenith_tui.terminal.palette import Palette
from zenith_tui.terminal.screen import Screen
from zenith_tui.terminal.tokenizer import LONGEST_STRING

MOST_REPLIES = 4096
MOST_EVENTS = 256
MOST_NEW_TITLES = 16
LONGEST_TEXT = 1024
"""Of a title or a notification."""

CELL_PIXELS = (16, 8)
"""Height and width. Nominal, since a pane shows no pictures."""

_OSC = re.compile(r"\x1b\](\d{1,5})(?:;([^\x07\x18\x1a]*))?(\x07?)")
_CONEMU_COMMAND = re.compile(r"\d{1,2}(;|$)")


class Reporter:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self.replies: deque[str] = deque(maxlen=MOST_REPLIES)
        self.events: deque[Event] = deque(maxlen=MOST_EVENTS)
        self._palette = Palette()
        self.title = ""
        self.new_titles: deque[str] = deque(maxlen=MOST_NEW_TITLES)
        """Apart from the events, which a spinner in the title would crowd out."""
        self._titles: deque[str] = deque(maxlen=10)

    def csi_step(self, code: str, numbers: list[int]) -> Callable[[], None] | None:
        """What to do for a CSI sequence, if it is one of ours."""
        first = numbers[0] if numbers else 0
        if code == "t" and first in (22, 23) and numbers[1:2] != [1]:
            return self._push_title if first == 22 else self._pop_title
        if code in ("c", ">c", "=c", "n", "?n", "$p", "?$p", ">q", "?u", "?m", "t"):
            return partial(self._answer, code, first)
        return None

    def step(self, sequence: str) -> Callable[[], None] | None:
        """What to do for any other sequence, if it is one of ours."""
        if sequence == "\x07":
            return partial(self._announce, Bell())
        if sequence == "\x1bZ":
            return partial(self._answer, "c", 0)
        if sequence.startswith(("\x1bP$q", "\x1bP+q")):
            return partial(self._answer_request, sequence[2], sequence[4:8])
        if len(sequence) <= LONGEST_STRING and (found := _OSC.fullmatch(sequence)):
            return partial(self._command, int(found[1]), found[2] or "", found[3] or "\x1b\\")
        return None

    def set_colors(self, colors: dict[str, str]) -> None:
        background = self._palette.color("11")
        self._palette.update(colors)
        if self._palette.color("11") != background and modes.COLOR_SCHEME_REPORTS in self._screen.mode:
            self._answer("?n", 996)

    def _answer(self, code: str, number: int) -> None:
        if answer := self._answer_to(code, number):
            self.replies.append("\x1b" + answer)

    def _answer_to(self, code: str, number: int) -> str | None:
        screen = self._screen
        height, width = CELL_PIXELS
        match code, number:
            case "c", 0:
                return "[?62;22;52c"  # A VT220 with colour and a clipboard.
            case ">c", 0:
                return "[>1;277;0c"  # The first xterm with SGR mouse reports, which vim looks for.
            case "=c", 0:
                return "P!|00000000\x1b\\"
            case ">q", 0:
                return f"P>|zenith-tui {__version__}\x1b\\"
            case "n", 5:
                return "[0n"
            case "n" | "?n", 6:
                line = screen.cursor.y + 1 - (screen.top if DECOM in screen.mode else 0)
                left = screen.sides[0] if screen.sides and DECOM in screen.mode else 0
                return f"[{code[:-1]}{line};{max(min(screen.cursor.x + 1, screen.columns) - left, 1)}R"
            case "?n", 996 if (dark := self._palette.is_dark) is not None:
                return f"[?997;{1 if dark else 2}n"
            case "$p" | "?$p", _:
                return f"[{code[:-2]}{number};{self._mode_state(modes.numbered(number, code[0] == '?'))}$y"
            case "?u", _:
                return f"[?{screen.keyboard_stack[-1]}u"
            case "?m", 4:
                return f"[>4;{screen.modify_other_keys}m"
            case "t", 14:
                return f"[4;{screen.lines * height};{screen.columns * width}t"
            case "t", 16:
                return f"[6;{height};{width}t"
            case "t", 18 | 19:
                return f"[{number - 10};{screen.lines};{screen.columns}t"
        return None

    def _mode_state(self, mode: int) -> int:
        """DECRPM's values: unknown, set, reset, or permanently set."""
        if mode == modes.GRAPHEME_CLUSTERS and all(self._screen.emoji_widths):
            return 3
        if mode in modes.ALTERNATES:
            return 1 if self._screen.alternate else 2
        return 0 if mode not in modes.KNOWN else 1 if mode in self._screen.mode else 2

    def _answer_request(self, kind: str, name: str) -> None:
        """DECRQSS, and XTGETTCAP, which knows no capability. The question is never echoed."""
        screen = self._screen
        left, right = screen.sides or (0, screen.columns)
        settings = {
            "s": f"{left + 1};{right}",
            "m": screen.styles[screen.pen].parameters,
            "r": f"{screen.top + 1};{screen.bottom + 1}",
            " q": str(screen.cursor_shape),
        }
        is_known = kind == "$" and name in settings
        self.replies.append(f"\x1bP1$r{settings[name]}{name}\x1b\\" if is_known else f"\x1bP0{kind}r\x1b\\")

    def _command(self, number: int, argument: str, terminator: str) -> None:
        match number:
            case 0 | 2:
                self.title = _shown(argument)
                self.new_titles.append(self.title)
            case 4 | 10 | 11 | 12:
                self._report_colors(number, argument.split(";", 512), terminator)
            case 9 if not _CONEMU_COMMAND.match(argument):
                self._announce(Notification("", _shown(argument)))
            case 777 if argument.startswith("notify;"):
                title, _, body = argument.removeprefix("notify;").partition(";")
                self._announce(Notification(_shown(title), _shown(body)))
            case 52 if text := _decoded(argument.partition(";")[2]):  # A request to read, `?`, is no text.
                self._announce(Clipboard(text))
            case 7501 if argument == "?":
                self.replies.append(f"\x1b]7501;?{terminator}")
            case 7501:
                pairs = (field.partition("=") for field in argument[: 8 * LONGEST_TEXT].split(":"))
                fields = {key: _decoded(value) if key == "msg" else value for key, _, value in pairs}
                self._announce(ProgramStatus({_shown(key): _shown(value) for key, value in fields.items()}))

    def _report_colors(self, number: int, fields: list[str], terminator: str) -> None:
        if number == 4:
            questions = [
                (f"4;{index}", value) for index, value in zip(fields[::2], fields[1::2], strict=False)
            ]
        else:
            questions = [(str(slot), value) for slot, value in enumerate(fields, start=number)]
        for slot, value in questions:
            if value == "?" and (color := self._palette.color(slot)):
                self.replies.append(f"\x1b]{slot};{color}{terminator}")

    def _push_title(self) -> None:
        self._titles.append(self.title)

    def _pop_title(self) -> None:
        if self._titles:
            self.title = self._titles.pop()

    def _announce(self, event: Event) -> None:
        """A burst of bells or copies is worth only its last, and must not crowd out a status."""
        if self.events and isinstance(event, Bell | Clipboard) and type(self.events[-1]) is type(event):
            self.events.pop()
        self.events.append(event)


def _shown(text: str) -> str:
    return printable(" ".join(text[:LONGEST_TEXT].splitlines()))


def _decoded(text: str) -> str:
    try:
        return b64decode(text.encode() + b"==").decode(errors="replace")
    except binascii.Error:
        return ""
