"""Which guarded launch a process belongs to. The kernel says, never the process's environment."""

import contextlib
import os
import sys
from collections.abc import Collection

from zenith_tui.agents.guard.namespace import Namespace
from zenith_tui.agents.guard.protected import Kind, Protected

STRANGER = ""
"""In place of a token, for a process that may be guarded but belongs to no launch that is running."""


def token_of(pid: int, running: Collection[Protected], namespace: Namespace | None) -> str | None:
    """None for a process of the user's own. `pid` is 0 for one that we cannot see, which is no agent's."""
    try:
        if pid and namespace and (compartment := namespace.compartment(pid)) is not None:
            for each in running:
                with contextlib.suppress(OSError):
                    if each.kind is Kind.NAMESPACE and namespace.compartment(each.pid) == compartment:
                        return each.launch.context.token
            return STRANGER
    except OSError:  # it has exited, perhaps leaving its connection to a child
        return STRANGER
    ruled = [each for each in running if each.kind not in (Kind.OWN, Kind.NONE, Kind.NAMESPACE)]
    return (
        _by_lineage(pid, {each.pid: each.launch.context.token for each in ruled}) if pid and ruled else None
    )


def _by_lineage(pid: int, tokens: dict[int, str]) -> str | None:
    import psutil  # slow to import

    try:
        lineage = [pid, *(parent.pid for parent in psutil.Process(pid).parents())]
        if sys.platform != "win32":
            lineage.append(os.getsid(pid))  # an orphan's
    except (psutil.Error, OSError):
        return STRANGER
    return next((tokens[above] for above in lineage if above in tokens), None)
