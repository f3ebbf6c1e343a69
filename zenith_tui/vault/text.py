"""A note's bytes as text with LF endings, and changed text as bytes of the same kind again.

As in Obsidian, a note is UTF-8, or UTF-16 if its BOM says so. Python keeps what is not valid in either as
lone surrogates, which JSON, SQLite, the parsers and the screen all refuse. So the text holds a stand-in
for each, from the far end of Unicode's private use area, and saving turns it back into the stray byte.
"""

import codecs
import contextlib
import functools
import re
import struct
from pathlib import Path

from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.diffs import hunks

BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")
_BY_BOM = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_OR_STAND_IN = re.compile("[\ud800-\udfff\U0010f000-\U0010f7ff]")
_LAST_PLANE = 0xF4
"""In UTF-8, the first byte of the stand-ins."""
_TO_STAND_IN = 0x10F000 - 0xD800


class NoteText:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.encoding = _BY_BOM.get(data[:2], "utf-8")
        self._errors = "surrogateescape" if self.encoding == "utf-8" else "surrogatepass"
        # Half of a UTF-16 unit stays last, or all that is appended would be out of step.
        self._odd_byte = data[-1:] if self.encoding != "utf-8" and len(data) % 2 else b""
        self._raw = data.removesuffix(self._odd_byte).decode(self.encoding, self._errors)
        self.binary = "\0" in self._raw

    @functools.cached_property
    def text(self) -> str:
        """Without a BOM, and with LF endings."""
        text = with_lf(self._raw.removeprefix(BOM))
        return text.translate(_stand_ins(self.encoding)[0]) if _holds(_SURROGATE_OR_STAND_IN, text) else text

    @property
    def has_stray_bytes(self) -> bool:
        return bool(self._odd_byte) or _holds(_SURROGATE, self._raw)

    def encode(self, text: str) -> bytes:
        """`text` in this note's encoding, BOM and line endings. What did not change keeps its bytes."""
        if text == self.text:
            return self.data
        if _holds(_SURROGATE, text):
            raise ZenithError("The text holds half of a surrogate pair, which no file can.")
        raw = self._with_endings(with_lf(text)) if self.data else text
        if _holds(_SURROGATE_OR_STAND_IN, raw):
            raw = raw.translate(_stand_ins(self.encoding)[1])
        bom = BOM if self._raw.startswith(BOM) else ""
        return (bom + raw).encode(self.encoding, self._errors) + self._odd_byte

    def _with_endings(self, text: str) -> str:
        if "\r" not in self._raw:
            return text
        old_endings = _LINE_END.findall(self._raw)
        usual = max(("\r\n", "\n", "\r"), key=old_endings.count)
        if len(set(old_endings)) == 1:
            return text.replace("\n", usual)
        old_endings.append(usual)
        lines, endings, kept_from = text.split("\n"), list[str](), 0
        for hunk in hunks(self.text.split("\n"), lines):
            replaced, count = old_endings[hunk.start : hunk.end], hunk.new_end - hunk.new_start
            endings += old_endings[kept_from : hunk.start] + (replaced + [usual] * count)[:count]
            kept_from = hunk.end
        endings += old_endings[kept_from:]
        endings[-1] = ""
        for number in range(1, len(lines)):
            if endings[number - 1] == "\r" and not lines[number] and endings[number] == "\n":
                endings[number] = "\r"  # together they would read as one CRLF
        return "".join(line + ending for line, ending in zip(lines, endings, strict=True))


def decode(data: bytes) -> NoteText:
    return NoteText(data)


def read_text(root: Path, path: str) -> str | None:
    """None if no ordinary file is there."""
    data = disk.read_bytes(root, path)
    return None if data is None else decode(data).text


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _holds(characters: re.Pattern[str], text: str) -> bool:
    """Only for surrogates and stand-ins. Encoding finds them far sooner than a search does."""
    with contextlib.suppress(UnicodeEncodeError):
        if text.isascii() or _LAST_PLANE not in text.encode():
            return False
    return bool(characters.search(text))


@functools.cache
def _stand_ins(encoding: str) -> tuple[dict[int, str], dict[int, int]]:
    """For `str.translate`: to stand-ins, and back."""
    surrogates = range(0xDC80, 0xDD00) if encoding == "utf-8" else range(0xD800, 0xE000)
    there = {code: chr(code + _TO_STAND_IN) for code in surrogates}
    # A note that really holds one of these characters gets stand-ins for its units, and so keeps it too.
    for character in list(there.values()):
        if encoding == "utf-8":
            units = [0xDC00 + byte for byte in character.encode()]
        else:
            units = list(struct.unpack("<2H", character.encode("utf-16-le")))
        there[ord(character)] = "".join(there[unit] for unit in units)
    return there, {code + _TO_STAND_IN: code for code in surrogates}
