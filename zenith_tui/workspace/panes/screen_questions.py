"""Signs, on the screen of a program that reports no state, that it asks something.

Prose can look like a question, so only words right at the cursor refuse a prompt.
"""

import re

from pyte.modes import DECTCEM

from zenith_tui.terminal.terminal import Terminal

MENU_ROWS = 5
OWN_TEXT_SHOWN = 50_000

_OPTION = r"\W*(\w[.)\]] +)?"
_YES = re.compile(rf"{_OPTION}(yes|allow|approve|accept)\b", re.IGNORECASE)
_NO = re.compile(rf"{_OPTION}(no|deny|reject|cancel)\b", re.IGNORECASE)
_NUMBERED = re.compile(r"\W*\w[.)\]] ")
_YES_OR_NO = re.compile(r"\by(es)? ?[/,|] ?no?\b|[(\[]y[)\]]es|\by(es)? or no?\b", re.IGNORECASE)
_FOR_A_KEY = re.compile(
    r"\b(press|hit) \W?(any key|(enter|return)\W? to (approve|accept|allow|confirm|continue|proceed|run))",
    re.IGNORECASE,
)


def question_at_cursor(terminal: Terminal) -> str:
    """What the program asks for, or nothing. An input there would show our text, and Enter answer it."""
    *above, line = [*filter(None, terminal.text()[: terminal.cursor[1] + 1])] or [""]
    if _YES_OR_NO.search(line):
        return "a yes or a no"
    if _FOR_A_KEY.search(line):
        return "a key"
    menu = above[-MENU_ROWS:]
    has_both = any(map(_YES.match, menu)) and any(map(_NO.match, menu))
    is_below_it = has_both and any(option.match(menu[-1]) for option in (_YES, _NO, _NUMBERED))
    return "a choice" if is_below_it and re.search(r"choice|choose|select|option|filter", line, re.I) else ""


def answers_offered(terminal: Terminal, own_text: str) -> set[str]:
    """The rows that offer a yes, as a menu or a `y/n` does, unless those words may be our own."""
    own = own_text[-OWN_TEXT_SHOWN:]
    can_be_own = _YES_OR_NO.search(own)
    return {
        row
        for row in terminal.text()
        if ((yes := _YES.match(row)) and yes[2] not in own) or (not can_be_own and _YES_OR_NO.search(row))
    }


def may_show_menu(terminal: Terminal) -> bool:
    """Enough to try one character before the text, whose letters might be shortcuts."""
    return DECTCEM not in terminal.modes or any(
        row.endswith("?") or _YES.match(row) or _YES_OR_NO.search(row) for row in terminal.text()
    )
