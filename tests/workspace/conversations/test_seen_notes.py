"""Which notes a turn has seen, and what follows when they move or go."""

import pytest

from tests.support.chatting import write
from zenith_tui.agents.conversations.past import PastTurn
from zenith_tui.agents.guard.private_paths import PrivatePaths
from zenith_tui.config import Settings
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.workspace.conversations.seen_notes import first_private, may_have_seen_any, notes_seen


@pytest.mark.parametrize(
    ("turn", "seen"),
    [
        (PastTurn("", shown=["[1] Beds/My plan.md › Soil (lines 1-2)"]), ["Beds/My plan.md"]),
        (PastTurn("", shown=["./My plan.md:3:kale", "cat 'Secret.md'"]), ["Beds/My plan.md"]),
        (PastTurn("", read=["my plan"]), ["Beds/My plan.md"]),
        (PastTurn("", read=["[[My plan#Soil]]", "Beds", "/etc/hosts"]), ["Beds/My plan.md"]),
        (PastTurn("", read=["Secret.md"]), ["Secret.md"]),
        (PastTurn("", read=["Old/My plan.md"], changed=["Old", "Beds/My plan.md"]), ["Beds/My plan.md"]),
        (PastTurn("", read=["Gone.md"]), ["Gone.md"]),
    ],
)
def test_notes_are_found_however_a_turn_names_them(root, turn, seen):
    write(root, {"Beds/My plan.md": "kale", "Secret.md": "#HIDE"})
    private = PrivatePaths(files=frozenset({str(root / "Secret.md")}))
    assert list(notes_seen(root, str(root / "Beds"), turn, private)) == seen


@pytest.mark.parametrize(
    "command",
    [
        "cat *.md",
        'head -5 "My beds"/*.md',
        "cd My\\ beds; cat North.md",
        "for f in a b; do cat $f; done",
        'cat "$(ls | head -1)"',
        "find 'My beds' -name '*.md' -exec cat {} +",
        "find . -print0 | xargs -0 cat",
        "grep -rh kale",
        "rg kale --no-filename 'My beds'",
        "rg kale | cut -d: -f2",
        "ls\npython3 summarize.py",
        "sed -n 1p -f script Top.md",
        "./cat",
        "cat 'a\0",
    ],
)
def test_a_command_may_read_notes_that_it_does_not_name(command):
    assert may_have_seen_any(PastTurn("", commands=["ls", command]))


@pytest.mark.parametrize(
    ("command", "seen"),
    [
        ("cat My\\ beds/North.md Secret.md 2>&1 | head -3", ["My beds/North.md"]),
        ("sed -n '1,200p' yield.csv && echo 'a; $b'", ["yield.csv"]),
        ("rg -n -g '*.md' kale; find . -name \"*.md\"", []),
    ],
)
def test_a_plain_one_reads_only_those_that_it_names(root, command, seen):
    write(root, {"yield.csv": "kale", "My beds/North.md": "kale", "Secret.md": "#HIDE"})
    private = PrivatePaths(files=frozenset({str(root / "Secret.md")}))
    turn = PastTurn("", commands=[command])
    assert (may_have_seen_any(turn), list(notes_seen(root, str(root), turn, private))) == (False, seen)


def test_a_note_is_followed_and_one_that_is_lost_counts_as_private(root):
    write(root, {"A.md": "kale"})
    notes = notes_seen(root, "", PastTurn("", read=["A.md"]), PrivatePaths()).items()
    policy = PrivacyPolicy(root, Settings())
    (root / "A.md").rename(root / "B.md")
    write(root, {"A.md": "another note"})
    assert first_private(policy, notes) is None
    write(root, {"B.md": "#HIDE kale"})
    assert first_private(policy, notes) == "A.md"
    for name in ("A.md", "B.md"):
        (root / name).unlink()
    assert first_private(policy, notes) == "A.md"
