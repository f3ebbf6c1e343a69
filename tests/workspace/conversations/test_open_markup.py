"""Nothing in one message hides or swallows the next."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zenith_tui.agents.conversations.past import PastTurn
from zenith_tui.vault.markdown.note import parse
from zenith_tui.workspace.conversations.as_text import for_note, markdown, messages_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use 100%% in printf", r"Use 100\%\% in printf"),
        ("a %% b\n\n%% c", "a \\%\\% b\n\n\\%\\% c"),
        (r"%%% and \$$", r"\%\%\% and \$\$"),
        ("`a\n<!-- b`", "```\n`a\n<!-- b`\n```"),
        ("$$\nx^2", "\\$\\$\nx^2"),
        ("<!-- to do\n\n```\n%%", "\\<!-- to do\n\n```\n%%\n```"),
        ("<script src=x>\n<?php", "\\<script src=x>\n\\<?php"),
        ("<details>\n\nA List<String>", "\\<details>\n\nA List\\<String>"),
        ("````md\n```\ncut", "````md\n```\ncut\n````"),
        ("1. Run:\n   ```sh\n   ls", "1. Run:\n   ```sh\n   ls\n   ```"),
        ("> ~~~", "> ~~~\n> ~~~"),
    ],
)
def test_what_is_left_open_is_closed_or_shown(text, expected):
    assert for_note(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "%% aside %% and <!-- another -->, `%%`",
        "%%\nA\n\nB\n%%\n\n$$\nx\n$$",
        "<b>a</b><br> <x/> <https://a.b> <me@a.b> [a](<My note>), 1 < 2, $5 and $6",
        "```html\n<!-- $$ <div>\n```",
        "Text\n\n    <pre>\n\n```a```",
    ],
)
def test_the_rest_stays_as_it_is(text):
    assert for_note(text) == text


MARKS = [
    "%%",
    "$$",
    "<!--",
    "-->",
    "<pre>",
    "</pre>",
    "<?",
    "<!X",
    "```",
    "~~~",
    "`",
    "\n",
    "\n\n",
    "- ",
    "> ",
    "a ",
]
MESSAGES = st.lists(st.sampled_from(MARKS), max_size=8).map("".join)


@given(MESSAGES, MESSAGES)
def test_every_later_turn_keeps_its_heading(prompt, answer):
    turns = [PastTurn(f"{prompt}?", said=[f"{answer}."])] * 2
    headings = parse(markdown(messages_of(turns), "Agent")).headings
    assert [each.text for each in headings if each.text in ("You", "Agent")] == ["You", "Agent"] * 2
