"""Whole jobs: each is one change, which one undo takes back, and none touches or reveals what is private."""

import json
import textwrap
from pathlib import Path

import pytest

from tests.support.agent import agent_in, contents, put
from tests.support.canary import CANARY
from zenith_tui import paths
from zenith_tui.errors import ZenithError
from zenith_tui.vault import plans, refactors
from zenith_tui.vault.approval import Decision


def tree(root):
    return contents(root), {each.relative_to(root).as_posix() for each in root.rglob("*") if each.is_dir()}


async def undo_last(agent):
    await agent.vault.history.undo([(await agent.vault.history.entries(limit=1))[0].id])


async def job(agent, tool, **arguments):
    """Gives the result and the texts after a call, having checked its dry run, its undo and their redo."""
    root, history = agent.config.vault, agent.vault.history
    before, entries = tree(root), len(await history.entries())
    preview = await agent(tool, dry_run=True, **arguments)
    assert preview.startswith("Dry run")
    assert tree(root) == before
    result, after = await agent(tool, **arguments), tree(root)
    assert len(await history.entries()) == entries + 1
    await undo_last(agent)
    assert tree(root) == before
    await undo_last(agent)
    assert tree(root) == after
    for secret in (CANARY, "Secret", "Diary"):
        assert secret not in preview + result + repr(await history.entries())
    return result, {path: data.decode() for path, data in after[0].items()}


def change(tool, path, **arguments):
    return {"tool": tool, "path": path, **arguments}


async def test_later_changes_see_earlier_ones(root):
    put(root, {"a.md": "A [[b]]\n", "b.md": "B\n", "c.md": "[[a]] [[b]] #x\n", "old.md": "#x\n"})
    changes = [
        change("move_note", "a", new_path="Tmp/t.md"),
        change("move_note", "b", new_path="a.md"),
        change("move_note", "tmp/T", new_path="b.md"),
        change("create", "New/n", file_text="#x\n- [ ] call [[a]]\n"),
        change("vault_edit", "new/N", operation="tick", line=2),
        change("vault_write", "New/m", content="one\n"),
        change("insert", "New/m", insert_line=1, new_str="two"),
        change("str_replace", "c", old_str=" #x", new_str=""),
        change("delete_note", "old"),
        change("move_note", "New", new_path="Newer"),
        {"tool": "vault_refactor", "operation": "rename_tag", "old": "x", "new": "y"},
        {"tool": "vault_edit", "query": "tag:y OR tag:x", "operation": "append", "content": "\nseen"},
    ]
    async with agent_in(root) as agent:
        result, texts = await job(agent, "vault_batch", changes=changes)
    assert result.startswith("Made 12 changes as one. It moves 5 files, deletes 1 file")
    assert not (root / "Tmp").exists()
    assert texts == {
        "a.md": "B\n",
        "b.md": "A [[a]]\n",
        "c.md": "[[b]] [[a]]\n",
        "Newer/n.md": "#y\n- [x] call [[a]]\n\nseen\n",
        "Newer/m.md": "one\ntwo\n",
        ".trash/old.md": "#x\n",
    }


async def test_a_task_that_repeats_does_not_shift_the_ticks_after_it(root):
    text = "- [ ] a 🔁 every day\n- [ ] twin\n- [ ] twin\n- [ ] b 🔁 every day\n- [ ] c\n- [ ] d\n"
    put(root, {"n.md": text, "m.md": text})
    async with agent_in(root) as agent:
        await agent("read_notes", paths=["n", "m"])
        ticks = [change("vault_edit", "n", operation="tick", line=line) for line in (1, 4, 3, 5)]
        await agent("vault_batch", changes=ticks)
        assert "".join(line[3] for line in (root / "n.md").read_text().splitlines()) == " x x xx "
        assert "new line above" in await agent("vault_edit", path="m", operation="tick", line=1)
        assert "another task now" in await agent.refused("vault_edit", path="m", operation="tick", line=5)
        assert "another task now" in await agent.refused("vault_edit", path="n", operation="tick", line=6)
        await agent("vault_edit", path="m", operation="tick", line=5, content="c")
        assert "- [x] c" in (root / "m.md").read_text()


