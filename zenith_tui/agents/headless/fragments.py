"""What a profile's `[headless]` table adds to its command, for one chat message or inline command."""

import itertools
from collections.abc import Mapping, Set
from pathlib import Path

from zenith_tui.agents.clis.claude import stream_json
from zenith_tui.agents.clis.codex import app_server
from zenith_tui.agents.headless import acp
from zenith_tui.agents.headless.exchange import Dialect, SlashCommand, talk_in_plain_text
from zenith_tui.agents.launch_modes import InChat, Inline
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import Ability, Fragment, Headless
from zenith_tui.config import Config, Settings
from zenith_tui.errors import ZenithError

DIALECTS = {
    "acp": acp.DIALECT,
    "claude": stream_json.DIALECT,
    "codex": app_server.DIALECT,
    "text": Dialect(talk_in_plain_text),
}


def recipe_of(profile: Profile) -> Headless:
    if profile.headless is None:
        raise ZenithError(
            f"{profile.title} cannot chat, as its profile has no [headless] table. "
            "Choose another agent in the chat's options, or set chat_profile."
        )
    if ignored := [option for option in profile.headless.ignores if _option(profile, option) is not None]:
        raise ZenithError(
            f"{profile.title} would ignore {ignored[0]} in the chat, and might send notes to another model. "
            "Make that choice in its own configuration file, or choose another agent in the chat's options."
        )
    return profile.headless


def dialect_of(profile: Profile) -> Dialect:
    return DIALECTS[recipe_of(profile).protocol]


def slash_commands(config: Config, env: Mapping[str, str]) -> list[SlashCommand]:
    """Of every CLI, since any agent can be sent one spelled out."""
    finders = filter(None, (dialect.slash_commands for dialect in DIALECTS.values()))
    return [command for find in finders for command in find(config, env)]


def runnables(cwd: Path, vault: Path) -> dict[str, str]:
    """For every CLI, since a profile may run one behind another protocol."""
    return {file: part for each in DIALECTS.values() for file, part in each.runnables(cwd, vault).items()}


def takes_model(profile: Profile) -> bool:
    recipe = profile.headless
    return recipe is not None and (recipe.model is not None or DIALECTS[recipe.protocol].takes_model)


def chosen_model(profile: Profile) -> str | None:
    return profile.chat_model or _option(profile, "--model") or _option(profile, "-m")


def _option(profile: Profile, name: str) -> str | None:
    """What follows this option in the profile's command."""
    words = profile.command.split() if isinstance(profile.command, str) else profile.command
    if not name.startswith("--"):  # before the CLI's name it would be another program's, as in `python -m`
        words = list(itertools.dropwhile(lambda word: profile.kind not in Path(word).name, words))
    for word, following in itertools.pairwise([*words, ""]):
        if word == name or word.startswith(f"{name}="):
            return (following if word == name else word.partition("=")[2]).strip("'\"")
    return None


def fragments(
    profile: Profile, mode: InChat | Inline, settings: Settings, env: Mapping[str, str], *, trusted: bool
) -> list[Fragment]:
    recipe, dialect = recipe_of(profile), dialect_of(profile)
    abilities: Set[Ability]
    if isinstance(mode, InChat):
        own, abilities, conversation = [recipe.chat], mode.abilities, mode.conversation
    else:
        # The user's settings stay, as they may hold the login and the model.
        abilities = {"user_settings"} if settings.chat_user_settings else set()
        own, conversation = [recipe.inline, dialect.without_servers(env)], None
    sources = {
        "user": "user_settings" in abilities,
        "project": trusted and settings.chat_project_settings,
        "local": trusted and settings.chat_local_settings,
    }
    on = recipe.tools_for(abilities)
    values = dialect.placeholders(env) | {
        "tools_on": ",".join(on),
        "tools_off": ",".join(tool for tools in recipe.tools.values() for tool in tools if tool not in on),
        "sources": ",".join(name for name, wanted in sources.items() if wanted),
        "conversation": conversation or "",
        "model": profile.chat_model,
    }
    resumes = conversation and dialect.resumes_by_option
    chosen = [
        Fragment(args=recipe.args),
        *own,
        *(fragment for ability, fragment in recipe.without.items() if ability not in abilities),
        profile.conversation.resume if resumes and profile.conversation else None,
        recipe.model if profile.chat_model else None,
        Fragment(args=recipe.last),
    ]
    return [each.filled(values) for each in chosen if each]
