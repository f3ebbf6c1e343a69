"""Keeping Obsidian's bookmarks pointed at what moves, as Obsidian does when it moves a file itself.

History keeps none of this, since a bookmark may name a private note. An undo is a move too, and takes them
back.
"""

import contextlib
import json
import os
import re
import unicodedata
from pathlib import Path

from zenith_tui.vault import disk, obsidian
from zenith_tui.vault.changeset import Change, Changeset, net_changes
from zenith_tui.vault.edits.folder_moves import folder_after

_PATH = re.compile(rb'("path"\s*:\s*)("(?>(?:[^"\\]++|\\.)*)")')


def writable_file(root: Path) -> str | None:
    """None if it is missing or read-only, or lies behind a symlink, where other vaults may share it."""
    place = obsidian.config_folder(root) / obsidian.BOOKMARKS
    is_ours = Path(os.path.realpath(place)) == place and os.access(place, os.W_OK)
    return place.relative_to(root).as_posix() if is_ours else None


def following_moves(changeset: Changeset) -> list[Change]:
    """The change to their file, if one is due. Every other byte of it stays."""
    moved = [change for change in net_changes(changeset.changes) if change.is_move]
    if not (moved and (file := writable_file(changeset.root))):
        return []
    moves = {str(change.old): change.path for change in moved}
    on_disk = {_composed(each): each for old in moves for each in disk.lineage(old)}

    def new_path(path: str) -> str:
        above = next((each for each in disk.lineage(path) if each in moves), None)
        return moves[above] + path[len(above) :] if above else folder_after(changeset, path, moves)

    def followed(field: re.Match[bytes]) -> bytes:
        with contextlib.suppress(ValueError):
            written = json.loads(field[2])
            if (new := new_path(path := on_disk.get(written, written))) != path:
                return field[1] + json.dumps(_composed(new), ensure_ascii=False).encode()
        return field[0]

    before = disk.read_if_able(changeset.root, file) or b""
    after = _PATH.sub(followed, before)
    return [Change(file, file, before, after)] if after != before else []


def _composed(path: str) -> str:
    """As Obsidian writes a path. On disk, a name from macOS may have its accents apart."""
    return unicodedata.normalize("NFC", path)
