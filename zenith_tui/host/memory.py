"""How the host gives memory back: when Python's collector runs, and what glibc's allocator keeps."""

import asyncio
import ctypes
import gc
import sys
import time

_M_ARENA_MAX = -8
_NEVER = 1 << 30
_COLLECTOR_SHARE = 0.003
"""Of the time, the most that full collections may take."""
_MIDDLE_COLLECTIONS = 2
"""Before a full one. Python waits for ten, by when there is much more garbage to free in one go."""
_LULL, _MOST_LULL_WAITS = 0.05, 20


def share_one_arena() -> None:
    """By default each thread has an arena, and what it frees there no other can use."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


async def collect_between_turns() -> None:
    """Make full collections in a turn of their own. Python's come amid the longest turns, and double them."""
    young, middle, _ = gc.get_threshold()
    loop, is_due = asyncio.get_running_loop(), asyncio.Event()

    def check(phase: str, _: object) -> None:
        if phase == "stop" and gc.get_count()[2] >= _MIDDLE_COLLECTIONS and not is_due.is_set():
            loop.call_soon_threadsafe(is_due.set)

    gc.set_threshold(young, middle, _NEVER)
    gc.callbacks.append(check)
    try:
        while await is_due.wait():
            await _lull()
            began = time.thread_time()
            gc.collect()
            cost = time.thread_time() - began
            await asyncio.to_thread(_call_glibc, "malloc_trim", 0)
            await asyncio.sleep(cost / _COLLECTOR_SHARE)
            is_due.clear()
    finally:
        gc.callbacks.remove(check)


async def _lull() -> None:
    """Until nothing is being built, such as a dialog, whose turns are long enough as they are."""
    for _ in range(_MOST_LULL_WAITS):
        collections = gc.get_count()[1:]
        await asyncio.sleep(_LULL)
        if gc.get_count()[1:] == collections:
            return


def _call_glibc(name: str, *arguments: int) -> None:
    """Other C libraries lack these functions, and return freed memory by themselves."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
