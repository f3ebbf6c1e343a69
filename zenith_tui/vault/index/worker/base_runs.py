"""Answers `RunBase`: finds the base and its `this` among the files that the asker may see."""

import itertools

from zenith_tui.errors import ZenithError
from zenith_tui.vault import disk
from zenith_tui.vault.bases.base_files import File, FileSet
from zenith_tui.vault.bases.definition import Base, read_base
from zenith_tui.vault.bases.table import BaseTable
from zenith_tui.vault.disk import fold
from zenith_tui.vault.index.index_requests import QueryRefused, RunBase
from zenith_tui.vault.index.worker.index_view import IndexView
from zenith_tui.vault.kinds import FileKind, is_markdown, kind_of
from zenith_tui.vault.links import parse_link
from zenith_tui.vault.markdown.base_blocks import EmbeddedBase, embedded_bases
from zenith_tui.vault.markdown.note import parse
from zenith_tui.vault.text import decode


@RunBase.handler
def _run_base(view: IndexView, request: RunBase) -> BaseTable:
    from zenith_tui.vault.bases.views import run_view  # its parser is slow to import

    files = view.base_files[request.for_user].current()
    finder = _BaseFinder(view, files, request.for_user)
    try:
        this = finder.file(request.this) if request.this else None
        if request.text is not None:
            base, name = read_base(request.text), request.view
        else:
            file = finder.file(request.path, this)
            subpath = "" if request.path == file.path else parse_link(request.path).subpath
            base, name = finder.base(file, request.view or subpath)
            this = this or file
        table = run_view(base, name, files, this, request.offset, request.count)
    except ZenithError as error:
        raise QueryRefused(str(error)) from None
    table.partial = bool(view.indexer.pending or (view.indexer.pdfs.waiting and not request.for_user))
    return table


class _BaseFinder:
    def __init__(self, view: IndexView, files: FileSet, for_user: bool) -> None:
        self._indexer, self._files, self._for_user = view.indexer, files, for_user

    def file(self, name: str, source: File | None = None) -> File:
        """By path, or as a link in `source`. One that is private fails just as one that is missing."""
        files, target = self._files, parse_link(name).target
        linked = (files.find(each, source) for each in (target, f"{target}.base"))
        for path in itertools.chain([name], linked):
            if path in files.by_path:
                return files.by_path[path]
        raise _missing(name)

    def base(self, file: File, view: str) -> tuple[Base, str]:
        """With the name of its view. In a note, `view` may also be the number of one of its bases."""
        if kind_of(file.path) is FileKind.BASE:
            return read_base(self._text(file)), view
        embedded = embedded_bases(parse(self._text(file))) if is_markdown(file.path) else []
        if not embedded:
            if namesake := self._files.find(f"{file.name}.base", file):
                return self.base(self._files.by_path[namesake], view)
            raise ZenithError(f"{file.path} is not a base, and embeds none. Name a .base file.")
        if not view or (view.isdecimal() and len(view) < 4 and 1 <= int(view) <= len(embedded)):
            chosen = embedded[int(view or 1) - 1]
            return self._load(chosen, file), chosen.view
        named = [each for each in embedded if fold(each.view) == fold(view)]
        for each in named or embedded:
            if (base := self._load(each, file)).find_view(view) is not None:
                break
        return base, view

    def _load(self, embedded: EmbeddedBase, note: File) -> Base:
        return read_base(
            self._text(self.file(embedded.target, note)) if embedded.text is None else embedded.text
        )

    def _text(self, file: File) -> str:
        data = disk.read_if_able(self._indexer.root, file.path)
        if data is None or (not self._for_user and self._indexer.privacy.hides(file.path, data)):
            raise _missing(file.path)
        return decode(data).text


def _missing(name: str) -> ZenithError:
    return ZenithError(f"Nothing in the vault is named {name}.")
