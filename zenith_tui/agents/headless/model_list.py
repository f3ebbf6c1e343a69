"""The models that a CLI offers for the chat."""

import json
from collections.abc import Iterator

from zenith_tui.agents.ask_program import ask_program
from zenith_tui.agents.conversations.transcripts import matches, texts_at, values_at
from zenith_tui.agents.headless.fragments import recipe_of
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.recipes import ModelQuestion

PATIENCE = 10.0
LONGEST_ANSWER = 16 << 20
"""Codex's catalogue has each model's instructions in it."""


async def offered_models(launch: Launch) -> list[str]:
    """Empty if the CLI does not say: a name can still be typed."""
    asked = recipe_of(launch.profile).models
    if isinstance(asked, list):
        return asked
    _, output = await ask_program(launch.asking(asked.args), launch.env, PATIENCE, LONGEST_ANSWER)
    try:
        # Warnings may stand around the JSON.
        answer, _ = json.JSONDecoder().raw_decode(output, f"\n{output}".index("\n{"))
    except ValueError:
        return []
    return list(_names(answer, asked))


def _names(answer: object, asked: ModelQuestion) -> Iterator[str]:
    for found in values_at(answer, asked.key):
        if asked.text and matches(asked, found):
            yield from texts_at(found, asked.text)
        elif not asked.text and isinstance(found, dict):
            yield from found
