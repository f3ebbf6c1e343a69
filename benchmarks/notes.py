"""The note screens, timed from a key on a real terminal to the last byte of its frame.

`python -m benchmarks.notes [--notes 50000] [--keep FOLDER] [--only finders|notes|embeds|peers]`

With `--keep`, the vault and its index stay for the next run. `pauses.py` says how a pause is measured.
"""

import argparse
import os
import random
import select
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.host import rest
from benchmarks.large_vault import Writer, make_vault
from benchmarks.pauses import Pauses
from tests.support.session import Session, Zenith, using

SIZE = (160, 45)
QUIET = 0.1
"""Shorter than the pause in typing that search waits for before it counts all its results."""
QUERIES = 5
EMBEDDING_PAGES = 6
STOCK_READER = """
import sys
from textual.app import App
from textual.widgets import Markdown
class Stock(App):
    def compose(self): yield Markdown("waiting")
    def on_key(self): self.query_one(Markdown).update(open(sys.argv[1]).read())
Stock().run()
"""


def settled(session: Session, keys: bytes, shows: str = "") -> float:
    """Milliseconds to the last output before a silence; with `shows`, to that text."""
    start = last = time.perf_counter()
    session.write(keys)
    if shows:
        session.see(shows, 120)
        return (time.perf_counter() - start) * 1000
    while select.select([session.process.fd], [], [], QUIET)[0]:
        last = time.perf_counter()
        session.read()
    return (last - start) * 1000


def report(name: str, times: list[float]) -> None:
    ranked = sorted(times)
    spread = f"p95 {ranked[len(ranked) * 95 // 100]:6.1f}  max {ranked[-1]:6.1f}" if len(times) > 1 else ""
    print(f"{name:<44}{statistics.median(times):8.1f} ms  {spread}", flush=True)


@contextmanager
def pausing(pauses: Pauses, name: str) -> Iterator[None]:
    with pauses.during(name):
        yield
    report(f"  longest pause: {name}", [pauses.longest[name]])


def long_note(characters: int, name: str) -> str:
    writer = Writer(100, characters)
    extras = [
        "> [!note] Aside\n> {}",
        "- [ ] {}\n- **{}**",
        "|a|b|\n|-|-|\n|1|{}|",
        "```python\nx = '{}'\n```",
        "é 中文 {}",
    ]
    parts, size = [f"# Top of {name}"], 0
    while size < characters:
        extra = writer.random.choice(extras).replace("{}", " ".join(writer.words(8)))
        parts += f"## {' '.join(writer.words(3))}", " ".join(writer.sentence() for _ in range(5)), extra
        size += sum(map(len, parts[-3:]))
    return "\n\n".join([*parts, f"End of {name}\n"])


def typing(session: Session, queries: list[str], clear: bytes = b"\x15") -> list[float]:
    times = []
    for query in queries:
        for letter in query:
            times.append(settled(session, letter.encode()))
            rest(session, QUIET)  # for that count
        settled(session, clear)
    return times


def some_names(root: Path) -> list[str]:
    names = sorted(path.stem.lower()[:8] for path in root.glob("Area 3/*/*.md"))
    return random.Random(1).sample(names, QUERIES)


def finders(zenith: Zenith, session: Session, pauses: Pauses) -> None:
    writer = Writer(1, 1)
    words = [" ".join(writer.words(3))[:10] for _ in range(QUERIES)]
    for name, key, queries in (
        ("switcher", "o", some_names(zenith.root)),
        ("search, with preview", "/", words),
    ):
        with pausing(pauses, name):
            report(f"{name}: opens", [settled(session, session.encoded("ctrl+\\", key))])
            report(f"{name}: keystroke", typing(session, queries))
        settled(session, session.encoded("escape"))


def time_opening(session: Session, name: str, shows: str = "") -> float:
    session.command("o")
    session.write(name)
    session.see(f"›{name}")
    settled(session, b"")
    return settled(session, b"\r", shows or f"Top of {name}")


def write_embeds(root: Path) -> None:
    """Each page embeds 50 short notes, sections and blocks, so that many are on screen at once."""
    from PIL import Image

    writer = Writer(100, 7)
    (root / "Embedded").mkdir(exist_ok=True)
    for page in range(EMBEDDING_PAGES):
        names = [f"Part {page}-{number}" for number in range(50)]
        for name in names:
            text = f"## Section\n{writer.sentence()[:60]}\n\nEnd of {name}. ^block\n"
            (root / "Embedded" / f"{name}.md").write_text(text)
        embeds = (f"![[{name}{('', '#Section', '#^block')[n % 3]}]]\n\n" for n, name in enumerate(names))
        (root / f"Embeds {page}.md").write_text("".join(embeds))
    Image.merge("RGB", [Image.effect_noise((200, 150), 80) for _ in "RGB"]).resize((4000, 3000)).save(
        root / "Embedded" / "Photo.jpg"
    )
    (root / "Long embeds.md").write_text("".join(f"![[Medium {number % 6}]]\n" for number in range(50)))
    (root / "Photos.md").write_text("![[Photo.jpg]]\n" * 10)


