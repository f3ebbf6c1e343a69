import re

from tests.support.agent import contents, put, surveyed
from tests.support.app import running_app
from zenith_tui.mcp.tools.edit import create, move_note
from zenith_tui.vault import plans
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.edits.revisions import replace_string
from zenith_tui.vault.history import repairs
from zenith_tui.vault.refactors import merge


async def test_browsing_filtering_and_undoing(root):
    put(root, {"Plan.md": "We spend ten coins.\n", "a.md": "[[Plan]]\n"})
    before = contents(root)
    async with running_app(root, (80, 24)) as (app, user):
        vault, claude = app.workspace.vault, Actor("Claude", 1)
        vault.history.begin_turn(claude)
        await vault.as_agent(claude).change(plans.editing("Plan.md", replace_string("ten", "twenty")))
        await vault.as_agent(Actor("Codex", 2)).change(create("[red]Ideas.md", "an idea\n"))
        await vault.as_agent(claude).change(move_note(path="Plan.md", new_path="Budget.md"))
        await user.command("u")
        await user.matches("history/list", lambda text: re.sub(r"\d\d:\d\d:\d\d", "12:00:00", text))
        await user.press("down")
        await user.see("+ an idea")
        await user.press("u")
        await user.see("[undone] created")
        await user.click("by pane")
        await user.click("Claude (pane 1)")
        await user.see("by pane 1")
        await user.see_no("Codex")
        await user.press("t")
        await user.click("Undo its changes")
        await user.see("Undone: 2 changes")
    assert contents(root) == before


async def test_links_are_repaired_after_a_plain_mv(root, monkeypatch):
    monkeypatch.setattr(repairs, "OWN_REPAIR_SECONDS", 0)
    put(root, {"Old.md": "text", "a.md": "[[Old]]"})
    async with running_app(root) as (app, user):
        await surveyed(app.workspace.vault.history)
        (root / "Old.md").rename(root / "New.md")
        await user.see("Moving Old.md to New.md broke 1 link")
        place = await user.see("repair 1 link")
        await app.workspace.index.wait()
        monkeypatch.setattr(app.workspace.index, "progress", (1, 2))
        app.workspace.index.progressed.emit()
        await user.see("indexing 1/2")
        assert user.find("repair 1 link") == place  # or a click could miss it
        await user.click("repair 1 link")
        await user.see("Rewrote 1 link")
    assert (root / "a.md").read_text() == "[[New]]"


async def test_o_opens_what_a_merge_left_or_else_the_chosen_file(root):
    put(root, {"Old.md": "Radish.\n", "Plan.md": "Peas.\n"})
    put(root, {f"A long series of meetings, number {n}.md": "[[Old]]\n" for n in range(1, 4)})
    async with running_app(root, (80, 24)) as (app, user):
        await app.workspace.vault.as_user().change(lambda view: merge(view, "Old", "Plan"))
        for keys, opened in (("o", "Plan.md"), ("JJo", "A long series of meetings, number 2.md")):
            await user.command("u")
            await user.see("…number 3")
            await user.write(keys)
            await user.until(lambda opened=opened: app.workspace.open_note.current == opened)
