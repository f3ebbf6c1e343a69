"""What a pane can run. A profile is data; the little that cannot be is in `clis`."""

import re
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from zenith_tui.agents.recipes import (
    ConversationRecipe,
    Headless,
    LaunchRecipe,
    Login,
    Needs,
    StatusRecipe,
    StorageRecipe,
)

COLORS = ("red", "green", "yellow", "blue", "magenta", "cyan")
_COLOR = f"^(|(bright_)?({'|'.join(COLORS)}|black|white)|#[0-9a-fA-F]{{6}})$"
_PLAIN_WORDS = re.compile(r"[\w%+=:./ -]+", re.ASCII)
_BARE_SHELL = re.compile(
    r"(exec )?(\S*[/\\]|\w:.*\\)?(\{shell}|\$SHELL|(ba|z|da|k|c|tc|a|fi|pw|xon)?sh|nu|powershell|cmd|wsl)"
    r"(\.exe)?( -[\w-]+)*",
    re.IGNORECASE,
)


class ProfileKeys(Struct, frozen=True, kw_only=True):
    """What a profile's file may say."""

    command: Annotated[
        list[str] | str, Meta(description="A list runs as it is, a string through your shell.")
    ] = []
    extends: Annotated[str, Meta(description="Start from this profile's keys and tables.")] = ""
    title: Annotated[str, Meta(description="Its name in menus; by default the file's name.")] = ""
    key: Annotated[str, Meta(description="After the prefix, opens or focuses its pane.")] = ""
    color: Annotated[
        str, Meta(pattern=_COLOR, description="A terminal colour, such as `cyan`, or `#rrggbb`.")
    ] = ""
    cwd: Annotated[str, Meta(description="The folder that it starts in, relative to the vault.")] = ""
    env: Annotated[dict[str, str | int], Meta(description="Variables to set; `~` and `$NAME` expand.")] = {}
    account_env: Annotated[
        list[str], Meta(description="Variables that choose its account. A restored pane gets them again.")
    ] = []
    guard: Annotated[bool, Meta(description="Hide private notes from its own tools.")] = True
    restore: Annotated[bool, Meta(description="Bring its panes back after a stop or a crash.")] = True
    vault_tools_only: Annotated[bool, Meta(description="Turn its own file and shell tools off.")] = False
    shell: Annotated[bool, Meta(description="It is your own shell: unguarded, and closed to agents.")] = False
    pane_tools: Annotated[bool, Meta(description="It may start and prompt other agents, unasked.")] = False
    tool_timeout: Annotated[int, Meta(ge=1, description="Seconds that it waits for a tool call.")] = 60
    chat_model: Annotated[str, Meta(description="The model for the chat and inline commands.")] = ""
    install_hint: Annotated[str, Meta(description="How to install it, shown when it is missing.")] = ""
    update_hint: Annotated[str, Meta(description="How to update it; by default `install_hint`.")] = ""
    launch: Annotated[LaunchRecipe, Meta(description="How it is connected and restricted.")] = LaunchRecipe()
    conversation: Annotated[
        ConversationRecipe | None, Meta(description="How it is resumed, and its answers read.")
    ] = None
    storage: Annotated[
        StorageRecipe | None, Meta(description="Where it keeps conversations, for the guard to hide.")
    ] = None
    status: Annotated[StatusRecipe | None, Meta(description="What shows its state, if it reports none.")] = (
        None
    )
    version: Annotated[list[str], Meta(description="Arguments that print its version.")] = []
    needs: Annotated[Needs, Meta(description="The version that each feature needs.")] = Needs()
    login: Annotated[Login | None, Meta(description="How `doctor` asks whether it is logged in.")] = None
    headless: Annotated[Headless | None, Meta(description="How the chat runs it.")] = None


class Profile(ProfileKeys, frozen=True, kw_only=True):
    name: str
    kind: str = ""
    """The profile at the end of its chain of `extends`."""

    @classmethod
    def of_command(cls, title: str, argv: Sequence[str]) -> "Profile":
        """For a program of the user's own, such as their editor."""
        return cls(name="", title=title, command=list(argv), shell=True, guard=False, restore=False)

    @property
    def words(self) -> list[str]:
        """The program and its arguments. A string that only a shell can take apart stays in one piece."""
        if isinstance(self.command, list):
            return self.command
        return self.command.split() if _PLAIN_WORDS.fullmatch(self.command) else [self.command]

    @property
    def is_agent(self) -> bool:
        """Others may prompt and read it. A bare shell is none even without `shell = true`, but is guarded."""
        return not self.shell and not _BARE_SHELL.fullmatch(" ".join(self.words).strip())

    def is_loading(self, screen: Sequence[str]) -> bool:
        """Some CLIs report `idle` while they still load a conversation, and drop what is typed then."""
        sign = self.conversation.loading if self.conversation else ""
        lines = [line for line in screen if line.strip()]
        return bool(sign) and all(sign in line for line in lines)
