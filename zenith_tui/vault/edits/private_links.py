"""Taking back what a merge did to the links in private notes, of which history keeps no text."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from zenith_tui.vault.changeset import Changeset, RedirectedLink
from zenith_tui.vault.edits.headings import subpath_splice
from zenith_tui.vault.edits.relink import Relinked, as_written, rewrite_notes
from zenith_tui.vault.edits.splices import Splice
from zenith_tui.vault.kinds import is_markdown
from zenith_tui.vault.links import link_key
from zenith_tui.vault.markdown.link_syntax import WrittenLink
from zenith_tui.vault.markdown.note import parse


def remember_links(changeset: Changeset, merged: str, relinked: Iterable[Relinked]) -> None:
    """`relinked` are private notes, and may be rewritten more than once."""
    earliest: dict[str, str] = {}
    latest: dict[str, str] = {}
    for note in relinked:
        earliest.setdefault(note.path, note.before)
        latest[note.path] = note.after
    for path in filter(is_markdown, latest):
        before, after = parse(earliest[path]).links, parse(latest[path]).links
        keys = _keys(path, after)
        for was, now, key in zip(before, after, keys, strict=True) if len(before) == len(after) else ():
            # A subpath that changed is a heading of the merged note. Any other may be private words.
            subpath = was.subpath if was.subpath != now.subpath else ""
            if subpath or was.target != now.target:
                link = RedirectedLink(key, link_key(now.target), was.target, subpath)
                changeset.job.redirected.setdefault(merged, []).append(link)


def restore_links(changeset: Changeset, merged: str, links: Sequence[RedirectedLink]) -> None:
    by_key = {link.key: link for link in links}

    def splices(path: str, text: str) -> Iterator[Splice]:
        present = parse(text).links
        for link, key in zip(present, _keys(path, present), strict=True):
            if earlier := by_key.get(key):
                yield link.target_start, link.target_end, as_written(earlier.target, link, text)
                if earlier.subpath and link.subpath:
                    yield subpath_splice(link, text, earlier.subpath)

    paths = changeset.catalog.linking_to({link.leads_to for link in links}, lambda *_: True)
    relinked = rewrite_notes(changeset, filter(is_markdown, paths), splices)
    remember_links(changeset, merged, relinked)


def _keys(path: str, links: Sequence[WrittenLink]) -> list[str]:
    """Each link's place among those to its target. All differ once the note has more or fewer of them."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, link in enumerate(links):
        places[link.target].append(place)
    keys = {
        place: hashlib.blake2b(ascii((path, target, nth, len(alike))).encode(), digest_size=16).hexdigest()
        for target, alike in places.items()
        for nth, place in enumerate(alike)
    }
    return [keys[place] for place in range(len(links))]
