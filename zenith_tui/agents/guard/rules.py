"""The guard without namespaces: the path rules that some CLIs take at launch, and keep until a restart."""

import asyncio
import contextlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from zenith_tui.agents.clis.claude import path_rules
from zenith_tui.agents.clis.codex import permission_profile
from zenith_tui.agents.clis.denials import Denials, Reach
from zenith_tui.agents.guard import own_files
from zenith_tui.agents.guard.cli_storage import LAUNCHES, MEMORIES, storages_for
from zenith_tui.agents.guard.private_paths import PrivatePaths
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.profile import Profile
from zenith_tui.windows_paths import on_mapped_drives

MOST_PATHS = 200
"""Each shell command already takes a second more here, and Claude's sandbox fails on macOS at 228."""
MOST_PATH_BYTES = 24_000
"""A macOS sandbox profile holds 64 kB, and names each path twice."""

_BY_KIND = {"claude": path_rules, "codex": permission_profile}


def reach(profile: Profile, private: PrivatePaths, env: Mapping[str, str]) -> Reach:
    """Blocks: it may try a sandbox."""
    if profile.kind not in _BY_KIND:
        return Reach(files=False, shell=False, why_not="it takes no path rules")
    places = private.everything
    too_many = len(places) > MOST_PATHS or len("".join(places).encode(errors="replace")) > MOST_PATH_BYTES
    crowded = "its sandbox cannot take so many paths (a private folder counts as one)" if too_many else ""
    found: Reach = _BY_KIND[profile.kind].reach(profile, env, crowded)
    return found


def missing_sockets(profile: Profile) -> list[str]:
    """Those that its rules cannot deny until they are there."""
    sockets = list(map(str, own_files.obsidian_sockets()))
    is_codex = _BY_KIND[profile.kind] is permission_profile
    deniable = permission_profile.deniable(sockets) if is_codex else sockets
    return [each for each in sockets if each not in deniable]


async def with_rules(
    launch: Launch, private: PrivatePaths, profiles: Iterable[Profile] = (), *, shell: bool
) -> Launch:
    """For a profile whose `reach` covers files. It is also denied what the CLIs of `profiles` store."""
    await launch.require("path_rules")
    denials = await asyncio.to_thread(_denials, launch, private, profiles, shell)
    ruled: Launch = await _BY_KIND[launch.profile.kind].denying(launch, denials)
    return ruled


def _denials(launch: Launch, private: PrivatePaths, profiles: Iterable[Profile], shell: bool) -> Denials:
    others = own_files.hidden_folders() + own_files.server_folders()
    logs, databases = list[Path](), list[Path]()
    memory, in_use = None, (launch.cwd.resolve(), launch.context.vault)
    for storage in storages_for(launch, profiles):
        with contextlib.suppress(OSError):  # a sandbox may fail on a missing path
            storage.make_places()
            storage.tell_of_memory(launch)
        for folder in storage.temporary_apart_from(in_use):
            with contextlib.suppress(OSError):
                folder.mkdir(mode=0o700, exist_ok=True)  # or one made later would be in view
                others.append(folder)
        if storage.recipe.indivisible and not storage.is_own:
            others.append(storage.folder)
            continue
        if storage.is_own:
            memory = storage.guarded_memory(launch.context.vault)
        others += [*storage.conversation_folders, *storage.log_folders, storage.folder / LAUNCHES]
        others += [each for each in (storage.folder / MEMORIES).glob("*") if each != memory]
        logs += storage.log_files
        databases += storage.database_patterns
    return Denials(
        files=_under_every_name(private.files, logs),
        folders=_under_every_name(private.folders | private.histories, others),
        patterns=databases,
        memory=memory,
        read_only=list(map(str, own_files.read_only_paths())),
        # A sandbox would make the missing folders above a path, or fail to.
        sockets=[str(each) for each in own_files.obsidian_sockets() if each.parent.is_dir()],
        shell=shell,
    )


def _under_every_name(private: Iterable[str], others: list[Path]) -> list[str]:
    """An agent in a vault on a share works on its mapped drive."""
    places = [*sorted(private), *(str(each.resolve()) for each in others)]
    return [name for place in places for name in (place, *on_mapped_drives(place))]
