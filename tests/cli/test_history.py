import asyncio

from tests.support.agent import agent_in, contents, put
from tests.support.waiting import wait_for


def test_with_no_host(zenith, root):
    async def work():
        async with agent_in(root) as agent:
            await agent("str_replace", path="a.md", old_str="one", new_str="\x1b[2Jtwo")
            agent.vault.history.begin_turn(agent.actor)
            await agent("move_note", path="a.md", new_path="b.md")

    put(root, {"a.md": "one\n"})
    asyncio.run(work())
    assert [(each["id"], each["author"], each["paths"]) for each in zenith.json("history")] == [
        (2, "Claude", ["a.md", "b.md"]),
        (1, "Claude", ["a.md"]),
    ]
    assert "-one\n+\ufffd[2Jtwo" in zenith.run("history", 1).stdout
    assert "no change 9" in zenith.fails("undo", 9)
    assert "zenith-tui undo 3" in zenith.run("undo", "--pane", 1).stdout
    zenith.run("undo", "1-1")
    assert contents(root) == {"a.md": b"one\n"}


def test_a_plain_mv_under_a_host(zenith, root):
    put(root, {"Old.md": "text", "a.md": "[[Old]]"})
    zenith.run("--detached", "--no-panes", "--port", 0)
    (root / "Old.md").rename(root / "New.md")
    [move] = wait_for(lambda: zenith.json("history"))
    assert (move["author"], move["summary"]) == ("outside", "moved Old.md → New.md")
    zenith.run("history", move["id"], "--repair")
    assert (root / "a.md").read_text() == "[[New]]"
