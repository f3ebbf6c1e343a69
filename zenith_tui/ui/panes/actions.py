"""Reading, copying and saving a pane's scrollback."""

import asyncio
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from zenith_tui.errors import ZenithError
from zenith_tui.terminal.inputs import parse_key
from zenith_tui.terminal.snapshot import Snapshot
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.panes.pane_view import PaneView
from zenith_tui.ui.widgets.dialogs import prompt
from zenith_tui.workspace.conversations.pane_history import put_conversation_above


class ScrollbackActions(Feature):
    GROUP = "Scrollback"

    root: Path
    focused_view: Callable[[], PaneView | None]

    def _view(self) -> PaneView:
        if not (view := self.focused_view()):
            raise ZenithError("Focus a terminal pane first.")
        return view

    @action("copy_mode", "Scroll and copy", "[")
    def copy_mode(self, first_key: str = "") -> None:
        view = self._view()
        self.focus_tiles()
        if not view.is_copying:
            view.enter_copy_mode()
        if first_key:
            view.take(parse_key(first_key))
        view.show()

    @action("page_back", "Scroll back a page", "pageup", hint="")
    def page_back(self) -> None:
        self.copy_mode("pageup")

    @action("find_in_pane", "Find in scrollback", "f", hint="")
    def find(self) -> None:
        self.copy_mode("?")

    @action("save_scrollback", "Save scrollback", "W", hint="")
    async def save_scrollback(self) -> None:
        pane = self._view().pane
        snapshot, is_full_screen = Snapshot(pane.terminal), pane.terminal.alternate
        name = re.sub(r"\W+", "-", pane.name).strip("-").lower() or "pane"
        answer = await prompt(
            self.app, "Save the scrollback as", f"~/{name}-{time.strftime('%Y%m%d-%H%M%S')}.txt"
        )
        if not answer or not answer.strip():
            return
        path = self.root / os.path.expanduser(answer.strip())  # noqa: ASYNC240
        if is_full_screen:
            await put_conversation_above(snapshot, pane)
        parts = []
        for part in snapshot.text_backwards():
            parts.append(part)
            await asyncio.sleep(0)
        await asyncio.to_thread(_write_new, path, "\n".join(reversed(parts)).rstrip("\n") + "\n")
        self.app.notify(f"Saved the scrollback as {path}")


def _write_new(path: Path, text: str) -> None:
    try:
        with open(
            path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)
        ) as file:
            file.write(text)
    except FileExistsError:
        raise ZenithError(f"{path} already exists. Choose another name.") from None
    except OSError as error:
        raise ZenithError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
