"""What each kind of write does to a changeset, within what its caller may see."""

from __future__ import annotations

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.changeset import Changeset, net_changes
from zenith_tui.vault.edits.folder_moves import folder_tree, move_files
from zenith_tui.vault.kinds import is_note, is_note_on_a_library
from zenith_tui.vault.merge import merge
from zenith_tui.vault.outcomes import Batched, Deleted, Edited, Moved, Outcome, Recurred, Relinking
from zenith_tui.vault.refusals import CannotWrite, NoteChanged
from zenith_tui.vault.seen import Seen
from zenith_tui.vault.text import BOM, decode, with_lf
from zenith_tui.vault.view import Reading, View
from zenith_tui.wording import counted

if TYPE_CHECKING:  # the parsers are slow to import, so the functions that need them do it
    from zenith_tui.vault.edits.relink import Relinked
    from zenith_tui.vault.edits.revisions import Revision

Result = TypeVar("Result", bound=Outcome)

MOST_FILES = 20_000
"""In one change. All their text is held in memory, before and after."""


@dataclass(frozen=True)
class Planning:
    """What one of an agent's changes is worked out with."""

    view: View
    actor: Actor
    select: Callable[[str], list[str]]
    """The notes that meet a query, as the changeset leaves them so far."""
    relinks: bool = True
    """False in a run of moves, whose links are repaired at its end."""
    recurred: dict[str, list[int]] = field(default_factory=dict)
    """By note, the lines above which this batch's ticks have added one."""


Step = Callable[[Planning], Outcome]


class BatchStep(NamedTuple):
    name: str
    """What an error calls it."""
    run: Step
    only_moves: bool


def batch(planning: Planning, steps: Sequence[BatchStep]) -> Batched:
    """A note that links to many files is rewritten once for a run of moves, not once for each."""
    planning, outcomes = replace(planning, actor=planning.actor.copy()), list[Outcome]()
    view = planning.view
    identify = view.changeset.identity

    for only_moves, run in itertools.groupby(steps, lambda step: step.only_moves):
        origins: dict[str, str] = {}
        for step in run:
            with blaming(step.name):
                outcomes.append(last := step.run(replace(planning, relinks=not only_moves)))
            if isinstance(last, Recurred):
                Edited.tell(last, planning.actor, identify)  # `tick` makes up for the added line
            last.tell(planning.actor, identify)
            if only_moves and isinstance(last, Moved):
                origins |= {new: origins.pop(old, old) for old, new in last.files.items()}
        if origins and isinstance(last, Moved):
            last.relinked.extend(_relink(view, {old: new for new, old in origins.items()}))
            Relinking.tell(last, planning.actor, identify)
    if len(view.changeset.changes) > MOST_FILES:
        files = net_changes(view.changeset.changes)
        require_within_limit(sum(not view.hides_bytes(each.path, each.before or b"") for each in files))
    return Batched(outcomes[-1].path, outcomes, remarks=[each for step in outcomes for each in step.remarks])


@contextlib.contextmanager
def blaming(name: str) -> Iterator[None]:
    """Say which note or step of a job an error is about."""
    try:
        yield
    except ZenithError as error:
        reason = str(error).removeprefix("Nothing was written").lstrip(":.,").removeprefix(" because of")
        raise ZenithError(f"Nothing was written, because of {name}: {reason.strip()}") from error


def entitled(view: View, outcome: Result) -> Result:
    """Give history a job's title, unless its steps say as much or it names something private."""
    is_many = isinstance(outcome, Moved | Deleted) and (outcome.is_folder or len(outcome.files) > 1)
    named = outcome.old if isinstance(outcome, Moved) else outcome.path
    is_job = is_many or not isinstance(outcome, Edited | Moved | Deleted)
    if is_job and not (view.as_user and named in outcome.title and view.is_private(named)):
        view.changeset.job.title = outcome.title
    return outcome


def create(view: View, given: str, text: str) -> Edited:
    path = view.destination(given)
    if is_note_on_a_library(path, text) and not view.changeset.exists(path):
        path = view.destination(f"{path}.md")
    if view.changeset.exists(path):
        raise ZenithError(f"{path} already exists. Change it with str_replace, vault_edit or vault_write.")
    return put_public(view, Edited(path, None, with_lf(text.removeprefix(BOM))), None, text)


