"""Links between files. They are resolved when asked about, since any new file can change what one means."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from zenith_tui.vault.disk import fold
from zenith_tui.vault.index.results import Backlink, Unresolved
from zenith_tui.vault.index.search.matches import shortened
from zenith_tui.vault.index.storage.table_rows import NO_PDF, FileStatus
from zenith_tui.vault.index.storage.tables import IndexTables, ids_of
from zenith_tui.vault.kinds import note_name
from zenith_tui.vault.links import Resolver, is_placeholder, link_key

if TYPE_CHECKING:
    from zenith_tui.vault.markdown.note import Note

CONTEXT_CHARACTERS = 200
NAMED_SOURCES = 3

LoadNote = Callable[[str], "Note | None"]
"""None for a file that is not Markdown, whose subpaths cannot be checked."""


class LinkGraph(Resolver):
    """Resolves among the indexed files and any that are included. Lasts for one answer."""

    def __init__(self, tables: IndexTables) -> None:
        super().__init__()
        self.consulted: set[str] = set()
        """The indexed files that a link could have meant, on which the answer therefore depends."""
        self._tables = tables
        self._resolved: dict[tuple[str, str], str | None] = {}

    def namesakes(self, target: str) -> list[str]:
        indexed = self._tables.column("SELECT path FROM files WHERE key = ?", link_key(target))
        self.consulted.update(indexed)
        return indexed + super().namesakes(target)

    def resolve(self, target: str, source: str = "") -> str | None:
        question = target, posixpath.dirname(source) if target else source
        if question not in self._resolved:
            self._resolved[question] = super().resolve(target, source)
        return self._resolved[question]

    def _mentions(self, path: str) -> Iterator[tuple[int, str, str, int]]:
        """Note, source, target and line of each link that has this file's name, whichever file it means."""
        return self._tables.db.execute(
            "SELECT note, path, target, line FROM links JOIN files ON files.id = note WHERE links.key = ?",
            (link_key(path),),
        )

    def mentioning(self, path: str) -> set[str]:
        return {source for _, source, _, _ in self._mentions(path)}

    def holding_bases(self) -> set[str]:
        """Bases, and the notes with one in them that names a file. What they name is not indexed."""
        return {*self._tables.column("SELECT path FROM files WHERE path LIKE '%.base'"), *self.mentioning("")}

    def mentions_of_parts(self, path: str) -> Iterator[tuple[str, str, str, int, int]]:
        """Source, target, subpath, line and note of those mentions that name a heading or a block."""
        return self._tables.db.execute(
            "SELECT path, target, subpath, line, note FROM subpaths JOIN files ON files.id = note"
            " WHERE subpaths.key = ? ORDER BY line",
            (link_key(path),),
        )

    def backlinks(self, path: str, wanted: str, load: LoadNote) -> list[Backlink]:
        """One for each note that links to the file, or to the heading or block `wanted` in it."""
        linked = cache(lambda: load(path))
        locate = cache(lambda subpath: (note := linked()) and note.locate(subpath))
        places = [] if wanted else list(self._mentions(path))
        parts: dict[str, dict[str, bool]] = {}
        for source, target, subpath, line, note in self.mentions_of_parts(path):
            is_wanted = not wanted or fold(subpath) == fold(wanted)
            is_wanted = is_wanted or (locate(wanted) is not None and locate(subpath) is locate(wanted))
            if is_wanted and self.resolve(target, source) == path:
                parts.setdefault(source, {})[subpath] = not linked() or bool(locate(subpath))
                places.append((note, source, target, line))
        first: dict[str, tuple[int, int, str]] = {}
        for note, source, target, line in places:
            if source != path and self.resolve(target, source) == path:
                first[source] = min(first.get(source, (line, note, target)), (line, note, target))
        return [
            Backlink(source, line, self._context(note, line, target), [*parts.get(source, {}).items()])
            for source, (line, note, target) in sorted(first.items())
        ]

    def unresolved(self, folder: str, load: LoadNote) -> list[Unresolved]:
        """The most wanted first."""
        sources: dict[str, dict[str, None]] = {}
        spellings: dict[str, str] = {}
        for source, target in self._tables.db.execute(
            "SELECT path, target FROM files JOIN links ON files.id = note"
            " WHERE kind = ? AND instr(path, ?) = 1"
            " AND (instr(target, '/') OR target LIKE '%.md' OR links.key NOT IN (SELECT key FROM files))"
            " ORDER BY path",
            (FileStatus.NOTE, folder),
        ):
            if self.resolve(target, source) is None:
                sources.setdefault(spellings.setdefault(fold(target), target), {})[source] = None
        for source, link in self._to_missing_parts(folder, load):
            sources.setdefault(spellings.setdefault(fold(link), link), {})[source] = None
        found = [
            Unresolved(target, len(notes), list(notes)[:NAMED_SOURCES]) for target, notes in sources.items()
        ]
        return sorted(found, key=lambda each: (-each.count, each.target))

    def _to_missing_parts(self, folder: str, load: LoadNote) -> Iterator[tuple[str, str]]:
        """The source and text of each link whose note lacks its heading or block."""
        by_note: dict[str, list[tuple[str, str, str]]] = {}
        for source, target, subpath in self._tables.db.execute(
            "SELECT path, target, subpath FROM files JOIN subpaths ON files.id = note"
            " WHERE kind = ? AND instr(path, ?) = 1 ORDER BY path",
            (FileStatus.NOTE, folder),
        ):
            if not is_placeholder(subpath) and (path := self.resolve(target, source)):
                by_note.setdefault(path, []).append((source, target or note_name(source), subpath))
        for path, links in by_note.items():
            if note := load(path):
                missing = {subpath for subpath in {link[2] for link in links} if not note.locate(subpath)}
                yield from ((source, f"{name}#{part}") for source, name, part in links if part in missing)

    def orphans(self, folder: str) -> list[str]:
        """Notes that no other links to."""
        notes = self._tables.column(
            f"SELECT path FROM files WHERE kind = ? AND {NO_PDF} AND instr(path, ?) = 1 ORDER BY path",
            FileStatus.NOTE,
            folder,
        )
        by_key: dict[str, set[str]] = {}
        for path in notes:
            by_key.setdefault(link_key(path), set()).add(path)
        for unlinked in by_key.values():
            for _, source, target, _ in self._mentions(next(iter(unlinked))):
                if (path := self.resolve(target, source)) != source:
                    unlinked.discard(path)
                if not unlinked:
                    break
        return [path for path in notes if path in by_key[link_key(path)]]

    def _context(self, note: int, line: int, target: str) -> str:
        sections = self._tables.db.execute(
            "SELECT first_line, text FROM sections"
            " WHERE id BETWEEN ? AND ? AND ? BETWEEN first_line AND last_line",
            (*ids_of(note), line),
        )
        lines = [
            text.split("\n")[line - first] for first, text in sections if line - first <= text.count("\n")
        ]
        text = max(lines, key=lambda text: target in text, default="").strip()
        return shortened(text, text.find(target) - CONTEXT_CHARACTERS // 2, CONTEXT_CHARACTERS)
