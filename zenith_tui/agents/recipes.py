"""The tables of a profile that say how one CLI is connected, restricted, resumed and questioned.

docs/profiles.md and docs/chat.md explain each key to users.
"""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from zenith_tui.agents.templates import filled

Ability = Literal["bash", "web_fetch", "web_search", "subagents", "user_settings"]
"""Of the chat's agent. Each follows the setting `chat_NAME`."""
CliFeature = Literal["pane", "status", "review", "vault_tools_only", "path_rules", "chat", "inline"]
"""What an old version of a CLI may lack."""
ReaderName = Literal["claude", "codex", "kimi", "opencode", "gemini", "copilot"]
"""The transcript formats that have a reader of their own."""
ReportedState = Literal["working", "blocked", "done", "idle", "error"]


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Fragment(Recipe, frozen=True, kw_only=True):
    """One addition to a launch."""

    args: list[str] = []
    env: dict[str, str] = {}
    files: dict[str, dict[str, Any] | str] = {}
    """Text, or a table to be written as JSON, by name. `{file.NAME}` stands for the file's path."""
    overrules: list[str] = []
    """Options to take out of the profile's own command. One that ends in `=` takes a value."""

    def filled(self, values: Mapping[str, str]) -> "Fragment":
        return Fragment(**filled(structs.asdict(self), values))


class ServerEntry(Recipe, frozen=True, kw_only=True):
    """For a CLI that takes no server at launch: our entry in the `mcpServers` of a JSON file of its own."""

    file: str
    server: dict[str, Any]


class ConfigKey(Recipe, frozen=True, kw_only=True):
    """A dotted key in a TOML file of the CLI's own, beside which it would refuse `connect`."""

    file: str
    key: str


class LaunchRecipe(Recipe, frozen=True, kw_only=True):
    pane: Fragment | None = None
    hooks: Fragment | None = None
    """For a pane, while HTTP is on."""
    server: Fragment | None = None
    """What `connect` and `connect_stdio` have in common."""
    connect: Fragment | None = None
    connect_stdio: Fragment | None = None
    """Stands in for `connect` while HTTP is off, or when there is no `connect`."""
    stdio_if: ConfigKey | None = None
    entry: ServerEntry | None = None
    ide: Fragment | None = None
    review: Fragment | None = None
    vault_tools_only: Fragment | None = None
    ignored_beside: list[str] = []
    """Patterns for files beside which the CLI would pass over the two fragments above."""
    single_options: list[str] = []
    """Options of which the CLI obeys only the last, so that the JSON given to each has to be merged."""
    json_env: list[str] = []
    """Variables that hold a JSON object. Each fragment's is merged over the user's own."""


class Match(Recipe, frozen=True, kw_only=True):
    """Picks records of a JSON-lines transcript. A dotted key reaches into objects, and through lists."""

    where: dict[str, str | bool] = {}
    lacks: list[str] = []
    text: str = ""


class StateRecord(Match, frozen=True, kw_only=True):
    state: Literal[ReportedState, "clear"]
    request: str = ""
    """The key of an id, by which a `clear` ends the one `blocked` that it answers."""


class StatusRecipe(Recipe, frozen=True, kw_only=True):
    """For a CLI that does not report its state: what shows it."""

    titles: dict[ReportedState, str] = {}
    """Patterns for its terminal title. Without one for `done`, `idle` after `working` means that."""
    records: list[StateRecord] = []
    time: str = "timestamp"
    """The key of a record's time, which tells news from history."""

    def __post_init__(self) -> None:
        for pattern in self.titles.values():
            _compiled(pattern)


class MarkerFile(Recipe, frozen=True, kw_only=True):
    """A file by which a running CLI shows which conversation it is in."""

    file: str
    held_open: bool = False
    key: str = ""
    """Where the id is in the file's first record, unless `file` holds `{conversation}`."""


