"""Windows' pseudo-console calls, with its two pipes in our own hands. They block, and raise `OSError`.

pywinpty's `PTY` is not used: it reads ahead without limit, and decodes each chunk by itself, which breaks a
character in two. Its wheel supplies Microsoft's current console host, which passes on more of a program's
sequences than the one in Windows 10.
"""

import ctypes
import importlib.util
import os
import subprocess
import sys
import threading
from ctypes import wintypes
from functools import cache
from pathlib import Path

from zenith_tui.process.command import ResolvedCommand
from zenith_tui.process.tree import ProcessTree

assert sys.platform == "win32"

import msvcrt  # noqa: E402

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)

ATTRIBUTE_PSEUDOCONSOLE = 0x0002_0016
EXTENDED_STARTUPINFO_PRESENT = 0x0008_0000
CREATE_UNICODE_ENVIRONMENT = 0x0400
CREATE_SUSPENDED = 0x0004


class Coord(ctypes.Structure):
    _fields_ = (("cols", wintypes.SHORT), ("rows", wintypes.SHORT))


class StartupInfoEx(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("names", wintypes.LPWSTR * 3),
        ("window", wintypes.DWORD * 7),
        ("flags", wintypes.DWORD),
        ("show", wintypes.WORD * 2),
        ("reserved", wintypes.LPVOID),
        ("standard_handles", wintypes.HANDLE * 3),
        ("attributes", wintypes.LPVOID),
    )


class ProcessInformation(ctypes.Structure):
    _fields_ = (
        ("process", wintypes.HANDLE),
        ("thread", wintypes.HANDLE),
        ("pid", wintypes.DWORD),
        ("thread_id", wintypes.DWORD),
    )


class PseudoConsole:
    """The caller closes `input` and `output`, and reads `output` to its end, or `close` may never return."""

    def __init__(self, cols: int, rows: int) -> None:
        self._handle, self._lock = wintypes.HANDLE(), threading.Lock()
        (its_input, self.input), (self.output, its_output) = os.pipe(), os.pipe()
        its_ends = (wintypes.HANDLE(msvcrt.get_osfhandle(end)) for end in (its_input, its_output))
        try:
            _library().CreatePseudoConsole(Coord(cols, rows), *its_ends, 0, ctypes.byref(self._handle))
        except BaseException:
            os.close(self.input)
            os.close(self.output)
            raise
        finally:
            os.close(its_input)
            os.close(its_output)

    def start(self, command: ResolvedCommand, tree: ProcessTree) -> tuple[int, int]:
        """The program's id, and a handle to it that the caller closes."""
        argv, env = command.argv, tree.mark(command.env)
        size = ctypes.c_size_t()
        kernel32.InitializeProcThreadAttributeList(None, 1, 0, ctypes.byref(size))
        attributes = ctypes.create_string_buffer(size.value)
        _check(kernel32.InitializeProcThreadAttributeList(attributes, 1, 0, ctypes.byref(size)))
        # With its standard handles given as none, it takes the console's and not our log file.
        startup = StartupInfoEx(
            size=ctypes.sizeof(StartupInfoEx),
            flags=subprocess.STARTF_USESTDHANDLES,
            attributes=ctypes.addressof(attributes),
        )
        variables = "".join(f"{name}={env[name]}\0" for name in sorted(env, key=str.upper))
        started = ProcessInformation()
        kernel32.SetConsoleCtrlHandler(None, False)  # if we ignore Ctrl+C, the program would too
        try:
            kind, length = map(ctypes.c_size_t, (ATTRIBUTE_PSEUDOCONSOLE, ctypes.sizeof(self._handle)))
            _check(kernel32.UpdateProcThreadAttribute(attributes, 0, kind, self._handle, length, None, None))
            _check(
                kernel32.CreateProcessW(
                    argv[0],
                    ctypes.create_unicode_buffer(subprocess.list2cmdline(argv)),
                    None,
                    None,
                    False,
                    EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | CREATE_SUSPENDED,
                    ctypes.create_unicode_buffer(variables),
                    str(command.cwd),
                    ctypes.byref(startup),
                    ctypes.byref(started),
                )
            )
        finally:
            kernel32.DeleteProcThreadAttributeList(attributes)
        tree.adopt(started.pid)  # before it runs, or its first children would be outside the job
        kernel32.ResumeThread(wintypes.HANDLE(started.thread))
        kernel32.CloseHandle(wintypes.HANDLE(started.thread))
        return started.pid, started.process

    def resize(self, cols: int, rows: int) -> None:
        with self._lock:
            if self._handle:
                _library().ResizePseudoConsole(self._handle, Coord(cols, rows))

    def close(self) -> None:
        with self._lock:
            handle, self._handle = self._handle, wintypes.HANDLE()
        close = _library().ClosePseudoConsole
        close.restype = None
        close(handle)


@cache
def _library() -> ctypes.CDLL:
    package = importlib.util.find_spec("winpty")
    supplied = Path(package.origin).with_name("conpty.dll") if package and package.origin else None
    return ctypes.OleDLL(str(supplied) if supplied and supplied.is_file() else "kernel32")


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
