"""Notices and questions share a small screen."""

from tests.support.app import running_app
from zenith_tui.ui.widgets.dialogs import Choose


async def test_no_notice_covers_a_question_and_none_is_lost_to_it(root):
    async with running_app(root, (80, 24)) as (app, user):
        notifier = app.workspace.notifier
        app.notify("An earlier notice, which is wide enough to reach the buttons.\n" * 8, timeout=60)
        await user.see("An earlier notice")
        await user.command("Q")
        await user.until(lambda: isinstance(app.screen, Choose) and app.screen.query("Toast"))
        assert not app.screen.query_one("Toast").visible
        await user.see("[ Stop ]   [ Cancel ]")
        notifier.notify("A later notice")
        assert notifier.unread_notices
        await user.press("escape")
        await user.see("An earlier notice")
        await user.see("A later notice")
