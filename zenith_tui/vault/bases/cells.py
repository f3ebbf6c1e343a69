"""From a formula's value to a table's cell."""

import html
import math
import re
from typing import Any

from zenith_tui.vault.bases.base_files import URL, File, Link, Tag
from zenith_tui.vault.bases.dates import Date
from zenith_tui.vault.bases.limits import FormulaError
from zenith_tui.vault.bases.table import CellPart, TableCell
from zenith_tui.vault.bases.values import Markup, Value, shown_text, to_text
from zenith_tui.wording import cut_to

LONGEST_PART = 500
MOST_PARTS = 100

_HTML_TAG = re.compile(r"<[^<>]*>")


def to_cell(value: Value) -> TableCell:
    items = value if type(value) is list else [value]
    whole = (_part(item) for item in items[:MOST_PARTS] if item is not None)
    parts = [CellPart(cut_to(part.text, LONGEST_PART), part.kind, part.target) for part in whole]
    if len(items) > MOST_PARTS:
        parts.append(CellPart(f"and {len(items) - MOST_PARTS:,} more"))
    return TableCell(_as_json(value), parts)


def _as_json(value: Value) -> Any:
    match value:
        case None | bool():
            return value
        case float() if math.isfinite(value):
            return int(value) if value.is_integer() and abs(value) < 2**53 else value
        case list():
            return [_as_json(item) for item in value]
        case dict():
            return {key: _as_json(item) for key, item in value.items()}
        case FormulaError():
            return {"error": str(value)}
    return to_text(value)


def _part(value: Value) -> CellPart:
    match value:
        case Tag():
            return CellPart(str(value), "tag", value.removeprefix("#"))
        case str():
            return CellPart(value, "url", value) if URL.fullmatch(value) else CellPart(value)
        case float():
            return CellPart(to_text(value if value.is_integer() else float(f"{value:.12g}")))
        case FormulaError():
            return CellPart(str(value), "error")
        case Link(destination, display) if URL.fullmatch(destination):
            return CellPart(display or destination, "url", destination)
        case Link(destination, _, None):
            return CellPart(shown_text(value), "unresolved", destination)
        case Link(destination, _, path) if "#" in destination and destination != path:
            return CellPart(shown_text(value), "link", f"/{path}#{destination.partition('#')[2]}")
        case Link() | File():
            return CellPart(shown_text(value), "file", value.path or "")
        case Date():
            return CellPart(str(value).replace("T", " "))
        case Markup("HTML", source):
            return CellPart(html.unescape(_HTML_TAG.sub("", source)))
    return CellPart(shown_text(value))
