"""Where a query's terms are in a section's text, and the part of it to show."""

import re
from typing import NamedTuple

from zenith_tui.vault.index.storage.analyzer import WORD, Analyzer, fold_word, is_unspaced, shared_start

WINDOW = 160
"""Terms within this many characters count as being together."""
MOST_PER_TERM = 10

Match = tuple[int, int, int, bool]
"""Start, end, the term's number, and whether it has the ending typed. A plain tuple is five times quicker."""

_DECORATED = re.compile(
    "[\u00c0-\u024f\u0300-\u03ff\u0450-\u045f\u0591-\u05c7\u1e00-\u1fff\ufb00-\ufb06\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f]"
)
_FOLDED_PAIR = re.compile("(?<=s)s|(?<=[ao])e|(?<=f)[fil]")
_ASCII = bytes(range(128))
_GAPS = ("\n", ". ", "。", " ")


class Term(NamedTuple):
    stem: str
    typed: str
    """Folded, but with its ending."""
    expression: str
    sections: int
    """How many have it."""
    weight: float
    is_prefix: bool


class Matcher:
    def __init__(self, analyzer: Analyzer, terms: list[Term]) -> None:
        total = sum(term.weight for term in terms)
        self.terms = terms
        self.shares = [term.weight / total for term in terms]
        self._analyzer = analyzer
        self._needles = [
            (number, term, _needle(term), is_unspaced(term.typed)) for number, term in enumerate(terms)
        ]
        self._has_needles = all(needle for _, _, needle, _ in self._needles)
        self._is_all_unspaced = all(unspaced for *_, unspaced in self._needles)

    def find(self, text: str) -> list[Match]:
        """Looks for how each term's words begin, which is many times quicker than stemming the whole text."""
        lowered = text if self._is_all_unspaced else _lowered(text)
        if len(lowered) != len(text) or not self._has_needles:
            return self._find_by_stemming(text)
        matches: list[Match] = []
        for number, term, needle, unspaced in self._needles:
            start, most = lowered.find(needle), len(matches) + MOST_PER_TERM
            while start >= 0 and len(matches) < most:
                end = start + len(term.typed)
                if unspaced:
                    matches.append((start, end, number, True))
                elif (before := lowered[start - 1 : start]).isalnum() and not is_unspaced(before):
                    pass
                elif lowered[end : end + 1] == " " and lowered.startswith(term.typed, start):
                    matches.append((start, end, number, True))
                elif (word := WORD.match(text, start)) and self._is_form_of(term, word[0]):
                    matches.append(
                        (start, word.end(), number, term.is_prefix or fold_word(word[0]) == term.typed)
                    )
                start = lowered.find(needle, start + 1)
        matches.sort()
        return matches

    def densest(self, matches: list[Match]) -> tuple[float, int, int]:
        """The largest share of the query within one window, and where those matches start and end."""
        best, first, share, shares = (0.0, 0, 0), 0, 0.0, self.shares
        counts = [0] * len(shares)
        for start, end, term, _ in matches:
            counts[term] += 1
            if counts[term] == 1:
                share += shares[term]
            while start - matches[first][0] > WINDOW:
                leaving = matches[first][2]
                counts[leaving] -= 1
                if not counts[leaving]:
                    share -= shares[leaving]
                first += 1
            if share > best[0] + 1e-9:
                best = share, matches[first][0], end
                if share > 0.999:
                    break
        return best

    def _is_form_of(self, term: Term, word: str) -> bool:
        if term.is_prefix:
            return fold_word(word).startswith(term.typed)
        return self._analyzer.stem_of(word) == term.stem

    def _find_by_stemming(self, text: str) -> list[Match]:
        numbers = {term.stem: number for number, term in enumerate(self.terms) if not term.is_prefix}
        prefixes = [(number, term) for number, term in enumerate(self.terms) if term.is_prefix]
        matches = []
        for stem, start, end in self._analyzer.spans(text):
            if (number := numbers.get(stem)) is not None:
                matches.append((start, end, number, fold_word(text[start:end]) == self.terms[number].typed))
            matches += [
                (start, end, n, True) for n, term in prefixes if self._is_form_of(term, text[start:end])
            ]
        return matches


def excerpt(text: str, earliest: int, focus: tuple[int, int], size: int) -> tuple[int, int]:
    """At most `size` characters around the focus, cut between lines or words where that is possible."""
    start = max(earliest, min(focus[0] - max(0, size - (focus[1] - focus[0])) // 3, len(text) - size))
    for gap in _GAPS if start > earliest else ():
        if (found := text.find(gap, start - 1, focus[0])) >= 0:
            start = found + 1
            break
    end = start + size
    for gap in _GAPS if end < len(text) else ():
        if (found := text.rfind(gap, max(focus[1], end - size // 5), end)) >= 0:
            end = found + 1
            break
    piece = text[start:end]
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


def shortened(line: str, start: int, size: int) -> str:
    """`size` characters from as near `start` as fits, with an ellipsis at each cut."""
    start = max(0, min(start, len(line) - size))
    return ("…" if start else "") + line[start : start + size] + ("…" if start + size < len(line) else "")


def marks_within(matches: list[Match], start: int, end: int) -> list[tuple[int, int]]:
    """The matches between `start` and `end`, overlapping ones joined."""
    marks: list[tuple[int, int]] = []
    for first, last, _, _ in matches:
        if start <= first and last <= end:
            if marks and first <= marks[-1][1]:
                first, last = marks[-1][0], max(last, marks.pop()[1])
            marks.append((first, last))
    return marks


def _needle(term: Term) -> str:
    """How every form of the term begins. It stops short of a letter that `ß`, `æ` or `ﬁ` may stand for."""
    shared = term.typed if term.is_prefix else term.typed[: shared_start(term.stem, term.typed)]
    if not term.is_prefix and len(shared) > 3 and shared[-1] in "ie":  # happy, happiness; create, creating
        shared = shared[:-1]
    return _FOLDED_PAIR.split(shared, 1)[0]


def _lowered(text: str) -> str:
    """Without case or accents. Each character stays where it was, unless the length changes."""
    lowered = text.lower()
    # Mostly only quotes and dashes are not ASCII, and picking those out is quicker than a search of it all.
    if text.isascii() or not _DECORATED.search(lowered.encode().translate(None, _ASCII).decode()):
        return lowered
    return _DECORATED.sub(lambda letter: fold_word(letter[0])[:1], lowered)
