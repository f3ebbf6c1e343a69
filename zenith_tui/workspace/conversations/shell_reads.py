"""Whether a shell command shows which files it reads. Only a few plain ones are known to."""

import re
import shlex

_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\$`]|\\.)*"|\\.""")
_EXPANDS = re.compile(r"""[$`*?\[{(<~'"\0]""")
_SIMPLE_COMMAND = re.compile(rf"(?:{_QUOTED.pattern}|>&|[^;&|\n])+")
_PLAIN = re.compile(
    r"(?:ls|pwd|echo|date|wc|mkdir|touch|stat|cat|head|tail|nl|sort|uniq|git status)(?: .*)?"
    r"|(?:sed -n [\d,]+p(?!.* -)|find(?!.* -(?:exec|ok)))(?: .*)?"
    r"|(?:grep|rg)(?!.* (?:-[a-zA-Z]*[hIo]|--(?:no-filename|only-matching|heading|pre))) .*",
    re.DOTALL,
)
"""Each shows no file's text, or that of the files that it names, or puts the name on every line."""


def plain_words(command: str) -> list[str] | None:
    """Its words, among which is any file that it shows without a name. None if it may show others."""
    if _EXPANDS.search(_QUOTED.sub("", command)):
        return None
    try:
        commands = [shlex.split(each) for each in _SIMPLE_COMMAND.findall(command)]
    except ValueError:
        return None
    if not all(_PLAIN.fullmatch(" ".join(words)) for words in commands if words):
        return None
    return [word for words in commands for word in words]
