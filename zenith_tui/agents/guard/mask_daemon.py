"""The process that builds the guard's namespace and keeps its masks in place.

It is apart from the host because joining a namespace takes a process with one thread, and because a busy
host must not delay it: a save that replaces a private note is masked again straight from inotify.

It speaks JSON lines. The first in is the plan; each later one is a request. It answers each with
its `error`, `strays` and `beneath`, and reports `{"changed": [...]}` whenever files change.
"""

import contextlib
import fnmatch
import glob
import json
import os
import select
import struct
import sys
from collections import deque
from collections.abc import Iterable, Iterator

from zenith_tui.agents.guard import linux, masks

assert sys.platform == "linux"

from zenith_tui.agents.guard.covers import Covers  # noqa: E402

IN_CLOSE_WRITE, IN_MOVED_FROM, IN_MOVED_TO, IN_CREATE, IN_DELETE = 0x8, 0x40, 0x80, 0x100, 0x200
WATCHED_EVENTS = IN_CLOSE_WRITE | IN_MOVED_FROM | IN_MOVED_TO | IN_CREATE | IN_DELETE
IN_Q_OVERFLOW, IN_IGNORED, IN_ISDIR = 0x4000, 0x8000, 0x4000_0000
EVENT = struct.Struct("iIII")
ITEMS_BETWEEN_LOOKS = 100
MOVES_AT_ONCE = 100


class MaskDaemon:
    def __init__(self, vault: str, mask_folder: str, covers: Covers, outside: int) -> None:
        """`outside` is the root folder as it is outside the namespace, where no mask is in the way."""
        self.inotify = linux.call("inotify_init1", os.O_CLOEXEC)
        self._vault, self._covers = vault, covers
        self._masks = masks.Masks(mask_folder)
        self._wanted: dict[str, bool] = {}
        """The paths to keep masked, whether or not they exist; True for a repository."""
        self._always: dict[str, set[str]] = {}
        """By folder, patterns for other programs' files, which are masked whenever they are made."""
        self._errors: list[str] = []
        self._watched: dict[int, str] = {}
        self._reported: set[str] = set()
        """The folders whose every change the host hears of."""
        self._outside = f"/proc/self/fd/{outside}"
        self._private_watches: dict[int, str] = {}
        """On the folders beneath a mask. What leaves one has no mask of its own yet."""
        self._departures: deque[int] = deque(maxlen=MOVES_AT_ONCE)
        self._newest_folder = ""
        self._watch(_folders_above([vault, *covers.folders]))

    def answer(self, request: dict[str, list[str]]) -> None:
        self._errors = []
        strays = []
        try:
            if "new_socket" in request:
                self._covers.show_new_socket()
            elif "always" in request:
                self._mask_always(request["always"])
            elif "files" in request:
                self._add(request["files"])
            else:
                strays = self.apply(request)
        except OSError as error:
            self._errors.append(error.strerror or str(error))
        beneath = [f"/proc/{os.getpid()}/fd/{descriptor}" for descriptor in self._covers.beneath]
        _send(error=self._errors[0] if self._errors else "", strays=strays, beneath=beneath)

    def apply(self, request: dict[str, list[str]]) -> list[str]:
        """Gives the strays. A mask is lifted only by name, so a renamed note is hidden until it is read."""
        private = dict.fromkeys([*request["private_folders"], *request["private_files"]], False)
        asked = private | dict.fromkeys(request["histories"], True)
        self._wanted |= asked
        if request["pin"]:
            for folder in sorted(set(request["pin"]) - {place for _, _, place in masks.mounts()}):
                with contextlib.suppress(FileNotFoundError):
                    masks.pin(folder)
        for path in request["lift"]:
            self._wanted.pop(path, None)
            self._masks.lift(path)
        for path in self._attending(self._masks.in_place()):
            if not self._is_always_masked(*os.path.split(path)):
                self._wanted.setdefault(path, False)  # it was moved, and a save there must not unmask it
        self._reported = {*request["watch"], *map(os.path.dirname, asked)}
        self._watch({*self._reported, *map(os.path.dirname, self._wanted)})
        for path in self._attending(list(self._wanted)):  # an event meanwhile may add to them
            self._mask(path)
        kept = [watch for folder in request["private_folders"] for watch in self._watch_private(folder)]
        self._private_watches = {watch: self._private_watches[watch] for watch in kept}
        return sorted(self._wanted.keys() - asked.keys())

    def _add(self, files: list[str]) -> None:
        for path in files:
            self._wanted[path] = False
            self._mask(path)
        self._watch(set(map(os.path.dirname, files)))

    def _mask_always(self, patterns: list[str]) -> None:
        """Only the last part of each is a pattern."""
        self._watch(_folders_above(patterns))
        for folder, pattern in map(os.path.split, patterns):
            self._always.setdefault(folder, set()).add(pattern)
            for name in glob.glob(pattern, root_dir=folder):
                self._mask(f"{folder}/{name}")

    def _is_always_masked(self, folder: str, name: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in self._always.get(folder, ()))

    def on_events(self) -> None:
        data, offset, changed = os.read(self.inotify, 1 << 16), 0, set[str]()
        while offset < len(data):
            watch, kind, move, length = EVENT.unpack_from(data, offset)
            offset += EVENT.size + length
            name = os.fsdecode(data[offset - length : offset].rstrip(bytes(1)))
            if kind & IN_Q_OVERFLOW:
                changed.add(self._vault)
            elif kind & IN_IGNORED:
                self._watched.pop(watch, None)
            elif watch in self._private_watches:
                changed.update(self._on_private_event(self._private_watches[watch], name, kind, move))
            elif watch in self._watched:
                changed.update(self._on_event(self._watched[watch], name, kind, move))
        if changed:
            _send(changed=sorted(changed))

    def _on_event(self, folder: str, name: str, kind: int, move: int) -> Iterator[str]:
        """Gives what the host is to look at. A folder makes it ask where the masks are."""
        path = f"{folder}/{name}"
        if folder in self._reported or path == self._vault:
            yield path
        if kind & IN_MOVED_TO and move in self._departures:
            self._wanted.setdefault(path, False)
            yield folder
        if path in self._wanted or self._is_always_masked(folder, name):
            self._mask(path)  # a failure comes up again in the request that the report causes
        elif kind & IN_MOVED_TO and self._masks.covers(path):
            yield folder
        elif kind & IN_ISDIR and kind & (IN_CREATE | IN_MOVED_TO):
            self._mask_beneath(path)
            if folder in self._reported:
                self._newest_folder = path
                self._reported.add(path)
                self._watch({path})

    def _on_private_event(self, folder: str, name: str, kind: int, move: int) -> Iterator[str]:
        if kind & IN_MOVED_FROM:
            self._departures.append(move)
            # It may have gone to a folder that was made for it, sooner than that could be watched.
            if self._newest_folder and os.path.lexists(f"{self._newest_folder}/{name}"):
                yield from self._on_event(self._newest_folder, name, IN_MOVED_TO, move)
        elif kind & IN_ISDIR:
            self._watch_private(f"{folder}/{name}")

    def _watch_private(self, top: str) -> list[int]:
        watches = []
        for folder, _, _ in os.walk(self._outside + top):
            with contextlib.suppress(OSError):
                watches.append(linux.call("inotify_add_watch", self.inotify, folder, WATCHED_EVENTS))
                self._private_watches[watches[-1]] = folder.removeprefix(self._outside)
        return watches

    def _mask_beneath(self, folder: str) -> None:
        """It has just come, perhaps as a backup put in the place of one that held private notes."""

        def below(paths: Iterable[str]) -> list[str]:
            return [path for path in paths if f"{path}/".startswith(f"{folder}/")]

        wanted, uncovered = below(self._wanted), below(self._covers.folders)
        self._watch(_folders_above(wanted + uncovered))
        for path in wanted:
            self._mask(path)
        self._mask_always([f"{each}/{name}" for each in below(self._always) for name in self._always[each]])
        if uncovered:
            with contextlib.suppress(OSError):
                self._covers.restore()

    def _attending(self, items: Iterable[str]) -> Iterator[str]:
        """The items of a long job, during which a save must still get its mask at once."""
        for count, item in enumerate(items):
            if count % ITEMS_BETWEEN_LOOKS == 0 and select.select([self.inotify], [], [], 0)[0]:
                self.on_events()
            yield item

    def _mask(self, path: str) -> None:
        try:
            self._masks.put(path, history=self._wanted.get(path, False))
        except PermissionError:
            pass  # beneath a masked folder
        except OSError as error:
            self._errors.append(f"{path} cannot be hidden ({error.strerror})")

    def _watch(self, folders: set[str]) -> None:
        new = []
        for folder in self._attending(folders):
            # Past the system's limit of watches, the host's own watcher still reports, only later.
            with contextlib.suppress(OSError):
                watch = linux.call("inotify_add_watch", self.inotify, folder, WATCHED_EVENTS)
                if folder in self._reported and watch not in self._watched:
                    new.append(folder)
                self._watched[watch] = folder
        if new:  # files may have arrived since the host looked
            _send(changed=new)


