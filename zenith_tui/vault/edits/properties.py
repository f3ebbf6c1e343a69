"""Changing one property by splicing its text. Loading and dumping the YAML would rewrite the others."""

import json
import re
from collections.abc import Sequence
from typing import Literal

import yaml

from zenith_tui.errors import ZenithError
from zenith_tui.vault.markdown.front_matter import NULLS
from zenith_tui.vault.markdown.note import parse

Scalar = str | bool | int | float
Value = Scalar | Sequence[Scalar]
Operation = Literal["set", "remove", "append", "prepend"]

ALWAYS_LISTS = ("tags", "aliases", "cssclasses")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?)?")
_PLAIN = re.compile(r"\w(?:[\w ./()'!?&+@%=~-]|:(?=\S))*(?<! )")
_NUMBER = re.compile(r"[\d_.]+(?:[eE][-+]?\d+)?|0o\d+")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_TYPED = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"), re.compile("true|false")
_DECIMAL = re.compile(r"[-+]?[0-9]{1,15}(?:\.[0-9]{1,15})?")
_CHECKBOX = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_COMMENT = re.compile(r"[ \t]*#.*")
_KEY_COMMENT = re.compile(r"[ \t]*:[ \t]*?\[?([ \t]+#.*)")
_RESOLVER = yaml.resolver.Resolver()


def edit_property(
    text: str, name: str, operation: Operation, value: Value | None = None, type_name: str = ""
) -> str:
    """To remove with a value is to take those items out of a list, and leave the others."""
    earlier = parse(text).front_matter
    if earlier.problem:
        line, reason = earlier.problem
        raise ZenithError(
            f"The note's properties are not valid YAML (line {line}: {reason}). Fix that first."
        )
    spellings = (key for key in earlier.values if key.casefold() == name.casefold())
    name = name if name in earlier.values else next(spellings, name)
    if operation == "remove" and name not in earlier.values:
        raise ZenithError(f"The note has no property {name}. It has: {', '.join(earlier.values) or 'none'}.")
    if value is not None and name.lower() == "tags":
        value, held = _as_tags(value), earlier.values.get(name)
        if operation != "set" and isinstance(held, str) and len(_as_tags(held)) > 1:
            text = edit_property(text, name, "set", held)  # as one item of a list, `a, b` is no tag
    elif value is not None and operation != "remove":
        value = _as_type(value, type_name)
    whole = text if earlier.end else f"---\n---\n{text}"
    start, end = whole.index("\n") + 1, whole.rindex("---", 0, parse(whole).body_start)
    try:
        source = _Properties(whole[start:end]).edited(name, operation, value)
    except yaml.YAMLError as error:
        raise _too_unusual() from error
    body = whole[parse(whole).body_start :]
    if not source.strip() and not parse(body).body_start:
        return body
    result = whole[:start] + source + whole[end:]
    later = parse(result).front_matter
    others, now = ({k: v for k, v in each.values.items() if k != name} for each in (earlier, later))
    if later.problem or others != now or (name in later.values) == (operation == "remove" and value is None):
        raise _too_unusual()
    return result


