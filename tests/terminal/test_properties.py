"""What holds for any output: generated streams are checked against invariants, themselves and libghostty."""

import random
import re
import tracemalloc
from collections.abc import Callable

import pytest

from tests.support.terminals import check_invariants, fed, lines, state, style_at
from zenith_tui.terminal import cell_styles, tokenizer
from zenith_tui.terminal.backlog import undrawn_page
from zenith_tui.terminal.glyphs import EmojiWidths
from zenith_tui.terminal.interpreter import Interpreter
from zenith_tui.terminal.render import row_ansi
from zenith_tui.terminal.terminal import Terminal

SEEDS = range(300)
TEXT = ["a", "word ", "0123456789", "日本", "語", "é", "e\u0301", "📚", "─", " "]
STYLES = [
    f"\x1b[{code}m"
    for code in ("", 0, 1, 22, 7, 31, 39, 44, 49, "0;4:3", "38;5;9", "48;2;1;2;3", "38;2;4;5;6")
]
ODD = [
    *(
        "\x1b",
        "\x1b[",
        "\x1b]",
        "\x1bP",
        "\x1b\\",
        "\x1b(0",
        "\x1b(B",
        "\x1b)0",
        "\x1b#8",
        "\x1bc",
        "\x1bH",
        "\x1b[!p",
    ),
    *"\x00\x07\x0e\x0f\x18\x7f\x9b;:?1bm\u200d\ufe0f⚠🇯🏽\U00040000",
    *(
        "\x1b]8;;http://a\x07",
        "\x1b]8;;\x1b\\",
        "\x1b]0;title\x07",
        '\x1b[1"q',
        "\x1b[?J",
        "\x1b[?1K",
        "\x1b[3J",
        "\x1b[?69h\x1b[3;8s",
    ),
    *(
        f"\x1b[{mode}{end}"
        for mode in (4, 20, "?6", "?7", "?45", "?47", "?1047", "?1049", "?2027", "?69")
        for end in "hl"
    ),
]


def common_piece(draw: random.Random) -> str:
    """What xterm and libghostty agree on."""
    kind, number = draw.random(), draw.choice(["", 0, 1, 2, 3, 7, 99])
    if kind < 0.45:
        return draw.choice(TEXT)
    if kind < 0.65:
        return draw.choice(["\r\n", "\r", "\n", "\b", "\t", "\x1bM", "\x1bD", "\x1bE", *STYLES])
    if kind < 0.75:
        return f"\x1b[{number};{draw.randrange(14)}{draw.choice('HHHr')}"
    if kind < 0.82:
        return f"\x1b[{draw.randrange(3)}{draw.choice('JKK')}"
    if (
        kind < 0.85
    ):  # libghostty inserts before a wide character wraps, and moves down for CHA in origin mode.
        return draw.choice(["\x1b[4hin\x1b[4l", f"\x1b[?6h\x1b[{number}Hx\x1b[{number}Ay\x1b[?6l"])
    return f"\x1b[{number or 1}{draw.choice('@ABCDEFGLMPSTX')}"


def any_piece(draw: random.Random) -> str:
    kind = draw.random()
    if kind < 0.1:
        final = draw.choice([*map(chr, range(64, 127)), " @", " A", "'}", "'~", " q", "$p"])
        return f"\x1b[{draw.choice(['', '', '?', '>'])}{draw.choice(['', 0, 2, 5, 10**30, '3;;4'])}{final}"
    return draw.choice(ODD) if kind < 0.35 else common_piece(draw)


def line_piece(draw: random.Random) -> str:
    return draw.choice(
        [*TEXT, *STYLES, *["\r\n"] * 9, "\n", "\r", "\t", "\b", "\x1b[K", "\x1b[4G", "\x1b[2X"]
    )


def stream(draw: random.Random, piece: Callable[[random.Random], str], length: int) -> bytes:
    return "".join(piece(draw) for _ in range(length)).encode()


def feed_in_reads(terminal: Terminal, data: bytes, draw: random.Random, longest: int) -> None:
    while data:
        size = draw.randint(1, longest)
        terminal.feed(data[:size])
        data = data[size:]


def test_any_split_into_reads_gives_the_same_terminal() -> None:
    for seed in SEEDS:
        draw = random.Random(seed)
        data = stream(draw, any_piece, 120)
        whole, split = fed(data), Terminal(10, 4, 100)
        feed_in_reads(split, data, draw, draw.choice([1, 3, 20]))
        assert (state(split), split.take_replies()) == (state(whole), whole.take_replies()), seed


