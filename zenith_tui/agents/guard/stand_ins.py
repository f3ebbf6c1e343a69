"""Letting a launch under the Linux guard see no conversation but its own. It all blocks.

Each of a CLI's folders for conversations is replaced, for that launch, by a stand-in: a new folder that
holds hard links to the files of the conversation that it resumes. What the launch writes there is
*published*: linked into the real folder, where readers and the user's own CLI look. What it writes to the
CLI's memory is published apart, for the vault's guarded launches alone. Another conversation comes into view
only if it is *lent*, as a copy, which shows nothing that is added to it later.
"""

import contextlib
import dataclasses
import filecmp
import glob
import json
import logging
import os
import shlex
import shutil
import stat
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from zenith_tui import paths
from zenith_tui.agents.conversations.readers import reader_for
from zenith_tui.agents.conversations.transcript_reader import (
    StoredConversation,
    TranscriptReader,
    holds_each_line,
)
from zenith_tui.agents.environment import posix_shell
from zenith_tui.agents.guard.cli_storage import LAUNCHES, STAND_INS, CliStorage
from zenith_tui.agents.launch import Launch, assembled
from zenith_tui.agents.launch_modes import Inline, InPane
from zenith_tui.agents.profile import Profile
from zenith_tui.errors import ZenithError
from zenith_tui.storage import Record, load_record, save_record, write_atomically

log = logging.getLogger(__name__)

LARGEST_MARK = 256
"""Bytes. Only locks and the like go from the real folder when they go from the stand-in."""
STARTING = 60.0
"""Seconds for which a stand-in without its record may be one that another host is making."""
RECORD = ".published.json"
MEMORY = ".memory"
"""A link to the vault's guarded memory, for whoever publishes."""


class _Version(NamedTuple):
    inode: int
    size: int
    written: int


_NO_FILE = _Version(0, 0, 0)
"""As the real file that ours was made from, it keeps ours from replacing any."""


class _Published(Record):
    """Kept in the stand-in, for whoever finishes the work of a killed host. By path, as bytes."""

    files: dict[bytes, tuple[_Version, _Version]] = msgspec.field(default_factory=dict)
    """Ours and the real one, when they were last made the same."""
    logs: dict[bytes, int] = msgspec.field(default_factory=dict)
    """How much of each has been appended."""


