"""What the guard would do for each agent in a vault, for `doctor`. It needs no host."""

import asyncio
import os
from collections.abc import Iterable

from zenith_tui.agents.guard import rules
from zenith_tui.agents.guard.private_paths import PrivatePaths
from zenith_tui.agents.guard.protected import EXPLANATIONS, GIT_IS_OFF, Kind
from zenith_tui.agents.guard.vault_guard import VaultGuard
from zenith_tui.agents.profile import Profile
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault.changes import VaultWatcher

WORKS = "The Linux guard works: private notes are masked for agents and for all that agents run."


async def diagnose(config: Config, profiles: Iterable[Profile]) -> list[tuple[bool, str]]:
    """Sentences, each with whether all is well. The Linux guard is really built, then taken down."""
    guard, settings = VaultGuard(config, VaultWatcher(config.vault)), config.settings
    try:
        if not (private := await guard.for_launch()):
            return [(True, "No note is private, so agents run without a guard.")]
        if not settings.guard:
            return [(False, "The setting guard is off, so agents' own tools can read and change them.")]
        masked = await guard.masked_namespace() is not None
    except ZenithError as error:
        return [(False, str(error))]
    finally:
        await guard.close()
    why = guard.why_no_namespace
    found = [(True, WORKS if masked else f"Each agent's own rules stand in for the Linux guard, as {why}.")]
    if private.histories:
        found.append((True, GIT_IS_OFF))
    for profile in profiles:
        if not (profile.shell or (profile.guard and masked)):
            found.append(await asyncio.to_thread(_outside_the_namespace, profile, private))
    return found


def _outside_the_namespace(profile: Profile, private: PrivatePaths) -> tuple[bool, str]:
    if not profile.guard:
        return False, f"{profile.title}: its profile says guard = false. {EXPLANATIONS[Kind.NONE]}"
    if profile.vault_tools_only:
        return True, f"{profile.title}: {EXPLANATIONS[Kind.VAULT_TOOLS]}"
    if (reach := rules.reach(profile, private, os.environ)).shell:
        return True, f"{profile.title}: {EXPLANATIONS[Kind.RULES]}"
    if reach.files:
        return True, f"{profile.title}: {EXPLANATIONS[Kind.RULES_NO_SHELL]} That is because {reach.why_not}."
    return False, f"{profile.title}: {reach.why_not}, so you choose between vault tools only and unprotected."
