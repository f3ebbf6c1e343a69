"""One vault's workspace, servers and interface, in one event loop."""

import asyncio
import gc
import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from importlib import import_module

from zenith_tui.config.store import Config
from zenith_tui.host import listener
from zenith_tui.host.command_table import Command, commands_of
from zenith_tui.host.commands.lifecycle import Attaching
from zenith_tui.host.dispatch import ControlServer
from zenith_tui.mcp.wiring import server_for
from zenith_tui.signals import in_background
from zenith_tui.ui.display.display import Display
from zenith_tui.ui.interface import Interface
from zenith_tui.workspace.workspace import Workspace

log = logging.getLogger(__name__)

STOPPED = "zenith-tui has stopped."
PANES_PATIENCE = 0.5


class Host:
    def __init__(
        self, config: Config, size: tuple[int, int] | None = None, *, disposable: bool = False
    ) -> None:
        self.workspace = Workspace(config)
        self.server = server_for(self.workspace)
        self.display = Display(self.workspace.outer, self.workspace.tiles, size)
        self.workspace.attention.raised.connect(self.display.notify)
        self.interface = Interface(self.workspace, self.display)
        self._expects_terminal = size is not None
        self.disposable = disposable
        """A demo: it stops when its last terminal leaves."""
        self.workspace_started = asyncio.Event()
        """The first panes wait for this; the first frame does not."""
        self._services: asyncio.Task[None] | None = None

    async def run(self, on_ready: Callable[[], None]) -> None:
        """Serve until the workspace is asked to stop, then end everything in reverse order."""
        async with AsyncExitStack() as stack:
            self.server.bind()
            stack.push_async_callback(self.server.close)
            stack.push_async_callback(self.workspace.close)
            stack.push_async_callback(self.interface.close)
            await self.interface.start()
            completing = in_background(self._complete())
            stack.callback(completing.cancel)
            serve = self._control_server(completing).serve
            await stack.enter_async_context(listener.listen(self.workspace.root, serve, self._socket_renewed))
            if not self._expects_terminal:  # so that whoever starts us hears of a failure
                await completing
            log.info("Serving %s", self.workspace.root)
            on_ready()
            self._services = in_background(self._start_services(completing))
            await completing
            await self.workspace.stopping.wait()
            if self.workspace_started.is_set():
                self._services.cancel()  # the MCP server may still be loading
            await asyncio.wait([self._services])
        self.display.dismiss_all(STOPPED)  # not after a failure, when a client is to name the log

    async def services_started(self) -> None:
        """The workspace, and then the MCP server."""
        assert self._services
        await asyncio.shield(self._services)

    def interrupt(self) -> None:
        """A signal. At a shutdown the panes get one too, and must not be saved as closed."""
        self.workspace.layout_store.freeze()
        self.workspace.stopping.set()

    def _control_server(self, later: asyncio.Future[dict[str, Command]]) -> ControlServer:
        w, started = self.workspace, self.workspace_started
        begin_demo = (lambda: w.demo.begin()) if self.disposable else None
        first = commands_of(
            Attaching(
                w.config,
                w.profiles,
                self.display,
                started,
                w.startup,
                w.begin,
                w.notifier,
                begin_demo,
                w.stopping,
            )
        )
        return ControlServer(first, later, w.root, w.protection, w.settings_files, self.services_started)

    async def _complete(self) -> dict[str, Command]:
        """Load and build what the first frame did without."""
        await self.display.first_frame()
        self.workspace.changes.start()  # what is scanned before the watcher is up must be scanned again
        for wiring in ("zenith_tui.ui.wiring", "zenith_tui.host.wiring"):
            await asyncio.to_thread(import_module, wiring)
        from zenith_tui.host.wiring import commands_for

        self.workspace.complete()
        await asyncio.sleep(0)
        self.interface.complete()
        return commands_for(self.workspace, self.display, self.server)

    def _socket_renewed(self) -> None:
        log.info("The control socket had been removed, and was made again")
        if namespace := self.workspace.protection.guard.namespace:
            in_background(namespace.cover_again())

    async def _first_panes(self) -> None:
        """The server is slow to load, and does so while the agents start, which takes them longer."""
        w = self.workspace
        with suppress(TimeoutError):
            async with asyncio.timeout(PANES_PATIENCE):
                await w.changed.until(lambda: w.startup.has_begun or not w.outer.attached)

    async def _start_services(self, completing: Awaitable[object]) -> None:
        await completing
        try:
            await self.workspace.start()
            self.workspace_started.set()
            await self._first_panes()
            await self.server.start()
        except Exception as error:
            self.workspace.notifier.notify(f"The vault tools did not start: {error}", "error")
            raise
        finally:
            gc.freeze()  # nearly all that exists now lives as long as we do, so the collector may skip it
            gc.enable()
