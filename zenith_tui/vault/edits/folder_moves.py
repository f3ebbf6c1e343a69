"""Moving a folder's files one by one, so that some can stay behind."""

import posixpath
from collections.abc import Callable, Iterator, Mapping

from zenith_tui.errors import ZenithError
from zenith_tui.vault.changeset import Changeset
from zenith_tui.vault.disk import folders_above

Test = Callable[[str], bool]


def folder_tree(changeset: Changeset, folder: str, includes: Test) -> Iterator[str]:
    """The folder and those below it, each before what it holds."""
    waiting = [folder]
    while waiting:
        if includes(folder := waiting.pop()):
            yield folder
            waiting += changeset.subfolders(folder)


def folder_after(changeset: Changeset, folder: str, moves: Mapping[str, str]) -> str:
    """Where these moves leave a folder, if all of it has gone to one place."""
    # By what was asked, not by what stays behind: that is private, and must not show.
    if changeset.folders.get(name := folder.strip("/")) is not False:
        return folder
    moved = {old: new for old, new in moves.items() if old.startswith(f"{name}/")}
    places = {new.removesuffix(old[len(name) :]) for old, new in moved.items()}
    return places.pop() if len(places) == 1 and places.isdisjoint(moved.values()) else folder


def move_files(changeset: Changeset, old: str, new: str, takes: Test, moves_whole: Test) -> dict[str, str]:
    """Gives each new path. `takes` picks the files, and `moves_whole` the folders that go in one step."""
    ordinary = list(folder_tree(changeset, old, lambda folder: not moves_whole(folder)))
    below = {each for folder in ordinary for each in changeset.subfolders(folder)}
    whole = {old, *below}.difference(ordinary)
    files = [path for path in changeset.walk(old) if whole.isdisjoint(folders_above(path)) and takes(path)]
    moves: dict[str, str] = {}
    for path in (*files, *sorted(whole)):
        target = new + path[len(old) :]
        if changeset.exists(target):
            raise ZenithError(f"Cannot move {path} into {posixpath.dirname(target)}. Use another path.")
        if path in whole:
            moves |= changeset.rename_folder(path, target)
        else:
            changeset.rename(path, target)
            moves[path] = target
    return moves
