"""What kind of file a name stands for. Privacy keeps a wider test of its own, which also catches backups."""

import os
import re
from enum import Enum, auto


class FileKind(Enum):
    MARKDOWN = auto()
    CANVAS = auto()
    BASE = auto()
    TEXT = auto()
    ATTACHMENT = auto()


NOTE_EXTENSIONS = {
    "md": FileKind.MARKDOWN,
    "markdown": FileKind.MARKDOWN,
    "canvas": FileKind.CANVAS,
    "base": FileKind.BASE,
    "txt": FileKind.TEXT,
}

_FILE_FORMAT = re.compile(
    rf"\.(?:{'|'.join(NOTE_EXTENSIONS)}|excalidraw|pdf|epub|docx?|xlsx?|pptx?|od[tsp]|rtf|zip"
    r"|avif|bmp|gif|heic|jpe?g|png|svg|tiff?|webp|flac|m4a|mp[34]|og[gv]|opus|wav|webm|3gp|mkv|mov"
    r"|csv|tsv|jsonl?|ya?ml|toml|ini|xml|opml|html?|bib|tex|ics|vcf|srt|vtt|ipynb|drawio|mmd)$",
    re.IGNORECASE,
)
# These also end the names of products, which have capitals or spaces: Next.js, Learning Vue.js.
_SOURCE_FILE = re.compile(
    r"(?:^|/)[a-z0-9_][\w.-]*\.(?:[cm]?js|jsx|tsx?|s?css|py|sh|ps1|sql|rb|rs|go|lua|log)$"
)
_OPENS_A_SCRIPT = re.compile(r"""/[/*]|#!|[("']|(?:import|export|const|let|var)\b|(?!#).*(?:\w\(|[={;])""")
_WITH_LINKS = tuple(
    f".{each}" for each, kind in NOTE_EXTENSIONS.items() if kind in (FileKind.MARKDOWN, FileKind.CANVAS)
)


def kind_of(path: str) -> FileKind:
    _, dot, extension = path.rpartition(".")
    return NOTE_EXTENSIONS.get(extension.lower() if dot else "", FileKind.ATTACHMENT)


def is_note(path: str) -> bool:
    """Whether this is a file of the user's writing, which is opened and edited as text."""
    return kind_of(path) is not FileKind.ATTACHMENT


def is_markdown(path: str) -> bool:
    return kind_of(path) is FileKind.MARKDOWN


def is_canvas(path: str) -> bool:
    return kind_of(path) is FileKind.CANVAS


def is_pdf(path: str) -> bool:
    """An attachment, which is never edited, but whose text is read."""
    return path[-4:].lower() == ".pdf"


def is_picture(path: str) -> bool:
    """Of pixels, so not SVG."""
    return path.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".avif"))


def holds_links(path: str) -> bool:
    return path.lower().endswith(_WITH_LINKS)  # asked of every file at each start


def names_files(path: str) -> bool:
    """By links or, in a base, by formulas. These also name tags and properties."""
    return holds_links(path) or kind_of(path) is FileKind.BASE


def note_name(path: str) -> str:
    """As a link names the file: `.md` is the only extension that Obsidian lets it leave out."""
    return path.rpartition("/")[2].removesuffix(".md")


def with_extension(given: str) -> str:
    """A name means a Markdown note, as it does in a link, unless it plainly is another kind of file's."""
    return given if _FILE_FORMAT.search(given) or _SOURCE_FILE.search(given) else f"{given}.md"


def is_note_on_a_library(path: str, text: str) -> bool:
    """`three.js` names a script as well as a library, so the first line decides."""
    return path.endswith(".js") and not _OPENS_A_SCRIPT.match(text.lstrip("\ufeff \t\r\n"))


def with_extension_of(path: str, given: str) -> str:
    """A file's new name. It stays what it is: a note moved to `node.js` is still a note."""
    extension = os.path.splitext(path)[1]
    if given.lower().endswith(extension.lower()):
        return given
    changes = is_note(given) if is_note(path) else with_extension(given) == given
    return given if changes else given + extension