class _Properties:
    def __init__(self, source: str) -> None:
        self._source = source
        # The C loader's offsets do not count characters.
        self._top = yaml.compose(source, Loader=yaml.BaseLoader)
        self._pairs: list[tuple[yaml.Node, yaml.Node]] = self._top.value if self._top else []
        self._json = isinstance(self._top, yaml.MappingNode) and bool(self._top.flow_style)

    def edited(self, name: str, operation: Operation, value: Value | None) -> str:
        source = self._source
        place = next((i for i, (key, _) in enumerate(self._pairs) if key.value == name), None)
        if value is None and operation == "remove" and place is not None:
            return self._without(place)
        value = "" if value is None else value
        if place is None:
            return self._with_new(self._scalar(name) + self._written(name, operation, value, None))
        key, old = self._pairs[place]
        if not self._json and not _is_single(name, operation, value):
            items = self._items(name, operation, value, old)
            if rewritten := self._with_commented_items(key, old, items):
                return rewritten
        written = self._written(name, operation, value, old)
        if isinstance(old, yaml.SequenceNode) and not old.flow_style:
            written += comment[1] if (comment := _KEY_COMMENT.match(source, key.end_mark.index)) else ""
        return source[: key.end_mark.index] + written + source[self._end(old) :]

    def _with_commented_items(
        self, key: yaml.Node, old: yaml.Node, items: list[yaml.Node | str]
    ) -> str | None:
        """The source with `items` as the key's list; None if no comment is at stake.

        An item that goes takes the comment on its own line with it. Comments on lines of their own all stay.
        """
        source = self._source
        is_flow = isinstance(old, yaml.SequenceNode) and bool(old.flow_style)
        if is_flow and old.start_mark.line == old.end_mark.line:
            return None  # a comment can only follow the whole list
        nodes, start, end = _nodes_of(old), key.end_mark.index, source.index("\n", self._end(old))
        limits = [start, *(each for node in nodes for each in (node.start_mark.index, self._end(node))), end]
        gaps = [source[first:last].split("\n") for first, last in zip(limits[::2], limits[1::2], strict=True)]
        comments = [[found[0] if (found := _COMMENT.search(line)) else "" for line in gap] for gap in gaps]
        if not any(map(any, comments)):
            return None
        is_block = isinstance(old, yaml.SequenceNode) and not is_flow
        indent = " " * (old.start_mark.column if is_block else key.start_mark.column + 2)
        lines = [":" + ("" if items else " []") + comments[0][0]]
        loose = [list(filter(None, gap[1:])) for gap in comments]
        """The comment lines above each item, and last those after the list."""
        places = {id(node): place for place, node in enumerate(nodes)}
        staying = {places[id(item)] for item in items if not isinstance(item, str)}
        for place in sorted(set(places.values()) - staying):
            loose[place], loose[place + 1] = [], loose[place] + loose[place + 1]
        for item in items:
            if isinstance(item, str):
                lines.append(f"{indent}- {item}")
            else:
                place, text = places[id(item)], source[item.start_mark.index : self._end(item)]
                lines += [*loose[place], f"{indent}- {text}{comments[place + 1][0]}"]
        return source[:start] + "\n".join([*lines, *loose[-1]]) + source[end:]

    def _with_new(self, pair: str) -> str:
        source = self._source
        if not self._pairs:
            return source.replace("{", "{" + pair, 1) if self._json else f"{source}{pair}\n"
        key, value = self._pairs[-1]
        indent = source[source.rfind("\n", 0, key.start_mark.index) + 1 : key.start_mark.index]
        if not self._json:
            return f"{source}{indent}{pair}\n"
        end = self._end(value)
        return source[:end] + (", " if indent.strip() else f",\n{indent}") + pair + source[end:]

    def _without(self, place: int) -> str:
        source, (key, value) = self._source, self._pairs[place]
        start, end = key.start_mark.index, self._end(value)
        if not self._json:
            start, end = source.rfind("\n", 0, start) + 1, source.index("\n", end) + 1
        elif place:
            start = self._end(self._pairs[place - 1][1])
        elif self._pairs[1:]:
            end = self._pairs[1][0].start_mark.index
        return source[:start] + source[end:]

    def _written(self, name: str, operation: Operation, value: Value, old: yaml.Node | None) -> str:
        """From the colon on."""
        if isinstance(value, Scalar) and _is_single(name, operation, value):
            return f": {value if _is_like(old, value) else self._scalar(value)}"
        items = [
            item if isinstance(item, str) else self._text_of(item)
            for item in self._items(name, operation, value, old)
        ]
        if operation == "remove" and not items and not isinstance(old, yaml.SequenceNode) and not self._json:
            return ":"
        if self._json or not items or (isinstance(old, yaml.SequenceNode) and old.flow_style):
            return f": [{', '.join(items)}]"
        indent = old.start_mark.column if isinstance(old, yaml.SequenceNode) else 2
        return ":" + "".join(f"\n{' ' * indent}- {item}" for item in items)

    def _items(
        self, name: str, operation: Operation, value: Value, old: yaml.Node | None
    ) -> list[yaml.Node | str]:
        """The list as it is to be: the nodes that stay, and the text of what is new."""
        nodes, given = _nodes_of(old), [value] if isinstance(value, Scalar) else value
        if operation == "remove":
            unwanted = set(map(comparable, given))
            if missing := unwanted - {comparable(node.value) for node in nodes}:
                held = ", ".join(map(self._text_of, nodes))[:300] or "nothing"
                raise ZenithError(
                    f"{name} does not hold {min(missing)}. It has: {held}. "
                    "To remove the whole property, give no value."
                )
            return [node for node in nodes if comparable(node.value) not in unwanted]
        present = {self._text_of(node): node for node in nodes}
        quoted = (node for node in nodes if isinstance(node, yaml.ScalarNode) and node.style)
        present |= {self._scalar(node.value): node for node in quoted}
        items = list(map(self._scalar, given))
        if operation == "set":
            return [present.pop(item, item) for item in items]
        if name.lower() == "tags":  # in any letter case, and with or without its `#`, a tag is the same
            tags = {comparable(node.value) for node in nodes}
            items = [self._scalar(tag) for tag in given if comparable(tag) not in tags]
        new = [item for item in dict.fromkeys(items) if item not in present]
        return [*nodes, *new] if operation == "append" else [*new, *nodes]

    def _text_of(self, node: yaml.Node) -> str:
        return self._source[node.start_mark.index : self._end(node)]

    def _scalar(self, value: Scalar) -> str:
        if isinstance(value, str) and not self._json and _reads_as_written(value):
            return value
        return _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", json.dumps(value, ensure_ascii=False))

    def _end(self, node: yaml.Node) -> int:
        """A block's own end mark lies beyond the comments and blank lines that follow it."""
        if isinstance(node, yaml.CollectionNode) and not node.flow_style:
            return self._end(node.value[-1] if isinstance(node, yaml.SequenceNode) else node.value[-1][1])
        return len(self._source[: node.end_mark.index].rstrip())


