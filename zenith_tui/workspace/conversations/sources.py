"""Where conversations are stored, and which of them belong to this vault."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from zenith_tui import paths
from zenith_tui.agents.conversations.readers import reader_for
from zenith_tui.agents.conversations.transcript_reader import TranscriptReader
from zenith_tui.agents.conversations.transcripts import file_pattern
from zenith_tui.agents.environment import environment_for, with_account
from zenith_tui.agents.guard.stand_ins import publish_abandoned
from zenith_tui.agents.profile import Profile
from zenith_tui.workspace.chat.transcript import INLINE_FOLDER
from zenith_tui.workspace.conversations.chat_reader import ChatReader
from zenith_tui.workspace.conversations.conversation_log import ConversationFacts, ConversationLog


class Source(NamedTuple):
    profile: str
    """Empty for our own chats, each of which says whose it is."""
    reader: TranscriptReader
    is_chat: bool = False


class ProjectFolders(Struct):
    """The vault, and the folders that its tabs and panes have worked in."""

    folders: list[str]
    home: str

    def hold(self, cwd: str) -> bool:
        """All of a user's projects are below their home, so that stands only for itself."""
        if not cwd or os.path.basename(cwd).startswith(INLINE_FOLDER):
            return False
        return any(
            cwd == folder or (_is_below(cwd, folder) and not _is_below(self.home, folder))
            for folder in self.folders
        )


class Stores(Struct):
    sources: list[Source]
    projects: ProjectFolders
    known: dict[str, ConversationFacts]

    def cwd_of(self, conversation: str) -> str:
        """Where a pane ran it, which its transcript may not say."""
        return self.known.get(conversation, ConversationFacts()).cwd


def find_stores(
    vault: Path, profiles: Mapping[str, Profile], env: Mapping[str, str], tab_folders: Iterable[Path] = ()
) -> Stores:
    """Blocks. What a killed host left unpublished is in them afterwards."""
    known = ConversationLog(vault).all()
    chats = Source("", ChatReader(paths.state_dir(vault), vault), is_chat=True)
    folders = {str(vault), *map(str, tab_folders), *(facts.cwd for facts in known.values() if facts.cwd)}
    projects = ProjectFolders(sorted(folders), str(Path.home()))
    return Stores([chats, *_cli_sources(vault, profiles, env, known.values())], projects, known)


def cli_source(profile: Profile, env: Mapping[str, str]) -> Source | None:
    reader = reader_for(profile.conversation, environment_for(profile, env))
    return Source(profile.name, reader) if reader else None


def _cli_sources(
    vault: Path, profiles: Mapping[str, Profile], env: Mapping[str, str], known: Iterable[ConversationFacts]
) -> Iterator[Source]:
    """One for each store. Where profiles share one, it goes by the one that the others extend."""
    accounts = {(facts.profile, tuple(facts.account.items())) for facts in known}
    ordered = sorted(profiles.values(), key=lambda profile: (profile.name != profile.kind, not profile.guard))
    patterns = set()
    for profile in ordered:
        for account in [(), *(account for name, account in accounts if name == profile.name)]:
            if source := cli_source(profile, with_account(env, dict(account))):
                pattern = file_pattern(source.reader.recipe.transcripts, source.reader.env, conversation="*")
                if pattern not in patterns:
                    patterns.add(pattern)
                    publish_abandoned(profile, source.reader.env, vault)
                    yield source


def _is_below(place: str, folder: str) -> bool:
    return os.path.join(place, "").startswith(os.path.join(folder, ""))
