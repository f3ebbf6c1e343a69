"""Prompts that wait for a pane to finish its turn."""

from collections import deque


class PromptQueue(deque[str]):
    _failure = ""

    def fail(self, reason: str) -> str:
        """All are to be dropped, as later ones may build on the first. Gives the message."""
        self._failure = f"{reason} Queued prompts dropped: {len(self)}."
        return self._failure

    def take_failure(self) -> str:
        failure, self._failure = self._failure, ""
        return failure
