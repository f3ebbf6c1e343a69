"""What the real CLIs pass on to the model about the open note."""

from pathlib import Path

import pytest

from tests.e2e.driving import WIDE, reach
from tests.rig.real import CLIS, isolated, mock_model
from tests.support.session import Session, using
from zenith_tui import paths


def begin(root: Path) -> None:
    (root / "My plan.md").write_text("first\nkohlrabi rows\nlast\n")
    (root / "Secret.md").write_text("canary words\n#HIDE\n")
    paths.config_dir().mkdir(parents=True, exist_ok=True)
    paths.settings_file().write_text("guard = false\n")  # so that only the note tile stands in the way


def select_line(session: Session, name: str, line: int) -> None:
    session.command("o")
    session.write(f"{name}\r")
    session.see(f"{name}.md")
    session.press("e", *["down"] * (line - 1), "shift+end")


@isolated("claude")
def test_claude_gets_the_selection_unless_it_is_private(root: Path) -> None:
    begin(root)
    with mock_model(root) as model, using(root) as zenith:
        session = zenith.attach("-p", "claude", "--port", "0", size=WIDE)
        session.see("MCP")
        reach(zenith, 1, "idle")
        select_line(session, "My plan", 2)
        session.see("1 line selected")
        zenith.run("pane", "send", 1, "SAY one")
        session.until(lambda: model.saw("kohlrabi rows"))

        session.press("ctrl+a")
        session.see("3 lines selected")
        select_line(session, "Secret", 1)
        session.see_no("lines selected")
        zenith.run("pane", "send", 1, "SAY see My plan.md:3")
        session.until(lambda: model.saw("see My plan"))
        assert not model.saw("canary")
        assert not model.saw("Secret")


@pytest.mark.parametrize("cli", CLIS)
@isolated()
def test_a_mention_reaches_the_model(root: Path, cli: str) -> None:
    begin(root)
    with mock_model(root) as model, using(root) as zenith:
        zenith.run("connect", "kimi", "--write")
        session = zenith.attach("-p", cli, "--port", "0", size=WIDE)
        session.see("MCP")
        reach(zenith, 1, "idle")
        select_line(session, "My plan", 2)
        if cli == "claude":  # it connects a moment before it listens
            session.see("1 line selected")
        session.command("m")
        session.see('@"My plan.md"#L2' if cli != "claude" else "#L2")

        def submitted() -> bool:
            """The CLIs ignore an Enter that follows a paste too closely."""
            session.press("enter")
            session.read(0.5)
            return model.saw("#L2", cli)

        session.until(submitted)
