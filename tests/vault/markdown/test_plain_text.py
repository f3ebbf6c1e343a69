import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zenith_tui.vault.markdown.plain_text import markup_spans, plain_text


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (
            "### Title\n**bold** *slant* ***both*** __b__ _i_ ~~out~~ ==lit==",
            "Title\nbold slant both b i out lit",
        ),
        ("**see [[a/b#c|the note]] and *this***", "see the note and this"),
        ("[[Note]] ![[p.png|300]] [site](https://x.org/a_(b)) ![alt](p.png)", "Note p.png|300 site alt"),
        ("> [!tip]- Hint\n> > quoted ^id-1", "Hint\nquoted "),
        ("`**kwargs` and <b>html</b> \\*star\\*", "**kwargs and html *star*"),
        ("| Crop | Sown |\n|:--|--:|\n| [[Beans\\|beans]] | **May** |\n", "Crop | Sown |\nbeans | May |\n"),
        ("> | Crop | Sown |\n> |:--|--:|\n> | Beans | May |\n", "Crop | Sown |\nBeans | May |\n"),
        ("[![build](b.svg)](https://x.org) [see [1]](a.md)", "build see [1]"),
        ("```py\n# comment\na = b ** c ** d\n```\n## After", "# comment\na = b ** c ** d\nAfter"),
    ],
)
def test_marks_go_and_text_stays(written, shown):
    assert plain_text(written) == shown


def test_what_only_looks_like_markup_stays():
    text = "#tag snake_case_name 2 * 3 * 4 a == b == c $a_i * b_j*c$ List<int> x > y\n- [ ] task [1] C#"
    assert plain_text(text) == text


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"*_`[]()!|#> \na=~$\\", "**", "[[", "]]", "```"])).map("".join))
def test_spans_are_in_order_and_apart(text):
    edges = [0, *(edge for span in markup_spans(text, 0, len(text)) for edge in span), len(text)]
    assert edges == sorted(edges)