def test_lines_that_were_skipped_read_as_if_they_had_been_drawn(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("zenith_tui.terminal.backlog.BATCH", 600)
    monkeypatch.setattr("zenith_tui.terminal.backlog.PAGE_CHARACTERS", 150)
    monkeypatch.setattr("zenith_tui.terminal.backlog.COMPRESS_ABOVE", 12)
    for seed in range(120):
        draw = random.Random(seed)
        before = b"\x1b[?1049h" * (seed % 5 == 0) + stream(draw, any_piece, seed % 12)
        data = stream(draw, line_piece, 900)
        rows, scrollback = draw.choice([1, 4, 9]), draw.choice([0, 50, 9999])
        skipped, drawn = fed(before, 10, rows, scrollback), fed(before, 10, rows, scrollback)
        feed_in_reads(skipped, data, draw, 1500)
        feed_in_reads(drawn, data, draw, 100)
        assert state(skipped) == state(drawn), seed
        check_invariants(skipped)


def test_frames_that_were_skipped_leave_what_they_would_if_drawn() -> None:
    def piece(draw: random.Random) -> str:
        kind = draw.random()
        if kind < 0.2:
            clears = ["\x1b[H\x1b[2J", "\x1b[H\x1b[J", "\x1b[2J\x1b[1;1H", "\x1b(0", "\x1b(B"]
            return draw.choice([*clears, *(f"\x1b[?{mode}{end}" for mode in (25, 2026) for end in "hl")])
        return any_piece(draw) if kind < 0.23 else common_piece(draw)

    for seed in SEEDS:
        draw = random.Random(seed)
        skipped, drawn = fed("\x1b[?1049h"), fed("\x1b[?1049h")
        for _ in range(3):
            data = stream(draw, piece, 50)
            feed_in_reads(skipped, data, draw, 60)
            for byte in data:
                drawn.feed(bytes([byte]))
                drawn.text()
            shown = [[each.row_text(row) for row in each.screen.frame().rows] for each in (skipped, drawn)]
            assert (state(skipped), shown[0]) == (state(drawn), shown[1]), seed
            assert (skipped.screen.top, skipped.screen.bottom) == (drawn.screen.top, drawn.screen.bottom)


def test_compiled_sequences_do_what_they_would_one_by_one(monkeypatch: pytest.MonkeyPatch) -> None:
    def piece(draw: random.Random) -> str:
        folded = ["\r", "\r\n", "\x1b[2C", "\x1b[B", "\x1b[5G", "\x1b[K", "\x1b[2K", "\x1b[?25l", "\x1b[3;2H"]
        moves = [f"\x1b[{draw.randrange(4)};{draw.randrange(14)}H{after}" for after in ("ab", "\x1b[1m日")]
        others = ["\x1b[2;4r\x1b[?6h", "\x1b(0", "\x1b(0\x1b7", "\x1b8", "\x1b(B", "\x1b(Bq", "q"]
        return draw.choice(folded + moves * 2 + others) if draw.random() < 0.5 else any_piece(draw)

    for seed in SEEDS:
        data, results = stream(random.Random(seed), piece, 120), []
        for uses in (1, 999):
            monkeypatch.setattr("zenith_tui.terminal.interpreter.COMPILE_AT", uses)
            terminal = fed(data)
            results.append((state(terminal), terminal.take_replies()))
        assert results[0] == results[1], seed


def test_rows_that_were_looked_up_are_as_if_drawn(monkeypatch: pytest.MonkeyPatch) -> None:
    by_line, down = (
        ["\x1b[{0};1H\x1b[2K", "\x1b[{0};3H"],
        ["\r\x1b[1B", "\r\x1b[2C\x1b[2B", "\x1b[H\r\x1b[1B"],
    )

    def redraw(draw: random.Random, start: str) -> str:
        moves = ["\x1b[{0};6H", "\x1b[2;6H", "\x1b[4G", "\r\x1b[9G", "\x1b[2C", "\x1b[K", "\x1b[1K", "\x1b(B"]
        odd = ["\x1b]8;;a\x07", "\x1b]8;;\x07", "⚠\ufe0f", "q", "\x1b[2b", "\x1b[{0};4mx"]
        return start + "".join(draw.choices([*TEXT, *STYLES[:8], *moves, *odd], k=draw.randrange(5)))

    settings = [f"\x1b[?{mode}{end}" for mode in (6, 7, 2027) for end in "hl"]
    others = [*settings, "\x1b[2;3r", "\x1b[r", "\x1b[2J", "\x1b[b", "\x1b(0", "\x1b(0\x0e", "\x0fq"]
    others += ["\x1b]0;open", "\x1bP", "\x1b[3"]
    others += ["\x1b[!p\x1b[2J"] * 6
    drawn_bytes = []
    run_text = Interpreter._run_text

    def count_and_run(interpreter: Interpreter, text: str) -> None:
        drawn_bytes[-1] += len(text)
        run_text(interpreter, text)

    monkeypatch.setattr(Interpreter, "_run_text", count_and_run)
    for seed in range(200):
        draw = random.Random(seed)
        starts = draw.choice([by_line, down, by_line + down])
        redraws = [redraw(draw, draw.choice(starts)) for _ in range(3)]
        data = "".join(
            draw.choice(redraws).format(draw.choice([0, 5, *[1, 2, 3, 4] * 3]))
            if draw.random() < 0.9
            else draw.choice([*others, any_piece(draw)])
            for _ in range(150)
        ).encode()
        results = []
        for shortest in (0, len(data) + 1):
            monkeypatch.setattr("zenith_tui.terminal.row_cache.SHORTEST", shortest)
            drawn_bytes.append(0)
            terminal, cuts, states = Terminal(12, 4, 999), random.Random(seed), []
            for start in range(0, len(data), 120):
                feed_in_reads(terminal, data[start : start + 120], cuts, 200)
                states.append(state(terminal))
            results.append(states)
        assert results[0] == results[1], seed
    assert sum(drawn_bytes[::2]) < 0.92 * sum(drawn_bytes[1::2])


def picture_piece(draw: random.Random) -> str:
    def cell() -> str:
        colors = [f"{draw.choice('34')}8;2;{draw.randrange(257)};0;0" for _ in range(draw.randint(1, 2))]
        return "\x1b[" + draw.choice([";", "m\x1b["]).join(colors) + "m" + draw.choice("x ▀")

    return "".join(cell() for _ in range(draw.randrange(30))) + any_piece(draw)


def test_a_picture_is_drawn_as_it_would_be_cell_by_cell() -> None:
    for seed in range(100):
        draw = random.Random(seed)
        data = b"\x1b[H" + stream(draw, picture_piece, 15)
        split = Terminal(10, 4, 100)
        feed_in_reads(split, data, draw, 100)
        assert state(split) == state(fed(data)), seed


def test_invariants_hold_through_any_output_and_size() -> None:
    for seed in SEEDS:
        draw = random.Random(seed)
        terminal = Terminal(10, 4, draw.choice([0, 3, 100]))
        terminal.set_emoji_widths(EmojiWidths(seed % 2 == 0, seed % 3 == 0))
        for _ in range(12):
            terminal.feed(stream(draw, any_piece, 15) if draw.random() < 0.9 else draw.randbytes(40))
            check_invariants(terminal)
            terminal.resize(draw.randrange(14), draw.randrange(7))
            check_invariants(terminal)


def test_resizing_loses_no_text() -> None:
    for seed in range(60):
        draw = random.Random(seed)
        written = [
            "".join(draw.choices(TEXT, k=draw.randrange(8))) + "." for _ in range(draw.choice([3, 300]))
        ]
        terminal = Terminal(10, 4, 99_999)
        for start in range(0, len(written), 100):
            terminal.feed("".join(line + "\r\n" for line in written[start : start + 100]).encode())
            for _ in range(3):
                terminal.resize(draw.randrange(2, 30), draw.randrange(1, 9))
        terminal.resize(200, 4)
        assert lines(terminal, 99_999) == written, seed


def test_text_and_cursor_agree_with_libghostty() -> None:
    ghostty = pytest.importorskip("pyghostty")
    for seed in range(1000):
        data = stream(random.Random(seed), common_piece, 40)
        ours = fed(data, 12, 6)
        with ghostty.Terminal(12, 6) as theirs:
            theirs.feed(data)
            expected = [line.rstrip() for line in theirs.text().rstrip().split("\n")]
            assert (lines(ours), ours.cursor) == (expected, theirs.cursor), seed


def test_side_margins_agree_with_libghostty() -> None:
    ghostty = pytest.importorskip("pyghostty")

    def piece(draw: random.Random) -> str:
        number = draw.randint(1, 4)
        moves = [
            f"\x1b[{number}{final}" for final in "@ABCEFGLMPST"
        ]  # Unlike xterm, it backs through a margin.
        return draw.choice([*moves, *["ab", "12345"] * 4, "\r", "\n", "\x1bM", f"\x1b[{number};7H"])

    for seed in range(500):
        draw = random.Random(seed)
        margins = f"\x1b[?69h\x1b[{draw.randint(2, 5)};{draw.randint(7, 12)}s\x1b[2;5r"
        data = b"\x1b[?1049h" + b"0123456789" * 7 + margins.encode() + stream(draw, piece, 12)
        ours = fed(data, 12, 6)
        with ghostty.Terminal(12, 6) as theirs:
            theirs.feed(data)
            expected = [line.rstrip() for line in theirs.text().rstrip().split("\n")]
            assert (lines(ours), ours.cursor) == (expected, theirs.cursor), data


def test_a_rendered_row_draws_the_same_cells_and_does_nothing_else() -> None:
    chosen = re.compile(r"\x1b\[[0-9;:]*[mGX]|\x1b\]8;[^\x00-\x1f\x7f-\x9f]*\x1b\\")
    for seed in SEEDS:
        terminal = fed(stream(random.Random(seed), any_piece, 60))
        for y, row in enumerate(terminal.screen.rows):
            ansi = row_ansi(terminal, row, 10, left=1)
            assert not re.search(r"[\x00-\x1f\x7f-\x9f]", chosen.sub("", ansi)), seed
            outer = fed(f"|{ansi}|", 30, 1)
            assert outer.cursor == (12, 0), seed
            assert style_at(outer, 11) == cell_styles.Style(), seed
            if row[0].isascii():
                assert outer.text() == [f"|{row[0]:10}|"], seed
                for x in range(10):
                    style = style_at(terminal, x, y)
                    assert style_at(outer, x + 1) == style._replace(
                        flags=style.flags & ~cell_styles.PROTECTED
                    )


ENDLESS: dict[str, Callable[[int], str]] = {
    "lines": lambda n: f"line {n}\r\n" * 20,
    "one line": lambda n: "x" * 300,
    "long lines": lambda n: ("x" * 29 + "\r") * 10 + "\n" * (n % 100 == 0),
    "colours": lambda n: f"\x1b[H\x1b[38;2;{n % 256};{n // 256};0mx",
    "links": lambda n: f"\x1b]8;;http://{n:0200}\x07x",
    "a string": lambda n: "x" * 300 if n else "\x1b]52;c;",
    "parameters": lambda n: "1;" * 150 if n else "\x1b[",
    "marks": lambda n: "\u0301" * 9 if n else "e",
    "questions and news": lambda n: f"\x1b[6n\x1b[>1u\x1b[22t\x1b]9;a{n}\x07\x1b7" * 2,
}


@pytest.mark.parametrize("piece", ENDLESS.values(), ids=ENDLESS)
def test_memory_stops_growing(piece: Callable[[int], str], monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(tokenizer, "LONGEST_STRING", 20_000)
    monkeypatch.setattr(cell_styles, "SWEEP_AT", 100)
    monkeypatch.setattr("zenith_tui.terminal.backlog.BATCH", 5000)
    monkeypatch.setattr("zenith_tui.terminal.interpreter.MOST_PROGRAMS", 100)
    monkeypatch.setattr("zenith_tui.terminal.interpreter.MOST_COUNTED", 100)
    monkeypatch.setattr("zenith_tui.terminal.sequences.MOST_STEPS", 100)
    monkeypatch.setattr("zenith_tui.terminal.reporter.MOST_REPLIES", 100)
    terminal = Terminal(40, 4, 20)
    tracemalloc.start()
    try:
        for n in range(2500):
            terminal.feed(piece(n).encode())
        cell_styles.parse_sgr.cache_clear()
        assert tracemalloc.get_traced_memory()[0] < 300_000
    finally:
        tracemalloc.stop()


def test_sweeping_styles_keeps_those_in_view(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(cell_styles, "SWEEP_AT", 50)
    terminal = fed("\x1b[31mred\r\n")
    for n in range(256):
        terminal.feed(f"\r\x1b[38;5;{n}mx".encode())
    assert len(terminal.styles) < 60
    assert (style_at(terminal, 0).foreground, style_at(terminal, 0, 1).foreground) == ("31", "38;5;255")


def test_lines_with_a_colour_for_each_cell_are_kept_in_less_than_half_their_size() -> None:
    draw, screen = random.Random(1), Terminal(100, 2).screen
    line = "".join(f"\x1b[38;2;{draw.randrange(256)};{n % 256};7mx" for n in range(1000)) + "\r\n"
    first = undrawn_page(line, cell_styles.Style(), 100, screen)  # loads what compressing needs
    tracemalloc.start()
    try:
        pages = [undrawn_page(line, cell_styles.Style(), 100, screen) for _ in range(20)]
        assert tracemalloc.get_traced_memory()[0] < len(pages) * len(line) / 2
    finally:
        tracemalloc.stop()
    assert first.draw
    assert [row[0] for row in first.draw()] == ["x" * 100] * 10
