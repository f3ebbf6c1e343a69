"""The parser's process. It ends when its input does, or when one request takes too much time or memory."""

import contextlib
import ctypes
import io
import math
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator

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
_ENCRYPTED = "is encrypted. Save a copy without its password."
_DAMAGED = "is damaged, or is not a PDF. Fetch or export it again."

_deadline = math.inf


def _replies(request: ReadPages | DrawPage) -> Iterator[Reply]:
    with open(request.file, "rb") as file, contextlib.closing(pdfium.PdfDocument(file)) as document:
        yield Opened(len(document), _hashtags(document.get_metadata_value("Keywords")))
        if isinstance(request, DrawPage):
            yield Drawn(_picture(document[request.number - 1]))
            yield Done()
        else:
            yield from _pages(document, request)


def _pages(document: pdfium.PdfDocument, request: ReadPages) -> Iterator[Reply]:
    count, characters = len(document), 0
    everything = range(1, min(count, protocol.MOST_PAGES) + 1)
    for number in everything if request.numbers is None else request.numbers:
        if number > count:
            continue
        yield (page := _page(document, number))
        characters += len(page.text)
        if request.enough is not None and characters > request.enough:
            break
        if characters > protocol.MOST_CHARACTERS:
            yield Done(f"has over {protocol.MOST_CHARACTERS:,} characters. Split it.", is_over_limit=True)
            return
    if count > protocol.MOST_PAGES:
        yield Done(f"has {count:,} pages, and the limit is {protocol.MOST_PAGES:,}. Split it.", True)
    else:
        yield Done()


def _page(document: pdfium.PdfDocument, number: int) -> PdfPage:
    try:
        with contextlib.closing(document[number - 1]) as page:
            written = "\n".join([page.get_textpage().get_text_range(), *_comments(page)])
            is_blank = not (raw.FPDFPage_CountObjects(page) or raw.FPDFPage_GetAnnotCount(page))
    except pdfium.PdfiumError:
        return PdfPage(number, "[This page is damaged.]", False, [])
    text = _CONTROL.sub("", _BROKEN_WORD.sub("", written)).strip()
    # The hyphen may be a tag's own.
    return PdfPage(number, text, is_blank, _hashtags(f"{text} {_BROKEN_WORD.sub('-', written)}"))


def _comments(page: pdfium.PdfPage) -> Iterator[str]:
    """Sticky notes and text boxes, which are how a user adds words, or a tag, to a PDF."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(annotation) not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            size = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0)
            buffer = (raw.FPDF_WCHAR * (size // 2))()
            raw.FPDFAnnot_GetStringValue(annotation, b"Contents", buffer, size)
            if words := ctypes.string_at(buffer, size).decode("utf-16-le", "ignore").strip("\0").split():
                yield f"Comment: {' '.join(words)}"
        raw.FPDFPage_CloseAnnot(annotation)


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
