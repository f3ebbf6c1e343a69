"""Which reader a profile gets. A CLI's own is in its module under `clis`, and is imported when needed."""

import pkgutil
from collections.abc import Mapping

from zenith_tui.agents.conversations import transcripts
from zenith_tui.agents.conversations.match_reader import MatchReader
from zenith_tui.agents.conversations.transcript_reader import TranscriptReader
from zenith_tui.agents.recipes import ConversationRecipe, ReaderName

READERS: dict[ReaderName, str] = {
    "claude": "claude.session_file:ClaudeReader",
    "codex": "codex.rollout:CodexReader",
    "kimi": "kimi.wire_file:KimiReader",
    "opencode": "opencode.session_database:OpenCodeReader",
    "gemini": "gemini.chat_file:GeminiReader",
    "copilot": "copilot.event_log:CopilotReader",
}


def reader_for(recipe: ConversationRecipe | None, env: Mapping[str, str]) -> TranscriptReader | None:
    if recipe is None or not recipe.transcripts:
        return None
    if recipe.answer:
        return MatchReader(recipe, env)
    if recipe.reader is None:
        return None
    kind: type[TranscriptReader] = pkgutil.resolve_name(f"zenith_tui.agents.clis.{READERS[recipe.reader]}")
    return kind(recipe, env)


def is_resumable(recipe: ConversationRecipe, env: Mapping[str, str], conversation: str) -> bool:
    reader = reader_for(recipe, env) or TranscriptReader(recipe, env)
    return bool(
        transcripts.ID.fullmatch(conversation) and (not recipe.transcripts or reader.find(conversation))
    )
