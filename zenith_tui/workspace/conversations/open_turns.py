"""Guarded turns that are not yet wholly on record, for the next host to finish if this one is killed.

Each is a file, which is touched while its turn goes on. So its time says until when the transcript was the
pane's: whatever came later may be from a CLI that was resumed outside. It all blocks.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from zenith_tui import paths
from zenith_tui.agents.conversations.past import PastConversation
from zenith_tui.errors import ZenithError
from zenith_tui.storage import Record, load_record, save_record
from zenith_tui.workspace.conversations.conversation_log import ConversationFacts
from zenith_tui.workspace.conversations.seen_notes import SeenNote

HEARTBEAT = 1.0
LAST_WORDS = 2 * HEARTBEAT
"""Seconds after the last beat in which the pane's own program may still have written."""


class OpenTurn(Record):
    facts: ConversationFacts = msgspec.field(default_factory=ConversationFacts)
    conversation: str = ""
    start: float = 0.0
    first_number: int = 0
    """The least that its number can be, for a CLI that gives turns no time."""
    private_files: frozenset[str] = frozenset()
    private_folders: frozenset[str] = frozenset()
    given: set[SeenNote] = msgspec.field(default_factory=set)
    is_delegated: bool = False

    def is_last_of(self, past: PastConversation, last_beat: float) -> bool:
        if not past.turns or past.time > last_beat + LAST_WORDS:
            return False
        return self.start <= past.turn.time if past.turn.time else len(past.turns) > self.first_number


class OpenTurns:
    def __init__(self, vault: Path) -> None:
        self._vault = vault
        self._saved: dict[int, OpenTurn] = {}

    @property
    def _folder(self) -> Path:
        return paths.state_dir(self._vault) / "open-turns"

    def beat(self, pane: int, turn: OpenTurn | None) -> None:
        """None ends it. One that cannot be saved would count as private after a crash."""
        file, before = self._folder / f"{pane}.json", self._saved.pop(pane, None)
        with contextlib.suppress(OSError, UnicodeError):
            if turn != before:
                file.unlink(missing_ok=True)
                if turn:
                    save_record(file, turn)
            if turn:
                os.utime(file)
                self._saved[pane] = turn

    def take_abandoned(self) -> Iterator[tuple[OpenTurn, float]]:
        """Each with its last beat. Call before any pane starts."""
        for file in self._folder.glob("*.json"):
            with contextlib.suppress(OSError, ZenithError):
                turn, last_beat = load_record(file, OpenTurn), file.stat().st_mtime
                file.unlink()
                yield turn, last_beat
