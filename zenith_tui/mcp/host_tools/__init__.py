"""The tools for panes, the chat and the IDE socket, which a server with no host never loads."""
