"""Splits output into text and control sequences, with regular expressions instead of a state machine.

The grammar is that of a VT500's parser. A sequence ends at its final character, or is abandoned at
the first one that cannot belong to it; a string also ends at any ESC, so ST is a sequence that does
nothing. 8-bit controls are ignored, as in xterm's UTF-8 mode.
"""

import codecs
import re

LONGEST_STRING = 4 << 20
"""Characters in an OSC, such as a copy to the clipboard. A longer one is ignored."""

_CSI_BODY = r"[\x00-\x17\x19\x1c-?\x7f]*+"
_OSC_BODY = r"[^\x07\x18\x1a\x1b]*+"
_STRING_BODY = r"[^\x18\x1a\x1b]*+"
_AFTER_ESC = rf"(?:\[{_CSI_BODY}[@-~]?|\]{_OSC_BODY}[\x07\x18\x1a]?|[PX^_k]{_STRING_BODY}|[ -/]*+[0-~]?)"
_CONTROL = r"[\x00-\x1f\x7f-\x9f]"
SEQUENCE = re.compile(rf"\x1b{_AFTER_ESC}|\r\n|{_CONTROL}")
_UNFINISHED = re.compile(rf"\x1b(?:\[{_CSI_BODY}|\]{_OSC_BODY}|[PX^_k]{_STRING_BODY}|[ -/]*+)")

# Starting with a plain character class lets the engine skip text at full speed, and looking ahead spares it
# the set-up of a loop for a sequence that stands alone.
_FIRST = rf"{_CONTROL}(?:(?<=\x1b){_AFTER_ESC}|)"
_OTHERS = rf"(?={_CONTROL})(?>(?:\x1b\[[0-?]*+[@-~]|\x1b{_AFTER_ESC}|{_CONTROL})*)"
split = re.compile(rf"({_FIRST}(?:{_OTHERS}|))").split
"""Text and runs of sequences in turn, beginning and ending with text, which may be empty."""


def unfinished_at(text: str) -> int:
    """Where the sequence begins that the text ends in the middle of, or else the text's length."""
    last = text.rfind("\x1b")
    return last if last >= 0 and _UNFINISHED.fullmatch(text, last) else len(text)


class Assembler:
    """Holds back the end of a read until the character or sequence that it cuts is whole."""

    def __init__(self) -> None:
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._held: list[str] = []
        self._held_length = 0
        self._opening = ""

    def feed(self, data: bytes) -> str:
        text = self._decode(data)
        if self._held:
            # Only new text is scanned, so that a long string costs no more for arriving in pieces.
            if _UNFINISHED.fullmatch(self._opening + text):
                if text and self._held_length <= LONGEST_STRING:
                    self._hold(text)
                return ""
            text = "".join(self._held) + text
            self._held, self._held_length, self._opening = [], 0, ""
        if (end := unfinished_at(text)) < len(text):
            self._hold(text[end:])
        return text[:end]

    def _hold(self, text: str) -> None:
        self._held.append(text)
        self._held_length += len(text)
        self._opening = (self._opening + text[:2])[:2]
