"""Which notes a turn has seen, and whether any of them is private now. All of it blocks."""

import contextlib
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from zenith_tui.agents.conversations.past import PastTurn
from zenith_tui.agents.guard.private_paths import PrivatePaths
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.disk import FileId
from zenith_tui.vault.kinds import NOTE_EXTENSIONS, with_extension
from zenith_tui.vault.links import Resolver, parse_link
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.windows_paths import is_share_or_device

SeenNote = tuple[str, FileId]
LOST = FileId(0, 0)
LONGEST_NAME = 400
_NAME_END = re.compile(rf"\.(?:{'|'.join(NOTE_EXTENSIONS)}|pdf)\b", re.IGNORECASE)
_NAME_START = re.compile(r"""(?<![^\s"'`(\[<=:@,])\S""")
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\$`]|\\.)*"|\\.""")
_EXPANDS = re.compile(r"""[$`*?\[{(<~'"\0]""")
_SIMPLE_COMMAND = re.compile(rf"(?:{_QUOTED.pattern}|>&|[^;&|\n])+")
_PLAIN = re.compile(
    r"(?:ls|pwd|echo|date|wc|mkdir|touch|stat|cat|head|tail|nl|sort|uniq|git status)(?: .*)?"
    r"|(?:sed -n [\d,]+p(?!.* -)|find(?!.* -(?:exec|ok)))(?: .*)?"
    r"|(?:grep|rg)(?!.* (?:-[a-zA-Z]*[hIo]|--(?:no-filename|only-matching|heading|pre))) .*",
    re.DOTALL,
)
"""Each shows no file's text, or that of the files that it names, or puts the name on every line."""


def notes_seen(root: Path, cwd: str, turn: PastTurn, were_private: PrivatePaths) -> dict[str, FileId]:
    """A name among a tool's results counts, as a search shows text beside it; not if it was refused."""
    words = {word for command in turn.commands for word in _plain_words(command) or ()}
    named = {path for name in {*_names_in(turn.shown), *words} for path in _files_named(root, cwd, name)}
    seen = {path for path in named if not _is_among(str(root / path), were_private)}
    read, changed = (
        {vault_path(root, name) or "" for name in names} - {""} for names in (turn.read, turn.changed)
    )
    seen.update(path for path in read | changed if disk.identity(root, path))
    moved_by_it = tuple(f"{path.removesuffix('.md')}/" for path in changed)
    lost = [
        path
        for path in read - seen
        if not (root / path).is_dir() and not f"{path.removesuffix('.md')}/".startswith(moved_by_it)
    ]
    if lost:  # a vault tool also takes a bare name
        resolver = Resolver(disk.walk(root))
        seen.update(resolver.resolve(path) or path for path in lost)
    return {path: disk.identity(root, path) or LOST for path in seen}


def may_have_seen_any(turn: PastTurn) -> bool:
    return turn.has_unknown_reads or any(_plain_words(command) is None for command in turn.commands)


def files_in_reach(root: Path, were_private: PrivatePaths, private: PrivatePaths) -> set[SeenNote]:
    """All but those that were private both as a turn began and now."""
    hidden = _paths_among(root, were_private) & _paths_among(root, private)
    return _identified(root, set(disk.walk(root)) - hidden)


def private_files(root: Path, private: PrivatePaths) -> set[SeenNote]:
    return _identified(root, _paths_among(root, _sure(private)))


def vault_path(root: Path, name: str) -> str | None:
    """Of a file as a turn names it; None if it is outside the vault."""
    with contextlib.suppress(ZenithError):
        path = disk.locate(root, parse_link(name).target if name.startswith("[[") else name)
        return path if (root / path).exists() else with_extension(path)
    return None


def first_private(policy: PrivacyPolicy, notes: Iterable[SeenNote]) -> str | None:
    """One that cannot be found may have been anything."""
    followed = _followed(policy.root, notes)
    return next((path for (path, _), now in followed if not now or any(map(policy.hides, now))), None)


def surely_private(root: Path, private: PrivatePaths, notes: Iterable[SeenNote]) -> set[SeenNote]:
    """Not those that are gone, or unreadable for a while."""
    sure = _sure(private)
    followed = _followed(root, notes)
    return {note for note, now in followed if any(_is_among(str(root / path), sure) for path in now)}


def paths_of(root: Path, files: Iterable[FileId]) -> list[str]:
    return [path for _, now in _followed(root, (("", file) for file in files)) for path in now]


def _plain_words(command: str) -> list[str] | None:
    """Its words, among which is any file that it shows without a name. None if it may show others."""
    if _EXPANDS.search(_QUOTED.sub("", command)):
        return None
    try:
        commands = [shlex.split(each) for each in _SIMPLE_COMMAND.findall(command)]
    except ValueError:
        return None
    if not all(_PLAIN.fullmatch(" ".join(words)) for words in commands if words):
        return None
    return [word for words in commands for word in words]


def _sure(private: PrivatePaths) -> PrivatePaths:
    return PrivatePaths(files=private.files - private.unknown, folders=private.folders - private.unknown)


def _paths_among(root: Path, private: PrivatePaths) -> set[str]:
    def in_vault(places: Iterable[str]) -> list[str]:
        return [
            "/".join(each.relative_to(root).parts) for each in map(Path, places) if each.is_relative_to(root)
        ]

    below = (path for folder in in_vault(private.folders) for path in disk.walk(root, folder))
    return {*in_vault(private.files), *below}


def _identified(root: Path, paths: Iterable[str]) -> set[SeenNote]:
    return {(path, file) for path in paths if (file := disk.identity(root, path))}


def _followed(root: Path, notes: Iterable[SeenNote]) -> Iterator[tuple[SeenNote, list[str]]]:
    """Each with where it may be now, after any moves."""
    notes = set(notes)
    moved = {each for each in notes if not _is_at(root, *each)}
    places = list(disk.with_inodes(root, {file.inode for _, file in moved}))
    for path, file in sorted(notes):
        now = [place for place in places if _is_at(root, place, file)] if (path, file) in moved else []
        now += [path] if disk.identity(root, path) else []  # an editor may save by replacing the file
        yield (path, file), now


def _is_at(root: Path, path: str, file: FileId) -> bool:
    return bool((found := disk.identity(root, path)) and found.may_be(file))


def _names_in(texts: Iterable[str]) -> Iterator[str]:
    """A name may hold spaces, so each word of the line before an extension may be its start."""
    for text in texts:
        for end in _NAME_END.finditer(text):
            line = text[max(end.start() - LONGEST_NAME, 0) : end.end()].rpartition("\n")[2]
            yield from (line[start.start() :] for start in _NAME_START.finditer(line))


def _files_named(root: Path, cwd: str, name: str) -> Iterator[str]:
    if is_share_or_device(name, root):  # any web page that the agent read may hold `//host/a.md`
        return
    for folder in {str(root), cwd or str(root)}:
        if os.path.isfile(place := os.path.join(folder, name)):
            with contextlib.suppress(ZenithError):
                yield disk.locate(root, os.path.normpath(place))


def _is_among(place: str, private: PrivatePaths) -> bool:
    return place in private.files or any(str(folder) in private.folders for folder in Path(place).parents)
