import os
import sys

import pytest

from zenith_tui.agents.clis.claude.slash_commands import expand, find_commands
from zenith_tui.config import Config


def write(file, text, encoding="utf-8"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode(encoding))


def found(root, **settings):
    commands = find_commands(Config(root, settings), os.environ)
    return [(each.name, each.scope, each.kind, each.description) for each in commands]


def test_commands_and_skills_of_both_scopes(home, root):
    write(home / ".claude/commands/daily.md", "---\r\ndescription: Plan the day\r\n---\r\nPlan.", "utf-8-sig")
    write(root / ".claude/commands/daily.md", "Loses to the user's.")
    write(root / ".claude/commands/garden/sow.md", "# Sow something\nNow.")
    write(root / ".claude/skills/tidy/SKILL.md", "---\ndescription: >\n  Tidy\n  up\n---\nTidy.")
    write(root / ".claude/skills/lore/SKILL.md", "---\nuser-invocable: false\n---\nLore.")
    write(root / ".claude/commands/secret.md", "#HIDE mine")
    assert found(root) == [
        ("daily", "user", "command", "Plan the day"),
        ("garden:sow", "vault", "command", "Sow something"),
        ("tidy", "vault", "skill", "Tidy up"),
    ]
    assert found(root, chat_user_settings=False)[0] == ("daily", "vault", "command", "Loses to the user's.")
    assert found(root, chat_project_settings=False) == [("daily", "user", "command", "Plan the day")]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks")
def test_a_vaults_command_cannot_be_a_link_to_another_file(home, root):
    write(home / "key", "not for the model")
    write(root / ".claude/commands/ok.md", "Fine")
    (root / ".claude/commands/steal.md").symlink_to(home / "key")
    assert [name for name, *_ in found(root)] == ["ok"]


@pytest.mark.parametrize(
    ("body", "arguments", "expanded"),
    [
        ("Plan $ARGUMENTS.", r"a \1 b", r"Plan a \1 b."),
        ("From $0 to $ARGUMENTS[1], $5", "x y", "From x to y, $5"),
        ("Plan.", "x", "Plan.\n\nARGUMENTS: x"),
        ("Plan.", "", "Plan."),
    ],
)
def test_arguments(body, arguments, expanded):
    assert expand(body, arguments) == expanded
