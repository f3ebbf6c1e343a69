"""From a profile to the command that runs it: found, connected to the vault, restricted, and resumed."""

import asyncio
import dataclasses
import glob
import os
import sys
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zenith_tui.agents import launch_files, versions
from zenith_tui.agents.ask_program import ask_program
from zenith_tui.agents.config_entry import keep_entry
from zenith_tui.agents.conversations import transcripts
from zenith_tui.agents.conversations.readers import is_resumable
from zenith_tui.agents.conversations.transcript_reader import StoredConversation, TranscriptReader
from zenith_tui.agents.environment import environment_for, proxy_exceptions, shell_arguments, user_shell
from zenith_tui.agents.executables import NotInstalled, find
from zenith_tui.agents.headless import fragments as headless
from zenith_tui.agents.launch_modes import InChat, InPane, Mode
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import CliFeature, ConfigKey, Fragment
from zenith_tui.agents.templates import expanded, filled, merged
from zenith_tui.config import Settings
from zenith_tui.config.toml_files import read_toml
from zenith_tui.errors import ZenithError
from zenith_tui.vault.presence import VaultGone

FORK_PATIENCE = 60.0


@dataclass(frozen=True)
class LaunchContext:
    vault: Path
    env: Mapping[str, str]
    token: str
    mcp_url: str | None
    ide_port: int | None
    settings: Settings
    mode: Mode = field(default_factory=InPane)
    cwd: Path | None = None
    """By default the profile's own folder."""
    trusted: bool = False
    """The user lets a CLI that would not ask load the hooks and servers of that folder."""


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str]
    cwd: Path
    profile: Profile
    context: LaunchContext
    conversation: str | None = None
    resumed: bool = False
    reviewed: bool = False
    """Its own edits and commands ask first."""
    notices: list[str] = field(default_factory=list)
    command: tuple[str, ...] = ()
    fragments: tuple[Fragment, ...] = ()
    """`argv` is made of `command` and these, whose placeholders are filled in except for files."""
    lend: Callable[[TranscriptReader, StoredConversation], Callable[[], None] | None] | None = None
    """Under the Linux guard: shows it another conversation, and gives what takes that back. Both block."""
    leave: Callable[[str], None] = lambda _: None
    """Hides from it whatever others add to a conversation that it has left. Blocks."""
    publish: Callable[[], None] = lambda: None
    """Puts what it has written of its conversation where readers look, if the guard keeps that apart."""
    clean_up: Callable[[], None] = lambda: None
    """For when its program has ended. Both block."""

    async def extended(self, *fragments: Fragment) -> "Launch":
        """With more added. Of their placeholders, only `{file.NAME}` is replaced."""
        return await asyncio.to_thread(assembled, self, (*self.fragments, *fragments))

    def asking(self, args: Sequence[str]) -> list[str]:
        """The command that puts a question, such as `--version`, to the CLI."""
        program, *own = self.command
        first = self.profile.words[0]
        # Options meant for a session would get in the way; a launcher such as npx needs its arguments.
        words = [*args] if Path(first).stem == self.profile.kind else [*own, *args]
        return [program, *(shell_arguments(first, words) if isinstance(self.profile.command, str) else words)]

    async def require(self, *features: CliFeature) -> None:
        """Refuse if the installed version lacks one of these."""
        if problem := await self.shortfall(*features):
            raise ZenithError(problem)

    async def shortfall(self, *features: CliFeature) -> str:
        version = await versions.check(self.profile, self.asking(self.profile.version), self.env, features)
        return " ".join(versions.shortfall(self.profile, version, features) or ())


def profile_folder(profile: Profile, vault: Path, env: Mapping[str, str]) -> Path:
    return vault / expanded(profile.cwd, environment_for(profile, env))