async def test_an_error_names_its_change_and_nothing_is_written(root, monkeypatch):
    put(root, {"a.md": "#t A\n", "b.md": "#t B\n"})
    first = change("str_replace", "a", old_str="A", new_str="Z")
    async with agent_in(root) as agent:
        for second, reason in [
            (first, "change 2 (str_replace a)"),
            (change("read_note", "a"), "must be one of"),
            (change("vault_batch", ""), "must be one of"),
            (change("create", "n"), "Give the argument `file_text`"),
            (change("delete_note", "a", dry_run=True), "for the whole batch"),
            (change("vault_write", "b", content=""), "have not read it"),
            (change("create", "n", file_text="#HIDE"), "only the user"),
        ]:
            assert reason in await agent.refused("vault_batch", changes=[first, second])
        monkeypatch.setattr(plans, "MOST_FILES", 1)
        assert "at most 1" in await agent.refused("vault_refactor", operation="rename_tag", old="t", new="u")


TAGGED = {
    "a.md": "---\r\ntags: [Work, 'work/a', workshop]\r\nnote: '#work'\r\n---\r\n"
    "#work #WORK/b #x/work #work-out\r\n",
    "b.md": "---\n标题: 好\ntags:\n  - job\n  - work\n  - z # work\n---\n"
    "`#work` $#work$ [[a#work]] http://x.y/?a=#work\n",
    "c.canvas": '{"nodes": [{"id": "1", "type": "text", "text": "#work"}]}',
    "Secret.md": f"#HIDE #work {CANARY}",
}


@pytest.mark.parametrize("is_indexed", [False, True])
async def test_a_tag_is_renamed_with_those_in_it(root, is_indexed):
    put(root, TAGGED)
    async with agent_in(root) as agent:
        if is_indexed:
            await agent.index.wait()
        put(root, {"fresh.md": "#work"})
        result, texts = await job(agent, "vault_refactor", operation="rename_tag", old="#work", new="job")
    assert "in 4 notes" in result
    assert texts == TAGGED | {
        "a.md": "---\r\ntags: [job, 'job/a', workshop]\r\nnote: '#work'\r\n---\r\n"
        "#job #job/b #x/work #work-out\r\n",
        "b.md": TAGGED["b.md"].replace("  - work\n", ""),
        "c.canvas": TAGGED["c.canvas"].replace("work", "job"),
        "fresh.md": "#job",
    }


async def test_a_heading_takes_its_links_along(root):
    card = {"id": "1", "type": "file", "file": "n.md", "subpath": "#Old one"}
    put(root, {"n.md": "# Top\n## Old one\n[[#Old one]]\n### Sub\n", "m.md": "## Old one\n"})
    put(root, {"c.canvas": json.dumps({"nodes": [card]}), "Secret.md": "#HIDE [[n#Old one]]"})
    links = "![[n#old one|x]] [[n#Top#Old one#Sub]] [y](n.md#Old%20one) [[m#Old one]] `[[n#Old one]]`"
    put(root, {"l.md": links})
    async with agent_in(root) as agent:
        arguments = {"operation": "rename_heading", "path": "n", "old": "Old one"}
        assert "already has" in await agent.refused("vault_refactor", new="Sub", **arguments)
        result, texts = await job(agent, "vault_refactor", new="New: two", **arguments)
    assert "5 links in 3 notes" in result
    assert texts["n.md"] == "# Top\n## New: two\n[[#New two]]\n### Sub\n"
    assert texts["l.md"] == (
        "![[n#New two|x]] [[n#Top#New two#Sub]] [y](n.md#New%20two) [[m#Old one]] `[[n#Old one]]`"
    )
    assert json.loads(texts["c.canvas"])["nodes"][0]["subpath"] == "#New two"
    assert texts["Secret.md"] == "#HIDE [[n#New two]]"


