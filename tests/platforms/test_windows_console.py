"""Keys, arguments and redirected text, as Windows handles them."""

import io
import logging
import os
import subprocess
import sys
from contextlib import closing

import click
import pytest
from click.testing import CliRunner

from tests.support.agent import put
from zenith_tui import paths
from zenith_tui.cli import main
from zenith_tui.client import starter
from zenith_tui.client.win32_input import Win32InputTranslator
from zenith_tui.host import __main__ as host_main
from zenith_tui.terminal import modes
from zenith_tui.terminal.decoder import InputDecoder
from zenith_tui.terminal.encoder import encode
from zenith_tui.terminal.inputs import Mouse, Paste, parse_key
from zenith_tui.terminal.terminal import Terminal

RIGHT_ALT, ALT, CTRL, SHIFT, NUM_LOCK = 1, 2, 8, 16, 32


def press(key, character="\0", state=0):
    return "".join(f"\x1b[{key};1;{ord(character)};{down};{state | NUM_LOCK};1_" for down in (1, 0))


def decoded(*chunks):
    translator, decoder = Win32InputTranslator(), InputDecoder()
    units = "".join(map(translator.feed, chunks))
    return decoder.feed(units.encode("utf-16", "surrogatepass").decode("utf-16").encode()) + decoder.flush()


@pytest.mark.parametrize(
    ("sent", "names"),
    [
        (press(0x10, state=SHIFT) + press(13, "\r", SHIFT), ["shift+enter"]),
        (press(13, "\r") + press(13, "\r", ALT) + press(9, "\t", SHIFT), ["enter", "alt+enter", "shift+tab"]),
        (press(8, "\b") + press(27, "\x1b"), ["backspace", "escape"]),
        (press(0xDC, "\x1c", CTRL) + press(0xC0, state=CTRL), ["ctrl+\\", "ctrl+`"]),
        (press(0x43, "\x03", CTRL) + press(32, " ", CTRL), ["ctrl+c", "ctrl+space"]),
        (press(0x41, "A", SHIFT) + press(0x42, "b", ALT), ["A", "alt+b"]),
        (press(0x51, "@", CTRL | RIGHT_ALT) + press(0x32, state=CTRL | RIGHT_ALT), ["@"]),
        (press(0x25, state=CTRL) + press(0x26) + press(0x2E), ["ctrl+left", "up", "delete"]),
        (press(0x70) + press(0x72) + press(0x7B), ["f1", "f3", "f12"]),
        (press(0, "\ud83d") + press(0, "\ude00"), ["😀"]),
        ("\x1b[18;56;233;0;0;1_\x1b[88;;120;1;;2_\x1b[_", ["é", "x", "x"]),
        ("a\x1b", ["a", "escape"]),  # a console without the mode
    ],
)
def test_win32_input_gives_the_keys_that_were_pressed(sent, names):
    assert [key.name for key in decoded(sent)] == names


def test_reports_and_pastes_pass_whole_or_as_records_wherever_a_read_ends():
    wrapped = "".join(press(0, character) for character in "\x1b[200~a\rb\x1b[201~")
    sent = press(0x10) + "\x1b[<0;3;4M" + wrapped
    for cut in range(len(press(0x10)), len(sent)):
        assert decoded(sent[:cut], sent[cut:]) == [Mouse(2, 3), Paste("a\rb")]


def test_a_pseudo_console_is_sent_shift_enter_as_a_record():
    terminal = Terminal(80, 24)
    terminal.feed(b"\x1b[?9001h")
    assert (modes.WIN32_INPUT in terminal.modes) == (sys.platform == "win32")
    terminal.modes.add(modes.WIN32_INPUT)
    assert encode(parse_key("shift+enter"), terminal) == b"\x1b[13;28;10;1;16;1_\x1b[13;28;10;0;16;1_"
    assert encode(parse_key("escape"), terminal).startswith(b"\x1b[27;1;27;1;0;1_")
    assert encode(parse_key("enter"), terminal) == b"\r"
    terminal.feed(b"\x1b[>1u")
    assert encode(parse_key("shift+enter"), terminal) == b"\x1b[13;2u"


def test_redirected_text_is_utf8_whatever_the_code_page(root):
    put(root, {"日記.md": "kiwi →"})
    found = subprocess.run(
        [sys.executable, "-m", "zenith_tui", "search", "--vault", root, "kiwi"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "日記.md" in found.stdout.decode()


def test_output_to_nul_is_utf8_though_it_passes_for_a_terminal(monkeypatch):
    nul = type("Nul", (io.TextIOWrapper,), {"isatty": lambda _: True})(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", nul)
    monkeypatch.setattr(main, "invoke", lambda _: click.echo("日記", nl=False))
    main(["status"], standalone_mode=False)
    assert nul.buffer.getvalue() == "日記".encode()


def test_a_piped_prompt_is_utf8_and_loses_its_bom(root, monkeypatch):
    read = []
    monkeypatch.setattr(main, "invoke", lambda _: read.append(sys.stdin.read()))
    CliRunner(charset="cp1252").invoke(main, ["status"], input="\ufeff日記".encode() + b"\xe9")
    assert read == ["日記\ufffd"]


def test_arguments_are_not_expanded(root, monkeypatch):
    seen, words = [], ["pane", "send", "1", "*", "$HOME", "~"]
    monkeypatch.setattr(click.core, "os", type("os", (), {**vars(os), "name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["zenith-tui", *words])
    monkeypatch.setattr(main, "invoke", lambda context: seen.extend(context.args))
    main(standalone_mode=False)
    assert seen == words[1:]


@pytest.mark.parametrize("may_leave_job", [True, False])
def test_the_host_leaves_an_ssh_session_and_does_not_ignore_ctrl_c(root, monkeypatch, may_leave_job):
    def started(*_, creationflags, **__):
        if creationflags & 1 << 24 and not may_leave_job:
            raise PermissionError
        raise InterruptedError(creationflags)

    monkeypatch.setattr(starter, "sys", type("sys", (), {"platform": "win32", "executable": ""}))
    for name, value in {
        "Popen": started,
        "CREATE_NO_WINDOW": 1 << 27,
        "CREATE_NEW_PROCESS_GROUP": 512,
        "CREATE_BREAKAWAY_FROM_JOB": 1 << 24,
    }.items():
        monkeypatch.setattr(subprocess, name, value, raising=False)
    with pytest.raises(InterruptedError, match=str(1 << 27 | may_leave_job << 24)):
        starter.start_host(root, {}, None, False)


def test_a_full_log_is_not_renamed_since_the_host_has_it_open_as_its_output(root, monkeypatch):
    monkeypatch.setattr(host_main, "LOG_BYTES", 20)
    log = paths.log_file(root)
    with log.open("ab", buffering=0) as output, closing(host_main._log_handler(log)) as handler:
        for line in ("the first line", "the second line"):
            handler.emit(logging.makeLogRecord({"msg": line}))
        output.write(b"a crash")
    assert log.read_text() == "the second line\na crash"
    assert log.with_suffix(".log.1").read_text() == "the first line\n"
