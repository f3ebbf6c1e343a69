"""Obsidian's search grammar, from text to a tree. What the tree means is in `conditions`.

    any  = all ("OR" all)*
    all  = term*
    term = "-" term | operator ":" term | "(" any ")" | "[" any (":" any)? "]" | "phrase" | /regex/ | word

People type questions and half-finished queries too, so what is not syntax is a word, a group that is left
open ends with the text, and a stray quote or parenthesis is passed over.
"""

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from msgspec import Struct

from zenith_tui.vault.index.index_requests import QueryRefused
from zenith_tui.vault.links import WIKILINK

MOST_NESTING = 32


class Word(Struct, frozen=True):
    text: str


class QuotedPhrase(Struct, frozen=True):
    text: str


class Regex(Struct, frozen=True):
    text: str


class Comparison(Struct, frozen=True):
    sign: str
    bound: str


class Not(Struct, frozen=True):
    term: "Node"


class AllOf(Struct, frozen=True):
    terms: "tuple[Node, ...]"


class AnyOf(Struct, frozen=True):
    terms: "tuple[Node, ...]"


class Operator(Struct, frozen=True):
    name: str
    term: "Node"


class HasProperty(Struct, frozen=True):
    key: "Node"
    value: "Node | None" = None


Node: TypeAlias = Word | QuotedPhrase | Regex | Comparison | Not | AllOf | AnyOf | Operator | HasProperty

_SPACE = re.compile(r"\s*")
_JOINER = re.compile(r'(OR|AND)(?![^\s("])')
_MINUS = re.compile(r"-(?=[^\s)\]-])")
_MINUS_BUT_NO_NUMBER = re.compile(r"-(?=[^\s)\]\d-])")
_OPERATOR = re.compile(
    r"(tag|path|file|content|line|block|section|task(?:-todo|-done)?|(?:match|ignore)-case|note(?=:\()):",
    re.I,
)
_OF_TEXT = ("path", "file", "content", "line", "block", "section")
_OPERAND = re.compile(r"(?=[^\s)])|\s+(?=[#\"(])")
_OPERAND_AFTER_ANY_SPACE = re.compile(r"\s*(?=[^\s)])(?!OR\s)")
_QUOTED = re.compile(r'["“„«]((?:\\.|[^"”“»\\])*)["”“»]', re.S)
_ESCAPED = re.compile(r'\\(["\\])')
_REGEX_BODY = r"/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\\[])+)/"
_REGEX = re.compile(rf"{_REGEX_BODY}(?![^\s)])")
_REGEX_IN_BRACKETS = re.compile(rf"{_REGEX_BODY}(?![^\s)\]:])")
_WORD = re.compile(WIKILINK.pattern + r'|[^\s"()](?:[^\s"()]|\([^\s"()]*\))*')
_WORD_IN_VALUE = re.compile(rf'(?:{WIKILINK.pattern}|[^\s"()\]])+')
_WORDS_IN_KEY = re.compile(r'(?:(?!\sOR\s)[^"()\[\]:])+')
_PLAIN_KEY = re.compile(r'((?![("/-])(?:(?!\sOR\s)[^"\[\]:])+)(?=[:\]])')
_COMPARISON = re.compile(r'(<=|>=|<|>)\s*(?:"([^"]*)"|([^\s()\]]+))')
_CLOSING_BRACKET = re.compile(r"\](?![^\s)\[]|\[\])")


def parse_syntax(source: str, is_property: Callable[[str], bool], *, is_prose: bool) -> Node | None:
    """None if there is no term. `[draft]` is a word unless `is_property` says otherwise.

    If the text `is_prose`, then `-5` is a number, and `task: write` and `a / b / c` are words.
    """
    return _Parser(source, is_property, is_prose).any_of(_WORD, "")


def walk(node: Node | None) -> Iterator[Node]:
    """The node and all within it, but for a property's key and value."""
    if node:
        yield node
    if isinstance(node, Not | Operator):
        yield from walk(node.term)
    elif isinstance(node, AllOf | AnyOf):
        for term in node.terms:
            yield from walk(term)