async def test_a_property_is_renamed_and_its_value_left(root):
    notes = {"a.md": "---\né: 1\nDue: 1 # c\nx:\n  due: 2\n---\ndue: 3", "j.md": '---\n{"due": 1}\n---\n'}
    put(root, notes)
    async with agent_in(root) as agent:
        rename = {"operation": "rename_property", "old": "due"}
        assert "because of a.md" in await agent.refused("vault_refactor", new="x", **rename)
        _, texts = await job(agent, "vault_refactor", new="by", **rename)
    assert texts == {"a.md": notes["a.md"].replace("Due", "by"), "j.md": '---\n{"by": 1}\n---\n'}


async def test_dataview_fields_are_renamed_with_their_property(root):
    fields = "{0}:: 1\r\n- **{0}**:: 2\r\n中 [{0}:: 3] ({0}:: 4) [overdue:: 5]\r\n"
    others = "`due:: 6`\r\n- [ ] a task's own [due:: 7]\r\n"
    put(root, {"a.md": fields.format("Due") + others})
    async with agent_in(root) as agent:
        await agent.index.wait()
        rename = {"operation": "rename_property", "old": "due"}
        assert "Dataview" in await agent.refused("vault_refactor", new="by (day)", **rename)
        _, texts = await job(agent, "vault_refactor", new="by day", **rename)
    assert texts == {"a.md": fields.format("by day") + others}


@pytest.mark.parametrize("rename", [refactors.rename_tag, refactors.rename_property])
async def test_undo_takes_the_users_rename_back_in_private_notes_too(root, rename):
    text = "---\nold: 1\n---\n#old "
    put(root, {"a.md": text, "Secret.md": f"{text}#HIDE", "Diary/d.md": f"{text}day"})
    put(root, {"Diary/e.md": text.replace("old", "taken") + "night"})
    async with agent_in(root, private_folders=["Diary"]) as agent:
        before = contents(root)
        await agent.vault.as_user().change(lambda view: rename(view, "old", "new"))
        after = contents(root)
        assert b"new" in after["Secret.md"]
        for expected in (before, after, before):
            await undo_last(agent)
            assert contents(root) == expected
        await agent.vault.as_user().change(lambda view: rename(view, "old", "taken"))
        await undo_last(agent)
        assert contents(root)["Diary/e.md"] == before["Diary/e.md"]


async def test_bases_follow_a_renamed_property_and_tag(root):
    base = """filters:
  and:
    - '!file.hasTag("a", "ab") && due.isEmpty()'
    - this.due > note["due"] || file.due || due() == "due"
formulas:
  due: formula.due + note.due
properties:
  note.due:
    displayName: due
views:
  - name: due
    order: [due, overdue]
"""
    put(root, {"n.md": "---\ndue: 1\ntags: a\n---\n", "v.base": base})
    async with agent_in(root) as agent:
        await agent("vault_refactor", operation="rename_tag", old="a", new="z")
        result, texts = await job(agent, "vault_refactor", operation="rename_property", old="due", new="by")
    assert "1 note and 1 base" in result
    for old, new in [
        ('"a", "ab") && due.', '"z", "ab") && by.'),
        ('this.due > note["due"]', 'this.by > note["by"]'),
        ("note.due", "note.by"),
        ("[due,", "[by,"),
    ]:
        base = base.replace(old, new)
    assert texts["v.base"] == base


