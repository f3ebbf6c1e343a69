"""The user's POSIX terminal while it is attached: raw, and restored however this process ends."""

import json
import os
import select
import signal
import socket
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from zenith_tui.client import wire
from zenith_tui.client.terminal_setup import ENTER, LEAVE

assert sys.platform != "win32"

STDIN, STDOUT = 0, 1
READ_SIZE = 65536
RELEASE_PATIENCE = 1.0


@contextmanager
def raw_terminal(host: socket.socket) -> Iterator[None]:
    cooked = termios.tcgetattr(STDIN)
    with _watchdog(host, cooked):
        tty.setraw(STDIN, termios.TCSANOW)
        try:
            _write(ENTER)
            yield
        finally:
            _hang_up(host)
            _restore(cooked)


def relay(host: socket.socket) -> str:
    """Pass input, sizes and output along until the host says goodbye. Returns what it said."""
    signalled, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGWINCH, signal.SIGCONT, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    _offer_device(host)
    _send_size(host)
    sources = [host.fileno(), signalled]
    while True:
        ready = select.select(sources, (), ())[0]
        if host.fileno() in ready:
            kind, payload = wire.receive(host)
            if kind == wire.GOODBYE:
                return payload.decode()
            _write(payload)
            sources = [STDIN, host.fileno(), signalled]  # the host did not take the device
        if STDIN in ready:
            if not (typed := os.read(STDIN, READ_SIZE)):
                return "Detached."
            _send(host, wire.INPUT, typed)
        if signalled in ready:
            if set(os.read(signalled, 256)) - {signal.SIGWINCH, signal.SIGCONT}:
                return "Detached."
            _send_size(host)


def _offer_device(host: socket.socket) -> None:
    """Only on Linux: elsewhere a terminal takes a frame in small pieces, each of which would wait a turn."""
    with suppress(OSError):
        device = os.fstat(STDIN)
        if sys.platform == "linux" and os.path.samestat(device, os.fstat(STDOUT)):
            _send(host, wire.DEVICE, json.dumps([os.ttyname(STDIN), [device.st_dev, device.st_ino]]).encode())


def _send_size(host: socket.socket) -> None:
    _send(host, wire.RESIZE, wire.SIZE.pack(*os.get_terminal_size(STDOUT)))


def _send(host: socket.socket, kind: bytes, payload: bytes) -> None:
    with suppress(ConnectionError):  # the host's goodbye may still be waiting to be read
        host.sendall(wire.frame(kind, payload))


@contextmanager
def _watchdog(host: socket.socket, cooked: list[Any]) -> Iterator[None]:
    """A forked process that restores the terminal if this one is killed and so cannot."""
    listening, alive = os.pipe()
    if (pid := os.fork()) == 0:
        os.close(alive)
        os.close(host.detach())  # or the host would not see the client go
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # by then the shell has the foreground again
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        if not os.read(listening, 1):
            _restore(cooked)  # at once: a prompt that comes first goes with the alternate screen
        os._exit(0)
    os.close(listening)
    try:
        yield
    finally:
        with suppress(OSError):
            os.write(alive, b".")
        os.close(alive)
        os.waitpid(pid, 0)


def _restore(cooked: list[Any]) -> None:
    with suppress(OSError, termios.error):  # the terminal itself may be gone
        termios.tcsetattr(STDIN, termios.TCSANOW, cooked)  # after a kill, the shell is about to set its own
        _write(LEAVE)
        termios.tcflush(STDIN, termios.TCIFLUSH)


def _hang_up(host: socket.socket) -> None:
    """Returns once the host has let go of the terminal, so that no frame lands on the shell's screen."""
    with suppress(OSError):
        host.shutdown(socket.SHUT_WR)
        host.settimeout(RELEASE_PATIENCE)
        while host.recv(READ_SIZE):
            pass


def _write(data: bytes) -> None:
    while data:
        data = data[os.write(STDOUT, data) :]
