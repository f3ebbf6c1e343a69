"""The host's MCP server and its tools, each given the few parts of the workspace that it uses."""

from functools import partial
from typing import TYPE_CHECKING

from zenith_tui.mcp.server import Server
from zenith_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from zenith_tui.mcp.calls import Services


def server_for(w: Workspace) -> Server:
    return Server(w.config, w.endpoints, w.outer, w.notifier, w.clients, partial(_load_services, w))


def _load_services(w: Workspace) -> "Services":
    from zenith_tui.mcp.calls import Services
    from zenith_tui.mcp.registry import all_tools
    from zenith_tui.mcp.tools import approve, context, ide, panes

    all_tools()
    guard = w.protection.guard
    tool_owners = (
        approve.ChatTools(w.chat.replies),
        context.NoteTools(w.open_note, w.notifier),
        ide.DiffTools(w.root, w.reviews, w.panes, guard, w.notifier),
        panes.PaneTools(w.clients, w.panes, w.profiles, guard, w.conversations.knows_private),
    )
    return Services(w.config, w.vault, w.index, w.clients, w.notifier, w.open_note, tool_owners)