class StandIn:
    """For one CLI's storage."""

    def __init__(self, storage: CliStorage, root: Path) -> None:
        """Raises `TimeoutError` while a launch has it."""
        from filelock import FileLock  # slow to import

        self._storage, self._real, self._root = storage, storage.folder, root
        self._lock = FileLock(root / ".lock", thread_local=False).acquire(0)
        self._published = _Published()
        self._left: set[str] = set()
        self._stored: bytes | None = None
        self._threads = threading.Lock()

    @classmethod
    def make(cls, storage: CliStorage, vault: Path) -> "StandIn":
        cls.finish_abandoned(storage)
        root = Path(tempfile.mkdtemp(prefix="launch-", dir=storage.folder / LAUNCHES))
        if storage.recipe.memory:
            (root / MEMORY).symlink_to(paths.private_dir(storage.guarded_memory(vault)))
        return cls(storage, root)

    @classmethod
    def finish_abandoned(cls, storage: CliStorage) -> None:
        """Those that a killed host or a full disk left behind."""
        for root in (storage.folder / LAUNCHES).glob("launch-*"):
            with contextlib.suppress(OSError):
                if (root / RECORD).exists() or time.time() - root.stat().st_mtime > STARTING:
                    cls(storage, root)._finish()

    def binds(self, in_use: Collection[Path]) -> list[tuple[Path, Path]]:
        """What to mount where, in order."""
        storage, recipe, root, real = self._storage, self._storage.recipe, self._root, self._real
        rest, binds = paths.private_dir(root / STAND_INS), []
        for folder in () if storage.is_own and recipe.indivisible else storage.temporary_apart_from(in_use):
            with contextlib.suppress(OSError):  # the CLI cannot use it either
                binds.append((Path(tempfile.mkdtemp(dir=root)), paths.private_dir(folder)))
        if recipe.indivisible and not storage.is_own:
            return [*binds, (rest, real)]
        memory = (root / MEMORY).resolve()
        for name in (name for each in recipe.memory for name in glob.glob(f"{each}/", root_dir=memory)):
            binds.append((memory / name, paths.private_dir(root / name)))
        for name in (*recipe.conversations, *recipe.logs):
            if (real / name).is_dir():
                paths.private_dir(root / name)
            else:
                (root / name).touch(0o600)
            binds.append((root / name, real / name))
        for database in storage.database_folder.glob("*.sqlite") if recipe.database_variable else ():
            if not any(map(database.match, recipe.databases)):
                (rest / database.name).symlink_to(database)
        return [*binds, (rest, real / STAND_INS)]

    def walled_shell(self, enter: list[str], shell: Path) -> str:
        """Where the launch finds a script that runs `shell` with the CLI's folders out of view."""
        empty = self._real / STAND_INS
        hidden = [each for each in (*self._storage.temporary, self._real) if each.is_dir()]
        binds = [str(place) for each in hidden for place in (empty, each)]
        script = self._root / STAND_INS / shell.name
        script.write_text(
            f'#!/bin/sh\nexec {shlex.join([*enter, "-", "-", *binds, "--", str(shell)])} "$@"\n'
        )
        script.chmod(0o700)
        return str(empty / shell.name)

    def bring(
        self, reader: TranscriptReader, stored: StoredConversation, *, copy: bool = False
    ) -> list[Path]:
        """The transcript, its plans, and all that is named after it: above it, or in another folder."""
        transcript = Path(stored.path)
        brought = [path for path in reader.plans(stored) if self._bring_plan(reader, stored, path)]
        for name in self._storage.recipe.conversations:
            top = (self._real / name).resolve()
            entries = {transcript} if transcript.is_relative_to(top) else set()
            for folder in {top, *(each for each in transcript.parents if each.is_relative_to(top))}:
                entries.update(each for each in folder.iterdir() if stored.id in each.name)
            for file in {file for entry in entries for file in _files(entry)}:
                with contextlib.suppress(FileNotFoundError):
                    path, real = Path(name, file.relative_to(top)), _version(file)
                    if bytes(path) not in self._published.files:
                        _link(file, self._root / path, copy=copy)
                        self._published.files[bytes(path)] = _version(self._root / path), real
                        brought.append(path)
        return brought

    def _bring_plan(self, reader: TranscriptReader, stored: StoredConversation, path: Path) -> bool:
        """No version that would tell it something new: an unguarded fork may write to its parent's plan."""
        if bytes(path) in self._published.files or not _is_among(path, self._storage.recipe.plans):
            return False
        ours, real = self._root / path, self._real / path
        versions = _newest_first(real)
        records = reader.records_naming(stored, path.name) if versions else b""
        for version, file in versions:
            with contextlib.suppress(FileNotFoundError):
                if holds_each_line(records, plan := file.read_bytes()):
                    write_atomically(checked := self._root / ".plan", plan)
                    _link(checked, ours, copy=True)  # which follows no link left there
                    self._published.files[bytes(path)] = _version(ours), version if file == real else _NO_FILE
                    return True
        return False

    def bring_start(self, stored: StoredConversation, length: int) -> None:
        """A copy of a transcript's first bytes. Whatever is added to it, it never replaces the whole."""
        for name in self._storage.recipe.conversations:
            if Path(stored.path).is_relative_to(top := (self._real / name).resolve()):
                path = Path(name, Path(stored.path).relative_to(top))
                _link(Path(stored.path), ours := self._root / path, copy=True)
                os.truncate(ours, min(length, ours.stat().st_size))
                self._published.files[bytes(path)] = _version(ours), _NO_FILE

    def lend(self, reader: TranscriptReader, stored: StoredConversation) -> Callable[[], None] | None:
        """Gives what takes back all that the launch has not written to. None if it outgrew `stored`."""
        files = self._published.files

        def take_back() -> None:
            with self._threads:
                for path, version in lent.items():
                    with contextlib.suppress(FileNotFoundError):
                        if _version(self._root / path) == version:
                            (self._root / path).unlink()
                            files.pop(bytes(path), None)

        with self._threads:
            lent = {path: files[bytes(path)][0] for path in self.bring(reader, stored, copy=True)}
        if reader.stamp(stored.id, stored.path) != stored.stamp:
            take_back()
            return None
        self.publish()  # for its record
        return take_back

    def leave(self, conversation: str) -> None:
        """From now on it is published by copy: through a link, the launch would see how others go on."""
        with self._threads:
            self._left.add(conversation)
        self.publish()

    def publish(self) -> bool:
        """Whether all is now in the real folders."""
        recipe, is_whole = self._storage.recipe, True
        with self._threads:
            if not self._root.is_dir():
                return True
            present = self._paths(recipe.conversations)
            gone = {Path(os.fsdecode(path)) for path in self._published.files} - present
            steps = [(self._merge if _is_among(path, recipe.lists) else self._put, path) for path in present]
            steps += [(self._withdraw, path) for path in gone]
            steps += [(self._append, path) for path in self._paths(recipe.logs)]
            steps.append((self._store, Path(RECORD)))
            for step, path in steps:
                try:
                    step(path)
                except FileNotFoundError:
                    pass  # it was a temporary file
                except OSError as error:
                    log.warning("%s is not yet in %s: %s", self._root / path, self._real, error)
                    is_whole = False
        return is_whole

    def close(self) -> None:
        """What cannot be published stays, for the next launch to try."""
        with self._lock:
            if self.publish():
                with self._threads:
                    self._published.files.clear()
                    shutil.rmtree(self._root, ignore_errors=True)

    def _finish(self) -> None:
        with contextlib.suppress(ZenithError):  # without it, no real file is replaced
            self._published = load_record(self._root / RECORD, _Published)
        # Its removal may have been cut short, so a file that is missing says nothing of the real one.
        files = self._published.files
        for path in [path for path in files if not (self._root / os.fsdecode(path)).exists()]:
            del files[path]
        self.close()

    def _store(self, path: Path) -> None:
        if (now := msgspec.json.encode(self._published)) != self._stored:
            save_record(self._root / path, self._published)
            self._stored = now

    def _paths(self, names: Iterable[str]) -> set[Path]:
        return {file.relative_to(self._root) for name in names for file in _files(self._root / name)}

    def _published_as(self, path: Path) -> Path:
        return (self._root / MEMORY if _is_among(path, self._storage.recipe.memory) else self._real) / path

    def _put(self, path: Path) -> None:
        """It replaces only a file that it was made from. Beside any other, it gets a name of its own."""
        ours, real, files = self._root / path, self._published_as(path), self._published.files
        version, last = _version(ours), files.get(bytes(path))
        is_same = last and version == last[0]
        by_copy = _is_among(path, self._storage.recipe.plans) or any(each in str(path) for each in self._left)
        is_linked = (by_copy or not is_same) and real.exists() and real.samefile(ours)
        if is_same and not is_linked:
            return
        if is_linked and not by_copy:
            files.setdefault(bytes(path), (version, version))
        elif is_linked or not real.exists() or (last and _is_as_left(real, version, *last)):
            _link(ours, real, copy=by_copy)
            files[bytes(path)] = version, _version(real)
        elif not filecmp.cmp(ours, real, shallow=False):
            beside = real.with_stem(f"{real.stem}-{self._root.name}")
            is_cache = any(folder.startswith(".") for folder in path.parts[1:-1])  # Kimi's index
            if not is_cache and not (beside.exists() and filecmp.cmp(ours, beside)):
                _link(ours, beside)

    def _withdraw(self, path: Path) -> None:
        _, left = self._published.files.pop(bytes(path))
        real = _version(self._published_as(path))
        if real.inode == left.inode and real.size <= LARGEST_MARK and (self._root / path).parent.is_dir():
            self._published_as(path).unlink()

    def _merge(self, path: Path) -> None:
        """Never by a link, through which it would see what others add."""
        real = self._real / path
        with contextlib.suppress(ValueError, TypeError):  # one of the two is being written
            known = _entries(real) if real.exists() else []
            if new := [each for each in _entries(self._root / path) if each not in known]:
                text = json.dumps(known + new, indent=2) if path.suffix == ".json" else "\n".join(known + new)
                write_atomically(real, text.encode())

    def _append(self, path: Path) -> None:
        with open(self._root / path, "rb") as ours:
            start = ours.seek(self._published.logs.get(bytes(path), 0))
            lines = b"".join(ours.read().rpartition(b"\n")[:2])
        if lines:
            with open(self._real / path, "ab") as real:
                real.write(lines)
            self._published.logs[bytes(path)] = start + len(lines)


