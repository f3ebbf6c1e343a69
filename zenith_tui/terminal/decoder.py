"""Turns the outer terminal's bytes into inputs: legacy, modifyOtherKeys and kitty keys alike."""

import re
import sys
from dataclasses import replace
from functools import lru_cache

from zenith_tui.terminal.inputs import (
    ALT,
    CTRL,
    NO_BUTTON,
    SHIFT,
    Focus,
    Input,
    Key,
    Mouse,
    Paste,
    Reply,
    character_key,
)
from zenith_tui.terminal.keycodes import (
    CONTROL_KEYS,
    KEYPAD_LETTERS,
    KITTY_KEYPAD,
    KITTY_KEYS,
    LETTER_KEYS,
    TILDE_KEYS,
)

PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"
PASTE_PIECE = 64 << 20
"""A longer paste is handed over in pieces, so that one that never ends cannot fill memory."""

ESCAPE_WAIT = 0.01
"""Seconds until a lone ESC is the Esc key, and ESC with `[`, `O`, `]` or `P` is Alt with that key."""
SEQUENCE_WAIT = 1.0
PASTE_WAIT = 10.0

_CHARACTER = rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}"
_CUT_CHARACTER = rb"[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2}"
# Replies start in a way that tells them from Alt+] or Alt+Shift+P with more typing behind.
_STRING = rb"(?:\]\d|P[>!01]|_G)[^\x00-\x1f]{0,4096}+"
_TOKEN = re.compile(
    rb"\x1b\[M[^\x00-\x1f]{3}|\x1b\[\[[A-E]|\x1b?\x1b(?:\[[0-?]{0,256}+[ -/]{0,2}[@-~]|O\d?[@-~])"
    rb"|\x1b"
    + _STRING
    + rb"(?:\x07|\x1b\\)|\x1b(?!\x1b)(?:"
    + _CHARACTER
    + rb"|[\x00-\x7f])|"
    + _CHARACTER
    + rb"|.",
    re.DOTALL,
)
_UNFINISHED = re.compile(
    rb"\x1b\[M[^\x00-\x1f]{0,2}|\x1b\[\[|\x1b?\x1b(?:\[[0-?]{0,256}+[ -/]{0,2}|O\d?)?"
    rb"|\x1b(?:[]P_]|" + _STRING + rb"\x1b?)|\x1b?(?:" + _CUT_CHARACTER + rb")"
)
_KITTY_SIGN = re.compile(rb"\x1b\[(?:\?(\d+)|27)u")
"""The terminal's keyboard flags, of which the first disambiguates, or the Esc key in that protocol."""
_MOUSE = re.compile(r"\x1b\[<(\d+);(-?\d+);(-?\d+)([Mm])")
_KEY = re.compile(r"\x1b\[(\d*)(?::(\d*))?(?::(\d*))?(?:;(\d*)(?::(\d*))?)?(?:;([\d:]*))?([A-Z~u])")

_BY_LETTER = {letter: name for name, letter in LETTER_KEYS.items()}
_BY_TILDE = {code: name for name, code in TILDE_KEYS.items()} | {
    1: "home",
    4: "end",
    7: "home",
    8: "end",
    57427: "begin",
    11: "f1",
    12: "f2",
    13: "f3",
    14: "f4",
}
_BY_NUMBER = {code: name for name, code in KITTY_KEYS.items()} | KITTY_KEYPAD | {8: "backspace"}
_BY_SS3 = _BY_LETTER | {letter: name for name, letter in KEYPAD_LETTERS.items()}
_BY_CONTROL = {chr(code): name for name, code in CONTROL_KEYS.items()}
_CAPS_LOCK, _NUM_LOCK = 64, 128


class InputDecoder:
    """Feed it every read. While `pending`, call `flush` if nothing more comes in `patience` seconds."""

    def __init__(self) -> None:
        self._held = b""
        self._paste: bytearray | None = None
        self._speaks_kitty = False
        """Then Esc and Alt have sequences of their own, and an ESC always starts something."""

    @property
    def pending(self) -> bool:
        return bool(self._held) or self._paste is not None

    @property
    def patience(self) -> float:
        """Short only where what is held is a whole key as well as the start of a sequence."""
        if self._paste is not None:
            return PASTE_WAIT
        is_key = self._held.startswith(b"\x1b") and len(self._held) <= 2 and self._held.isascii()
        if not is_key or self._speaks_kitty:
            return SEQUENCE_WAIT
        return ESCAPE_WAIT if self._held.endswith(b"\x1b") else 10 * ESCAPE_WAIT

    def feed(self, data: bytes) -> list[Input]:
        if len(data) == 1 and b" " <= data <= b"~" and not self.pending:  # as nearly every key comes
            return list(_interpret(data))
        data, self._held = self._held + data, b""
        return self._decode(data, final=False)

    def flush(self) -> list[Input]:
        """Take what is held for all there is."""
        data, self._held = self._held, b""
        if self._paste is not None:
            self._paste += data
            return [self._end_paste(self._paste)]
        if len(data) > 2 and data.startswith(b"\x1b["):
            return [Reply(data)]  # Half a mouse report must not be typed into a pane.
        return self._decode(data, final=True)

    def _decode(self, data: bytes, final: bool) -> list[Input]:
        inputs: list[Input] = []
        position = 0
        while position < len(data):
            if self._paste is not None:
                position = self._collect_paste(self._paste, data, position, inputs)
            elif not final and _UNFINISHED.fullmatch(data, position):
                self._held = data[position:]
                break
            elif token := _TOKEN.match(data, position):
                position = token.end()
                if sign := _KITTY_SIGN.fullmatch(token[0]):
                    self._speaks_kitty = not sign[1] or int(sign[1]) % 2 == 1
                if token[0].endswith(PASTE_START):
                    inputs += _interpret(token[0].removesuffix(PASTE_START))
                    self._paste = bytearray()
                else:
                    inputs += _interpret(token[0])
        return inputs

    def _collect_paste(self, paste: bytearray, data: bytes, start: int, inputs: list[Input]) -> int:
        """Returns where the paste stops in `data`."""
        end = data.find(PASTE_END, start)
        if end >= 0:
            paste += data[start:end]
            inputs.append(self._end_paste(paste))
            return end + len(PASTE_END)
        undecided = max(start, len(data) - len(PASTE_END) + 1)
        paste += data[start:undecided]
        self._held = data[undecided:]
        if len(paste) > PASTE_PIECE:
            inputs.append(self._end_paste(paste))
            self._paste = bytearray()
        return len(data)

    def _end_paste(self, paste: bytearray) -> Paste:
        self._paste = None
        return Paste(paste.decode(errors="replace"))


