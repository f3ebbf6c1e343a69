import asyncio
import os
import sqlite3
import time
import zlib
from contextlib import closing

import pytest

from tests.support.agent import agent_in, put, surveyed
from tests.support.served import serving
from tests.support.waiting import PATIENCE, eventually
from zenith_tui import paths
from zenith_tui.errors import ZenithError
from zenith_tui.vault.history import history, repairs
from zenith_tui.vault.history.recorder import Recorder

LONG = "A paragraph that somebody took trouble over, and would be sorry to lose to a script. " * 2


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(history, "_SAVE_GRACE", 0.01)
    monkeypatch.setattr(repairs, "OWN_REPAIR_SECONDS", 0)


async def listed(agent, **filters):
    return [(entry.author, entry.summary) for entry in await agent.vault.history.entries(**filters)]


def stored(root):
    """All that history holds, unpacked."""
    with closing(sqlite3.connect(paths.state_dir(root) / "history.db")) as database:
        versions = [zlib.decompress(data) for (data,) in database.execute("SELECT data FROM versions")]
        return b"\n".join([*versions, *(line.encode() for line in database.iterdump())])


async def test_every_change_has_before_and_after_and_an_author_only_if_known(root):
    put(root, {"a.md": "one\n", "b.md": "gone\n"})
    async with agent_in(root, recording=True) as agent:
        await agent.outside({"a.md": "two\n", "b.md": None, "c.md": "new\n"})
        put(root, {"a.md": LONG})  # the watcher has not reported this yet
        await agent("vault_edit", path="a.md", operation="append", content="tool")
        await agent.outside({"a.md": f"{LONG}\ntool"})
        assert (
            await listed(agent, pane="1") == await listed(agent, pane="claude") == [("Claude", "edited a.md")]
        )
        assert await listed(agent, note="B.md") == [("outside", "deleted b.md")]
        found = [await agent.vault.history.differences(e.id) for e in await agent.vault.history.entries()]
    assert [(each.before, each.after) for [each] in found] == [
        (LONG, f"{LONG}\ntool"),
        ("two\n", LONG),
        ("gone\n", None),
        (None, "new\n"),
        ("one\n", "two\n"),
    ]


async def test_a_change_made_while_the_disk_was_full_is_recorded_afterwards(root, monkeypatch):
    def full(*_, **__):
        raise sqlite3.OperationalError("disk I/O error")

    put(root, {"a.md": "one\n"})
    async with agent_in(root, recording=True) as agent:
        await surveyed(agent.vault.history)
        caught_up = []
        agent.vault.history.changed.connect(lambda: caught_up.append(True))
        monkeypatch.setattr(history, "_RETRY", 0.01)
        with monkeypatch.context() as disk:
            disk.setattr(Recorder, "observe", full)
            await agent.outside({"a.md": "two, and more\n"})
        await eventually(lambda: caught_up)
        assert await listed(agent) == [("outside", "edited a.md")]


async def test_autosaves_are_one_entry_but_never_hide_what_an_overwrite_removed(root):
    put(root, {"a.md": "start "})
    async with agent_in(root, recording=True) as agent:
        for length in range(20, len(LONG), 20):
            await agent.outside({"a.md": f"start {LONG[:length]}"})
        typed = agent.text("a.md")
        assert len(await listed(agent)) == 1
        await agent.outside({"a.md": "clobbered"})
        clobber, typing = await agent.vault.history.entries()
        await agent.vault.history.undo([clobber.id])
        assert agent.text("a.md") == typed
        await agent.vault.history.undo([typing.id])
        assert agent.text("a.md") == "start "


async def test_a_hook_names_the_author_of_its_own_edit_alone(root):
    put(root, {"a.md": "a", "b.md": "b"})
    async with agent_in(root, recording=True) as agent:
        await agent.outside({"a.md": "a user"})
        await agent.vault.as_agent(agent.actor).attribute(str(root / "a.md"), done=False)
        await agent.outside({"a.md": "a user agent"})
        await agent.vault.as_agent(agent.actor).attribute(str(root / "a.md"), done=True)
        await agent.outside({"a.md": "a user agent user"})
        await agent.vault.as_agent(agent.actor).attribute(str(root / "b.md"), done=False)  # then rejected
        await agent.outside({"b.md": "b user"})
        assert [author for author, _ in await listed(agent)] == ["outside", "outside", "Claude", "outside"]


