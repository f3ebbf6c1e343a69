"""Every check but the terminal's, all at once."""

import asyncio
from collections.abc import Awaitable, Iterator, Mapping
from pathlib import Path

from zenith_tui.agents.executables import installed
from zenith_tui.agents.guard.diagnosis import diagnose
from zenith_tui.agents.launch import LaunchContext
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.index.index import Index
from zenith_tui.vault.index.index_requests import DescribeIndex
from zenith_tui.vault.kinds import is_note
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.vault.text import decode
from zenith_tui.wording import counted, some_of
from zenith_tui.workspace.doctor import agent_checks, system_checks
from zenith_tui.workspace.doctor.findings import Finding, Topic, bad_setting
from zenith_tui.workspace.endpoints import Endpoints

INDEX_PATIENCE = 10.0
NAMES_SHOWN = 5
INVALID_NOTES_SHOWN = 200


async def examine_running(
    config: Config, profiles: Profiles, index: Index, endpoints: Endpoints, env: Mapping[str, str]
) -> list[Finding]:
    context = LaunchContext(config.vault, env, "", endpoints.mcp_url, endpoints.ide_port, config.settings)
    return [*await system_checks.listening(context), *await _examine(config, profiles, index, context)]


async def examine_stopped(vault: Path, env: Mapping[str, str]) -> list[Finding]:
    config = Config(vault)
    context = LaunchContext(vault, env, "", None, None, config.settings)
    index = Index(config)
    try:
        return [
            *system_checks.free_port(config.settings),
            *await _examine(config, Profiles(), index, context),
        ]
    finally:
        await index.close()


async def _examine(config: Config, profiles: Profiles, index: Index, context: LaunchContext) -> list[Finding]:
    locks = system_checks.lock_files(context.env, context.ide_port)
    groups = await asyncio.gather(
        *(_tried("Agents", _agent(profile, config, profiles, context)) for profile in profiles.all.values()),
        _tried("Terminal", system_checks.backend(context)),
        _tried("Server", asyncio.to_thread(lambda: list(locks))),
        _tried("Notes", _notes(config.vault, index)),
        _tried("Notes", asyncio.to_thread(_encodings, config.vault)),
        _tried("Privacy", _privacy(config, profiles, context.env)),
    )
    return [*_settings(config, profiles), *(finding for group in groups for finding in group)]


async def _tried(topic: Topic, check: Awaitable[list[Finding]]) -> list[Finding]:
    """A machine that needs the doctor may fail any check, and the others are still wanted."""
    try:
        return await check
    except ZenithError as error:
        return [Finding(topic, "problem", str(error))]
    except OSError as error:
        fix = "Check that folder's permissions, and the disk's free space."
        return [Finding(topic, "problem", str(error), fix)]


async def _agent(
    profile: Profile, config: Config, profiles: Profiles, context: LaunchContext
) -> list[Finding]:
    is_chosen = profile.name in (config.settings.default_profile, config.settings.chat_profile)
    is_wanted = is_chosen or profile.key or profiles.file(profile.name).exists()
    return await agent_checks.examine(profile, context, optional=not is_wanted)


def _settings(config: Config, profiles: Profiles) -> Iterator[Finding]:
    problems = [*config.problems, *profiles.problems]
    for key in ("default_profile", "chat_profile"):
        if (name := getattr(config.settings, key)) and name not in profiles.broken:
            try:
                profiles.get(name)
            except ZenithError as error:
                problems.append(f"{config.sources[key]}: {key}: {error}")
    yield from map(bad_setting, problems)
    if not problems:
        text = f"The files of settings and profiles are well formed: {config.file('user').parent}"
        yield Finding("Settings", "ok", text)


async def _notes(vault: Path, index: Index) -> list[Finding]:
    try:
        if not await index.wait(INDEX_PATIENCE) and index.progress:
            done, total = index.progress
            return [Finding("Notes", "ok", f"The index is being built: {done:,} of {total:,} files.")]
        status = await index.ask(DescribeIndex(for_user=True))
    except ZenithError as error:
        fix = "`zenith-tui config` shows the cache, which is safe to delete."
        return [Finding("Notes", "problem", str(error), fix)]
    size = f"{status.bytes / 1e6:.1f} MB"
    found = [Finding("Notes", "ok", f"{counted(status.notes, 'note')} in the index ({size}): {status.path}")]
    if not status.notes:
        found.append(
            Finding("Notes", "warning", f"No notes in {vault}.", "Start in your vault, or pass --vault.")
        )
    if status.unreadable:
        text = (
            f"{counted(len(status.unreadable), 'unreadable note')}: {some_of(status.unreadable, NAMES_SHOWN)}"
        )
        found.append(
            Finding("Notes", "warning", text, "Check their permissions and size. Agents do not get them.")
        )
    return [*found, await _meaning(index)]


async def _meaning(index: Index) -> Finding:
    status = await index.wait_for_meaning(to_finish=False)
    text, fix = status.explain()
    if status.state == "failed":
        return Finding("Notes", "warning", text, fix)
    return Finding("Notes", "ok", f"{text} {fix}".strip())


def _encodings(vault: Path) -> list[Finding]:
    notes = (
        (path, decode(disk.read_if_able(vault, path) or b"")) for path in filter(is_note, disk.walk(vault))
    )
    if not (invalid := [path for path, note in notes if note.has_stray_bytes or note.binary]):
        return []
    text = f"{counted(len(invalid), 'note')} not in valid UTF-8: {some_of(invalid, INVALID_NOTES_SHOWN)}"
    fix = "Retype the damaged characters, or convert a note in an older encoding, as with iconv."
    return [Finding("Notes", "warning", text, fix)]


async def _privacy(config: Config, profiles: Profiles, env: Mapping[str, str]) -> list[Finding]:
    settings, policy = config.settings, PrivacyPolicy.of(config)
    if problem := await asyncio.to_thread(policy.problem):
        return [
            Finding("Privacy", "problem", "Agents get no notes, as it is unknown which are private.", problem)
        ]
    private = await asyncio.to_thread(policy.private_files)
    marks = ", ".join([*settings.private_tags, *settings.private_folders])
    names = f": {some_of(sorted(private), NAMES_SHOWN)}" if private else "."
    found = [Finding("Privacy", "ok", f"{counted(len(private), 'private note')} ({marks}){names}")]
    for folder in settings.private_folders:
        if not policy.moves.has_met(folder):
            text = f"The private folder {folder} is not in this vault."
            found.append(Finding("Privacy", "warning", text, "Check its spelling in private_folders."))
    programs = await installed(profiles.all.values(), env)
    verdicts = await diagnose(config, [profiles.all[name] for name, path in programs.items() if path])
    return [*found, *(Finding("Privacy", "ok" if good else "warning", text) for good, text in verdicts)]
