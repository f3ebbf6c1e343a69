"""Pages of a PDF as one text for a model, cut to fit, with the way to go on. It blocks."""

from dataclasses import dataclass

from zenith_tui.errors import ZenithError
from zenith_tui.vault.pdf.pdf_pages import PdfDocument
from zenith_tui.vault.pdf.protocol import PdfPage

_HINT_ROOM = 130


@dataclass
class PdfExcerpt:
    text: str
    pictured: list[int]
    """The pages whose pictures the text says will follow."""


def excerpt(pdf: PdfDocument, pages: str, room: int, *, offset: int = 0, pictures: int = 0) -> PdfExcerpt:
    """`offset` counts characters of the first page. At most `pictures` pages are to be given as pictures."""
    numbers = pdf.numbers(pages)
    parts, pictured, rest = list[str](), list[int](), ""
    left = room - _HINT_ROOM - len(pages)
    read = pdf.pages(numbers, offset + room)
    if offset and offset >= len(read[0].text):
        raise ZenithError(f"offset {offset} is past the end of page {numbers[0]}. Choose with `pages`.")
    for page in read:
        is_picture = page.is_picture or (not page.text and len(numbers) == 1)
        is_shown = is_picture and len(pictured) < pictures
        title = f"[Page {page.number} of {pdf.page_count}{_remark(page, is_picture, is_shown)}]\n"
        text = page.text[0 if parts else offset :]
        # A scanned document goes on in the next call, and not as a list of pages with no text.
        is_scan = is_picture and not page.text and not is_shown and len(pictured) == len(parts)
        if parts and (len(title) + len(text) > left or is_scan):
            break
        if len(title) + len(text) > left:
            text = text[: max(left - len(title), 1)]
            rest = f'pages="{_written(numbers)}", offset={offset + len(text)}'
        pictured += [page.number] * is_shown
        parts.append((title + text).strip("\n"))
        left -= len(parts[-1]) + 2
        if rest:
            break
    if not rest and (unread := numbers[len(parts) :]):
        rest = f'pages="{_written(unread)}"'
    hint = [f"[Cut short. Go on with read_note, {rest}.]"] if rest else []
    return PdfExcerpt("\n\n".join(parts + hint), pictured)


def _remark(page: PdfPage, is_picture: bool, is_shown: bool) -> str:
    lack = " has more than this text." if page.text else " has no text."
    if is_shown:
        return f"{lack} Its picture follows."
    if is_picture:
        return f'{lack} read_note with pages="{page.number}" gives its picture.'
    return "" if page.text else " is blank."


def _written(numbers: list[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)
