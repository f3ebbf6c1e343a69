import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from tests.support.agent import put
from tests.support.app import running_app
from zenith_tui.errors import ZenithError
from zenith_tui.mcp.tools.edit import create
from zenith_tui.ui.review import review_screen
from zenith_tui.ui.widgets.diff_rows import GUTTER, diff_rows
from zenith_tui.vault import plans
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.approval import Difference
from zenith_tui.vault.edits.revisions import replace_string
from zenith_tui.vault.refactors import rename_tag

NOTE = "# Plan\n\n## Budget [b]\nWe spend ten coins on seeds.\nform\x0cfeed\n"


def test_the_changed_words_are_marked():
    rows = diff_rows([Difference("", "a red car\n", "a blue car\n")], 80, named=False)
    assert [(row.text, [span.text for span in row.spans if span.style.reverse]) for row in rows] == [
        ("   1 - a red car", ["red"]),
        ("   1 + a blue car", ["blue"]),
    ]


@given(st.text("ab 中🙂\n", max_size=60))
def test_wrapping_hides_nothing_from_the_reviewer(text):
    rows = diff_rows([Difference("", None, text)], GUTTER + 10, named=True)[1:]
    assert "".join(row.text[GUTTER:] for row in rows) == text.replace("\n", "")
    assert all(cell_len(row.text) <= GUTTER + 10 for row in rows)


async def test_reviewing_by_keys_and_mouse(root):
    put(root, {"Plan.md": NOTE, "a.md": "[[Plan#Budget b]]"})
    async with running_app(root, (80, 24), profiles=["shell"]) as (app, user):

        def ask(old, new):
            edit = app.workspace.vault.as_agent(Actor("Claude", 7)).change(
                plans.editing("Plan.md", replace_string(old, new))
            )
            return asyncio.create_task(edit)

        await user.command("R")
        await user.see("review on")
        first = ask("Budget [b]\nWe spend ten", "Costs\nWe spend twenty")
        await user.see("1 to review")
        await user.write("echo still$((1+1))typing\r")
        await user.see("still2typing")
        await user.command("r")
        await user.see("breaks 1 link")
        await user.matches("review/request", lambda text: re.sub(r"0:\d\d", "0:50", text))
        await user.press("r")
        await user.see("Why not?")
        await user.write("too much\r")
        with pytest.raises(ZenithError, match="rejected this: too much"):
            await first

        await user.see_no("Asked by")
        second = ask("ten", "twenty")
        await user.click("1 to review")
        await user.see("twenty coins")
        await user.click("edit first")
        await user.see("approve this text")
        await user.write("Now: \x13")  # Ctrl+S, before the editor has shown the typing
        await second
        assert (root / "Plan.md").read_text() == NOTE.replace("We spend ten", "Now: We spend twenty")
        await user.see_no("Asked by")


async def test_a_job_is_one_request_with_a_list_of_its_files(root):
    put(root, {f"Log/Day {number:03}.md": f"#old entry{number}\n" for number in range(100)})
    async with running_app(root, (100, 24), require_approval=True) as (app, user):
        agent = app.workspace.vault.as_agent(Actor("Claude"))
        renaming = asyncio.create_task(agent.change(lambda at: rename_tag(at.view, "old", "new")))
        await user.click("1 to review")
        await user.see("#new entry0")
        await user.write("]}")
        await user.see("22 of 100 files")
        await user.see("#new entry21")
        await user.click("Day 020")
        await user.see("#new entry20")
        await user.matches("review/job", lambda text: re.sub(r"0:\d\d", "0:50", text))
        await user.press("a")
        await renaming
        await user.see_no("Asked by")
        await user.command("u")
        await user.see("1 of 100 files")
        await user.write("]")
        await user.see("#new entry1")
        await user.press("u")
        await user.see("Undone: Rename #old to #new in 100 notes")
        assert (root / "Log/Day 099.md").read_text() == "#old entry99\n"


async def test_a_key_meant_for_a_withdrawn_request_does_not_approve_the_next(root, monkeypatch):
    monkeypatch.setattr(review_screen, "SECONDS_TO_NOTICE", 60)
    async with running_app(root, require_approval=True) as (app, user):
        vault, reviews = app.workspace.vault, app.workspace.reviews
        first = asyncio.create_task(vault.as_agent(Actor("A")).change(create("one.md", "first text")))
        await user.see("1 to review")
        second = asyncio.create_task(vault.as_agent(Actor("B")).change(create("two.md", "second text")))
        await user.see("2 to review")
        await user.command("r")
        await user.see("first text")
        first.cancel()
        await user.see("second text")
        await user.press("a", "q")
        await user.see_no("second text")
        assert len(reviews.pending) == 1
        await user.command("r")
        await user.see("second text")
        await user.press("a")
        await second
    assert [each.name for each in root.glob("*.md")] == ["two.md"]
