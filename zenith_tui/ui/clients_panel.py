"""The clients panel: who is connected, and the recent calls of the one that is chosen."""

import time
from typing import ClassVar
from urllib.parse import urlsplit

from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Button, OptionList, Static

from zenith_tui.config.store import Config
from zenith_tui.errors import printable
from zenith_tui.signals import Throttle
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.tasks import follow
from zenith_tui.ui.widgets.choice_list import ChoiceList
from zenith_tui.ui.widgets.dialogs import Box, Choice, Dialog
from zenith_tui.ui.widgets.state_labels import MUTED
from zenith_tui.wording import counted
from zenith_tui.workspace.clients.client_list import Clients
from zenith_tui.workspace.clients.mcp_client import CallRecord, McpClient
from zenith_tui.workspace.endpoints import Endpoints

REDRAW_SECONDS = 0.25
NAME_WIDTH = 26
NOBODY = "No client is connected. `zenith-tui connect` sets one up outside the panes."
TAKE_BACK, CLOSE = "Take back pane tools (t)", "Close"


class ClientsPanel(Dialog[None]):
    BINDINGS: ClassVar = [Binding("t", "take_back")]
    AUTO_FOCUS = "#clients"
    DEFAULT_CSS = """
    ClientsPanel Box { width: 100; height: 30; }
    ClientsPanel Static, ClientsPanel OptionList { text-wrap: nowrap; text-overflow: ellipsis; }
    ClientsPanel .heading { margin-top: 1; text-style: bold; }
    ClientsPanel #clients { height: auto; max-height: 8; }
    ClientsPanel #calls { height: 1fr; max-height: 100%; }
    ClientsPanel HorizontalGroup { align-horizontal: right; }
    """

    def __init__(self, clients: Clients, endpoints: Endpoints, config: Config) -> None:
        ide = f"IDE socket on port {endpoints.ide_port}" if endpoints.ide_port else "IDE socket off"
        content = (
            Static(Content.styled(f"{endpoints.mcp_url or 'HTTP off'} · {ide}", MUTED)),
            Static(f"{'Client':{NAME_WIDTH}}  {'By':5}  {'Budget used':>19}  Last call", classes="heading"),
            ChoiceList(id="clients"),
            Static(id="whose", classes="heading"),
            ChoiceList(id="calls"),
            HorizontalGroup(Choice(TAKE_BACK), Choice(CLOSE)),
        )
        super().__init__(Box("MCP clients", "↑↓ chooses · Tab to the calls · Esc closes", *content))
        self._clients, self._config = clients, config
        self._shown: list[McpClient] = []

    def on_mount(self) -> None:
        redraw = Throttle(REDRAW_SECONDS, lambda: self.call_later(self._show_clients))
        for signal in (self._clients.changed, self._clients.called):
            follow(self, signal, redraw.request)
        self._show_clients()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list.id == "clients":
            self._show_calls()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if isinstance(event.button, Choice) and event.button.text == TAKE_BACK:
            self.action_take_back()
        else:
            self.action_cancel()

    def action_take_back(self) -> None:
        if (client := self._chosen) and client.may_use_panes:
            client.allow_panes(False)
            self._show_clients()

    @property
    def _chosen(self) -> McpClient | None:
        row = self.query_one("#clients", OptionList).highlighted
        return self._shown[row] if row is not None and row < len(self._shown) else None

    def _show_clients(self) -> None:
        chosen, self._shown = self._chosen, list(self._clients.connected)
        place = self._shown.index(chosen) if chosen in self._shown else 0
        self.query_one("#clients", ChoiceList).show(map(self._row, self._shown), place)
        self._show_calls()

    def _show_calls(self) -> None:
        client, calls = self._chosen, self.query_one("#calls", OptionList)
        heading = f"Recent calls of {printable(client.actor.name)}" if client else NOBODY
        self.query_one("#whose", Static).update(Content(heading))
        self.query(Choice).first().display = bool(client and client.may_use_panes)
        row = calls.highlighted
        calls.set_options([_call_row(record) for record in reversed(client.calls)] if client else [])
        calls.highlighted = row if calls.has_focus else None

    def _row(self, client: McpClient) -> Content:
        pane = "" if client.actor.pane_id is None else f" (pane {client.actor.pane_id})"
        name = Content(printable(client.actor.name) + pane).truncate(NAME_WIDTH, ellipsis=True, pad=True)
        total = client.settings(self._config).session_budget
        budget = f"{min(client.used, total):,} / {total:,}"
        last = _clock(client.calls[-1]) if client.calls else "none"
        granted = "  pane tools" if client.may_use_panes else ""
        return name + f"  {client.transport:5}  {budget:>19}  {last:9}{granted}"


def _call_row(record: CallRecord) -> Content:
    took = "running" if record.seconds is None else _duration(record.seconds)
    size = f"{record.characters:,}" if record.characters else ""
    return Content.assemble(
        (f"{_clock(record)} {took:>7} {size:>6}  ", MUTED),
        f"{record.tool} {record.subject}",
        (f"  ✗ {record.error}" if record.error else "", "ansi_red"),
    )


def _clock(record: CallRecord) -> str:
    return time.strftime("%H:%M:%S", time.localtime(record.started))


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


class ClientActions(Feature):
    GROUP = "Agents"

    clients: Clients
    endpoints: Endpoints
    config: Config

    @action("clients", "MCP clients and their calls", "M", hint="MCP clients")
    def show_clients(self) -> None:
        self.app.push_screen(ClientsPanel(self.clients, self.endpoints, self.config))

    def watch(self) -> None:
        self.keep_status("mcp", self.clients.changed, self._state, "clients")

    def _state(self) -> str:
        # Claude in a pane is connected twice, by HTTP and as an IDE client, and counts once.
        count = len({client.actor for client in self.clients.connected})
        where = f":{urlsplit(self.endpoints.mcp_url).port}" if self.endpoints.mcp_url else "stdio"
        return f"MCP {where} · {counted(count, 'client')}" if count else f"MCP {where}"
