"""The reader for a CLI whose profile says which records are prompts and answers."""

import msgspec

from zenith_tui.agents.conversations.past import PastConversation
from zenith_tui.agents.conversations.transcript_reader import TranscriptReader
from zenith_tui.agents.conversations.transcripts import texts_at, values_at
from zenith_tui.agents.recipes import Match


class MatchReader(TranscriptReader):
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


def matches(match: Match, record: object) -> bool:
    if not all(wanted in values_at(record, key) for key, wanted in match.where.items()):
        return False
    if any(value is not None for key in match.lacks for value in values_at(record, key)):
        return False
    return not match.text or bool(texts_at(record, match.text))
