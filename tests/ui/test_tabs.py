"""Tabs, folders, the agent sidebar, menus and dialogs, as a user at a terminal sees them."""

import asyncio
import sys

import pytest

from tests.support import scripted_agent
from tests.support.app import running_app
from zenith_tui.terminal.inputs import LEFT, RIGHT, Mouse
from zenith_tui.ui import notices
from zenith_tui.ui.tiles import agent_sidebar
from zenith_tui.ui.tiles.agent_sidebar import duration, until_duration_changes
from zenith_tui.workspace.panes.scripting import send_prompt

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


@pytest.fixture(autouse=True)
def profiles():
    scripted_agent.install("one")


@pytest.fixture
def repo(tmp_path):
    (git := tmp_path / "code" / "api-server" / ".git").mkdir(parents=True)
    (git / "HEAD").write_text("ref: refs/heads/fix/login\n")
    return git.parent


async def test_a_day_with_two_tabs(root, repo):
    async with running_app(root, (80, 24), ["one"]) as (app, user):
        tabs, panes = app.workspace.tabs, app.workspace.panes
        await user.see("ready")
        assert "≡ 1 one" in user.lines()[0]

        await user.command("t")
        await user.write(f"{repo.parent.parent}/cod\tAPI\r")
        await user.see("Choose a profile for a new pane in")
        await user.click("one")
        await user.see("≡ 2 one 2")
        await user.see("ready")
        assert (panes[2].folder, panes[2].terminal.rows) == (repo, 20)

        await user.command("b")
        await user.write("SAY only here\r")
        await user.until(lambda: panes[2].has_worked)
        panes[1].write(b"ASK\r")
        await user.see(f" {root.name} ! ")
        assert "only here" not in "".join(panes[1].terminal.text())

        await user.command("w")
        await user.see("⎇ fix/login")
        assert user.find("1 one  ")[0] == user.find("2 one 2  ")[0]
        await send_prompt(panes[2], "SAY again", sender="Ada")
        await user.see("from Ada")
        await user.press("up", "enter")
        await user.see_no("Agents")
        assert tabs.current.folder == root

        x, y = user.find(" api-server ")
        await user.press(Mouse(x + 1, y), Mouse(2, y, LEFT, "move"), Mouse(2, y, LEFT, "release"))
        await user.until(lambda: user.lines()[0].startswith(" api-server "))
        await user.command("$")
        await user.write("api\r")
        await user.command("1")
        await user.command("@")
        await user.write("api\r")
        await user.until(lambda: (tabs.current.name, tabs.current.pane_ids) == ("api", [2, 1]))
        await user.command(")")
        await user.command("&")
        await user.until(lambda: "≡ 2 one 2" in user.lines()[0])


async def test_the_sidebar_and_the_tile_follow_a_shell_to_another_folder_and_branch(root, repo, monkeypatch):
    monkeypatch.setattr(agent_sidebar, "BRANCH_INTERVAL", 0.05)
    async with running_app(root, (80, 24), ["shell"]) as (app, user):
        await user.command("w")
        await user.see("Agents")
        app.workspace.panes[1].write(f"cd {repo}\r".encode())
        await user.see("api-server     ⎇ fix/login")
        await user.see("in api-server")
        app.workspace.panes[1].write(b"echo 'ref: refs/heads/next' > .git/HEAD\r")
        await user.see("api-server     ⎇ next")
        app.workspace.panes[1].write(f"cd {root}\r".encode())
        await user.see_no("in api-server")


@pytest.mark.parametrize(
    ("age", "wait"), [(0, 60), (59, 1), (150, 30), (3599, 1), (3660, 3540), (86401, 86399)]
)
def test_the_sidebar_sleeps_until_a_time_reads_otherwise(age, wait):
    assert until_duration_changes(age) == wait
    assert duration(age) == duration(age + wait - 0.5) != duration(age + wait)


async def test_a_hidden_tab_is_not_painted_and_keeps_its_scroll_position(root):
    async with running_app(root, (80, 24), ["shell"]) as (app, user):
        first = app.workspace.panes[1]
        await app.workspace.panes.open("shell", tab="other", focus=False)
        await user.see(" other ")
        await user.until(lambda: first.terminal.rows == 20)  # the tab bar pushes a row into the scrollback
        await user.write("PS1=rea''dy; seq 1000 1100\r")
        await user.see("ready")
        await user.press(*[Mouse(9, 9, 64)] * 5)
        await user.see("↑15")
        scrolled = user.lines()[2:-2]
        await user.command(")")
        await user.see("≡ 2 Shell 2")
        first.write(b"echo un''seen\r")
        await user.until(lambda: "unseen" in "".join(first.terminal.text()))
        await user.command("^")
        await user.until(lambda: user.lines()[2:-2] == scrolled)
        assert b"unseen" not in user.raw


