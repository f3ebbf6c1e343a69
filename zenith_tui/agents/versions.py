"""Which version of a CLI is installed, and what of its profile's `[needs]` that lacks."""

import asyncio
import contextlib
import hashlib
import os
import re
import time
from collections.abc import Mapping, Sequence

from zenith_tui import paths
from zenith_tui.agents.ask_program import ask_program
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import CliFeature
from zenith_tui.errors import ZenithError
from zenith_tui.storage import Record, load_record, save_record

FEATURES: dict[CliFeature, str] = {
    "pane": "a pane",
    "status": "showing whether it works or waits",
    "review": "review",
    "vault_tools_only": "vault tools only",
    "path_rules": "the rules that hide private notes",
    "chat": "the chat",
    "inline": "inline commands",
}
PATIENCE, BRIEF_PATIENCE = 30.0, 3.0
RECENT_SECONDS = 600.0
"""A wrapper or a version manager's shim stays the same file while the CLI behind it changes."""
VERSIONS_KEPT = 50
# At most two words before it: warnings from Node, npm and shells hold numbers too.
_VERSION_LINE = re.compile(r"^(?:[\w.@/-]+,? ){0,2}(?:CLI )?v?(\d+(?:\.\d+)+)", re.MULTILINE)

_asking: dict[str, asyncio.Task[str]] = {}


class KnownVersions(Record):
    """A cache, as a CLI may take a second to answer."""

    seen: dict[str, tuple[str, float]] = {}  # noqa: RUF012 - msgspec copies it
    """By a digest of the command and its file: the version, and when it was asked for."""


def version_in(output: str) -> str:
    """Empty if there is none."""
    return "".join(_VERSION_LINE.findall(output)[-1:])


def shortfall(profile: Profile, version: str, features: Sequence[CliFeature]) -> tuple[str, str] | None:
    """What this version lacks of `features`, and the way out."""
    oldest = profile.needs.versions
    if version:
        lacking = [
            each for each in features if oldest.get(each) and _numbers(version) < _numbers(oldest[each])
        ]
    else:  # it lacks what an old one would pass over in silence; the rest fails aloud
        lacking = [each for each in features if oldest.get(each) and each in profile.needs.silent]
    if not lacking:
        return None
    needed = max((oldest[feature] for feature in lacking), key=_numbers)
    *others, last = (FEATURES[feature] for feature in lacking)
    uses = f"{', '.join(others)} and {last}" if others else last
    if not version:
        cause = f"{profile.title} does not tell its version, and must be {needed} or later for {uses}."
        return cause, "Make its profile's `version` arguments print it, or change `[needs]` there."
    how = profile.update_hint or profile.install_hint
    cause = f"{profile.title} {version} is too old for {uses}: that needs {needed} or later."
    return cause, f"Update it: {how}" if how else "Update it."


async def check(
    profile: Profile, argv: Sequence[str], env: Mapping[str, str], features: Sequence[CliFeature]
) -> str:
    """The version that `argv` prints. Only a remembered one that has all of `features` is not asked again."""
    features = [feature for feature in features if profile.needs.versions.get(feature)]
    if not features or not profile.version:
        return ""
    is_critical = any(feature in profile.needs.silent for feature in features)
    key, (version, asked_at) = await asyncio.to_thread(_remembered, argv, env)
    is_recent = 0 <= time.time() - asked_at < RECENT_SECONDS
    if (is_recent or (version and not is_critical)) and not shortfall(profile, version, features):
        return version
    if key not in _asking:  # restored panes all start at once
        _asking[key] = asyncio.create_task(_ask(key, argv, env, PATIENCE if is_critical else BRIEF_PATIENCE))
        _asking[key].add_done_callback(lambda _: _asking.pop(key))
    return await asyncio.shield(_asking[key])


async def _ask(key: str, argv: Sequence[str], env: Mapping[str, str], patience: float) -> str:
    reply = await ask_program(argv, env, patience)
    version = version_in(reply.output) if reply.status == 0 else ""
    await asyncio.to_thread(_remember, key, version)
    return version


def _remembered(argv: Sequence[str], env: Mapping[str, str]) -> tuple[str, tuple[str, float]]:
    try:
        file = os.stat(argv[0])
    except OSError as error:
        raise ZenithError(f"Cannot run {argv[0]}: {error.strerror}.") from error
    identity = (list(argv), env.get("PATH"), file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns)
    key = hashlib.sha256(ascii(identity).encode()).hexdigest()
    return key, _known().get(key, ("", 0.0))


def _remember(key: str, version: str) -> None:
    others = [item for item in _known().items() if item[0] != key][-VERSIONS_KEPT:]
    with contextlib.suppress(OSError):
        folder = paths.private_dir(paths.cache_root())
        save_record(
            folder / "versions.json", KnownVersions(seen=dict(others) | {key: (version, time.time())})
        )


def _known() -> dict[str, tuple[str, float]]:
    try:
        return load_record(paths.cache_root() / "versions.json", KnownVersions).seen
    except (OSError, ZenithError):
        return {}


def _numbers(version: str) -> list[int]:
    return [*map(int, version.split(".")), 0, 0][:3]