def write(view: View, actor: Actor, given: str, text: str) -> Edited:
    from zenith_tui.vault.edits.revisions import replace_note

    path = view.destination(given)
    if view.changeset.exists(path):
        return edit(view, actor, view.read(path), replace_note(text))
    if (seen := actor.seen(path)) and seen.latest.text:
        actor.forget(path)
        raise NoteChanged(
            f"Nothing was written: {given} has been moved or deleted since you read it. "
            "Search for it, or write again to create it anew."
        )
    return create(view, given, text)


def editing(given: str, revise: Revision) -> Step:
    return lambda at: edit(at.view, at.actor, at.view.read(given), revise)


def edit(view: View, actor: Actor, reading: Reading, revise: Revision) -> Edited:
    require_writable(view.changeset, path := reading.path)
    seen = actor.seen(path, reading.file)
    if seen and (earlier := actor.earlier_file(path, reading.file)) and _still_exists(view, earlier):
        seen = Seen(seen.versions, is_of_another_note=True)
    after = revise(path, reading.text, seen)
    return put_public(view, Edited(path, reading.text, after), reading.note.data, after)


def tick(at: Planning, given: str, line: int, wording: str, *, done: bool) -> Edited:
    """`line` does not count those that the batch's earlier ticks have added, which nobody foresaw."""
    from zenith_tui.vault.edits.revisions import tick_task

    reading = at.view.read(given)
    recurred = at.recurred.setdefault(reading.path, [])
    revise = tick_task(line + sum(each <= line for each in recurred), wording, done=done)
    edited = edit(at.view, at.actor, reading, revise)
    if edited.after.count("\n") == reading.text.count("\n"):
        return edited
    recurred.append(line)
    remark = "The task repeats, so its next occurrence is on a new line above it."
    return Recurred(edited.path, edited.before, edited.after, remarks=[remark])


def save(view: View, given: str, text: str, base: str | None) -> Edited:
    path = disk.locate(view.root, given)
    data = view.changeset.read(path)
    current = None if data is None else decode(data).text
    merged = text if current in (None, base) else merge(base or "", text, current or "")
    if merged is None:
        raise NoteChanged(f"{path} was changed elsewhere in the same place, so it was not saved.")
    put(view.changeset, path, data, merged)
    return Edited(path, current, merged)


def move(view: View, given: str, new_path: str, *, relinks: bool = True) -> Moved:
    if folder := folder_at(view, given):
        # `A/` to `B/` is a new name, as `A` to `B` is, unless B exists. `A` to `B/` goes into B.
        into = new_path.endswith(("/", "\\")) and not given.endswith(("/", "\\"))
        old, new = folder, view.new_folder_name(folder, new_path, into=into)
        files = _move_folder(view, old, new, new_path)
    else:
        old = view.find(given)
        files = {old: (new := view.new_name(old, new_path))}
        view.changeset.rename(old, new)
        if not is_note(old) and is_note(new) and view.hides_bytes(new, view.changeset.read(new) or b""):
            raise _would_be_private()
    relinked = _relink(view, files) if relinks else []
    require_within_limit(len({*files.values(), *(note.path for note in relinked)}))
    # Without an extension, it may have been meant for a folder that is not there yet.
    name = new.rpartition("/")[2]
    is_doubtful = (
        not folder and name != old.rpartition("/")[2] and not new_path.lower().endswith(name.lower())
    )
    remarks = ["It was renamed; to move it into a new folder, end new_path with /."] if is_doubtful else []
    return Moved(new, relinked, old, files, bool(folder), remarks=remarks)


def move_each(view: View, paths: list[str], folder: str) -> Moved:
    folder = view.changeset.locate(folder)
    notes = [path for path in view.visible(paths) if path.rpartition("/")[0] != folder]
    if not notes:
        raise ZenithError("No note outside that folder matches the query, so nothing was moved.")
    require_within_limit(len(notes))
    files = {}
    for path in notes:
        with blaming(path):
            files[path] = view.new_name(path, f"{folder}/")
        view.changeset.rename(path, files[path])
    relinked = _relink(view, files)
    return Moved(f"{folder}/", relinked, counted(len(files), "note"), files)


