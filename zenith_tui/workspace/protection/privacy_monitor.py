"""Keeping the privacy policy up with a running host's vault, and the user up with the policy."""

import asyncio
import contextlib
from typing import TYPE_CHECKING, Any

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError, printable
from zenith_tui.signals import in_background, until_tick
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.vault.privacy.user_requests import REQUESTS
from zenith_tui.workspace.notifier import Notifier

if TYPE_CHECKING:
    from filelock import BaseFileLock

_INTERVAL = 1.0
"""No watcher reports the settings of nested vaults."""
_JOIN_SECONDS = 0.01
"""The two ends of a move to the trash come in two signals."""
_GO_ON, _WAIT = "Give agents notes", "Not yet"


class PrivacyMonitor:
    def __init__(self, config: Config, changes: VaultWatcher, notifier: Notifier) -> None:
        self._config, self._changes, self._notifier = config, changes, notifier
        self._changed: set[str] | None = None
        """None stands for any path."""
        self._wake = asyncio.Event()
        self._claim: BaseFileLock | None = None
        self._state: object = None
        self._moved: set[str] | None = None
        self._last_seen: object = None
        self._vanished: list[str] = []
        self._asked: list[str] = []
        self._task: asyncio.Task[None] | None = None
        self._question: asyncio.Task[None] | None = None
        changes.files_changed.connect(self._add)
        changes.dot_files_changed.connect(self._add)
        changes.restarted.connect(self._start_over)
        changes.state_changed.connect(self._wake.set)

    def start(self) -> None:
        self._task = in_background(self._run())

    async def close(self) -> None:
        for task in filter(None, (self._task, self._question)):
            task.cancel()
            await asyncio.wait([task])
        if self._claim:  # so that the next start knows until when all was in its place
            with contextlib.suppress(OSError, ZenithError):
                policy = PrivacyPolicy.of(self._config)
                await asyncio.to_thread(policy.moves.sign_off)
                await asyncio.to_thread(policy.attachments.expect_agents, False)
        self._release_claim()

    async def request(self, name: str, **arguments: Any) -> Any:
        """One of `privacy.user_requests`. What it changes holds for running agents at once."""
        result = await asyncio.to_thread(REQUESTS[name], PrivacyPolicy.of(self._config), **arguments)
        if name in ("release", "confirm"):
            self._config.changed.emit()
        return result

    def _add(self, paths: list[str]) -> None:
        if self._changed is not None:
            self._changed.update(paths)
        self._wake.set()

    def _start_over(self) -> None:
        self._release_claim()
        self._changed = None
        self._wake.set()

    def _release_claim(self) -> None:
        if self._claim:
            self._claim.release()
            self._claim = None

    async def _run(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(until_tick(_INTERVAL)):
                    await self._wake.wait()
                await asyncio.sleep(_JOIN_SECONDS)
            self._wake.clear()
            if self._changes.is_watching:
                with contextlib.suppress(OSError, ZenithError):  # `problem` says the same to whoever asks
                    await self._follow(PrivacyPolicy.of(self._config))
            else:
                self._release_claim()

    async def _follow(self, policy: PrivacyPolicy) -> None:
        changed, self._changed = self._changed, set()

        def look() -> tuple[object, set[str], list[str]] | None:
            if changed == set() and self._claim and self._is_as_last_seen(policy):
                return None
            if changed is None:  # the whole vault is taken in by the index, in its own process
                policy.moves.look_again()
            else:
                policy.take_in(changed)
            state = policy.problem(), policy.nested_settings()
            return state, set(policy.moves.moved()), sorted({each.path for each in policy.moves.vanished()})

        if (seen := await asyncio.to_thread(look)) is None:
            self._ask_about(self._vanished)
            return
        state, moved, self._vanished = seen
        if not self._claim and self._changed is not None:
            self._claim = await asyncio.to_thread(policy.ledger.claim_watch)
        if self._state not in (None, state):
            self._config.changed.emit()
        self._state = state
        self._announce(moved)
        self._ask_about(self._vanished)

    def _is_as_last_seen(self, policy: PrivacyPolicy) -> bool:
        """Spares an idle host from looking at every private file each second."""
        before, self._last_seen = self._last_seen, None
        with contextlib.suppress(OSError, ZenithError):
            if self._state == (None, []) and not policy.nested_settings():
                self._last_seen = policy, policy.ledger.read()
        return before is not None and before == self._last_seen

    def _announce(self, moved: set[str]) -> None:
        fresh = moved - (moved if self._moved is None else self._moved)
        self._moved = moved
        tops = sorted(path for path in fresh if path[0] != "." and path.rpartition("/")[0] not in moved)
        if tops:
            more = f" and {len(tops) - 1:,} more" if tops[1:] else ""
            self._notifier.notify(
                f"Still private after leaving a private folder: {tops[0]}{more}. "
                "The privacy screen can make it public."
            )

    def _ask_about(self, vanished: list[str]) -> None:
        """Once at each attach, until it is answered."""
        wanted = vanished if self._notifier.can_ask else []
        if wanted != self._asked:
            if self._question:
                self._question.cancel()
            self._question = in_background(self._ask(wanted)) if wanted else None
            self._asked = wanted

    async def _ask(self, vanished: list[str]) -> None:
        body = (
            f"{printable(', '.join(vanished))} went while zenith-tui was not running. If it has a new name, "
            "add that to private_folders first. Agents get no notes until you answer."
        )
        if await self._notifier.ask("A private folder is gone", body, [_WAIT, _GO_ON]) == _GO_ON:
            await self.request("confirm")
