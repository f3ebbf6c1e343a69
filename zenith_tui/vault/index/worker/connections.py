"""The answers about links that a note could have: related notes, and mentions that are not links."""

import re
from collections.abc import Iterator
from itertools import islice

from zenith_tui.vault.index import index_requests as requests
from zenith_tui.vault.index import results
from zenith_tui.vault.index.search import expressions, related_notes
from zenith_tui.vault.index.search.conditions import Conditions
from zenith_tui.vault.index.search.query import parse_filter
from zenith_tui.vault.index.storage.analyzer import SPACED_LETTER, is_unspaced, words_of
from zenith_tui.vault.index.storage.tables import NOTE_SHIFT, ids_of
from zenith_tui.vault.index.worker.index_view import IndexView
from zenith_tui.vault.kinds import note_name
from zenith_tui.vault.links import link_key
from zenith_tui.vault.markdown.note import Note
from zenith_tui.vault.markdown.plain_text import markup_spans, without
from zenith_tui.vault.markdown.unlinked import unlinked_spans
from zenith_tui.wording import cut_to

MOST_NOTES_READ = 300
"""For mentions, the last changed first. A name that is a common word may be in every note."""
MOST_MENTIONS = 1000

_CONTEXT_CHARACTERS = 80
_SHORTEST_NAME = 2
_LINK = re.compile(r"\[(?:\[[^\[\]\n]*\]\]|[^\[\]\n]*\]\([^()\n]*\))")


@requests.ListRelated.handler
def _list_related(view: IndexView, request: requests.ListRelated) -> results.RelatedNotes:
    tables, path = view.tables, request.path
    if not (file := tables.file(path)):
        return results.RelatedNotes([], by_meaning=False)
    condition = parse_filter(request.where)
    if meant := view.meanings.vector_of(file.id):
        accepts = Conditions(tables, condition, as_typed=True).accepts
        related = related_notes.related_by_meaning(tables, file.id, meant, request.limit, accepts)
    else:
        related = related_notes.related_by_words(tables, file.id, view.searcher, request.limit, condition)
    notes = []
    for note in related:
        other = tables.path_of(note)
        is_linked = _links_to(view, file.id, path, other) or _links_to(view, note, other, path)
        notes.append(results.RelatedNote(other, related_notes.opening(tables, note), is_linked))
    return results.RelatedNotes(notes, by_meaning=meant is not None)


def _links_to(view: IndexView, note: int, source: str, path: str) -> bool:
    targets = view.tables.column("SELECT target FROM links WHERE note = ? AND key = ?", note, link_key(path))
    return any(view.graph.resolve(target, source) == path for target in targets)


@requests.ListMentions.handler
def _list_mentions(view: IndexView, request: requests.ListMentions) -> results.Mentions:
    path, found = request.path, results.Mentions([], "", is_cut=False)
    if not (view.tables.file(path) or request.for_user) or not (names := _names(view, path)):
        return found
    pattern = _pattern(names)
    others = (source for source in _notes_with(view, names, pattern, request.where) if source != path)
    sources = list(islice(others, MOST_NOTES_READ + 1))
    for source in sources[:MOST_NOTES_READ]:
        if len(found.mentions) <= MOST_MENTIONS and (note := view.note(source)):
            spans = islice(unlinked_spans(note, pattern), MOST_MENTIONS + 1)
            found.mentions += (_mention(source, note, *span) for span in spans)
    found.is_cut = len(sources) > MOST_NOTES_READ or len(found.mentions) > MOST_MENTIONS
    del found.mentions[MOST_MENTIONS:]
    found.target = view.graph.shortest_target(path)
    return found


def _names(view: IndexView, path: str) -> list[str]:
    """The longest first, so that it wins where several fit."""
    sql = "SELECT text FROM names WHERE id BETWEEN ? AND ? AND is_alias"
    file = view.tables.file(path)
    names = [note_name(path).strip(), *(view.tables.column(sql, *ids_of(file.id)) if file else [])]
    usable = (name for name in names if len(name) >= _SHORTEST_NAME and words_of(name) and "|" not in name)
    return sorted(usable, key=len, reverse=True)


def _pattern(names: list[str]) -> re.Pattern[str]:
    """Whole words, in any case. But a name in capitals, such as IT, is not the word."""

    def whole(name: str) -> str:
        first, *rest = name.split()
        # Looking back only once the first word is found is many times quicker.
        back = f".{{{len(first)}}}"
        before = "" if is_unspaced(name[0]) else rf"(?<!{SPACED_LETTER}{back})(?<![_/\\]{back})"
        spelled = "[ \t]+".join([re.escape(first) + before, *map(re.escape, rest)])
        after = "" if is_unspaced(name[-1]) else rf"(?!{SPACED_LETTER}|_|\.\w)"
        return f"(?{'' if name.isupper() else 'i'}:{spelled}){after}"

    return re.compile("|".join(map(whole, names)))


def _notes_with(view: IndexView, names: list[str], pattern: re.Pattern[str], where: str) -> Iterator[str]:
    """Those with a name outside a link, the last changed first. Mostly it is in one, and parsing is slow."""
    tables = view.tables
    wanted = " OR ".join(expressions.for_words(tables.analyzer, name) for name in names)
    accepts = Conditions(tables, parse_filter(where), as_typed=True).accepts
    rows = tables.db.execute(
        "SELECT section_terms.rowid, path FROM section_terms CROSS JOIN files"
        f" ON files.id = section_terms.rowid >> {NOTE_SHIFT}"
        " WHERE section_terms MATCH ? ORDER BY modified DESC",
        (f"body: ({wanted})",),
    ).fetchall()
    seen = set()
    for section, path in rows:
        if path not in seen and accepts(section >> NOTE_SHIFT):
            text = tables.value("SELECT text FROM sections WHERE id = ?", section)
            if pattern.search(_LINK.sub(" ", text)):
                seen.add(path)
                yield path


def _mention(source: str, note: Note, start: int, end: int) -> results.Mention:
    text = note.text
    line_start = text.rfind("\n", 0, start) + 1
    first = max(line_start, start - 8 * _CONTEXT_CHARACTERS)
    last = end + len(text[end : end + 8 * _CONTEXT_CHARACTERS].partition("\n")[0])
    markup = markup_spans(text, first, last)
    before, after = without(text, markup, first, start).lstrip(), without(text, markup, end, last).rstrip()
    before = before if len(before) <= _CONTEXT_CHARACTERS else f"…{before[-_CONTEXT_CHARACTERS:]}"
    after = cut_to(after, _CONTEXT_CHARACTERS)
    return results.Mention(source, note.line_of(start), start - line_start, before, text[start:end], after)