def delete(view: View, given: str) -> Deleted:
    if not (folder := folder_at(view, given)):
        view.changeset.trash(path := view.find(given))
        return Deleted(path, [path])
    emptied = list(folder_tree(view.changeset, folder, view.shows_folder))
    files = list(view.visible(view.changeset.walk(folder)))
    require_within_limit(len(files))
    for path in files:
        view.changeset.trash(path)
    view.changeset.remove_if_empty(emptied)
    return Deleted(folder, files, is_folder=True)


def reportable(view: View, relinked: list[Relinked]) -> list[Relinked]:
    return [note for note in relinked if not view.hides(note.path)]


def require_within_limit(files: int) -> None:
    if files > MOST_FILES:
        raise ZenithError(
            f"Nothing was written: one change takes at most {MOST_FILES:,} files. Split the job."
        )


def require_writable(changeset: Changeset, path: str) -> None:
    if (origin := changeset.origin(path)) and not os.access(os.path.join(changeset.root, origin), os.W_OK):
        raise ZenithError(f"{path} is marked read-only. Ask the user to make it writable.")


def put(changeset: Changeset, path: str, before: bytes | None, text: str) -> bytes:
    """Write text in the encoding and line endings that the file has; a new one is UTF-8."""
    after = decode(before or b"").encode(text)
    if len(after) > disk.MOST_TEXT_BYTES:
        raise ZenithError(f"A note holds at most {disk.MOST_TEXT_BYTES // 1_000_000} MB. Split it.")
    changeset.write(path, before, after)
    return after


def put_public(view: View, edited: Edited, before: bytes | None, text: str) -> Edited:
    from zenith_tui.vault.edits.revisions import require_valid

    require_valid(edited.path, edited.before, edited.after)
    if "\0" in text and "\0" not in (edited.before or ""):
        raise ZenithError("The text holds a NUL character, which would make the note unreadable. Remove it.")
    after = put(view.changeset, edited.path, before, text)
    if view.hides_bytes(edited.path, after):
        raise _would_be_private()
    if view.as_user and before and view.changeset.exposes(edited.path, before, after):
        raise ZenithError(f"Nothing was written: {edited.path} would no longer be private.")
    return edited


def _still_exists(view: View, file: disk.FileId) -> bool:
    """As a note: the old file that an editor's save leaves behind as `Note.md~` does not count."""
    paths = filter(is_note, disk.with_inodes(view.root, {file.inode}))
    return any(disk.identity(view.root, path) == file for path in paths)


def folder_at(view: View, given: str) -> str | None:
    """A note comes before the folder of its name, unless the path ends with a slash."""
    names_a_note = given.strip(".") and not given.endswith(("/", "\\"))
    if names_a_note and any(view.visible([view.changeset.locate(f"{given}.md")])):
        return None
    return view.folder(given)


def _relink(view: View, moves: dict[str, str]) -> list[Relinked]:
    from zenith_tui.vault.edits.relink import Relinker

    return reportable(view, Relinker(view.changeset, moves).repair())


def _move_folder(view: View, old: str, new: str, given: str) -> dict[str, str]:
    """What is private stays where it is, unless the user moves it."""

    def takes(path: str) -> bool:
        if view.hides(path):
            return False
        target = new + path[len(old) :]
        if view.changeset.exists(target) or view.hides(target):
            raise CannotWrite(given)
        return True

    folders = list(
        folder_tree(view.changeset, old, lambda each: view.shows_folder(each) and not view.is_private(each))
    )
    files = move_files(view.changeset, old, new, takes, lambda each: view.as_user and view.is_private(each))
    for folder in folders:
        view.changeset.remove_if_empty([folder])
        view.changeset.make_folder(new + folder[len(old) :])
    if view.as_user:
        view.changeset.job.moved_folders.append((old, new))
    return files


def _would_be_private() -> ZenithError:
    return ZenithError("Nothing was written: only the user may add the private tag to a note. Leave it out.")