async def located(profile: Profile, context: LaunchContext) -> Launch:
    """The profile's own command, with its environment and folder, and nothing added yet."""
    env = environment_for(profile, context.env)
    values = _values(context, env)
    env |= {name: filled(env[name], values) for name in profile.env}
    if not context.vault.is_dir():
        raise VaultGone(context.vault)
    own_folder = profile_folder(profile, context.vault, context.env)
    if not (cwd := context.cwd or own_folder).is_dir():
        raise ZenithError(f"{profile.title}: cwd: {cwd} is not a folder. Create it, or change the profile.")
    # Not in `cwd`: a folder that was merely chosen to work in must not decide what runs.
    if not (found := await find(profile, env, own_folder)):
        raise NotInstalled(profile)
    if found.more_path:
        folders = [*env.get("PATH", os.defpath).split(os.pathsep), *found.more_path]
        env["PATH"] = os.pathsep.join(dict.fromkeys(folders))
    env |= proxy_exceptions(env, context.mcp_url)
    env |= {"PWD": str(cwd), "ZENITH_TOKEN": context.token, "ZENITH_VAULT": str(context.vault)}
    pane_id = context.mode.pane_id if isinstance(context.mode, InPane) else None
    optional = {"ZENITH_PANE": pane_id, "ZENITH_MCP_URL": context.mcp_url}
    env |= {name: str(value) for name, value in optional.items() if value is not None}
    own_args = profile.words[1:]
    # Only a profile's file holds placeholders: in a note's name, given to an editor, braces are text.
    command = (str(found.program), *(filled(own_args, values) if profile.name else own_args))
    return Launch(list(command), env, cwd, profile, context, command=command)


async def completed(launch: Launch) -> Launch:
    """A located launch with all that its mode adds."""
    profile, context, mode = launch.profile, launch.context, launch.context.mode
    if isinstance(mode, InPane):
        return await _for_pane(launch, mode)
    own = headless.fragments(profile, mode, context.settings, launch.env, trusted=context.trusted)
    await launch.require("chat" if isinstance(mode, InChat) else "inline")
    connection = await _connection(launch) if is_connected_by_recipe(profile, mode) else []
    return await launch.extended(*_filled(launch, connection), *own)


def is_connected_by_recipe(profile: Profile, mode: Mode) -> bool:
    """Whether `[launch]` is what gives it the vault tools."""
    if isinstance(mode, InChat):
        return not headless.dialect_of(profile).takes_servers
    return isinstance(mode, InPane)


async def pane_restriction(launch: Launch) -> Fragment | None:
    """What makes it ask first, or turns its tools off. Raises if this CLI cannot run in a pane as it must."""
    profile, context, recipe = launch.profile, launch.context, launch.profile.launch
    if profile.vault_tools_only and not recipe.vault_tools_only:
        raise ZenithError(
            f"{profile.title} has vault_tools_only, but nothing says how to turn its own tools off. "
            "Add a [launch.vault_tools_only] table to the profile, or remove the key."
        )
    if not (profile.vault_tools_only or context.settings.require_approval):
        await launch.require("pane")
        return None
    feature: CliFeature = "vault_tools_only" if profile.vault_tools_only else "review"
    await launch.require("pane", feature)
    if found := [file for each in recipe.ignored_beside for file in glob.glob(expanded(each, launch.env))]:
        raise ZenithError(
            f"{profile.title} would ignore the rules for {versions.FEATURES[feature]}, given {found[0]}. "
            "Use another agent, or put such rules there and empty `launch.ignored_beside` in the profile."
        )
    return recipe.vault_tools_only if profile.vault_tools_only else recipe.review


async def _for_pane(launch: Launch, mode: InPane) -> Launch:
    context, recipe = launch.context, launch.profile.launch
    restriction = await pane_restriction(launch)
    if problem := await launch.shortfall("status"):
        launch.notices.append(problem)
    if mode.fork and mode.conversation:
        launch, resuming = await _forked(launch, mode.conversation)
    else:
        launch, resuming = await asyncio.to_thread(_with_conversation, launch, mode.conversation)
    hooks = recipe.hooks if context.mcp_url else None
    ide = recipe.ide if context.ide_port else None
    chosen = [resuming, recipe.pane, *await _connection(launch), hooks, ide, restriction]
    launch = dataclasses.replace(launch, reviewed=restriction is not None)
    return await launch.extended(*_filled(launch, chosen))


async def _connection(launch: Launch) -> list[Fragment | None]:
    profile, recipe = launch.profile, launch.profile.launch
    launch.notices.extend(await asyncio.to_thread(keep_entry, profile, launch.context.vault, launch.cwd))
    over_http = launch.context.mcp_url and not (recipe.stdio_if and _has_key(recipe.stdio_if, launch.env))
    if connect := (recipe.connect if over_http else None) or recipe.connect_stdio:
        return [recipe.server, connect]
    if recipe.connect:
        launch.notices.append(f"{profile.title} has no vault tools while the http setting is off.")
    return []


