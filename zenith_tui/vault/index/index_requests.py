"""Everything that the index can be asked, each with the type of its answer.

Paths are relative to the vault and spelled as on disk. A folder has no final slash; "" is the whole vault.

The watcher is up to 100 ms behind the disk, and a note that has just become private must not be served
meanwhile. So the worker compares a request's whole `scope` with the disk before it answers, unless it is a
`TracedRequest`, whose few sources are compared afterwards.
"""

import functools
import math
from collections.abc import Callable, Iterable
from typing import Any, Generic, Self, TypeVar, get_args

from msgspec import Struct

from zenith_tui.errors import ZenithError
from zenith_tui.vault.bases.table import BaseTable
from zenith_tui.vault.index import results
from zenith_tui.vault.index.results import Page
from zenith_tui.vault.kinds import is_pdf

Answer = TypeVar("Answer")

HANDLERS: "dict[type[IndexRequest[Any]], Callable[[Any, Any], Any]]" = {}
"""Filled in the worker alone."""


class QueryRefused(ZenithError):
    """The fault is in what was asked, or in the settings, and the index is sound."""


class IndexRequest(Struct, Generic[Answer], tag=True, array_like=True, kw_only=True):
    for_user: bool = False
    """The user may be told the names of private files, and is answered while agents get no notes."""

    @property
    def scope(self) -> str:
        """The folder whose files the answer depends on."""
        return ""

    def may_lack_pdfs(self, answer: Answer) -> bool:
        """Whether this answer is worth a short wait, if some PDFs are not indexed yet."""
        return False

    @classmethod
    def handler(cls, answer: Callable[[Any, Self], Answer]) -> None:
        """Decorates the function that answers this request from an `IndexView`."""
        HANDLERS[cls] = answer

    @classmethod
    @functools.cache
    def answer_type(cls) -> type[Answer]:
        found: type[Answer] = get_args(vars(cls)["__orig_bases__"][0])[0]
        return found


class TracedRequest(IndexRequest[Answer]):
    def sources(self, answer: Answer) -> Iterable[str]:
        """The indexed files that the answer tells of. Those that resolving a link looked at are known."""
        return ()


class PagedRequest(IndexRequest[Answer]):
    """A listing, which leaves out Obsidian's excluded files."""

    folder: str = ""
    offset: int = 0

    @property
    def scope(self) -> str:
        return self.folder

    @property
    def prefix(self) -> str:
        return f"{self.folder}/" if self.folder else ""


class SearchNotes(TracedRequest[results.SearchResults]):
    """One hit for each note."""

    query: str
    limit: int = 10
    snippet: int = 800
    """About how many characters a hit's title and snippet take."""
    as_you_type: bool = False
    """Whether the last word is a prefix."""
    counted: bool = False
    """For the user's eyes alone, since the notes behind a count are not checked against the disk."""
    also: list[str] = []
    """Other wordings, whose hits join the query's."""

    def sources(self, answer: results.SearchResults) -> Iterable[str]:
        return (hit.path for hit in answer.hits)

    def may_lack_pdfs(self, answer: results.SearchResults) -> bool:
        return not answer.hits


class FindNames(TracedRequest[list[results.NameMatch]]):
    """Files by name, alias or path; with no text, the notes changed last."""

    typed: str
    limit: int

    def sources(self, answer: list[results.NameMatch]) -> Iterable[str]:
        return () if self.for_user else (name.path for name in answer)


class FindTags(TracedRequest[list[tuple[str, str]]]):
    """Tags that start so, or have a nested part that does, each with one note that has it."""

    typed: str
    limit: int

    def sources(self, answer: list[tuple[str, str]]) -> Iterable[str]:
        return (path for _, path in answer)


class ListSymlinks(TracedRequest[list[str]]):
    """Those to public folders outside the vault, which Obsidian follows and the index does not."""


class SuggestPaths(TracedRequest[list[str]]):
    """What a path that leads nowhere may have meant."""

    path: str
    limit: int = 3

    def sources(self, answer: list[str]) -> Iterable[str]:
        return answer


class FindFileIn(TracedRequest[str | None]):
    """Any one file under a folder. To agents, a folder with none does not exist."""

    folder: str

    def sources(self, answer: str | None) -> Iterable[str]:
        return [answer] if answer else []


class ResolveLink(TracedRequest[str | None]):
    """The file that a link means."""

    target: str
    """As in `links.LinkParts`. With `/` first, it is a path from the root."""
    source: str = ""

    def may_lack_pdfs(self, answer: str | None) -> bool:
        return answer is None and is_pdf(self.target) and not self.for_user


