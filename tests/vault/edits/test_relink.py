import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.agent import agent_in, contents, put
from zenith_tui.vault.changeset import Changeset
from zenith_tui.vault.edits.relink import Relinker
from zenith_tui.vault.links import Resolver
from zenith_tui.vault.markdown.note import parse

REWRITTEN = [
    ("[[Old note]]", "[[Bob's (new)]]"),
    ("![[old NOTE#Part|shown]]", "![[Bob's (new)#Part|shown]]"),
    ("[[Old note.md#^id]]", "[[Bob's (new).md#^id]]"),
    ("[[a/Old note]]", "[[b/c/Bob's (new)]]"),
    ("| [[Old note\\|x]] |", "| [[Bob's (new)\\|x]] |"),
    ('[x](../a/Old%20note.md#Part "title")', '[x](../b/c/Bob\'s%20%28new%29.md#Part "title")'),
    ("[x](</a/Old note.md>)", "[x](</b/c/Bob's (new).md>)"),
    ("\n[ref]: a/Old%20note.md\n", "\n[ref]: b/c/Bob's%20%28new%29.md\n"),
    ("%% [[Old note]] %%", "%% [[Bob's (new)]] %%"),
]
KEPT = [
    "`[[Old note]]`",
    "```\n[[Old note]]\n```",
    "[[Old notes]]",
    "Old note",
    "[x](https://e.com/Old%20note.md)",
]


async def test_links_follow_a_move_in_the_style_they_were_written(root):
    def source(side):
        head = [
            "up: '[[Old note]]'\nsee:\n  - \"[[Old note]]\"",
            "up: '[[Bob''s (new)]]'\nsee:\n  - \"[[Bob's (new)]]\"",
        ]
        return "\n".join(["---", head[side], "---", *(pair[side] for pair in REWRITTEN), *KEPT])

    def canvas(path, name):
        nodes = [{"file": path, "subpath": "#Part"}, {"text": f'"see"\n[[{name}]] `[[Old note]]`'}]
        return json.dumps({"nodes": nodes}, indent="\t")

    put(root, {"a/Old note.md": "[[#Part]] [[Old note]] [s](./Sibling.md)", "a/Sibling.md": ""})
    put(root, {"s/source.md": source(0), "crlf.md": source(0).replace("../a", "./a").encode("utf-16")})
    put(root, {"board.canvas": canvas("a/Old note.md", "Old note")})
    async with agent_in(root) as agent:
        report = await agent("move_note", path="a/Old note", new_path="b/c/Bob's (new)")
        assert "26 links in 4 notes" in report
        assert agent.text("s/source.md") == source(1)
        assert (root / "crlf.md").read_bytes() == source(1).replace("../b", "./b").encode("utf-16")
        assert agent.text("board.canvas") == canvas("b/c/Bob's (new).md", "Bob's (new)")
        assert agent.text("b/c/Bob's (new).md") == "[[#Part]] [[Bob's (new)]] [s](../../a/Sibling.md)"


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("x/One.md", "Two.md", "[[One]] [[Two]]", "[[Two]] [[far/Two]]"),
        ("x/One.md", "far/away/Two.md", "[[One]] [[Two]]", "[[far/away/Two]] [[Two]]"),
        ("x/One.md", "y/", "[[One]] [[x/One]]", "[[One]] [[y/One]]"),
        ("x/One.md", "x/ONE.md", "[[One]]", "[[ONE]]"),
        ("x/One.md", "v1.2", "[[One]]", "[[v1.2]]"),
        (
            "图 1.png",
            "img/图 2",
            "![[图 1.png|100]] ![](%E5%9B%BE%201.png)",
            "![[图 2.png|100]] ![](%E5%9B%BE%202.png)",
        ),
    ],
)
async def test_namesakes_folders_case_and_attachments(root, old, new, before, after):
    put(root, {old: b"\x89data", "far/Two.md": "", "source.md": before})
    async with agent_in(root) as agent:
        await agent("move_note", path=old, new_path=new)
        assert agent.text("source.md") == after


async def test_what_a_move_refuses(root):
    put(root, {"a.md": "", "b.md": "", "dir/c.md": ""})
    async with agent_in(root) as agent:
        assert "already exists" in await agent.refused("move_note", path="a.md", new_path="B.md")
        assert "No link can name" in await agent.refused("move_note", path="a.md", new_path="a#1.md")
        assert "into itself" in await agent.refused("move_note", path="dir", new_path="dir/in")
        assert "already there" in await agent.refused("move_note", path="a.md", new_path="a")


PATHS = [f"{folder}{name}.md" for folder in ("", "x/", "y/", "x/y/") for name in ("a", "b c")]
TARGETS = ["a", "b c", "x/a", "y/a", "./a", "../a", "../y/b c", "/a", "x/y/b c.md"]


@settings(max_examples=60)
@given(st.permutations(PATHS), st.integers(2, 7))
def test_every_link_still_leads_to_the_same_note(order, count):
    def meanings(changeset):
        resolver = Resolver(paths := changeset.catalog.paths())
        links = {path: parse(changeset.read(path).decode()).links for path in paths}
        return {path: [resolver.resolve(link.target, path) for link in links[path]] for path in paths}

    old, new = order[0], order[count]
    text = " ".join(f"[[{target}]] [x](<{target}>)" for target in TARGETS)
    with tempfile.TemporaryDirectory() as folder:
        put(Path(folder), dict.fromkeys(order[:count], text))
        changeset = Changeset(Path(folder))
        before = meanings(changeset)
        changeset.rename(old, new)
        Relinker(changeset, {old: new}).repair()
        after = meanings(changeset)
        assert set(contents(Path(folder))) == set(order[:count])
    for source, meant in before.items():
        for was, now in zip(meant, after[new if source == old else source], strict=True):
            assert was is None or now == (new if was == old else was)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("Straße", "[[Straße]]"),
        ("Strasse", "[[Straße]]"),
        ("ﬁle", "[[ﬁle]]"),
        ("Café", "[[Cafe\u0301]]"),
        ("笔记", "[x](%E7%AC%94%E8%AE%B0.md)"),
        ("a%20b", "[[a%20b]]"),
        ("🙂", "[[🙂]]"),
    ],
)
def test_no_spelling_of_a_link_is_passed_over(root, name, link, encoding):
    put(root, {f"{name}.md": "", "n.md": f"See {link}.".encode(encoding)})
    changeset = Changeset(root)
    changeset.rename(f"{name}.md", "New.md")
    assert [note.after for note in Relinker(changeset, {f"{name}.md": "New.md"}).repair()] in (
        ["See [[New]]."],
        ["See [x](New.md)."],
    )
