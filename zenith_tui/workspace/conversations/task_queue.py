"""Background work that runs one piece at a time, in the order given."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from zenith_tui.signals import in_background

T = TypeVar("T")


class TaskQueue:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._tasks: set[asyncio.Task[object]] = set()

    def add(self, work: Callable[[], Awaitable[T]]) -> asyncio.Task[T]:
        async def run() -> T:
            async with self._lock:
                return await work()

        self._tasks.add(task := in_background(run()))
        task.add_done_callback(self._tasks.discard)
        return task

    async def settle(self) -> None:
        """Until all that has been added so far is done."""
        if self._tasks:
            await asyncio.wait(self._tasks)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.settle()
