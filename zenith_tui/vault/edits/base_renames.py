"""Keeping a base's filters, formulas and columns in step with a renamed property or tag."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator

import yaml

from zenith_tui.vault.disk import fold
from zenith_tui.vault.edits.splices import Splice

Keys = tuple[str, ...]
"""Those that lead to a piece of text. A key's own end with an empty one."""

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TAG_TEST = re.compile(rf"(?:\bhasTag|\btags\.contains(?:Any|All)?)\((?:\s*(?:{_STRING})\s*,?)+")
_TOKEN = re.compile(rf"(?P<index>\bnote\[(?:{_STRING})\])|{_STRING}|(?<![\w.])[^\W\d][\w.]*\(?")
_PROPERTY = re.compile(r"((?:this\.)?(?:note\.)?)([^.(]+)(\..*)?")
_NAME_A_PROPERTY = ("order", "property", "column")
_KEYED_BY_PROPERTY = ("properties", "columnSize", "summaries")
_BUILT_IN = ("file", "formula", "note", "this", "value", "values", "index", "acc", "true", "false")


def for_tags(source: str, renamed: Callable[[str], str]) -> list[Splice]:
    def in_test(test: re.Match[str]) -> str:
        return re.sub(r"""(?<=["'#])[^"'#\s,]+(?=["'])""", lambda tag: renamed(tag[0]), test[0])

    return _splices(source, lambda _, text: _TAG_TEST.sub(in_test, text))


def for_property(source: str, old: str, new: str) -> list[Splice]:
    def in_formula(token: re.Match[str]) -> str:
        indexed = f"note[{json.dumps(new, ensure_ascii=False)}]"
        if token["index"]:
            return indexed if fold(token[0][6:-2]) == fold(old) else token[0]
        named = _PROPERTY.fullmatch(token[0])
        if not named or fold(named[2]) != fold(old) or (not named[1] and named[2] in _BUILT_IN):
            return token[0]
        if new.isidentifier() and new not in _BUILT_IN:
            return named[1] + new + (named[3] or "")
        return named[1].removesuffix("note.") + indexed + (named[3] or "")

    def rewrite(keys: Keys, text: str) -> str:
        if keys[-1] and ("filters" in keys or keys[0] == "formulas"):
            return _TOKEN.sub(in_formula, text)
        if fold(text) == fold(f"note.{old}") and keys[-1] not in ("name", "displayName"):
            return f"note.{new}"
        is_key = not keys[-1] and len(keys) > 1 and keys[-2] in _KEYED_BY_PROPERTY
        return new if fold(text) == fold(old) and (is_key or keys[-1] in _NAME_A_PROPERTY) else text

    return _splices(source, rewrite)


def _splices(source: str, rewrite: Callable[[Keys, str], str]) -> list[Splice]:
    splices = []
    with contextlib.suppress(yaml.YAMLError, RecursionError):
        # The C loader's offsets do not count characters.
        for keys, node in _scalars(yaml.compose(source, Loader=yaml.BaseLoader), (), set()):
            if keys and (text := rewrite(keys, node.value)) != node.value:
                start = node.start_mark.index
                splices.append((start, len(source[: node.end_mark.index].rstrip()), _written(text, node)))
    return splices


def _scalars(node: yaml.Node | None, keys: Keys, met: set[int]) -> Iterator[tuple[Keys, yaml.ScalarNode]]:
    if id(node) in met:  # through an alias
        return
    met.add(id(node))
    if isinstance(node, yaml.ScalarNode):
        yield keys, node
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _scalars(item, keys, met)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _scalars(key, (*keys, ""), met)
            yield from _scalars(value, (*keys, str(key.value)), met)


def _written(text: str, old: yaml.ScalarNode) -> str:
    with contextlib.suppress(yaml.YAMLError):
        if not old.style and yaml.load(text, Loader=yaml.BaseLoader) == text:
            return text
    if old.style == "'" and "\n" not in text:
        return "'" + text.replace("'", "''") + "'"
    return json.dumps(text, ensure_ascii=False)
