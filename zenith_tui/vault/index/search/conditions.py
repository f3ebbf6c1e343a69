"""Which notes, or which tasks, meet a query's tree.

The tree is compiled into tests, each given a note and the piece of it in hand: a line, a task, its name.
Tags, properties and words are looked up in the index once. The rest reads a note's text, only when asked.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from heapq import nlargest
from typing import Literal, NamedTuple

from zenith_tui.vault.disk import fold
from zenith_tui.vault.index.search import expressions, text_tests
from zenith_tui.vault.index.search import query_syntax as syntax
from zenith_tui.vault.index.search.query import HASHTAG
from zenith_tui.vault.index.search.query_syntax import (
    AllOf,
    AnyOf,
    Node,
    Not,
    Operator,
    QuotedPhrase,
    Regex,
    Word,
)
from zenith_tui.vault.index.search.user_regex import Deadline, UserRegex
from zenith_tui.vault.index.storage.analyzer import fold_word, phrase_pattern, words_of
from zenith_tui.vault.index.storage.tables import IndexTables, as_json
from zenith_tui.vault.markdown.task_fields import TASK_KEYS, is_open, task_fields
from zenith_tui.vault.regex_syntax import from_javascript

Test = Callable[[int, str], bool]
Piece = Literal["note", "text", "task", "name", "tag", "key", "value"]

_LOOKED_UP = 4
"""Of a phrase's words. The text of the notes that have them all is then read."""
_NULL = "\0"
"""Stands for the value of a property that has none."""


@dataclass(frozen=True, slots=True)
class _Context:
    piece: Piece
    match_case: bool = False
    is_wanted: bool = True
    """False under a `-`."""


class Phrase(NamedTuple):
    expression: str
    pattern: re.Pattern[str]


class MatchedLine(NamedTuple):
    """A line that made a note match, and the part of it that did."""

    line: str
    start: int = 0
    end: int = 0


