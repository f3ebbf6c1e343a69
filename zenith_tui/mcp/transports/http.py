"""The HTTP server: `/mcp`, the legacy `/sse` and `/messages`, and `/hook`."""

import functools
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.http import HttpProcessingError

from zenith_tui.mcp import jsonrpc
from zenith_tui.mcp.calls import Services
from zenith_tui.mcp.transports.admission import Admission
from zenith_tui.mcp.transports.hooks import take_hook
from zenith_tui.mcp.transports.sse import LegacySse
from zenith_tui.mcp.transports.streamable import StreamableHttp
from zenith_tui.workspace.clients.client_list import Clients

log = logging.getLogger(__name__)
# aiohttp quotes a request that it cannot parse, and so its token.
log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


@asynccontextmanager
async def serving_http(
    services: Services, clients: Clients, listener: socket.socket, backlog: int
) -> AsyncIterator[None]:
    admission = Admission(services.config, clients)
    streamable, sse = StreamableHttp(services, clients, admission), LegacySse(services, admission)
    app = web.Application(middlewares=[admission.admit], client_max_size=jsonrpc.MAX_MESSAGE_BYTES)
    app.router.add_route("*", "/mcp", streamable.handle)
    app.router.add_get("/sse", sse.open, allow_head=False)
    app.router.add_post("/messages", sse.post)
    app.router.add_post("/hook", functools.partial(take_hook, services.vault, admission))
    # No access log, since a URL may hold a token. A client that hangs up withdraws its request.
    runner = web.AppRunner(app, access_log=None, logger=log, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener, backlog=backlog).start()
        yield
    finally:
        await runner.cleanup()
