"""Tiling and keys, as a user at a terminal sees them."""

import asyncio
import re
import sys

import pytest

from tests.support import scripted_agent
from tests.support.app import attached, running_app, running_host
from tests.support.waiting import eventually
from zenith_tui import paths
from zenith_tui.terminal.inputs import LEFT, Mouse
from zenith_tui.workspace.layout.tiling import LAYOUTS
from zenith_tui.workspace.panes.scripting import send_prompt

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


@pytest.fixture(autouse=True)
def profiles():
    for name in ("one", "two", "three"):
        scripted_agent.install(name)


def ready(user, count):
    return user.until(lambda: user.text().count("ready") == count)


async def test_three_agents_at_80x24(root):
    async with running_app(root, (80, 24), ["one", "two", "three"]) as (_, user):
        await ready(user, 3)
        await user.matches("tiles/grid")
        await user.command()
        await user.see("Next layout")
        panel = user.text()
        assert all(words in panel for words in ("Panes", "Tabs", "Notes", "Settings"))
        await user.click("Next layout")
        await user.matches("tiles/columns")


async def test_sidebars_at_80x24_leave_the_tiles_readable(root):
    async with running_app(root, (80, 24), ["one", "two", "three"]) as (app, user):
        await user.command("e")
        await user.see("Files")
        await user.command("a")
        await user.see("Message")
        assert not user.find("Files")
        app.workspace.panes.rename(app.workspace.panes[2], "A name that is much too long for its frame")
        await user.see("≡ 2 A name that is much too long")
        assert {rect.width for rect in app.workspace.tiles.rects.values()} == {44}


async def test_shrinking_the_screen_closes_the_sidebar_that_is_not_in_use(root):
    async with running_app(root, (130, 24), ["one"]) as (_, user):
        await user.command("a")
        await user.command("w")
        await user.until(lambda: user.find("Message") and user.find("tokens"))
        user.resize(80, 24)
        await user.see_no("Message")
        await user.see("tokens")


async def test_keys_typed_at_once_after_a_command_reach_the_new_focus(root):
    async with running_app(root, profiles=["one", "two"]) as (app, user):
        await ready(user, 2)
        await user.write(b"first\x1c2second\x1c,renamed\r third\r")
        await user.see('heard "second third"')
        assert app.workspace.panes[1].has_draft
        assert app.workspace.panes[2].name == "renamed"


async def test_keys_typed_ahead_wait_for_a_slow_dialog_and_for_the_pane_that_it_opens(root, monkeypatch):
    async with running_app(root, profiles=["one"]) as (app, user):
        from zenith_tui.ui.widgets.dialogs import Pick

        choose = Pick.on_input_submitted

        async def slowly(dialog):
            await asyncio.sleep(0.4)  # as on a loaded machine
            choose(dialog)

        monkeypatch.setattr(Pick, "on_input_submitted", slowly)
        await ready(user, 1)
        await user.write(b"\x1cntwo\rhello")
        await user.until(lambda: (pane := app.workspace.panes.get(2)) and pane.has_draft)
        assert not app.workspace.panes[1].has_draft


async def test_every_action_of_the_keymap_is_wired(root):
    async with running_app(root) as (app, _):
        assert app.runner.keymap.actions.keys() == app.runner._work.keys()


async def test_the_hardware_cursor_follows_the_focus(root):
    async with running_app(root, profiles=["one", "two"]) as (_, user):
        await ready(user, 2)
        await user.until(lambda: user.visible_cursor() == (3, 2))
        await user.press(Mouse(70, 10), Mouse(70, 10, LEFT, "release"))
        await user.until(lambda: user.visible_cursor() == (53, 2))
        await user.command("?")
        await user.until(lambda: user.visible_cursor() is None)


async def test_zoom_swap_and_resize(root):
    async with running_app(root, profiles=["one", "two"]) as (app, user):
        one = app.workspace.panes[1].terminal
        await user.command("z")
        await user.until(lambda: one.cols == 98)
        await user.command("z")
        await user.command("shift+right", "shift+right")
        await user.until(lambda: one.cols == 56)
        await user.command("}")
        await user.until(lambda: re.search("≡ 2 two.*≡ 1 one", user.lines()[0]))
        await user.command("z")
        await user.command("2")
        await user.until(lambda: app.workspace.panes[2].terminal.cols == 98)


async def test_a_drag_resizes_the_program_only_at_its_end(root):
    async with running_app(root, profiles=["one", "two"]) as (app, user):
        await ready(user, 2)
        await user.press(Mouse(49, 9), Mouse(40, 9, LEFT, "move"))
        await user.until(lambda: app.mouse_captured)
        await user.press(Mouse(30, 9, LEFT, "move"))
        await user.until(lambda: user.lines()[9][30:32] == "││")
        assert app.workspace.panes[1].terminal.cols == 48
        await user.press(Mouse(30, 9, LEFT, "release"))
        await user.until(lambda: app.workspace.panes[1].terminal.cols == 29)


async def test_a_failed_pane_stays_and_a_clean_one_gives_way_to_the_picker(root):
    async with running_app(root, profiles=["one"]) as (_, user):
        await ready(user, 1)
        await user.write("EXIT 3\r")
        await user.see("exited with status 3")
        await user.press("enter")
        await user.see_no("EXIT 3")
        await ready(user, 1)
        await user.write("EXIT 0\r")
        await user.see("Choose a profile")
        await user.click("two")
        await user.see("2 two")