@lru_cache(maxsize=1024)
def _interpret(raw: bytes) -> tuple[Input, ...]:
    if not raw:
        return ()
    if raw.startswith(b"\x1b\x1b"):
        (inner,) = _interpret(raw[1:])
        if isinstance(inner, Key) and b";" not in raw and not raw.endswith(b"u"):
            return (replace(inner, modifiers=inner.modifiers | ALT),)  # rxvt's and macOS's Alt+arrow
        return (Key("escape"), inner)
    if raw.startswith(b"\x1b[M") and len(raw) == 6:
        button, x, y = (byte - 32 for byte in raw[3:])
        return (_mouse(button, x, y, released=button & 0xE3 == NO_BUTTON),)
    text = raw.decode(errors="replace")
    if len(text) <= 2 or text[0] != "\x1b" or not text[1].isascii():
        key = _legacy_key(text[-1], ALT if len(text) > 1 and text[0] == "\x1b" else 0)
        return (replace(key, verbatim=raw) if raw in (b"\n", b"\x08", b"\x1b\r") else key,)
    return (_sequence(text) or Reply(raw),)


def _legacy_key(character: str, modifiers: int) -> Key:
    if character in _BY_CONTROL:
        return Key(_BY_CONTROL[character], modifiers)
    if character == "\x00":
        return Key(" ", modifiers | CTRL)
    if character < " ":
        return Key(chr(ord(character) + 64).lower(), modifiers | CTRL)
    return character_key(character, modifiers)


def _sequence(text: str) -> Input | None:
    if text in ("\x1b[I", "\x1b[O"):
        return Focus(text[-1] == "I")
    if text.startswith("\x1b[[") and len(text) == 4:
        return Key(f"f{ord(text[-1]) - ord('A') + 1}")  # the Linux console
    if text[1] == "O":
        return Key(_BY_SS3[text[-1]], _modifiers(text[2:-1])) if text[-1] in _BY_SS3 else None
    if found := _MOUSE.fullmatch(text):
        return _mouse(int(found[1]), int(found[2]), int(found[3]), released=found[4] == "m")
    if found := _KEY.fullmatch(text):
        number, shifted, base, modifiers, event, third, final = found.groups("")
        key = _key(int(number or 1), _modifiers(modifiers), third, final)
        if key and final == "u" and len(key.code) == 1:
            key = replace(key, shifted=_character(shifted) or key.shifted, base=_character(base))
        keypad = int(number or 1) in KITTY_KEYPAD and not (int(modifiers or 1) - 1) & _NUM_LOCK
        return key and replace(key, repeated=event == "2", released=event == "3", keypad=keypad)
    return None


def _key(number: int, modifiers: int, third: str, final: str) -> Key | None:
    if final == "~" and number == 27 and third.isdigit():
        # modifyOtherKeys reports the character that Shift has already made.
        key = _numbered_key(int(third), modifiers)
        is_symbol = key and key.character.strip() and not key.code.isalpha()
        return replace(key, modifiers=modifiers & ~SHIFT) if key and is_symbol else key
    if final == "u":
        return _numbered_key(number, modifiers)
    if final == "Z":
        return Key("tab", modifiers | SHIFT)
    name = _BY_TILDE.get(number) if final == "~" else _BY_LETTER.get(final) if number == 1 else None
    return Key(name, modifiers) if name else None


def _numbered_key(number: int, modifiers: int) -> Key | None:
    if number in _BY_NUMBER:
        return Key(_BY_NUMBER[number], modifiers)
    character = _character(str(number))
    return character_key(character, modifiers) if character else None


def _character(digits: str) -> str:
    number = int(digits or 0)
    is_text = 32 <= number < 127 or 160 <= number < 0xD800 or 0xE000 <= number <= sys.maxunicode
    return chr(number) if is_text else ""


def _modifiers(digits: str) -> int:
    return max(int(digits or 1) - 1, 0) & 0xFF & ~(_CAPS_LOCK | _NUM_LOCK)


def _mouse(code: int, column: int, line: int, released: bool) -> Mouse:
    return Mouse(
        x=max(column - 1, 0),
        y=max(line - 1, 0),
        button=code & 0xC3,
        action="move" if code & 32 else "release" if released else "press",
        modifiers=code >> 2 & 7,
    )
