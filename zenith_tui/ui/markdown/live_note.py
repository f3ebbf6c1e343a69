"""A note, section, block, canvas or PDF page within another; and which part anything written makes."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zenith_tui.errors import ZenithError
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.blocks import DrawnBlock
from zenith_tui.ui.markdown.canvas_cards import canvas_blocks
from zenith_tui.ui.markdown.document import LONGEST_PROPERTIES, Document
from zenith_tui.ui.markdown.live_base import LiveBase
from zenith_tui.ui.markdown.live_part import LiveBlock, LivePart, PartContext, PartSource, PartSpec
from zenith_tui.ui.markdown.live_picture import LivePicture
from zenith_tui.ui.markdown.live_query import LiveQuery
from zenith_tui.ui.markdown.loading import TimeSlices, load_lexers, load_math
from zenith_tui.ui.markdown.property_table import property_blocks
from zenith_tui.ui.markdown.spans import DECORATION, Clickable, Span, width_of
from zenith_tui.vault.kinds import FileKind, is_canvas, is_note, is_pdf, is_picture, kind_of
from zenith_tui.vault.links import split_link
from zenith_tui.vault.markdown.body import body_start
from zenith_tui.vault.markdown.note import parse
from zenith_tui.vault.markdown.plain_text import as_markdown
from zenith_tui.vault.pdf.pdf_pages import linked_page

DEEPEST_EMBED = 4
MOST_ROWS = 1500
LEAST_CHARACTERS = 500
"""What a part within an embed counts as at least, which bounds their number."""
_BAR = Span("┃ ", styles.BULLET)


class PartMaker:
    """Makes the parts of one text. Those of its last version are used again, with what they show."""

    def __init__(self, earlier: Iterable[LivePart] = ()) -> None:
        self._spare: dict[tuple[str, str], list[LivePart]] = defaultdict(list)
        for part in earlier:
            self._spare[part.spec.target, part.spec.language].append(part)

    def __call__(self, spec: PartSpec) -> LivePart:
        if spare := self._spare[spec.target, spec.language]:
            part = spare.pop(0)
            part.rewrite(spec)
            return part
        name = split_link(spec.target).target
        if spec.language == "base" or kind_of(name) is FileKind.BASE:
            return LiveBase(spec)
        if spec.language == "query":
            return LiveQuery(spec)
        return LivePicture(spec) if spec.language == "picture" or is_picture(name) else LiveNote(spec)


class _Excerpt(NamedTuple):
    path: str
    whole: str
    start: int
    end: int


class LiveNote(LivePart):
    """It is parsed and laid out whole in `fill`, a slice at a time, so its size is bounded."""

    def __init__(self, spec: PartSpec) -> None:
        super().__init__(spec)
        self._excerpt: _Excerpt | None = None
        self._blocks: list[DrawnBlock] = []
        self._parts: list[LivePart] = []
        self._body: list[list[Span]] = []
        self._laid_out_for: tuple[int, int] | None = None
        self._parsed_characters = 0
        self._characters_each = 0
        """What each part within may show."""
        self._is_cut = False
        self._shown: _Excerpt | None = None
        """What `_body` was made from."""

    def lines(self) -> list[list[Span]]:
        return [*(self.title() if self.spec.target else ()), *self._body]

    def walk(self) -> Iterator[LivePart]:
        yield self
        for part in self._parts:
            yield from part.walk()

    def lay_out_again(self) -> None:
        """A part within it was changed."""
        self._laid_out_for, self.is_stale = None, True

    async def toggle_task(self, source: PartSource, box: Clickable) -> None:
        """Saved over the text that was shown, and so merged with any change since."""
        if self._shown:
            path, text = self._shown[:2]
            ticked = text[: box.place] + (" " if text[box.place] in "xX" else "x") + text[box.place + 1 :]
            await source.files.save(path, ticked, text)

    async def fill(self, context: PartContext) -> bool:
        try:
            excerpt = await self._read(context)
        except ZenithError as error:
            return self._show_only(str(error))
        if not excerpt:
            return self._show_only("")
        characters = min(context.characters, self.spec.most_characters)
        if (excerpt, characters) != (self._excerpt, self._parsed_characters):
            await self._parse(excerpt, characters)
        wanted = self.width, context.screen_rows
        if await self._fill_parts(excerpt, context) or wanted != self._laid_out_for:
            self._body, self._laid_out_for = await self._lay_out(excerpt), wanted
            self._shown = excerpt
            return True
        return False

    def _show_only(self, remark: str) -> bool:
        before, self._body = self._body, self.remark(remark)
        self._excerpt, self._shown, self._blocks, self._parts = None, None, [], []
        return self._body != before

    async def _read(self, context: PartContext) -> _Excerpt | None:
        """None leaves the link alone: to a file that is missing, or that is not text."""
        if not self.spec.target:  # a card
            return _Excerpt(context.note, self.spec.text, 0, len(self.spec.text))
        path = await context.source.resolve(self.spec.target, context.note)
        subpath = split_link(self.spec.target).subpath
        if path and is_pdf(path):
            return await _page_of(context.source, path, linked_page(subpath) or 1)
        if not (path and is_note(path)):
            return None
        if (path, subpath) in context.above:
            raise ZenithError("It is not shown again within itself.")
        if len(context.above) > DEEPEST_EMBED:
            raise ZenithError(f"Embeds are shown {DEEPEST_EMBED} deep.")
        if (text := await context.source.files.read(path)) is None:
            return None
        if self._excerpt and self._excerpt[:2] == (path, text):
            return self._excerpt
        return _Excerpt(path, text, *await asyncio.to_thread(_range_of, text, subpath))

    async def _parse(self, excerpt: _Excerpt, characters: int) -> None:
        """The parts within share what its own text leaves. It is cut at the first that gets no share."""
        make_part, text, is_cut = PartMaker(self._parts), "", False
        if self.spec.target and is_canvas(excerpt.path):
            blocks = await asyncio.to_thread(canvas_blocks, excerpt.whole, make_part)
        else:
            text = excerpt.whole[excerpt.start : min(excerpt.end, excerpt.start + characters)]
            if is_cut := excerpt.end - excerpt.start > characters:
                text = text.rpartition("\n")[0] or text
            blocks = await _blocks_of(text, make_part)
            if not blocks and 0 < excerpt.start == body_start(excerpt.whole) <= LONGEST_PROPERTIES:
                blocks = list(property_blocks(excerpt.whole[: excerpt.start]))  # they are all that it has
        left = characters - min(len(text), characters // 2)
        live = [number for number, block in enumerate(blocks) if isinstance(block, LiveBlock)]
        if len(live) > (most := left // LEAST_CHARACTERS):
            blocks, is_cut = blocks[: live[most]], True
        self._blocks, self._parts = blocks, [block.part for block in blocks if isinstance(block, LiveBlock)]
        self._characters_each, self._is_cut = left // max(len(self._parts), 1), is_cut
        self._excerpt, self._parsed_characters, self._laid_out_for = excerpt, characters, None

    async def _fill_parts(self, excerpt: _Excerpt, context: PartContext) -> bool:
        here = [(excerpt.path, split_link(self.spec.target).subpath)] if self.spec.target else []
        within = context._replace(
            note=excerpt.path, above=(*context.above, *here), characters=self._characters_each
        )
        changed, slices = False, TimeSlices()
        for block in self._blocks:
            if isinstance(block, LiveBlock):
                block.rows(self._inner_width)  # tells the part its width
                if block.part.is_stale:
                    changed |= await block.part.freshen(within)
                await slices.pause()
        self.is_stale |= any(part.is_stale for part in self._parts)
        return changed

    @property
    def _inner_width(self) -> int:
        return max(self.width - width_of([_BAR]), 2)

    async def _lay_out(self, excerpt: _Excerpt) -> list[list[Span]]:
        lines: list[list[Span]] = []
        slices = TimeSlices()
        for block in self._blocks:
            for row in block.rows(self._inner_width):
                lines.append([_BAR, *(self._adopt(span, excerpt) for span in row.spans)])
                await slices.pause()
            if len(lines) > MOST_ROWS:
                break
        if self._is_cut or len(lines) > MOST_ROWS:
            rest = Clickable("file", excerpt.path, self.id, place=-2)
            return [*lines[:MOST_ROWS], [_BAR, Span("… open it for the rest", styles.REMARK, link=rest)]]
        return lines or [[_BAR]]

    def _adopt(self, span: Span, excerpt: _Excerpt) -> Span:
        """Without its offset, which is not one in the open note, and with links that start from here."""
        link = span.link
        if link is None:
            return span if span.offset == DECORATION else Span(span.text, span.style)
        if link.offset >= 0:  # else it is of a part within
            link = link._replace(offset=self.id, place=excerpt.start + link.offset - 1)
        if link.kind == "task" and link.offset == self.id and not self.spec.target:
            return Span(span.text, span.style)  # a card's text is not the file's
        return Span(span.text, span.style, link=link._replace(source=link.source or excerpt.path))


async def _page_of(source: PartSource, path: str, page: int) -> _Excerpt:
    pdf = await source.files.open_pdf(path)
    [number] = pdf.numbers(str(page))  # which refuses one that it lacks
    if not (text := as_markdown(await asyncio.to_thread(pdf.text, number))):
        raise ZenithError(f"Page {number} has no text. Open it to see its picture.")
    return _Excerpt(path, text, 0, len(text))


async def _blocks_of(text: str, make_part: PartMaker) -> list[DrawnBlock]:
    await load_math(text)
    # The line break keeps a rule at the start from passing for properties.
    document, slices = Document(f"\n{text}", make_part=make_part), TimeSlices()
    while not document.complete and len(document.blocks) <= MOST_ROWS:
        document.read_more()
        await slices.pause()
    await load_lexers(document.languages)
    return document.blocks


def _range_of(text: str, subpath: str) -> tuple[int, int]:
    note = parse(text)
    if not subpath:
        return note.body_start, len(text)
    if not (found := note.locate(subpath)):
        raise ZenithError(f"It has no #{subpath}.")
    return found.end - len(text[found.start : found.end].lstrip()), found.end
