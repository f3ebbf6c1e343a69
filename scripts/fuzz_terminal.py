"""Coverage-guided fuzzing of the emulator and of input translation. Needs `pip install atheris`.

python -m scripts.fuzz_terminal output|input [libFuzzer options, such as -max_total_time=60]
"""

import sys

import atheris

with atheris.instrument_imports(include=["zenith_tui.terminal"]):
    from tests.support.terminals import check_invariants, state
    from zenith_tui.terminal import backlog, interpreter, row_cache
    from zenith_tui.terminal.copy_mode import CopyMode
    from zenith_tui.terminal.decoder import InputDecoder
    from zenith_tui.terminal.encoder import encode, legacy_bytes
    from zenith_tui.terminal.inputs import Key
    from zenith_tui.terminal.render import reduce_colors, row_ansi
    from zenith_tui.terminal.terminal import Terminal
    from zenith_tui.terminal.viewport import Viewport

# Coverage cannot see into regular expressions, so the top bytes stand for the starts of sequences.
SHORTHANDS = (
    *(
        "\x1b[",
        "\x1b[?",
        "\x1b]",
        "\x1bP$q",
        "\r\n",
        "日",
        "\u200d",
        "\ufe0f",
        "👩",
        "🇯",
        "38;2;",
        "1049",
        "2027",
    ),
    *(
        "\x1b]8;;",
        "\x1b]52;c;",
        "\x1b]7501;",
        "\x1b]4;",
        "\x1b[<",
        "\x1b[27;",
        "\x1b[200~",
        "\x1b[201~",
        "65536",
        *("\x1b[1;2H", "\x1b[2;2H", "\x1b[3;1H\x1b[2K", "\r\x1b[1B", "\x1b[1m", "\x1b[m", "\x1b[H\x1b[2J"),
    ),
)
PROTOCOLS = ("", "\x1b[>31u\x1b[?1003;1006;2004h", "\x1b[>4;2m\x1b[?1002;1005h", "\x1b[>4;1m\x1b[?9;1h")


def expanded(data: bytes) -> bytes:
    return b"".join(
        SHORTHANDS[255 - byte].encode() if 255 - byte < len(SHORTHANDS) else bytes([byte]) for byte in data
    )


def fuzz_output(data: bytes) -> None:
    backlog.SHORTEST, backlog.BATCH, backlog.PAGE_CHARACTERS = 8, 40, 10
    row_cache.SHORTEST = 4
    # Scrollback is never full: how many lines it keeps beyond its limit does depend on the reads.
    whole, split = Terminal(7, 3), Terminal(7, 3)
    for part in expanded(data).split(b"\x00\x00"):
        interpreter.COMPILE_AT = 1
        whole.feed(part)
        whole.text()
        interpreter.COMPILE_AT = sys.maxsize
        for byte in part:
            split.feed(bytes([byte]))
            split.text()
        assert (state(whole), whole.take_replies()) == (state(split), split.take_replies())
        for terminal in (whole, split):
            check_invariants(terminal)
            terminal.resize(len(part) % 11, len(part) % 5)
            check_invariants(terminal)
        for row in whole.screen.rows:
            reduce_colors(row_ansi(whole, row, 5), "16").encode()


def fuzz_input(data: bytes) -> None:
    data = expanded(data)
    whole, split = InputDecoder(), InputDecoder()
    events = whole.feed(data) + whole.flush()
    assert events == [event for byte in data for event in split.feed(bytes([byte]))] + split.flush()
    for asked in PROTOCOLS:
        terminal = Terminal(7, 3, 20)
        terminal.feed(f"one 日本語 e\u0301 two.three\r\n\r\nfour\r\nfive{asked}".encode())
        for event in events:
            encode(event, terminal)
            legacy_bytes(event)
    viewport = Viewport(terminal)
    mode = CopyMode(viewport)
    for key in (event for event in events if isinstance(event, Key)):
        if not mode.active:
            mode.enter()
        terminal.resize(2, 5) if key.name == "R" else mode.press(key)
        viewport.frame()


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], *sys.argv[2:]], {"output": fuzz_output, "input": fuzz_input}[sys.argv[1]])
    atheris.Fuzz()