async def test_closing_or_switching_a_running_agent_asks(root):
    async with running_app(root, profiles=["one", "two"], max_sessions=2) as (app, user):
        await user.command("S")
        await user.see("max_sessions is 2")
        await user.command("x")
        await user.click("Cancel")
        await user.see_no("Close one?")
        await user.command("p")
        await user.write("three\r")
        await user.click("[ Switch ]")
        await user.see("3 three")
        await user.command("x", "enter")
        await user.until(lambda: list(app.workspace.panes) == [2])


async def test_a_missing_cli_gives_the_picker(root):
    scripted_agent.install("absent", command=["no-such-agent"], install_hint="get it somewhere")
    async with running_host(root, default_profile="absent") as host, attached(host) as user:
        await user.see("not installed: get it somewhere")
        assert (await host.workspace.panes.open("one")).id == 1


async def test_keys_can_be_rebound_and_a_bad_one_is_reported(root):
    paths.settings_file().write_text(
        'prefix = ["ctrl+a"]\n[keys]\nzoom = "Z"\nzom = "q"\n[direct_keys]\nhelp = "f1"'
    )
    async with running_app(root, profiles=["one", "two"]) as (app, user):
        await user.see("Did you mean zoom?")
        await user.press("ctrl+a", "z", "ctrl+a", "Z")
        await user.see("zoomed")
        await user.press("f1")
        await user.see("Press Ctrl+A")
        assert app.workspace.tiles.tiling.zoomed


async def test_the_prefix_twice_reaches_the_pane(root):
    scripted_agent.install(
        "bytes", command="stty raw; echo ready; head -c 1 | od -An -tx1; read line", shell=True
    )
    async with running_app(root, profiles=["bytes"]) as (_, user):
        await ready(user, 1)
        await user.command("ctrl+\\")
        await user.see("1c")


async def test_no_size_crashes(root):
    async with running_app(root, profiles=["one", "two", "three"]) as (app, user):
        for layout, size in zip(LAYOUTS, [(2, 1), (3, 2), (7, 5), (300, 3), (5, 80)], strict=True):
            user.resize(*size)
            await user.until(lambda size=size: app.screen.size == size)
            assert app.workspace.tiles.tiling.layout == layout
            await user.command("?", "down", "pagedown", "escape")
            await user.command("space")
            await user.until(lambda layout=layout: app.workspace.tiles.tiling.layout != layout)
        user.resize(100, 30)
        await user.see("3 three")


async def test_the_tiles_follow_a_resize_behind_two_dialogs(root):
    async with running_app(root, profiles=["one"]) as (app, user):
        await ready(user, 1)
        await user.command("s")
        await user.see("default_profile")
        await user.press("down", "enter")
        await user.see("Enter chooses")
        assert len(app.screen_stack) == 3
        user.resize(150, 40)
        await user.until(lambda: user.lines()[38][149:] == "╯")


async def test_an_exception_in_a_widget_loses_no_pane(root):
    async with running_host(root) as host, attached(host, profiles=["one"]) as user:
        await ready(user, 1)
        host.interface.app.status_line.call_later(lambda: 1 / 0)
        await user.see("The interface restarted")
        await user.write("again\r")
        await user.see('heard "again"')


async def test_two_terminals_share_the_smaller_size(root):
    async with running_host(root) as host, attached(host, (120, 40), ["one"]) as large:
        await ready(large, 1)
        async with attached(host, (80, 24), env={"NO_COLOR": "1"}) as small:
            await small.write("hello\r")
            await large.see('heard "hello"')
            await large.until(lambda: large.lines()[:24] == small.lines() and not large.lines()[39])
            assert b"[34" not in small.raw
            await large.click("2 terminals")
            await large.until(lambda: host.workspace.panes[1].terminal.cols == 118)
        await large.see_no("2 terminals")


async def test_a_waiting_agent_notifies_and_can_be_gone_to(root):
    async with running_app(root, profiles=["one", "two", "three"]) as (app, user):
        workspace = app.workspace
        await ready(user, 3)
        workspace.panes[3].write(b"ASK\r")
        await user.see("! blocked")
        workspace.panes[2].write(b"SAY hi\r")
        await user.see("✓ done")
        assert b"\x1b]777;notify;three needs your answer" in user.raw
        assert user.terminal.title.startswith("! 1 blocked · ✓ 1 done")
        await user.command("!")
        await user.until(lambda: workspace.tiles.focused == 3)
        await user.command("!")
        await user.see_no("✓ done")


async def test_the_sidebar_flags_two_panes_on_one_note(root):
    (root / "Plan.md").write_text("Sow radishes.")
    async with running_app(root, profiles=["one", "two"]) as (_, user):
        await ready(user, 2)
        await user.command("b")
        await user.write('CALL read_note {"path": "Plan.md"}\r')
        await user.until(lambda: user.text().count("Sow radishes") == 2)
        await user.command("w")
        await user.see("! 2 two also on Plan.md")


async def test_the_notify_command_runs_while_detached(root, tmp_path):
    log = tmp_path / "notified"
    command = ["sh", "-c", 'echo "$1" > "$0"', str(log)]
    async with running_host(root, notify_command=command) as host:
        await send_prompt(await host.workspace.panes.open("one"), "ASK")
        await eventually(lambda: log.exists() and log.read_text() == "one needs your answer\n")


async def test_editing_keys_in_one_read_keep_their_order(root):
    async with running_app(root, profiles=["one"]) as (app, user):
        await user.write(b"\x1c:rename this\rab\x7fc\x1b[Dd\r")
        await user.until(lambda: app.workspace.panes[1].name == "adc")


async def test_the_picker_can_go_before_it_has_listed_anything(root):
    async with running_app(root, profiles=["one"]) as (app, user):
        await app.workspace.panes.close(app.workspace.panes[1])
        await app.workspace.panes.open("two")
        await user.see("2 two")
        await ready(user, 1)
