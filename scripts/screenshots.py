"""Make screenshots/ from the running app, with the three real CLIs and a mock model that follows a script.

PATH=<folder with the agent CLIs>:$PATH tests/rig/isolate .venv/bin/python scripts/screenshots.py
"""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT))

from scripts.picture import DARK, LIGHT, Scheme, save_picture  # noqa: E402
from tests.rig.real import mock_model  # noqa: E402
from tests.support.session import Session, Zenith, using  # noqa: E402

REPOSITORY = Path.home() / "seed-shop"
FROST = "What must wait until after the last frost?"
LINKS = "Which links lead nowhere?"
COMPOST = "Add a line on coffee grounds to Compost."
RENAME = "Rename the tag crop to vegetable everywhere."
WATER = "How much water does bed 1 need after 10 mm of rain?"
SCRIPT = {
    FROST: [
        ["mcp__zenith__search_vault", {"query": "last frost"}],
        "Two crops, by [[Garden plan]]:\n\n"
        "- **Tomatoes**: sow indoors in March, and plant out after mid-May.\n"
        "- **Beans**: sow outside in late May.",
    ],
    LINKS: [
        ["mcp__zenith__obsidian_api", {"operation": "unresolved"}],
        "Garden/Garden plan.md links to [[Rain barrel]], which has no note yet.",
    ],
    COMPOST: [
        [
            "mcp__zenith__insert",
            {"path": "Garden/Compost.md", "insert_line": 0, "new_str": "Grounds are green."},
        ],
        "Added.",
    ],
    RENAME: [
        ["mcp__zenith__vault_refactor", {"operation": "rename_tag", "old": "crop", "new": "vegetable"}],
        "Done.",
    ],
    WATER: [
        ["mcp__zenith__read_note", {"path": "Garden plan", "heading": "Watering"}],
        "About **43 litres**. The bed is 1.2 by 2.4 m, or 2.88 m², and it still lacks 15 of its weekly "
        "25 mm. [[Tomatoes]] says to water the soil, not the leaves.",
    ],
}


def shoot(session: Session, name: str, scheme: Scheme) -> None:
    settled = time.monotonic() + 1.5
    session.until(lambda: time.monotonic() > settled)
    save_picture(session.terminal, scheme, PROJECT / "screenshots" / f"{name}.png")


def attach(zenith: Zenith, scheme: Scheme, size: tuple[int, int], *arguments: str) -> Session:
    session = zenith.attach(*arguments, size=size)
    session.terminal.set_colors(scheme.replies())
    return session


def ask(zenith: Zenith, session: Session, pane: int, prompt: str, state: str) -> None:
    zenith.run("pane", "send", pane, prompt)
    session.until(lambda: zenith.panes()[pane - 1]["state"] == state)


def open_note(session: Session, name: str) -> None:
    session.command("o")
    session.write(name)
    session.see("›Garden")
    session.press("enter")
    session.see("backlink")


def agents_at_work(zenith: Zenith) -> None:
    session = attach(zenith, DARK, (170, 54), "-p", "claude", "-p", "codex")
    session.see("2 Codex")
    zenith.run("tab", "new", "seed-shop", "--cwd", REPOSITORY, "--no-focus")
    zenith.run("connect", "kimi", "--write", "--cwd", REPOSITORY)
    zenith.run("pane", "new", "kimi", "--tab", "seed-shop", "--no-focus")
    open_note(session, "garden plan")
    session.command("w")
    session.command("1")
    ask(zenith, session, 1, FROST, "done")
    ask(zenith, session, 2, LINKS, "done")
    ask(zenith, session, 3, COMPOST, "blocked")
    session.see("Lettuce")  # the base's last row
    shoot(session, "panes", DARK)
    session.command("w")
    session.command("w")
    session.close()


def review(zenith: Zenith) -> None:
    zenith.run("tab", "close", "seed-shop")
    zenith.run("pane", "close", 2)
    session = attach(zenith, DARK, (120, 30))
    session.see("Claude")
    session.command("1")
    session.command("R")
    session.see("restart for review")
    session.command("enter")
    session.see_no("restart for review")
    ask(zenith, session, 1, RENAME, "blocked")
    session.command("r")
    session.see("Crops.base")
    shoot(session, "review", DARK)
    session.write("a")
    session.until(lambda: "vegetable" in (zenith.root / "Garden/Tomatoes.md").read_text())
    session.close()


def notes_and_chat(zenith: Zenith) -> None:
    zenith.run("pane", "close", 1)
    session = attach(zenith, LIGHT, (140, 38))
    session.see("backlink")
    session.command("e")
    session.command("a")
    session.write(f"{WATER}\r")
    session.see("43 litres")
    shoot(session, "notes", LIGHT)
    session.command("/")
    session.write("frost")
    session.see("results")
    shoot(session, "search", LIGHT)


def main() -> None:
    root = Path.home() / "Allotment"
    shutil.copytree(PROJECT / "zenith_tui" / "demo_vault", root)
    (root / ".obsidian").mkdir()
    (root / "Garden" / "Shed lock.md").unlink()  # with a private note, a dialog would come first
    (Path.home() / "script.json").write_text(json.dumps(SCRIPT))
    (PROJECT / "screenshots").mkdir(exist_ok=True)
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", REPOSITORY], check=True)
    with mock_model(root, REPOSITORY), using(root) as zenith:
        for scene in (agents_at_work, review, notes_and_chat):
            scene(zenith)


if __name__ == "__main__":
    main()
