import pytest

from tests.support.agent import agent_in, contents, put
from zenith_tui.errors import ZenithError

FILES = {"Old.md": b"one\r\ntwo\r\n[x](./a.md)\r\n", "a.md": "[[old]]\n", "far/New.md": "", "b.md": "[[New]]"}
CALLS = [
    ("str_replace", {"path": "Old.md", "old_str": "two", "new_str": "2"}),
    ("create", {"path": "c.md", "file_text": "[[Old]]"}),
    ("delete_note", {"path": "b.md"}),
    ("move_note", {"path": "Old.md", "new_path": "d/New.md"}),
]


@pytest.mark.parametrize(("tool", "arguments"), CALLS)
async def test_undo_restores_every_byte_and_can_be_undone(root, tool, arguments):
    put(root, FILES)
    states = [contents(root)]
    async with agent_in(root) as agent:
        await agent(tool, **arguments)
        states.append(contents(root))
        for number in (1, 2, 3):
            await agent.vault.history.undo([number])
            assert contents(root) == states[(number + 1) % 2]
        assert [entry.undone for entry in await agent.vault.history.entries()] == [False, True, False, True]
        with pytest.raises(ZenithError, match="already undone"):
            await agent.vault.history.undo([1])


async def test_later_edits_and_moves_are_kept(root):
    put(root, {"a.md": "one\ntwo\nthree\n"})
    async with agent_in(root) as agent:
        await agent("str_replace", path="a.md", old_str="two", new_str="2")
        await agent("move_note", path="a.md", new_path="b.md")
        put(root, {"b.md": "ONE #HIDE\n2\nthree\nfour\n"})
        undo = await agent.vault.history.undo([1])
        assert agent.text("b.md") == "ONE #HIDE\ntwo\nthree\nfour\n"
        await agent.vault.history.undo([undo.id])
        assert agent.text("b.md") == "ONE #HIDE\n2\nthree\nfour\n"


async def test_undoing_a_move_takes_newer_links_along(root):
    put(root, {"Old.md": "text", "a.md": "[[Old]]"})
    async with agent_in(root) as agent:
        await agent("move_note", path="Old.md", new_path="New.md")
        put(root, {"New.md": "more text", "a.md": "see [[New|it]]", "b.md": "[[New]]"})
        await agent.vault.history.undo([1])
    assert contents(root) == {"Old.md": b"more text", "a.md": b"see [[Old|it]]", "b.md": b"[[Old]]"}


@pytest.mark.parametrize("path", ["Old.md", "c.md", "b.md"])
async def test_a_conflict_touches_nothing(root, path):
    put(root, FILES)
    async with agent_in(root) as agent:
        for tool, arguments in CALLS[:3]:
            await agent(tool, **arguments)
        put(root, {path: "one\nlater work\n"})
        before = contents(root)
        with pytest.raises(ZenithError, match=f"nothing was undone: .*{path}"):
            await agent.vault.history.undo([1, 2, 3])
    assert contents(root) == before


async def test_a_deleted_note_comes_back_after_the_trash_is_emptied(root):
    put(root, {"a.md": "text"})
    async with agent_in(root) as agent:
        await agent("delete_note", path="a.md")
        (root / ".trash/a.md").unlink()
        await agent.vault.history.undo([1])
    assert contents(root) == {"a.md": b"text"}


async def test_a_turn_is_undone_whole_and_others_changes_are_only_offered(root):
    put(root, FILES | {"shell.md": "before"})
    async with agent_in(root, recording=True) as agent:
        past = agent.vault.history
        await agent.outside({"shell.md": "before the turn"})
        await agent("create", path="earlier.md", file_text="an earlier turn")
        before = contents(root)
        agent.vault.history.begin_turn(agent.actor)
        for tool, arguments in [*CALLS, ("insert", {"path": "d/New.md", "insert_line": 0, "new_str": "top"})]:
            await agent(tool, **arguments)
        await agent.outside({"shell.md": "before the turn, and sed"})
        await agent.another("Codex", 2)("create", path="codex.md", file_text="")
        agent.vault.history.end_turn(agent.actor)
        after = contents(root)
        turn = await past.last_turn("1")
        assert (len(turn.own), [entry.paths for entry in turn.unattributed]) == (5, [["shell.md"]])
        undo = await past.undo([entry.id for entry in turn.own + turn.unattributed])
        assert contents(root) == before | {"codex.md": b""}
        assert (await past.last_turn("claude")).own == []
        await past.undo([undo.id])
        assert contents(root) == after
