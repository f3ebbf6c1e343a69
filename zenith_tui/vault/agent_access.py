"""The vault as agents have it. A write passes the path check, privacy and review on its way to the writer."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk, plans
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.approval import Approver, Difference, Proposal
from zenith_tui.vault.changeset import Change, Changeset, paths_in
from zenith_tui.vault.history.entries import Attribution
from zenith_tui.vault.history.history import History, differences
from zenith_tui.vault.index.index_requests import ResolveLink, SelectNotes, SelectPlannedNotes, SuggestPaths
from zenith_tui.vault.kinds import holds_links, is_pdf
from zenith_tui.vault.links import parse_link
from zenith_tui.vault.outcomes import Edited, Moved, Outcome
from zenith_tui.vault.pdf.excerpts import excerpt
from zenith_tui.vault.pdf.pdf_pages import linked_page
from zenith_tui.vault.plans import Planning, Step
from zenith_tui.vault.presence import Presence
from zenith_tui.vault.refusals import NoSuchNote, NoteChanged
from zenith_tui.vault.view import Reading, View
from zenith_tui.vault.writer import Plan, Writer

if TYPE_CHECKING:
    from zenith_tui.vault.index.index import Index

T = TypeVar("T")
_SUGGESTIONS = 3
_FEW_FILES = 50
_QUERY_PATIENCE = 15.0


@dataclass(frozen=True)
class Report:
    outcome: Outcome
    damage: list[str]
    differences: list[Difference] | None = None
    """Of a dry run."""


@dataclass(frozen=True)
class PdfText:
    path: str
    text: str
    """If it is cut short, it says how to go on."""


class PublicNotes:
    """What any agent may read. Whoever shows a note to one says so with `Actor.saw`."""

    def __init__(self, config: Config, index: Index, presence: Presence) -> None:
        self._config, self._index, self._presence = config, index, presence

    async def look(self, work: Callable[[View], T]) -> T:
        """Run blocking work on the vault as agents see it."""
        try:
            return await self._look(work)
        except NoSuchNote as missing:
            raise await self._not_found(missing.given) from None

    async def by_name(self, given: str, work: Callable[[View, str], T]) -> T:
        """`look` at the file that a path, or failing that a link's name, leads to."""
        with contextlib.suppress(NoSuchNote, disk.InvalidName):
            return await self._look(lambda view: work(view, given))
        target = parse_link(given).target
        if is_pdf(target):  # the index hides one until it has read it, while a view judges it at once
            path = await self._index.ask(ResolveLink(target), wait=0)
            path = path or await self._index.ask(ResolveLink(target, for_user=True))
        else:
            path = await self._index.ask(ResolveLink(target))
        try:
            return await self._look(lambda view: work(view, path or given))
        except NoSuchNote:
            raise await self._not_found(given) from None

    async def read(self, given: str) -> Reading:
        return await self.by_name(given, View.read)

    async def read_note_or_pdf(self, given: str, most: int) -> Reading | PdfText:
        """Of a PDF, about `most` characters: of the page that a link names, or from its start."""

        def read(view: View, name: str) -> Reading | PdfText:
            if not is_pdf(path := view.find(name)):
                return view.read_found(path, name)
            page = linked_page(parse_link(given).subpath)
            return PdfText(path, excerpt(view.open_pdf(path), "" if page is None else str(page), most).text)

        return await self.by_name(given, read)

    async def visible(self, paths: Iterable[str]) -> list[str]:
        return await self._look(lambda view: list(view.visible(paths)))

    async def is_private(self, path: str) -> bool:
        """True also where agents may not go for another reason."""
        try:
            return await self._look(lambda view: view.hides(disk.locate(view.root, path)))
        except ZenithError:
            return True

    async def _look(self, work: Callable[[View], T]) -> T:
        return await asyncio.to_thread(lambda: work(self._view()))

    def _view(self, changeset: Changeset | None = None) -> View:
        self._presence.require()
        return View(self._config, changeset)

    async def _not_found(self, given: str) -> NoSuchNote:
        with contextlib.suppress(ZenithError):  # a broken index only costs the suggestions
            return NoSuchNote(given, await self._index.ask(SuggestPaths(given, _SUGGESTIONS)))
        return NoSuchNote(given)


