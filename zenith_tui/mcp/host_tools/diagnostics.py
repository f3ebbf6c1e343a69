"""Diagnostics for Claude Code. It asks before and after an edit, and tells its model what is new."""

import contextlib
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

import msgspec
from msgspec import Meta

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.host_tools.ide import vault_path
from zenith_tui.mcp.registry import Call, tool
from zenith_tui.vault.index.index_requests import DiagnoseNote, FindNames, ListBacklinks, ListLinks
from zenith_tui.vault.index.results import Diagnostic

MOST_FILES = 20
MOST_PER_FILE = 100
MOST_LINKING_NOTES = 50


@tool(audience="ide", read_only=True, name="getDiagnostics")
async def get_diagnostics(
    call: Call,
    uri: Annotated[str | None, Meta(description="A note's file:// URI. Without it: recent notes.")] = None,
) -> str:
    """Broken links, links to missing headings or blocks, and invalid properties in the vault's notes."""
    root, asked = call.index.root, call.client.diagnosed
    if uri:
        path = _path_of(root, uri)
        files = {uri: path}
        if path:
            asked.pop(uri, None)
            asked[uri] = path
            if len(asked) > MOST_FILES:
                del asked[next(iter(asked))]
    elif asked:
        files = dict(asked)
    else:
        files = {
            (root / name.path).as_uri(): name.path
            for name in await call.index.ask(FindNames("", MOST_FILES), wait=0)
        }
    await call.index.refresh([path for path in files.values() if path])  # the watcher may not have caught up
    found = {each: await _problems(call, path) if path else [] for each, path in files.items()}
    # An empty entry is the baseline against which Claude later finds what is new.
    entries = [{"uri": each, "diagnostics": problems} for each, problems in found.items() if uri or problems]
    return msgspec.json.encode(entries).decode()


def _path_of(root: Path, uri: str) -> str | None:
    """Claude puts `file://` before a path as it is; others percent-encode it."""
    file = uri.removeprefix("file://")
    if root.drive.startswith("\\") and uri.lower().startswith(Path(root.anchor).as_uri().lower()):
        file = f"//{file}"
    elif root.drive:
        file = file.removeprefix("/")
    readings = []
    for reading in (file, unquote(file)):
        with contextlib.suppress(ZenithError, ValueError):
            readings.append(vault_path(root, reading))
    return next((path for path in readings if (root / path).is_file()), readings[0] if readings else None)


async def _problems(call: Call, path: str) -> list[dict[str, Any]]:
    if not await call.vault.visible([path]):
        return []
    problems = [*await call.index.ask(DiagnoseNote(path)), *await _broken_from_outside(call, path)]
    return [
        {
            "message": each.message,
            "severity": each.severity,
            "range": {
                "start": {"line": each.line - 1, "character": each.column},
                "end": {"line": each.line - 1, "character": each.end_column},
            },
            "source": "zenith",
            "code": each.code,
        }
        for each in problems[:MOST_PER_FILE]
    ]


async def _broken_from_outside(call: Call, path: str) -> list[Diagnostic]:
    """Renaming a heading breaks links in other notes, but Claude hears only of the file that it edited."""
    sources = dict.fromkeys(
        link.source
        for link in await call.index.ask(ListBacklinks(path))
        if "#" in link.context and link.source != path
    )
    found = []
    for source in list(sources)[:MOST_LINKING_NOTES]:
        parts = [
            link for link in await call.index.ask(ListLinks(source)) if link.path == path and link.subpath
        ]
        for problem in await call.index.ask(DiagnoseNote(source)) if parts else []:
            if problem.code in ("missing-heading", "missing-block") and any(
                link.line == problem.line and link.subpath.lstrip("#^") in problem.message for link in parts
            ):
                message = f"A link in {source}, line {problem.line}, is broken: {problem.message}"
                found.append(Diagnostic(1, 0, 0, problem.severity, problem.code, message))
    return found
