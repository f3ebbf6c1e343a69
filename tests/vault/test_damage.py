import json
import sys
from pathlib import Path

import pytest

from tests.support.agent import agent_in, put
from zenith_tui.vault.changeset import Changeset
from zenith_tui.vault.damage import damage
from zenith_tui.vault.markdown.validity import faults_in

PLAN = "# Goals\n\nShip it. ^ship\n\n# Risks\n\nSee [[#Goals]] and [[Long gone]].\n"
CARD = {"id": "a", "type": "text", "text": "", "x": 0, "y": 0, "width": 9, "height": 9}
FILES = {
    "Plan.md": PLAN,
    "a.md": "[[Plan]]\n[[Plan#Goals]] [[Plan#^ship]]\n[[Plan#Never]] `[[Plan#Goals]]`\n",
    "Proj/b.md": "[risks](Plan.md#Risks)\n[[Deep]]\n",
    "Far/Deep.md": "",
    "Far/F.base": 'filters: file.hasLink("Deep")',
    "Secret.md": "#HIDE [[Plan#Goals]] [[Plan]]\n",
}


async def test_each_kind_of_damage_is_told_and_nothing_of_private_notes(tmp_path: Path) -> None:
    put(root := tmp_path / "vault", FILES)
    async with agent_in(root) as agent:

        async def told(**texts: str | None) -> str:
            changeset = Changeset(root)
            for name, text in texts.items():
                path = name if "." in name else f"{name}.md"
                if text is None:
                    changeset.trash(path)
                else:
                    changeset.write(path, changeset.read(path), text.encode())
            return " ".join(await damage(agent.config, agent.index, changeset.changes))

        renamed = PLAN.replace("# Goals", "# Aims")
        assert await told(Plan=renamed) == (
            "This breaks 2 links: [[#Goals]] in Plan.md (line 7); [[Plan#Goals]] in a.md (line 2)."
        )
        assert await told(Plan=PLAN.replace(" ^ship", "")) == (
            "This breaks 1 link: [[Plan#^ship]] in a.md (line 2)."
        )
        assert "breaks 4 links" in await told(
            Plan=f"```\n{PLAN}".replace("```", "~~~", 1) + "~~~\n[[#Goals]]"
        )
        repaired = {"Plan": renamed.replace("#Goals", "#Aims"), "a": FILES["a.md"].replace("Goals", "Aims")}
        assert await told(**repaired, Secret="#HIDE [[Plan#Aims]] [[Nowhere]]\n") == ""
        assert await told(Plan=PLAN + "More, and [[a]].\n") == ""
        deleted = await told(Plan=None)
        assert "breaks 5 links" in deleted
        assert "Secret" not in deleted
        assert await told(New="[[Secret]]") == (await told(New="[[Absent]]")).replace("Absent", "Secret")
        assert await told(New="[[Other#H]] [[{{date}}]]", Other="# H") == ""
        assert "[[Deep]] in Proj/b.md (line 2), now Proj/Deep.md" in await told(**{"Proj/Deep": ""})
        assert "[[Deep]] in Far/F.base (line 1)" in await told(**{"Far/Deep": None})
        assert "because of | #." in await told(**{"What? A|B #1": ""})
        assert "not valid YAML now (line 3" in await told(a="---\nkey: [\n---\n")
        assert "not a valid base now" in await told(**{"B.base": "views:\n- [\n"})
        canvas = {
            "nodes": [CARD | {"type": "file", "file": "No.md"}],
            "edges": [{"id": "e", "fromNode": "a"}],
        }
        answer = await told(**{"C.canvas": json.dumps(canvas)})
        assert "the toNode of edge e is not a node" in answer
        assert "[[No.md]] in C.canvas" in answer

        assert "is not a note" in await told(**{"helper.py": ""})

        assert "[[Plan#Never]] in a.md" in await agent("obsidian_api", operation="unresolved")
        assert "which has no #Never" in await agent("obsidian_api", operation="unresolved", path="a")
        assert "#Never (missing)" in await agent("obsidian_api", operation="backlinks", path="Plan")
        assert await agent("obsidian_api", operation="backlinks", path="Plan#risks") == (
            "Notes that link to Plan.md#risks: 1\nProj/b.md (line 1): [risks](Plan.md#Risks)"
        )


