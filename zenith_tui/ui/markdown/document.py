"""Cuts a note into blocks, a few events at a time, so that a long note can be read while it loads.

As in Obsidian, a line break in the source is a line break on screen, so a block is about one line.
"""

import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from rich.style import Style

from zenith_tui.ui.markdown import inline, styles
from zenith_tui.ui.markdown.blocks import Code, DrawnBlock, HeadingBlock, Prose, Rule
from zenith_tui.ui.markdown.live_part import LIVE_LANGUAGES, LiveBlock, LivePart, PartSpec
from zenith_tui.ui.markdown.margins import CALLOUT, TASK, Margins
from zenith_tui.ui.markdown.math_text import math_lines
from zenith_tui.ui.markdown.parser_events import Event, fresh_start, read_events
from zenith_tui.ui.markdown.property_table import property_blocks
from zenith_tui.ui.markdown.spans import DECORATION, Clickable, Row, Span
from zenith_tui.ui.markdown.table_layout import Table, TableRow
from zenith_tui.vault.markdown.body import body_start

EVENTS_AT_A_TIME = 100
LONGEST_BLOCK = 4000
LONGEST_PROPERTIES = 20_000
CODE_LINES_AT_A_TIME = 60
LONGEST_MARKS = 200

_HTML_TAG = re.compile(r"<!--.*?(?:-->|\Z)|</?[A-Za-z][^<>]*>", re.S)
_KNOWN_HTML = re.compile(r"<!--|</?(?:a|b|i|u|p|s|em|strong|span|div|su[bp]|kbd|mark|font|small|img|code)\b")
_EMPHASIS = {"Emphasis": styles.ITALIC, "Strong": styles.BOLD, "Strikethrough": styles.STRUCK}
_CONTAINERS = ("BlockQuote", "Item", "FootnoteDefinition")


