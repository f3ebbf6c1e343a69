"""The commands that the first frame does not wait for, each given the parts that it uses."""

from zenith_tui.host.command_table import Command, commands_of
from zenith_tui.host.commands.checkup import Checkup
from zenith_tui.host.commands.conversation_requests import ConversationCommands
from zenith_tui.host.commands.lifecycle import Lifecycle
from zenith_tui.host.commands.mcp_relay import RelayCommands
from zenith_tui.host.commands.pane_scripting import PaneCommands
from zenith_tui.host.commands.tab_requests import TabCommands
from zenith_tui.host.commands.vault_requests import VaultCommands
from zenith_tui.mcp.server import Server
from zenith_tui.ui.display.display import Display
from zenith_tui.workspace.workspace import Workspace


def commands_for(w: Workspace, display: Display, server: Server) -> dict[str, Command]:
    return commands_of(
        Lifecycle(w.vault.history, w.begin, w.notifier, w.save_all, w.stopping),
        Checkup(w.config, w.profiles, w.endpoints, w.panes, w.changes, w.index, display, w.examine),
        PaneCommands(w.config, w.profiles, w.panes, w.tabs, w.worktrees, w.notifier),
        TabCommands(w.tabs, w.panes),
        ConversationCommands(w.conversations, w.panes),
        VaultCommands(w.vault, w.privacy),
        RelayCommands(server, w.clients),
    )
