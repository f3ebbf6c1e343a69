"""What the guard makes of PDFs."""

import os
import subprocess
import threading
from pathlib import Path

from tests.support.agent import put
from tests.support.canary import CANARY, SECRET, needs_namespaces, plain_launch
from tests.support.pdfs import SCAN, pdf
from tests.support.waiting import eventually
from zenith_tui.agents.guard.private_paths import PrivatePathFinder
from zenith_tui.agents.guard.vault_guard import VaultGuard
from zenith_tui.config import Config
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.pdf import parser
from zenith_tui.vault.privacy import policy

TAGGED = pdf(f"#HIDE {CANARY}")


async def private_at_launch(root: Path) -> tuple[str, ...]:
    policy._shared.cache_clear()  # as in a new process
    guard = VaultGuard(Config(root), VaultWatcher(root))
    try:
        private = await guard.for_launch()
        assert bool(private.everything) == bool(private.names)
        return private.names
    finally:
        await guard.close()


async def test_only_a_tagged_pdf_brings_a_guard_and_none_is_parsed_twice(root, monkeypatch):
    put(
        root,
        {"scan.pdf": pdf(SCAN), "locked.pdf": pdf("x", encrypted=True), "cut.pdf": b"%PDF", ".git/HEAD": ""},
    )
    assert await private_at_launch(root) == ()
    put(root, {".trash/tax.pdf": TAGGED})
    assert await private_at_launch(root) == (".trash/tax.pdf",)
    monkeypatch.setattr(parser, "read_pages", None)
    (root / ".trash/tax.pdf").rename(root / "back.pdf")
    assert await private_at_launch(root) == ("back.pdf",)


def test_a_tagged_pdf_that_changes_keeps_the_repository_hidden_until_it_is_read(root):
    finder, place = PrivatePathFinder(Config(root)), str(root / "tax.pdf")
    put(root, {"tax.pdf": TAGGED, ".git/HEAD": ""})
    finder.parse_pdf(place)
    private = finder.scan()
    put(root, {"tax.pdf": pdf("no tag now")})
    changed = finder.update([place])
    assert (changed, changed.unparsed, len(private.everything)) == (private, {place}, 2)
    finder.parse_pdf(place)
    assert not finder.update([place]).everything


async def test_a_pdf_that_cannot_be_read_is_masked_beside_private_notes(root):
    unread = {"cut.pdf": TAGGED[:-250], "locked.pdf": pdf("#HIDE", encrypted=True)}
    put(root, unread | {"A.md": SECRET, "open.pdf": pdf("radish"), "begun.pdf": b""})
    guard = VaultGuard(Config(root), VaultWatcher(root))
    try:
        assert {Path(place).name for place in (await guard.for_launch()).files} == {"A.md", *unread}
    finally:
        await guard.close()


@needs_namespaces
async def test_a_slow_pdf_is_masked_until_judged_and_holds_up_no_note(root, monkeypatch):
    monkeypatch.setattr("zenith_tui.agents.guard.vault_guard.SETTLE", 0.05)
    monkeypatch.setattr("zenith_tui.agents.guard.vault_guard.PDF_GRACE", 0.05)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(Path.home() / "run"))
    (Path.home() / "run").mkdir()
    put(root, {"first.pdf": TAGGED})
    guard = VaultGuard(Config(root), VaultWatcher(root))
    may_parse, read_pages = threading.Event(), parser.read_pages
    try:
        await guard.for_launch()
        listing = plain_launch(root, ["sh", "-c", 'for f in *; do test -r "$f" && echo "$f"; done'])
        launch = await (await guard.masked_namespace()).enclose(listing)

        def readable() -> list[str]:
            run = subprocess.run(launch.argv, cwd=root, env=launch.env, capture_output=True)
            return os.fsdecode(run.stdout).split()

        monkeypatch.setattr(parser, "read_pages", lambda place: may_parse.wait() and read_pages(place))
        put(root, {"open.pdf": pdf("radish"), "tax.pdf": pdf("#HIDE tax"), "A.md": "a", "B.md": SECRET})
        await eventually(lambda: readable() == ["A.md"])
        may_parse.set()
        await eventually(lambda: readable() == ["A.md", "open.pdf"])
        assert guard.private.names == ("B.md", "first.pdf", "tax.pdf")
    finally:
        may_parse.set()
        await guard.close()
