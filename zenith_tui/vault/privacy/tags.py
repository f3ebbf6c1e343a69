"""Finding a private tag. It is stricter than the index: a note that could be read either way has it."""

import bisect
import itertools
import re
import stat
import unicodedata
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from zenith_tui.config.privacy_entries import tag_names
from zenith_tui.vault import disk
from zenith_tui.vault.kinds import NOTE_EXTENSIONS, is_pdf
from zenith_tui.vault.markdown.canvas import canvas_fields
from zenith_tui.vault.privacy.files import settled_stamp, status
from zenith_tui.vault.text import BOM, with_lf

# A backup such as `Note.md.bak` holds the same words as its note.
_TAKES_TAGS = re.compile(rf"\.({'|'.join(NOTE_EXTENSIONS)})(?![^\W_])[^/]*$", re.IGNORECASE)
_PROPERTIES = re.compile(r"\A\s*---[ \t]*\n(.*?)(?:^---[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
# The key, and what follows up to the next line that starts another key.
_TAGS_VALUE = re.compile(
    r"""(?:^|[{,])[ \t]*["']?tags?["']?[ \t]*:(.*(?:\n(?![^\s#-][^\n:]*:(?:\s|$)).*)*)""",
    re.IGNORECASE | re.MULTILINE,
)
_FROM_A_HASH_ON = re.compile("#.*")
_LINK_TARGET = re.compile(
    r"""\[\[[^\[\]|\n]*(?=(?:\|[^\[\]\n]*)?\]\])
      | \]\((?:<[^<>\n]*>|[^\s()\[\]]*)(?=[ )])
      | ://[\w.~:/?@&=%+-]*(?:\#[\w/-]*)?
      | (?:href=|"subpath":\ ?)"[^"\s]*""",
    re.VERBOSE | re.ASCII,
)
# `_` closes emphasis, and a dash or slash with nothing after it is punctuation.
_TAG_END = r"(?![_-]*[^\W_])"
_WIDE_ENCODINGS = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_LEGACY_ENCODINGS = (
    *(f"cp{page}" for page in (874, 932, 936, 949, 950, *range(1250, 1259))),
    "koi8-r",
    "euc-jp",
)
_PIECE_BYTES = 8_000_000
_OVERLAP_BYTES = 4096
_MOST_REMEMBERED = 100_000


def takes_tags(path: str) -> bool:
    """As a note does. `Note.md.pdf` is an attachment like any PDF."""
    return bool(_TAKES_TAGS.search(path)) and not is_pdf(path)


class TagScanner:
    def __init__(self, entries: Iterable[str]) -> None:
        self.exact = {name for entry in entries for name in tag_names(entry)}
        self._names = frozenset(map(disk.fold, self.exact))
        forms = {
            unicodedata.normalize(form, name) for name in self.exact | self._names for form in ("NFC", "NFD")
        }
        either = "|".join(map(re.escape, sorted(forms))) or "(?!)"
        self._inline = re.compile(f"#/*({either}){_TAG_END}", re.IGNORECASE)
        self._bare = re.compile(rf"(?<![\w/-])[/-]*(?:{either}){_TAG_END}", re.IGNORECASE)
        self._untagged: set[int] = set()
        """By stamp."""

    def finds(self, path: str, data: bytes | str) -> bool:
        texts: Iterable[str] = [with_lf(data)] if isinstance(data, str) else self._readings(data)
        if ".canvas" in path.lower():  # each card is a note of its own
            texts = (
                part
                for text in texts
                for part in (text, *(with_lf(card.value) for card in canvas_fields(text)))
            )
        return any(map(self._in_note, texts))

    def finds_in_file(self, place: str) -> bool:
        """One that was read before and has not changed is not read again. Raises `OSError`."""
        found = status(place)
        if not found or not stat.S_ISREG(found.st_mode):
            return False
        if (stamp := settled_stamp(place, found)) in self._untagged:
            return False
        with open(place, "rb", buffering=0) as file:
            is_huge = found.st_size > disk.MOST_TEXT_BYTES
            is_tagged = self._finds_in_huge(file) if is_huge else self.finds(place, file.readall())
        if stamp is not None and not is_tagged:
            if len(self._untagged) >= _MOST_REMEMBERED:
                self._untagged.clear()
            self._untagged.add(stamp)
        return is_tagged

    def finds_in_plain(self, text: str) -> bool:
        """In text that is not Markdown."""
        return bool(self._inline.search(text) or self._inline.search(disk.fold(text)))

    def _finds_in_huge(self, file: BinaryIO) -> bool:
        """Piece by piece, so nobody can tell what is code, and the tag counts there too."""
        piece = b""
        while more := file.read(_PIECE_BYTES):
            piece = piece[-_OVERLAP_BYTES:] + more
            for text in filter(self._names_tag, self._readings(piece)):
                properties = _PROPERTIES.match(text)
                if any(self._outside_links(text)) or (properties and self._in_properties(properties[1])):
                    return True
        return False

    def _readings(self, data: bytes) -> Iterator[str]:
        """Whoever gets the bytes can try any encoding, so the tag counts in each that could be theirs."""
        plain = data.decode("utf-8", "replace")
        yield with_lf(plain.removeprefix(BOM))
        encodings = list(_WIDE_ENCODINGS) if "\0" in plain else []
        if "\ufffd" in plain and not "".join(self._names).isascii():
            encodings += _LEGACY_ENCODINGS
        for encoding in encodings:
            yield with_lf(data.decode(encoding, "replace").removeprefix(BOM))

    def _names_tag(self, text: str) -> bool:
        folded = disk.fold(text)
        return any(name in folded for name in self._names)

    def _in_note(self, text: str) -> bool:
        properties = _PROPERTIES.match(text)
        yaml = properties[1] if properties else ""
        has_escapes = "\\" in yaml
        if not (has_escapes or self._names_tag("\n".join([yaml, *_FROM_A_HASH_ON.findall(text)]))):
            return False
        if self._in_properties(yaml):
            return True
        body = text[properties.end() :] if properties and properties[0].rstrip().endswith("---") else text
        tags = list(self._outside_links(body))
        if any(tag[1] in self.exact for tag in tags) or _any_outside_code(
            body, [tag.start() for tag in tags]
        ):
            return True
        is_doubtful = has_escapes or self._names_tag(yaml) or self._inline.search(disk.fold(body))
        return bool(is_doubtful) and self._is_indexed_as_tagged(text)

    def _is_indexed_as_tagged(self, text: str) -> bool:
        """What the scan let pass still counts if a search for the tag would list the note."""
        from zenith_tui.vault.markdown.note import parse  # slow to import

        return any(
            f"{disk.fold(tag)}/".startswith(f"{name}/") for tag in parse(text).tags for name in self._names
        )

    def _in_properties(self, yaml: str) -> bool:
        # By text, not by a parser: YAML reads `- #HIDE` as a comment, and broken YAML not at all.
        yaml = disk.fold(yaml)
        values = _TAGS_VALUE.findall(yaml)
        if any(re.search(r"(?<!\w)\*\w", value) for value in values):
            values = [yaml]  # an alias, which may stand for any other value
        return any(map(self._bare.search, values)) or any(self._outside_links(yaml))

    def _outside_links(self, text: str) -> Iterator[re.Match[str]]:
        line_end, edges = -1, list[int]()
        for tag in self._inline.finditer(text):
            if tag.start() > line_end:
                line_end = text.find("\n", tag.start()) % (len(text) + 1)
                links = _LINK_TARGET.finditer(text, text.rfind("\n", 0, tag.start()) + 1, line_end)
                edges = [edge for link in links for edge in link.span()]
            if bisect.bisect(edges, tag.start()) % 2 == 0:
                yield tag


def _any_outside_code(text: str, offsets: list[int]) -> bool:
    """Indented text does not count as code: it is more often a list that lost its parent."""
    if not offsets:
        return False
    import pyromark  # slow to import

    edges = []
    for event, span in pyromark.events_with_range(text):
        match event:
            case {"Code": _} | {"Start": {"CodeBlock": {"Fenced": _}}}:
                edges += [span["start"], span["end"]]
    in_bytes = itertools.accumulate(
        len(text[start:end].encode()) for start, end in itertools.pairwise([0, *offsets])
    )
    return any(bisect.bisect(edges, offset) % 2 == 0 for offset in in_bytes)
