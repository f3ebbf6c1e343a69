"""Bases, in words for an agent."""

from pathlib import Path

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.tools.api_question import ApiQuestion
from zenith_tui.mcp.tools.paging import FOOTER_ROOM, PARTIAL, rest_hint
from zenith_tui.vault import disk
from zenith_tui.vault.bases.table import BaseTable, TableCell
from zenith_tui.vault.index.index_requests import RunBase
from zenith_tui.vault.kinds import FileKind, is_markdown, kind_of
from zenith_tui.vault.markdown.base_blocks import embedded_bases
from zenith_tui.vault.markdown.note import Note
from zenith_tui.wording import cut_to

_MOST_ROWS = 1000
_LONGEST_CELL = 300
_LONGEST_HEADING = 600


def base_hint(path: str, note: Note) -> str:
    """A line for the end of a note whose text does not show what the user sees. Empty for any other."""
    how = "obsidian_api, operation base, with this path"
    if kind_of(path) is FileKind.BASE:
        return f"\n[For this base's rows: {how}.]"
    count = len(embedded_bases(note)) if is_markdown(path) else 0
    if count > 1:
        return f"\n[This note embeds {count} bases. For their rows: {how}, and view from 1 to {count}.]"
    return f"\n[This note embeds a base. For its rows: {how}.]" if count else ""


async def base_rows(question: ApiQuestion) -> str:
    if not question.path:
        raise ZenithError("This operation needs `path`: a .base file, or a note that embeds a base.")
    if question.query or question.sort or question.keys:
        raise ZenithError("A base has its own filters, order and columns. Leave out query, sort and keys.")
    call, count = question.call, min(question.limit or _MOST_ROWS, _MOST_ROWS)
    path, this = (_in_vault(call.index.root, name) for name in (question.path, question.source))
    table = await call.index.ask(RunBase(path, None, question.view, this, question.offset, count))
    return _table_text(table, question.offset, call.room - FOOTER_ROOM)


def _in_vault(root: Path, name: str) -> str:
    return disk.locate(root, name) if Path(name).is_absolute() else name


def _table_text(table: BaseTable, offset: int, room: int) -> str:
    """The table's rows start at `offset`. Each begins with its path."""
    lines = [f"View {table.views[table.view]}: {table.count}"]
    if len(table.views) > 1:
        lines.append(f"Views: {', '.join(table.views)}")
    lines += table.problems
    if table.summaries:
        lines.append(table.summary_text(table.summaries))
    if table.partial:
        lines.append(PARTIAL)
    shown = [number for number, column in enumerate(table.columns) if column.id != "file.name"]
    if table.total:
        lines.append(" | ".join(["path", *(table.columns[number].id for number in shown)]))
    lines = [cut_to(line, _LONGEST_HEADING) for line in lines]
    left, reached = room - sum(len(line) + 1 for line in lines), offset
    grouped_rows = [(group, row) for group in table.groups for row in group.rows]
    for group, row in grouped_rows:
        line = " | ".join([row.path, *(_cell_text(row.cells[number]) for number in shown)])
        if table.grouped_by and group.key and row is group.rows[0]:
            heading = f"## {table.grouped_by.id}: {_cell_text(group.key) or 'none'} ({group.total})"
            line = f"{heading} {table.summary_text(group.summaries)}".rstrip() + f"\n{line}"
        if len(line) >= left and reached > offset:
            break
        lines.append(cut_to(line, max(left, _LONGEST_CELL)))
        left, reached = left - len(line) - 1, reached + 1
    return "\n".join(lines + rest_hint(reached, table.total))


def _cell_text(cell: TableCell) -> str:
    items = cell.value if isinstance(cell.value, list) else [cell.value]
    if any(part.kind == "error" for part in cell.parts):
        text = f"error: {cell.text}"
    elif all(isinstance(item, str) for item in items):
        text = ", ".join(items)  # links keep their brackets
    else:
        text = cell.text
    return cut_to(" ".join(text[: 2 * _LONGEST_CELL].split()).replace("|", r"\|"), _LONGEST_CELL)