class Conditions:
    def __init__(
        self,
        tables: IndexTables,
        condition: Node | None,
        *,
        as_typed: bool = False,
        of_tasks: bool = False,
    ) -> None:
        """Unless `as_typed`, "running" meets `run`. `-run` always leaves it out, which narrows an edit."""
        self.phrases: list[Phrase] = []
        """Those that are wanted anywhere in a note."""
        self.matched_lines: dict[int, MatchedLine] = {}
        self._tables, self._as_typed, self._deadline = tables, as_typed, Deadline()
        self._text = lru_cache(maxsize=1)(tables.text)
        self._test = condition and self._compile(condition, _Context("task" if of_tasks else "note"))
        self._verdicts: dict[int, bool] = {}

    def __bool__(self) -> bool:
        return self._test is not None

    def accepts(self, note: int) -> bool:
        if self._test and note not in self._verdicts:
            self._deadline.left()
            self._verdicts[note] = self._test(note, "")
        return self._verdicts.get(note, True)

    def accepts_task(self, note: int, text: str) -> bool:
        return not self._test or self._test(note, text)

    def _compile(self, node: Node, context: _Context) -> Test:
        match node:
            case AllOf(terms) | AnyOf(terms):
                tests = [self._compile(term, context) for term in sorted(terms, key=_cost)]
                combine = all if isinstance(node, AllOf) else any
                return lambda note, piece: combine(test(note, piece) for test in tests)
            case Not(term):
                test = self._compile(term, replace(context, is_wanted=not context.is_wanted))
                return lambda note, piece: not test(note, piece)
            case Operator(name, term):
                return self._operator(name, term, context)
            case syntax.HasProperty():
                return self._property(node, context)
            case Word(text) if HASHTAG.fullmatch(text) and context.piece in ("note", "task"):
                return self._operator("tag", node, context)
            case Word() | QuotedPhrase() | Regex() if context.piece == "note":
                return self._anywhere(node, context)
            case Regex(text):
                return self._regex(text, context)
            case _:
                fits = _text_test(node, context)
                return lambda _, piece: fits(piece)

    def _operator(self, name: str, term: Node, context: _Context) -> Test:
        if name.endswith("-case"):
            return self._compile(term, replace(context, match_case=name == "match-case"))
        if name == "note":
            test = self._compile(term, replace(context, piece="note"))
            verdict = cache(lambda note: test(note, ""))
            return lambda note, _: verdict(note)
        if name == "tag":
            return self._tag(term, context)
        if name in ("path", "file"):
            test, paths = self._compile(term, replace(context, piece="name")), self._paths
            if name == "path":
                return lambda note, _: test(note, paths[note])
            return lambda note, _: test(note, paths[note].rpartition("/")[2])
        if name.startswith("task"):
            return self._task(name, term, context)
        return self._part(name, term, context)

    def _part(self, name: str, term: Node, context: _Context) -> Test:
        from zenith_tui.vault.index.search.note_parts import PARTS  # slow to import

        inner = replace(context, piece="text")
        test, cut = self._compile(term, inner), PARTS[name]
        could_hold = self._compile(_needed_by(term), inner)  # cutting costs far more than looking

        def holds(note: int, piece: str) -> bool:
            text = self._text(note) if context.piece == "note" else piece
            return could_hold(note, text) and self._any_part(test, note, cut(text), name != "content")

        return holds

    def _task(self, name: str, term: Node, context: _Context) -> Test:
        test = self._compile(term, replace(context, piece="task"))
        tasks: dict[int, list[str]] = {}
        for note, status, text in self._tables.db.execute("SELECT note, status, text FROM tasks"):
            if name == "task" or is_open(status) == (name == "task-todo"):
                tasks.setdefault(note, []).append(text)

        def holds(note: int, piece: str) -> bool:
            own = tasks.get(note, [])
            if context.piece != "note":
                own = [text for text in own if (text == piece if context.piece == "task" else text in piece)]
            return self._any_part(test, note, own, True)

        return holds

    def _any_part(self, test: Test, note: int, parts: Iterable[str], is_worth_showing: bool) -> bool:
        found = next((part for part in parts if test(note, part)), None)
        if found and is_worth_showing:
            self.matched_lines.setdefault(note, MatchedLine(found.partition("\n")[0]))
        return found is not None

    def _tag(self, term: Node, context: _Context) -> Test:
        """`tag:(a b)` wants both tags, and `tag:-a` none that is `a`."""
        if isinstance(term, AllOf | AnyOf):
            return self._compile(type(term)(tuple(Operator("tag", each) for each in term.terms)), context)
        if isinstance(term, Not):
            return self._compile(Not(Operator("tag", term.term)), context)
        fits = self._compile(term, replace(context, piece="tag"))
        if context.piece != "note":
            from zenith_tui.vault.markdown.note import parse  # slow to import

            return lambda note, piece: (
                "#" in piece and any(fits(note, f"#{tag}") for tag in parse(piece).tags)
            )
        if isinstance(term, Word | QuotedPhrase) and not context.match_case:
            sql = "SELECT note FROM tags WHERE tag = ?1 OR (tag > ?1 || '/' AND tag < ?1 || '0')"
            return _among(self._tables.column(sql, fold(term.text.strip("#/"))))
        rows = self._tables.db.execute("SELECT note, spelled FROM tags").fetchall()
        return _among(note for note, tag in rows if fits(note, f"#{tag}"))

    def _property(self, node: syntax.HasProperty, context: _Context) -> Test:
        """A task has its own fields, and else those of its note, but for dates and priority."""
        is_key = self._compile(node.key, replace(context, piece="key", match_case=False))
        fits = self._compile(node.value or AllOf(()), replace(context, piece="value"))
        keys = [key for key in self._keys if is_key(0, key)]
        if context.piece == "task":
            keys = [key for key in keys if key not in TASK_KEYS]
        sql = "SELECT note, value FROM properties_and_fields WHERE key IN (SELECT value FROM json_each(?))"
        rows = self._tables.db.execute(sql, (as_json(keys),)).fetchall()
        of_note = _among(note for note, value in rows if fits(note, _NULL if value is None else value))
        if context.piece != "task":
            return of_note

        def of_task(note: int, text: str) -> bool:
            values = [value or _NULL for key, value in task_fields(text).items() if is_key(note, key)]
            if node.value is None and isinstance(node.key, Word) and fold(node.key.text) == "priority":
                return values != ["none"]
            return any(fits(note, value) for value in values) if values else of_note(note, text)

        return of_task

    def _regex(self, source: str, context: _Context) -> Test:
        pattern = UserRegex(from_javascript(source), self._deadline, ignore_case=not context.match_case)

        def holds(note: int, piece: str) -> bool:
            found = pattern.search(piece) if piece != _NULL else None
            if found and context.is_wanted and context.piece == "note":
                start = piece.rfind("\n", 0, found.start()) + 1
                line = piece[start:].partition("\n")[0]
                matched = MatchedLine(line, found.start() - start, min(found.end() - start, len(line)))
                self.matched_lines.setdefault(note, matched)
            return found is not None

        return holds

    def _anywhere(self, term: Word | QuotedPhrase | Regex, context: _Context) -> Test:
        """In a note's text or one of its names."""
        if isinstance(term, Regex):
            return self._in_text_or_name(self._regex(term.text, context))
        if context.match_case or not words_of(term.text):
            return self._in_text_or_name(self._compile(term, replace(context, piece="text")))
        analyzer, words = self._tables.analyzer, words_of(term.text)
        if isinstance(term, Word) and term.text.endswith("*"):
            needed = [expressions.for_prefix(analyzer, words[-1])]
        elif self._as_typed:  # word by word, since a phrase may run from one section into the next
            needed = [expressions.for_words(analyzer, word) for word in nlargest(_LOOKED_UP, words, key=len)]
            if isinstance(term, Word) and not context.is_wanted:
                term = Word(f"{term.text}*")
        else:
            needed = [expressions.for_words(analyzer, term.text)]
            if isinstance(term, Word):
                return _among(self._tables.notes_matching(needed[0]))
            if context.is_wanted:
                self.phrases.append(Phrase(needed[0], phrase_pattern(fold_word(term.text))))
        has_stems = _among(set.intersection(*(set(self._tables.notes_matching(each)) for each in needed)))
        fits = text_tests.has_whole_words(term, match_case=False)
        as_typed = self._in_text_or_name(lambda _, text: fits(text))
        return lambda note, piece: has_stems(note, piece) and as_typed(note, piece)

    def _in_text_or_name(self, test: Test) -> Test:
        return lambda note, _: (
            test(note, self._text(note)) or any(test(note, name) for name in self._tables.names(note))
        )

    @cached_property
    def _paths(self) -> dict[int, str]:
        return dict(self._tables.db.execute("SELECT id, path FROM files"))

    @cached_property
    def _keys(self) -> list[str]:
        return self._tables.column(
            "SELECT DISTINCT key FROM properties UNION SELECT DISTINCT key FROM fields"
        )


