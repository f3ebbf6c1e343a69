"""Names with dots and odd spaces, and the rarer ways in which a file can be named by another."""

import pytest

from tests.support.agent import agent_in, put
from zenith_tui.vault.kinds import with_extension, with_extension_of
from zenith_tui.vault.links import Resolver

LINKS = [
    "[a\\]b]({})",
    "[a\\[b]({} (a title))",
    '[a]({} "say \\"hi\\"")',
    "[a](\n  {}\n  'title'\n)",
    "[ref]:\n  {}",
    "> [two\n> lines]: {} (title)",
]
BASE = """filters:
  and:
    - categories.contains(link("{0}"))
    - 'file.hasLink("{1}") || x == "[[{1}]]"'
    - "file(\\"{0}\\").name"
    - link('{2}', "Books")
    - name == "Books"  # link("Books")
"""


@pytest.mark.parametrize("name", ["Learning Node.js", "Next.js", "ASP.NET", "example.com", "Dr.Who", "v1.x"])
def test_a_name_with_a_dot_is_a_note(name):
    assert with_extension(f"a/{name}") == with_extension_of("b.md", f"a/{name}") == f"a/{name}.md"


async def test_the_first_line_tells_a_script_from_a_note_on_a_library(root):
    notes = ["", "# three.js\nf(x);", "---\ntags: [js]\n---\n", "A library (for 3D).\n```\na = 1\n```"]
    scripts = ["\nmodule.exports = f", "// helper", "console.log(1)", "import x from 'y'", "'use strict'"]
    async with agent_in(root) as agent:
        for number, text in enumerate(notes + scripts):
            await agent("vault_write", path=f"d{number}.js", content=text)
            assert (root / f"d{number}.js{'.md' * (text in notes)}").read_text() == text


def test_other_files_keep_their_kind():
    for name in ("My data.csv", "scripts/helper.js", "A.canvas", "a.MD"):
        assert with_extension(name) == name
    for old, given, new in [
        ("a.md", "d3.js", "d3.js.md"),
        ("a.md", "On package.json", "On package.json.md"),
        ("a.txt", "b.md", "b.md"),
        ("a.png", "Fig.A", "Fig.A.png"),
        ("a.jpeg", "a.jpg", "a.jpg"),
    ]:
        assert with_extension_of(old, given) == new


def test_a_namesake_below_the_linking_note_wins():
    resolver = Resolver(["Proj/sub/deep/Notes.md", "Z/Notes.md"])
    assert resolver.resolve("Notes", "Proj/i.md") == "Proj/sub/deep/Notes.md"
    assert resolver.resolve("Notes", "Other/i.md") == resolver.resolve("Notes", "i.md") == "Z/Notes.md"


async def test_no_twin_is_made(root):
    put(root, {"My\xa0trips/Trip\u202fplan.md": "old", "a.md": "[[Trip plan]]", "node.js.md": ""})
    async with agent_in(root) as agent:
        assert "old" in await agent("read_note", path="Trip plan")
        assert "already exists" in await agent.refused("create", path="My trips/Trip plan", file_text="")
        assert "already exists" in await agent.refused("create", path="node.js", file_text="")
        await agent("move_note", path="My trips/Trip plan.md", new_path="Next.js")
        assert agent.text("a.md") == "[[Next.js]]"
        assert agent.text("Next.js.md") == "old"


async def test_rare_links_and_bases_follow_a_move(root):
    def links(bare, angled):
        return "\n\n".join([*(link.format(bare) for link in LINKS), f"[a](<{angled}>)", "[not\\](Old.md)"])

    def bases(*names):
        return {"B.base": BASE.format(*names), "block.md": f"```base\n{BASE.format(*names)}```\n"}

    put(root, {"Old.md": "", "Books.md": "", "a.md": links("Old.md", "Old.md"), **bases(*["Books"] * 3)})
    put(root, {"only.md": "[ref]:\n  Old.md\n"})
    put(root, {"In/x.md": "", "folder.md": "> ```base\n> filters: file.inFolder('In')\n> ```\n"})
    async with agent_in(root) as agent:
        await agent.index.wait()
        assert "none" in await agent("obsidian_api", operation="unresolved")
        await agent("move_note", path="In", new_path="Out")
        assert "inFolder('Out')" in agent.text("folder.md")
        await agent("move_note", path="Books.md", new_path="Bo's")
        for path, text in bases("Bo's", "Bo''s", "Bo\\'s").items():
            assert agent.text(path) == text
        await agent("move_note", path="Old.md", new_path="A -> b.md")
        assert agent.text("a.md") == links("A%20-%3E%20b.md", "A -%3E b.md")
        assert agent.text("only.md") == "[ref]:\n  A%20-%3E%20b.md\n"
