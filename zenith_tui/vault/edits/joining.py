"""One note's text and properties added to another's."""

import itertools
import re

from zenith_tui.errors import ZenithError
from zenith_tui.vault.disk import fold
from zenith_tui.vault.edits.properties import ALWAYS_LISTS, edit_property
from zenith_tui.vault.edits.splices import spliced
from zenith_tui.vault.edits.trailers import end_of_body
from zenith_tui.vault.markdown.front_matter import scalars
from zenith_tui.vault.markdown.note import Note, parse

_FOOTNOTE = re.compile(r"\[\^([^\s\[\]]+)\]")
_REFERENCE = re.compile(r"^ {0,3}\[([^\^\[\]\n][^\[\]\n]*)\]:[ \t]*(\S+)", re.M)


def join(kept: str, added: str) -> tuple[str, list[str]]:
    """Gives the text, and the properties of `added` that gave way to another value."""
    one, other = parse(kept), parse(added)
    if shared := sorted(one.blocks.keys() & other.blocks.keys()):
        raise ZenithError(f"Both notes have the block ^{shared[0]}. Give one another id first.")
    ours, theirs = (
        {fold(k): v for k, v in _REFERENCE.findall(each.structure.prose)} for each in (one, other)
    )
    if clash := next((label for label, target in theirs.items() if ours.get(label, target) != target), None):
        raise ZenithError(f"The notes define the link [{clash}] differently. Rename it in one first.")
    text, dropped = _with_properties(one, other)
    if body := _with_own_footnotes(other, one)[other.body_start :].lstrip("\n"):
        end = end_of_body(note := parse(text))
        gap = "\n" if text[note.body_start : end].strip() else ""
        above, trailers = text[:end].rstrip("\n"), text[end:]
        body = body.rstrip("\n") + "\n\n" if trailers else body
        text = (f"{above}\n{gap}" if above.strip() else "") + body + trailers
    if len(parse(text).headings) != len(one.headings) + len(other.headings):
        raise ZenithError("A code block or comment is left open in one of the notes. Close it first.")
    return text, dropped


def headings_above(kept: Note) -> int:
    """How many of its headings come before the added text. A footer's come after."""
    end = end_of_body(kept)
    return sum(heading.start < end for heading in kept.headings)


def _with_properties(one: Note, other: Note) -> tuple[str, list[str]]:
    if not other.body_start:
        return one.text, []
    if not one.body_start:
        return other.text[: other.body_start].removesuffix("\n") + f"\n{one.text}", []
    if one.front_matter.problem or other.front_matter.problem:
        raise ZenithError("The properties of one of the notes are not valid YAML. Fix that first.")
    text, dropped = one.text, []
    present = {fold(key): key for key in one.properties}
    for key, value in other.properties.items():
        ours = one.properties.get(present.get(fold(key), key))
        if fold(key) in present and (not value or value == ours):
            continue
        if not ours:
            text = edit_property(text, key, "remove") if fold(key) in present else text
            text = _with_copied(text, other, key)
        elif (
            _is_flat(ours)
            and _is_flat(value)
            and (fold(key) in ALWAYS_LISTS or list in (type(ours), type(value)))
        ):
            if more := [item for item in scalars(value) if item not in scalars(ours)]:
                text = edit_property(text, key, "append", more)
        else:
            dropped.append(f"{key}: {', '.join(scalars(value))}")
    return text, dropped


def _with_copied(text: str, source: Note, key: str) -> str:
    """As it is written, so that it keeps its type."""
    lines, first = source.text[: source.body_start].rstrip().split("\n")[:-1], source.front_matter.lines[key]
    following = min((line for line in source.front_matter.lines.values() if line > first), default=None)
    written = "".join(f"{line}\n" for line in lines[first - 1 : following and following - 1])
    text = text if parse(text).body_start else f"---\n---\n{text}"
    end = text.rindex("---", 0, parse(text).body_start)
    copied = parse(text[:end] + written + text[end:])
    if not copied.front_matter.problem and copied.properties == {
        **parse(text).properties,
        key: source.properties[key],
    }:
        return copied.text
    value = source.properties[key]  # one of the notes has its properties as JSON
    if not _is_flat(value):
        raise ZenithError(f"The property {key} cannot be carried over. Copy it first.")
    return edit_property(text, key, "set", list(scalars(value)) if isinstance(value, list) else value or "")  # type: ignore[arg-type]


def _is_flat(value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, str | None) for item in items)


def _with_own_footnotes(note: Note, beside: Note) -> str:
    taken = {fold(label) for label in _FOOTNOTE.findall(beside.structure.prose)}
    marks = list(_FOOTNOTE.finditer(note.structure.prose, note.body_start))
    used = taken | {fold(mark[1]) for mark in marks}
    free = (label for label in map(str, itertools.count(1)) if label not in used)
    labels = {label: next(free) for label in dict.fromkeys(fold(mark[1]) for mark in marks) if label in taken}
    return spliced(
        note.text, [(*mark.span(1), labels[fold(mark[1])]) for mark in marks if fold(mark[1]) in labels]
    )
