"""From text to the terms of the index: folded, stemmed, and in pairs for scripts that use no spaces.

Notes and queries go through the same steps, so SQLite's tokenizer has only to split at spaces.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import add
from typing import Generic, TypeVar

from zenith_tui.vault.index.storage import languages, stemmers

VERSION = f"{stemmers.VERSION} {unicodedata.unidata_version}"
"""Terms made under another version may differ."""

LONGEST_WORD = 64

_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e80-\u0eff\u1000-\u1049\u1050-\u109f\u1780-\u17d3"  # Thai to Khmer
    "\u3005-\u3007\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"  # kana
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Han
    "\u1100-\u11ff\uac00-\ud7af"  # Hangul, whose particles are joined to their nouns
)
_MARKS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are not `\w`
_EMOJI = "\u2600-\u27bf\u2b50\U0001f300-\U0001faff"
WORD = re.compile(rf"([{_UNSPACED}]+)|(?>(?:[^\W_{_UNSPACED}]+|[{_MARKS}{_INDIC}]+)+)|[{_EMOJI}]")
SPACED_LETTER = rf"[^\W_{_UNSPACED}]"
_ACCENT = re.compile(f"[{_MARKS}\u0640](?<!и\u0306)")  # й is a letter of its own
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ANY_QUOTE = str.maketrans({"'": "['’]", "’": "['’]", '"': '["“”]'})
_SPACE_OUT = bytes(
    byte if byte > 127 else ord(chr(byte).lower()) if chr(byte).isalnum() else ord(" ") for byte in range(256)
)
_SCRIPTS = [
    ("\0", None),
    ("\u0370", "greek"),
    ("\u0400", "russian"),
    ("\u0530", "armenian"),
    ("\u0590", None),
    ("\u0600", "arabic"),
    ("\u0780", None),
    ("\u0900", "hindi"),
    ("\u0980", None),
    ("\u0b80", "tamil"),
    ("\u0c00", None),
]

_SCRIPT_STARTS = [start for start, _ in _SCRIPTS]

K = TypeVar("K", str, bytes)


class _Memo(dict[K, str], Generic[K]):
    """A bounded cache whose hits cost one dictionary look-up and no Python call."""

    SIZE = 100_000

    def __init__(self, compute: Callable[[K], str]) -> None:
        self._compute: Callable[[K], str] = compute

    def __missing__(self, key: K) -> str:
        value = self._compute(key)
        if len(key) <= 40:
            if len(self) >= self.SIZE:
                self.clear()
            self[key] = value
        return value


def fold_word(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def words_of(text: str) -> list[str]:
    """Folded but not stemmed. A run of Chinese, say, is one word."""
    return [fold_word(word[0]) for word in WORD.finditer(text)]


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool((found := WORD.match(word, 0, 1)) and found[1])


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


def shared_start(one: str, other: str) -> int:
    """How many characters two words begin with alike."""
    if other.startswith(one) or one.startswith(other):
        return min(len(one), len(other))
    return next(place for place, letter in enumerate(one) if letter != other[place])


class Analyzer:
    """`language` stems the Latin script; any other script has one stemmer or none."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.endings: set[str] = set()
        """What stemming has cut off words so far."""
        self.stop_words = languages.stop_words(language)
        names = [language, *(name for _, name in _SCRIPTS if name)]
        self._stemmers = {name: stemmers.stemmer(name) for name in names}
        self._chunks = _Memo[bytes](self._chunk_terms)
        self.stem_of = _Memo[str](lambda word: self.stem(fold_word(word))).__getitem__
        """The stem of a word as it was written."""

    def stem(self, folded: str) -> str:
        if not 2 < len(folded) <= LONGEST_WORD:
            return folded[:LONGEST_WORD]
        script = bisect_right(_SCRIPT_STARTS, folded[-1]) - 1
        name = _SCRIPTS[script][1] if script else self.language
        stem: str = (self._stemmers[name].stemWord(folded) or folded) if name else folded
        if stem != folded and (kept := shared_start(stem, folded)) >= len(stem) - 1:
            self.endings.add(folded[kept:])
        return stem

    def stems_short_of(self, prefix: str) -> set[str]:
        """The stems of words with this prefix that lack it themselves, as `organ` for `organiz`."""
        words = {
            prefix + ending[length:]
            for ending in tuple(self.endings)
            if ending and ending[0] in prefix
            for length in range(1, len(ending) + 1)
            if prefix.endswith(ending[:length])
        }
        return {stem for stem in map(self.stem, words) if not stem.startswith(prefix)}

    def terms(self, text: str) -> str:
        """The terms, with spaces between. Splitting bytes at ASCII punctuation is quicker than a regex."""
        chunks = text.encode("utf-8", "replace").translate(_SPACE_OUT).split()
        return " ".join(map(self._chunks.__getitem__, chunks))

    def query_terms(self, words: list[str]) -> dict[str, str]:
        """The terms to look for, each with its word. Common words count only if there are no others."""
        terms: dict[str, str] = {}
        for word in [word for word in words if word not in self.stop_words] or words:
            if is_unspaced(word):
                terms |= {pair: pair for pair in pairs(word) or [word]}
            else:
                terms[self.stem_of(word)] = word
        return terms

    def spans(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each term, with its start and end."""
        for word in WORD.finditer(text):
            start, end = word.span()
            if word[1]:
                for place, pair in enumerate(_run_terms(word[1]), start):
                    yield pair, min(place, end - 1), min(place + 2, end)
            else:
                yield self.stem_of(word[0]), start, end

    def _chunk_terms(self, chunk: bytes) -> str:
        if chunk.isascii():
            return self.stem(chunk.decode())
        words = WORD.finditer(chunk.decode())
        return " ".join(
            [" ".join(_run_terms(word[1])) if word[1] else self.stem_of(word[0]) for word in words]
        )


def _run_terms(run: str) -> list[str]:
    """Its last character stands alone too, so that every character begins some term."""
    run = unicodedata.normalize("NFKC", run)
    return [*pairs(run), run[-1]]


def phrase_pattern(text: str, *, prefix: bool = False, not_before: str = "(?!)") -> re.Pattern[str]:
    """Finds these whole words in order, with any punctuation typed. Anything but a word may fill a space."""
    parts, gap = text.split() or [""], r"[\W_]" if words_of(text) else r"\s"
    pattern = _escaped(parts[0])
    if _is_spaced_letter(parts[0][:1]):  # looking back once the word is found is many times quicker
        pattern += f"(?<!{SPACED_LETTER}.{{{len(parts[0])}}})"
    for before, part in pairwise(parts):
        pattern += gap + ("*" if is_unspaced(before[-1]) or is_unspaced(part) else "+") + _escaped(part)
    if _is_spaced_letter(parts[-1][-1:]) and not prefix:
        pattern += f"(?!{SPACED_LETTER})"
    return re.compile(f"{pattern}(?!{not_before})")


def _escaped(part: str) -> str:
    return re.escape(part).translate(_ANY_QUOTE)


def _is_spaced_letter(character: str) -> bool:
    return character.isalnum() and not is_unspaced(character)
