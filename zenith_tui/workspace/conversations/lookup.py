"""From a pane or an id to a whole conversation, with its profile and folder.

Those come from our own records and the CLI's, and never from whoever gives the id.
"""

import asyncio

import msgspec

from zenith_tui.agents.conversations.past import PastConversation
from zenith_tui.agents.environment import Account, with_account
from zenith_tui.agents.guard.stand_ins import publish_abandoned
from zenith_tui.agents.profiles import Profiles
from zenith_tui.errors import ZenithError, printable
from zenith_tui.workspace.chat.chat import Chat
from zenith_tui.workspace.conversations.conversation_log import ConversationFacts, ConversationLog
from zenith_tui.workspace.conversations.sources import Stores, cli_source, find_stores
from zenith_tui.workspace.layout.tabs import Tabs
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.panes.pane import Pane


class FoundConversation(msgspec.Struct, frozen=True):
    past: PastConversation
    profile: str
    agent: str
    """The profile's title."""
    facts: ConversationFacts
    is_chat: bool = False


class Lookup:
    def __init__(
        self, profiles: Profiles, tabs: Tabs, outer: OuterTerminal, chat: Chat, log: ConversationLog
    ) -> None:
        self._log = log
        self._profiles, self._tabs, self._outer, self._chat = profiles, tabs, outer, chat

    def agent_title(self, profile: str) -> str:
        return found.title if (found := self._profiles.all.get(profile)) else profile or "Agent"

    async def stores(self) -> Stores:
        await self._chat.save_all()
        folders = [tab.folder for tab in self._tabs]
        return await asyncio.to_thread(
            find_stores, self._tabs.vault, self._profiles.all, self._outer.env, folders
        )

    async def of_pane(self, pane: Pane) -> FoundConversation:
        past = await pane.tracker.whole() if pane.tracker else None
        if not (past and past.turns):
            raise ZenithError(
                f"Pane {pane.id} ({pane.name}) has no conversation yet. Send it a prompt first."
                if cli_source(pane.profile, pane.env)
                else f"Pane {pane.id} ({pane.name}) keeps no transcript that can be read. Use its scrollback."
            )
        past.cwd = str(pane.folder)
        facts = await asyncio.to_thread(self._log.facts, past.id)
        return FoundConversation(past, pane.profile.name, pane.profile.title, facts)

    async def by_id(self, conversation: str) -> FoundConversation:
        stores = await self.stores()
        if conversation == "*" or not (found := await asyncio.to_thread(self._read, conversation, stores)):
            raise ZenithError(
                f"There is no conversation {printable(conversation[:80])} of this vault or its projects. "
                "Its agent may have deleted it. `zenith-tui conversation list` shows those that there are."
            )
        return found

    def with_all_shown(
        self, profile_name: str, conversation: str, account: Account | None = None
    ) -> PastConversation | None:
        """Blocks."""
        profile = self._profiles.all.get(profile_name)
        if profile and (source := cli_source(profile, with_account(self._outer.env, account or {}))):
            publish_abandoned(profile, source.reader.env, self._tabs.vault)
            return source.reader.read(conversation, keeps_shown=True)
        return None

    def _read(self, conversation: str, stores: Stores) -> FoundConversation | None:
        facts = stores.known.get(conversation, ConversationFacts())
        profile = self._profiles.all.get(facts.profile)
        own = profile and cli_source(profile, with_account(self._outer.env, facts.account))
        for source in [own, *stores.sources] if own else stores.sources:
            if past := source.reader.read(conversation):
                past.cwd, name = facts.cwd or past.cwd, past.profile or source.profile
                if stores.projects.hold(past.cwd):
                    return FoundConversation(past, name, self.agent_title(name), facts, source.is_chat)
        return None
