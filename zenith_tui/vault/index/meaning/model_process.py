"""A process that runs the model or downloads it, as the index worker sees it.

Being a process, a faulty model cannot take the index down, and ending it gives all its memory back.
"""

import contextlib
import itertools
import os
import subprocess
import threading
from concurrent.futures import Future, ThreadPoolExecutor

import msgspec
from msgspec import Struct

from zenith_tui.errors import ZenithError
from zenith_tui.vault.index import messages


class Encode(Struct, array_like=True, tag=True):
    folder: str
    texts: list[str]
    are_queries: bool


class Download(Struct, array_like=True, tag=True):
    model: str


class Vectors(Struct, array_like=True, tag=True):
    """The last reply to a request. A download has none."""

    vectors: list[bytes]
    is_gibberish: bool = False
    """Said of a query."""


class Downloaded(Struct, array_like=True, tag=True):
    done: int
    total: int


_decode = msgspec.msgpack.Decoder(tuple[int, Vectors | Downloaded | str]).decode
"""A request's number, and a reply to it or why it failed."""
_STOPPED = "its process stopped"
_ENVIRONMENT = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MALLOC_MMAP_THRESHOLD_": "65536",  # or glibc keeps the 12 MB that loading the model frees
}


class ModelProcess:
    def __init__(self) -> None:
        self.downloaded = 0, 0
        """Bytes done and in all."""
        pipe, environment = subprocess.PIPE, os.environ | _ENVIRONMENT
        self._process = subprocess.Popen(
            messages.command(__package__), stdin=pipe, stdout=pipe, env=environment
        )
        self._is_silent = False
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Vectors]] = {}
        self._sender, self._sending = ThreadPoolExecutor(1), threading.Lock()
        threading.Thread(target=self._receive, daemon=True).start()

    @property
    def has_ended(self) -> bool:
        # `poll` knows nothing while the receiving thread is collecting the status.
        return self._process.poll() is not None or self._is_silent

    def submit(self, request: Encode | Download) -> Future[Vectors]:
        """Never blocks. A query overtakes passages. The result raises `ZenithError` if the model fails."""
        answer = Future[Vectors]()
        self._sender.submit(self._send, next(self._numbers), request, answer)
        return answer

    def close(self) -> None:
        self._process.kill()

    def _send(self, number: int, request: Encode | Download, answer: Future[Vectors]) -> None:
        assert self._process.stdin
        with self._sending, contextlib.suppress(OSError):  # `_receive` is about to find that it has ended
            if self._process.stdin.closed:
                answer.set_exception(ZenithError(_STOPPED))
            else:
                self._waiting[number] = answer
                messages.send(self._process.stdin, (number, request))

    def _receive(self) -> None:
        assert self._process.stdout
        with contextlib.suppress(OSError, msgspec.DecodeError):
            while True:
                number, reply = _decode(messages.receive(self._process.stdout))
                if isinstance(reply, Downloaded):
                    self.downloaded = reply.done, reply.total
                elif isinstance(reply, Vectors):
                    self._waiting.pop(number).set_result(reply)
                else:
                    self._waiting.pop(number).set_exception(ZenithError(reply))
        self._is_silent = True
        self.close()
        with self._sending, contextlib.suppress(OSError), self._process:
            pass  # its pipes are closed, and its status awaited
        for answer in self._waiting.values():
            answer.set_exception(ZenithError(_STOPPED))