class ConversationRecipe(Recipe, frozen=True, kw_only=True):
    resume: Fragment
    start: Fragment | None = None
    """For a CLI that lets us choose the id. Others need a `marker`."""
    marker: MarkerFile | None = None
    title: str = ""
    """A pattern whose group is the id, or its start, in the terminal title. It outranks `marker`."""
    loading: str = ""
    fork: Fragment | None = None
    """Starts a copy of the conversation."""
    fork_command: list[str] = []
    """For a CLI that cannot: arguments with which it makes the copy, prints its id and exits."""
    transcripts: str = ""
    reader: ReaderName | None = None
    """Other formats are described by the keys below."""
    prompt: Match | None = None
    answer: Match | None = None
    end: Match | None = None
    command: Match | None = None

    def __post_init__(self) -> None:
        if self.title and _compiled(self.title).groups != 1:
            raise ValueError("title needs one group in parentheses, around the id")


class StorageRecipe(Recipe, frozen=True, kw_only=True):
    """Where a CLI keeps what was said, which the guard hides. The other paths are from `folder`."""

    folder: str
    conversations: list[str] = []
    """Folders."""
    memory: list[str] = []
    """Patterns for folders among those that outlast a conversation. Guarded launches have their own."""
    lists: list[str] = []
    """Patterns for files among those that are rewritten with more entries: a JSON array's, or lines."""
    plans: list[str] = []
    """Folders among those whose files a conversation's forks write too. They pass by copy."""
    logs: list[str] = []
    """Files that grow by lines, or with a final `/` folders of such."""
    temporary: list[str] = []
    """Folders whose files need not outlast a launch."""
    databases: list[str] = []
    """Patterns for SQLite files that it can do without, or makes anew where `database_variable` points."""
    database_variable: str = ""
    indivisible: Fragment | None = None
    """If one file holds every conversation, the CLI must see `{folder}`. This keeps its tools from there."""


class Login(Recipe, frozen=True, kw_only=True):
    """How `doctor` asks the CLI whether it is logged in: it must succeed, and print `expect`."""

    args: list[str]
    expect: str = ""
    fix: str = ""


class Needs(Recipe, frozen=True, kw_only=True):
    versions: dict[CliFeature, Annotated[str, Meta(pattern=r"^(\d{1,9}(\.\d{1,9})*)?$")]] = {}
    """The oldest version that has each feature."""
    silent: list[CliFeature] = []
    """Those that an older version would pass over without an error."""


class ModelQuestion(Match, frozen=True, kw_only=True):
    """Arguments that print JSON. At `key` are records with a name under `text`, or else a table by name."""

    args: list[str]
    key: str


class Headless(Recipe, frozen=True, kw_only=True):
    """How a CLI answers one prompt without a terminal."""

    protocol: Literal["claude", "codex", "acp", "text"] = "text"
    args: list[str] = []
    chat: Fragment | None = None
    inline: Fragment | None = None
    without: dict[Ability, Fragment] = {}
    model: Fragment | None = None
    """Chooses `{model}`, where the protocol cannot."""
    models: list[str] | ModelQuestion = []
    """Those to offer, or how to ask for them."""
    last: list[str] = []
    tools: dict[Literal[Ability, "always", "never"], list[str]] = {}
    """The CLI's own tools, which are sorted into `{tools_on}` and `{tools_off}`."""
    ignores: list[str] = []
    """Options that choose where prompts go, but have no effect when headless. They are refused."""
    skips_trust_prompt: bool = False
    """Whether it would load a vault's hooks unasked. `{sources}` then names the vault's only once trusted."""
    asks_before_bash: bool = False
    """Whether the CLI puts each command to the `approve` tool. If not, it gets no shell under review."""

    def tools_for(self, abilities: Collection[Ability]) -> list[str]:
        on = {"always", *abilities}
        return [tool for key, tools in self.tools.items() if key in on for tool in tools]


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern} is not a regular expression: {error}") from error
