"""What a program and its descendants are doing. These block: call them in a thread."""

import contextlib
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from psutil import Process

SAMPLE_SECONDS = 0.1


def is_computing(pid: int) -> bool:
    """As opposed to waiting, for input or anything else."""
    before = _times(pid)
    time.sleep(SAMPLE_SECONDS)
    return before is None or before != _times(pid)


def command_lines(pid: int) -> list[list[str]]:
    import psutil  # slow to import

    lines = []
    for process in _family(pid):
        with contextlib.suppress(psutil.Error, OSError, SystemError):  # the last on macOS
            lines.append(process.cmdline())
    return lines


def working_folder(pid: int) -> Path | None:
    import psutil

    with contextlib.suppress(psutil.Error):
        return Path(folder) if (folder := psutil.Process(pid).cwd()) else None
    return None


def _times(pid: int) -> dict[int, float] | None:
    """Each one's CPU time; None if one is running now."""
    import psutil

    # On macOS and Windows, psutil says of a waiting process too that it is running.
    at_work = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) if sys.platform == "linux" else ()
    times = {}
    for process in _family(pid):
        with contextlib.suppress(psutil.Error):
            if process.status() in at_work:
                return None
            times[process.pid] = sum(process.cpu_times()[:2])
    return times


def _family(pid: int) -> "list[Process]":
    import psutil

    with contextlib.suppress(psutil.Error):
        top = psutil.Process(pid)
        return [top, *top.children(recursive=True)]
    return []