class AgentAccess(PublicNotes):
    def __init__(
        self, actor: Actor, config: Config, index: Index, writer: Writer, history: History, approver: Approver
    ) -> None:
        super().__init__(config, index, writer.presence)
        self._actor, self._writer, self._history, self._approver = actor, writer, history, approver

    async def change(self, step: Step, *, dry_run: bool = False) -> Report:
        plan: Plan[Outcome] = partial(self._plan, step, asyncio.get_running_loop())
        try:
            if dry_run:
                outcome, changeset = await self._writer.rehearse(plan)
                shown = await self._look(lambda view: differences(_public(view, changeset.changes)))
                return Report(outcome, await self._damage(changeset.changes), shown)
            if self._config.settings.require_approval:
                plan = await self._reviewed(plan)
            attribution = Attribution(self._actor.name, self._actor.pane_id)
            written = await self._writer.apply(attribution, plan, refreshes=False)
        except NoSuchNote as missing:
            raise await self._not_found(missing.given) from None
        outcome = written.result
        if written.changes:
            self._actor.changed(outcome.path)
        # After a large move, the index is asked for the damage before it has all those files to read again.
        asks_first = isinstance(outcome, Moved) and len(written.paths) > _FEW_FILES
        try:
            damage = await self._damage(written.changes) if asks_first else None
        finally:
            await self._writer.refresh(written.paths)
        await asyncio.to_thread(outcome.tell, self._actor, partial(disk.identity, self._config.vault))
        return Report(outcome, await self._damage(written.changes) if damage is None else damage)

    async def attribute(self, path: str, *, done: bool = True) -> None:
        """A hook says that the agent's own editor is about to change a file, or has."""
        with contextlib.suppress(ZenithError):  # outside the vault
            inside = await asyncio.to_thread(disk.locate, self._config.vault, path)
            await self._history.attribute(self._actor, inside, done=done)
            if done and not await self.is_private(inside):
                self._actor.changed(inside)

    async def _damage(self, changes: list[Change]) -> list[str]:
        from zenith_tui.vault.damage import damage  # brings in the parsers

        return await damage(self._config, self._index, changes)

    def _plan(self, step: Step, loop: asyncio.AbstractEventLoop, changeset: Changeset) -> Outcome:
        if self._config.settings.read_only:
            raise ZenithError("The vault is read-only: the user has turned on `read_only`.")
        view = self._view(changeset)

        def select(query: str) -> list[str]:
            planned = {
                path: changeset.read(path) if changeset.is_file(path) and not view.hides(path) else None
                for path in filter(holds_links, paths_in(changeset.changes))
            }
            return asyncio.run_coroutine_threadsafe(self._select(query, planned), loop).result()

        return plans.entitled(view, step(Planning(view, self._actor, select)))

    async def _select(self, query: str, planned: dict[str, bytes | None]) -> list[str]:
        """The index knows the notes on disk. Those that a batch has changed so far are judged apart."""
        try:
            found = await self._index.ask(SelectNotes(query), wait=0)
        except ZenithError:
            if self._index.is_ready:
                raise
            found = await self._index.ask(SelectNotes(query), wait=_QUERY_PATIENCE)  # it had fallen behind
        files = {path: data for path, data in planned.items() if data is not None}
        among_planned = await self._index.ask(SelectPlannedNotes(query, files), wait=0) if files else []
        return sorted([*(path for path in found if path not in planned), *among_planned])

    async def _reviewed(self, plan: Plan[Outcome]) -> Plan[Outcome]:
        """A plan that makes exactly the changes that were approved, or none."""
        outcome, shown = await self._writer.rehearse(plan)
        amended = None
        if not shown.is_empty:
            files = await asyncio.to_thread(differences, shown.changes)
            files = files or [Difference(outcome.path, "", "")]
            editable = isinstance(outcome, Edited)
            # The review queue itself explains a change to one file.
            damage = await self._damage(shown.changes) if files[1:] else []
            consequences = [*outcome.consequences, *(each.partition(": ")[0] for each in damage)]
            proposal = Proposal(self._actor, outcome.title, files, consequences, editable)
            decision = await self._approver(proposal)
            if not decision.approved:
                raise ZenithError(f"Nothing was written. {decision.refusal}")
            if editable and decision.text not in (None, files[0].after):
                amended = decision.text

        def approved(changeset: Changeset) -> Outcome:
            again = changeset if amended is None else Changeset(changeset.root, exposes=changeset.exposes)
            result = plan(again)
            if (again.changes, again.folders) != (shown.changes, shown.folders):
                what = outcome.path if isinstance(outcome, Edited) else "one of the notes"
                raise NoteChanged(
                    f"Nothing was written: {what} changed while this waited for review. "
                    "Read it again, then redo your edit."
                )
            if amended is not None and isinstance(result, Edited):
                plans.put(changeset, outcome.path, again.changes[0].before, amended)
                return replace(result, amended=amended)
            return result

        return approved


def _public(view: View, changes: list[Change]) -> list[Change]:
    """Only a repair of links touches a private note."""
    return [
        each
        for each in changes
        if each.old != each.new or not view.hides_bytes(each.path, each.before or b"")
    ]
