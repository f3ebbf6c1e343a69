"""Names and messages are shown as text, whichever widget shows them."""

import asyncio

from tests.support.app import running_app
from zenith_tui.ui.widgets.dialogs import prompt

SETS_TITLE = "\x1b]2;taken\x07\x9b2J"


async def test_no_widget_passes_on_a_control_sequence(root):
    async with running_app(root, (160, 24)) as (app, user):
        app.status_line.set_item("odd", f"item{SETS_TITLE}end", "help")
        await user.see("2Jend")
        asking = asyncio.create_task(prompt(app, "A name", f"given{SETS_TITLE}"))
        await user.see("given")
        await user.press("end")
        await user.paste(f"{SETS_TITLE}pasted")
        await user.see("pasted")
        await user.press("escape")
        await asking
        assert b"\x1b]2;taken" not in user.raw
        assert "\x9b".encode() not in user.raw


async def test_a_widgets_toast_is_not_markup(root):
    async with running_app(root) as (app, user):
        app.status_line.notify("Copied [[Plan.pdf#page=2]] [/] [red]x")
        await user.see("Copied [[Plan.pdf#page=2]] [/] [red]x")
