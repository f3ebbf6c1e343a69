"""The process that reads transcripts into the index. A thread would share the GIL with the panes.

It takes one `IndexJob` on its input, and prints how many files are done each time that it commits.
"""

import contextlib
import os
import pickle
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from zenith_tui.agents.conversations.past import PastConversation
from zenith_tui.agents.conversations.transcript_reader import StoredConversation, TranscriptReader
from zenith_tui.errors import ZenithError
from zenith_tui.workspace.conversations import list_tables
from zenith_tui.workspace.conversations.sources import Stores

COMMIT_INTERVAL = 0.3


class IndexJob(Struct):
    cache: str
    stores: Stores
    files: list[tuple[int, StoredConversation]] = []
    """To be read, newest first, each with the number of its source."""


def plan(job: IndexJob) -> None:
    """Fill in the job's files, and forget the conversations that are gone. It opens no transcript."""
    found = [
        (number, each) for number, source in enumerate(job.stores.sources) for each in source.reader.stored()
    ]
    newest = {each.id: (number, each) for number, each in sorted(found, key=lambda pair: pair[1].stamp)}
    with list_tables.opened(Path(job.cache)) as tables:
        indexed = tables.files()
        for gone in indexed.keys() - newest.keys():
            tables.remove(gone)

    def is_due(stored: StoredConversation) -> bool:
        stamp, cwd, is_read = indexed.get(stored.id, (None, "", True))
        cwd = job.stores.cwd_of(stored.id) or cwd
        return stamp != stored.stamp if is_read or not cwd else job.stores.projects.hold(cwd)

    job.files = sorted((pair for pair in newest.values() if is_due(pair[1])), key=lambda p: p[1].stamp)[::-1]


def run(job: IndexJob) -> Iterator[int]:
    committed = time.monotonic()
    with list_tables.opened(Path(job.cache)) as tables:
        for done, (number, stored) in enumerate(job.files, 1):
            source, past = job.stores.sources[number], tables.bookmark(stored.id)
            with contextlib.suppress(OSError, ZenithError):  # gone, or not ours to read
                is_read = _read(job.stores, source.reader, stored, past)
                profile = past.profile or source.profile
                tables.put(past, profile, stored.stamp, is_chat=source.is_chat, is_read=is_read)
            if time.monotonic() - committed > COMMIT_INTERVAL:
                tables.commit()
                committed = time.monotonic()
                yield done


def _read(
    stores: Stores, reader: TranscriptReader, stored: StoredConversation, past: PastConversation
) -> bool:
    """False for another project's, which is read only as far as its folder."""
    if not (known_cwd := stores.cwd_of(stored.id)):
        reader.read_on(stored, past, to_cwd=True)
        if not stores.projects.hold(past.cwd):
            return False
    reader.read_on(stored, past)
    past.cwd = known_cwd or past.cwd
    return True


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    try:
        for count in run(pickle.load(sys.stdin.buffer)):
            print(count, flush=True)
    except ZenithError as error:
        sys.exit(str(error))
