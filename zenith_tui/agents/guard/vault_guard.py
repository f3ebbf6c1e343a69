"""What is private in one vault right now, with the Linux guard's masks kept in step."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from zenith_tui.agents.guard.namespace import Namespace
from zenith_tui.agents.guard.private_paths import PrivatePathFinder, PrivatePaths
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.signals import Signal, Timer, in_background
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.presence import Presence, VaultGone
from zenith_tui.vault.privacy import PrivacyPolicy

log = logging.getLogger(__name__)

SETTLE = 0.5
"""Seconds that a note must stay public before its mask goes: a save empties a note for a moment."""
RETRY = 1.0
"""Between looks at what could not be judged or masked."""
BREATHER = 0.005
"""Between looks while files keep changing."""
PDF_GRACE = 1.0
"""Seconds that a new PDF stays unmasked while it is parsed: a mask would break the tool that writes it."""
PDF_ROUNDS = 3
"""Of parsing, that a launch waits for. A PDF that is still being downloaded may never be done."""
WRITER_PATIENCE = 5.0
LARGE_VAULT = 2000
"""With more files, only the first launch waits for a whole scan. Later ones take the watcher's word."""


class VaultGuard:
    """It does nothing until the first scan."""

    def __init__(
        self, config: Config, changes: VaultWatcher, on_change: Callable[[], None] = lambda: None
    ) -> None:
        self.private = PrivatePaths()
        """As last seen whole: it stands while the vault is away."""
        self.folder: tuple[int, ...] | None = None
        """Which folder is at the vault's path; None while the vault is away."""
        self.why_unknown = ""
        """Why no agent may start, and no mask be lifted."""
        self.problem = ""
        """Why the masks are not all in place."""
        self.namespace: Namespace | None = None
        self.why_no_namespace = "the setting guard_namespaces is off"
        self.changed: Signal[()] = Signal()
        self.waits_for_pdfs: Signal[()] = Signal()
        """A launch does, for long enough to be noticed."""
        self._config, self._changes, self.on_change = config, changes, on_change
        self._root, self._presence = str(config.vault), Presence(config.vault)
        self._finder = PrivatePathFinder(config)
        self._lock = asyncio.Lock()
        self._has_begun = self._closed = False
        self._reported: object = None
        self._waiting: set[str] = set()
        self._strays: list[str] = []
        """What is masked though no longer asked for."""
        self._building: asyncio.Task[None] | None = None
        self._following: asyncio.Task[None] | None = None
        self._settling: asyncio.Task[None] | None = None
        self._parsing: asyncio.Task[None] | None = None
        self._retry = Timer()
        changes.files_changed.connect(self._hint)
        changes.dot_files_changed.connect(self._hint)
        changes.state_changed.connect(lambda: self._hint([self._root]))
        config.changed.connect(self._settings_changed)

    def begin(self) -> None:
        if not self._has_begun:
            self._has_begun = True
            self._hint([self._root])

    async def current(self, *, to_mask: bool = False) -> PrivatePaths:
        """What is private. A caller that is going `to_mask` it has the namespace built during the scan."""
        if not (self._has_begun and self._changes.is_watching and self._finder.size > LARGE_VAULT):
            self._waiting.add(self._root)
        self._has_begun = True
        # Shielded, since a caller that gave up would unlock a finder that is still at work in its thread.
        await asyncio.shield(in_background(self._catch_up(to_mask=to_mask)))
        return self.private

    async def for_launch(self) -> PrivatePaths:
        """Raises while it is unknown what is private."""
        if self._building and self._building.done() and not self.namespace:
            self._building = None  # what stopped it may have passed
        private = await self.current(to_mask=self._config.settings.guard_namespaces)
        for _ in range(PDF_ROUNDS):
            if private.unparsed and self._parsing:
                parsing = self._parsing
                if not (await asyncio.wait([parsing], timeout=2 * PDF_GRACE))[0]:
                    self.waits_for_pdfs.emit()
                    await asyncio.wait([parsing])
                private = await self.current()
        if self.why_unknown:
            raise ZenithError(
                f"No agent starts while it is unknown which notes are private. {self.why_unknown}"
            )
        return private

    async def masked_namespace(self) -> Namespace | None:
        """None if this system has none, or the settings turn it off. Call after `for_launch`."""
        if not self._config.settings.guard_namespaces:
            return None
        await asyncio.shield(self._build_once())
        if self.problem:
            raise ZenithError(f"Private notes cannot be hidden: {self.problem}.")
        return self.namespace

    def cover(self, file: Path) -> None:
        """As the vault's `Shield`, in its writer thread: mask a note before it holds private text."""
        if namespace := self.namespace:
            masking = asyncio.run_coroutine_threadsafe(namespace.hide_files([str(file)]), namespace.loop)
            try:
                masking.result(WRITER_PATIENCE)
            except (ZenithError, OSError) as error:  # the user's save matters more than a moment's gap
                log.warning("A private note was saved unmasked: %r", error)

    async def close(self) -> None:
        self._closed = True
        for task in filter(None, (self._following, self._settling, self._parsing)):
            task.cancel()
        if self._building:
            await asyncio.wait([self._building])
        async with self._lock:
            if self.namespace:
                await self.namespace.close()

    def _hint(self, paths: Iterable[str]) -> None:
        """These paths, absolute or from the vault's root, may have changed."""
        if self._has_begun and not self._closed:
            self._waiting.update(os.path.normpath(os.path.join(self._root, path)) for path in paths)
            if not self._following or self._following.done():
                self._following = in_background(self._follow())

    def _settings_changed(self) -> None:
        self._hint([self._root])
        self.on_change()

    def _build_once(self) -> asyncio.Task[None]:
        self._building = self._building or in_background(self._build())
        return self._building

    async def _build(self) -> None:
        if self._closed:
            raise ZenithError("zenith-tui is stopping.")
        namespace = Namespace(self._config.vault, self._hint)
        try:
            await namespace.start()
        except ZenithError as error:
            self.why_no_namespace = str(error)
            return
        async with self._lock:
            self.namespace = namespace
            await self._mask(self.private)

    async def _follow(self) -> None:
        while self._waiting:
            await self._catch_up()
            await asyncio.sleep(BREATHER)

    async def _catch_up(self, *, to_mask: bool = False) -> None:
        loop = asyncio.get_running_loop()

        def on_first_note() -> None:
            if to_mask:
                loop.call_soon_threadsafe(self._build_once)

        async with self._lock:
            places, self._waiting = self._waiting, set()
            was_unknown = self.why_unknown
            try:
                found, folder, self.why_unknown = await asyncio.to_thread(self._look, places, on_first_note)
            except (ZenithError, OSError) as error:
                found, folder, self.why_unknown = self.private, self.folder, str(error)
            if (
                was_unknown
                or self.problem
                or self._root in places
                or not self._only_adds_files(found, places)
            ):
                await self._mask(found)
            elif files := (places & self.private.files) | (found.files - self.private.files):
                await self._mask(found, only=files)
            self.private, self.folder = found if folder else self.private, folder
            self._retry_later([self._root] if self.why_unknown or self.problem else found.unknown)
            self._report()
            is_parsing = self._parsing and not self._parsing.done()
            if found.unparsed and not (is_parsing or self._closed or self.why_unknown):
                self._parsing = in_background(self._parse_pdfs())

    async def _parse_pdfs(self) -> None:
        """Outside the lock, so that a slow PDF holds up no note's mask."""
        places = self.private.unparsed

        def parse_all() -> None:
            for place in places:
                if not self._closed:
                    self._finder.parse_pdf(place)

        parsing = in_background(asyncio.to_thread(parse_all))
        while not (await asyncio.wait([parsing], timeout=PDF_GRACE))[0]:
            self._waiting |= self.private.unparsed
            await asyncio.shield(in_background(self._catch_up()))
            async with self._lock:
                if slow := self.private.unparsed.difference(self._strays):
                    await self._mask(self.private, only=slow)
                    await self._mask(self.private)  # which makes them strays, lifted once they are public
        self._waiting |= places
        await asyncio.shield(in_background(self._catch_up()))
        if self.private.unparsed:
            asyncio.get_running_loop().call_later(SETTLE, self._hint, self.private.unparsed)

    def _report(self) -> None:
        state = self.private, self.folder, self.why_unknown, self.problem
        if state != self._reported and not self._closed:
            self._reported = state
            self.on_change()
            self.changed.emit()

    def _look(
        self, places: set[str], on_first_note: Callable[[], None]
    ) -> tuple[PrivatePaths, tuple[int, ...] | None, str]:
        """Blocks. A copy that is still being made in the vault's place is looked at too, to be masked."""
        folder = self._presence.folder() if self._changes.is_present else None
        if self._root in places or self.why_unknown or folder != self.folder:
            found = self._finder.scan(on_first_note, whole=bool(folder))
        else:
            found = self._finder.update(places)
        if not folder or folder != self._presence.folder():
            return found, None, str(VaultGone(self._config.vault))
        if self._root in found.unknown:
            raise ZenithError(f"{self._root} cannot be listed.")
        return found, folder, PrivacyPolicy.of(self._config).problem() or ""

    def _only_adds_files(self, found: PrivatePaths, places: set[str]) -> bool:
        known = self.private
        return (
            found.files >= known.files
            and (found.folders, found.histories) == (known.folders, known.histories)
            and found.public_folders == known.public_folders
            and places.isdisjoint([*known.public_folders, *known.folders, *known.histories, *self._strays])
        )

    def _retry_later(self, places: Iterable[str]) -> None:
        self._retry.cancel()
        if places:
            self._retry.start(RETRY, lambda: self._hint(places))

    async def _mask(self, private: PrivatePaths, lift: Iterable[str] = (), only: Iterable[str] = ()) -> None:
        if self._closed or not self.namespace:
            return
        try:
            if only:
                await self.namespace.hide_files(only)
            else:
                self._strays, self.problem = await self.namespace.hide(private, lift), ""
            await self.namespace.tell_ripgrep(private)
        except (ZenithError, OSError) as error:
            self.problem = str(error)
            self._retry_later([self._root])
        if self._strays and (not self._settling or self._settling.done()):
            self._settling = in_background(self._settle())

    async def _settle(self) -> None:
        """Lift the masks that are no longer asked for, once each file has been seen to be public."""
        again = True
        while again:
            strays = set(self._strays)
            await asyncio.sleep(SETTLE)
            await self._catch_up()
            async with self._lock:
                if self.why_unknown:
                    return
                public, young = await asyncio.to_thread(self._judge, strays.intersection(self._strays))
                await self._mask(self.private, lift=public)
                self._report()
                again = young or not strays.issuperset(self._strays)

    def _judge(self, strays: set[str]) -> tuple[list[str], bool]:
        """Those that are public, and whether any changed too lately to tell or is being parsed."""
        public = self._finder.public_among(strays)
        young = set(filter(_has_just_changed, public))  # asked last, to catch a save during the reading
        is_early = bool(young) or not strays.isdisjoint(self.private.unparsed)
        return [place for place in public if place not in young], is_early


def _has_just_changed(place: str) -> bool:
    try:
        return abs(time.time() - os.lstat(place).st_ctime) < SETTLE
    except OSError:
        return False
