"""Keeping a message from hiding or swallowing what follows it in a note."""

import re
from collections.abc import Iterable, Iterator

from zenith_tui.vault.markdown.structure import BLANK, read_structure

_OPENER = re.compile(
    r"%%+|\$\$+|(?<!\\)(?<!\]\()<(?:!--|!\[CDATA\[|\?|!(?=[A-Za-z])|(?P<tag>[A-Za-z][\w-]*)(?![^\s/>]))"
)
_CLOSERS = {"<!--": "-->", "<![CDATA[": "]]>", "<?": "?>", "<!": ">"}
_COMPLETE_TAG = re.compile(r"<(?:br|hr|img|input|wbr|col|source|track|area)\b|<[^<>]*/>", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")


def self_contained(text: str) -> str:
    """A code block that is cut off is closed. Any other mark that nothing closes is escaped, and so shows."""
    structure = read_structure(text.replace("<", ","), 0)  # an open tag must not decide what is code
    prose = "".join(seen if seen == BLANK else char for char, seen in zip(text, structure.prose, strict=True))
    mended = _escaped(text, _unclosed(prose))
    for kind, start, end in structure.blocks[-1:]:
        mended += _closing_fence(text, start) if kind == "CodeBlock" and end == len(text) else ""
    if _is_followed_by_heading(mended):
        return mended
    # Its marks overlap, so that a closer does not count. As code, all of it shows.
    fence = "`" * max(len(run) + 1 for run in ["``", *re.findall("`+", text)])
    return f"{fence}\n{text}\n{fence}"


def _is_followed_by_heading(text: str) -> bool:
    headings = read_structure(f"{text}\n\n# Next\n\n%% $$\n", 0).headings
    return bool(headings) and headings[-1][1] > len(text)


def _escaped(text: str, openers: Iterable[re.Match[str]]) -> str:
    characters = list(text)
    for opener in openers:
        start, end = opener.span()
        for at in [start] if text[start] == "<" else range(start, end):
            characters[at] = text[at] if text[at - 1 : at] == "\\" else f"\\{text[at]}"
    return "".join(characters)


def _unclosed(prose: str) -> Iterator[re.Match[str]]:
    position, closers = 0, dict[str, int]()
    while opener := _OPENER.search(prose, position):
        if not (position := _closed_at(prose, opener, closers)):
            position = opener.end()
            yield opener


def _closed_at(prose: str, opener: re.Match[str], closers: dict[str, int]) -> int:
    """Where to look for the next opener; 0 if this one stays open. `closers` has each one's next place."""
    start, end = opener.span()
    if opener["tag"] and _COMPLETE_TAG.match(prose, start):
        return end
    closer = f"</{opener['tag']}>" if opener["tag"] else _CLOSERS.get(opener[0], opener[0])
    if 0 <= closers.get(closer, 0) < end:
        closers[closer] = prose.find(closer, end)
    if (at := closers[closer]) < 0:
        return 0
    if opener["tag"]:
        return end
    begins_line = not prose[prose.rfind("\n", 0, start) + 1 : start].strip()
    # One that begins inside a paragraph ends with it.
    return at + len(closer) if begins_line or prose.find("\n\n", end, at) < 0 else 0


def _closing_fence(text: str, start: int) -> str:
    first, *rest = text[start:].split("\n")
    if not (fence := _FENCE.match(first)):
        return ""
    if rest and (last := rest[-1].strip("> \t")).startswith(fence[1]) and not last.strip(fence[1][0]):
        return ""
    margin = text[text.rfind("\n", 0, start) + 1 : start]
    return "\n" + re.sub(r"[^>\t]", " ", margin) + fence[0]
