"""What a launch leaves running."""

import asyncio
from dataclasses import dataclass
from typing import Generic, TypeVar

from zenith_tui.agents.guard.protected import Protected
from zenith_tui.process.child import Child
from zenith_tui.process.job import Job

Process = TypeVar("Process", Child, Job)


@dataclass(frozen=True)
class Program(Generic[Process]):
    process: Process
    protected: Protected

    async def close(self) -> None:
        """End it and all that it started. Until then the guard must go on knowing its processes."""
        try:
            await self.process.close()
        finally:
            self.protected.ended()
            await asyncio.to_thread(self.protected.launch.clean_up)
