"""What the parser is asked and what it replies, as lines of JSON, and the limits that it works within."""

from msgspec import Struct

MOST_BYTES = 500_000_000
MOST_PAGES = 5_000
MOST_CHARACTERS = 10_000_000
MOST_CPU_SECONDS = 20
MOST_MEMORY_BYTES = 1_000_000_000

OUT_OF_TIME, OUT_OF_MEMORY = 71, 72
"""The parser's exit statuses."""


class ReadPages(Struct, tag=True):
    file: bytes
    cpu_seconds: float
    numbers: list[int] | None = None
    """From 1; None is all. Those past the end are passed over."""
    enough: int | None = None
    """It stops after the page that brings it past so many characters."""


class DrawPage(Struct, tag=True):
    file: bytes
    cpu_seconds: float
    number: int


class Opened(Struct, tag=True):
    page_count: int
    hashtags: list[str]
    """In its title, subject and keywords."""


class PdfPage(Struct, tag=True):
    number: int
    text: str
    is_picture: bool
    """It is not blank, and its text, if any, is not what it shows: as on a scan with a page number."""
    hashtags: list[str]


class Drawn(Struct, tag=True):
    jpeg: bytes


class Done(Struct, tag=True):
    """Ends each reply, and says that a new parser is ready."""

    problem: str = ""
    """As it reads after the file's name."""


Reply = Opened | PdfPage | Drawn | Done
