"""Which reader a profile gets. A CLI's own is in its module under `clis`, and is imported when needed."""

import pkgutil
from collections.abc import Mapping

import msgspec

from zenith_tui.agents.conversations import transcripts
from zenith_tui.agents.conversations.past import PastConversation
from zenith_tui.agents.conversations.transcript_reader import TranscriptReader
from zenith_tui.agents.conversations.transcripts import matches, texts_at
from zenith_tui.agents.recipes import ConversationRecipe, ReaderName

READERS: dict[ReaderName, str] = {
    "claude": "claude.session_file:ClaudeReader",
    "codex": "codex.rollout:CodexReader",
    "kimi": "kimi.wire_file:KimiReader",
    "opencode": "opencode.session_database:OpenCodeReader",
    "gemini": "gemini.chat_file:GeminiReader",
    "copilot": "copilot.event_log:CopilotReader",
}


class MatchReader(TranscriptReader):
    """For a CLI whose profile says which records are prompts and answers."""

    def take(self, line: bytes, past: PastConversation) -> None:
        record, recipe = msgspec.json.decode(line), self.recipe
        if recipe.prompt and matches(recipe.prompt, record):
            past.prompted("\n\n".join(texts_at(record, recipe.prompt.text)))
        elif recipe.answer and matches(recipe.answer, record):
            if recipe.prompt is None:
                past.prompted("")
            for text in texts_at(record, recipe.answer.text):
                past.answered(text)
        past.show(record)
        if recipe.command is None:
            past.ran_unknown()
        elif matches(recipe.command, record):
            past.ran(" ".join(texts_at(record, recipe.command.text)))
        if recipe.end is None or matches(recipe.end, record):
            past.end_turn()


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
