"""PDFs made by hand, as small as the format allows."""

import zlib

SCAN = None
"""In place of a page's text: a page with a drawing and no words."""
STAMPED_SCAN = "Scanned with care"
"""A page with these words over a picture that fills it."""

_LOCK = b"/Encrypt <</Filter/Standard/V 1/R 2/P -4/O <%s>/U <%s>>> /ID [<00><00>]" % (b"ab" * 32, b"cd" * 32)


def pdf(
    *pages: str | None,
    comment: str = "",
    field: str = "",
    keywords: str = "",
    title: str = "",
    encrypted: bool = False,
) -> bytes:
    """The comment is a sticky note on each page, and the field a filled box of a form."""
    notes = f"<</Type/Annot/Subtype/Text/Rect [0 0 9 9]/Contents ({comment})>>" if comment else ""
    notes += f"<</Type/Annot/Subtype/Widget/Rect [0 0 9 9]/FT/Tx/T (Name)/V ({field})>>" if field else ""
    trailer = f"/Info <</Keywords ({keywords})/Title ({title})>>".encode() + _LOCK * encrypted
    return _assembled([zlib.compress(_drawing(text)) for text in pages], f"/Annots [{notes}]", trailer)


def endless_pdf() -> bytes:
    """A small file whose page takes minutes to parse."""
    return _assembled([zlib.compress(b"/Again Do " * 40)], "", b"", depth=8)


def _drawing(text: str | None) -> bytes:
    if text is None:
        return b"1 0 0 rg 0 396 612 396 re f"
    lines = "".join(f"({line}) Tj T* " for line in text.splitlines())
    picture = "q 612 0 0 792 0 0 cm BI /W 1/H 1/BPC 8/CS/G ID x EI Q " if text == STAMPED_SCAN else ""
    return f"{picture}BT /F 10 Tf 12 TL 20 770 Td {lines}ET".encode("cp1252")


def _assembled(contents: list[bytes], page_entries: str, trailer: bytes, depth: int = 0) -> bytes:
    def stream(entries: str, data: bytes) -> bytes:
        return (
            f"<<{entries}/Filter/FlateDecode/Length {len(data)}>>\nstream\n".encode() + data + b"\nendstream"
        )

    font = "/Font <</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
    first_form = 3 + 2 * len(contents)
    kids = " ".join(f"{number} 0 R" for number in range(3, first_form, 2))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(contents)}/Kids [{kids}]>>".encode(),
    ]
    for content in contents:
        resources = f"/Resources <<{font}/XObject <</Again {first_form} 0 R>>>>"
        page = f"<</Type/Page/Parent 2 0 R/MediaBox [0 0 612 792]/Contents {len(objects) + 2} 0 R"
        objects += [f"{page}{resources}{page_entries}>>".encode(), stream("", content)]
    for _ in range(depth):
        inner = f"/Resources <</XObject <</Again {len(objects) + 2} 0 R>>>>"
        objects.append(stream(f"/Subtype/Form/BBox [0 0 9 9]{inner}", contents[0]))
    data, table = bytearray(b"%PDF-1.4\n"), [b"0000000000 65535 f \n"]
    for number, body in enumerate(objects, 1):
        table.append(b"%010d 00000 n \n" % len(data))
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    if b"/Info" in trailer:  # it must be an object of its own
        info, _, rest = trailer.removeprefix(b"/Info ").partition(b">>")
        trailer = b"/Info %d 0 R %s" % (len(table), rest)
        table.append(b"%010d 00000 n \n" % len(data))
        data += b"%d 0 obj\n%s>>\nendobj\n" % (len(table) - 1, info)
    end = b"trailer\n<</Root 1 0 R/Size %d%s>>\nstartxref\n%d\n%%%%EOF\n" % (len(table), trailer, len(data))
    return bytes(data + b"xref\n0 %d\n" % len(table) + b"".join(table) + end)
