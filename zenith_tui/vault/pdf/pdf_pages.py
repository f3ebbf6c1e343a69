"""A PDF for a reader: chosen pages as text, or one as a picture. These calls block."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from zenith_tui.errors import ZenithError
from zenith_tui.vault.pdf import parser, protocol
from zenith_tui.vault.pdf.parser import ParsedPdf
from zenith_tui.vault.pdf.protocol import PdfPage
from zenith_tui.vault.pdf.summaries import PdfSummaries, PdfSummary

T = TypeVar("T", PdfSummary, ParsedPdf)

_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:([-–])\s*(\d{1,9})?\s*)?")
_LINKED_PAGE = re.compile(r"(?:^|[#&])page=(\d{1,9})", re.IGNORECASE)


class PdfDocument:
    def __init__(self, root: Path, path: str, summaries: PdfSummaries, confirm: Callable[[], None]) -> None:
        """`confirm` raises if what was just read may not be shown, as the file may have been replaced."""
        self.path, self._place, self._confirm = path, os.path.join(root, path), confirm
        self.page_count = self._checked(lambda: summaries.of(self._place)).page_count

    def numbers(self, pages: str) -> list[int]:
        """From `3`, `2-5`, `7-` or `1,4-6`. Empty means all."""
        numbers: dict[int, None] = {}
        for part in (pages.strip("[] ") or "1-").split(",")[: protocol.MOST_PAGES]:
            found = _RANGE.fullmatch(part)
            if not found or not 1 <= int(found[1]) <= int(found[3] or found[1]):
                raise ZenithError('Give pages as "3", "2-5", "7-" or "1,4-6", counted from 1.')
            first = int(found[1])
            if first > self.page_count:
                raise ZenithError(f"{self.path} has no page {first}: its last is {self.page_count}.")
            last = int(found[3] or self.page_count) if found[2] else first
            numbers |= dict.fromkeys(range(first, min(last, self.page_count) + 1))
        return list(numbers)

    def pages(self, numbers: list[int], enough: int | None = None) -> list[PdfPage]:
        """It stops after the page that brings it past `enough` characters."""
        return self._checked(lambda: parser.read_pages(self._place, numbers, enough)).pages

    def text(self, number: int) -> str:
        return "".join(page.text for page in self.pages([number]))

    def jpeg(self, number: int) -> bytes:
        return self._checked(lambda: parser.draw_page(self._place, number)).jpeg

    def _checked(self, read: Callable[[], T]) -> T:
        try:
            found = read()
        except OSError as error:
            raise ZenithError(f"{self.path} cannot be read: {error.strerror}.") from error
        finally:
            self._confirm()
        if found.problem:
            raise ZenithError(f"{self.path} {found.problem}")
        return found


def linked_page(subpath: str) -> int | None:
    """Of a link such as `[[spec.pdf#page=3]]`. Obsidian may add a selection or a height."""
    found = _LINKED_PAGE.search(subpath)
    return int(found[1]) if found else None
