"""A whole host in the test's own loop, and a user attached to it through the control socket."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tests.support.outer import PREFIX, Outer, click
from tests.support.session import TERMINAL_ENV
from tests.support.waiting import PATIENCE, POLL
from zenith_tui.client import control, wire
from zenith_tui.client.terminal_setup import ENTER
from zenith_tui.config.store import Config
from zenith_tui.host.command_table import read_frame
from zenith_tui.host.host import Host
from zenith_tui.terminal.inputs import LEFT, Input, Paste

if TYPE_CHECKING:
    from zenith_tui.ui.app import ZenithApp

T = TypeVar("T")
SNAPSHOTS = Path(__file__).parent.parent / "snapshots"


class User(Outer):
    """Sends real bytes and sees real frames, so that routing and painting are tested too."""

    def __init__(self, host: Host, size: tuple[int, int], writer: asyncio.StreamWriter) -> None:
        super().__init__(size)
        self.host, self.writer = host, writer
        self.draw(ENTER)

    async def until(self, condition: Callable[[], T], timeout: float = PATIENCE) -> T:
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            assert time.monotonic() < deadline, f"gave up waiting, with this on screen:\n{self.text()}"
            await asyncio.sleep(POLL)
        return value

    async def see(self, text: str, timeout: float = PATIENCE) -> tuple[int, int]:
        return await self.until(lambda: self.find(text), timeout)

    async def see_no(self, text: str) -> None:
        await self.until(lambda: not self.find(text))

    async def write(self, data: bytes | str) -> None:
        """Raw input, such as text to type. Wait for its effect with `see` or `until`."""
        self.writer.write(wire.frame(wire.INPUT, data.encode() if isinstance(data, str) else data))
        await self.writer.drain()

    async def press(self, *keys: str | Input) -> None:
        await self.write(self.encoded(*keys))

    async def command(self, *keys: str) -> None:
        await self.press(PREFIX, *keys)

    async def paste(self, text: str) -> None:
        await self.press(Paste(text))

    async def click(self, text: str, button: int = LEFT) -> None:
        await self.press(*click(*await self.see(text), button))

    def resize(self, cols: int, rows: int) -> None:
        self.terminal.resize(cols, rows)
        self.writer.write(wire.frame(wire.RESIZE, wire.SIZE.pack(cols, rows)))

    async def matches(self, name: str, scrub: Callable[[str], str] = str) -> None:
        """Wait for the screen to equal `tests/snapshots/NAME.txt`. UPDATE_SNAPSHOTS=1 writes that file."""
        file = SNAPSHOTS / f"{name}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            await asyncio.sleep(1)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(scrub(self._picture()), encoding="utf-8")
        expected = file.read_text(encoding="utf-8")
        with suppress(AssertionError):
            await self.until(lambda: scrub(self._picture()) == expected, PATIENCE / 3)
        assert scrub(self._picture()) == expected

    def _picture(self) -> str:
        """Without the status line, whose port differs from run to run."""
        return "".join(f"{line}\n" for line in self.lines()[:-1])

    async def watch(self, reader: asyncio.StreamReader) -> None:
        with suppress(EOFError, ConnectionError):
            while (frame := await read_frame(reader))[0] == wire.OUTPUT:
                if answers := self.draw(frame[1]):
                    await self.write(answers)


@asynccontextmanager
async def running_host(
    root: Path, size: tuple[int, int] | None = None, **settings: Any
) -> AsyncIterator[Host]:
    """With its services started, nobody attached and no pane."""
    host = Host(Config(root, {"port": 0, **settings}), size)
    ready = asyncio.get_running_loop().create_future()
    running = asyncio.create_task(host.run(on_ready=lambda: ready.set_result(None)))
    await asyncio.wait([ready, running], return_when=asyncio.FIRST_COMPLETED)
    try:
        if not running.done():
            await host.services_started()
        yield host
    finally:
        host.workspace.stopping.set()
        await running


@asynccontextmanager
async def attached(
    host: Host, size: tuple[int, int] = (100, 30), profiles: Sequence[str] = (), env: Mapping[str, str] = {}
) -> AsyncIterator[User]:
    before = len(host.display.viewers)
    os.environ.update({**TERMINAL_ENV, **env})
    arguments = {"cols": size[0], "rows": size[1], "profiles": list(profiles), "fresh": False}
    connection = await asyncio.to_thread(control.open_stream, host.workspace.root, "attach", **arguments)
    for name in env:
        del os.environ[name]
    reader, writer = await asyncio.open_connection(sock=connection)
    user = User(host, size, writer)
    user.resize(*size)
    watching = asyncio.create_task(user.watch(reader))
    try:
        await user.until(lambda: len(host.display.viewers) > before and user.lines()[-1])
        yield user
    finally:
        writer.close()
        watching.cancel()


@asynccontextmanager
async def running_app(
    root: Path, size: tuple[int, int] = (100, 30), profiles: Sequence[str] = (), **settings: Any
) -> AsyncIterator[tuple["ZenithApp", User]]:
    """Only the panes named are opened. An exception in a widget fails the test."""
    async with running_host(root, **settings) as host:
        app, workspace = host.interface.app, host.workspace
        assert app
        from zenith_tui.ui.textual_internals import as_active  # after the host has set Textual up

        workspace.startup.has_begun = not profiles
        async with attached(host, size, profiles) as user:
            await user.until(lambda: workspace.startup.has_begun)
            try:
                with as_active(app):
                    yield app, user
            finally:
                if app.failure:
                    raise app.failure
