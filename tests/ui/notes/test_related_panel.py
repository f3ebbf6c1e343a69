from pathlib import Path

from tests.support.agent import put
from tests.support.app import running_app
from tests.support.sentence_model import NOTES, cached_model
from zenith_tui.ui import notices


async def test_related_notes_open_and_one_key_links_a_mention(root: Path) -> None:
    put(root, {"Raft.md": "A leader needs a quorum.", "Paxos.md": "Unlike raft, its quorum has no leader.\n"})
    async with running_app(root, (120, 14)) as (app, user):
        await app.workspace.index.wait()
        await app.workspace.open_note.open("Raft.md")
        await user.see("r Related")
        await user.press("r")
        await user.see("1 related · 1 unlinked mention")
        await user.see("Paxos  mentions it")
        await user.press("l")
        await user.see("Choose a mention")
        await user.press("down", "l")
        await user.see("0 unlinked mentions")
        assert (root / "Paxos.md").read_text() == "Unlike [[Raft|raft]], its quorum has no leader.\n"
        await user.press("enter")
        await user.see("Raft  linked")
        assert app.workspace.open_note.current == "Paxos.md"
        await user.press("r", "r")
        await user.see_no("1 related")


async def test_the_model_is_offered_after_a_search_and_then_used(root: Path, request, monkeypatch) -> None:
    cached_model(request, monkeypatch)
    monkeypatch.setattr(notices, "TYPING_PAUSE", 0)
    put(root, NOTES | {f"{number}.md": "" for number in range(30)})
    async with running_app(root) as (app, user):
        index = app.workspace.index
        assert (await index.wait_for_meaning(to_finish=True)).state == "unasked"
        await user.command("/")
        await user.write("exhaustion from overwork")
        await user.see("Nothing matches")
        assert not app.workspace.notifier.questions
        await user.press("escape")
        await user.see("(23 MB)")
        await user.press("enter")
        await user.see("embedding 0/34")
        await user.until(lambda: index.meaning and index.meaning.state == "ready", 60)
        assert app.workspace.config.stored("user") == {"semantic_search": True}
        await user.command("/")
        await user.write("exhaustion from overwork")
        await user.see("Months of long hours")
