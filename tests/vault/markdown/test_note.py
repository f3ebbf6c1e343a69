import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zenith_tui.vault.markdown.canvas import canvas_fields
from zenith_tui.vault.markdown.note import parse
from zenith_tui.vault.markdown.task_fields import task_fields


def test_headings_with_their_sections():
    text = "---\na: 1\n---\n# 题 One #\nx\n## C#\ny\n\nTwo\n===\nz"
    note = parse(text)
    assert [(h.trail, h.level, h.line, text[h.body_start : h.end]) for h in note.headings] == [
        (("题 One",), 1, 4, "x\n## C#\ny\n\n"),
        (("题 One", "C#"), 2, 6, "y\n\n"),
        (("Two",), 1, 9, "z"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "```\n# no\n```",
        "````\n```\n# no\n```\n````",
        "~~~\n# no",
        "    # no",
        "<!--\n# no\n-->",
        "%%\n# no\n%%",
        "$$\nno\n=\nx\n$$",
        "> [!note]\n> # no",
        "- # no",
        "#no",
        "| a |\n|-|\n| `# no` |",
        "---\n# no\nkey: 1\n---\n",
    ],
)
def test_what_only_looks_like_a_heading(text):
    assert parse(text).headings == []


def test_text_that_is_not_ascii_opens_no_html_block():
    assert [heading.text for heading in parse("<中文>\n\n# Yes").headings] == ["Yes"]


@pytest.mark.parametrize(
    ("reference", "lines"),
    [
        ("Notes", [2, 4]),
        ("B#Notes", [4]),
        ("B › Notes", [4]),
        ("### Notes", [4]),
        ("notes", [2, 4]),
        ("Launch day", [5]),
        ("🚀 <b>Launch</b>: day", [5]),
        ("A#Launch day", []),
        ("", []),
    ],
)
def test_finding_a_heading(reference, lines):
    note = parse("# A\n## Notes\n# B\n### Notes\n## 🚀 <b>Launch</b>: day\n")
    assert [heading.line for heading in note.find_headings(reference)] == lines


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("[[a]] ![[b.png|10]]", [("a", "", None, "a"), ("b.png", "", "10", "b.png")]),
        ("é [[ a b #H#I|x|y]]", [("a b", "H#I", "x|y", "a b")]),
        ("|h|\n|-|\n|[[a\\|b]]|", [("a", "", "b", "a")]),
        ("[[#^id]]", [("", "^id", None, "")]),
        ("[[a]](aside)", [("a", "", None, "a")]),
        ("[[a [1] b]]", [("a [1] b", "", None, "a [1] b")]),
        ('[t](a%20(b).md#H%20I "title")', [("a (b).md", "H I", "t", "a%20(b).md")]),
        ("[t](<a b.md>) [u](<c>)", [("a b.md", "", "t", "a b.md"), ("c", "", "u", "c")]),
        ("[![i](p.png)](n.md)", [("n.md", "", "![i](p.png)", "n.md"), ("p.png", "", "i", "p.png")]),
        ("[t][r]\n\n[r]: n.md", [("n.md", "", "r", "n.md")]),
        ("---\nup: '[[It''s]]'\n---\n", [("It's", "", None, "It''s")]),
        ("%% [[a]] %% costs $5, [[b]] US$6", [("a", "", None, "a"), ("b", "", None, "b")]),
        ("x[^1]\n\n[^1]: one\n\n    [[a]]", [("a", "", None, "a")]),
        ("- a\n\n\t[[a]]", [("a", "", None, "a")]),
        ("`[[a]]` \\[[b]] $[[c]]$ <!-- [[d]] --> [[]] [w](https://x.y/a.md) [m](mailto:a)\n\n\t[[e]]", []),
    ],
)
def test_links(text, links):
    found = parse(text).links
    assert [(k.target, k.subpath, k.display, text[k.target_start : k.target_end]) for k in found] == links