def joined(kind: type[AllOf | AnyOf], terms: list[Node]) -> Node | None:
    flat = [each for term in terms for each in (term.terms if isinstance(term, kind) else [term])]
    return kind(tuple(flat)) if len(terms) > 1 else next(iter(terms), None)


class _Parser:
    """`word` is the pattern of a word at this point: in the open, in a property's key or in its value."""

    def __init__(self, source: str, is_property: Callable[[str], bool], is_prose: bool) -> None:
        self._source, self._is_property, self._is_prose = source, is_property, is_prose
        self._position = self._depth = 0
        self._text_until = 0
        """Brackets before this were no property. To try each again would take quadratic time."""

    def any_of(self, word: re.Pattern[str], closers: str) -> Node | None:
        choices: list[list[Node]] = [[]]
        while self._take(_SPACE) and self._next() and self._next() not in closers:
            if joiner := self._take(_JOINER):
                choices += [[]] if joiner[1] == "OR" else []
            elif term := self._term(word, closers):
                choices[-1].append(term)
        return joined(AnyOf, [choice for terms in choices if (choice := joined(AllOf, terms))])

    def _term(self, word: re.Pattern[str], closers: str) -> Node | None:
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise QueryRefused(f"A query can be nested {MOST_NESTING} deep. Use fewer parentheses.")
        term = self._compound(word, closers) if self._next() in "-(" else self._simple(word, closers)
        self._depth -= 1
        return term

    def _compound(self, word: re.Pattern[str], closers: str) -> Node | None:
        if self._next() == "(":
            self._position += 1
            group = self.any_of(word, f"{closers})")
            self._position += self._next() == ")"
            return group
        if self._take(_MINUS if word is _WORD and not self._is_prose else _MINUS_BUT_NO_NUMBER):
            negated = self._term(word, closers)
            return negated and Not(negated)
        return self._simple(word, closers)

    def _simple(self, word: re.Pattern[str], closers: str) -> Node | None:
        start = self._position
        if word is _WORD and (term := self._operator(closers) or self._property(start)):
            return term
        self._position = start
        if quoted := self._take(_QUOTED):
            return QuotedPhrase(_ESCAPED.sub(r"\1", quoted[1]))
        is_punctuation = self._is_prose and self._source.startswith("/ ", start)
        if not is_punctuation and (regex := self._take(_REGEX if word is _WORD else _REGEX_IN_BRACKETS)):
            return Regex(regex[1])
        if word is _WORD_IN_VALUE and (comparison := self._take(_COMPARISON)):
            return Comparison(comparison[1], comparison[2] or comparison[3] or "")
        if found := self._take(word):
            return Word(found[0].strip())
        self._position += 1
        return None

    def _operator(self, closers: str) -> Node | None:
        if not (operator := self._take(_OPERATOR)):
            return None
        name = operator[1].lower()
        if self._take(_OPERAND if self._is_prose else _OPERAND_AFTER_ANY_SPACE):
            if name in _OF_TEXT and self._next() == "[" and (text := self._take(_WORD)):
                return Operator(name, Word(text[0]))
            # With nothing in it, it matches nothing: to drop it would widen an edit.
            return Operator(name, self._term(_WORD, closers) or AnyOf(()))
        return Operator(name, QuotedPhrase("")) if name.startswith("task-") else None

    def _property(self, start: int) -> Node | None:
        if start < self._text_until or self._source[start] != "[" or self._source.startswith("[[", start):
            return None
        self._position = start + 1
        plain = self._take(_PLAIN_KEY)
        key, value = Word(plain[1].strip()) if plain else self.any_of(_WORDS_IN_KEY, ":]"), None
        if has_value := self._next() == ":":
            self._position += 1 + self._source.startswith("::", self._position)  # as Dataview writes a field
            value = self.any_of(_WORD_IN_VALUE, "]")
        if key and self._take(_CLOSING_BRACKET) and (has_value or any(map(self._names_property, walk(key)))):
            return HasProperty(key, value)
        self._text_until = self._position
        return None

    def _names_property(self, key: Node) -> bool:
        return self._is_property(key.text) if isinstance(key, Word | QuotedPhrase) else isinstance(key, Regex)

    def _next(self) -> str:
        return self._source[self._position : self._position + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._source, self._position):
            self._position = found.end()
        return found
