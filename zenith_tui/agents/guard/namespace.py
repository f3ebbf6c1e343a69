"""The Linux guard, from the host's side: one mount namespace that all of a vault's agents share.

Sharing it means that masks are placed once, not at each launch, and changed in one place.
"""

import asyncio
import contextlib
import dataclasses
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from zenith_tui import paths
from zenith_tui.agents.guard import own_files, ripgrep
from zenith_tui.agents.guard.cli_storage import storages_for
from zenith_tui.agents.guard.private_paths import PrivatePaths
from zenith_tui.agents.guard.stand_ins import with_stand_ins
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.profile import Profile
from zenith_tui.errors import ZenithError
from zenith_tui.process.command import resolve
from zenith_tui.signals import in_background

NS_GET_PARENT = 0xB702
LONGEST_MESSAGE = 1 << 28
_BOOT = "import sys; sys.path.append(sys.argv.pop(1)); from zenith_tui.agents.guard.{} import main; main()"


class Namespace:
    def __init__(self, root: Path, on_change: Callable[[list[str]], None]) -> None:
        """`on_change` is given the absolute paths of files that changed."""
        self._root, self._on_change, self.loop = root, on_change, asyncio.get_running_loop()
        self._held: list[int] = []
        """The user and mount namespaces, which therefore outlive a daemon that is killed."""
        self._beneath: list[int] = []
        """The real folder of the host's socket, which a daemon that takes over could not open."""
        self._always = set(map(str, own_files.obsidian_sockets()))
        self._daemon: asyncio.subprocess.Process | None = None
        self._answers: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
        self._lock = asyncio.Lock()
        self._skipped: frozenset[str] | None = None

    async def start(self) -> None:
        """Raises where this system does not allow it."""
        if sys.platform != "linux":
            raise ZenithError("only Linux has namespaces")
        try:
            daemon = await self._start_daemon()
            self._held = [os.open(f"/proc/{daemon.pid}/ns/{kind}", os.O_RDONLY) for kind in ("user", "mnt")]
        except (OSError, ZenithError) as error:
            await self.close()
            raise ZenithError(f"this system does not allow the namespace ({error})") from error

    async def close(self) -> None:
        held, self._held, self._beneath = self._held + self._beneath, [], []
        for descriptor in held:
            os.close(descriptor)
        if daemon := self._daemon:
            with contextlib.suppress(ProcessLookupError):
                daemon.kill()
            await daemon.wait()

    async def hide(self, private: PrivatePaths, lift: Iterable[str] = ()) -> list[str]:
        """Returns what is masked besides `private`. That stays masked until it is named in `lift`."""
        # Under another name, the folder above a private one would show its notes to the vault tools.
        above = {str(each) for folder in private.folders for each in Path(folder).parents}
        return await self._ask(
            private_folders=list(private.folders),
            private_files=list(private.files),
            histories=list(private.histories),
            pin=[folder for folder in above if folder.startswith(f"{self._root}/")],
            watch=list(private.public_folders),
            lift=list(lift),
        )

    async def hide_files(self, files: Iterable[str]) -> None:
        """Quicker than `hide`, for when these files are all that is new."""
        await self._ask(files=list(files))

    async def cover_again(self) -> None:
        """For when the host has had to make its socket, or the socket's folder, anew."""
        await self._ask(new_socket=[])

    async def enclose(self, launch: Launch, profiles: Iterable[Profile] = ()) -> Launch:
        """The same launch, behind the masks, and with stand-ins for what these profiles' CLIs store."""
        program, *_ = resolve(launch.argv, launch.env, launch.cwd).argv
        variables = await asyncio.to_thread(ripgrep.variables, self._root, launch.env)
        storages = await asyncio.to_thread(storages_for, launch, profiles)
        try:
            for each in storages:
                await asyncio.to_thread(each.make_places)
                # A stand-in for a single file is lost when another takes its name. A mask then follows.
                self._always.update(map(str, each.log_files + each.database_patterns))
            await self._ask(always=list(self._always))
            launch, binds = await asyncio.to_thread(with_stand_ins, launch, storages, _command("enter"))
        except OSError as error:
            raise ZenithError(
                f"Other conversations cannot be hidden from the agent, as {error.filename} cannot be written "
                f"({error.strerror}). Make it writable, or make room on its disk."
            ) from error
        argv = [*_command("enter"), *_addresses(self._held), *binds, "--", program, *launch.argv[1:]]
        return dataclasses.replace(launch, argv=argv, env=launch.env | variables)

    def compartment(self, pid: int) -> int | None:
        """A number shared by all the processes of one launch; None outside the guard. Raises `OSError`."""
        if sys.platform != "linux":
            return None
        import fcntl

        ours = os.fstat(self._held[0]).st_ino
        with contextlib.ExitStack() as opened:
            descriptor, below = os.open(f"/proc/{pid}/ns/user", os.O_RDONLY), 0
            opened.callback(os.close, descriptor)
            while (inode := os.fstat(descriptor).st_ino) != ours:
                try:
                    descriptor, below = fcntl.ioctl(descriptor, NS_GET_PARENT), inode
                except PermissionError:  # the top, as far as we may look
                    return None
                opened.callback(os.close, descriptor)
            return below

    async def tell_ripgrep(self, private: PrivatePaths) -> None:
        if private.everything != self._skipped:
            self._skipped = private.everything
            await asyncio.to_thread(ripgrep.skip, self._root, private.files | private.folders)

    async def _ask(self, **request: list[str]) -> list[str]:
        async with self._lock:
            if not self._held:
                raise ZenithError("the guard has stopped")
            if not self._daemon:
                await self._start_daemon()
            return await self._exchange(request)

    async def _start_daemon(self) -> asyncio.subprocess.Process:
        plan = await asyncio.to_thread(_plan, self._root)
        daemon = self._daemon = await asyncio.create_subprocess_exec(
            *_command("mask_daemon"),
            *_addresses(self._held),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd="/",
            limit=LONGEST_MESSAGE,
        )
        self._answers = asyncio.Queue()
        in_background(self._listen(daemon, self._answers))
        await self._exchange(plan | {"always": list(self._always), "beneath": _addresses(self._beneath)})
        return daemon

    async def _exchange(self, request: dict[str, list[str]]) -> list[str]:
        """Cancel this only before `close`: its answer would be taken for the next request's."""
        if self._daemon and self._daemon.stdin:
            self._daemon.stdin.write(json.dumps(request).encode() + b"\n")
        answer = await self._answers.get()
        if answer is None or answer["error"]:
            raise ZenithError(answer["error"] if answer else "the guard's daemon ended unexpectedly")
        with contextlib.suppress(OSError):  # it has just been killed
            lost, self._beneath = self._beneath, [os.open(path, os.O_RDONLY) for path in answer["beneath"]]
            for descriptor in lost:
                os.close(descriptor)
        return list(answer["strays"])

    async def _listen(
        self, daemon: asyncio.subprocess.Process, answers: asyncio.Queue[dict[str, Any] | None]
    ) -> None:
        assert daemon.stdout
        has_worked = False
        async for line in daemon.stdout:
            if "changed" in (message := json.loads(line)):
                self._on_change(message["changed"])
            else:
                has_worked = not message["error"]
                answers.put_nowait(message)
        await daemon.wait()
        self._daemon = None
        answers.put_nowait(None)
        if self._held and has_worked:
            self._on_change([str(self._root)])  # the next request starts another


def _addresses(descriptors: list[int]) -> list[str]:
    return [f"/proc/{os.getpid()}/fd/{descriptor}" for descriptor in descriptors]


def _command(module: str) -> list[str]:
    return [sys.executable, "-I", "-S", "-c", _BOOT.format(module), str(Path(paths.__file__).parents[1])]


def _plan(root: Path) -> dict[str, list[str]]:
    frozen = own_files.read_only_paths()
    renamable = {
        above for path in frozen for above in path.parents if above.parent.is_relative_to(Path.home())
    }
    places = {
        "vault": [root],
        "pin": sorted(renamable - {root, *root.parents}),
        "freeze": frozen,
        "cover": own_files.hidden_folders(),
        "stubs": [paths.state_dir(root), paths.cache_dir(root), paths.runtime_dir()],
        "windows": [paths.control_socket(root)],
        "replace": own_files.server_folders(),
        "masks": [paths.state_dir(root)],  # not in the cache, which anyone may remove
    }
    return {key: [str(path.resolve()) for path in value] for key, value in places.items()}