async def test_nothing_of_a_private_note_is_kept_but_adding_the_tag_destroys_nothing(root):
    put(root, {"Secretname.md": "#HIDE canary", "a.md": "precious", "Diary/Secretday.md": "canary"})
    async with agent_in(root, recording=True, private_folders=["Diary"]) as agent:
        await agent.outside({"Secretname.md": "#HIDE canary 2", "Diary/Secretday.md": "canary 2"})
        await agent.outside({"Secretname.md": ""})
        await agent.outside({"Secretname.md": None, "a.md": "#HIDE canary"})
        await agent.outside({"a.md": "#HIDE canary again"})
        assert await listed(agent) == [("outside", "made private a.md")]
        undo = await agent.vault.history.undo([1])
        assert (agent.text("a.md"), agent.text(".trash/a.md")) == ("precious", "#HIDE canary again")
        await agent.vault.history.undo([undo.id])
        assert agent.text("a.md") == "#HIDE canary again"
        assert b"precious" in stored(root)
        assert b"canary" not in stored(root)
        assert b"Secret" not in stored(root)


async def test_a_note_that_turns_public_is_not_taken_for_new(root):
    put(root, {"a.md": "#HIDE text"})
    async with agent_in(root, recording=True) as agent:
        await agent.outside({"a.md": "text"})
        with pytest.raises(ZenithError, match="no earlier"):
            await agent.vault.history.undo([1])


async def test_a_new_private_folder_leaves_the_baseline(root):
    put(root, {"Diary/day.md": "canary"})
    async with agent_in(root, recording=True) as agent:
        assert b"canary" in stored(root)
        agent.config.override({"private_folders": ["Diary"]})
        await surveyed(agent.vault.history)
        assert b"canary" not in stored(root)
        assert await listed(agent) == []


async def test_changes_between_two_runs_are_caught_up(root):
    put(root, {"a.md": "one"})
    async with agent_in(root, recording=True):
        pass
    put(root, {"a.md": "while stopped"})
    async with agent_in(root, recording=True) as agent:
        await agent.vault.history.undo([1])
        assert agent.text("a.md") == "one"


async def test_no_repair_or_undo_puts_a_private_tag_inside_code(root):
    secret = "[[n]] [[m]] #hide `x`"
    put(root, {"n.md": "one", "a`b.md": "two", "public.md": "[[n]]"})
    async with agent_in(root, recording=True) as agent:
        history = agent.vault.history
        await agent("move_note", path="a`b.md", new_path="m.md")
        await agent.outside({"Secret.md": secret})
        await history.undo([1])
        (root / "n.md").rename(root / "c`d.md")
        history.notice(["n.md", "c`d.md"])
        await history.settled()
        assert await history.repairs.repair() == 1
        assert (agent.text("Secret.md"), agent.text("public.md")) == (secret, "[[c`d]]")


async def test_after_a_plain_mv_repair_is_offered(root):
    put(root, {"d/Old.md": "text", "d/pic.png": b"\x89", "a.md": "[[d/Old]] ![[d/pic.png]]"})
    async with agent_in(root, recording=True) as agent:
        (root / "d").rename(root / "e")
        agent.vault.history.notice(["d", "e"])
        offer = agent.vault.history.repairs
        assert await eventually(lambda: offer.broken) == 2
        assert agent.text("a.md") == "[[d/Old]] ![[d/pic.png]]"
        assert await offer.repair() == 2
        assert (agent.text("a.md"), offer.broken) == ("[[e/Old]] ![[e/pic.png]]", 0)
        assert ("outside", "moved d/Old.md → e/Old.md") in await listed(agent)


async def test_history_is_bounded_and_drops_outside_edits_first(root, monkeypatch):
    put(root, {"noise.md": ""})
    async with agent_in(root, recording=True, history_megabytes=1) as agent:
        await agent("create", path="tool.md", file_text="kept")
        for _ in range(25):
            await agent.outside({"noise.md": os.urandom(100_000).hex()})
        entries = await listed(agent)
        assert entries[-1] == ("Claude", "created tool.md")
        assert 2 < len(entries) < 8
    assert sum(each.stat().st_size for each in paths.state_dir(root).iterdir()) < 1_300_000
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 31 * 24 * 3600)
    async with agent_in(root, recording=True) as agent:
        assert await listed(agent) == []


