"""What changes do to the vault that their author cannot have meant, in sentences for an agent.

It is told nothing of a private note: links from one are not counted, and a link to one leads nowhere.
"""

import asyncio
import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault import bookmarks, disk, obsidian
from zenith_tui.vault.changeset import Change, net_changes
from zenith_tui.vault.diffs import common_ends
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.index_requests import FindDamagedLinks, ListSymlinks
from zenith_tui.vault.index.results import ChangedFile, DamagedLink
from zenith_tui.vault.kinds import FileKind, holds_links, is_markdown, is_note, kind_of
from zenith_tui.vault.links import unlinkable_in
from zenith_tui.vault.markdown.body import body_start
from zenith_tui.vault.markdown.validity import faults_in
from zenith_tui.vault.text import decode
from zenith_tui.vault.view import View
from zenith_tui.wording import counted

_MOST_NAMED = 5
_LONGEST_LINK = 100
_INDEX_PATIENCE = 5.0
# No closing mark is required, so that a long line of openings is read once.
_LINK_MARKS = re.compile(r"\[\[(?:[^\]\n]|\](?!\]))*\]{0,2}|\][(:]\s*(?:<[^>\n]*|\S*)")
_STRUCTURE_MARKS = re.compile(r"^ {0,3}#+[ \t].*|^.*\n {0,3}[-=]+[ \t]*$|\^[\w-]+|[`~$%]+|<!--|-->", re.M)
_UNCHECKED = "Links were not checked, as the index is not ready. Ask obsidian_api for unresolved later."


async def damage(config: Config, index: Index, changes: Sequence[Change]) -> list[str]:
    """The same whether or not the changes are made yet. Never raises, since they may have been."""
    try:
        found, files = await asyncio.to_thread(_examine, config, changes)
        if any(change.is_move for change in changes):
            found += await _past_symlinks(index)
        # A new note can only take links from a namesake, which is not worth waiting for the index.
        only_plain_notes = not any(file.old or _LINK_MARKS.search(file.after) for file in files)
        if not files or (only_plain_notes and not index.is_ready):
            return found
    except ZenithError:
        return [_UNCHECKED]
    with contextlib.suppress(ZenithError):
        if await index.wait(_INDEX_PATIENCE):
            return [*found, *_describe(await index.ask(FindDamagedLinks(files)))]
    return [*found, _UNCHECKED]


async def _past_symlinks(index: Index) -> list[str]:
    if folders := await index.ask(ListSymlinks(), wait=0):
        named = ", ".join(folders[:_MOST_NAMED])
        return [f"Links in symlinked folders ({named}) were not repaired, as those are outside the vault."]
    return []


def _examine(config: Config, changes: Sequence[Change]) -> tuple[list[str], list[ChangedFile]]:
    """What can be told from each file alone, and the files whose changes may bear on links."""
    view, found, files = View(config), list[str](), list[ChangedFile]()
    net = _net_changes(changes)
    only_moves = all(change.is_move or change.follows_move for change in changes)
    for change in () if only_moves else net:  # a move brings its own repairs
        before, after = (decode(data or b"").text for data in (change.before, change.after))
        file = ChangedFile(change.old, change.new, before, after)
        faults, bears_on_links = list(_faults(file)), _bears_on_links(file)
        if (faults or bears_on_links) and not _is_private(view, change):
            found += faults
            files += [file] if bears_on_links else []
    if more := found[_MOST_NAMED:]:
        found[_MOST_NAMED:] = [f"There are {len(more):,} more faults like these."]
    return [*found, *_stale_bookmarks(view, net)], files