def test_tags():
    note = parse(
        "---\nTags: a, #b\ntitle: '#no'\n---\n#c/d, **#中文**。#no x#no #123 #1a #C/D #🌱\n"
        "`#no` [[x #no]] [t](#no) http://x/#no <a style='color: #fff'>\n# Heading #e"
    )
    assert note.tags == ["a", "c/d", "中文", "1a", "🌱", "e"]


def test_blocks():
    text = "one\ntwo ^P\n\n- a\n  - b ^item\n    - c\n\n|t|\n|-|\n\n^table\n\nx^no\n\n```\nx ^no\n```"
    assert {key: text[block.start : block.end] for key, block in parse(text).blocks.items()} == {
        "p": "one\ntwo ^P",
        "item": "  - b ^item",
        "table": "|t|\n|-|",
    }


def test_tasks():
    note = parse("- [ ] a\n\t- [x] b\n\n> 1. [/] c\n\n- [link](x)\n\n```\n- [ ] no\n```")
    assert [(t.status, t.text, t.line) for t in note.tasks] == [(" ", "a", 1), ("x", "b", 2), ("/", "c", 4)]


def test_properties_stay_as_written():
    note = parse("---\na: no\nb: 12:30\nc: 2023-02-31\nd:\naliases: [x, null, 'null', [y]]\ne: {f: g}\n---\n")
    assert note.properties == {
        "a": "no",
        "b": "12:30",
        "c": "2023-02-31",
        "d": None,
        "aliases": ["x", None, "null", ["y"]],
        "e": {"f": "g"},
    }
    assert note.aliases == ["x", "null", "y"]
    assert parse('---\n{"tags": ["j"]}\n---\n').tags == ["j"]


@pytest.mark.parametrize(
    ("yaml", "line"),
    [("a: 1\na: 2", 3), ("a: 1\nb: [", 3), ("- a", 2), ("a: \x01", 2), ("a: " + "[" * 50_000, 2)],
    ids=["twice", "unclosed", "list", "control", "deep"],
)
def test_invalid_properties_name_their_line(yaml, line):
    assert parse(f"---\n{yaml}\n---\n").front_matter.problem[0] in (line, line + 1)


def test_yaml_aliases_are_not_expanded():
    lines = ["k0: &k0 [x, x]", *(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]" for n in range(60))]
    assert parse("---\n" + "\n".join(lines) + "\n---\n").properties["k60"] == ["*k59", "*k59"]


def test_canvas_fields_can_be_spliced():
    source = (
        '{"nodes":[\n{"type":"text","text":"a \\"file\\": \\"x\\"\\nb"},\n{"type":"file","file":"d\\/é.md"}]}'
    )
    text, file = canvas_fields(source)
    assert (text.value, text.line, text.is_path) == ('a "file": "x"\nb', 2, False)
    assert (file.value, source[file.start : file.end]) == ("d/é.md", '"d\\/é.md"')


PIECES = [
    *"\n\n\n #`$[]()<>|\\^-!:*\t\0é中",
    "[[",
    "]]",
    "](",
    "---\n",
    "```",
    "%%",
    "# ",
    "- ",
    " ^a",
    "a.md",
    "> ",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_every_span_lies_in_the_text(text):
    note = parse(text)
    assert len(note.structure.prose) == len(text)
    for heading in note.headings:
        assert 0 <= heading.start < heading.body_start <= heading.end <= len(text)
        assert note.line_of(heading.start) == heading.line
    for link in note.links:
        assert link.start < link.target_start <= link.target_end <= link.end <= len(text)
    for block in note.blocks.values():
        assert text[block.id_start : block.id_end] == f"^{block.id}"
        assert block.start <= block.end
    assert all(task.line >= 1 for task in note.tasks)
    assert all(note.tags)


def test_a_field_may_hold_a_link_with_brackets_in_its_name():
    assert task_fields("read [source:: [[Plan [v2] x]]] today")["source"] == "[[Plan [v2] x]]"
