"""Which of the links that a view has shown lead nowhere."""

import contextlib
from collections.abc import Iterable

from zenith_tui.errors import ZenithError
from zenith_tui.ui.markdown.live_part import PartSource
from zenith_tui.ui.markdown.spans import Clickable
from zenith_tui.ui.notes.note_view import NoteView
from zenith_tui.ui.tasks import start_work


class LinkChecker:
    def __init__(self, view: NoteView, source: PartSource | None) -> None:
        self._view, self._source = view, source
        self._broken: dict[tuple[str, str], bool] = {}
        """By target and source."""

    def is_broken(self, link: Clickable) -> bool:
        return link.kind == "note" and self._broken.get((link.target, link.source), False)

    def check(self, links: Iterable[Clickable]) -> None:
        new = list(
            {(link.target, link.source) for link in links if link.kind == "note"} - self._broken.keys()
        )
        self._broken |= dict.fromkeys(new, False)
        self._look_up(new)

    def check_again(self) -> None:
        """The broken ones at once, and the others when they are next shown."""
        self._broken = {link: True for link, is_broken in self._broken.items() if is_broken}
        self._look_up(list(self._broken))

    def _look_up(self, links: list[tuple[str, str]]) -> None:
        known, path, source = self._broken, self._view.buffer.path, self._source
        if not (links and source):
            return

        async def look_up() -> None:
            with contextlib.suppress(ZenithError):
                for target, written_in in links:
                    is_broken = not await source.resolve(target, written_in or path)
                    if known[target, written_in] != is_broken:
                        known[target, written_in] = is_broken
                        self._view.repaint()

        start_work(self._view, look_up)
