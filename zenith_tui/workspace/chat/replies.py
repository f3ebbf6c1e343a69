"""Getting a chat message answered: what goes with it, what the agent may do, and the run."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, get_args

from zenith_tui.agents.headless.exchange import Exchange, Prompt, SlashCommand, ToolServer
from zenith_tui.agents.headless.fragments import dialect_of, recipe_of, slash_commands
from zenith_tui.agents.headless.run import ConversationLost, converse
from zenith_tui.agents.headless.run_events import ConversationOpened, Event, Report, Returned
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.launch_modes import InChat
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import Ability
from zenith_tui.config import Config
from zenith_tui.signals import Signal, in_background
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.approval import Decision
from zenith_tui.vault.history.history import History
from zenith_tui.workspace.chat.attachments import BRIEFING, UNDONE, Attacher
from zenith_tui.workspace.chat.transcript import Transcript, Turn
from zenith_tui.workspace.chat.turn_edits import TurnEdits
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.folder_trust import needs_trust
from zenith_tui.workspace.launcher import Launcher
from zenith_tui.workspace.reviews import Reviews

# These put their changes to review themselves.
_VAULT_TOOLS = "mcp__zenith__"


class Replies:
    def __init__(
        self,
        config: Config,
        launcher: Launcher,
        attacher: Attacher,
        clients: Clients,
        history: History,
        reviews: Reviews,
        withheld: Callable[[Sequence[Turn], Profile], Awaitable[list[Turn]]],
    ) -> None:
        """`withheld` gives those of the chat's turns that a new agent must not be told of."""
        self.actor = Actor("Chat")
        self.attacher = attacher
        self.edited: Signal[()] = Signal()
        self._config, self._launcher, self._clients = config, launcher, clients
        self._history, self._reviews, self._withheld = history, reviews, withheld
        self._given: list[str] = []
        """The tools that the settings give the agent now running, which is permission enough."""
        self._shells: list[str] = []

    @property
    def waits_for_review(self) -> bool:
        return self._reviews.waits_for(self.actor)

    async def models(self, profile: Profile) -> list[str]:
        return await self._launcher.models(profile)

    async def commands(self) -> list[SlashCommand]:
        return await asyncio.to_thread(slash_commands, self._config, self._launcher.env)

    async def decide(self, tool: str, arguments: dict[str, Any]) -> Decision:
        """What the agent may do when its CLI asks, as it would ask in a terminal."""
        if tool in self._shells and self._config.settings.require_approval:
            title, text = "Run a command", str(arguments.get("command", arguments))
        elif tool in self._given or tool.startswith(_VAULT_TOOLS):
            return Decision("approved")
        else:
            title, text = f"Use {tool}", json.dumps(arguments, indent=2, ensure_ascii=False)
        return await self._reviews.confirm(self.actor, title, text, self.actor.patience)

    async def answer(
        self, turn: Turn, profile: Profile, transcript: Transcript, attached: Sequence[str], report: Report
    ) -> None:
        """One at a time."""
        try:
            await self._run(turn, profile, transcript, attached, report)
        except ConversationLost as error:
            turn.notice(f"{error} It was given the chat's own copy.")
            transcript.forget_conversation()
            await self._run(turn, profile, transcript, attached, report)

    async def _run(
        self, turn: Turn, profile: Profile, transcript: Transcript, attached: Sequence[str], report: Report
    ) -> None:
        mode = InChat(await self._abilities(turn, profile), transcript.conversation)
        recipe = recipe_of(profile)
        self._given, self._shells = recipe.tools_for(mode.abilities), recipe.tools.get("bash", [])
        unknown = [each for each in transcript.turns if each.answered and not each.known]
        unknown = [each for each in unknown if each.state in ("done", "stopped")]
        withheld = [] if mode.conversation else await self._withheld(unknown, profile)
        if withheld:
            turn.notice(f"{profile.title} is not told of the earlier turns that may hold private text.")
        recap = await self.attacher.recap([each for each in unknown if each not in withheld])
        sections = ["" if mode.conversation else BRIEFING, recap, *attached]
        sections.append(UNDONE if transcript.untold_undo else "")
        sessions: list[str] = []
        self.actor.rename(f"Chat ({profile.title})")
        edits = TurnEdits(self._history, turn, self.actor.name, self.edited.emit)

        def take(event: Event) -> None:
            if isinstance(event, ConversationOpened):
                sessions.append(event.id)
            report(event)
            if isinstance(event, Returned):
                others = [card for card in turn.cards if card.state == "running"]
                in_background(edits.collect([card for card in turn.cards if card.id == event.id] + others))

        token = self._clients.issue_token(self.actor)
        self._history.begin_turn(self.actor)
        try:
            async with self._launcher.headless(profile, mode, token=token) as (job, launch):
                context = launch.context
                for notice in launch.notices:
                    turn.notice(notice)
                if needs_trust(profile, mode, context.settings) and not (
                    context.trusted or mode.conversation
                ):
                    turn.notice(f"{profile.title} runs without this vault's settings, hooks and servers.")
                prompt = Prompt("\n\n".join(filter(None, sections)), await self._request(turn.prompt, launch))
                server = ToolServer(context.vault, context.mcp_url, token)
                exchange = Exchange(prompt, launch.cwd, take, self._permit, mode.conversation, server)
                await converse(job, profile, exchange)
        finally:
            self._clients.revoke(token)
            self._history.end_turn(self.actor)
            if sessions and turn.answered:
                transcript.mark_told(sessions[-1], unknown)
            # A stop may come between a write and its result.
            await edits.collect(turn.cards[::-1])
        # A CLI that is stopped in mid-sentence saves none of it, so such a turn stays unknown.
        transcript.mark_known(turn)

    async def _permit(self, tool: str, arguments: dict[str, Any]) -> bool:
        return (await self.decide(tool, arguments)).approved

    async def _abilities(self, turn: Turn, profile: Profile) -> set[Ability]:
        settings = self._config.settings
        abilities = {ability for ability in get_args(Ability) if getattr(settings, f"chat_{ability}")}
        if "bash" in abilities and (reason := await self._why_no_shell(profile)):
            turn.notice(f"Bash is off, since {reason}.")
            abilities.remove("bash")
        return abilities

    async def _why_no_shell(self, profile: Profile) -> str:
        settings = self._config.settings
        if profile.vault_tools_only:
            return f"{profile.title} has vault_tools_only"
        if settings.read_only:
            return "the vault is read-only"
        if settings.require_approval and not recipe_of(profile).asks_before_bash:
            return f"review is on and {profile.title} cannot ask before each command"
        if not await self._launcher.allows_shell(profile):
            return "nothing here could keep it from your private notes"
        return ""

    async def _request(self, message: str, launch: Launch) -> str:
        """The message, with a slash command spelled out unless the CLI knows it."""
        if not message.startswith("/"):
            return message
        name, *arguments = message.split(maxsplit=1)
        commands = await self.commands()
        if not (command := next((each for each in commands if f"/{each.name}" == name), None)):
            return message
        is_loaded = command.scope == "user" or (launch.context.trusted and launch.cwd == self._config.vault)
        if is_loaded and dialect_of(launch.profile).slash_commands:
            return message
        return command.expand("".join(arguments))
