"""The fixed text that every match of a regular expression must hold, which is far quicker to look for."""

import re
from collections.abc import Iterator

_FLAGS = re.compile(r"\(\?[aimsu]+\)")
_TOKEN = re.compile(
    r"""(?: (?P<letter>\\[^0-9A-Za-z]|[^\\\[(){}|.^$*+?]) | (?P<edge>\$|\\b) | (?P<close>\))
          | [.^] | \\[ABdDnsStwWZ] | \\[pP]\{\w+\} | \[(?!\^\])(?:\\.|[^\\\[\]])+\]
        ) (?P<repeat>(?:[*+?]|\{\d+(?:,\d*)?\})[?+]?)?
      | (?P<lookaround>\(\?<?[=!]) | (?P<open>\((?:\?:|\?P?<\w+>)?) | (?P<bar>\|)""",
    re.X | re.S,
)


def required_text(pattern: str) -> str | None:
    """A pattern of plain texts, one of which is in each match. None if there is none, or any doubt."""
    flags = found[0] if (found := _FLAGS.match(pattern)) else ""
    tokens = list(_TOKEN.finditer(pattern, len(flags)))
    if flags + "".join(token[0] for token in tokens) != pattern:
        return None  # the rest of the syntax, such as a fuzzy match, may change what a letter means
    texts = _in_group(iter(tokens))
    return flags + "|".join(texts) if all(map(str.strip, texts)) else None


def _in_group(tokens: Iterator[re.Match[str]]) -> list[str]:
    """The texts of every branch up to the group's end. An empty one means that nothing is required."""
    earlier_branches = list[str]()
    choices = [[""]]  # any one of these will do for this branch, and the last is still being read
    for token in tokens:
        if (token["letter"] or (token["edge"] and choices[-1][0])) and not token["repeat"]:
            choices[-1][0] += token[0]
        elif token["close"]:
            if token["repeat"] not in (None, "+"):
                return [""]
            break
        elif token["bar"]:
            earlier_branches, choices = earlier_branches + _most_telling(choices), [[""]]
        elif token["open"]:
            choices += _in_group(tokens), [""]
        else:
            if token["lookaround"]:
                _in_group(tokens)
            choices.append([""])
    return earlier_branches + _most_telling(choices)


def _most_telling(choices: list[list[str]]) -> list[str]:
    return max(choices, key=lambda texts: min(map(len, texts)))