def _has_key(wanted: ConfigKey, env: Mapping[str, str]) -> bool:
    try:
        found: Any = read_toml(Path(expanded(wanted.file, env)))
        for part in wanted.key.split("."):
            found = found[part]
    except (ZenithError, KeyError, TypeError):
        return False
    return True


def _filled(launch: Launch, fragments: list[Fragment | None]) -> list[Fragment]:
    values = _values(launch.context, launch.env) | {"conversation": launch.conversation or ""}
    return [each.filled(values) for each in fragments if each]


def _values(context: LaunchContext, env: Mapping[str, str]) -> dict[str, str]:
    url = context.mcp_url or ""
    return {
        "vault": str(context.vault),
        "shell": user_shell(env),
        "python": sys.executable,
        "mcp_url": url,
        "hook_url": url and f"{url.removesuffix('/mcp')}/hook",
        "ide_port": str(context.ide_port or ""),
    }


def _with_conversation(launch: Launch, wanted: str | None) -> tuple[Launch, Fragment | None]:
    recipe = launch.profile.conversation
    if wanted and recipe and is_resumable(recipe, launch.env, wanted):
        return dataclasses.replace(launch, conversation=wanted, resumed=True), recipe.resume
    if wanted:
        launch.notices.append(f"{launch.profile.title} no longer has its conversation, so it starts afresh.")
    if recipe and recipe.start:
        return dataclasses.replace(launch, conversation=str(uuid.uuid4())), recipe.start
    return launch, None


async def _forked(launch: Launch, original: str) -> tuple[Launch, Fragment | None]:
    recipe, title, values = launch.profile.conversation, launch.profile.title, {"conversation": original}
    if not recipe or not (recipe.fork or recipe.fork_command):
        raise ZenithError(f"{title}'s profile does not say how to fork a conversation. Resume it instead.")
    if recipe.fork:
        return launch, recipe.fork.filled(values)
    command = launch.asking(filled(recipe.fork_command, values))
    status, output = await ask_program(command, launch.env, FORK_PATIENCE)
    for word in transcripts.ID.findall(output) if status == 0 else ():
        if word != original and await asyncio.to_thread(is_resumable, recipe, launch.env, word):
            return dataclasses.replace(launch, conversation=word, resumed=True), recipe.resume
    raise ZenithError(f"{title} could not fork the conversation: {output[-300:]}")


def assembled(launch: Launch, fragments: tuple[Fragment, ...]) -> Launch:
    """With these in place of its own. Blocks."""
    contents: dict[str, Any] = {}
    args: list[str] = []
    env: dict[str, str] = {}
    for fragment in fragments:
        contents = merged(contents, fragment.files, join_lists=True)
        args += [arg for arg in fragment.args if not ("{file." in arg and arg in args)]
        for name, value in fragment.env.items():
            earlier = env.get(name, launch.env.get(name))
            is_merged = earlier and name in launch.profile.launch.json_env
            env[name] = launch_files.merged_json(name, earlier or "", value) if is_merged else value
    files: dict[str, str] = {}
    for name in sorted(contents, key=lambda name: "{file." in str(contents[name])):  # one may name another
        files[f"file.{name}"] = str(launch_files.store(name, filled(contents[name], files)))
    overruled = [option for fragment in fragments for option in fragment.overrules]
    program, args = (
        launch.command[0],
        [*launch_files.without(overruled, launch.command[1:]), *filled(args, files)],
    )
    line = launch.profile.words[0] if isinstance(launch.profile.command, str) else ""
    folder = profile_folder(launch.profile, launch.context.vault, launch.context.env)
    for option in launch.profile.launch.single_options:
        in_line = launch_files.given_in_line(option, line, launch.env)
        args = launch_files.given_once(option, [*in_line, *args], folder)
    if line:
        args = shell_arguments(launch_files.line_without(overruled, line), args)
    argv = [program, *args]
    return dataclasses.replace(launch, argv=argv, env=launch.env | filled(env, files), fragments=fragments)