@pytest.mark.parametrize("margin", ["", "> ", "  "])
async def test_base_blocks_follow_a_renamed_property_and_tag(root, margin):
    def note(tag, name):
        base = f'```base\nfilters: file.hasTag("{tag}") && {name} > 1\nviews:\n  - order: [{name}]\n```\n'
        return f"- é\n{textwrap.indent(base, margin)}\n```yaml\nfilters: due\n```\n"

    put(root, {"n.md": "---\ndue: 1\ntags: a\n---\n", "v.md": note("a", "due")})
    async with agent_in(root) as agent:
        assert "v.md" in await agent("search_vault", query="views")  # so that the index answers for it
        await agent("vault_refactor", operation="rename_tag", old="a", new="z")
        _, texts = await job(agent, "vault_refactor", operation="rename_property", old="due", new="by")
    assert texts["v.md"] == note("z", "by")


async def test_undoing_a_merge_takes_private_notes_links_back(root):
    secret = f"#HIDE [[New]] [[Old|{CANARY}]] [[Old#Log]] [a](Old.md#{CANARY}) [[New#Log]]\n"
    put(root, {"Old.md": "# Old\n## Log\n", "New.md": "## Log\n", "Secret.md": secret})
    async with agent_in(root) as agent:
        _, texts = await job(agent, "vault_refactor", operation="merge", old="Old", new="New")
        assert "[[New#Old#Log]] [a](New.md" in texts["Secret.md"]
        put(root, {"Secret.md": f"New words, [[Other]]\n{texts['Secret.md']}"})
        await undo_last(agent)
        stored = b"".join(map(Path.read_bytes, paths.state_dir(root).glob("history.db*")))
    assert (root / "Secret.md").read_text() == f"New words, [[Other]]\n{secret}"
    assert b"redirected" in stored
    assert CANARY.encode() not in stored


async def test_the_notes_of_a_query_move_together(root):
    put(root, {"In/a.md": "#x [[In/b]]", "In/b.md": "#x", "c.md": "[[In/a]]", "In/Secret.md": "#x #HIDE"})
    async with agent_in(root) as agent:
        result, texts = await job(agent, "move_note", query="tag:x", new_path="Out")
        put(root, {"a.md": "#x"})
        assert "because of a.md" in await agent.refused("move_note", query="tag:x", new_path="Out")
    assert result.startswith("Moved 2 notes to Out/.")
    assert texts == {
        "Out/a.md": "#x [[Out/b]]",
        "Out/b.md": "#x",
        "c.md": "[[Out/a]]",
        "In/Secret.md": "#x #HIDE",
    }


async def test_a_merge_leaves_no_dead_link(root):
    old = "---\ntags: [b]\nn: 2\nstatus: x\n---\n# Old\n## Log\n[p](./p.md)[^1] ^id\n\n[^1]: old\n"
    put(root, {"d/Old.md": old, "d/p.md": "", "l.md": "[[Old]] [[Old#Log]] ![[d/Old#^id]]"})
    put(root, {"New.md": "---\ntags: [a]\nstatus: y\n---\n## Log\nx[^1]\n\n[^1]: new\n"})
    async with agent_in(root) as agent:
        result, texts = await job(agent, "vault_refactor", operation="merge", old="Old", new="New")
    assert "status: x" in result
    assert texts["l.md"] == "[[New]] [[New#Old#Log]] ![[New#^id]]"
    assert texts["New.md"] == (
        "---\ntags: [a, b]\nstatus: y\nn: 2\n---\n## Log\nx[^1]\n\n"
        "# Old\n## Log\n[p](./d/p.md)[^2] ^id\n\n[^2]: old\n\n[^1]: new\n"
    )
    assert texts[".trash/d/Old.md"] == old


@pytest.mark.parametrize("trailer", ["%% kanban:settings\n```\n{}\n```\n%%", "%% footer %%\n# Source\nx\n"])
async def test_a_merge_leaves_a_trailer_last(root, trailer):
    put(root, {"Old.md": "## Later\n- b", "New.md": f"## Now\n- a\n\n{trailer}", "l.md": "[[Old#Later]]"})
    async with agent_in(root) as agent:
        _, texts = await job(agent, "vault_refactor", operation="merge", old="Old", new="New")
    assert texts["New.md"] == f"## Now\n- a\n\n## Later\n- b\n\n{trailer}"
    assert texts["l.md"] == "[[New#Later]]"