async def test_a_damaged_file_is_set_aside_and_a_newer_one_left_alone(root):
    file = paths.state_dir(root) / "history.db"
    file.write_bytes(b"not a database" * 100)
    async with agent_in(root) as agent:
        await agent("create", path="a.md", file_text="")
    assert file.with_suffix(".damaged").exists()
    file.write_bytes(file.read_bytes()[:12288].ljust(file.stat().st_size, b"?"))  # it opens, then fails
    async with agent_in(root) as agent:
        await agent("vault_edit", path="a.md", operation="append", content="once")
        assert (agent.text("a.md"), await listed(agent)) == ("once\n", [("Claude", "edited a.md")])
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    async with agent_in(root) as agent:
        assert "newer zenith-tui" in await agent.refused("create", path="b.md", file_text="")


async def test_a_thousand_notes_changed_at_once_under_the_real_watcher(root):
    notes = [f"d{n % 10}/{n}.md" for n in range(1000)]
    put(root, {path: f"{path} before" for path in notes})
    async with serving(root) as served:
        past = served.workspace.vault.history
        await surveyed(past)
        put(root, {path: f"{path} after" for path in notes})
        async with asyncio.timeout(PATIENCE):
            while len(entries := await past.entries()) < len(notes):
                await asyncio.sleep(0.1)
        await past.undo([entry.id for entry in entries])
    assert all((root / path).read_text() == f"{path} before" for path in notes)


async def test_a_move_with_an_edit_is_both_and_an_unrelated_new_note_is_neither(root):
    put(root, {"Old.md": LONG, "Twin.md": f"{LONG}twin", "Gone.md": "short lived", "a.md": "[[Old]]"})
    async with agent_in(root, recording=True) as agent:
        (root / "Twin.md").rename(root / "Twin 2.md")
        (root / "Old.md").unlink()
        (root / "Gone.md").unlink()
        put(root, {"New.md": f"{LONG}twin, and more", "Other.md": "another subject"})
        agent.vault.history.notice(["Old.md", "New.md", "Gone.md", "Other.md", "Twin.md", "Twin 2.md"])
        await agent.vault.history.settled()
        assert await eventually(lambda: agent.vault.history.repairs.broken) == 1
        entries = {entry.summary: entry.id for entry in await agent.vault.history.entries()}
        assert set(entries) == {
            "moved Old.md → New.md",
            "edited New.md",
            "moved Twin.md → Twin 2.md",
            "created Other.md",
            "deleted Gone.md",
        }
        await agent.vault.history.undo([entries["moved Old.md → New.md"], entries["edited New.md"]])
        assert agent.text("Old.md") == LONG


async def test_nothing_is_recorded_or_undone_while_it_is_unknown_what_is_private(root):
    put(root, {"Diary/day.md": "one", "a.md": "public", "b.md": "moved meanwhile"})
    async with agent_in(root, recording=True) as agent:
        await agent("str_replace", path="a.md", old_str="public", new_str="edited")
        put(paths.config_dir(), {"config.toml": 'private_folders = ["Diary"'})
        agent.config.refresh()
        await agent.vault.as_user().save("Diary/day.md", "canary", "one")
        await agent.vault.as_user().move("Diary/day.md", "Diary/Canary.md")
        await agent.outside({"Diary/new.md": "canary"})
        (root / "b.md").rename(root / "c.md")
        await agent.vault.as_user().save("a.md", "typed", "edited")
        await agent.vault.as_user().save("c.md", "moved meanwhile, typed", "moved meanwhile")
        with pytest.raises(ZenithError, match="what is private"):
            await agent.vault.history.undo([1])
        assert b"canary" not in stored(root).lower()
        put(paths.config_dir(), {"config.toml": "private_folders = []"})
        agent.config.refresh()
        await surveyed(agent.vault.history)
        assert await listed(agent, note="new.md") == [("outside", "created Diary/new.md")]
        assert await listed(agent, note="b.md") == [("outside", "moved b.md → c.md")]
        typed, _ = await agent.vault.history.entries(note="a.md")
        [difference] = await agent.vault.history.differences(typed.id)
        assert (difference.before, difference.after) == ("edited", "typed")
