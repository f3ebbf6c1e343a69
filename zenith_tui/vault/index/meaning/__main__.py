"""The model's process. It answers the requests of `model_process`, and ends when its input does.

One thread answers a query at once. Passages go to threads of the lowest priority, which share its model.
The main thread only reads, so that it sees the end even if the model hangs.
"""

import ctypes
import functools
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from zenith_tui.vault.index import messages
from zenith_tui.vault.index.meaning.model_process import Download, Downloaded, Encode, Vectors

if TYPE_CHECKING:
    from zenith_tui.vault.index.meaning.sentence_encoder import Encoder

THREADS = min(4, os.cpu_count() or 1)
_CURRENT_THREAD, _THREAD_PRIORITY_IDLE = -2, -15  # from Windows' processthreadsapi.h
_QOS_CLASS_UTILITY = 0x11  # from macOS's sys/qos.h. A lower class would keep to the efficiency cores.
_loading, _replying = threading.Lock(), threading.Lock()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    queries, long_jobs = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    threads = ThreadPoolExecutor(THREADS, initializer=_lower_thread_priority)
    while data := messages.receive(sys.stdin.buffer):
        number, request = msgspec.msgpack.decode(data, type=tuple[int, Encode | Download])
        is_query = isinstance(request, Encode) and request.are_queries
        (queries if is_query else long_jobs).submit(_answer, number, request, threads)
    os._exit(0)  # at once, even in the middle of a download


def _answer(number: int, request: Encode | Download, threads: ThreadPoolExecutor) -> None:
    def reply(message: Vectors | Downloaded | str) -> None:
        with _replying:  # under PYTHONUNBUFFERED, one thread's write would land inside another's
            messages.send(sys.stdout.buffer, (number, message))

    try:
        if isinstance(request, Download):
            from zenith_tui.vault.index.meaning.download import download

            download(request.model, lambda done, total: reply(Downloaded(done, total)))
            reply(Vectors([]))
        else:
            reply(_encode(request, threads))
    except Exception as error:  # each library has errors of its own
        reply(str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__)


def _encode(request: Encode, threads: ThreadPoolExecutor) -> Vectors:
    """On a busy machine a low thread may be set aside for long, and if it has the GIL then, a query waits.

    So those threads only run the model, and each is given its whole share at once.
    """
    from zenith_tui.vault.index.meaning.vectors import as_bytes

    with _loading:
        encoder = _encoder(request.folder)
    texts = [encoder.inputs(text, request.are_queries) for text in request.texts]
    if request.are_queries:
        return Vectors(list(map(as_bytes, encoder.run(texts))), all(map(encoder.is_gibberish, request.texts)))
    shares = list(threads.map(encoder.run, (texts[first::THREADS] for first in range(THREADS))))
    return Vectors([as_bytes(shares[n % THREADS][n // THREADS]) for n in range(len(texts))])


@functools.cache
def _encoder(folder: str) -> "Encoder":
    from zenith_tui.vault.index.meaning.sentence_encoder import Encoder

    return Encoder(Path(folder))


def _lower_thread_priority() -> None:
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetThreadPriority(ctypes.c_void_p(_CURRENT_THREAD), _THREAD_PRIORITY_IDLE)
    elif sys.platform == "darwin":
        ctypes.CDLL(None).pthread_set_qos_class_self_np(_QOS_CLASS_UTILITY, 0)
    else:
        os.nice(19)  # on Linux, of this thread alone


if __name__ == "__main__":
    main()
