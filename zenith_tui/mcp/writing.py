"""What the writing tools share. Each gives a step, which is carried out alone or as one of a batch."""

import asyncio
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta

from zenith_tui.mcp.registry import Call, tool
from zenith_tui.vault.agent_access import Report
from zenith_tui.vault.approval import Difference
from zenith_tui.vault.diffs import abridged, unified
from zenith_tui.vault.outcomes import Batched, Deleted, Edited, Moved, Outcome, Refactored, Relinking
from zenith_tui.vault.plans import Step
from zenith_tui.wording import counted

DryRun = Annotated[bool, Meta(description="Only show it.")]

steps: dict[str, Callable[..., Step]] = {}

_MOST_NOTES_NAMED = 5
_MOST_DIFF_CHARACTERS = 1200
_MOST_STEP_CHARACTERS = 1200
_MOST_PREVIEW_CHARACTERS = 6000


def writing_tool(make_step: Callable[..., Step]) -> Callable[..., Step]:
    @functools.wraps(make_step)
    async def run(call: Call, **arguments: Any) -> str:
        dry_run, has_query = bool(arguments.get("dry_run")), bool(arguments.get("query"))
        return await carry_out(call, make_step(**arguments), dry_run=dry_run, has_query=has_query)

    steps[make_step.__name__] = make_step
    tool()(run)
    return make_step


async def carry_out(call: Call, step: Step, *, dry_run: bool, has_query: bool) -> str:
    if has_query:
        await call.index.wait()  # here, and not while the vault is locked
    report = await call.vault.change(step, dry_run=dry_run)
    if report.differences is None:
        done = _done(report.outcome)
        return (" " if done.endswith(".") else "\n").join([done, *report.damage])
    return await asyncio.to_thread(_preview, report, min(call.room, _MOST_PREVIEW_CHARACTERS))


def _done(outcome: Outcome) -> str:
    match outcome:
        case Edited():
            return _edited(outcome)
        case Deleted():
            return f"Moved {outcome.title.removeprefix('Delete ')} to .trash."
        case Moved():
            return " ".join(
                [f"Moved {outcome.title.removeprefix('Move ')}.", *outcome.remarks, *_relinked(outcome)]
            )
        case Refactored():
            paths = [edit.path for edit in outcome.edits if edit.path not in outcome.title]
            done = f"Done. {outcome.title}" + (f": {_some(paths)}." if paths else ".")
            return " ".join([done, *outcome.remarks, *_relinked(outcome)])
    assert isinstance(outcome, Batched)
    # The links of a run of moves are repaired together, so only the total says how many.
    plain = [replace(step, relinked=[]) if isinstance(step, Moved) else step for step in outcome.steps]
    lines = [f"{number}. {_done(step)}" for number, step in enumerate(plain, 1)]
    totals = f" It {', '.join(outcome.consequences)}." if outcome.consequences else ""
    head = f"Made {counted(len(lines), 'change')} as one.{totals}"
    if sum(map(len, lines)) > _MOST_STEP_CHARACTERS:  # then only what the caller cannot take for granted
        lines = [line for line, step in zip(lines, outcome.steps, strict=True) if _is_notable(step)]
    return "\n".join([head, *_within(lines, _MOST_STEP_CHARACTERS)])


def _is_notable(step: Outcome) -> bool:
    return (
        isinstance(step, Refactored)
        or (isinstance(step, Moved | Deleted) and (step.is_folder or len(step.files) > 1))
        or bool(step.remarks)
        or (isinstance(step, Edited) and step.before == step.after)
    )


def _edited(edited: Edited) -> str:
    done = " ".join([f"{'Created' if edited.before is None else 'Edited'} {edited.path}.", *edited.remarks])
    if edited.amended is not None:
        return f"{done} The user changed your text first:\n{_changed_lines(edited.after, edited.amended)}"
    return f"{edited.path} is unchanged: it already says that." if edited.before == edited.after else done


def _relinked(outcome: Relinking) -> list[str]:
    paths = outcome.relinked_paths
    rewrote = f"Rewrote {counted(outcome.links, 'link')} in {counted(len(paths), 'note')}: {_some(paths)}."
    return [rewrote] if paths else []


def _some(paths: list[str]) -> str:
    return ", ".join(paths[:_MOST_NOTES_NAMED]) + (" and more" if paths[_MOST_NOTES_NAMED:] else "")


def _preview(report: Report, room: int) -> str:
    """The first files with their diffs, then more by name."""
    outcome, files = report.outcome, report.differences or []
    head = f"Dry run, nothing was written. {outcome.title}. It would change {counted(len(files), 'file')}."
    lines = [" ".join([head, *outcome.remarks[:_MOST_NOTES_NAMED], *report.damage])]
    room -= len(lines[0]) + 40
    shown = 0
    while files[shown:] and len(diff := _diff(files[shown])) < room - min(len(files) - shown - 1, 40) * 40:
        lines.append(diff)
        shown, room = shown + 1, room - len(diff) - 1
    return "\n".join([*lines, *_within([file.name for file in files[shown:]], room)])


def _diff(file: Difference) -> str:
    if file.after is None:
        return f"{file.name} (deleted)"
    return f"{file.name}\n{_changed_lines(file.before or '', file.after)}".rstrip()


def _changed_lines(before: str, after: str) -> str:
    return abridged(unified(before, after, context=0), _MOST_DIFF_CHARACTERS)


def _within(lines: Sequence[str], room: int) -> Iterator[str]:
    for number, line in enumerate(lines):
        if (room := room - len(line) - 1) < 0:
            yield f"[and {len(lines) - number:,} more]"
            return
        yield line
