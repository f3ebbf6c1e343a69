"""The user's Windows console while it is attached: it sends and takes the same sequences as any terminal."""

import codecs
import ctypes
import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import wintypes

from zenith_tui.client import win32_input, wire
from zenith_tui.client.terminal_setup import ENTER, LEAVE
from zenith_tui.errors import ZenithError

assert sys.platform == "win32"

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
kernel32.GetStdHandle.restype = wintypes.HANDLE
INPUT, OUTPUT = (wintypes.HANDLE(kernel32.GetStdHandle(number)) for number in (-10, -11))

# Window events; extended flags, which turns quick edit off; and terminal input. No echo, lines or Ctrl+C.
RAW_INPUT = 0x0008 | 0x0080 | 0x0200
# Processed output, wrapping, terminal sequences, and no carriage return after a line feed.
RAW_OUTPUT = 0x0001 | 0x0002 | 0x0004 | 0x0008
KEY_EVENT, WINDOW_EVENT = 1, 4
NUL_KEYS = (ord(" "), ord("2"))
"""With Ctrl, these type NUL. Any other key without a character is a bare modifier."""
RECORDS_A_READ = 4096


class InputRecord(ctypes.Structure):
    """INPUT_RECORD, with its union read as a key event."""

    _fields_ = (
        ("kind", wintypes.WORD),
        ("down", wintypes.BOOL),
        ("repeats", wintypes.WORD),
        ("key", wintypes.WORD),
        ("scan_code", wintypes.WORD),
        ("unit", wintypes.WORD),
        ("modifiers", wintypes.DWORD),
    )


@contextmanager
def raw_terminal(host: socket.socket) -> Iterator[None]:
    cooked = [(handle, _mode(handle)) for handle in (INPUT, OUTPUT)]
    try:
        if not (kernel32.SetConsoleMode(INPUT, RAW_INPUT) and kernel32.SetConsoleMode(OUTPUT, RAW_OUTPUT)):
            raise ZenithError("This console takes no terminal sequences. Use Windows Terminal.")
        _write(ENTER.decode() + win32_input.ENABLE)
        yield
    finally:
        _write(LEAVE.decode() + win32_input.DISABLE)
        kernel32.FlushConsoleInputBuffer(INPUT)
        for handle, mode in cooked:
            kernel32.SetConsoleMode(handle, mode)


def relay(host: socket.socket) -> str:
    """Pass input, sizes and output along until the host says goodbye. Returns what it said."""
    _send_size(host)
    # A console and a socket cannot be waited for together.
    threading.Thread(target=_send_input, args=(host,), daemon=True).start()
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    while True:
        kind, payload = wire.receive(host)
        if kind == wire.GOODBYE:
            return payload.decode()
        _write(decoder.decode(payload))


def _send_input(host: socket.socket) -> None:
    records, count = (InputRecord * RECORDS_A_READ)(), wintypes.DWORD()
    decoder = codecs.getincrementaldecoder("utf-16-le")("replace")  # an emoji comes as two records
    translator = win32_input.Win32InputTranslator()
    with suppress(OSError):
        while kernel32.ReadConsoleInputW(INPUT, records, RECORDS_A_READ, ctypes.byref(count)):
            batch = records[: count.value]
            keys = (each for each in batch if each.kind == KEY_EVENT and each.down)
            units = "".join(chr(key.unit) * key.repeats for key in keys if key.unit or key.key in NUL_KEYS)
            if typed := decoder.decode(translator.feed(units).encode("utf-16-le", "surrogatepass")):
                host.sendall(wire.frame(wire.INPUT, typed.encode()))
            if any(each.kind == WINDOW_EVENT for each in batch):
                _send_size(host)


def _send_size(host: socket.socket) -> None:
    host.sendall(wire.frame(wire.RESIZE, wire.SIZE.pack(*os.get_terminal_size())))


def _mode(handle: wintypes.HANDLE) -> int:
    mode = wintypes.DWORD()
    kernel32.GetConsoleMode(handle, ctypes.byref(mode))
    return mode.value


def _write(text: str) -> None:
    units = text.encode("utf-16-le")
    kernel32.WriteConsoleW(OUTPUT, units, len(units) // 2, ctypes.byref(wintypes.DWORD()), None)
