"""Renaming a tag or a property within one note."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import yaml

from zenith_tui.errors import ZenithError
from zenith_tui.vault.disk import fold
from zenith_tui.vault.edits import base_renames
from zenith_tui.vault.edits.splices import Splice, in_markdown_of, spliced, urls_in
from zenith_tui.vault.kinds import FileKind, is_markdown, kind_of
from zenith_tui.vault.markdown.base_blocks import base_blocks
from zenith_tui.vault.markdown.body import body_start
from zenith_tui.vault.markdown.front_matter import read_front_matter
from zenith_tui.vault.markdown.note import TAG, parse
from zenith_tui.vault.markdown.task_fields import inline_fields
from zenith_tui.vault.spans import Spans

_LISTED_TAG = re.compile(r"""[^\s,#"']+""")
_PLAIN_KEY = re.compile(r"\w(?:[\w ./-]*\w)?")
_BETWEEN_ITEMS = re.compile(r"\s*[,-]\s*")
_MAY_LINK = re.compile(r"[\[\]:]|www\.")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


class _Scalar(NamedTuple):
    text: str
    """As written, with any quotes."""
    start: int
    end: int

    @property
    def folded(self) -> str:
        return fold(self.text.strip("\"'"))


def tag_name(given: str) -> str:
    name = given.strip().removeprefix("#").strip("/")
    if not TAG.fullmatch(f"#{name}") or name.isdigit():
        raise ZenithError(f"`{given}` is not a tag. Use letters, digits, _, - and /, and not digits alone.")
    return name


def rename_tag(path: str, text: str, old: str, new: str) -> str:
    """Tags nested in it follow: `#old/a` becomes `#new/a`. Both are as `tag_name` gives them."""
    wanted, depth = fold(old), old.count("/") + 1

    def renamed(tag: str) -> str:
        names = tag.split("/")
        return "/".join([new, *names[depth:]]) if fold("/".join(names[:depth])) == wanted else tag

    def has_it(line: str) -> bool:
        return any(renamed(tag) != tag for tag in TAG.findall(line))

    def in_body(text: str) -> Iterator[Splice]:
        note = parse(text)
        lines = [line for line in text[note.body_start :].split("\n") if "#" in line and has_it(line)]
        if not lines:
            return
        # Finding links takes most of the time, and few tags share a line with one.
        kept = Spans([])
        if any(map(_MAY_LINK.search, lines)):
            kept = Spans([*((link.start, link.end) for link in note.links), *urls_in(text)])
        for tag in TAG.finditer(note.structure.prose, note.body_start):
            if renamed(tag[1]) != tag[1] and not kept.hold(tag.start()):
                yield *tag.span(1), renamed(tag[1])

    def in_list(items: list[_Scalar]) -> Iterator[Splice]:
        written = [_LISTED_TAG.sub(lambda tag: renamed(tag[0]), item.text) for item in items]
        bare = [fold(each.strip("\"'#")) for each in written]
        for place, item in enumerate(items):
            first = bare.index(bare[place])
            is_doubled = first < place and (written[place], written[first]) != (item.text, items[first].text)
            if is_doubled and _BETWEEN_ITEMS.fullmatch(text, items[place - 1].end, item.start):
                yield items[place - 1].end, item.end, ""
            elif written[place] != item.text:
                yield item.start, item.end, written[place]

    text = _in_bases(path, text, partial(base_renames.for_tags, renamed=renamed))
    if kind_of(path) is FileKind.BASE:
        return text
    splices = in_markdown_of(path, text, in_body)
    if wanted in fold(text[: body_start(text)]):
        lists = (values for key, values in _properties(text) if key.folded in ("tags", "tag"))
        splices += (splice for items in lists for splice in in_list(items))
    return spliced(text, splices)


def rename_property(path: str, text: str, old: str, new: str) -> str:
    text = _in_bases(path, text, partial(base_renames.for_property, old=old, new=new))
    return _rename_fields(_rename_key(text, old, new), old, new) if is_markdown(path) else text


def _in_bases(path: str, text: str, find: Callable[[str], list[Splice]]) -> str:
    """Rewrites a `.base` file, or each `base` block of a note or canvas."""

    def in_blocks(markdown: str) -> Iterator[Splice]:
        for block in base_blocks(parse(markdown)):
            for start, end, new in find(block.aligned_source):
                yield block.body_start + start, block.body_start + end, new

    if kind_of(path) is FileKind.BASE:
        return spliced(text, find(text))
    return spliced(text, in_markdown_of(path, text, in_blocks))


def _rename_fields(text: str, old: str, new: str) -> str:
    """Dataview's `key:: value`, which queries take for the same property."""
    fields = list(inline_fields(parse(text))) if "::" in text else []
    if not (found := [each for each in fields if fold(each.key) == fold(old)]):
        return text
    renamed = spliced(text, [(each.start, each.start + len(each.key), new) for each in found])
    wanted = [new if fold(each.key) == fold(old) else each.key for each in fields]
    if [each.key for each in inline_fields(parse(renamed))] != wanted:
        raise ZenithError(f"It has {old} as a Dataview field, which cannot be called {new}. Use plain words.")
    return renamed


def _rename_key(text: str, old: str, new: str) -> str:
    keys = [key for key, _ in _properties(text)] if fold(old) in fold(text[: body_start(text)]) else []
    if not (found := [key for key in keys if key.folded == fold(old)]):
        return text
    if found[1:] or (fold(new) != fold(old) and any(key.folded == fold(new) for key in keys)):
        raise ZenithError(f"It would have {new} twice. Remove one of the two properties first.")
    is_plain = _PLAIN_KEY.fullmatch(new) and found[0].text[0] not in "\"'"
    written = new if is_plain else json.dumps(new, ensure_ascii=False)
    renamed = spliced(text, [(found[0].start, found[0].end, written)])
    if new not in read_front_matter(renamed).values:
        raise ZenithError(f"Its property {old} is written in a way that cannot be renamed. Use str_replace.")
    return renamed


RENAMERS = {"tag": rename_tag, "property": rename_property}


def _properties(text: str) -> list[tuple[_Scalar, list[_Scalar]]]:
    """Each top-level key with the text in its value, as far as the YAML is valid."""
    start = text.find("\n") + 1
    # In ASCII, the C parser's offsets count characters.
    source = _NOT_ASCII.sub("x", text[start : text.rfind("---", start, body_start(text))])
    found: list[tuple[_Scalar, list[_Scalar]]] = []
    depth = nodes = 0
    with contextlib.suppress(yaml.YAMLError):
        for event in yaml.parse(source, Loader=yaml.CBaseLoader):
            if depth == 0 and isinstance(event, yaml.SequenceStartEvent):
                break
            if depth == 1 and isinstance(event, yaml.NodeEvent):
                nodes += 1
                if nodes % 2:
                    found.append((_scalar(text, start, event), []))
            if isinstance(event, yaml.ScalarEvent) and found and nodes % 2 == 0:
                found[-1][1].append(_scalar(text, start, event))
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
    return found


def _scalar(text: str, offset: int, event: yaml.Event) -> _Scalar:
    assert event.start_mark
    assert event.end_mark
    start, end = offset + event.start_mark.index, offset + event.end_mark.index
    return _Scalar(text[start:end], start, end)