def with_stand_ins(launch: Launch, storages: list[CliStorage], enter: list[str]) -> tuple[Launch, list[str]]:
    """The launch, and what `enter` is to mount where. Of the storages, its own is first."""
    stand_ins = [StandIn.make(each, launch.context.vault) for each in storages]
    in_use = launch.cwd.resolve(), launch.context.vault
    binds = [str(place) for each in stand_ins for bind in each.binds(in_use) for place in bind]
    # A mount cannot stand in for a database, whose journal comes and goes beside it.
    moved = [each for each in storages[::-1] if each.recipe.database_variable]
    env = launch.env | {each.recipe.database_variable: str(each.folder / STAND_INS) for each in moved}

    def publish() -> None:
        for each in stand_ins:
            each.publish()

    def close() -> None:
        while stand_ins:
            stand_ins.pop().close()

    launch = dataclasses.replace(launch, env=env, publish=publish, clean_up=close)
    if storages and (own := storages[0]).is_own:
        own.tell_of_memory(launch)
        _bring_resumed(launch, stand_ins[0])
        if walls := own.recipe.indivisible:
            values = {"folder": str(own.folder), "shell": stand_ins[0].walled_shell(enter, posix_shell(env))}
            launch = assembled(launch, (*launch.fragments, walls.filled(values)))
        else:
            launch = dataclasses.replace(launch, lend=stand_ins[0].lend, leave=stand_ins[0].leave)
    publish()  # each now has its record
    return launch, binds


