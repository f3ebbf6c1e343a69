"""What the user can ask of privacy, from the screen or the command line. These calls block."""

from collections.abc import Callable
from typing import Any

import msgspec

from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.disk import lineage
from zenith_tui.vault.privacy.ledger import FOLDER
from zenith_tui.vault.privacy.policy import PrivacyPolicy


class StillPrivate(msgspec.Struct):
    """Private for what it once was, until the user releases it."""

    path: str
    """A folder's ends in `/`."""
    reason: str


def still_private(policy: PrivacyPolicy) -> list[StillPrivate]:
    policy.take_in()
    moved = policy.moves.moved()
    found = [
        StillPrivate(path + "/" * (each.size == FOLDER), f"came from {each.origin}")
        for path, each in moved.items()
        if path.rpartition("/")[0] not in moved
    ]
    found += (StillPrivate(path, "a private note used it") for path in policy.attachments.left_behind())
    return sorted(found, key=lambda each: (each.path.startswith("."), each.path))


def pending(policy: PrivacyPolicy) -> tuple[list[StillPrivate], str | None, bool]:
    """What the user may release, why agents get no notes, and whether `confirm` answers that."""
    return still_private(policy), policy.problem(), bool(policy.moves.vanished())


def report(policy: PrivacyPolicy) -> dict[str, Any]:
    kept = still_private(policy)
    problem = policy.problem()
    private = [] if problem else policy.private_files()
    return {"problem": problem, "private": private, "still_private": msgspec.to_builtins(kept)}


def release(policy: PrivacyPolicy, path: str) -> str:
    """Say that something is not private for what it once was. Gives the outcome in words."""
    kept = {each.path.rstrip("/") for each in still_private(policy)}
    wanted = disk.fold(path.replace("\\", "/").removeprefix("./").strip("/"))
    if wanted not in (spellings := {disk.fold(each): each for each in kept}):
        if above := next((spellings[each] for each in lineage(wanted) if each in spellings), None):
            raise ZenithError(
                f"{path} is in the private folder {above}. Release the folder, or move it out first."
            )
        raise ZenithError(
            f"{path} is not among those that `zenith-tui privacy` lists as still private. "
            "A tag or an entry of private_folders is removed where it is written."
        )
    path = path if path in kept else spellings[wanted]
    policy.moves.release(path)
    policy.attachments.release(path)
    if policy.hides(path):
        return f"{path} is released, but stays private by its tag, or as only private notes use it."
    return f"{path} is public now."


def confirm(policy: PrivacyPolicy) -> str:
    """Say that the private folders that vanished need no more looking for."""
    policy.take_in()
    if not policy.moves.vanished():
        return "No private folder is missing."
    policy.moves.accept_vanished()
    return policy.problem() or "Agents get notes again."


REQUESTS: dict[str, Callable[..., Any]] = {
    "report": report,
    "pending": pending,
    "release": release,
    "confirm": confirm,
}