def embeds(zenith: Zenith, session: Session, pauses: Pauses) -> None:
    """A page has opened when the last embed on its first screen shows."""
    with pausing(pauses, "50 embeds"):
        times = [time_opening(session, f"Embeds {n}", f"End of Part {n}-6.") for n in range(EMBEDDING_PAGES)]
        report("50 embeds: opens", times)
        report("50 embeds: scrolls a page", [settled(session, b" ") for _ in range(5)])
    with pausing(pauses, "long embeds"):
        report("50 embeds of 100 kB: opens", [time_opening(session, "Long embeds", "Top of Medium 0")])
        report("50 embeds of 100 kB: scrolls a page", [settled(session, b" ") for _ in range(5)])
    with pausing(pauses, "photos"):
        report("12-megapixel photo: shows", [time_opening(session, "Photos", "▀▀▀")])
        settled(session, b"")
        report("12-megapixel photos: scrolls a row", [settled(session, b"j") for _ in range(10)])
    settled(session, session.encoded("ctrl+\\", "x"))


def notes(zenith: Zenith, session: Session, pauses: Pauses) -> None:
    open_note = partial(time_opening, session)
    with pausing(pauses, "100 kB notes"):
        report("100 kB note: opens, first of all", [open_note("Medium 0")])
        report("100 kB note: opens", [open_note(f"Medium {number}") for number in range(1, 6)])
        report("100 kB note: scrolls a page", [settled(session, b" ") for _ in range(10)])
    with pausing(pauses, "open"):
        report("2 MB note: opens", [open_note("Huge")])
        settled(session, b"")
    with pausing(pauses, "end"):
        report("2 MB note: goes to the end", [settled(session, b"G", "End of Huge")])
    with pausing(pauses, "typing and saving"):
        settled(session, b"e")
        report("2 MB note: keystroke in the editor", typing(session, ["some new words"]))
        report("2 MB note: saves", [settled(session, b"x", "unsaved") + settled(session, b"\x13", " saved")])
        time.sleep(0.5)
    with pausing(pauses, "outside change"):
        settled(session, session.encoded("ctrl+end"))
        with (zenith.root / "Huge.md").open("a") as file:
            file.write("From outside")
        report("2 MB note: shows an outside change", [settled(session, b"", "From outside")])
        time.sleep(0.5)
    settled(session, session.encoded("escape", "ctrl+\\", "x"))


def peers(zenith: Zenith, session: Session, pauses: Pauses) -> None:
    if shutil.which("fzf"):
        fzf = zenith.on_pty(["sh", "-c", "find . -name '*.md' | fzf"], SIZE)
        fzf.see(".md")
        settled(fzf, b"")
        report("fzf: keystroke", typing(fzf, some_names(zenith.root)))
        fzf.write(b"\x03")
    stock = zenith.on_pty([sys.executable, "-c", STOCK_READER, "Medium 1.md"], SIZE)
    stock.see("waiting")
    report("Textual's Markdown widget: 100 kB note opens", [settled(stock, b"o", "Top of Medium")])


PARTS: dict[str, Callable[[Zenith, Session, Pauses], None]] = {
    "finders": finders,
    "notes": notes,
    "embeds": embeds,
    "peers": peers,
}


def main(folder: Path, count: int, parts: list[str]) -> None:
    root, home = folder / "vault", folder / "home"
    home.mkdir(parents=True, exist_ok=True)
    for name in [name for name in os.environ if name.startswith(("XDG_", "ZENITH_"))]:
        del os.environ[name]
    os.environ |= {"HOME": str(home), "SHELL": "/bin/sh"}
    if not (root / ".obsidian").exists():
        make_vault(root, count)
    for name, size in [("Huge", 2_000_000), *((f"Medium {number}", 100_000 + number) for number in range(6))]:
        (root / f"{name}.md").write_text(long_note(size, name))
    write_embeds(root)
    with using(root) as zenith:
        session = zenith.attach("-p", "shell", "--fresh", "--port", "0", size=SIZE)
        session.see("Shell")
        pauses = Pauses(root)
        wait_until_idle(session, zenith.json("status")["pid"])
        for part in parts:
            PARTS[part](zenith, session, pauses)


def wait_until_idle(session: Session, pid: int) -> None:
    """The index and history's baseline are built in the background."""
    import psutil

    host, before = psutil.Process(pid), -1.0
    while (
        used := sum(sum(p.cpu_times()[:2]) for p in [host, *host.children(recursive=True)])
    ) > before + 0.02:
        before = used
        time.sleep(1)
        settled(session, b"")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=50_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--only", choices=PARTS, action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main((options.keep or Path(temporary)).resolve(), options.notes, options.only or list(PARTS))
