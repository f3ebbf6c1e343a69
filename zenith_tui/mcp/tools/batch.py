"""The tools that make a whole job one change."""

import asyncio
from typing import Annotated, Any, Literal

from msgspec import Meta

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call, tool, tools_for
from zenith_tui.mcp.writing import DryRun, carry_out, steps, writing_tool
from zenith_tui.vault import plans, refactors
from zenith_tui.vault.outcomes import Outcome
from zenith_tui.vault.plans import BatchStep, Planning, Step

_OVER_NOTES = {
    "rename_tag": refactors.rename_tag,
    "rename_property": refactors.rename_property,
    "replace": refactors.replace,
}


@writing_tool
def vault_refactor(
    operation: Literal["rename_tag", "rename_heading", "rename_property", "merge", "replace"],
    old: str,
    new: str,
    path: Annotated[str, Meta(description="The heading's note, or a note or folder to keep to.")] = "",
    query: Annotated[str, Meta(description="Keep to the notes that match.")] = "",
    dry_run: DryRun = False,
) -> Step:
    """Across the vault, as one change: rename a tag (nested ones too), a property, or a heading and the links
    to it; merge note old into new and redirect its links; or replace exact text. Skips code, math and URLs.
    Use this, never sed."""
    if operation == "rename_heading" and not path:
        raise ZenithError("Give the path of the note that has the heading.")
    if (query and operation not in _OVER_NOTES) or (path and operation == "merge"):
        raise ZenithError(
            f"{operation} repairs links everywhere, so leave out {'query' if query else 'path'}."
        )

    def step(at: Planning) -> Outcome:
        if operation == "merge":
            return refactors.merge(at.view, old, new)
        if operation == "rename_heading":
            return refactors.rename_heading(at.view, path, old, new)
        return _OVER_NOTES[operation](at.view, old, new, _scope(at, path, query))

    return step


@tool()
async def vault_batch(
    call: Call,
    changes: Annotated[
        list[dict[str, Any]],
        Meta(description='Each is {"tool": NAME, ...its arguments}, for a writing tool.'),
    ],
    dry_run: DryRun = False,
) -> str:
    """Make many changes as one: all or none, one review, one undo. Later ones see earlier ones."""
    if not 0 < len(changes) <= plans.MOST_FILES:
        raise ZenithError(f"Give from 1 to {plans.MOST_FILES:,} changes.")
    named = await asyncio.to_thread(lambda: [_step(number, each) for number, each in enumerate(changes, 1)])
    has_query = any(change.get("query") for change in changes)
    return await carry_out(call, lambda at: plans.batch(at, named), dry_run=dry_run, has_query=has_query)


def _step(number: int, change: dict[str, Any]) -> BatchStep:
    given = dict(change)
    # Models copy the name under which their CLI shows a tool, such as mcp__zenith__create.
    name = str(given.pop("tool", "")).rpartition("__")[2]
    subject = f"{name} {given.get('path') or ''}".strip()[:120]
    label = f"change {number} ({subject})" if subject else f"change {number}"
    with plans.blaming(label):
        if name not in steps:
            raise ZenithError(f"`tool` must be one of {', '.join(steps)}.")
        arguments = tools_for("shared")[name].arguments.check(given)
        if arguments.get("dry_run"):
            raise ZenithError("Give dry_run for the whole batch.")
        return BatchStep(label, steps[name](**arguments), name == "move_note" and not arguments["query"])


def _scope(at: Planning, path: str, query: str) -> refactors.Scope:
    if not path:
        return at.select(query) if query else None
    folder = plans.folder_at(at.view, path)
    paths = [at.view.find(path)] if folder is None else list(at.view.changeset.walk(folder))
    return sorted(set(paths).intersection(at.select(query))) if query else paths
