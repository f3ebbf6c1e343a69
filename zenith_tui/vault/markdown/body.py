"""Where a note's properties end. It is apart from `front_matter`, since YAML is slow to import."""

import re

FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.S | re.M)


def body_start(text: str) -> int:
    found = FRONT_MATTER.match(text)
    return found.end() if found else 0