def _text_test(term: Word | QuotedPhrase | syntax.Comparison, context: _Context) -> text_tests.TextTest:
    if context.piece == "value" or isinstance(term, syntax.Comparison):
        if term == Word("null"):
            return lambda value: value == _NULL
        fits = text_tests.fits_value(term, context.match_case)
        return lambda value: value != _NULL and fits(value)
    if context.piece == "key":
        return text_tests.is_key(term.text)
    if context.piece == "tag":
        return text_tests.is_tag(term.text, context.match_case)
    if isinstance(term, Word):
        return text_tests.contains(term.text.removesuffix("*"), context.match_case)
    if context.piece == "name":
        return text_tests.contains(term.text, context.match_case)
    return text_tests.has_whole_words(term, context.match_case)


def _among(notes: Iterable[int]) -> Test:
    found = set(notes)
    return lambda note, _: note in found


def _needed_by(node: Node) -> Node:
    """What a whole text must meet, if any part of it is to meet `node`."""
    if isinstance(node, AllOf | AnyOf):
        return type(node)(tuple(map(_needed_by, node.terms)))
    return node if isinstance(node, Word | QuotedPhrase) else AllOf(())


def _cost(node: Node) -> int:
    """Tests that read the note's text come last."""
    if isinstance(node, AllOf | AnyOf):
        return max(map(_cost, node.terms), default=0)
    if isinstance(node, Not):
        return _cost(node.term)
    if isinstance(node, syntax.HasProperty) or (
        isinstance(node, Operator) and node.name in ("tag", "path", "file")
    ):
        return 0
    return 1 if isinstance(node, Word | QuotedPhrase) else 2
