"""Markdown without its marks, for a snippet or a sentence model.

It takes any part of a note, and runs for every hit of every search, so it is one scan and no parser.
Code keeps its characters, and list marks and task boxes stay, since they read as text.
"""

import re

from zenith_tui.vault.spans import Span

_LINE = r"[^\n]{0,300}?"
_LABEL = r"[^\[\]\n]{0,300}+"
_ROW_START = r"(?:[ :]*+-[ :|-]*+$\n?|[ ]*)"
"""After a table row's first bar: all of a rule, or else the padding."""
_ADDRESS = r"\((?:[^()\n]|\([^()\n]{0,200}\)){0,1000}\)"
# Each branch looks back at the one character that the pattern begins with, which `re` finds quickly.
# Its group is the text that stays.
_MARKUP = re.compile(
    rf"""[`*_~=!\[\#><^$\\|] (?:
      (?<=^`) ``+[^`\n]*(?:\n|\Z) (?P<block>(?s:.*?)) (?:^```+[ \t]*$\n?|\Z)
    | (?<=`) (?P<code>[^`\n]+) `
    | (?<=\$)(?P<math>[^\s$][^$\n]{{0,300}}\$)
    | (?<=\\) (?P<escaped>[*_\#\[\]|$])
    | (?<=^\#) \#{{0,5}}[ \t]+
    | (?<=^>) [> \t]* (?:\[![\w-]+\][+-]?[ \t]* | \|{_ROW_START})?
    | (?<=^\|) {_ROW_START}
    | (?<=\*) \*\*(?P<both>[^\s*]{_LINE})\*\*\*
    | (?<=\*) \*(?P<bold>[^\s*][^\n]{{0,2000}}?)(?<!\s)\*\*(?!\*)
    | (?<=\*)(?<![\w*]\*) (?P<italic>[^\s*]{_LINE})(?<![\s*])\*(?![\w*])
    | (?<=_)(?<!\w_) _?(?P<underscored>[^\s_]{_LINE})(?<![\s_])__?(?!\w)
    | (?<=~) ~(?P<struck>\S{_LINE})~~
    | (?<==) =(?P<highlighted>[^\s=]{_LINE})(?<!\s)==
    | (?:(?<=!)\[|(?<=\[)) \[(?:[^\[\]|\n]{{0,300}}\|(?!\d+(?:x\d+)?\]))?(?P<name>[^\[\]\n]{{1,300}})\]\]
    | (?:(?<=!)\[|(?<=\[)) (?P<label>{_LABEL}(?:\[{_LABEL}\]{_LABEL})?)\]{_ADDRESS}
    | (?<=<) /?(?:a|b|br|details|div|em|i|img|mark|p|span|strong|su[bp]|summary|u)(?:[ /][^<>\n]{{0,300}})?>
    | (?<=[ ]\^) [A-Za-z0-9-]+$
    )""",
    re.M | re.X,
)
_MAY_HOLD_MARKUP = frozenset({"both", "bold", "italic", "underscored", "struck", "highlighted", "label"})


def markup_spans(text: str, start: int, end: int) -> list[Span]:
    """What to leave out of this part of the text, in order."""
    spans: list[Span] = []
    for found in _MARKUP.finditer(text, start, end):
        if (kept := found.lastgroup) is None:
            spans.append(found.span())
        elif kept != "math":
            first, last = found.span(kept)
            spans.append((found.start(), first))
            if kept in _MAY_HOLD_MARKUP:
                spans += markup_spans(text, first, last)
            spans.append((last, found.end()))
    return spans


def without(text: str, spans: list[Span], start: int, end: int) -> str:
    """The text from `start` to `end`, less the spans."""
    pieces = []
    for first, last in spans:
        if last > start and first < end:
            pieces.append(text[start:first])
            start = last
    return "".join([*pieces, text[start:end]])


def as_markdown(plain: str) -> str:
    """Markdown that shows as this text does."""
    return re.sub(r"[\\`*_\[\]<>#$%=~|&^+-]", r"\\\g<0>", plain)


def plain_text(text: str) -> str:
    return without(text, markup_spans(text, 0, len(text)), 0, len(text))