def _nodes_of(value: yaml.Node | None) -> list[yaml.Node]:
    """The items of a list. A lone value counts as one, unless it is null."""
    if isinstance(value, yaml.SequenceNode):
        return list(value.value)
    if isinstance(value, yaml.ScalarNode) and not value.style and value.value in NULLS:
        return []
    return [value] if value and value.value else []


def _is_like(old: yaml.Node | None, value: Scalar) -> bool:
    """Models send a number or a checkbox in quotes, which must not turn the property into text."""
    if not (isinstance(old, yaml.ScalarNode) and old.style is None and isinstance(value, str)):
        return False
    return any(kind.fullmatch(old.value) and kind.fullmatch(value) for kind in _TYPED)


def _is_single(name: str, operation: Operation, value: Value) -> bool:
    return isinstance(value, Scalar) and operation == "set" and name.lower() not in ALWAYS_LISTS


def _as_type(value: Value, type_name: str) -> Value:
    """A property has one type in the whole vault, and Obsidian flags a value of another."""
    if not isinstance(value, Scalar):
        return value
    written = str(value).strip()
    if type_name in ("multitext", "aliases", "tags"):
        return [value] if written else []
    if type_name == "number" and _DECIMAL.fullmatch(written):
        return float(written) if "." in written else int(written)
    if type_name == "checkbox":
        return _CHECKBOX.get(written.lower(), value)
    return json.dumps(value) if type_name == "text" and not isinstance(value, str) else value


def _as_tags(value: Value) -> list[Scalar]:
    """A tag has no spaces or commas, and Obsidian keeps it in properties without its `#`."""
    items = [value] if isinstance(value, Scalar) else value
    return [tag for item in items for tag in re.findall(r"""[^\s,#]+""", str(item))]


def comparable(item: object) -> str:
    return str(item).lstrip("#").casefold()


def _reads_as_written(value: str) -> bool:
    if _DATE.fullmatch(value):
        return True  # Obsidian writes its dates bare
    kind: str = _RESOLVER.resolve(yaml.ScalarNode, value, (True, False))
    return bool(_PLAIN.fullmatch(value)) and kind.endswith(":str") and not _NUMBER.fullmatch(value)


def _too_unusual() -> ZenithError:
    return ZenithError("That property cannot be changed without disturbing the others. Use str_replace.")
