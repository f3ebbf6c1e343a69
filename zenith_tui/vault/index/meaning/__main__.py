"""The model's process. It answers the requests of `model_process` in order, and ends when its input does."""

import functools
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING

import msgspec

from zenith_tui.vault.index import messages
from zenith_tui.vault.index.meaning.model_process import Download, Downloaded, Encode, ModelFailed, Vectors

if TYPE_CHECKING:
    from zenith_tui.vault.index.meaning.sentence_encoder import Encoder

MOST_THREADS = 4
_send = functools.partial(messages.send, sys.stdout.buffer)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    if "background" in sys.argv:
        _lower_priority()
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(inbox,), daemon=True).start()
    threads = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1))
    while True:
        request = msgspec.msgpack.decode(inbox.get(), type=Encode | Download)
        try:
            _send(Vectors(_answer(request, threads)))
        except Exception as error:  # each library has errors of its own
            _send(ModelFailed(str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__))


def _answer(request: Encode | Download, threads: ThreadPoolExecutor) -> list[bytes]:
    if isinstance(request, Download):
        from zenith_tui.vault.index.meaning.download import download

        download(request.model, lambda done, total: _send(Downloaded(done, total)))
        return []
    encode = functools.partial(_encoder(request.folder).encode, is_query=request.are_queries)
    return list((threads.map if len(request.texts) > 1 else map)(encode, request.texts))


@functools.cache
def _encoder(folder: str) -> "Encoder":
    from zenith_tui.vault.index.meaning.sentence_encoder import Encoder

    return Encoder(Path(folder))


def _lower_priority() -> None:
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)
    else:
        os.nice(19)


def _receive(inbox: SimpleQueue[bytes]) -> None:
    while data := messages.receive(sys.stdin.buffer):
        inbox.put(data)
    os._exit(0)  # at once, even in the middle of a download


if __name__ == "__main__":
    main()
