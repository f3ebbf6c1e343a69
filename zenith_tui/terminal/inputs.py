"""What the user did, whichever protocol their terminal used to say it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from zenith_tui.errors import ZenithError
from zenith_tui.terminal.keycodes import KEY_NAMES, US_KEYS

# The bits that xterm and kitty both use for modifiers.
SHIFT, ALT, CTRL, SUPER, HYPER, META = 1, 2, 4, 8, 16, 32
MODIFIERS = {"ctrl": CTRL, "alt": ALT, "shift": SHIFT, "super": SUPER, "hyper": HYPER, "meta": META}

LEFT, MIDDLE, RIGHT, NO_BUTTON = 0, 1, 2, 3
WHEEL_UP, WHEEL_DOWN, WHEEL_LEFT, WHEEL_RIGHT = 64, 65, 66, 67

_SPELLINGS = {
    "esc": "escape",
    "return": "enter",
    "del": "delete",
    "ins": "insert",
    "pgup": "pageup",
    "pgdn": "pagedown",
    "page_up": "pageup",
    "page_down": "pagedown",
    "space": " ",
    "backslash": "\\",
    "backtick": "`",
    "plus": "+",
    "minus": "-",
}


@dataclass(frozen=True)
class Key:
    """The decoder gives the same object each time that a key is pressed, so what is cached here lasts."""

    code: str
    """The key's unshifted character, or a name such as `enter`."""
    modifiers: int = 0
    shifted: str = ""
    """The character that Shift makes of it, if Shift is held."""
    base: str = ""
    """The key in the same place on a US layout, if that differs."""
    repeated: bool = False
    released: bool = False
    verbatim: bytes = field(default=b"", compare=False)
    """Bytes that several keys send. They are passed on as they came, since any translation is a guess."""
    keypad: bool = field(default=False, compare=False)
    """It is on the keypad, and Num Lock is off."""

    @cached_property
    def character(self) -> str:
        """What the key would type without Ctrl, Alt and the like; empty for keys such as `enter`."""
        if len(self.code) > 1:
            return ""
        return (self.shifted or self.code) if self.modifiers & SHIFT else self.code

    @cached_property
    def text(self) -> str:
        return "" if self.modifiers & ~SHIFT else self.character

    @property
    def shortcut_code(self) -> str:
        """The code by which a shortcut knows the key: Ctrl+C stays Ctrl+C on a Cyrillic layout."""
        return self.code if self.code.isascii() else self.base or US_KEYS.get(self.code, self.code)

    @property
    def other_names(self) -> list[str]:
        """For Ctrl and a symbol that takes AltGr on this layout, as the backslash does on a German one."""
        if not self.modifiers & CTRL:
            return []
        spellings = [("\\", self.modifiers)] if self.code == "ß" else []
        if self.base and not self.base.isalpha() and not self.code.isalpha():
            # The key in the US symbol's place, and AltGr reported as Ctrl+Alt.
            spellings += [(self.base, self.modifiers), (self.code, self.modifiers & ~ALT)]
        return [Key(code, modifiers).name for code, modifiers in spellings]

    @cached_property
    def name(self) -> str:
        """The one spelling of this key: `C`, `?`, `space`, `ctrl+\\`, `ctrl+shift+c`, `shift+enter`."""
        if self.text.strip():
            return self.text
        code, modifiers = self.shortcut_code, self.modifiers
        if self.shifted and not self.code.isalpha():
            code, modifiers = self.shifted, modifiers & ~SHIFT
        held = [name for name, bit in MODIFIERS.items() if modifiers & bit]
        return "+".join([*held, "space" if code == " " else code])


@dataclass(frozen=True, slots=True)
class Paste:
    text: str


@dataclass(frozen=True, slots=True)
class Mouse:
    """Cells count from 0. A wheel step is a press of `WHEEL_UP` or one of its kin."""

    x: int
    y: int
    button: int = LEFT
    action: Literal["press", "release", "move"] = "press"
    modifiers: int = 0

    @property
    def is_wheel(self) -> bool:
        return WHEEL_UP <= self.button <= WHEEL_RIGHT


@dataclass(frozen=True, slots=True)
class Focus:
    gained: bool


@dataclass(frozen=True, slots=True)
class Reply:
    """The outer terminal's answer to a query, or a sequence that is no key. Never meant for a pane."""

    raw: bytes


Input = Key | Paste | Mouse | Focus | Reply


def character_key(character: str, modifiers: int = 0) -> Key:
    """The key that types this character: a capital is Shift and its small letter."""
    small = character.lower()
    if small != character and len(small) == 1:
        return Key(small, modifiers | SHIFT, shifted=character)
    if modifiers & SHIFT and len(capital := character.upper()) == 1 and capital != character:
        return Key(character, modifiers, shifted=capital)
    return Key(character, modifiers)


def parse_key(name: str) -> Key:
    """The key with this name. Letter case matters only for a letter on its own or with Alt."""
    held, _, last = name[:-1].rpartition("+")
    last += name[-1:]
    words = held.lower().split("+") if held else []
    code = last if len(last) == 1 else _SPELLINGS.get(last.lower(), last.lower())
    is_character = len(code) == 1 and code.isprintable()
    if not (is_character or code in KEY_NAMES) or not all(word in MODIFIERS for word in words):
        raise ZenithError(
            f"{name!r} is not a key. Use a character or a name such as enter, escape, tab, space, up, "
            "pagedown or f5, after any of ctrl+, alt+, shift+ and super+."
        )
    modifiers = sum({MODIFIERS[word] for word in words})
    if not is_character:
        return Key(code, modifiers)
    return character_key(code.lower()[0] if modifiers & CTRL else code, modifiers)