async def test_replacing_keeps_to_prose_and_to_the_query(root):
    kept = "`cat` $cat$ https://cat.org/cat [[cat]] #cat\n```\ncat\n```\n> [!cat]\n> [^cat] <% cat() %>\n"
    put(root, {"a.md": f"#in\n# cat\n[[cat|cat]] [cat](cat.md) {kept}", "b.md": "cat [[a#cat]]"})
    async with agent_in(root) as agent:
        arguments = {"operation": "replace", "old": "cat", "new": r"d\1g", "query": "tag:in"}
        result, texts = await job(agent, "vault_refactor", **arguments)
    assert "Left 12 places" in result
    assert texts == {"a.md": f"#in\n# d\\1g\n[[cat|d\\1g]] [d\\1g](cat.md) {kept}", "b.md": "cat [[a#d 1g]]"}


async def test_one_edit_goes_to_every_match_and_is_one_review(root):
    put(root, {"a.md": "---\ntags: [in, x]\n---\n", "b.md": "#in\n", "Secret.md": "#in #HIDE", "c.md": ""})
    asked = []

    async def approve(proposal):
        asked.append([each.name for each in proposal.differences])
        return Decision("approved")

    async with agent_in(root, approver=approve, require_approval=True) as agent:
        await job(agent, "vault_edit", query="tag:in", operation="set", property="seen", value=True)
        result = await agent("vault_edit", query="tag:in", operation="remove", property="tags", value="x")
        assert "1 matching note needed no change" in result
        edit = {"operation": "append", "heading": "H", "content": "x"}
        assert "because of a.md" in await agent.refused("vault_edit", query="tag:in", **edit)
        assert "No note matches" in await agent.refused("vault_edit", query="tag:HIDE", **edit)
    assert asked == [["a.md", "b.md"], ["a.md"]]


LIFE = {
    "Life/a.md": "[[Life/Sub/b]] [up](../l.md)",
    "Life/Sub/b.md": "![[pic.png]]",
    "Life/Sub/pic.png": "png",
    "Life/Secret.md": f"#HIDE {CANARY} [[Life/a]] ![[scan.png]]",
    "Life/scan.png": CANARY,
    "Life/Diary/Monday.md": f"{CANARY} on Monday",
    "l.md": "[[Life/a]] [[b]]",
    "v.base": 'filters: file.inFolder("Life")\n',
}
PRIVATE = ["Life/Secret.md", "Life/scan.png", "Life/Diary/Monday.md"]


async def test_an_agent_moves_and_deletes_only_what_is_public_in_a_folder(root):
    put(root, LIFE)
    (root / "Life/Empty").mkdir()
    async with agent_in(root, private_folders=["Life/Diary"]) as agent:
        assert "No such note" in await agent.refused("move_note", path="Life/Diary", new_path="Open")
        assert "Cannot write" in await agent.refused("move_note", path="Life/Sub", new_path="Life/Diary/")
        result, texts = await job(agent, "move_note", path="Life", new_path="Old/Home")
        assert result.startswith("Moved the folder Life (3 files) to Old/Home. Rewrote 4 links in 3 notes")
        assert texts["Old/Home/a.md"] == "[[Old/Home/Sub/b]] [up](../../l.md)"
        assert texts["Life/Secret.md"] == LIFE["Life/Secret.md"].replace("Life", "Old/Home")
        assert "Old/Home" in texts["v.base"]
        assert (root / "Old/Home/Empty").is_dir()
        assert not (root / "Life/Sub").exists()
        await undo_last(agent)
        result, texts = await job(agent, "delete_note", path="Life/")
        assert "(3 files)" in result
        assert [texts[path] for path in PRIVATE] == [LIFE[path] for path in PRIVATE]
        assert await agent.vault.public.visible(PRIVATE) == []