@pytest.mark.parametrize(
    ("path", "text", "fault"),
    [
        ("a.canvas", "", None),
        ("a.canvas", json.dumps({"nodes": [CARD]}), None),
        ("a.canvas", "[]", "it must be a JSON object"),
        ("a.canvas", '{"nodes": 3}', "`nodes` and `edges` must be lists of objects"),
        ("a.canvas", json.dumps({"nodes": [CARD, CARD]}), "two nodes have the id a"),
        ("a.canvas", json.dumps({"nodes": [CARD | {"type": "link", "x": "1"}]}), "node a needs url, x"),
        ("a.base", "filters: file.hasTag('a')\nviews:\n  - type: table\n", None),
        ("a.base", "views: table", "`views` must be a list, and each view needs a `type`"),
        ("a.base", "a: 1\na: 2", "the key `a` appears twice"),
    ],
)
def test_faults(path: str, text: str, fault: str | None) -> None:
    assert list(faults_in(path, text)) == ([fault] if fault else [])


@pytest.mark.skipif(sys.platform == "win32", reason="symlinks need a privilege")
async def test_a_move_tells_what_it_could_not_repair(
    root: Path, tmp_path_factory: pytest.TempPathFactory
) -> None:
    marks = [{"type": "group", "items": [{"path": path} for path in ("A/a.md", "A", "B", "Secret.md")]}]
    put(root, {"A/a.md": "", "B/b.md": "", "B/c.md": "", "Secret.md": "#HIDE", "Diary/d.md": ""})
    put(shared := tmp_path_factory.mktemp("shared"), {"bookmarks.json": json.dumps({"items": marks})})
    (root / ".obsidian").mkdir(exist_ok=True)
    (root / ".obsidian/bookmarks.json").symlink_to(shared / "bookmarks.json")
    for name in ("Shared", "Diary/Hidden"):
        (root / name).symlink_to(tmp_path_factory.mktemp("elsewhere"))
    (root / "Inside").symlink_to(root / "B")
    async with agent_in(root, private_folders=["Diary"]) as agent:
        changeset = Changeset(root)
        for path in ("A/a.md", "B/b.md", "Secret.md"):
            changeset.rename(path, f"New/{path}")
        assert await damage(agent.config, agent.index, changeset.changes) == [
            "Obsidian's bookmark of A, A/a.md leads nowhere now.",
            "Links in symlinked folders (Shared) were not repaired, as those are outside the vault.",
        ]


async def test_bookmarks_follow_moves_and_their_undos_and_stay_out_of_history(root: Path) -> None:
    def bookmarks(*paths: str) -> str:
        marks = [{"type": "file", "path": path, "subpath": "#A"} for path in (*paths, "A/Secret.md")]
        items = [{"type": "group", "title": "n.md", "items": marks}]
        return json.dumps({"items": items}, indent=2, ensure_ascii=False).replace("\n", "\r\n")

    file, first = ".obsidian/bookmarks.json", bookmarks("n.md", "A", "A/é.md", "P/d.md", "P")
    put(root, {file: first, "n.md": "", "A/e\u0301.md": "", "A/Secret.md": "#HIDE", "P/d.md": "private"})
    async with agent_in(root, private_folders=["P"]) as agent:
        assert "bookmark" not in await agent("move_note", path="A", new_path="B", dry_run=True)
        moves = [{"tool": "move_note", "path": old, "new_path": new} for old, new in ("nt", "tñ", "AB")]
        assert "bookmark" not in await agent("vault_batch", changes=moves)
        assert agent.text(file) == bookmarks("ñ.md", "B", "B/é.md", "P/d.md", "P")
        (entry,) = await agent.vault.history.entries()
        assert file not in entry.paths
        await agent.vault.history.undo([entry.id])
        assert agent.text(file) == first
        await agent.vault.as_user().move("P", "Q")
        assert agent.text(file) == bookmarks("n.md", "A", "A/é.md", "Q/d.md", "Q")
        assert "bookmark of n.md leads nowhere" in await agent("delete_note", path="n")
