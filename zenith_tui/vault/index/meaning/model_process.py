"""A process that runs the model or downloads it, as the index worker sees it.

Being a process, it has a priority of its own, a faulty model cannot take the index down, and ending it gives
all its memory back.
"""

import contextlib
import os
import subprocess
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


class Downloaded(Struct, array_like=True, tag=True):
    done: int
    total: int


class ModelFailed(Struct, array_like=True, tag=True):
    reason: str


_decode = msgspec.msgpack.Decoder(Vectors | Downloaded | ModelFailed).decode
_ENVIRONMENT = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MALLOC_MMAP_THRESHOLD_": "65536",  # or glibc keeps the 12 MB that loading the model frees
}


class ModelProcess:
    def __init__(self, *, in_background: bool) -> None:
        self.downloaded = 0, 0
        """Bytes done and in all."""
        self._process = subprocess.Popen(
            [*messages.command(__package__), *(["background"] if in_background else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
        )
        self._exchanges = ThreadPoolExecutor(1)

    def submit(self, request: Encode | Download) -> Future[list[bytes]]:
        """Never blocks. The result raises `ZenithError` if the model fails."""
        return self._exchanges.submit(self._exchange, request)

    def close(self) -> None:
        self._process.kill()
        self._exchanges.submit(self._reap)  # a process of the lowest priority may be slow even to die
        self._exchanges.shutdown(wait=False)

    def _reap(self) -> None:
        with contextlib.suppress(OSError), self._process:
            pass

    def _exchange(self, request: Encode | Download) -> list[bytes]:
        sink, source = self._process.stdin, self._process.stdout
        assert sink is not None
        assert source is not None
        with contextlib.suppress(OSError, msgspec.DecodeError):
            messages.send(sink, request)
            while True:
                match _decode(messages.receive(source)):
                    case Vectors(vectors):
                        return list(vectors)
                    case Downloaded(done, total):
                        self.downloaded = done, total
                    case ModelFailed(reason):
                        raise ZenithError(reason)
        raise ZenithError("its process stopped")