async def test_the_note_keeps_no_keys_while_hidden_and_comes_to_the_tab_that_opens_it(root):
    (root / "Plan.md").write_text("Sow radishes.")
    async with running_app(root, profiles=["shell"]) as (app, user):
        workspace = app.workspace
        await workspace.panes.open("shell", tab="other", focus=False)
        await workspace.open_note.open("Plan.md")
        await user.see("Sow radishes")
        await user.command(")")
        await user.write("echo ty''ped\r")
        await user.see("typed")
        assert not user.find("Sow radishes")
        await user.command("0")
        await user.until(lambda: user.find("Sow radishes") and app.focused)
        await user.command("2")
        await user.see("typed")
        await workspace.open_note.open("Plan.md")
        await user.until(lambda: user.find("Sow radishes") and user.find("typed"))


async def test_the_picker_takes_a_folder_and_remembers_it(root, repo):
    async with running_app(root) as (app, user):
        panes = app.workspace.panes
        await user.command("n")
        await user.write(f"\t{repo}\rshell\r")
        await user.see("in api-server")
        await user.command("n")
        await user.click("In another folder")
        await user.write("server\rshell\r")
        await user.until(lambda: [pane.folder for pane in panes.values()] == [repo, repo])


async def test_a_number_of_two_digits_reaches_its_pane(root):
    async with running_app(root) as (app, user):
        tiles = app.workspace.tiles
        for number in (1, 12, 3):
            await app.workspace.panes.open("shell", pane_id=number, tab=f"for {number}")
        await user.command("1", "2")
        await user.see("≡ 12 Shell 12")
        await user.command("1", "x")
        await user.until(
            lambda: tiles.focused == 1 and "x" in "".join(app.workspace.panes[1].terminal.text())
        )


async def test_a_long_sidebar_opens_with_its_headings(root):
    async with running_app(root, (80, 12)) as (app, user):
        for name in ("a", "b", "c"):
            await app.workspace.panes.open("shell", tab=name, focus=name == "a")
        await user.command("w")
        await user.see("›  1 Shell")
        assert user.find("tokens")


async def test_the_hint_panel_keeps_its_groups_whole_at_80x24(root):
    async with running_app(root, (80, 24)) as (_, user):
        await user.see("Choose a profile")
        await user.command()
        await user.see("all keys")
        for heading, last in [("Tabs", "& Close"), ("Agents ", "S Shell"), ("General", "s Settings")]:
            (x, y), (last_x, last_y) = user.find(heading), user.find(last)
            assert (x, y < last_y) == (last_x, True)


async def test_a_menu_opens_at_the_click_and_dialogs_do_not_pile_up(root, monkeypatch):
    monkeypatch.setattr(notices, "TYPING_PAUSE", 0.3)
    async with running_app(root, (80, 24), ["shell"]) as (app, user):
        await user.see("≡ 1 Shell")
        await user.press(Mouse(30, 8, RIGHT), Mouse(30, 8, RIGHT, "release"))
        assert await user.see("Zoom") == (32, 9)
        await user.command("?")
        await user.see("then a key")
        asking = asyncio.create_task(app.workspace.notifier.ask("May it?", "Say.", ["Yes", "No"]))
        await user.command(":")
        await user.see("Type to filter")
        assert len(app.screen_stack) == 2
        await user.press("escape")
        await user.see("May it?")
        await user.command(",")
        await user.see("Rename the pane")
        await user.press("escape")
        await user.click("[ No ]")
        assert await asking == "No"


async def test_the_status_line_gives_up_the_address_before_the_names(root):
    async with running_app(root, (120, 24), ["shell"] * 3) as (_, user):
        await user.see("MCP")
        user.resize(64, 24)
        await user.until(lambda: "3 Shell 3" in user.lines()[-1] and "menu" in user.lines()[-1])
        assert "MCP" not in user.lines()[-1]


async def test_an_arrow_typed_ahead_moves_in_the_list_of_what_was_typed(root, tmp_path):
    folder = tmp_path / "a path that is wider than the field in which it is typed"
    for name in ("first", "second"):
        (folder / name).mkdir(parents=True)
    async with running_app(root) as (app, user):
        await user.command("t")
        await user.see("New tab in")
        await user.write(f"{folder}x")
        await user.see("it is typedx")
        await user.press("backspace", "/", "down", "down", "enter")
        await user.until(lambda: len(app.workspace.tabs) == 2)
        assert app.workspace.tabs.current.folder.name == "second"
