"""The tools that change the vault."""

from typing import Annotated, Literal

from msgspec import Meta

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.writing import DryRun, writing_tool
from zenith_tui.vault import obsidian, plans, refactors
from zenith_tui.vault.edits import revisions
from zenith_tui.vault.edits.revisions import Revision
from zenith_tui.vault.outcomes import Outcome
from zenith_tui.vault.plans import Planning, Step

NotePath = Annotated[str, Meta(description="From the vault's root, such as Folder/Note.md.")]
Query = Annotated[str, Meta(description="In place of path: every note that matches.")]


@writing_tool
def create(path: NotePath, file_text: str) -> Step:
    """Create a note, and any folders that it needs. Refuses a path that exists."""
    return lambda at: plans.create(at.view, path, file_text)


@writing_tool
def vault_write(path: str, content: str) -> Step:
    """Create a note, or replace all of one that you have read. For a part, use vault_edit or str_replace."""
    return lambda at: plans.write(at.view, at.actor, path, content)


@writing_tool
def str_replace(path: str, old_str: str, new_str: str = "") -> Step:
    """Replace text in a note. old_str must occur exactly once."""
    return plans.editing(path, revisions.replace_string(old_str, new_str))


@writing_tool
def insert(
    path: str,
    insert_line: Annotated[
        int, Meta(description="Insert after this line, as view numbers it; 0 is the top.")
    ],
    new_str: str,
) -> Step:
    """Insert lines into a note."""
    return plans.editing(path, revisions.insert(insert_line, new_str))


@writing_tool
def vault_edit(
    *,
    path: str = "",
    query: Query = "",
    operation: Literal["append", "prepend", "replace", "set", "remove", "tick", "untick"],
    content: Annotated[str | None, Meta(description="The Markdown to put in, or the task's text.")] = None,
    heading: Annotated[str, Meta(description="`Title`, or `Parent > Title`. The heading itself stays.")] = "",
    block: Annotated[str, Meta(description="A block's id. The id stays.")] = "",
    line: Annotated[int | None, Meta(description="Of the task to tick.")] = None,
    property: str = "",  # noqa: A002
    value: str | bool | int | float | list[str | int | float] | None = None,
    dry_run: DryRun = False,
) -> Step:
    """Append, prepend or replace under one heading or at one block, or with neither in the note as a whole.
    Or set or remove a property, or append or remove a value in a list. Replacing a section replaces its
    subsections too; appended text goes before them, unless it starts with a heading."""
    if bool(path) == bool(query):
        raise ZenithError("Give either path or query.")
    if sum(map(bool, (heading, block, property, line is not None))) > 1:
        raise ZenithError("Give only one of heading, block, line and property.")
    if operation == "tick" or operation == "untick":
        if line is None or query:
            raise ZenithError(f"{operation} needs a task's path and line. For many tasks, use vault_batch.")
        return lambda at: plans.tick(at, path, line, content or "", done=operation == "tick")
    if line is not None:
        raise ZenithError("line is for tick and untick. To add text at a line, use insert.")
    given = content if value is None else value
    if property and given is None and operation != "remove":
        raise ZenithError(f"Give the value to {operation}.")

    def revision(at: Planning) -> Revision:
        if property:
            what = "set" if operation == "replace" else operation
            items = None if what == "remove" and given == "" else given
            if query and what == "remove":
                return revisions.remove_if_there(property, items)
            return revisions.edit_property(
                property, what, items, obsidian.property_type(at.view.root, property)
            )
        if operation == "set":
            raise ZenithError("set needs a property. For text, use append, prepend or replace.")
        if operation == "remove":
            raise ZenithError(
                "remove needs a property. For text, use str_replace, or replace with empty content."
            )
        if content is None:
            raise ZenithError(f"Give the content to {operation}.")
        return revisions.edit_text(f"^{block.lstrip('#^')}" if block else heading or None, operation, content)

    def step(at: Planning) -> Outcome:
        revise = revision(at)
        if query:
            return refactors.edit_each(at.view, at.actor, at.select(query), revise)
        return plans.edit(at.view, at.actor, at.view.read(path), revise)

    return step


@writing_tool
def move_note(
    *,
    path: str = "",
    query: Query = "",
    new_path: Annotated[
        str, Meta(description="The new path, or a folder to go into (end a new one with /).")
    ],
    dry_run: DryRun = False,
) -> Step:
    """Move or rename a note, attachment or folder, and rewrite every link to it. Use this, never mv."""
    if bool(path) == bool(query):
        raise ZenithError("Give either path or query.")
    if query:
        return lambda at: plans.move_each(at.view, at.select(query), new_path)
    return lambda at: plans.move(at.view, path, new_path, relinks=at.relinks)


@writing_tool
def delete_note(path: str, dry_run: DryRun = False) -> Step:
    """Move a note, attachment or folder to the vault's trash. Links to it are left as they are."""
    return lambda at: plans.delete(at.view, path)
