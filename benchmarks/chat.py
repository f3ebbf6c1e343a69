"""The chat in a real PTY, with a scripted CLI: how quick it is, and what it costs the pane beside it.

    python benchmarks/chat.py [--messages N]

Every time runs from our write to the moment that the result reaches our terminal.
"""

import argparse
import os
import select
import statistics
import sys
import time
from pathlib import Path

import psutil
from pane_contenders import PATIENCE, Session, running
from panes import LARGE, Figures, typing
from pauses import Pauses

sys.path.append(str(Path(__file__).parent.parent))
from tests.support import scripted_headless
from zenith_tui import paths
from zenith_tui.storage import save_record
from zenith_tui.workspace.chat.transcript import Card, Transcript, Turn, Words

PREFIX = "\x1c"
ANSWER = (
    "## Plan\n\nSow **early**, as [[Seeds]] says. "
    + "The soil should be warm and damp by then. " * 8
    + "\n\n"
    "- radish\n- peas\n\n| Bed | Crop |\n|---|---|\n| 1 | kale |\n\n```python\nwater(beds, daily=True)\n```\n"
)


def long_chat(messages: int) -> Transcript:
    """Each question has a tool call, and an answer with a table and code."""
    transcript = Transcript()
    for number in range(messages // 2):
        card = Card("1", "read_note", "Seeds.md", "path: Seeds.md", ANSWER, "done")
        words = Words(f"{ANSWER}\nAnswer{number}", complete=True)
        transcript.add(Turn(prompt=f"Question {number}", parts=[card, words], state="done", known=True))
    return transcript


def until_shown(session: Session, keys: str, text: str) -> float:
    """Milliseconds."""
    started, seen = time.perf_counter(), b""
    os.write(session.client.fd, keys.encode())
    while text.encode() not in seen:
        if not select.select([session.client.fd], [], [], PATIENCE)[0]:
            raise TimeoutError(f"{text} never reached the screen")
        seen = seen[-len(text) :] + os.read(session.client.fd, 1 << 16)
    return (time.perf_counter() - started) * 1e3


def press(session: Session, keys: str) -> None:
    os.write(session.client.fd, keys.encode())
    session.idle(0.3)


def measure(session: Session, messages: int, keys: int) -> Figures:
    client = psutil.Process(session.client.pid)
    os.environ.clear()
    os.environ.update(client.environ())
    scripted_headless.install()
    save_record(paths.state_dir(Path(client.cwd())) / "chat.json", long_chat(messages))
    pauses = Pauses(Path(client.cwd()))
    session.idle(1)

    figures = typing(session, "pane's echo, chat closed", keys)
    last = f"Answer{messages // 2 - 1}"
    with pauses.during("opening"):
        figures[f"first opening, {messages} messages, ms"] = until_shown(session, f"{PREFIX}a", last)
        session.idle(0.3)
        press(session, f"{PREFIX}a")
        figures["opening again, ms"] = until_shown(session, f"{PREFIX}a", last)
        session.idle(0.3)
    with pauses.during("paging and typing"):
        pages = [until_shown(session, "\x1b[5~", "more") for _ in range(20)]
        letters = []
        for letter in "αβγδεζηθικλμνξοπρστυ":
            letters.append(until_shown(session, letter, letter))
            session.idle(0.05)
    figures["a page up, ms"] = statistics.median(pages)
    figures["a key in the message, ms"] = statistics.median(letters)
    press(session, "\x15")
    starts = []
    for number in range(5):
        scripted_headless.answer(f"Reply{number}")
        press(session, "Hello")
        with pauses.during("answering"):
            starts.append(until_shown(session, "\r", f"Reply{number}"))
            session.idle(0.3)
    figures["Enter to the answer, with the CLI's start, ms"] = statistics.median(starts)

    press(session, f"{PREFIX}1")
    figures |= typing(session, "pane's echo, chat open", keys)
    for rate in (100, 1000):
        press(session, f"{PREFIX}a")
        press(session, f"STREAM 5000 {1 / rate}")
        until_shown(session, "\r", "Point")
        press(session, f"{PREFIX}1")
        figures |= typing(session, f"pane's echo, up to {rate} words a second streaming", keys)
        with pauses.during("streaming"):
            session.idle(0.5)
        until_shown(session, f"{PREFIX}.", "Stopped")
    return figures | {f"longest pause, {name}, ms": pause for name, pause in pauses.longest.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--messages", type=int, default=500, help="in the chat at the start; at most 4,000")
    parser.add_argument("--keys", type=int, default=200, help="typed for each echo figure")
    options = parser.parse_args()
    with running("zenith-tui", 1, LARGE) as session:
        figures = measure(session, options.messages, options.keys)
    print("| | zenith-tui |\n|---|--:|")
    for label, value in figures.items():
        print(f"| {label} | {value:.1f} |")


if __name__ == "__main__":
    main()
