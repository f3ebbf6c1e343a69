"""What the reader of one CLI's conversations does. It only ever reads, and all of it blocks."""

import contextlib
import glob
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from zenith_tui.agents.conversations import transcripts
from zenith_tui.agents.conversations.past import PastConversation
from zenith_tui.agents.recipes import ConversationRecipe
from zenith_tui.windows_paths import on_share

LONGEST_RECORD = 64 << 20
CHECKED_BYTES = 256
NOT_UNDERSTOOD = (ValueError, RecursionError, msgspec.DecodeError)
_ESCAPE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


class StoredConversation(NamedTuple):
    id: str
    path: str
    stamp: str
    """Changes whenever reading on would find something new."""


class TranscriptReader:
    """For a JSON-lines file a conversation, a subclass needs only `take`.

    For another kind of store, it replaces `stored` and `read_on` instead.
    """

    side_file = ""
    """What `describe` reads for one transcript alone, from that transcript's folder."""

    def __init__(self, recipe: ConversationRecipe, env: Mapping[str, str]) -> None:
        self.recipe, self.env = recipe, env

    def stored(self, conversation: str = "*") -> Iterator[StoredConversation]:
        """Every conversation, or the one with this id."""
        if conversation != "*" and not transcripts.ID.fullmatch(conversation):
            return
        template = self.recipe.transcripts
        for path in glob.iglob(transcripts.file_pattern(template, self.env, conversation=conversation)):
            with contextlib.suppress(OSError):
                found = self.id_of(path) if conversation == "*" else conversation
                if transcripts.ID.fullmatch(found) and os.path.isfile(path):
                    yield StoredConversation(found, path, self.stamp(found, path))

    def find(self, conversation: str) -> StoredConversation | None:
        """Of several files with one id, the newest."""
        return max(self.stored(conversation), key=lambda each: each.stamp, default=None)

    def read(self, conversation: str, *, keeps_shown: bool = False) -> PastConversation | None:
        with contextlib.suppress(OSError):
            if stored := self.find(conversation):
                return self.whole(stored, keeps_shown=keeps_shown)
        return None

    def whole(self, stored: StoredConversation, *, keeps_shown: bool = False) -> PastConversation:
        self.read_on(stored, past := PastConversation(stored.id, keeps_shown=keeps_shown))
        return past

    def read_on(self, stored: StoredConversation, past: PastConversation, *, to_cwd: bool = False) -> None:
        """Add what is new, or start over if the file was rewritten. `to_cwd` stops once that is known."""
        with open(stored.path, "rb") as file:
            if past.offset and _check(file, past.offset) != past.check:
                past.start_over()
            self.describe(stored, past)
            file.seek(past.offset)
            while not (to_cwd and past.cwd) and (line := file.readline(LONGEST_RECORD)):
                understood = self.take_line(line, past)
                if not (understood or line.endswith(b"\n") or len(line) == LONGEST_RECORD):
                    break  # the CLI is still writing it
                past.offset += len(line)
            past.check, past.cwd = _check(file, past.offset), on_share(past.cwd)
            past.time = past.time if past.turns and past.turn.time else os.fstat(file.fileno()).st_mtime

    def ancestors(self, stored: StoredConversation) -> Iterable[tuple[StoredConversation, int]]:
        """If it is a fork that does not repeat its earlier turns: who holds them, and in how many bytes."""
        return ()

    def plans(self, stored: StoredConversation) -> list[Path]:
        """From the CLI's folder. They are not named after its id, and need not exist."""
        return []

    def records_naming(self, stored: StoredConversation, name: str) -> bytes:
        """Those that mention the file of that name, as JSON."""
        with open(stored.path, "rb") as file:
            return b"".join(line for line in file if name.encode() in line)

    def take_line(self, line: bytes, past: PastConversation) -> bool:
        try:
            self.take(repaired(line), past)
        except NOT_UNDERSTOOD:
            return False
        return True

    def take(self, line: bytes, past: PastConversation) -> None:
        """One record. Raises one of `NOT_UNDERSTOOD` to have it skipped."""
        raise NotImplementedError

    def describe(self, stored: StoredConversation, past: PastConversation) -> None:
        """Add what the CLI keeps outside the transcript. `side_file` or `stamp` must cover that."""

    def written(self, stored: StoredConversation) -> float:
        return os.path.getmtime(stored.path)

    def id_of(self, path: str) -> str:
        return transcripts.id_in_path(Path(path), self.recipe.transcripts) or ""

    def stamp(self, conversation: str, path: str) -> str:
        """A later one sorts higher."""
        status = os.stat(path)
        stamp = f"{status.st_mtime_ns:020} {status.st_size}"
        with contextlib.suppress(OSError):
            stamp += f" {(Path(path).parent / self.side_file).stat().st_mtime_ns}" if self.side_file else ""
        return stamp


def repaired(record: bytes) -> bytes:
    """A stray byte, a BOM or half an emoji, which JavaScript leaves when it cuts text, costs no record."""
    if not record.isascii():
        record = record.decode("utf-8-sig", "replace").encode()
    return _ESCAPE.sub(lambda found: found[1] or rb"\ufffd", record) if rb"\ud" in record else record


def holds_each_line(records: bytes, text: bytes) -> bool:
    """Anywhere in them, so a very short line may be there by chance."""
    lines = {line.strip() for line in text.decode("utf-8-sig", "replace").splitlines()}
    return all(msgspec.json.encode(line)[1:-1] in records for line in lines)


def _check(file: BinaryIO, offset: int) -> str:
    start = file.seek(max(offset - CHECKED_BYTES, 0))
    return f"{zlib.crc32(file.read(offset - start)):x}"
