"""The parser's process. It ends when its input does, or when one request takes too much time or memory."""

import contextlib
import io
import math
import mmap
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import BinaryIO

import msgspec
import psutil
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from zenith_tui.vault.pdf import protocol
from zenith_tui.vault.pdf.protocol import Done, Drawn, DrawPage, Opened, PdfPage, ReadPages, Reply

_PICTURE_PIXELS = 1568
"""On the longer side. Models' APIs shrink what is larger."""
_WATCH_SECONDS = 0.05
_BROKEN_WORD = re.compile("[\x02\ufffe]")
"""What PDFium puts for a hyphen at a line's end."""
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_HASHTAG = re.compile(r"://[A-Za-z0-9_.~:/?@&=%+-]*#?|(#[^\s#]{1,200})")
_XMP_KEYWORDS = (
    re.compile(rb'pdf:Keywords(?:="[^"]*|[^<>]{0,200}>[^<]*)'),
    re.compile(rb"<dc:subject.{0,10000}?</dc:subject", re.S),
)
_STAMP_CHARACTERS = 200
"""What a scanner or a library may print on a scan."""
_ENCRYPTED = "is encrypted. Save a copy without its password."
_DAMAGED = "is damaged, or is not a PDF. Fetch or export it again."

_deadline = math.inf


def _replies(request: ReadPages | DrawPage) -> Iterator[Reply]:
    with open(request.file, "rb") as file, contextlib.closing(pdfium.PdfDocument(file)) as document:
        document.init_forms()
        described = [document.get_metadata_value(key) for key in ("Title", "Subject", "Keywords")]
        if isinstance(request, ReadPages) and request.numbers is None:
            described += _xmp_keywords(file)
        yield Opened(len(document), _hashtags(" ".join(described)))
        if isinstance(request, DrawPage):
            yield Drawn(_picture(document[request.number - 1]))
            yield Done()
        else:
            yield from _pages(document, request)


def _xmp_keywords(file: BinaryIO) -> list[str]:
    """Where PDF 2.0 keeps them. PDFium does not read XMP, which is left uncompressed for a scan like this."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return [found.decode("utf-8", "replace") for each in _XMP_KEYWORDS for found in each.findall(data)]


def _pages(document: pdfium.PdfDocument, request: ReadPages) -> Iterator[Reply]:
    count, characters, problem = len(document), 0, ""
    everything = range(1, min(count, protocol.MOST_PAGES) + 1)
    for number in everything if request.numbers is None else request.numbers:
        if number > count:
            continue
        try:
            page = _page(document, number)
        except pdfium.PdfiumError:  # a private tag may be on it, or on a later page
            problem = problem or f"is damaged at page {number}. Fetch or export it again."
            continue
        yield page
        characters += len(page.text)
        if request.enough is not None and characters > request.enough:
            break
        if characters > protocol.MOST_CHARACTERS:
            yield Done(f"has over {protocol.MOST_CHARACTERS:,} characters. Split it.")
            return
    if count > protocol.MOST_PAGES:
        yield Done(f"has {count:,} pages, and the limit is {protocol.MOST_PAGES:,}. Split it.")
    else:
        yield Done(problem)


def _page(document: pdfium.PdfDocument, number: int) -> PdfPage:
    with contextlib.closing(document[number - 1]) as page:
        printed = page.get_textpage().get_text_range().strip()
        written = "\n".join([printed, *_annotations(page)])
        is_picture = _is_picture(page, _CONTROL.sub("", printed))
    text = _CONTROL.sub("", _BROKEN_WORD.sub("", written)).strip()
    # The hyphen may be a tag's own.
    return PdfPage(number, text, is_picture, _hashtags(f"{text} {_BROKEN_WORD.sub('-', written)}"))


def _is_picture(page: pdfium.PdfPage, printed: str) -> bool:
    if not printed:
        return bool(raw.FPDFPage_CountObjects(page) or raw.FPDFPage_GetAnnotCount(page))
    if len(printed) > _STAMP_CHARACTERS:
        return False
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > math.prod(page.get_size()) / 2)


def _annotations(page: pdfium.PdfPage) -> Iterator[str]:
    """Sticky notes, text boxes and filled fields, which are how a user adds words, or a tag, to a PDF."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET and (form := page.formenv):
            if (value := _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)) not in ("", "Off"):
                yield f"{_string(raw.FPDFAnnot_GetFormFieldName, form, annotation)}: {value}"
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            key = b"V" if kind == raw.FPDF_ANNOT_WIDGET else b"Contents"  # a field that has lost its form
            if comment := _string(raw.FPDFAnnot_GetStringValue, annotation, key):
                yield f"Comment: {comment}"
        raw.FPDFPage_CloseAnnot(annotation)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """On one line. PDFium's getters are called once for the size, and again for the text."""
    size = getter(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "ignore").strip("\0").split())


def _hashtags(text: str) -> list[str]:
    """An address's fragment is none."""
    return sorted(set(_HASHTAG.findall(text)) - {""}) if "#" in text else []


def _picture(page: pdfium.PdfPage) -> bytes:
    output = io.BytesIO()
    page.render(scale=_PICTURE_PIXELS / max(page.get_size())).to_pil().save(output, "JPEG", quality=80)
    return output.getvalue()


def _watch() -> None:
    """It runs while PDFium does. The time is the processor's, so that a busy machine condemns no file."""
    process = psutil.Process()
    parent = process.parent()
    while True:
        time.sleep(_WATCH_SECONDS)
        if process.parent() != parent:
            os._exit(0)
        if time.process_time() > _deadline:
            os._exit(protocol.OUT_OF_TIME)
        if process.memory_info().rss > protocol.MOST_MEMORY_BYTES:
            os._exit(protocol.OUT_OF_MEMORY)


def _send(reply: Reply) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(reply) + b"\n")
    sys.stdout.buffer.flush()


def main() -> None:
    global _deadline
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    threading.Thread(target=_watch, daemon=True).start()
    decode = msgspec.json.Decoder(ReadPages | DrawPage).decode
    with contextlib.suppress(OSError):  # the parent has gone, or the file
        _send(Done())
        for request in map(decode, sys.stdin.buffer):
            _deadline = time.process_time() + request.cpu_seconds
            try:
                for reply in _replies(request):
                    _send(reply)
            except pdfium.PdfiumError as error:
                is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
                _send(Done(_ENCRYPTED if is_locked else _DAMAGED))
            _deadline = math.inf
    os._exit(0)


if __name__ == "__main__":
    main()