def _stale_bookmarks(view: View, changes: list[Change]) -> Iterator[str]:
    present = {change.new for change in changes}
    gone = {change.old: change for change in changes if change.old and change.old not in present}
    if gone and bookmarks.writable_file(view.root):  # then they follow a move
        gone = {old: change for old, change in gone.items() if not change.new}
    stale = []
    for path in sorted(obsidian.bookmarked_paths(view.root)) if gone else ():
        inside = [change for old, change in gone.items() if f"{old}/".startswith(f"{path}/")]
        if any(not _is_private(view, change) for change in inside):
            staying = (each for each in disk.walk(view.root, path) if each not in gone)
            stale += [] if any(view.visible(staying)) else [path]
    if stale:
        yield f"Obsidian's bookmark of {', '.join(stale[:_MOST_NAMED])} leads nowhere now."


def _net_changes(changes: Iterable[Change]) -> list[Change]:
    """To links, a file in the trash is no file."""
    found = []
    for change in net_changes(changes):
        old, new = (None if disk.in_trash(path or "") else path for path in (change.old, change.new))
        if old or new:
            found.append(Change(old, new, change.before, change.after if new else None))
    return found


def _is_private(view: View, change: Change) -> bool:
    sides = (change.old, change.before), (change.new, change.after)
    return any(view.hides_bytes(path, data or b"") for path, data in sides if path)


def _faults(file: ChangedFile) -> Iterator[str]:
    path, before, after = file.new, file.before, file.after
    if not path:
        return
    if not is_note(path):
        if file.old is None:
            yield f"{path} is not a note, so search will not find it. For a note, end the name with .md."
        return
    if file.old is None and (characters := unlinkable_in(path)):
        yield f"No link can name {path}, because of {' '.join(characters)}. Rename it with move_note."
    properties = before[: body_start(before)]
    if is_markdown(path) and properties == after[: body_start(after)]:
        return
    if faults := faults_in(path, after):
        known = faults_in(file.old or path, before)
        fresh = [f"line {line}: {why}" if line else why for why, line in faults.items() if why not in known]
        reasons = "; ".join(fresh[:_MOST_NAMED])
        if fresh and not is_markdown(path):
            yield f"{path} is not a valid {kind_of(path).name.lower()} now ({reasons}). Fix that."
        elif fresh and not known:
            yield f"The properties of {path} are not valid YAML now ({reasons}). Fix that."
    elif is_markdown(path) and properties and not body_start(after) and properties in after:
        yield (
            f"The properties of {path} no longer count, as they are not at the very top. "
            "Move your text below them."
        )


def _bears_on_links(file: ChangedFile) -> bool:
    """A quick look, which spares most notes of a large job two parses."""
    if file.old != file.new or kind_of(file.new or "") in (FileKind.CANVAS, FileKind.BASE):
        return True
    before, after = _around_change(file.before, file.after)
    return holds_links(file.new or "") and any(
        marks.findall(before) != marks.findall(after) for marks in (_LINK_MARKS, _STRUCTURE_MARKS)
    )


def _around_change(before: str, after: str) -> tuple[str, str]:
    """Without the paragraphs that both start and end with. No mark reaches past a blank line."""
    head, tail = common_ends(before, after)
    start, end = max(before.rfind("\n\n", 0, head), 0), before.find("\n\n", len(before) - tail)
    if end < 0:
        return before[start:], after[start:]
    return before[start:end], after[start : end + len(after) - len(before)]


def _describe(links: list[DamagedLink]) -> Iterator[str]:
    for kind, lead in (
        ("broken", "This breaks {}"),
        ("diverted", "This turns {} to another file"),
        ("added", "This adds {} to a note, heading or block that is not there"),
    ):
        if found := [link for link in links if link.kind == kind]:
            named = "; ".join(map(_named, found[:_MOST_NAMED]))
            more = f"; and {len(found) - _MOST_NAMED:,} more" if found[_MOST_NAMED:] else ""
            yield f"{lead.format(counted(len(found), 'link'))}: {named}{more}."


def _named(link: DamagedLink) -> str:
    written = f"{link.target}#{link.subpath}".removesuffix("#")[:_LONGEST_LINK]
    now = f", now {link.path}" if link.kind == "diverted" else ""
    return f"[[{written}]] in {link.source} (line {link.line}){now}"