class Document:
    def __init__(
        self, text: str, skip: int = 0, *, make_part: Callable[[PartSpec], LivePart] | None = None
    ) -> None:
        """Up to `skip` characters at the start are left out.

        With `make_part`, the caller must fill the `parts`. Without, embeds are links and nothing is fetched.
        """
        self.text = text
        self.start = start = fresh_start(text, skip)
        self.blocks: list[DrawnBlock] = []
        if not start and 0 < (body := body_start(text)) <= LONGEST_PROPERTIES:
            self.blocks, start = list(property_blocks(text[:body])), body
        self.languages: set[str] = set()
        self.parts: list[LivePart] = []
        self.complete = False
        self._make_part = make_part
        self._events = read_events(text, start)
        self._prose = inline.InlineParser(text)
        self._spans: list[Span] = []
        self._offset = start
        self._styles = [styles.PLAIN]
        self._line_style: Style | None = None
        self._link: Clickable | None = None
        self._margins = Margins()
        self._gap = True
        self._skip_to = 0
        self._level = 0
        self._code: Code | None = None
        self._table: Table | None = None
        self._cells: list[list[Span]] = []
        self._in_html_comment = False

    @classmethod
    def of_blocks(cls, text: str, blocks: list[DrawnBlock]) -> "Document":
        """For a file that is not Markdown."""
        document = cls("")
        document.text, document.blocks, document.complete = text, blocks, True
        document.parts = [block.part for block in blocks if isinstance(block, LiveBlock)]
        return document

    def read_more(self) -> None:
        events = list(islice(self._events, EVENTS_AT_A_TIME))
        for event in events:
            if event.name[0] == "/":
                self._leave(event.name[1:])
            elif event.name != "TableCell" and not self._read_inline(event):
                self._end_line()
                self._offset = event.start
                self._enter(*event)
        self.complete = len(events) < EVENTS_AT_A_TIME

    def _read_inline(self, event: Event) -> bool:
        name, value, start = event
        if name == "Text" and self._code:
            self._add_code(self._code, value, start)
        elif name == "Text":
            self._add_text(value, start)
        elif name in _EMPHASIS:
            self._styles.append(self._styles[-1] + _EMPHASIS[name])
        elif name in ("Link", "Image"):
            self._open_link(value, start, embed=name == "Image")
        elif name == "Code":
            self._add_verbatim(value.strip("\n"), start, styles.CODE)
        elif name in ("InlineMath", "DisplayMath"):
            self._add_math(value, start, display=name == "DisplayMath")
        elif name == "FootnoteReference":
            self._add(Span(f"[{value}]", styles.BULLET, start))
        elif name in ("SoftBreak", "HardBreak") or (name == "InlineHtml" and value.lower().startswith("<br")):
            self._break_line()
        elif name == "InlineHtml":
            if not _KNOWN_HTML.match(value):  # more likely a placeholder, as in <name>
                self._add_verbatim(value, start, styles.PLAIN)
        elif name == "Html":
            self._add_html(value, start)
        else:
            return False
        return True

    def _enter(self, name: str, value: Any, start: int) -> None:
        if name in ("Paragraph", "Heading", "BlockQuote", "CodeBlock", "Table", "Rule", "HtmlBlock"):
            self._gap |= start >= self._skip_to and not self._margins.is_fresh
        if name == "Heading":
            self._level = int(value["level"][1])
            self._line_style = styles.heading(self._level)
        elif name == "BlockQuote":
            self._open_quote(start)
        elif name == "List":
            self._gap |= not self._margins.lists
            self._margins.lists.append(value)
        elif name == "Item":
            self._open_item(start)
        elif name == "FootnoteDefinition":
            self._gap = True
            self._margins.indent(Span(f"[{value}] ", styles.BULLET))
        elif name == "CodeBlock":
            words = value["Fenced"].lower().split() if isinstance(value, dict) else []
            self._code = Code(start, [], words[0] if words else "", opens=True)
            self.languages.add(self._code.language)
        elif name == "Table":
            self._table = Table(value)
        elif name == "Rule":
            self._emit(Rule(start))

    def _leave(self, name: str) -> None:
        if name in _EMPHASIS:
            self._styles.pop()
        elif name in ("Link", "Image"):
            self._close_link()
        elif name == "TableCell":
            self._cells.append(self._spans)
            self._spans = []
        elif name in ("TableHead", "TableRow") and self._table:
            if name == "TableHead":
                self._cells = [[s._replace(style=s.style + styles.BOLD) for s in c] for c in self._cells]
            row, self._cells = TableRow(self._offset, self._table, self._cells), []
            self._table.add(row)
            self._emit(row)
        elif name == "Table":
            self._table = None
        elif name == "CodeBlock" and self._code:
            self._code.closes = True
            if self._is_live(self._code):
                source = "\n".join(line.text for line in self._code.source)
                self._add_part(self._code.offset, PartSpec(language=self._code.language, text=source))
            else:
                self._emit(self._code)
            self._code = None
        else:
            self._end_line()
            if name == "List":
                self._margins.lists.pop()
            elif name in _CONTAINERS:
                if self._margins.is_fresh:
                    self._emit(Prose(self._offset, []))
                self._margins.close()

    def _open_quote(self, start: int) -> None:
        callout = CALLOUT.match(self.text, start)
        self._margins.open_quote(callout[1] if callout else None)
        if not callout:
            return
        self._skip_to = callout.end()
        self._line_style = styles.BOLD
        if self.text[callout.end() : callout.end() + 1] in ("\n", ""):
            self._emit(Prose(start, [Span(callout[1].capitalize(), styles.BOLD, callout.start(1))]))
            self._line_style = None

    def _open_item(self, start: int) -> None:
        self._margins.open_item(task := TASK.match(self.text, start))
        if task:
            self._skip_to = task.end()
            self._line_style = styles.STRUCK if task[1] in "xX" else None

    def _open_link(self, link: dict[str, Any], start: int, *, embed: bool) -> None:
        destination, kind = link["dest_url"], link["link_type"]
        if isinstance(kind, dict):  # the parser cuts at the bar, and leaves a table's backslash before it
            self._link = inline.wikilink(destination + "|" * kind["WikiLink"]["has_pothole"], start)
        else:
            self._link = inline.markdown_link("mailto:" * (kind == "Email") + destination, start)
        self._styles.append(self._styles[-1] + styles.LINK)
        if embed:
            self._add(Span("▣ ", styles.DIM, link=self._link))

    def _close_link(self) -> None:
        link, self._link, style = self._link, None, self._styles.pop()
        if not link:
            return
        first = len(self._spans)
        while first and self._spans[first - 1].link == link:
            first -= 1
        if not (written := self._spans[first:]):
            return
        if self.text[link.offset] != "!":
            if link.kind == "note" and written[-1].text == link.target:
                self._spans[-1] = written[-1]._replace(text=link.target.replace("#", "›"))
            return
        label, size = inline.embed_label("".join(span.text for span in written[1:]), link.target)
        if self._make_part and link.kind == "note" and link.target and not (self._table or self._level):
            del self._spans[first:]
            self._end_line()
            self._add_part(link.offset, PartSpec(link.target, label, size))
        elif [span.text for span in written[1:]] != [label]:
            self._spans[first + 1 :] = [Span(label, style, link=link)]

    def _add_math(self, source: str, start: int, *, display: bool) -> None:
        end = start + len(source) + 2
        if not display and self.text[end : end + 1].isdigit():  # prices, as in $5-$10
            self._add_text(self.text[start:end], start)
            return
        style, lines = self._styles[-1] + styles.MATH, math_lines(source)
        if not display or self._table or self._level:
            self._add(Span("; ".join(" ".join(line.split()) for line in lines), style, start, self._link))
            return
        self._end_line()
        for number, line in enumerate(lines):
            self._add(Span("  "))
            self._add(Span(line, style, start + number * len(source) // len(lines), self._link))
            self._end_line()

    def _add_text(self, text: str, start: int) -> None:
        span = Span(text, self._styles[-1], start, self._link).cut(max(self._skip_to - start, 0))
        for piece in range(0, len(span.text), LONGEST_BLOCK):
            self._spans += self._prose.spans(span.cut(piece, piece + LONGEST_BLOCK))
            if start + piece + min(len(text), LONGEST_BLOCK) - self._offset > LONGEST_BLOCK:
                self._break_line()

    def _add_verbatim(self, text: str, start: int, style: Style) -> None:
        start = max(self.text.find(text, start, start + len(text) + 8), start)
        for number, line in enumerate(text.split("\n")):
            if number:
                self._break_line()
            self._add(Span(line, self._styles[-1] + style, start, self._link))
            start += len(line) + 1

    def _add_html(self, line: str, start: int) -> None:
        """Only the text between the tags is shown."""
        position = 0
        if self._in_html_comment:
            position = line.index("-->") + 3 if "-->" in line else len(line)
            self._in_html_comment = "-->" not in line
        for tag in _HTML_TAG.finditer(line, position):
            self._add_text(line[position : tag.start()], start + position)
            self._in_html_comment = tag[0].startswith("<!--") and not tag[0].endswith("-->")
            position = tag.end()
        self._add_text(line[position:].rstrip("\n"), start + position)
        self._end_line()

    def _is_live(self, code: Code) -> bool:
        return self._make_part is not None and code.language in LIVE_LANGUAGES

    def _add_part(self, offset: int, spec: PartSpec) -> None:
        if self._make_part and not self._prose.in_comment:
            self._line_style = None
            self.parts.append(self._make_part(spec))
            self._emit(LiveBlock(offset, self.parts[-1]))

    def _add_code(self, code: Code, text: str, start: int) -> None:
        for line in text.removesuffix("\n").split("\n"):
            if self._is_live(code):
                code.source.append(Span(line))
                continue
            for piece in range(0, len(line) or 1, LONGEST_BLOCK):
                if len(code.source) == CODE_LINES_AT_A_TIME or piece:
                    self._emit(code)
                    code = self._code = Code(start + piece, [], code.language, opens=False)
                code.source.append(Span(line[piece : piece + LONGEST_BLOCK], offset=start + piece))
            start += len(line) + 1

    def _add(self, span: Span) -> None:
        if not self._prose.in_comment:
            self._spans.append(span)

    def _break_line(self) -> None:
        if self._table or self._level:
            self._add(Span(" "))
        else:
            self._end_line()

    def _end_line(self) -> None:
        spans, style = self._spans, self._line_style
        if self._table or not (spans or self._level):
            return
        self._spans, self._line_style, self._prose.highlighted = [], None, False
        if spans and spans[0].offset != DECORATION and spans[0].text[:1] == " ":
            spans[0] = spans[0].cut(1)  # it follows an embed or a formula
        if style:
            spans = [span._replace(style=style + span.style) for span in spans]
        if self._level:
            self._emit(HeadingBlock(self._offset, spans, self._level))
            self._level = 0
        elif any(span.text.strip() for span in spans):
            self._emit(Prose(next((s.offset for s in spans if s.offset >= 0), self._offset), spans))
        self._offset = max([self._offset, *(span.offset + len(span.text) for span in spans[-1:])])

    def _emit(self, block: DrawnBlock) -> None:
        if self._prose.in_comment and not (isinstance(block, Prose | HeadingBlock) and block.spans):
            return
        # A line's marks, such as `#` or `> -`, belong to its block.
        reach = max(block.offset - LONGEST_MARKS, self.blocks[-1].offset if self.blocks else 0)
        if (line_end := self.text.rfind("\n", reach, block.offset)) >= 0:
            block.offset = line_end + 1
        above = self.blocks[-1] if self.blocks else None
        follows_heading = isinstance(above, HeadingBlock) and not isinstance(block, HeadingBlock)
        self._margins.put_before(block, gap=self._gap and above is not None and not follows_heading)
        self._gap = False
        self.blocks.append(block)


def render(text: str, width: int) -> list[Row]:
    """A short text, such as a chat message, in one go."""
    document = Document(text)
    while not document.complete:
        document.read_more()
    return [row for block in document.blocks for row in block.rows(width)]
