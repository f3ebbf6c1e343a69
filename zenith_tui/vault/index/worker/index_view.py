"""What a request's handler may look at. A handler only reads, and leaves privacy to the dispatcher."""

from functools import cached_property
from typing import TYPE_CHECKING

from zenith_tui.vault import disk
from zenith_tui.vault.index.meaning.meanings import Meanings
from zenith_tui.vault.index.messages import MeaningSetup
from zenith_tui.vault.index.search.link_graph import LinkGraph
from zenith_tui.vault.index.search.name_list import NameList
from zenith_tui.vault.index.search.searcher import Searcher
from zenith_tui.vault.index.storage.table_rows import FileStatus
from zenith_tui.vault.index.storage.tables import NOTE_SHIFT
from zenith_tui.vault.index.worker.indexer import Indexer
from zenith_tui.vault.kinds import holds_links, is_markdown, is_note, is_pdf
from zenith_tui.vault.text import decode

if TYPE_CHECKING:
    from zenith_tui.vault.index.worker.base_cache import BaseFileCache
    from zenith_tui.vault.markdown.note import Note


class IndexView:
    def __init__(self, indexer: Indexer, meanings: Meanings | None = None) -> None:
        """Without `meanings`, it searches by words."""
        self.indexer, self.tables = indexer, indexer.tables
        self.meanings = meanings or Meanings(self.tables, MeaningSetup(), lambda: None)
        self.searcher = Searcher(self.tables, self.meanings)
        self.graph = LinkGraph(self.tables)
        self._name_list: tuple[tuple[int, int], NameList] | None = None

    @cached_property
    def base_files(self) -> dict[bool, "BaseFileCache"]:
        """For agents, and for the user."""
        from zenith_tui.vault.index.worker.base_cache import BaseFileCache  # slow to import

        return {user: BaseFileCache(self.indexer, with_private=user) for user in (False, True)}

    def begin_answer(self, *, for_user: bool) -> None:
        self.graph = LinkGraph(self.tables)
        if for_user:
            self.graph.include(self.indexer.hidden)

    def read(self, path: str) -> bytes | None:
        """As it is on disk now, if it is a note, of any kind, that is not private."""
        indexer = self.indexer
        data = disk.read_if_able(indexer.root, path) if is_note(path) and indexer.is_own(path) else None
        return None if data is None or indexer.privacy.hides(path, data) else data

    def note(self, path: str) -> "Note | None":
        from zenith_tui.vault.markdown.note import parse  # slow to import

        data = self.read(path) if is_markdown(path) else None
        return None if data is None else parse(decode(data).text)

    def name_list(self) -> NameList:
        """It holds private files too."""
        indexer, db = self.indexer, self.tables.db
        # Indexing changes no file's name, and would otherwise have the list made at every keystroke.
        version = (
            (-1, indexer.total) if indexer.pending else (self.tables.names_version, indexer.hidden_version)
        )
        if self._name_list is None or self._name_list[0] != version:
            ranks = {FileStatus.NOTE: 0, FileStatus.ATTACHMENT: 1, FileStatus.EXCLUDED: 2}
            files = {path: 0 if holds_links(path) else 1 for path in (*indexer.hidden, *indexer.pending)}
            files |= {
                path: max(ranks[kind], int(is_pdf(path)))
                for path, kind in db.execute("SELECT path, kind FROM files")
            }
            aliases = db.execute(
                f"SELECT path, text FROM names JOIN files ON files.id = names.id >> {NOTE_SHIFT}"
                " WHERE is_alias"
            )
            entries = [(path, alias, files.get(path, 0)) for path, alias in aliases]
            entries += [(path, None, rank) for path, rank in files.items()]
            self._name_list = version, NameList(entries)
        return self._name_list[1]
