"""A `query` block, as the notes that it finds."""

from zenith_tui.errors import ZenithError
from zenith_tui.ui.markdown import styles
from zenith_tui.ui.markdown.live_part import LivePart, PartContext, PartSpec
from zenith_tui.ui.markdown.spans import Clickable, Span, shortened, showable, wrap
from zenith_tui.vault.index.index_requests import SearchNotes, SelectNotes
from zenith_tui.vault.index.results import Hit
from zenith_tui.vault.kinds import note_name
from zenith_tui.wording import counted

MOST_RESULTS = 50
SNIPPET_CHARACTERS = 300
LEAD_IN = 20


class LiveQuery(LivePart):
    def __init__(self, spec: PartSpec) -> None:
        super().__init__(spec)
        self._results: list[list[Span]] = []
        self._count = ""

    @property
    def _query(self) -> str:
        return " ".join(self.spec.text.split())

    def lines(self) -> list[list[Span]]:
        search = Span(self._query, styles.CODE, link=Clickable("search", self._query, self.id))
        title = [Span("Search ", styles.DIM), search, Span(f"  {self._count}", styles.DIM)]
        return [*wrap(title, self.width), *self._results]

    async def fill(self, context: PartContext) -> bool:
        before, index = (self._count, self._results), context.source.index
        try:
            # As in Obsidian, a result meets the whole query. The ranked search only lends its excerpts.
            paths = await index.ask(SelectNotes(self._query, for_user=True), wait=0)
            search = SearchNotes(self._query, 2 * MOST_RESULTS, SNIPPET_CHARACTERS, for_user=True)
            hits = {hit.path: hit for hit in (await index.ask(search, wait=0)).hits}
        except ZenithError as error:
            self._count, self._results = "", self.remark(str(error))
        else:
            found = set(paths)
            shown = list(dict.fromkeys([*(path for path in hits if path in found), *paths[:MOST_RESULTS]]))
            self._count = counted(len(paths), "result")
            self._results = [
                line for path in sorted(shown[:MOST_RESULTS]) for line in self._result(path, hits.get(path))
            ]
            if more := len(paths[MOST_RESULTS:]):
                self._results += self.remark(f"{more:,} more: press the query to search.")
        return (self._count, self._results) != before

    def _result(self, path: str, hit: Hit | None) -> list[list[Span]]:
        name = Span(note_name(path), styles.LINK, link=Clickable("file", path, self.id))
        folder = Span(f"  {path.rpartition('/')[0]}", styles.DIM)
        lines = [self._one_line([Span("• ", styles.BULLET), name, folder])]
        if hit and hit.marks:
            text, (start, end) = hit.snippet, hit.marks[0]
            before = text[:start].rpartition("\n")[2].lstrip()
            before = f"…{before[-LEAD_IN:]}" if len(before) > LEAD_IN else before
            match, after = Span(text[start:end], styles.BOLD), text[end:].partition("\n")[0]
            lines.append(self._one_line([Span(f"  {before}", styles.DIM), match, Span(after, styles.DIM)]))
        return lines

    def _one_line(self, spans: list[Span]) -> list[Span]:
        return shortened(showable(spans), self.width)