class ListBacklinks(TracedRequest[list[results.Backlink]]):
    """Links from private notes are not known, even for the user."""

    path: str
    subpath: str = ""
    """Only the links to this heading or block."""

    def sources(self, answer: list[results.Backlink]) -> Iterable[str]:
        return (link.source for link in answer)


class ListRelated(TracedRequest[results.RelatedNotes]):
    """The closest first. A private note has none, even for the user."""

    path: str
    limit: int
    where: str = ""

    def sources(self, answer: results.RelatedNotes) -> Iterable[str]:
        return [self.path, *(note.path for note in answer.notes)] if answer.notes else ()


class ListMentions(TracedRequest[results.Mentions]):
    """Those that are not links, in the notes changed last first."""

    path: str
    where: str = ""

    def sources(self, answer: results.Mentions) -> Iterable[str]:
        return (mention.path for mention in answer.mentions)


class ListLinks(TracedRequest[list[results.OutLink]]):
    path: str

    def may_lack_pdfs(self, answer: list[results.OutLink]) -> bool:
        return any(link.path is None and is_pdf(link.target) for link in answer)


class DescribeNote(TracedRequest[results.NoteFacts]):
    path: str
    subpath: str = ""


class DiagnoseNote(TracedRequest[list[results.Diagnostic]]):
    """As the note is on disk, or as it would be with `text`."""

    path: str
    text: str | None = None

    def may_lack_pdfs(self, answer: list[results.Diagnostic]) -> bool:
        return any(".pdf" in problem.message.lower() for problem in answer)


class FindDamagedLinks(TracedRequest[list[results.DamagedLink]]):
    """None of `files` may be private."""

    files: list[results.ChangedFile]

    def may_lack_pdfs(self, answer: list[results.DamagedLink]) -> bool:
        return any(is_pdf(link.target) for link in answer)


class DescribeIndex(IndexRequest[results.IndexSummary]):
    pass


class SelectNotes(IndexRequest[list[str]]):
    """The path of every note that meets all of a query, in order, to be edited or read in bulk.

    Each plain word must stand in the note as typed. Canvases count, and Obsidian's excluded files do not.
    It is refused if the query asks for nothing, and while the vault is still being indexed.
    """

    query: str
    with_pdfs: bool = False
    """Only for reading."""

    def may_lack_pdfs(self, answer: list[str]) -> bool:
        return self.with_pdfs


class RunBase(IndexRequest[BaseTable]):
    """One view of a base. For the user, private notes are among its rows."""

    path: str = ""
    """A path or a link: of a `.base` file, or of a note that embeds a base."""
    text: str | None = None
    """The base itself, in place of `path`."""
    view: str = ""
    this: str = ""
    """The note that `this` means, if not `path`."""
    offset: int = 0
    count: int | None = None

    def may_lack_pdfs(self, answer: BaseTable) -> bool:
        return not self.for_user


class SelectPlannedNotes(TracedRequest[list[str]]):
    """`SelectNotes` among notes that are not written yet. None of them may be private."""

    query: str
    files: dict[str, bytes]


class ListUnresolved(PagedRequest[Page[results.Unresolved]]):
    """The most wanted first."""

    scope = ""  # a link leads out of its folder

    def may_lack_pdfs(self, answer: Page[results.Unresolved]) -> bool:
        return any(is_pdf(link.target) for link in answer.items)


class ListOrphans(PagedRequest[Page[str]]):
    scope = ""


class CountTags(PagedRequest[Page[tuple[str, int]]]):
    """With how many notes have each, the commonest first."""


class CountProperties(PagedRequest[Page[tuple[str, int]]]):
    pass


class ListNotes(PagedRequest[Page[results.Listed]]):
    """The notes that meet all of a query, with their values of the properties `keys`."""

    where: str = ""
    keys: list[str] = []
    sort: str = "path"
    """`path`, `name`, `modified` or a property; with `-` first, descending."""
    changed_between: tuple[float, float] = (-math.inf, math.inf)


class ListTasks(PagedRequest[Page[results.TaskEntry]]):
    """The tasks that themselves meet all of a query."""

    where: str = ""
    done: bool | None = None
    sort: str = "path"
    """`path` or a field, such as `due`; with `-` first, descending."""
    note: str = ""
    """Only this one's, even if it is an excluded file."""

    @property
    def scope(self) -> str:
        return self.note.rpartition("/")[0] if self.note else self.folder


class GrepNotes(TracedRequest[results.MatchingLines]):
    """The lines that match a regular expression, in the notes that meet all of `where`, by path."""

    pattern: str
    where: str = ""
    context: int = 0
    offset: int = 0

    def sources(self, answer: results.MatchingLines) -> Iterable[str]:
        return answer.paths

    def may_lack_pdfs(self, answer: results.MatchingLines) -> bool:
        return True
