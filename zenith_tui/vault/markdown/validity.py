"""Why Obsidian could not use a canvas, a base, or a note's properties."""

import json
from collections.abc import Iterator

from zenith_tui.vault.kinds import FileKind, kind_of
from zenith_tui.vault.markdown.front_matter import read_front_matter, read_yaml

_CARD_CONTENT = {"text": "text", "file": "file", "link": "url"}
_GEOMETRY = ("x", "y", "width", "height")


def faults_in(path: str, text: str) -> dict[str, int | None]:
    """Each with its line, where it has one."""
    match kind_of(path) if text.strip() else None:
        case FileKind.MARKDOWN:
            problem = read_front_matter(text).problem
            return {problem[1]: problem[0]} if problem else {}
        case FileKind.CANVAS:
            return dict.fromkeys(_in_canvas(text))
        case FileKind.BASE:
            return _in_base(text)
    return {}


def _in_canvas(text: str) -> Iterator[str]:
    """By JSON Canvas 1.0."""
    try:
        canvas = json.loads(text)
    except (ValueError, RecursionError):
        canvas = None
    if not isinstance(canvas, dict):
        yield "it must be a JSON object"
        return
    nodes, edges = canvas.get("nodes", []), canvas.get("edges", [])
    if not (_is_list_of_mappings(nodes) and _is_list_of_mappings(edges)):
        yield "`nodes` and `edges` must be lists of objects"
        return
    ids: set[str] = set()
    for node in nodes:
        name = str(node.get("id", "without an id"))[:80]
        texts = ("id", "type", _CARD_CONTENT.get(str(node.get("type")), "type"))
        missing = [key for key in dict.fromkeys(texts) if not isinstance(node.get(key), str)]
        missing += [key for key in _GEOMETRY if not isinstance(node.get(key), int | float)]
        if missing:
            yield f"node {name} needs {', '.join(missing)}"
        elif node["id"] in ids:
            yield f"two nodes have the id {name}"
        ids.add(str(node.get("id")))
    for edge in edges:
        if "id" not in edge:
            yield "an edge needs an id"
        for end in ("fromNode", "toNode"):
            if str(edge.get(end)) not in ids:
                yield f"the {end} of edge {str(edge.get('id'))[:80]} is not a node"


def _in_base(text: str) -> dict[str, int | None]:
    base = read_yaml(text)
    if base.problem:
        return {base.problem[1]: base.problem[0]}
    views = base.values.get("views") or []
    if not (isinstance(views, list) and all(isinstance(view, dict) and view.get("type") for view in views)):
        return {"`views` must be a list, and each view needs a `type`": None}
    return {}


def _is_list_of_mappings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
