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
    from zenith_tui.mcp.host_tools import ide, panes, user
    from zenith_tui.mcp.registry import tools_for
    from zenith_tui.workspace.panes.delegation import Delegation

    def delegation_of(pane_id: int) -> Delegation:
        caller, knows_private = w.panes.find(pane_id), w.conversations.knows_private
        return Delegation(caller, w.panes, w.profiles, knows_private, has_private_notes=bool(guard.private))

    tools_for("panes")  # imports the rest of them
    guard = w.protection.guard
    tool_owners = (
        user.UserTools(w.open_note, w.notifier, w.chat.replies),
        ide.DiffTools(w.root, w.reviews, w.panes, guard, w.notifier),
        panes.PaneTools(w.clients, delegation_of),
    )
    return Services(w.config, w.vault, w.index, w.clients, w.notifier, w.open_note, tool_owners)
