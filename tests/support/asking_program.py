"""A program that reports no state, and keeps in `heard` each prompt or answer that it takes.

Its arguments are its habits:

    brackets   asks for bracketed paste
    asks       shows a menu, which Enter, `y` or `1` answers, even inside a paste
    ticks      counts beside that menu, or below the input
    runs       words the menu without a Yes
    folds      shows a long paste as one token
    completes  takes Enter after a backslash or an @name for something else
    keeps      leaves the input on screen above its menu
    deaf       ignores Enter
    paints     hides the cursor, and leaves it below the input

SIGUSR1 makes it ask.
"""

import os
import re
import select
import signal
import sys
import tty

habits, text, pasting, ticks = sys.argv[1:], "", False, 0


def draw() -> None:
    shown = f"[Pasted text #1 +{text.count(chr(10))} lines]" if "folds" in habits and len(text) > 80 else text
    body = "1. Yes\n2. No\nwaited " + str(ticks) if "asks" in habits else "> " + shown.replace("\n", "\n  ")
    body = body.replace("1. Yes\n2.", "Run it?\n[1] Run  [2]") if "runs" in habits else body
    if "keeps" in habits and "asks" in habits:
        body = f"> {shown}\n{body}"
    below = f"\nfooter {ticks}\x1b[?25l" if "paints" in habits else ""
    os.write(1, f"\x1b[H\x1b[2J{body}{below}".replace("\n", "\r\n").encode())


def hear(what: str) -> None:
    with open("heard", "a", encoding="utf-8") as file:
        file.write(what + "\n")


def interrupt(*_: object) -> None:
    habits.append("asks")
    draw()


signal.signal(signal.SIGUSR1, interrupt)
tty.setraw(0)
os.write(1, b"\x1b[?2004h" if "brackets" in habits else b"")
while True:
    draw()
    if not select.select([0], [], [], 0.05 if "ticks" in habits else None)[0]:
        ticks = 1 - ticks
        continue
    for key in re.findall(r"\x1b\[20[01]~|.", os.read(0, 65536).decode(), re.DOTALL):
        if key.startswith("\x1b["):
            pasting = key == "\x1b[200~"
        elif "asks" in habits:
            if key in "\ry1":
                hear("approved")
        elif key == "\x7f":
            text = text[:-1]
        elif key != "\r" or pasting:
            text += key
        elif "completes" in habits and (unfinished := re.search(r"\\$|@\S*$", text)):
            text = text[: unfinished.start()] + "\n"
        elif "deaf" not in habits:
            hear(text.rstrip())
            text = ""
