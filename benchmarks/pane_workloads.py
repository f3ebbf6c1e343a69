"""The output that `panes.py` plays. All but the recordings is generated from a seed, with no repeats."""

import argparse
import lzma
import os
import random
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ptyprocess import PtyProcess

RECORDINGS = Path(__file__).parent.parent / "tests" / "terminal" / "recordings"
CODEX_FULL_SCREEN = Path(__file__).with_name("codex-fullscreen.bin.xz")
"""At 120x40: four long answers, then the wheel up and down. Each frame draws only the changed cells."""
PICTURE = "moving picture"
WORDS = "request handled in worker cache miss for key retrying upstream after timeout queue depth is".split()  # noqa: SIM905


def log_line(draw: random.Random) -> str:
    words = " ".join(draw.choices(WORDS, k=draw.randrange(4, 14)))
    return (
        f"12:{draw.randrange(60):02}:{draw.randrange(60):02} INFO [{draw.randrange(1 << 24):06x}] {words}\n"
    )


def indexed_line(draw: random.Random) -> str:
    return (
        "".join(f"\x1b[38;5;{draw.randrange(256)}m{word} " for word in draw.choices(WORDS, k=14))
        + "\x1b[0m\n"
    )


def true_color_line(draw: random.Random) -> str:
    red, green, blue = draw.randbytes(3)
    cells = (
        f"\x1b[38;2;{red};{(green + x) % 256};{(blue + 2 * x) % 256}m{chr(33 + x % 90)}" for x in range(100)
    )
    return "".join(cells) + "\x1b[0m\n"


def cjk_line(draw: random.Random) -> str:
    return "".join(chr(0x4E00 + draw.randrange(3000)) for _ in range(draw.randrange(10, 55))) + "。\n"


def picture_frame(draw: random.Random) -> str:
    """As a video player draws it: half blocks, with two new colours for each."""
    red, green, blue = draw.randbytes(3)
    return "".join(
        f"\x1b[{y + 1};1H"
        + "".join(
            f"\x1b[38;2;{(red + x) % 256};{(green + 2 * y) % 256};{blue}m"
            f"\x1b[48;2;{(red + x) % 256};{(green + 2 * y + 1) % 256};{blue}m▀"
            for x in range(118)
        )
        for y in range(38)
    )


def lines(make: Callable[[random.Random], str], size: int) -> bytes:
    draw, data = random.Random(1), bytearray()
    while len(data) < size:
        data += make(draw).encode()
    return bytes(data)


def vim_session() -> bytes:
    """The real vim, paging and stepping through a highlighted source file."""
    moves = r'for n in range(600) | exe "normal! " . (n % 4 ? "\<C-E>" : "\<C-D>") | redraw | endfor'
    command = [
        "vim",
        "-u",
        "DEFAULTS",
        "-i",
        "NONE",
        "-nR",
        "+set number",
        f"+{moves}",
        "+qa!",
        argparse.__file__,
    ]
    vim = PtyProcess.spawn(command, dimensions=(40, 120), env={**os.environ, "TERM": "xterm-256color"})
    data = bytearray()
    with suppress(EOFError):
        while True:
            data += vim.read(65536)
    return bytes(data)


def looped_recordings(size: int) -> dict[str, bytes]:
    recorded = {file.stem.partition("-")[0]: file.read_bytes() for file in sorted(RECORDINGS.glob("*.bin"))}
    recorded["codex in full screen"] = lzma.decompress(CODEX_FULL_SCREEN.read_bytes())
    if shutil.which("vim"):
        recorded["vim"] = vim_session()
    return {name: data * max(size // len(data), 1) for name, data in recorded.items()}


def write_workloads(folder: Path, size: int, recordings: Path | None) -> dict[str, Path]:
    generated = {
        "logs": log_line,
        "256 colours": indexed_line,
        "true colour": true_color_line,
        "CJK": cjk_line,
        PICTURE: picture_frame,
    }
    if recordings:
        recorded = {file.stem: file.read_bytes() for file in sorted(recordings.glob("*.bin"))}
    else:
        recorded = looped_recordings(size)
    files = {name: folder / f"{name}.log" for name in generated} | {name: folder / name for name in recorded}
    for name, make in generated.items():
        files[name].write_bytes(lines(make, size))
    for name, data in recorded.items():
        files[name].write_bytes(data)
    return files
