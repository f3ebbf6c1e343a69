"""The plans that rewrite many notes: renames, a merge, a replacement, and one edit to each of several."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

from zenith_tui.errors import ZenithError
from zenith_tui.vault import plans
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.edits import headings, renames
from zenith_tui.vault.edits.joining import headings_above, join
from zenith_tui.vault.edits.private_links import remember_links
from zenith_tui.vault.edits.relink import Relinker
from zenith_tui.vault.edits.replacement import Replacement
from zenith_tui.vault.edits.revisions import Revision
from zenith_tui.vault.edits.splices import spliced
from zenith_tui.vault.kinds import FileKind, holds_links, is_markdown, kind_of, names_files
from zenith_tui.vault.markdown.note import parse
from zenith_tui.vault.outcomes import Edited, Refactored
from zenith_tui.vault.refusals import NoSuchNote
from zenith_tui.vault.text import decode, with_lf
from zenith_tui.vault.view import Reading, View
from zenith_tui.wording import counted

Scope = list[str] | None
"""The notes that a job keeps to. None is all."""


def rename_tag(view: View, old: str, new: str, scope: Scope = None) -> Refactored:
    old, new = renames.tag_name(old), renames.tag_name(new)
    if old == new:
        raise ZenithError(f"#{old} already has that name.")
    if view.is_private_tag(old) or view.is_private_tag(new):
        raise ZenithError("Nothing was written: a private tag is renamed only by hand, with `private_tags`.")
    edits = _rename(view, "tag", old, new, scope)
    return _over_notes(f"Rename #{old} to #{new}", edits, f"No note has the tag #{old}.")


def rename_property(view: View, old: str, new: str, scope: Scope = None) -> Refactored:
    old, new = old.strip(), new.strip()
    if not (old and new) or old == new or "\n" in new:
        raise ZenithError("Give the property's old name and its new one.")
    edits = _rename(view, "property", old, new, scope)
    return _over_notes(f"Rename the property {old} to {new}", edits, f"No note has the property {old}.")


def replace(view: View, old: str, new: str, scope: Scope = None) -> Refactored:
    if not old:
        raise ZenithError("Give the text to replace.")
    replacement = Replacement(with_lf(old), with_lf(new))
    paths = filter(holds_links, sorted(view.changeset.catalog.paths()) if scope is None else scope)
    edits = _rewrite(view, paths, replacement)
    passed = f"Left {counted(replacement.passed_over, 'place')} in code, math, URLs, tags or link targets."
    remarks = [passed] if replacement.passed_over else []
    nothing = " ".join(["No note has that text, in that letter case.", *remarks])
    done = _over_notes(f"Replace {old[:40]!r} with {new[:40]!r}", edits, nothing)
    done.remarks.extend(remarks)
    for edit in edits:
        relinked = headings.follow_headings(view.changeset, edit.path, edit.before or "")
        done.relinked.extend(plans.reportable(view, relinked))
    return done


def rename_heading(view: View, given: str, old: str, new: str) -> Refactored:
    note = _markdown(view, given)
    text = headings.rename_heading(note.text, old, new)
    edited = plans.put_public(view, Edited(note.path, note.text, text), note.note.data, text)
    relinked = headings.follow_headings(view.changeset, note.path, note.text)
    task = f"Rename the heading {old.partition(' (line ')[0]} to {new} in {note.path}"
    return Refactored(note.path, plans.reportable(view, relinked), task, [edited])


def merge(view: View, given: str, into: str) -> Refactored:
    old, new = _markdown(view, given).path, _markdown(view, into).path
    if old == new:
        raise ZenithError(f"{old} cannot be merged into itself.")
    if view.is_private(old) != view.is_private(new):
        raise ZenithError("Only one of the two notes is private. Make both private, or neither, first.")
    added, kept = parse(view.read(old).text), parse(view.read(new).text)
    joined = parse(join(kept.text, added.text)[0])
    reword = partial(headings.subpath_in, added, joined, headings_above(kept))
    relinked = headings.repoint(view.changeset, old, reword)
    text = view.read(old).text
    view.changeset.trash(old)
    relinker = Relinker(view.changeset, {old: new}, merges=True)
    text = spliced(text, relinker.splices(new, text, origin=old))
    relinked += relinker.repair(follows_move=False)
    note = view.read(new)
    text, dropped = join(note.text, text)
    edited = plans.put_public(view, Edited(new, note.text, text), note.note.data, text)
    remarks = [f"{new} kept its own value in place of: {'; '.join(dropped)[:500]}."] if dropped else []
    if shared := sorted({h.text for h in added.headings} & {h.text for h in kept.headings}):
        remarks.append(f"It now has these headings twice: {'; '.join(shared)[:300]}.")
    relinked = [each for each in relinked if each.path != old]
    remember_links(view.changeset, old, (each for each in relinked if view.is_private(each.path)))
    relinked = plans.reportable(view, relinked)
    return Refactored(new, relinked, f"Merge {old} into {new}", [edited], remarks=remarks, deleted=old)


def edit_each(view: View, actor: Actor, paths: list[str], revise: Revision) -> Refactored:
    if not (notes := list(view.visible(filter(is_markdown, paths)))):
        raise ZenithError("No note matches that query, so nothing was written.")
    plans.require_within_limit(len(notes))
    edits = []
    for path in notes:
        with plans.blaming(path):
            edits.append(plans.edit(view, actor, view.read_found(path), revise))
    changed = [edit for edit in edits if edit.before != edit.after]
    same = len(edits) - len(changed)
    remarks = [f"{counted(same, 'matching note')} needed no change."] if same else []
    return Refactored(notes[0], [], f"Edit {counted(len(changed), 'note')}", changed, remarks=remarks)


def _rename(view: View, kind: Literal["tag", "property"], old: str, new: str, scope: Scope) -> list[Edited]:
    rename, catalog = renames.RENAMERS[kind], view.changeset.catalog

    def has_new_name(path: str) -> bool:
        try:
            text = view.changeset.text(path)
            return rename(path, text, new, old) != text
        except ZenithError:
            return True

    # History holds no private note, so an undo can only rename back every use of the new name.
    if view.as_user and scope is None and not any(map(has_new_name, catalog.having(kind, new))):
        view.changeset.job.renamed.append((kind, old, new))
    paths = catalog.having(kind, old) if scope is None else scope
    return _rewrite(view, paths, partial(rename, old=old, new=new))


def _rewrite(view: View, paths: Iterable[str], rewrite: Callable[[str, str], str]) -> list[Edited]:
    edits = []
    for path in filter(names_files, paths):
        try:
            data = view.changeset.read(path)
        except ZenithError:
            if view.hides(path):
                continue
            raise
        if data is None or view.hides_bytes(path, data):
            continue
        with plans.blaming(path):
            before = decode(data).text
            if (after := rewrite(path, before)) != before:
                plans.require_writable(view.changeset, path)
                edits.append(plans.put_public(view, Edited(path, before, after), data, after))
        plans.require_within_limit(len(edits))
    return edits


def _over_notes(task: str, edits: list[Edited], if_none: str) -> Refactored:
    if not edits:
        raise ZenithError(f"Nothing was written. {if_none}")
    bases = sum(kind_of(edit.path) is FileKind.BASE for edit in edits)
    where = counted(len(edits) - bases, "note") + (f" and {counted(bases, 'base')}" if bases else "")
    return Refactored(edits[0].path, [], f"{task} in {where}", edits)


def _markdown(view: View, given: str) -> Reading:
    """By its path, or by a name that only one note has."""
    try:
        note = view.read(given)
    except NoSuchNote:
        named = [] if "/" in given else list(view.visible(view.changeset.catalog.namesakes(given)))
        if len(named) != 1:
            raise
        note = view.read_found(named[0])
    if not is_markdown(note.path):
        raise ZenithError(f"{note.path} is not a Markdown note.")
    plans.require_writable(view.changeset, note.path)
    return note