async def test_the_user_moves_all_of_a_folder_and_it_stays_private(root):
    put(root, LIFE)
    before = tree(root)
    async with agent_in(root, private_folders=["Life/Diary"]) as agent:
        await agent.vault.as_user().move("Life", "Home")
        assert not (root / "Life").exists()
        put(root, {"Home/Diary/Later.md": "later"})
        moved = [path.replace("Life", "Home") for path in (*PRIVATE, "Life/Diary/Later.md")]
        assert set(moved) <= set(contents(root))
        assert await agent.vault.public.visible(moved) == []
        (root / "Home/Diary/Later.md").unlink()
        await undo_last(agent)
        assert tree(root) == before
        (root / "Empty").mkdir()
        await agent.vault.as_user().delete("Empty")
        assert tree(root) == before
        await undo_last(agent)
        assert (root / "Empty").is_dir()


async def test_no_job_makes_a_note_public_or_private(root):
    secret = f"---\ntags: [HIDE]\n---\n{CANARY}"
    put(
        root,
        {"Secret.md": secret, "Linking.md": "[[n]] [[n#H]] #hide `x`", "n.md": "---\nk: HIDE\n---\n# H\n#t"},
    )
    async with agent_in(root) as agent:
        for operation, old, new, reason in [
            ("rename_tag", "HIDE", "open", "private tag"),
            ("rename_tag", "t", "hide/sub", "private tag"),
            ("rename_property", "tags", "was", "No note has"),
            ("rename_property", "k", "tags", "only the user"),
            ("replace", CANARY, "x", "No note has"),
            ("replace", "#t", "#HIDE", "only the user"),
            ("merge", "Secret", "n", "No such note"),
            ("merge", "n", "Secret", "No such note"),
        ]:
            assert reason in await agent.refused("vault_refactor", operation=operation, old=old, new=new)
        await agent("move_note", path="n", new_path="a`b.md")  # would put the tag in code
        assert await agent.vault.public.visible(["Secret.md", "Linking.md"]) == []
        with pytest.raises(ZenithError, match="no longer be private"):
            await agent.vault.as_user().change(lambda view: refactors.rename_property(view, "tags", "was"))


async def test_no_deleted_namesake_or_renamed_file_exposes_a_private_attachment(root):
    put(root, {"A/x.png": "a", "Life/x.png": CANARY, "n.md": "![[x.png]]", "Life/s.md": "#HIDE ![[x.png]]"})
    put(root, {"t.csv": "![[Life/y.png]]", "Life/y.png": CANARY, "Life/t.md": "#HIDE ![[y.png]]"})
    async with agent_in(root) as agent:
        await agent("move_note", path="t.csv", new_path="t.md")
        await agent("delete_note", path="A")
        assert await agent.vault.public.visible(["Life/x.png", "Life/y.png"]) == []


async def test_a_move_reads_its_backlinks_and_what_the_index_lacks(root, monkeypatch):
    others = {f"Other {number}.md": "[[Elsewhere]]" for number in range(20)}
    put(root, others | {"n.md": "", "l.md": "[[n]]", "Secret.md": "#HIDE [[n]]", "late.md": ""})
    async with agent_in(root) as agent:
        await agent.index.wait()
        await agent("obsidian_api", operation="tags")  # compares again what was too fresh to trust
        put(root, {"late.md": "[[n]]"})
        read, real = set(), plans.disk.read_bytes
        monkeypatch.setattr(plans.disk, "read_bytes", lambda *given: read.add(given[1]) or real(*given))
        await agent("move_note", path="n", new_path="m")
    assert read.isdisjoint(others)
    assert [agent.text(path) for path in ("l.md", "late.md", "Secret.md")] == [
        "[[m]]",
        "[[m]]",
        "#HIDE [[m]]",
    ]
