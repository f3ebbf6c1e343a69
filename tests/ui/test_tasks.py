import asyncio

from tests.support.app import running_app
from zenith_tui.errors import ZenithError
from zenith_tui.ui.tasks import Reload


async def test_requests_during_a_load_make_one_more_and_a_failure_is_shown_as_plain_text(root):
    async with running_app(root) as (app, user):
        loads, may_end = [], asyncio.Event()

        async def load() -> None:
            loads.append(len(loads) + 1)
            await may_end.wait()
            raise ZenithError(f"No \x1b]2;x\x1b\\ in load {loads[-1]}.")

        reload = Reload(app.status_line, load)
        reload.request()
        await user.until(lambda: loads)
        reload.request()
        reload.request()
        may_end.set()
        await user.see("No \ufffd]2;x\ufffd\\ in load 2.")
        assert loads == [1, 2]