def _folders_above(paths: Iterable[str]) -> set[str]:
    return {path[:end] for path in paths for end in range(1, len(path)) if path[end] == "/"}


def build(plan: dict[str, list[str]], covers: Covers) -> None:
    (vault,), (mask_folder,) = plan["vault"], plan["masks"]
    could_write = os.access(vault, os.W_OK)
    linux.new_user_namespace(linux.CLONE_NEWNS)
    if could_write and not os.access(vault, os.W_OK):
        raise OSError(0, "the vault belongs to another user")
    linux.keep_mounts_in()
    for folder in plan["pin"]:
        masks.pin(folder)
    for path in plan["freeze"]:
        masks.freeze(path)
    covers.put(set())
    masks.make_masks(mask_folder)
    _check_nesting()


def _check_nesting() -> None:
    if (child := os.fork()) == 0:
        try:
            linux.new_user_namespace()
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(child, 0)[1]:
        raise OSError(0, "user namespaces cannot be nested")


def _send(**message: str | list[str]) -> None:
    print(json.dumps(message), flush=True)


def main() -> None:
    """With two arguments, takes over those namespaces from a daemon that was killed."""
    requests = sys.stdin.buffer  # the host awaits each answer, so no second line can wait in this buffer
    plan = json.loads(requests.readline())
    outside = os.open("/", os.O_PATH)
    try:
        covers = Covers(plan)
        if sys.argv[1:]:
            linux.join(*sys.argv[1:])
            covers.restore()
        else:
            build(plan, covers)
        daemon = MaskDaemon(plan["vault"][0], plan["masks"][0], covers, outside)
    except OSError as error:
        return _send(error=error.strerror or str(error))
    daemon.answer(plan)
    while True:
        ready = select.select([daemon.inotify, requests], [], [])[0]
        if daemon.inotify in ready:
            daemon.on_events()
        if requests in ready:
            if not (line := requests.readline()):
                return None
            daemon.answer(json.loads(line))
