"""The one list of past conversations: keeping its index fresh, and searching it."""

import asyncio
import contextlib
import functools
import pickle
from collections.abc import Awaitable, Callable, Iterator
from datetime import datetime
from pathlib import Path
from subprocess import PIPE

from zenith_tui import paths
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal
from zenith_tui.vault.index.messages import command
from zenith_tui.workspace.conversations import list_indexer, list_tables
from zenith_tui.workspace.conversations.as_text import preview_text
from zenith_tui.workspace.conversations.list_indexer import IndexJob
from zenith_tui.workspace.conversations.list_tables import IndexDamaged, ListedConversation
from zenith_tui.workspace.conversations.sources import Stores
from zenith_tui.workspace.conversations.task_queue import TaskQueue


class ConversationList:
    def __init__(self, vault: Path, find_stores: Callable[[], Awaitable[Stores]]) -> None:
        self.progress: tuple[int, int] | None = None
        """Files read and to be read, while it is being indexed."""
        self.changed: Signal[()] = Signal()
        self._vault, self._find_stores = vault, find_stores
        self._stores: Stores | None = None
        self._refreshes = TaskQueue()

    async def refresh(self) -> None:
        """Read what has grown. It goes on if its caller gives up."""
        if problem := await asyncio.shield(self._refreshes.add(self._refresh)):
            raise ZenithError(problem)

    async def search(self, query: str) -> list[ListedConversation]:
        """In what has been indexed so far."""
        stores = self._stores = self._stores or await self._find_stores()

        def search() -> list[ListedConversation]:
            with list_tables.opened(paths.cache_dir(self._vault)) as tables:
                return list(_as_known(tables.search(query), stores))

        return await asyncio.to_thread(search)

    async def for_scripts(self, query: str) -> list[dict[str, object]]:
        await self.refresh()
        return list(map(_described, await self.search(query)))

    async def preview(self, listed: ListedConversation, agent: str, query: str) -> str:
        def read() -> str:
            with list_tables.opened(paths.cache_dir(self._vault)) as tables:
                return preview_text(tables.turns(listed.id), agent, query)

        return await asyncio.to_thread(read)

    async def close(self) -> None:
        await self._refreshes.cancel()

    async def _refresh(self) -> str:
        """Gives the reason if it failed."""
        try:
            try:
                await self._catch_up()
            except IndexDamaged:
                await self._catch_up()
        except (ZenithError, OSError) as error:
            return str(error)
        finally:
            self._report(None)
        return ""

    async def _catch_up(self) -> None:
        self._stores = await self._find_stores()
        job = IndexJob(str(paths.cache_dir(self._vault)), self._stores)
        await asyncio.to_thread(list_indexer.plan, job)
        if job.files:
            self._report((0, len(job.files)))
            await _index(job, lambda done: self._report((done, len(job.files))))

    def _report(self, progress: tuple[int, int] | None) -> None:
        self.progress = progress
        self.changed.emit()


def _described(listed: ListedConversation) -> dict[str, object]:
    time = datetime.fromtimestamp(listed.time).astimezone().isoformat(timespec="seconds")
    names = ("id", "profile", "title", "cwd", "tokens")
    return {name: getattr(listed, name) for name in names} | {"time": time, "chat": bool(listed.is_chat)}


def _as_known(found: Iterator[ListedConversation], stores: Stores) -> Iterator[ListedConversation]:
    is_ours = functools.cache(stores.projects.hold)
    for listed in found:
        if facts := stores.known.get(listed.id):
            listed.profile, listed.tokens = facts.profile or listed.profile, listed.tokens or facts.tokens
        if is_ours(listed.cwd) and not (facts and facts.behind_chat):
            yield listed


async def _index(job: IndexJob, report: Callable[[int], None]) -> None:
    process = await asyncio.create_subprocess_exec(
        *command(list_indexer.__name__), stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=Path(job.cache).anchor
    )
    assert process.stdin
    assert process.stdout
    assert process.stderr
    try:
        process.stdin.write(pickle.dumps(job))  # JSON would refuse a stray byte in the environment
        process.stdin.close()
        async for line in process.stdout:
            report(int(line))
        complaint = (await process.stderr.read()).decode(errors="replace").strip().rpartition("\n")[2]
        if await process.wait():
            raise ZenithError(f"Conversations could not be indexed. {complaint}")
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.wait()
