"""Records real programs at 120x40 for `panes.py --recordings FOLDER`, with other text and keys each time.

    tests/rig/isolate python -m benchmarks.pane_recorder FOLDER [PROGRAM...]

An agent gives long answers from the mock model, and is then scrolled with the wheel. The text is
Python's own manual and source. Programs that are not on PATH are left out.
"""

import argparse
import json
import os
import random
import select
import shutil
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from pydoc_data.topics import topics

from ptyprocess import PtyProcess

from tests.rig.real import mock_model
from zenith_tui.terminal.terminal import Terminal

COLUMNS, LINES = 120, 40
ANSWERS = 3
WHEEL_UP, WHEEL_DOWN = "\x1b[<64;60;15M", "\x1b[<65;60;15M"
SOURCES = [file for file in Path(sysconfig.get_path("stdlib")).glob("*.py") if file.stat().st_size > 30_000]


class Recording:
    """A program on a PTY, whose queries a pane's emulator answers."""

    def __init__(self, command: list[str]) -> None:
        env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.program = PtyProcess.spawn(command, cwd=Path.home(), dimensions=(LINES, COLUMNS), env=env)
        self.output = bytearray()
        self.terminal = Terminal(COLUMNS, LINES)
        self.terminal.set_colors({"10": "rgb:eeee/eeee/eeee", "11": "rgb:1e1e/1e1e/2e2e"})

    def press(self, keys: str, seconds: float) -> None:
        self.program.write(keys.encode())
        deadline = time.monotonic() + seconds
        while select.select([self.program.fd], [], [], max(deadline - time.monotonic(), 0))[0]:
            data = os.read(self.program.fd, 1 << 16)
            self.output += data
            self.terminal.feed(data)
            os.write(self.program.fd, self.terminal.take_replies())

    def wait_for(self, text: str) -> None:
        for _ in range(300):
            if any(text in line for line in self.terminal.text()):
                return
            self.press("", 0.1)
        raise TimeoutError("\n".join([f"{text!r} never showed:", *self.terminal.text()]))


def answer() -> str:
    paragraphs = [" ".join(part.split()) for topic in topics.values() for part in topic.split("\n\n")]
    prose = [text.replace('"', "`") for text in paragraphs if len(text) > 150 and text[0].isalpha()]
    blocks = []
    for _ in range(3):
        first, *others = random.sample(prose, 4)
        code = random.choice(SOURCES).read_text().splitlines()
        start = random.randrange(len(code) - 12)
        blocks += [f"## {first[:30]}", first, "\n".join(f"- {text}" for text in others)]
        blocks.append("\n".join(["```python", *code[start : start + 12], "```"]))
    return "\n\n".join(blocks)


def agent(*command: str) -> Recording:
    script = {f"Question {number}.": [f"{answer()}\n\nEnd of {number}."] for number in range(ANSWERS)}
    Path.home().joinpath("script.json").write_text(json.dumps(script))
    recording = Recording(list(command))
    recording.press("", 6)
    for number, prompt in enumerate(script):
        recording.press(f"\x1b[200~{prompt}\x1b[201~", 0)
        recording.wait_for(prompt)
        recording.press("", 0.5)  # or Enter is taken for part of the paste
        recording.press("\r", 0.5)
        recording.wait_for(f"End of {number}.")
    if recording.terminal.wants_mouse:
        for wheel in (WHEEL_UP, WHEEL_DOWN):
            for _ in range(60):
                recording.press(wheel, 0.03)
    return recording


def long_source() -> str:
    file = Path.home() / "source.py"
    file.write_bytes(b"".join(source.read_bytes() for source in random.sample(SOURCES, 30)))
    return str(file)


def pager(command: list[str], keys: list[str]) -> Recording:
    """It only moves forward, so no line is shown twice."""
    recording = Recording([*command, long_source()])
    recording.press("", 1)
    for key in random.choices(keys, k=1200):
        recording.press(key, 0.012)
    return recording


def monitor(*command: str) -> Recording:
    recording = Recording(list(command))
    recording.press("", 15)
    return recording


PROGRAMS: dict[str, Callable[[], Recording]] = {
    "claude": lambda: agent("claude"),
    "codex": lambda: agent("codex", "--no-alt-screen"),
    "codex in full screen": lambda: agent("codex"),
    "kimi": lambda: agent("kimi"),
    "vim": lambda: pager(["vim", "-u", "DEFAULTS", "-i", "NONE", "-nR", "+set number"], [*"\x04\x05}"]),
    "less": lambda: pager(["less", "-N"], [*"jd "]),
    "top": lambda: monitor("top", "-H", "-d", "0.02"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("programs", nargs="*", help=f"of {', '.join(PROGRAMS)}; all, if none is named")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with mock_model(Path.home()):
        for name in options.programs or PROGRAMS:
            if shutil.which(name.split()[0]):
                recording = PROGRAMS[name]()
                recording.program.close(force=True)
                (options.folder / f"{name}.bin").write_bytes(recording.output)
                print(f"{name}: {len(recording.output):,} bytes")


if __name__ == "__main__":
    main()
