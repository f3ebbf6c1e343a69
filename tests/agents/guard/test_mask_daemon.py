"""The mask daemon's bookkeeping, with real inotify events and no mounts."""

import os
import sys
from pathlib import Path

import pytest

if sys.platform != "linux":
    pytest.skip("only Linux has the daemon", allow_module_level=True)

from zenith_tui.agents.guard import masks
from zenith_tui.agents.guard.covers import Covers
from zenith_tui.agents.guard.mask_daemon import ITEMS_BETWEEN_LOOKS, MaskDaemon


def test_a_note_that_leaves_a_private_folder_during_a_request_is_masked(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    note, moved = tmp_path / "Diary" / "Monday.md", tmp_path / "Monday.md"
    note.parent.mkdir()
    note.touch()
    masked: list[str] = []

    def put(_: masks.Masks, path: str, *, history: bool) -> None:
        masked.append(path)
        if path.endswith("/0.md") and note.exists():
            note.rename(moved)

    monkeypatch.setattr(masks.Masks, "put", put)
    monkeypatch.setattr(masks, "mounts", lambda: iter(()))
    files = [f"{tmp_path}/{number}.md" for number in range(2 * ITEMS_BETWEEN_LOOKS)]
    request = {"private_folders": [str(note.parent)], "watch": [str(tmp_path)]}
    request |= {key: [] for key in ("private_files", "histories", "pin", "lift")}
    outside = os.open("/", os.O_PATH)
    daemon = MaskDaemon(str(tmp_path), str(tmp_path), Covers({"cover": [], "replace": []}), outside)
    try:
        daemon.apply(request)
        daemon.apply(request | {"private_files": files})
    finally:
        os.close(daemon.inotify)
        os.close(outside)
    assert {str(moved), *files} <= set(masked)
