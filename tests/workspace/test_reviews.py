import asyncio

import pytest

from tests.support.agent import put
from tests.support.served import serving
from tests.support.waiting import eventually
from zenith_tui.errors import ZenithError
from zenith_tui.mcp.tools.edit import create
from zenith_tui.vault.actor import Actor

NOTE = "# Plan\n\n## Budget\nten\n"
EDIT = {"path": "Plan.md", "old_str": "ten", "new_str": "twenty"}


@pytest.fixture
async def served(root):
    put(root, {"Plan.md": NOTE, "a.md": "[[Plan#Budget]] [[Plan]]", "b.md": "[[plan#budget]]"})
    async with serving(root, require_approval=True) as served:
        served.workspace.outer.set_attached(True)
        yield served


async def asked(served, client, tool, **arguments):
    reply = asyncio.create_task(client.call(tool, **arguments))
    [review] = await eventually(lambda: served.workspace.reviews.pending)
    return review, reply


async def test_a_write_waits_to_be_rejected_amended_or_allowed(served, root):
    client, reviews = await served.client("Cursor"), served.workspace.reviews
    review, reply = await asked(served, client, "str_replace", **EDIT)
    assert (review.proposal.title, (root / "Plan.md").read_text()) == ("Edit Plan.md", NOTE)
    review.reject("too much")
    assert await reply == "error: Nothing was written. The user rejected this: too much"

    await client.call("read_note", path="Plan.md")
    review, reply = await asked(served, client, "str_replace", **EDIT)
    review.approve(NOTE.replace("ten", "twelve"))
    assert "-twenty\n+twelve" in await reply
    assert "+twelve" in await client.call("vault_write", path="Plan.md", content="over the user's change")

    review, reply = await asked(served, client, "create", path="c.md", file_text="")
    reviews.allow(review.proposal.actor)
    assert [await reply, await client.call("create", path="d.md", file_text="")] == [
        "Created c.md.",
        "Created d.md.",
    ]
    command = asyncio.create_task(reviews.confirm(review.proposal.actor, "Run", "rm -r .", 30))
    (await eventually(lambda: reviews.pending))[0].reject()
    assert not (await command).approved


async def test_the_reviewer_is_told_the_consequences(served):
    client = await served.client()
    for tool, arguments, expected in [
        ("delete_note", {}, ["breaks 3 links"]),
        ("move_note", {"new_path": "New.md"}, ["rewrites 3 links in 2 notes"]),
        (
            "str_replace",
            {"old_str": "Budget", "new_str": "[[Cost]]"},
            ["breaks 2 links", "adds 1 broken link"],
        ),
        ("insert", {"insert_line": 0, "new_str": "---\na: [\n---"}, ["makes the properties invalid"]),
    ]:
        review, reply = await asked(served, client, tool, path="Plan.md", **arguments)
        assert await eventually(lambda review=review: review.consequences) == expected
        review.reject()
        await reply


async def test_a_request_that_expires_is_withdrawn_or_finds_nobody_writes_nothing(served, root):
    workspace, actor = served.workspace, Actor("Slow")
    actor.patience = 0.05
    with pytest.raises(ZenithError, match="did not review this in time"):
        await workspace.vault.as_agent(actor).change(create("new.md", ""))

    writing = asyncio.create_task(workspace.vault.as_agent(Actor("Gone")).change(create("new.md", "")))
    [review] = await eventually(lambda: workspace.reviews.pending)
    writing.cancel()
    await eventually(lambda: not workspace.reviews.pending)
    assert not review.approve()

    workspace.outer.set_attached(False)
    assert "not there to ask" in await (await served.client()).call("create", path="new.md", file_text="")
    assert not (root / "new.md").exists()