def publish_abandoned(profile: Profile, env: Mapping[str, str], cwd: Path) -> None:
    """Call before looking for a CLI's conversations. `env` is the program's own."""
    if profile.storage:
        StandIn.finish_abandoned(CliStorage.of(profile.storage, env, cwd))


def _bring_resumed(launch: Launch, stand_in: StandIn) -> None:
    mode, reader = launch.context.mode, reader_for(launch.profile.conversation, launch.env)
    wanted = launch.conversation or (None if isinstance(mode, Inline) else mode.conversation)
    if reader and wanted and (stored := reader.find(wanted)):
        # What it forks from may go on unguarded.
        stand_in.bring(reader, stored, copy=isinstance(mode, InPane) and mode.fork and not launch.resumed)
        for ancestor, length in reader.ancestors(stored):
            stand_in.bring_start(ancestor, length)


def _is_among(path: Path, patterns: Iterable[str]) -> bool:
    """Whether one of them, taken from the top, matches it or a folder above it."""
    return any(Path(*path.parts[: len(Path(each).parts)]).match(each) for each in patterns)


def _entries(file: Path) -> list[Any]:
    text = file.read_text("utf-8")
    return list(json.loads(text)) if file.suffix == ".json" else text.splitlines()


def _files(top: Path) -> Iterator[Path]:
    """At or beneath it, through no link."""
    with contextlib.suppress(FileNotFoundError):
        if stat.S_ISDIR(mode := top.lstat().st_mode):
            for entry in top.iterdir():
                yield from _files(entry)
        elif stat.S_ISREG(mode):
            yield top


def _version(file: Path) -> _Version:
    found = file.stat()
    return _Version(found.st_ino, found.st_size, found.st_mtime_ns)


def _newest_first(real: Path) -> list[tuple[_Version, Path]]:
    """A file, and the versions that launches have kept beside it."""
    found = []
    for file in (real, *real.parent.glob(f"{glob.escape(real.stem)}-launch-*")):
        with contextlib.suppress(FileNotFoundError):
            found.append((_version(file), file))
    return sorted(found, key=lambda each: -each[0].written)


def _is_as_left(file: Path, ours: _Version, ours_then: _Version, real_then: _Version) -> bool:
    """Whether nobody else has written the real file. While it was a link, our own writes changed it too."""
    real = _version(file)
    was_linked = real.inode == real_then.inode == ours_then.inode
    return real == real_then or (was_linked and real.written <= ours.written)


def _link(source: Path, target: Path, *, copy: bool = False) -> None:
    """Or copy, between disks and on one without links."""
    passing = paths.private_dir(target.parent) / f".{os.getpid()}-{threading.get_ident()}.tmp"
    try:
        try:
            (shutil.copy2 if copy else os.link)(source, passing)
        except OSError:
            shutil.copy2(source, passing)
        os.replace(passing, target)
    finally:
        passing.unlink(missing_ok=True)
